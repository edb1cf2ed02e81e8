package why

import (
	"context"
	"slices"
	"time"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/bisect"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/fusion"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/probe"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/source"
	"github.com/kbot-replay/kbot-replay/replay/why/internal/switches"
)

// confirmPlatform looks for a fused multiply-add, for an int that overflows on one side only, and for an
// operation on floats that has another result.
func (s *search) confirmPlatform(ctx context.Context, d *difference) {
	if d == nil || s.sides[0].build.source == nil || s.sides[1].build.source == nil {
		return
	}
	s.withinBudget(ctx, func(ctx context.Context) {
		f := s.listFusions(ctx, d)
		if len(f.places) > 0 && f.tryOnly(ctx, nil) == gone {
			s.addConfirmed(f.findLines(ctx)...)
			return
		}
		s.confirmIntSize(ctx, d)
		if !s.isConfirmed() {
			s.confirmFloatOperation(ctx, d, f)
		}
	})
}

// fuses reports whether Go's compiler fuses multiplications with additions for a target.
func fuses(b replay.Build) bool {
	return slices.Contains([]string{"arm64", "loong64", "ppc64", "ppc64le", "riscv64", "s390x"}, b.Arch) ||
		b.Arch == "amd64" && b.Variant >= "v3"
}

func has32Bits(b replay.Build) bool {
	return slices.Contains([]string{"386", "arm", "mips", "mipsle"}, b.Arch)
}

// fusionSearch looks for the lines at which one side's fusions change the state.
type fusionSearch struct {
	experiment
	code     fusion.Code
	packages []string       // that have sites
	shared   []fusion.Site  // that the other side fuses too
	places   []*fusionPlace // of the other sites
}

// fusionPlace is a line at which a product meets a sum, with its sites in all the functions that it is inlined into.
type fusionPlace struct {
	file  string
	line  int
	sites []fusion.Site
}

// listFusions has the compiler list the sites of each side. The search is on the side that has more.
func (s *search) listFusions(ctx context.Context, d *difference) *fusionSearch {
	var sites [2][]fusion.Site
	for i, side := range s.sides {
		if fuses(side.madeBy()) {
			sites[i] = s.sitesOf(ctx, side)
		}
	}
	own := 1
	if len(sites[0]) > len(sites[1]) {
		own = 0
	}
	f := &fusionSearch{experiment: s.experimentOn(d, own)}
	if len(sites[own]) == 0 {
		return f
	}
	typed, _ := f.source().Typed(ctx) // without them, each site is placed at its outermost call
	f.code = fusion.NewCode(typed)
	for _, site := range sites[own] {
		f.packages = append(f.packages, site.Package)
		if slices.ContainsFunc(sites[1-own], site.IsAt) {
			f.shared = append(f.shared, site)
		} else {
			f.addSite(site)
		}
	}
	f.packages = slices.Compact(f.packages)
	return f
}

func (s *search) sitesOf(ctx context.Context, side *builtSide) []fusion.Site {
	s.progress("listing the fused multiply-adds of %s", side.build.name)
	return listSites(ctx, side.build.source, nil)
}

// listSites returns the sites in the game's packages, with some files replaced. It returns none if it cannot build.
func listSites(ctx context.Context, from *source.Source, files map[string][]byte) []fusion.Site {
	game, _ := from.GamePackages(ctx)
	flags := map[string][]string{}
	for _, pkg := range game {
		flags[pkg.PkgPath] = []string{fusion.List}
	}
	binary, _ := from.Compile(ctx, source.Patch{Files: files, Flags: flags})
	defer binary.Remove()
	return fusion.Parse(binary.Output, from.Abs)
}

func (f *fusionSearch) addSite(site fusion.Site) {
	at := site.Stack[f.code.Meeting(site)]
	i := slices.IndexFunc(f.places, func(p *fusionPlace) bool { return p.file == at.File && p.line == at.Line })
	if i < 0 {
		i = len(f.places)
		f.places = append(f.places, &fusionPlace{file: at.File, line: at.Line})
	}
	f.places[i].sites = append(f.places[i].sites, site)
}

// flags returns those with which the compiler fuses only at some places, and where the other side does.
func (f *fusionSearch) flags(fused []*fusionPlace) map[string][]string {
	sites := slices.Clone(f.shared)
	for _, place := range fused {
		sites = append(sites, place.sites...)
	}
	return fusion.Flags(f.packages, sites)
}

func (f *fusionSearch) tryOnly(ctx context.Context, fused []*fusionPlace) verdict {
	return f.try(ctx, source.Patch{Flags: f.flags(fused)})
}

// After this many lines or this long, the search does not look for another guilty line.
const (
	mostFusions = 3
	fusionTime  = time.Minute
)

