package probe

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"reflect"
)

// The environment variables that a probed build reads.
const (
	FileVariable = "KBOT_PROBE_FILE" // where to write the trace, or the Log of the switches
	PlanVariable = "KBOT_PROBE_PLAN" // a file with the Plan for the switches, as JSON
	OnVariable   = "KBOT_PROBE_ON"   // if it is not empty, the probes are on from the start
)

// The lines that control the probes and the switches. They come between the requests of the engine
// protocol, and the engine never sees them. Each is answered with a JSON object, whose
// "error" says why the trace could not be written.
const (
	On  = `{"op":"probes on"}` + "\n"
	Off = `{"op":"probes off"}` + "\n"

	Mark  = `{"op":"mark variables"}` + "\n"  // note the values of the package-level variables
	Reset = `{"op":"reset variables"}` + "\n" // give them those values again
)

// Start opens the trace file, and intercepts standard input. It runs before any probed package is initialised.
func Start() {
	file, err := os.Create(os.Getenv(FileVariable))
	if err != nil {
		panic(err)
	}
	recorder.out = bufio.NewWriterSize(file, 1<<20)
	recorder.types = map[reflect.Type]*Type{}
	readPlan(os.Getenv(PlanVariable))
	if os.Getenv(OnVariable) != "" {
		switchOn()
	}
	engineIn, toEngine, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	go relay(bufio.NewReader(os.Stdin), toEngine, os.Stdout)
	os.Stdin = engineIn
}

// relay passes every line on to the engine, except those that control the probes.
func relay(in *bufio.Reader, engine io.WriteCloser, out io.Writer) {
	defer engine.Close()
	for {
		line, err := in.ReadString('\n')
		switch line {
		case On:
			switchOn()
			answer(out, nil)
		case Off:
			answer(out, switchOff())
		case Mark:
			markVariables()
			answer(out, nil)
		case Reset:
			resetVariables()
			answer(out, nil)
		default:
			_, _ = io.WriteString(engine, line) // an engine that has ended is noticed by its silence
		}
		if err != nil {
			return
		}
	}
}

func answer(out io.Writer, err error) {
	reply := map[string]string{}
	if err != nil {
		reply["error"] = err.Error()
	}
	_ = json.NewEncoder(out).Encode(reply) // if nobody reads it, nobody is left to tell
}

func switchOn() {
	recorder.Lock()
	recorder.on = true
	recorder.Unlock()
}

func switchOff() error {
	recorder.Lock()
	defer recorder.Unlock()
	recorder.on = false
	if plan != nil {
		_ = json.NewEncoder(recorder.out).Encode(log) // Flush gives the error
	}
	return recorder.out.Flush()
}
