package replay

import (
	"cmp"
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

// String gives "sim/steering.go:52 (*World).steer".
func (c Call) String() string { return fmt.Sprintf("%s:%d %s", c.File, c.Line, c.Function) }

// mainModule returns the path of the running program's module, or "".
func mainModule() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Path
	}
	return ""
}

const maxCalls = 8

var (
	// A stackFrame is a function with its arguments, and then an indented file and line.
	stackFrame = regexp.MustCompile(`(?m)^((?:\S+/)?[^./\s]+)\.(\S+)\([^()\n]*\)\r?\n\t(.+):(\d+)(?: .*)?\r?$`)

	panicked = regexp.MustCompile(`(?m)^panic\(`)
)

// ParseStack reads the stack that Go prints for a panic. It returns the calls that led there, the
// innermost first and without those of the standard library. Module is the main module of the program that
// panicked, or "" for that of this program. A file outside it is named after its package.
func ParseStack(text, module string) (calls []Call) {
	module = cmp.Or(module, mainModule())
	if _, running, found := strings.Cut(text, "[running]:"); found {
		text, _, _ = strings.Cut(running, "\n\ngoroutine ")
	}
	if all := panicked.FindAllStringIndex(text, -1); all != nil {
		text = text[all[len(all)-1][0]:]
	}
	for _, m := range stackFrame.FindAllStringSubmatch(text, -1) {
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
