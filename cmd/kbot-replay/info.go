package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

func infoCommand() *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "show what a replay holds",
		ArgsUsage: "FILE",
		Description: `It tests the file's checksums and runs nothing.

Example:
   kbot-replay info a.rep`,
		Flags:  []cli.Flag{switchFlag("schema", "also list the tables and their fields"), jsonFlag()},
		Action: withReplay(1, runInfo),
	}
}

// info is the output of the command.
type info struct {
	Format         int             `json:"format"`
	Engine         string          `json:"engine"`
	Rules          int             `json:"rules"`
	Title          string          `json:"title,omitempty"`
	Build          replay.Build    `json:"build"`
	Evidence       replay.Evidence `json:"evidence"`
	Ticks          int64           `json:"ticks"`
	TicksPerSecond int             `json:"ticksPerSecond"`
	Complete       bool            `json:"complete"`
	Damage         string          `json:"damage,omitempty"`
	Crash          *replay.Crash   `json:"crash,omitempty"`
	Stretches      []stretchInfo   `json:"stretches"`
	Orders         int             `json:"orders"`
	Setup          *setupInfo      `json:"setup,omitempty"`
	Players        []replay.Player `json:"players,omitempty"`
	GameBytes      int             `json:"gameBytes"`
	GameHash       uint64          `json:"gameHash,string"`
	Schema         state.Schema    `json:"schema,omitempty"`
}

type stretchInfo struct {
	First     uint32 `json:"first"`
	Last      uint32 `json:"last"`
	Hash      uint64 `json:"hash,string"` // of the last tick
	Keyframes int    `json:"keyframes"`
}

type setupInfo struct {
	Seed  uint32 `json:"seed"`
	Sides int    `json:"sides"`
	Units int    `json:"units"`
}

func runInfo(c *cli.Context, r *replay.Reader) error {
	h := r.Header()
	in := info{
		Format: h.Format, Engine: h.Engine, Rules: h.Rules, Title: h.Title, Build: h.Build, Evidence: h.Evidence,
		Ticks: r.Ticks(), TicksPerSecond: h.TicksPerSecond, Complete: r.Damage() == nil, Crash: r.Crash(),
		GameBytes: len(h.Game), GameHash: xxh3.Hash(h.Game), Players: r.Players(),
	}
	if !in.Complete {
		in.Damage = r.Damage().Error()
	}
	if setup, err := kbot.Setup(h); err == nil { // another engine's setup cannot be parsed
		in.Setup = &setupInfo{setup.Seed, len(setup.Sides), len(setup.Units)}
	}
	if c.Bool("schema") {
		in.Schema = h.Schema
	}
	for _, s := range r.Stretches() {
		hash, err := s.Hash(s.Last())
		if err != nil {
			return err
		}
		in.Stretches = append(in.Stretches, stretchInfo{s.First(), s.Last(), hash, len(s.Keyframes())})
	}
	if err := eachOrder(r, 0, lastTick, func(uint32, replay.Order) error { in.Orders++; return nil }); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, in)
	}
	return in.table(h).Flush(c.App.Writer)
}

func (in *info) table(h *replay.Header) *report.Text {
	t := new(report.Text)
	row := func(label, format string, args ...any) { t.Row(label, fmt.Sprintf(format, args...)) }
	if in.Title != "" {
		t.Row("title", in.Title)
	}
	row("engine", "%s, rules revision %d", in.Engine, in.Rules)
	t.Row("recorded by", in.Build.String())
	row("format", "%d, with evidence %s", in.Format, in.Evidence)
	if s := in.Setup; s != nil {
		row("setup", "seed %d, %s, %s", s.Seed, words.Count(s.Sides, "side"), words.Count(s.Units, "unit"))
	}
	for _, p := range in.Players {
		if p.Name != "" {
			row("player", "%v, from tick %d", p, p.Tick)
		}
	}
	row("game data", "%s, hash %d", words.Count(in.GameBytes, "byte"), in.GameHash)
	row("length", "%s%s, with %s",
		words.Count(in.Ticks, "tick"), clock(h, uint32(in.Ticks)), words.Count(in.Orders, "order"))
	label := "ticks"
	for _, s := range in.Stretches {
		row(label, "%d to %d, %s, last hash %d", s.First, s.Last, words.Count(s.Keyframes, "stored state"), s.Hash)
		label = "after a resync"
	}
	if in.Crash != nil {
		row("then", "%v", in.Crash)
	}
	if in.Complete {
		t.Row("file", "complete")
	} else {
		t.Row("file", "damaged: "+in.Damage)
	}
	for _, table := range in.Schema[:in.Schema.Counted()] {
		var names []string
		for _, f := range table.Fields {
			names = append(names, f.Name)
		}
		t.Row("table "+table.Name, strings.Join(names, " "))
	}
	return t
}
