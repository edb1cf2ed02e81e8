package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/replay"
)

func cobCommand() *cli.Command {
	return &cli.Command{
		Name:  "cob",
		Usage: "compile, disassemble and debug unit scripts",
		Description: `Example:
   kbot-replay cob build tank.bos -o tank.cob
   kbot-replay cob trace a.rep --unit 17`,
		Subcommands: []*cli.Command{cobBuildCommand(), {
			Name:      "dis",
			Usage:     "list the instructions of a COB script",
			ArgsUsage: "FILE.cob",
			Description: `The number before an instruction is its pc, as in thread[17:0].pc.

Example:
   kbot-replay cob dis scripts/tank.cob`,
			Flags:  []cli.Flag{jsonFlag()},
			Action: withArgs(1, 1, runCOBDis),
		}, cobTraceCommand(), cobCoverCommand()},
	}
}

func runCOBDis(c *cli.Context) error {
	file, err := readCOB(c.Args().First())
	if err != nil {
		return replay.InFile(c.Args().First(), err)
	}
	if c.Bool("json") {
		return printJSON(c, file.Disassemble())
	}
	_, err = fmt.Fprint(c.App.Writer, file.Disassemble())
	return err
}

func readCOB(path string) (*cob.File, error) {
	data, err := readStart(path, cob.MaxFileSize+1)
	if err != nil {
		return nil, err
	}
	return cob.Parse(data)
}
