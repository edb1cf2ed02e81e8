package script

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

// CoverageReport is a [Coverage] as plain data. Its totals are of the files that are source.
type CoverageReport struct {
	Lines int          `json:"lines"` // that have code
	Run   int          `json:"run"`
	Files []FileReport `json:"files"`
}

// FileReport is one file. One without source counts instructions in place of lines, and lists them by pc.
type FileReport struct {
	Name     string        `json:"name"`
	Lines    int           `json:"lines"`
	Run      int           `json:"run"`
	NotRun   []Gap         `json:"notRun"`
	Passes   map[int]int64 `json:"passes"` // by line
	NoSource string        `json:"noSource,omitempty"`

	file *File
}

// Gap is the first and the last of some lines, between which no line has run.
type Gap [2]int

func (g Gap) String() string {
	if g[0] == g[1] {
		return fmt.Sprint(g[0])
	}
	return fmt.Sprintf("%d-%d", g[0], g[1])
}

// Report sums up some files.
func Report(files []*File) *CoverageReport {
	r := &CoverageReport{Files: []FileReport{}}
	for _, f := range files {
		r.Files = append(r.Files, FileReport{f.Name, len(f.Passes), f.Run(), f.gaps(), f.Passes, f.NoSource, f})
		if f.NoSource == "" {
			r.Lines += len(f.Passes)
			r.Run += f.Run()
		}
	}
	return r
}

func (f *File) lines() []int { return slices.Sorted(maps.Keys(f.Passes)) }

func (f *File) gaps() []Gap {
	gaps, inGap := []Gap{}, false
	for _, line := range f.lines() {
		missed := f.Passes[line] == 0
		if missed && inGap {
			gaps[len(gaps)-1][1] = line
		} else if missed {
			gaps = append(gaps, Gap{line, line})
		}
		inGap = missed
	}
	return gaps
}

// WriteText writes a row for each file of which anything has run, and then the totals.
func (r *CoverageReport) WriteText(w io.Writer) error {
	const mostGaps, mostNames = 6, 3
	var t report.Text
	var idle, compiled, unused []string
	t.Row("FILE", "RUN", "OF", "NOT RUN")
	for _, f := range r.Files {
		name, gaps := f.file.ShortName(), make([]string, len(f.NotRun))
		for i, gap := range f.NotRun {
			gaps[i] = gap.String()
		}
		if f.Run == 0 {
			idle = append(idle, name)
			continue
		}
		t.Row(name, fmt.Sprint(f.Run), fmt.Sprint(f.Lines), words.Some(gaps, mostGaps))
		if f.NoSource != "" {
			compiled = append(compiled, name)
		}
		if f.NoSource != "" && f.file.code.Unused != "" {
			unused = append(unused, f.NoSource)
		}
	}
	t.Row()
	t.Row(fmt.Sprintf("%d of %s of source ran%s.", r.Run, words.Count(r.Lines, "line"), percent(r.Run, r.Lines)))
	if idle != nil {
		t.Row(fmt.Sprintf("Nothing ran of %s: %s.", words.Count(len(idle), "file"), words.Some(idle, mostNames)))
	}
	if compiled != nil {
		t.Row("A .cob file has no source, so its row is of instructions, and it is in no total.")
	}
	if unused != nil {
		t.Row(unused[0] + ".")
	}
	if len(unused) > 1 {
		t.Row(fmt.Sprintf("In all, %d sources are not used; --json lists them.", len(unused)))
	}
	return t.Flush(w)
}

// percent rounds down, so that 100% means all.
func percent(part, whole int) string {
	if whole == 0 {
		return ""
	}
	tenths := int64(part) * 1000 / int64(whole)
	return fmt.Sprintf(" (%d.%d%%)", tenths/10, tenths%10)
}

// Find returns the files that a user's name stands for, such as "tank", "tank.bos" or "mod/scripts/tank.bos".
func Find(files []*File, name string) (found []*File, err error) {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	var names []string
	for _, f := range files {
		short := strings.ToLower(f.ShortName())
		known := short
		if path.Ext(name) == "" {
			known = strings.TrimSuffix(short, path.Ext(short))
		}
		if sharePath(name, known) {
			found = append(found, f)
		}
		names = append(names, known)
	}
	if found == nil {
		return nil, errors.New("the game's scripts have no such file" + words.Suggest(name, names))
	}
	return found, nil
}

// WriteListing writes each line of a file after the number of its passes.
func (f *File) WriteListing(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s\n", f.ShortName(), words.Aside(words.OneLine(f.NoSource)))
	row := func(number int, code string) {
		count := ""
		if passes, hasCode := f.Passes[number]; passes > 0 {
			count = fmt.Sprint(passes)
		} else if hasCode {
			count = "never"
		}
		fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("%9s %5d  %s", count, number, code), " \t"))
	}
	for i, line := range f.Text {
		row(i+1, line)
	}
	if f.Text == nil {
		for _, number := range f.lines() {
			row(number, f.instructionAt(number))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// instructionAt returns "" for a source.
func (f *File) instructionAt(pc int) string {
	if f.code == nil {
		return ""
	}
	return codeAt(f.code, f.code.Locate(int32(pc)))
}
