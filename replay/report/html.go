package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
)

//go:embed report.html
var source string

// htmlLines is how many lines of a table a browser is given.
const htmlLines = 2000

// WriteHTML writes the page for a browser. It has no script and loads nothing.
func (p *Page) WriteHTML(w io.Writer) error {
	t, err := template.New("report").Parse(source)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*Page
		Theme             template.CSS
		Within, Now, Then shownTable
		Chart             *chart
		Plan              *plan
	}{p, template.CSS(Theme), show(p.Phase), show(p.Finding), show(p.Later), newChart(p.Spread), newPlan(p.Map)})
}

type shownTable struct {
	Table
	Rest string
}

func show(t Table) shownTable {
	groups, left := t.cut(htmlLines)
	shown := shownTable{t, t.rest(left, "--all")}
	shown.Groups = groups
	return shown
}

// The drawing areas, in the units of the view boxes in report.html.
const (
	chartLeft, chartWidth = 44, 500
	chartTop, chartHeight = 14, 256
	planWidth, planHeight = 560, 300
	planMargin            = 26
	namedSpots            = 4
)

type chart struct {
	Line, Area  string
	First, Last uint32
	Most        int
}

func newChart(points []Point) *chart {
	if len(points) < 2 {
		return nil
	}
	c := &chart{First: points[0].Tick, Last: points[len(points)-1].Tick, Most: 1}
	for _, p := range points {
		c.Most = max(c.Most, p.Fields)
	}
	var line strings.Builder
	for _, p := range points {
		x := chartLeft + chartWidth*float64(p.Tick-c.First)/float64(c.Last-c.First)
		fmt.Fprintf(&line, "%.1f,%.1f ", x, chartTop+chartHeight*(1-float64(p.Fields)/float64(c.Most)))
	}
	c.Line = line.String()
	c.Area = fmt.Sprintf("%s%d,%d %d,%[3]d", c.Line, chartLeft+chartWidth, chartTop+chartHeight, chartLeft)
	return c
}

type plan struct {
	Tick    uint32
	Caption string
	Marked  bool // something on it differs
	Dots    []dot
}

type dot struct {
	Spot
	Named bool // its name is written beside it
	Right bool // it is in the right half, so that the name goes to its left
}

// newPlan fits the units and whatever differs into the drawing area, north up.
func newPlan(m *Map) *plan {
	if m == nil {
		return nil
	}
	west := math.Inf(1)
	east := math.Inf(-1)
	north := math.Inf(1)
	south := math.Inf(-1)
	marked := 0
	for _, s := range m.Spots {
		if !s.Minor || s.Differs {
			west = min(west, s.X)
			east = max(east, s.X)
			north = min(north, s.Z)
			south = max(south, s.Z)
		}
		if s.Differs {
			marked++
		}
	}
	if west > east {
		return nil
	}
	scale := min((planWidth-2*planMargin)/max(east-west, 1), (planHeight-2*planMargin)/max(south-north, 1))
	p := &plan{
		Tick:    m.Tick,
		Marked:  marked > 0,
		Caption: fmt.Sprintf("x from %.0f to %.0f, z from %.0f to %.0f", west, east, north, south),
	}
	for _, s := range m.Spots {
		s.X = math.Round(10*(planWidth/2+(s.X-(west+east)/2)*scale)) / 10
		s.Z = math.Round(10*(planHeight/2+(s.Z-(north+south)/2)*scale)) / 10
		s.Side %= SideColours
		if s.X >= 0 && s.X <= planWidth && s.Z >= 0 && s.Z <= planHeight {
			p.Dots = append(p.Dots, dot{s, s.Differs && marked <= namedSpots, s.X > planWidth/2})
		}
	}
	slices.SortStableFunc(p.Dots, func(a, b dot) int { return cmp.Compare(a.layer(), b.layer()) })
	return p
}

// Points gives the corners of its outline, or "" if it has none.
func (d dot) Points() string { return Outlines[d.Shape].points() }

// Turn is its heading as SVG counts it, which is clockwise.
func (d dot) Turn() int { return -d.Heading }

func (d dot) layer() int {
	switch {
	case d.Differs:
		return 2
	case d.Minor:
		return 0
	}
	return 1
}
