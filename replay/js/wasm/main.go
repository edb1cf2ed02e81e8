//go:build js && wasm

// Command wasm is the engine of the npm package. The package starts an instance of it for each replay or
// match, so an instance has one world, and its memory goes with it.
//
// replay.go and match.go are the two things that an instance can be, and world.go is what both offer.
// ../engine.js is the other end of the calls.
package main

import (
	"encoding/json"
	"fmt"
	"syscall/js"
)

func main() {
	export("open", open)
	export("join", join)
	select {}
}

// export lets JavaScript call a function. An error or a panic is returned as an Error, which engine.js throws.
func export(name string, f func(args []js.Value) (any, error)) {
	js.Global().Get("exported").Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
		var result any
		err := guard(func() (err error) {
			result, err = f(args)
			return err
		})
		if err != nil {
			return toError(err)
		}
		return result
	}))
}

// guard turns a panic into an error.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the engine panicked: %v", cause)
		}
	}()
	return f()
}

// await returns a channel for the value of a promise, which must not reject.
func await(promise js.Value) <-chan js.Value {
	value := make(chan js.Value, 1)
	var deliver js.Func
	deliver = js.FuncOf(func(_ js.Value, args []js.Value) any {
		deliver.Release()
		value <- args[0]
		return nil
	})
	js.Global().Call("whenResolved", promise, deliver)
	return value
}

// toError returns an Error, or undefined for nil.
func toError(err error) js.Value {
	if err == nil {
		return js.Undefined()
	}
	return js.Global().Get("Error").New(err.Error())
}

// toObject converts a value that has a form in JSON.
func toObject(value any) js.Value {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return js.Global().Get("JSON").Call("parse", string(text))
}

func toBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func fromBytes(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// wholeNumber reads an argument that must be a whole number in a range.
func wholeNumber(what string, v js.Value, least, most int64) (int64, error) {
	n := v.Float()
	if n != float64(int64(n)) || int64(n) < least || int64(n) > most {
		return 0, fmt.Errorf("there is no %s %v; want a whole number from %d to %d", what, n, least, most)
	}
	return int64(n), nil
}
