package probe

// This file has the switches for what depends on the scheduler, the clock, the collector or a random seed.

import (
	"bytes"
	"math/rand"
	randv2 "math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Started follows a statement that starts a goroutine. If its switch is Fixed, it waits until that has ended or
// is blocked. That is running it in place, but cannot deadlock. Under any other setting the scheduler decides.
func Started(key string) {
	if settingOf(key) != Fixed {
		return
	}
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); {
		runtime.Gosched()
		if !othersAreBusy() {
			return
		}
	}
}

var stacks = sync.Pool{New: func() any { return new([1 << 20]byte) }}

// othersAreBusy reports whether any goroutine can run, besides those that wait in [Started].
func othersAreBusy() bool {
	buffer := stacks.Get().(*[1 << 20]byte)
	defer stacks.Put(buffer)
	for _, stack := range bytes.Split(buffer[:runtime.Stack(buffer[:], true)], []byte("\n\n")) {
		heading, calls, _ := bytes.Cut(stack, []byte("\n"))
		for _, status := range []string{"[running", "[runnable", "[preempted", "[GC ", "[semacquire"} {
			if bytes.Contains(heading, []byte(status)) && !bytes.Contains(calls, []byte("probe.Started(")) {
				return true
			}
		}
	}
	return false
}

// Receive wraps the channel of one case of a select, and is also given those of all its cases. Where several
// have a value in their buffers, it returns nil for all but the one that the switch prefers.
func Receive[Channel any](key string, own Channel, index int, all ...any) (none Channel) {
	var ready []int
	for i, channel := range all {
		if reflect.ValueOf(channel).Len() > 0 {
			ready = append(ready, i)
		}
	}
	if len(ready) < 2 {
		return own
	}
	if setting := settingOf(key); setting == Natural || ready[int(setting-Fixed)%len(ready)] == index {
		return own
	}
	return none
}

// Get wraps the method Get of a pool. If its switch is Fixed, the pool never reuses a value.
func Get(key string, pool *sync.Pool) any {
	switch {
	case settingOf(key) != Fixed:
		return pool.Get()
	case pool.New == nil:
		return nil
	}
	return pool.New()
}

// clockReads counts the reads of the false clock, which gains a microsecond with each.
var clockReads atomic.Int64

// skew is how far each setting puts the false clock on. It changes every digit down to the nanoseconds.
const skew = 337_919_111 * time.Nanosecond

// Now wraps time.Now.
func Now(key string, natural func() time.Time) func() time.Time {
	return func() time.Time {
		setting := settingOf(key)
		if setting == Natural {
			return natural()
		}
		elapsed := time.Duration(clockReads.Add(1))*time.Microsecond + time.Duration(setting-Fixed)*skew
		return time.Unix(1e9, 0).Add(elapsed)
	}
}

// stopwatch counts how often a switch has been asked for the time since one moment.
type stopwatch struct {
	start time.Time
	reads time.Duration
}

var stopwatches = map[string]stopwatch{} // by key; the recorder's lock guards it

// Since wraps time.Since. The false time grows with each call, at a rate that the setting chooses.
func Since(key string, natural func(time.Time) time.Duration) func(time.Time) time.Duration {
	return func(start time.Time) time.Duration {
		setting := settingOf(key)
		if setting == Natural {
			return natural(start)
		}
		recorder.Lock()
		defer recorder.Unlock()
		watch := stopwatches[key]
		if !watch.start.Equal(start) {
			watch = stopwatch{start: start}
		}
		watch.reads++
		stopwatches[key] = watch
		return watch.reads * (100*time.Nanosecond + time.Duration(setting-Fixed)*skew)
	}
}

// Random wraps a function of math/rand or math/rand/v2 that draws from the global source. Seeded is the
// method of the same name, of the generator that [Generator] or [GeneratorV2] returns.
func Random[Func any](key string, natural, seeded Func) Func {
	if settingOf(key) == Natural {
		return natural
	}
	return seeded
}

// Generator returns a generator whose seed is the setting of a switch.
func Generator(key string) *rand.Rand { return rand.New(source(key)) }

// GeneratorV2 is [Generator] for math/rand/v2.
func GeneratorV2(key string) *randv2.Rand { return randv2.New(source(key)) }

// source is the key of a switch, as a source of random numbers.
type source string

func (s source) Uint64() uint64 {
	setting, times := reach(string(s))
	return uint64(Mix(Mix(Mix(0, int64(setting)), int64(times)), 0))
}

func (s source) Int63() int64 { return int64(s.Uint64() >> 1) }
func (source) Seed(int64)     {}
