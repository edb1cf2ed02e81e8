package script

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
)

// Count runs a replay, and counts what its scripts run. If the replay is only cut off or has crashed, the counts
// of its good ticks come with the error.
func Count(ctx context.Context, r *replay.Reader) (*Counter, error) {
	c := &Counter{}
	err := play(ctx, r, replay.Span{Last: math.MaxUint32}, c)
	if err != nil && !errors.Is(err, endOf(r, math.MaxUint32)) {
		return nil, err
	}
	return c, err
}

// Coverage is the lines of a game's scripts, and how often each has run. The zero Coverage has none.
// Matches may be of different games: files count as one if they have the same name and text.
type Coverage struct {
	files map[fileKey]*File
}

type fileKey struct {
	name    string
	content uint64
}

// File is a source file, or the code of a script that has no source.
type File struct {
	Name string
	Text []string // its lines, or nil if they are not known
	// NoSource says why the file is code. Its Passes are then by pc.
	NoSource string
	Passes   map[int]int64         // for each line that has code
	Scripts  map[Declaration]int64 // how often each was started or called

	code *kbot.Script // nil for a source
}

// Declaration is a script of a [File].
type Declaration struct {
	Name string
	Line int
}

// Add adds every script of a counter's game, whether it has run or not.
func (c *Coverage) Add(counter *Counter) {
	for _, script := range counter.scripts.All() {
		if counted := counter.of(script.Program); script.Sources == nil {
			c.addCode(counted)
		} else {
			c.addSources(counted)
		}
	}
}

func (c *Coverage) file(name, content string) *File {
	if c.files == nil {
		c.files = map[fileKey]*File{}
	}
	key := fileKey{name, xxh3.HashString(content)}
	if c.files[key] == nil {
		c.files[key] = &File{Name: name, Passes: map[int]int64{}, Scripts: map[Declaration]int64{}}
	}
	return c.files[key]
}

func (c *Coverage) addCode(counted *counts) {
	f := c.file("scripts/"+counted.Name+".cob", counted.Program.Disassemble().String())
	f.code = counted.Script
	f.NoSource = whyNoSource(counted.Script)
	for _, pc := range instructionsOf(counted.Program) {
		f.Passes[int(pc)] += counted.passes[pc]
	}
}

func (c *Coverage) addSources(counted *counts) {
	files := make([]*File, len(counted.Sources))
	for i, source := range counted.Sources {
		files[i] = c.file(source.Name, strings.Join(source.Lines, "\n"))
		files[i].Text = source.Lines
	}
	for _, s := range counted.Statements {
		if !s.Implied {
			files[s.Source].Passes[s.Line] += 0
		}
	}
	for pc, n := range counted.passes {
		if s, known := counted.StatementAt(pc); known {
			files[s.Source].Passes[s.Line] += n
		}
	}
	for i, script := range counted.Program.Scripts() {
		if i < len(counted.Scripts) {
			at := counted.Scripts[i].Position
			files[at.Source].Scripts[Declaration{script.Name, at.Line}] += counted.starts[i]
		}
	}
}

// Files returns those that have code, by name.
func (c *Coverage) Files() (files []*File) {
	for _, f := range c.files {
		if len(f.Passes) > 0 {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b *File) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Text, b.Text), len(a.Passes)-len(b.Passes))
	})
	return files
}

// ShortName is [cob.ShortName] of the file's name.
func (f *File) ShortName() string { return cob.ShortName(f.Name) }

// Run returns how many of the lines have run.
func (f *File) Run() (n int) {
	for _, passes := range f.Passes {
		if passes > 0 {
			n++
		}
	}
	return n
}
