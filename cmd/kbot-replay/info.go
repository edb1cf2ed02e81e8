package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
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
		Flags: []cli.Flag{
			&cli.BoolFlag{
				Name:               "schema",
				Usage:              "also list the tables and their fields",
				DisableDefaultText: true,
			}, jsonFlag(),
		},
		Action: withReplay(1, runInfo),
	}
}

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
	if setup, err := kbot.Setup(h); err == nil { // another engine's is opaque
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
	w := newTable(c.App.Writer)
	in.print(w, h)
	return w.Flush()
}

func (in *info) print(w io.Writer, h *replay.Header) {
	if in.Title != "" {
		fmt.Fprintf(w, "title\t%s\n", words.OneLine(in.Title))
	}
	fmt.Fprintf(w, "engine\t%s, rules revision %d\nrecorded by\t%s\n",
		words.OneLine(in.Engine), in.Rules, words.OneLine(in.Build.String()))
	fmt.Fprintf(w, "format\t%d, with evidence %s\n", in.Format, in.Evidence)
	if in.Setup != nil {
		fmt.Fprintf(w, "setup\tseed %d, %s, %s\n",
			in.Setup.Seed, words.Count(in.Setup.Sides, "side"), words.Count(in.Setup.Units, "unit"))
	}
	for _, p := range in.Players {
		if p.Name != "" {
			fmt.Fprintf(w, "player\t%v, from tick %d\n", p, p.Tick)
		}
	}
	fmt.Fprintf(w, "game data\t%s, hash %d\n", words.Count(in.GameBytes, "byte"), in.GameHash)
	fmt.Fprintf(w, "length\t%s%s, with %s\n",
		words.Count(in.Ticks, "tick"), clock(h, uint32(in.Ticks)), words.Count(in.Orders, "order"))
	label := "ticks"
	for _, s := range in.Stretches {
		fmt.Fprintf(w, "%s\t%d to %d, %s, last hash %d\n",
			label, s.First, s.Last, words.Count(s.Keyframes, "stored state"), s.Hash)
		label = "after a resync"
	}
	if in.Crash != nil {
		fmt.Fprintf(w, "then\t%v\n", in.Crash)
	}
	if in.Complete {
		fmt.Fprintln(w, "file\tcomplete")
	} else {
		fmt.Fprintf(w, "file\tdamaged: %s\n", in.Damage)
	}
	for _, t := range in.Schema[:in.Schema.Counted()] {
		names := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			names[i] = f.Name
		}
		fmt.Fprintf(w, "table %s\t%s\n", t.Name, strings.Join(names, " "))
	}
}
