package why

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
)

// raceFrame matches a line of a stack in a report of the race detector.
var raceFrame = regexp.MustCompile(`(?m)^\s+(\S.*\.go):(\d+)`)

// findRaces repeats the run on one thread, and then once under the race detector. It returns the lines of
// the two accesses of the first race.
func (n *orderSearch) findRaces(ctx context.Context) (lines []Line) {
	exe := n.side.build.executable
	exe.Env = slices.Concat(exe.Env, []string{"GOMAXPROCS=1"})
	n.addTrial("on one thread", n.side, n.repeat(ctx, exe.tentative(), n.config, runsOfBadTick)...)
	n.progress("building %s with the race detector", n.side.build.name)
	binary, err := n.source().Compile(ctx, source.Patch{Race: true})
	if err != nil { // the detector needs cgo, and some targets lack it
		return nil
	}
	logs := filepath.Join(n.work, "races")
	exe = n.executableOf(binary)
	exe.Env = slices.Concat(exe.Env, []string{fmt.Sprintf(`GORACE=log_path="%s"`, logs)})
	n.run(ctx, exe, n.config)
	entries, _ := os.ReadDir(n.work) // a run without races leaves no log
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(logs)+".") {
			text, _ := os.ReadFile(filepath.Join(n.work, entry.Name()))
			lines = n.accessesIn(ctx, string(text))
		}
	}
	return lines
}

// accessesIn returns the innermost line of the game in each of the first two stacks of a report.
func (n *orderSearch) accessesIn(ctx context.Context, report string) (lines []Line) {
	game, _ := n.source().GamePackages(ctx)
	stacks := strings.Split(report, "\n\n")
	for _, stack := range stacks[:min(len(stacks), 2)] {
		for _, frame := range raceFrame.FindAllStringSubmatch(stack, -1) {
			file := filepath.FromSlash(frame[1])
			hasFile := func(pkg *packages.Package) bool { return slices.Contains(pkg.GoFiles, file) }
			if slices.ContainsFunc(game, hasFile) {
				number, _ := strconv.Atoi(frame[2]) // it is digits
				lines = append(lines, n.lineAt(ctx, file, number, Races))
				break
			}
		}
	}
	return slices.CompactFunc(lines, func(a, b Line) bool { return a.Call == b.Call })
}
