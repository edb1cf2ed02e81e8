package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/bos"
	"github.com/kbot-replay/kbot-replay/cob/lint"
	"github.com/kbot-replay/kbot-replay/fixed"
	"github.com/kbot-replay/kbot-replay/replay"
)

func cobBuildCommand() *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "compile a BOS script to COB",
		ArgsUsage: "FILE.bos",
		Description: `Includes are looked for beside the file that names them, then in each -I folder.
The original game's scripts were built with --linear 163840.

It warns of likely slips, such as a misspelt call-in. To check pieces and weapons,
it reads the game of --game, or else the one whose scripts folder holds the file.

Example:
   kbot-replay cob build scripts/tank.bos -I headers -o scripts/tank.cob`,
		Flags: []cli.Flag{
			outputFlag("write the compiled script to `FILE`"),
			&cli.StringSliceFlag{
				Name: "include", Aliases: []string{"I"}, TakesFile: true, KeepSpace: true,
				Usage: "look for includes in `DIR`; repeatable",
			},
			&cli.Int64Flag{Name: "linear", Value: fixed.One, Usage: "compile [1] to `N`"},
			&cli.StringFlag{
				Name: "angular", Value: "182", DefaultText: "182",
				Usage: "compile <1> to `N`, which may have a fraction",
			},
			gameFlag(),
			switchFlag("no-game", "do not read the game that the file lies in"),
			switchFlag("strict", "exit 1 for any warning"),
			jsonFlag(),
		},
		Action: withArgs(1, 1, runCOBBuild),
	}
}

func runCOBBuild(c *cli.Context) error {
	source := c.Args().First()
	out, err := outputPath(c)
	if err != nil {
		return err
	}
	opts, err := bosOptions(c)
	if err != nil {
		return err
	}
	layers, err := layersOfScript(c, source)
	if err != nil {
		return err
	}
	var sources disk
	opts.Symbols = &cob.Symbols{}
	file, remarks, err := bos.Compile(&sources, filepath.ToSlash(source), opts)
	warnings := []buildWarning{}
	for _, d := range remarks {
		warnings = append(warnings, buildWarning{Diagnostic: d})
	}
	if err == nil {
		warnings = append(warnings, findSlips(c, source, file, *opts.Symbols, layers)...)
	}
	for _, w := range warnings {
		w.Message = "warning: " + w.Message
		fmt.Fprintln(c.App.ErrWriter, w.Diagnostic)
	}
	if mistake, ok := errors.AsType[bos.Diagnostic](err); ok {
		fmt.Fprintln(c.App.ErrWriter, mistake) // with no prefix, so that editors find the place
		return exitError{code: exitUnknown}
	} else if err != nil {
		return replay.InFile(source, err)
	}
	if err := refuseInputs(c, out, sources.opened); err != nil { // only now are the includes known
		return err
	}
	err = writeBytes(c, out, file.Encode())
	if err == nil && c.Bool("json") {
		err = printJSON(c, buildReport{out, warnings})
	}
	if err == nil && c.Bool("strict") && len(warnings) > 0 {
		return errDiffers
	}
	return err
}

// buildReport is the JSON of cob build.
type buildReport struct {
	Path     string         `json:"path"`
	Warnings []buildWarning `json:"warnings"`
}

// buildWarning is a remark of the compiler, or a slip, which has a kind.
type buildWarning struct {
	bos.Diagnostic
	Kind lint.Kind `json:"kind,omitempty"`
}

func bosOptions(c *cli.Context) (opts bos.Options, err error) {
	linear := c.Int64("linear")
	if linear <= 0 || linear > math.MaxInt32 {
		return opts, usageError(c,
			fmt.Sprintf("--linear %d is out of range; the usual values are 65536 and 163840", linear))
	}
	opts.Linear = int32(linear)
	opts.Angular, err = fixed.Parse(c.String("angular"))
	if err != nil || opts.Angular <= 0 {
		return opts, usageError(c,
			fmt.Sprintf("--angular %q is not a number above 0 and below 32768; the usual value is 182",
				c.String("angular")))
	}
	for _, dir := range c.StringSlice("include") {
		if !isFolder(dir) {
			return opts, usageError(c, "-I "+dir+": there is no such folder")
		}
		opts.Include = append(opts.Include, filepath.ToSlash(dir))
	}
	return opts, nil
}

// disk is an fs.FS that notes which files are opened. Unlike os.DirFS, it takes paths as the user
// types them, so messages name files that way too, and an include may start with "..".
type disk struct{ opened []string }

func (d *disk) Open(name string) (fs.File, error) {
	d.opened = append(d.opened, name)
	return os.Open(name)
}

func (*disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
