package report

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// TreePositions places the rows of a state in its game's own shape. The members of an object count as
// rows too, if all of them have a position. A row whose position is not finite is left out.
func TreePositions(root *tree.Node, p Position) []Spot {
	t := treePlacer{position: p}
	for i := range root.Children {
		t.visit(&root.Children[i], tree.Join("", root.Children[i].Step))
	}
	t.placeChildren(root, "", true)
	return t.spots
}

type treePlacer struct {
	position Position
	spots    []Spot
}

func (t *treePlacer) visit(n *tree.Node, path string) {
	t.placeChildren(n, path, false)
	for i := range n.Children {
		if child := &n.Children[i]; holdsObjects(child) {
			t.visit(child, tree.Join(path, child.Step))
		}
	}
}

func holdsObjects(n *tree.Node) bool {
	return slices.ContainsFunc(n.Children, func(child tree.Node) bool { return len(child.Children) > 0 })
}

// sampledRows is among how many of a list's first rows a position is looked for.
const sampledRows = 8

func (t *treePlacer) placeChildren(n *tree.Node, path string, onlyRows bool) {
	if !holdsObjects(n) || !n.Children[0].Row && (onlyRows || n.Row) {
		return
	}
	var fields []string
	for i := range min(len(n.Children), sampledRows) {
		n.Children[i].Values("", func(field string, _ *tree.Node) { fields = append(fields, field) })
	}
	position, found := t.position.among(fields)
	if !found {
		return
	}
	side := slices.IndexFunc(fields, sideField.MatchString)
	var spots []Spot
	for i := range n.Children {
		row := &n.Children[i]
		x, hasX := numberAt(row, position[0])
		z, hasZ := numberAt(row, position[1])
		if !hasX || !hasZ {
			continue
		}
		spot := Spot{Name: tree.Join(path, row.Step), X: x, Z: z}
		if side >= 0 {
			spot.Side = sideOf(row.Find(fields[side]))
		}
		spots = append(spots, spot)
	}
	if n.Children[0].Row || len(spots) == len(n.Children) {
		t.spots = append(t.spots, spots...)
	}
}

func numberAt(row *tree.Node, field string) (float64, bool) {
	n := row.Find(field)
	if n == nil {
		return 0, false
	}
	return NumberValue(n.Value)
}

// sideOf numbers a side that has a name by its hash, so that it keeps its colour from tick to tick.
func sideOf(n *tree.Node) int {
	switch {
	case n == nil:
		return 0
	case n.Value.Kind == tree.String:
		return int(uint8(xxh3.HashString(n.Value.Text)))
	}
	return int(uint8(n.Value.Bits))
}