// findLines finds one guilty line after another, as x/tools' bisect does. With no fusion the difference is gone. A
// line is guilty if its fusion alone brings that back.
func (f *fusionSearch) findLines(ctx context.Context) (lines []Line) {
	f.progress("searching %d lines with fused multiply-adds", len(f.places))
	differs := func(fused []*fusionPlace) bool {
		v := f.tryOnly(ctx, fused)
		return v == remains || v == astray
	}
	var guilty []*fusionPlace
	began, rest, more := time.Now(), f.places, true
	if f.side.spec.Engine != nil && !differs(rest) { // the source is not that of the engine
		return nil
	}
	for more && len(guilty) < mostFusions && (guilty == nil || time.Since(began) < fusionTime) {
		found := bisect.Minimal(ctx, rest, differs)
		if found == nil || f.tryOnly(ctx, found) != remains {
			break
		}
		guilty, rest = append(guilty, found...), bisect.Without(rest, found...)
		more = len(rest) > 0 && f.tryOnly(ctx, rest) != gone
	}
	if more && guilty != nil {
		f.finding("Other fusions change this tick too. With none at all, the two agree.")
	}
	for _, place := range guilty {
		lines = append(lines, f.lineOf(ctx, place))
	}
	f.addFixes(ctx, guilty, lines, !more)
	return lines
}

func (f *fusionSearch) lineOf(ctx context.Context, place *fusionPlace) Line {
	line := f.lineAt(ctx, place.file, place.line, Fuses)
	site := slices.MaxFunc(place.sites, func(a, b fusion.Site) int { return len(a.Stack) - len(b.Stack) })
	for i, p := range site.Stack {
		call, _ := f.source().Place(ctx, p.File, p.Line)
		if meeting := f.code.Meeting(site); i < meeting {
			line.Through = slices.Insert(line.Through, 0, call)
		} else if i > meeting {
			line.Callers = append(line.Callers, call)
		}
	}
	line.confirm("with no fusion, %s gives %s's state. With this line's alone, it does not",
		f.side.letter(), letters[1-f.side.index])
	return line
}

// addFixes gives each line the conversions that stop its fusion, if a build with them shows that they do.
func (f *fusionSearch) addFixes(ctx context.Context, places []*fusionPlace, lines []Line, complete bool) {
	var sites []fusion.Site
	for _, place := range places {
		sites = append(sites, place.sites...)
	}
	files, err := f.code.Round(sites)
	if err != nil || len(files) == 0 || !f.stops(ctx, files, sites, complete) {
		return
	}
	for i, place := range places {
		for _, site := range place.sites {
			addition := site.Stack[0]
			call, old := f.source().Place(ctx, addition.File, addition.Line)
			fix := Fix{call, source.LineOf(files[addition.File], addition.Line)}
			if fix.Text != old && fix.Text != "" && !slices.Contains(lines[i].Fixes, fix) {
				lines[i].Fixes = append(lines[i].Fixes, fix)
			}
		}
	}
}

// stops reports whether a build with some files no longer fuses at some sites. If those are all the guilty
// ones, it must give the other side's state.
func (f *fusionSearch) stops(ctx context.Context, files map[string][]byte, sites []fusion.Site, complete bool) bool {
	if complete {
		return f.try(ctx, source.Patch{Files: files}) == gone
	}
	left := listSites(ctx, f.source(), files)
	isLeft := func(site fusion.Site) bool { return slices.ContainsFunc(left, site.IsOnLinesOf) }
	return len(left) > 0 && !slices.ContainsFunc(sites, isLeft)
}

// switchScopes lists for how much of a run the switches are set: the bad tick, and then all. The cause may be
// older than that tick, if it has first changed something that is not recorded.
var switchScopes = []traceScope{lastTick, wholeProcess}

// confirmIntSize cuts the ints of the side with 64 bits, so that it gives the state of the side with 32.
func (s *search) confirmIntSize(ctx context.Context, d *difference) {
	wide := slices.IndexFunc(s.sides[:], func(side *builtSide) bool { return !has32Bits(side.madeBy()) })
	if wide < 0 || !has32Bits(s.sides[1-wide].madeBy()) {
		return
	}
	b := s.experimentOn(d, wide).withSwitches(ctx, switches.IntSizes, nil)
	for i := 0; b != nil && i < len(switchScopes) && !s.isConfirmed(); i++ {
		b.config.scope = switchScopes[i]
		s.addConfirmed(confirmAll(b.linesOf(ctx, b.findSwitches(ctx)),
			"with this result cut to 32 bits, %s gives %s's state", letters[wide], letters[1-wide])...)
	}
}

// confirmFloatOperation has one side borrow the results that the other gets from the same operands. It is built
// without the fusions that only it has.
func (s *search) confirmFloatOperation(ctx context.Context, d *difference, f *fusionSearch) {
	own := f.side.index
	borrower := f.withSwitches(ctx, switches.FloatOperations, f.flags(nil))
	lender := s.experimentOn(d, 1-own).withSwitches(ctx, switches.FloatOperations, nil)
	for i := 0; borrower != nil && lender != nil && i < len(switchScopes) && !s.isConfirmed(); i++ {
		if switchScopes[i] == wholeProcess && d.isLong() { // the results would not fit into memory
			return
		}
		borrower.config.scope, lender.config.scope = switchScopes[i], switchScopes[i]
		_, lent := lender.runWith(ctx, probe.Natural)
		borrower.base.Results = lent.Results
		s.addConfirmed(confirmAll(borrower.linesOf(ctx, borrower.findSwitches(ctx)),
			"given the result that %s gets here from the same operands, %s gives %[1]s's state",
			letters[1-own], letters[own])...)
	}
}
