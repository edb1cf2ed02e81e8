// Package probe is compiled into an engine. A build with probes calls it to write its trace, and a
// build with switches calls it to follow a [Plan]. Its files are copied into that build, so they
// use only the standard library, and the language of [Language].
//
// A trace is a run of events. Each starts with two varints: its site shifted left by two
// with its [Event] in the low bits, and its frame minus that of the event before. Then:
//
//	Entered the address at which the stack ends
//	Value   the number of its type, from 0; if that is new, its Type as sized JSON
//	        its address, minus that of the value before
//	        for a slice, the address of its elements
//	        its leaves
//
// The others have nothing more. Every number is a signed varint.
package probe

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"runtime/debug"
	"sync"
	"unsafe"
)

// Event is a kind of entry in a trace.
type Event int64

// The events.
const (
	Entered Event = iota // a function begins
	Left                 // it ends
	Step                 // a statement begins
	Value                // a value is read, written, passed or returned

	EventBits = 2
)

// MaxBytes is the size at which a trace is cut off.
const MaxBytes = 192 << 20

// Frame numbers one call of a function, from 1. It is 0 while the probes are off.
type Frame int64

var recorder struct {
	sync.Mutex
	on      bool
	grown   bool // growStack has run
	out     *bufio.Writer
	written int
	event   []byte

	frames      Frame
	lastFrame   Frame
	lastAddress uintptr
	types       map[reflect.Type]*Type
}

// Enter begins a call of a function.
func Enter(site int32) Frame {
	if !recorder.on {
		return 0
	}
	recorder.Lock()
	defer recorder.Unlock()
	if !recorder.grown {
		recorder.grown = true
		growStack(0)
		debug.SetGCPercent(-1) // so that no address is reused
	}
	recorder.frames++
	recorder.frames.begin(site, Entered)
	put(int64(uintptr(unsafe.Pointer(&site))))
	end()
	return recorder.frames
}

// growStack makes the runtime move the stack now, so that variables keep their addresses from here on.
//
//go:noinline
func growStack(i int) byte {
	var room [100 << 10]byte
	room[i] = 1
	if i < 8 {
		return growStack(i+1) + room[i/2]
	}
	return room[0]
}

// Leave ends a call. It takes pointers to the results, whose sites follow one another.
func (f Frame) Leave(site int32, results ...any) {
	if f == 0 {
		return
	}
	for i, result := range results {
		f.Note(site+int32(i), result)
	}
	f.mark(0, Left)
}

// At begins a statement. It returns true, so that it can stand in a condition.
func (f Frame) At(site int32) bool {
	if f != 0 {
		f.mark(site, Step)
	}
	return true
}

// Note records what a pointer points to. It returns true.
func (f Frame) Note(site int32, pointer any) bool {
	if f != 0 {
		f.value(site, reflect.TypeOf(pointer), (*[2]unsafe.Pointer)(unsafe.Pointer(&pointer))[1])
	}
	return true
}

// Test records the outcome of a condition, and returns it.
func (f Frame) Test(site int32, outcome bool) bool {
	if f != 0 {
		f.Note(site, &outcome)
	}
	return outcome
}

// Read records what a pointer points to, and returns the pointer.
func Read[T any](f Frame, site int32, pointer *T) *T {
	if f != 0 {
		f.Note(site, pointer)
	}
	return pointer
}

// Pass records a value that has no address, and returns it.
func Pass[T any](f Frame, site int32, value T) T {
	if f != 0 {
		held := value // so that value can stay in a register
		f.Note(site, &held)
	}
	return value
}

// Last returns a pointer to the last element of a slice.
func Last[Slice ~[]T, T any](slice Slice) *T { return &slice[len(slice)-1] }

func (f Frame) mark(site int32, e Event) {
	recorder.Lock()
	f.begin(site, e)
	end()
	recorder.Unlock()
}

func (f Frame) value(site int32, pointerType reflect.Type, at unsafe.Pointer) {
	recorder.Lock()
	defer recorder.Unlock()
	if !recorder.on {
		return
	}
	f.begin(site, Value)
	t := recorder.types[pointerType]
	if t == nil {
		t = describe(pointerType.Elem(), len(recorder.types))
		recorder.types[pointerType] = t
		text, _ := json.Marshal(t) // it is only numbers and strings
		put(int64(t.number))
		put(int64(len(text)))
		recorder.event = append(recorder.event, text...)
	} else {
		put(int64(t.number))
	}
	put(int64(uintptr(at)) - int64(recorder.lastAddress))
	recorder.lastAddress = uintptr(at)
	t.put(at)
	end()
}

func (f Frame) begin(site int32, e Event) {
	recorder.event = recorder.event[:0]
	put(int64(site)<<EventBits | int64(e))
	put(int64(f - recorder.lastFrame))
	if recorder.on {
		recorder.lastFrame = f
	}
}

func put(n int64) { recorder.event = binary.AppendVarint(recorder.event, n) }

func end() {
	if !recorder.on {
		return
	}
	_, _ = recorder.out.Write(recorder.event) // Flush gives the error
	recorder.written += len(recorder.event)
	recorder.on = recorder.written < MaxBytes
}
