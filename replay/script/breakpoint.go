package script

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// breakpoint is a line, or the start of a script, or without source an instruction.
type breakpoint struct {
	name   string // as the user has typed it
	source int
	line   int // 0 for a breakpoint that has a pc
	pc     int32
	passes int
}

// stops reports whether a thread that is about to run an instruction is at the breakpoint.
func (b *breakpoint) stops(s *kbot.Script, e *cob.Event) bool {
	if b.line == 0 {
		return e.PC == b.pc
	}
	at, _ := s.StatementAt(e.PC)
	return at.Source == b.source && at.Line == b.line && s.BeginsLine(e.From, e.PC)
}

// parseBreakpoint reads FILE.bos:LINE, FILE.cob:PC or the name of a script.
func parseBreakpoint(s *kbot.Script, text string) (b *breakpoint, err error) {
	b = &breakpoint{name: text}
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return b, b.setScript(s)
	}
	file := strings.ToLower(strings.ReplaceAll(text[:colon], `\`, "/"))
	number, err := strconv.Atoi(text[colon+1:])
	switch {
	case err != nil || number < 0:
		return nil, errors.New("want FILE.bos:LINE, FILE.cob:PC, or the name of a script such as Create")
	case sharePath(file, s.Name+".cob"):
		return b, b.setInstruction(s, number)
	}
	b.source, err = findSource(s, file)
	if err != nil {
		return nil, err
	}
	return b, b.setLine(s, number)
}

// sharePath reports whether one path is the other with folders before it.
func sharePath(a, b string) bool {
	return strings.HasSuffix("/"+a, "/"+b) || strings.HasSuffix("/"+b, "/"+a)
}

func findSource(s *kbot.Script, file string) (int, error) {
	if s.Sources == nil {
		return 0, fmt.Errorf("%s; break at an instruction with %s.cob:PC, or at a script by its name",
			whyNoSource(s), s.Name)
	}
	var names, matches []string
	for _, source := range s.Sources {
		name := cob.ShortName(source.Name)
		names = append(names, name)
		if sharePath(file, strings.ToLower(name)) {
			matches = append(matches, name)
		}
	}
	exact := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, file) })
	switch {
	case exact >= 0:
		return exact, nil
	case len(matches) == 1:
		return slices.Index(names, matches[0]), nil
	case len(matches) > 1:
		return 0, fmt.Errorf("it could be any of %s", strings.Join(matches, ", "))
	}
	return 0, fmt.Errorf("the unit's script has no such file; its code is in %s%s",
		words.Some(names, 8), words.Suggest(file, names))
}

// whyNoSource explains a script without symbols.
func whyNoSource(s *kbot.Script) string {
	if s.Unused != "" {
		return s.Unused
	}
	return fmt.Sprintf("the replay has no source for %s.cob", s.Name)
}

func (b *breakpoint) setLine(s *kbot.Script, line int) error {
	var lines []int
	for _, at := range s.Statements {
		if at.Source == b.source && !at.Implied {
			lines = append(lines, at.Line)
		}
	}
	b.line = line
	return requireOneOf(lines, line, "line", "has no code")
}

func (b *breakpoint) setInstruction(s *kbot.Script, pc int) error {
	var starts []int
	for _, instruction := range instructionsOf(s.Program) {
		starts = append(starts, int(instruction))
	}
	b.pc = int32(pc)
	return requireOneOf(starts, pc, "pc", "starts no instruction")
}

// requireOneOf returns an error with the nearest numbers to either side, unless n is in a list.
func requireOneOf(list []int, n int, what, problem string) error {
	slices.Sort(list)
	i, found := slices.BinarySearch(list, n)
	switch {
	case found:
		return nil
	case len(list) == 0:
		return errors.New("that file has no code")
	case i == 0 || i == len(list):
		return fmt.Errorf("%s %d %s; the nearest that does is %d", what, n, problem, list[max(i-1, 0)])
	}
	return fmt.Errorf("%s %d %s; the nearest that do are %d and %d", what, n, problem, list[i-1], list[i])
}

func (b *breakpoint) setScript(s *kbot.Script) error {
	if strings.Contains(b.name, ".") {
		return fmt.Errorf("it lacks a line, as in %s:12", b.name)
	}
	script, err := findScript(s, b.name)
	if err == nil {
		b.pc = int32(s.Program.Scripts()[script].Entry)
	}
	return err
}

// findScript returns the index of a script. Letter case matters only to choose between two.
func findScript(s *kbot.Script, name string) (int, error) {
	if exact := s.Program.Script(name); exact >= 0 {
		return exact, nil
	}
	var names []string
	for i, script := range s.Program.Scripts() {
		if strings.EqualFold(script.Name, name) {
			return i, nil
		}
		names = append(names, script.Name)
	}
	if advice := words.Suggest(name, names); advice != "" {
		return 0, errors.New("the unit has no such script" + advice)
	}
	return 0, fmt.Errorf("the unit has no such script; it has %s", words.Some(names, 12))
}

// instructionsOf returns where each instruction of a program starts.
func instructionsOf(p *cob.Program) (starts []int32) {
	for _, section := range p.Disassemble().Scripts {
		for _, line := range section.Code {
			if !strings.HasPrefix(line.Text, "data ") {
				starts = append(starts, int32(line.PC))
			}
		}
	}
	return starts
}
