package why

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
)

// valgrindTime is how long a run under Valgrind may take, unless a run without it is slow too.
const valgrindTime = 2 * time.Minute

// origin is where a value that was never set lies.
type origin int

const (
	onHeap      origin = iota // in a new block, which a fill reaches
	onStack                   // in a variable of a function
	inGrownPart               // in what realloc has added to a block, which a fill may miss
	inNoBlock                 // in a freed block, or past the end of one
)

// unsetUse is the first use of an unset value at one place, as Valgrind reports it.
type unsetUse struct {
	origin  origin
	tick    uint32
	early   bool    // the tick is the first or second of the run, in which most code runs for the first time
	printed bool    // the use is in the C library's output, so the value may well be in the state
	cleared bool    // filling its blocks alone changes other fields than those of the desync
	frames  []frame // that allocate the value, or for inNoBlock that read it; the innermost first
	chosen  int     // the index of the frame to name
}

// startsAt reports whether the use begins at a tick, in a way that is unlikely to be chance.
func (u unsetUse) startsAt(tick uint32) bool { return u.tick == tick && (u.printed || !u.early) }

// frame is a call in Valgrind's XML output. Only the address is always there.
type frame struct {
	Address  string `xml:"ip"`
	Object   string `xml:"obj"`
	Function string `xml:"fn"`
	Dir      string `xml:"dir"`
	File     string `xml:"file"`
	Line     int    `xml:"line"`
}

// valgrindError is an error of Memcheck. Its first stack is that of the use, and its second that of the origin.
type valgrindError struct {
	Kind    string   `xml:"kind"`
	Remarks []string `xml:"auxwhat"`
	Stacks  []struct {
		Frames []frame `xml:"frame"`
	} `xml:"stack"`
}

