package main

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func dumpCommand() *cli.Command {
	return &cli.Command{
		Name:      "dump",
		Usage:     "show the state after a tick",
		ArgsUsage: "FILE [TABLE|PATH...]",
		Description: `A state that the file does not store is run to from the keyframe before it, and
checked against the recorded hash. Name tables, rows or fields to see only those.

Example:
   kbot-replay dump a.rep --tick 200 'unit[17]' side`,
		Flags: []cli.Flag{
			&cli.Uint64Flag{Name: "tick", Usage: "show the state after tick `N`", DefaultText: "the last"}, jsonFlag(),
		},
		Action: withReplay(anyNumber, runDump),
	}
}

// dump is a state on its way to the screen.
type dump struct {
	state.Snapshot
	tick   uint32
	words  replay.Labeller // nil if this build cannot run the state
	tables []string        // with paths, what to show; all if both are empty
	paths  []state.Path
}

func runDump(c *cli.Context, r *replay.Reader) (err error) {
	d := dump{tick: r.Stretches()[len(r.Stretches())-1].Last()}
	if c.IsSet("tick") {
		d.tick, err = tickValue(c, "tick")
		if err != nil {
			return err
		}
	}
	if err := d.load(c, r); err != nil {
		if _, diverged := errors.AsType[*replay.Mismatch](err); diverged {
			return exitError{exitDiffers, err}
		}
		return err
	}
	for _, name := range c.Args().Tail() {
		if err := d.choose(name); err != nil {
			return err
		}
	}
	if r.Damage() != nil {
		fmt.Fprintf(c.App.ErrWriter, "warning: %s: %v\n", c.Args().First(), r.Damage())
	}
	w := bufio.NewWriterSize(c.App.Writer, 64<<10)
	if c.Bool("json") {
		d.printJSON(w)
	} else {
		fmt.Fprintf(w, "Tick %d%s, hash %d.\n", d.tick, clock(r.Header(), d.tick), d.Hash())
		d.printText(w)
	}
	return w.Flush()
}

// load gets the state. A stored one needs an engine only to be put in words.
func (d *dump) load(c *cli.Context, r *replay.Reader) error {
	s, err := r.At(d.tick)
	if err != nil {
		return err
	}
	var absent error
	d.Snapshot, absent = s.State(d.tick)
	if !errors.Is(absent, replay.ErrNotStored) && (absent != nil || c.Bool("json")) {
		return absent
	}
	e, err := r.Start(kbot.Driver{})
	if err != nil && absent != nil {
		return fmt.Errorf("%w, and %w", err, absent)
	}
	if err == nil {
		bar := newProgress("running", -1)
		err = s.Seek(watchedEngine{e, func() error { _ = bar.Add(1); return c.Err() }}, d.tick)
		_ = bar.Finish()
	}
	if err == nil {
		d.Snapshot = e.State()
		d.words, _ = e.(replay.Labeller)
	} else if absent != nil {
		return err
	}
	return nil
}

// watchedEngine calls before ahead of each step, which its error then stops.
type watchedEngine struct {
	replay.Engine
	before func() error
}

func (e watchedEngine) Step(orders []replay.Order) error {
	if err := e.before(); err != nil {
		return err
	}
	return e.Engine.Step(orders)
}

func (d *dump) choose(name string) error {
	if d.Schema.Index(name) >= 0 {
		d.tables = append(d.tables, name)
		return nil
	}
	if !strings.ContainsAny(name, "[.") {
		name += "[0]" // for ParsePath to suggest a table
	}
	path, err := d.Schema.ParsePath(name)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	if _, found := d.Find(d.Schema.Index(path.Table), path.ID); !found {
		return fmt.Errorf("there is no row %s at tick %d", state.Path{Table: path.Table, ID: path.ID}, d.tick)
	}
	d.paths = append(d.paths, path)
	return nil
}

// whole reports whether all of a table is to be shown.
func (d *dump) whole(table string) bool {
	return len(d.tables)+len(d.paths) == 0 || slices.Contains(d.tables, table)
}

// named reports whether a path that was asked for covers p or, if p is a row,
// any part of it.
func (d *dump) named(p state.Path) bool {
	return slices.ContainsFunc(d.paths, func(q state.Path) bool {
		return q.Table == p.Table && q.ID == p.ID && (q.Field == p.Field || q.Field == "" || p.Field == "")
	})
}

// rows visits the rows of a table that are to be shown.
func (d *dump) rows(table int, visit func(p state.Path, row []byte)) {
	t := &d.Schema[table]
	for i := range d.Len(table) {
		row := d.Row(table, i)
		if p := (state.Path{Table: t.Name, ID: t.ID(row)}); d.whole(t.Name) || d.named(p) {
			visit(p, row)
		}
	}
}

// printJSON needs no escaping, because a schema's names are identifiers.
func (d *dump) printJSON(w *bufio.Writer) {
	fmt.Fprintf(w, `{"tick":%d,"hash":"%d","tables":{`, d.tick, d.Hash())
	beforeTable := ""
	for i, t := range d.Schema {
		whole := d.whole(t.Name)
		if !whole && !slices.ContainsFunc(d.paths, func(p state.Path) bool { return p.Table == t.Name }) {
			continue
		}
		fmt.Fprintf(w, `%s"%s":[`, beforeTable, t.Name)
		beforeRow, quote := "", map[bool]string{true: `"`}[t.Child]
		d.rows(i, func(p state.Path, row []byte) {
			b := append(w.AvailableBuffer(), beforeRow+`{"id":`+quote+p.ID.String()+quote...)
			for j := range t.Fields {
				p.Field = t.Fields[j].Name
				if whole || d.named(p) {
					b = strconv.AppendInt(append(append(append(b, `,"`...), p.Field...), `":`...),
						t.Fields[j].Get(row), 10)
				}
			}
			_, _ = w.Write(append(b, '}')) // Flush gives the error
			beforeRow = ","
		})
		fmt.Fprint(w, "]")
		beforeTable = ","
	}
	fmt.Fprintln(w, "}}")
}

// printText gives each row of a whole table one line, without the fields that
// are zero, and each field of a named row a line of its own.
func (d *dump) printText(w *bufio.Writer) {
	for i, t := range d.Schema {
		whole := d.whole(t.Name)
		if whole {
			fmt.Fprintf(w, "\n%s: %s; fields that are 0 are left out\n", t.Name, plural(d.Len(i), "row"))
		}
		d.rows(i, func(p state.Path, row []byte) {
			if !whole {
				fmt.Fprintln(w)
			}
			fmt.Fprint(w, p, d.label(p))
			for j := range t.Fields {
				f := &t.Fields[j]
				p.Field = f.Name
				switch {
				case whole && f.Get(row) != 0:
					fmt.Fprintf(w, " %s=%s", f.Name, d.value(p, f, f.Get(row)))
				case !whole && d.named(p):
					fmt.Fprintf(w, "\n  %-20s %s", f.Name, d.value(p, f, f.Get(row)))
				}
			}
			fmt.Fprintln(w)
		})
	}
}

func (d *dump) label(row state.Path) string {
	if d.words == nil {
		return ""
	}
	return aside(oneLine(d.words.Label(d.Snapshot, row)))
}

func (d *dump) value(p state.Path, f *state.Field, value int64) string {
	if d.words == nil {
		return f.Text(value)
	}
	return f.Text(value) + aside(oneLine(d.words.Explain(d.Snapshot, p, value)))
}
