package probe

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"runtime/debug"
)

// The environment variables that a probed build reads.
const (
	FileVariable = "KBOT_PROBE_FILE" // where to write the trace
	OnVariable   = "KBOT_PROBE_ON"   // if it is not empty, the probes are on from the start
)

// The lines that switch the probes. They come between the requests of the engine
// protocol, and the engine never sees them. Each is answered with a JSON object, whose
// "error" says why the trace could not be written.
const (
	On  = `{"op":"probes on"}` + "\n"
	Off = `{"op":"probes off"}` + "\n"
)

// Start opens the trace file, and intercepts standard input. It runs before any probed package is initialised.
func Start() {
	file, err := os.Create(os.Getenv(FileVariable))
	if err != nil {
		panic(err)
	}
	recorder.out = bufio.NewWriterSize(file, 1<<20)
	recorder.types = map[reflect.Type]*Type{}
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

// relay passes every line on to the engine, except those that switch the probes.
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

// switchOn starts recording. It also stops the garbage collector, so that no address is reused.
func switchOn() {
	debug.SetGCPercent(-1)
	recorder.Lock()
	recorder.on = true
	recorder.Unlock()
}

func switchOff() error {
	recorder.Lock()
	defer recorder.Unlock()
	recorder.on = false
	return recorder.out.Flush()
}
