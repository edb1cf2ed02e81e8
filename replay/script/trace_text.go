package script

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// WriteText runs the trace, and writes a line for each entry as it comes.
func (t *Trace) WriteText(ctx context.Context, out io.Writer) error {
	w := &table{Writer: bufio.NewWriter(out), placeWidth: t.placeWidth()}
	fmt.Fprintf(w, "The threads of unit[%d] (%s), from tick %d.\n", t.Unit, words.OneLine(t.Type), t.From)
	if t.NoSource != "" {
		fmt.Fprintf(w, "Places are instructions, since %s.\n", words.OneLine(t.NoSource))
	}
	fmt.Fprintln(w)
	w.row("tick", "thread", "at", "what happens")
	ending, err := t.Run(ctx, w.add)
	w.endWaits()
	ending.write(w)
	return cmp.Or(w.Flush(), err)
}

// table writes entries in columns. Of a long run of waits by one thread at one place, it writes the first and the last.
type table struct {
	*bufio.Writer
	placeWidth int
	err        error

	last    Entry
	held    []Entry // the waits of such a run after its first
	skipped int     // how many of those have been dropped
}

func (w *table) add(e Entry) error {
	const shortRun = 3
	repeats := e.Kind == Waits && w.last.Kind == Waits && *e.Thread == *w.last.Thread && e.At == w.last.At
	w.last = e
	switch {
	case !repeats:
		w.endWaits()
		w.write(e)
	case w.skipped == 0 && len(w.held) < shortRun:
		w.held = append(w.held, e)
	default:
		w.skipped += len(w.held)
		w.held = append(w.held[:0], e)
	}
	return w.err
}

func (w *table) endWaits() {
	if w.skipped > 0 {
		w.row("", "", "", fmt.Sprintf("... and %d more times", w.skipped))
	}
	for _, e := range w.held {
		w.write(e)
	}
	w.held, w.skipped = w.held[:0], 0
}

func (w *table) write(e Entry) {
	thread := "-"
	if e.Thread != nil {
		thread = strconv.Itoa(int(*e.Thread))
	}
	w.row(fmt.Sprint(e.Tick), thread, e.At.Place(), e.Text)
	for _, line := range e.details() {
		w.row("", "", "", "    "+line)
	}
}

func (w *table) row(tick, thread, place, text string) {
	_, w.err = fmt.Fprintf(w, "%6s  %6s  %-*s  %s\n", tick, thread, w.placeWidth, place, words.OneLine(text))
}

// placeWidth returns a width in which most places fit.
func (t *Trace) placeWidth() int {
	const widest = 28
	width := len("pc 12345")
	for _, s := range t.script.Statements {
		place := cob.Location{File: t.script.Sources[s.Source].Name, Line: s.Line}.Place()
		width = max(width, len(place))
	}
	return min(width, widest)
}

// details returns the stack and the variables of a break.
func (e Entry) details() (lines []string) {
	for depth, call := range e.Stack {
		line := "in " + call.At.Script
		if depth > 0 {
			line = fmt.Sprintf("called by %s at %s", call.At.Script, call.At.Place())
		}
		if call.Thread != *e.Thread {
			line += fmt.Sprintf(" (thread %d)", call.Thread)
		}
		line += ": " + cmp.Or(listOf(call.Locals), "no locals")
		if len(call.Operands) > 0 {
			line += fmt.Sprintf("; operands %d", call.Operands)
		}
		lines = append(lines, line)
	}
	if len(e.Statics) > 0 {
		lines = append(lines, "statics: "+listOf(e.Statics))
	}
	return lines
}

func (e Ending) write(w io.Writer) {
	if e.Fate != "" {
		fmt.Fprintf(w, "\nAt tick %d, %s, and its threads ended.\n", e.To, e.Fate)
	} else {
		fmt.Fprintf(w, "\nThe trace ends with tick %d.\n", e.To)
	}
	for _, name := range e.NotPassed {
		fmt.Fprintf(w, "No thread passed %s.\n", words.OneLine(name))
	}
	if e.Repeats > 0 {
		fmt.Fprintf(w, "It leaves out %s that a script had given the game the time before; --lines has all.\n",
			words.Count(e.Repeats, "answer"))
	}
}

// WriteJSON runs the trace, and writes one object: the fields of the trace, its "entries" as they come, one
// to a line, and then the fields of its ending and any "error".
func (t *Trace) WriteJSON(ctx context.Context, out io.Writer) error {
	w := bufio.NewWriter(out)
	head, _ := json.Marshal(t) // these types hold only numbers and strings
	fmt.Fprintf(w, `%s,"entries":[`, head[:len(head)-1])
	separator := "\n"
	ending, err := t.Run(ctx, func(e Entry) error {
		text, _ := json.Marshal(e)
		_, err := fmt.Fprintf(w, "%s%s", separator, text)
		separator = ",\n"
		return err
	})
	end := struct {
		Ending
		Error string `json:"error,omitempty"`
	}{Ending: ending}
	if err != nil {
		end.Error = err.Error()
	}
	tail, _ := json.Marshal(end)
	fmt.Fprintf(w, "\n],%s\n", tail[1:])
	return cmp.Or(w.Flush(), err)
}
