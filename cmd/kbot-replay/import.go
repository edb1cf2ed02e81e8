package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/desync"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "turn another game's dump into a replay",
		ArgsUsage: "[DUMP] -o FILE",
		Description: `DUMP is of any kind that diff reads. Without one, or as "-", it is standard input.
With --orders, and a dump of every tick from 0 on, --engine can run the replay.
What --ignore and --only leave out is not recorded, so no later comparison needs them.

Example:
   node game.js | kbot-replay import -o a.rep --setup setup --orders inputs`,
		Flags: append(slices.Concat(fieldFlags(), logFlags()),
			outputFlag("write the replay to `FILE`"),
			&cli.StringFlag{Name: "orders", Usage: "take the orders that led to each tick from its `KEY`"},
			&cli.StringFlag{Name: "setup", Usage: "take what the match starts from out of the first tick's `KEY`"},
			&cli.IntFlag{Name: "rate", DefaultText: "none", Usage: "the game runs `N` ticks a second"},
			evidenceFlag(),
			jsonFlag(),
		),
		Action: withArgs(0, 1, runImport),
	}
}

func runImport(c *cli.Context) error {
	path, pathErr := outputPath(c)
	evidence, evidenceErr := replay.ParseEvidence(c.String("evidence"))
	if err := cmp.Or(pathErr, evidenceErr); err != nil {
		return err
	}
	if c.Int("rate") < 0 {
		return usageError(c, "--rate must not be negative")
	}
	keys, logs := logsOf(c)
	options := desync.ImportOptions{
		Keys: keys, Logs: logs, OrdersKey: c.String("orders"), SetupKey: c.String("setup"),
		Fields: fieldsOf(c), Evidence: evidence, TicksPerSecond: c.Int("rate"),
	}
	var imported *desync.Imported
	err := writeRecording(c, path, func(w io.Writer) (err error) {
		imported, err = importDump(c, w, options)
		return err
	})
	if err != nil {
		return err
	}
	return printImported(c, path, imported)
}

func importDump(c *cli.Context, w io.Writer, options desync.ImportOptions) (_ *desync.Imported, err error) {
	name, file := c.Args().First(), os.Stdin
	switch {
	case isFolder(name):
		return desync.ImportFolder(c.Context, w, name, options)
	case c.NArg() == 1 && name != "-":
		file, err = os.Open(name)
		if err != nil {
			return nil, replay.InFile(name, err)
		}
	case isTerminal(os.Stdin):
		return nil, usageError(c, "name a dump, or pipe one in")
	default:
		name = "standard input"
	}
	defer file.Close()
	ctx, dump := contentsOf(c.Context, file)
	return desync.Import(ctx, w, name, dump, options)
}

// contentsOf returns a regular file with random access. For a pipe, an interrupt ends the input
// and not the work, since it is how a game that is being played is stopped.
func contentsOf(ctx context.Context, file *os.File) (context.Context, io.Reader) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return ctx, io.NewSectionReader(file, 0, info.Size())
	}
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.Close() })
	go func() {
		_, err := io.Copy(w, file)
		w.CloseWithError(err)
	}()
	return context.WithoutCancel(ctx), r
}

func printImported(c *cli.Context, path string, imported *desync.Imported) error {
	if c.Bool("json") {
		return printJSON(c, struct {
			Path string `json:"path"`
			*desync.Imported
		}{path, imported})
	}
	fmt.Fprintf(c.App.Writer, "%s: %s, of ticks %d to %d, with %s\n", path,
		words.Count(imported.States, "state"), imported.First, imported.Last, words.Count(imported.Orders, "order"))
	if imported.LeftOut != nil {
		fmt.Fprintf(c.App.Writer, "Left out: %s.\n", words.OneLine(strings.Join(imported.LeftOut, ", ")))
	}
	return nil
}
