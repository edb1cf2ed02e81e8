package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/report"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/sim"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "play a scene or a scenario file, and write a replay of it",
		ArgsUsage: "SCENARIO -o FILE",
		Description: `SCENARIO is a YAML file or one of these scenes:

   idle, march   a block of tanks stands still, or drives south
   battle        two blocks of tanks fight
   maze          a block of tanks finds its way through three walls
   melee         every unit type of the game fights its twin
   showcase      every order and every mechanic, in 900 ticks
   skirmish      two bots play from their commanders until one falls
   capture-the-flag
                 two bots try to hold each other's flag; with serve, people can

Rejected orders, abandoned orders, script faults and bots that cannot make progress
are summed up on standard error. Exits 1 if the file has an expectation that is not met.

Example:
   kbot-replay record battle --units 200 --ticks 600 -o battle.rep`,
		Flags: append(sceneFlags(), outputFlag("write the replay to `FILE`"), evidenceFlag(), pokeFlag(), jsonFlag(),
			switchFlag("summary", "end with a summary by unit type, and name units that never fired or never arrived")),
		Action: withArgs(1, 1, runRecord),
	}
}

func runRecord(c *cli.Context) error {
	path, err := outputPath(c)
	if err != nil {
		return err
	}
	if name := c.Args().First(); !slices.Contains(scenario.Scenes(), name) && isReplay(name) {
		return usageError(c, name+" is a replay, not a scenario; 'kbot-replay rerecord' runs its orders again")
	}
	opts := scenario.RecordOptions{Types: c.Bool("summary")}
	opts.Evidence, err = replay.ParseEvidence(c.String("evidence"))
	if err != nil {
		return err
	}
	opts.Pokes, err = parsePokes(c, sim.Schema())
	if err != nil {
		return err
	}
	s, err := openScenario(c, c.Args().First())
	if err != nil {
		return err
	}
	bar := newProgress("recording", int64(s.Ticks))
	opts.Progress = bar.add
	var outcome *scenario.Outcome
	err = writeRecording(c, path, func(w io.Writer) (err error) {
		outcome, err = s.Record(c.Context, w, opts)
		return err
	})
	bar.finish()
	if err != nil {
		return err
	}
	if err := printOutcome(c, path, outcome); err != nil {
		return err
	}
	return printExpectations(c, s.Name, outcome)
}

// printExpectations returns errDiffers if one is unmet.
func printExpectations(c *cli.Context, name string, o *scenario.Outcome) error {
	if o.Expectations > 0 && !c.Bool("json") {
		for _, unmet := range o.Unmet {
			printColour(c, red, words.OneLine(fmt.Sprintf("%s:%d: %v", name, unmet.Line, unmet)))
			fmt.Fprintln(c.App.Writer)
		}
		fmt.Fprintf(c.App.Writer, "%d of %s met.\n",
			o.Expectations-len(o.Unmet), words.Count(o.Expectations, "expectation"))
	}
	if len(o.Unmet) > 0 {
		return errDiffers
	}
	return nil
}

func printOutcome(c *cli.Context, path string, o *scenario.Outcome) error {
	printWarnings(c, o.Rejected)
	printWarnings(c, o.Abandoned)
	printWarnings(c, o.Faults)
	printWarnings(c, o.Stalled)
	if c.Bool("json") {
		return printJSON(c, struct {
			Path string `json:"path"`
			*scenario.Outcome
		}{path, o})
	}
	ending := ""
	if o.Winner >= 0 {
		ending = fmt.Sprintf("; team %d won", o.Winner)
	} else if o.Over {
		ending = "; a draw"
	}
	fmt.Fprintf(c.App.Writer, "%s: %s, %s fired, %s lost%s\n",
		path, words.Count(o.Ticks, "tick"), words.Count(o.Shots, "shot"), words.Count(o.Losses, "unit"), ending)
	if len(o.Types) == 0 {
		return nil
	}
	return typeTable(o.Types).Flush(c.App.Writer)
}

func typeTable(types []scenario.TypeSummary) *report.Text {
	table := new(report.Text)
	table.Row()
	table.Row("TYPE", "UNITS", "LOST", "SHOTS", "DAMAGE")
	for _, t := range types {
		table.Row(t.Type, fmt.Sprint(t.Units), fmt.Sprint(t.Lost), fmt.Sprint(t.Shots), fmt.Sprint(t.Damage))
	}
	for _, t := range types {
		addUnits(table, "Never fired: "+t.Type, t.NeverFired)
	}
	for _, t := range types {
		addUnits(table, "Never arrived: "+t.Type, t.NeverArrived)
	}
	return table
}

func addUnits(table *report.Text, heading string, ids []uint32) {
	const most = 5
	var names []string
	for _, id := range ids {
		names = append(names, fmt.Sprintf("unit[%d]", id))
	}
	if len(names) > 0 {
		table.Row(heading + " " + words.Some(names, most))
	}
}
