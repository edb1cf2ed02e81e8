// Package stack reads the text with which Go reports a panic.
package stack

import (
	"fmt"
	"path"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
)

// Call is a line of source that a function has reached.
type Call struct {
	File     string `json:"file"` // from the root of its module, with slashes
	Line     int    `json:"line"`
	Function string `json:"function"` // such as "(*World).steer"
}

// String gives "sim/movement.go:52 (*World).steer".
func (c Call) String() string { return fmt.Sprintf("%s:%d %s", c.File, c.Line, c.Function) }

// MainModule returns the path of the running program's module, or "".
func MainModule() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Path
	}
	return ""
}

const maxCalls = 8

var (
	// A frame is a function with its arguments, and then an indented file and line.
	frame = regexp.MustCompile(`(?m)^((?:\S+/)?[^./\s]+)\.(\S+)\([^()\n]*\)\r?\n\t(.+):(\d+)(?: .*)?\r?$`)

	panicked  = regexp.MustCompile(`(?m)^panic\(`)
	complaint = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*?)\r?$`)
)

// Calls returns the calls of the first goroutine that led to its panic, the innermost
// first and without those of the standard library. A file outside the main module is
// named after its package.
func Calls(text, module string) (calls []Call) {
	if _, running, found := strings.Cut(text, "[running]:"); found {
		text, _, _ = strings.Cut(running, "\n\ngoroutine ")
	}
	if all := panicked.FindAllStringIndex(text, -1); all != nil {
		text = text[all[len(all)-1][0]:]
	}
	for _, m := range frame.FindAllStringSubmatch(text, -1) {
		folder, own := strings.CutPrefix(m[1]+"/", module+"/")
		if first, _, _ := strings.Cut(folder, "/"); !own && first != "main" && !strings.Contains(first, ".") {
			continue
		}
		if folder == "main/" {
			folder = ""
		}
		line, _ := strconv.Atoi(m[4]) // it is digits
		calls = append(calls, Call{folder + path.Base(m[3]), line, strings.ReplaceAll(m[2], "[...]", "")})
		if len(calls) == maxCalls {
			break
		}
	}
	return calls
}

// Message returns why a Go program ended, given its standard error, and that text from
// there on. It returns "" if the program did not panic.
func Message(stderr string) (message, rest string) {
	m := complaint.FindStringSubmatchIndex(stderr)
	if m == nil {
		return "", ""
	}
	return stderr[m[2]:m[3]], stderr[m[0]:]
}