// findUnsetUses runs the engine under Valgrind up to the bad tick. It returns the uses in their order.
func (m *memorySearch) findUnsetUses(ctx context.Context) (uses []unsetUse) {
	valgrind, err := exec.LookPath("valgrind")
	if err != nil {
		m.problem("Valgrind is not installed. It gives the line of an unset value, and sees those on the stack.")
		return nil
	}
	dir, err := os.MkdirTemp(m.work, "valgrind")
	if err != nil {
		m.problem("Valgrind cannot be run: %v", err)
		return nil
	}
	m.progress("running %s under Valgrind", m.side.build.name)
	setting := m.control.setting
	setting.Timeout = 0
	setting.Command = slices.Concat([]string{
		valgrind, "--tool=memcheck", "--track-origins=yes", "--error-limit=no", "--num-callers=30", "--vgdb=no",
		"--trace-children=yes", "--child-silent-after-fork=yes", // for a wrapper script
		fmt.Sprintf("--malloc-fill=%02x", setting.fill),
		"--xml=yes", "--xml-file=" + filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%p.xml"), "--",
	}, setting.Command)
	log := valgrindLog{dir: dir, read: map[string]int64{}}
	first := m.control.first
	setting.afterTick = func(tick uint32) {
		for _, e := range log.newErrors() {
			if use, ok := e.unsetUse(); ok {
				use.tick, use.early = tick, tick <= first+1
				uses = append(uses, use)
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, max(valgrindTime, 3*m.timeLimit))
	defer cancel()
	if c := m.run(ctx, setting, m.tick, nil); !c.reaches(m.tick) {
		end := first + uint32(len(c.hashes))
		setting.afterTick(end)
		m.problem("Under Valgrind, %s fails or runs out of time at tick %d.", m.side.build.name, end)
	}
	return uses
}

// valgrindLog is a folder with a growing XML file for each process.
type valgrindLog struct {
	dir  string
	read map[string]int64 // how many bytes of each file
}

var errorElement = regexp.MustCompile(`(?s)<error>.*?</error>`)

// newErrors returns the errors that Valgrind has written since the last call.
func (l valgrindLog) newErrors() (list []valgrindError) {
	entries, _ := os.ReadDir(l.dir) // a log that cannot be read has no errors
	for _, entry := range entries {
		name := entry.Name()
		if info, err := entry.Info(); err != nil || info.Size() <= l.read[name] {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(l.dir, name))
		text = text[min(l.read[name], int64(len(text))):]
		end := 0
		for _, span := range errorElement.FindAllIndex(text, -1) {
			var e valgrindError
			if xml.Unmarshal(text[span[0]:span[1]], &e) == nil {
				list = append(list, e)
			}
			end = span[1]
		}
		l.read[name] += int64(end)
	}
	return list
}

// outputFunction matches the functions that format or write a value.
var outputFunction = regexp.MustCompile(`printf|^_*(itoa|write|fwrite|to_chars)|num_put|ostream`)

// unsetUse reports false for an error of another kind.
func (e valgrindError) unsetUse() (use unsetUse, ok bool) {
	remark := strings.Join(e.Remarks, "\n")
	if len(e.Stacks) == 0 {
		return use, false
	}
	used := e.Stacks[0].Frames
	use.frames = e.Stacks[len(e.Stacks)-1].Frames
	use.printed = slices.ContainsFunc(used, func(f frame) bool {
		return f.isSystem() && outputFunction.MatchString(f.Function)
	})
	switch {
	case len(use.frames) == 0:
		return use, false
	case e.Kind == "InvalidRead":
		use.origin, use.frames = inNoBlock, used
	case strings.Contains(remark, "created by a stack allocation"):
		use.origin = onStack
	case !strings.Contains(remark, "created by a heap allocation"):
		return use, false
	case use.frames[0].Function == "realloc":
		use.origin = inGrownPart
	}
	use.chosen = use.chooseFrame()
	return use, use.chosen >= 0
}

// systemCode matches the objects and the source folders of Valgrind and of the C and C++ libraries.
var systemCode = regexp.MustCompile(`/(vgpreload_[^/]*|ld-[^/]*|lib(c|m|stdc\+\+|c\+\+)[.-][^/]*)$|/include/c\+\+/`)

func (f frame) isSystem() bool {
	return systemCode.MatchString(f.Object) || systemCode.MatchString(f.Dir+"/")
}

var (
	// namesType matches a line that allocates some type, as opposed to passing a size on.
	namesType = regexp.MustCompile(`\bsizeof\b|\bnew\s+\w|\bmake_(unique|shared)\b`)

	// allocatorName matches a function that allocates for its caller, as those of a growing array do.
	allocatorName = regexp.MustCompile(`(?i)alloc|^operator new|emplace|grow|reserve|resize`)
)

// chooseFrame returns the index of the frame to name, or -1. It skips the engine's wrappers of malloc: up to
// a line that names a type if one is near, and otherwise those that are named like an allocator.
func (u unsetUse) chooseFrame() int {
	const mostWrappers = 3
	own := slices.IndexFunc(u.frames, func(f frame) bool { return !f.isSystem() })
	if own < 0 || u.origin == onStack || u.origin == inNoBlock {
		return own
	}
	near := u.frames[own:min(own+mostWrappers+1, len(u.frames))]
	typed := slices.IndexFunc(near, func(f frame) bool { return namesType.MatchString(f.text()) })
	if typed >= 0 {
		return own + typed
	}
	return own + max(slices.IndexFunc(near, func(f frame) bool { return !allocatorName.MatchString(f.Function) }), 0)
}

func (f frame) path() string {
	if filepath.IsAbs(f.File) {
		return f.File
	}
	return filepath.Join(f.Dir, f.File)
}

// text returns the frame's line of source, or "" if the file is not there.
func (f frame) text() string {
	if info, err := os.Stat(f.path()); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(f.path())
	lines := strings.Split(string(text), "\n")
	if f.Line < 1 || f.Line > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[f.Line-1])
}

// call gives the file from the current folder, if it is in there. Without debug information it gives the object.
func (f frame) call() replay.Call {
	path := cmp.Or(f.path(), f.Object)
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return replay.Call{File: path, Line: f.Line, Function: f.Function}
}

func (u unsetUse) line() Line {
	f := u.frames[u.chosen]
	line := Line{Call: f.call(), Text: f.text(), Role: Allocates}
	if u.origin == inNoBlock {
		line.Role, line.Variable = Reads, "memory that is freed, or outside its block"
	}
	for _, caller := range u.frames[u.chosen+1:] {
		if !caller.isSystem() && caller.Line > 0 && len(line.Callers) < maxCallers {
			line.Callers = append(line.Callers, caller.call())
		}
	}
	return line
}

func (u unsetUse) place() string {
	call := u.frames[u.chosen].call()
	return fmt.Sprintf("%s, at %s:%d", call.Function, call.File, call.Line)
}

// addLeads lists the lines of the uses up to a tick. The latest come first, since an earlier use has
// had longer to change the state, and has not.
func (m *memorySearch) addLeads(uses []unsetUse, tick uint32) {
	for _, use := range slices.Backward(uses) {
		line := use.line()
		isListed := slices.ContainsFunc(m.report.Lines, func(other Line) bool { return other.Call == line.Call })
		if use.tick <= tick && !isListed && len(m.report.Lines) < maxLines {
			m.addLine(line)
		}
	}
}

func (m *memorySearch) addLine(line Line) {
	m.report.Lines = append(m.report.Lines, line)
	if line.Line == 0 {
		m.problem("To get the line, compile the engine with -g.")
	}
}
