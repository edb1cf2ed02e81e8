package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/gate"
	"github.com/kbot-replay/kbot-replay/replay/script"
)

func cobCoverCommand() *cli.Command {
	return &cli.Command{
		Name:      "cover",
		Usage:     "say which lines of the scripts some replays ran",
		ArgsUsage: "FILE.rep|DIR...",
		Description: `A folder stands for every .rep file under it. Every tick is checked against the
recorded hash. It exits 1 if this build does not reproduce one, and 2 if a replay
is cut off, whose good ticks still count.

An LCOV file names each source where it lies in a --game folder, or else in the
current one. Any that is missing there, or has changed since, is copied from the
replay to a folder beside the LCOV file.

Example:
   kbot-replay cob cover replays --game mod --lcov scripts.info
   kbot-replay cob cover a.rep --script jackal`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "script", Usage: "list the file `NAME`, with the passes of each line"},
			lcovFlag(),
			&cli.StringSliceFlag{
				Name: "game", TakesFile: true, KeepSpace: true,
				Usage: "for --lcov, look for the sources in the game folder `DIR`; repeatable",
			},
			jobsFlag("run `N` replays at once"),
			jsonFlag(),
		},
		Action: withArgs(1, anyNumber, runCOBCover),
	}
}

func lcovFlag() cli.Flag {
	return &cli.StringFlag{Name: "lcov", Usage: "also write the scripts' coverage as LCOV to `FILE`", TakesFile: true}
}

func runCOBCover(c *cli.Context) error {
	paths, _, err := gate.Find(c.Args().Slice())
	if err != nil {
		return err
	}
	for _, folder := range c.StringSlice("game") {
		if !isFolder(folder) {
			return usageError(c, "--game "+folder+": there is no such folder")
		}
	}
	coverage, incomplete, err := countReplays(c, paths)
	if err != nil {
		return exitOfRun(err)
	}
	files := coverage.Files()
	if c.IsSet("script") {
		files, err = script.Find(files, c.String("script"))
		if err != nil {
			return fmt.Errorf("--script %s: %w", c.String("script"), err)
		}
	}
	if err := printCoverage(c, files); err != nil {
		return err
	}
	return cmp.Or(writeLCOV(c, files, c.StringSlice("game")), exitOfRun(incomplete))
}

// countReplays also returns why the counts of some replays are only of their first ticks.
func countReplays(c *cli.Context, paths []string) (coverage *script.Coverage, incomplete, err error) {
	coverage = &script.Coverage{}
	bar := newProgress("running", int64(len(paths)))
	defer bar.finish()
	var mu sync.Mutex
	endings := make([]error, len(paths))
	jobs, ctx := errgroup.WithContext(c.Context)
	jobs.SetLimit(c.Int("jobs"))
	for i, path := range paths {
		jobs.Go(func() error {
			r, err := openReplay(c, path)
			if err != nil {
				return err
			}
			defer r.Close()
			counter, err := script.Count(ctx, r)
			if counter == nil {
				return replay.InFile(path, err)
			}
			endings[i] = replay.InFile(path, err)
			mu.Lock()
			defer mu.Unlock()
			coverage.Add(counter)
			bar.add(1)
			return nil
		})
	}
	err = jobs.Wait()
	return coverage, errors.Join(endings...), err
}

func printCoverage(c *cli.Context, files []*script.File) error {
	switch {
	case c.Bool("json"):
		return printJSON(c, script.Report(files))
	case !c.IsSet("script"):
		return script.Report(files).WriteText(c.App.Writer)
	}
	for _, f := range files {
		if err := f.WriteListing(c.App.Writer); err != nil {
			return err
		}
	}
	return nil
}

// writeLCOV writes the file of --lcov, if that is set. The sources are looked for in some game folders.
func writeLCOV(c *cli.Context, files []*script.File, folders []string) error {
	if !c.IsSet("lcov") {
		return nil
	}
	if script.Report(files).Lines == 0 {
		return errors.New("there is nothing to write as LCOV, since no script has its source")
	}
	out := c.String("lcov")
	places, err := script.Place(files, append([]string{"."}, folders...), out+".sources")
	if err != nil {
		return err
	}
	if places.Copied > 0 {
		fmt.Fprintf(c.App.ErrWriter, "note: copied %s to %s.sources, since no game folder has the text that was run\n",
			words.Count(places.Copied, "source"), out)
	}
	return writeOutput(c, out, func(w io.Writer) error { return script.WriteLCOV(w, files, places.Paths) })
}
