package report

import (
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// TreePositions places the objects of a state in its game's own shape. One that has only a plain x and y must be
// a row, or the like of one, since it may be any vector. An object whose position is not finite is left out.
func TreePositions(root *tree.Node, p Position) []Spot {
	t := treePlacer{position: p, shapes: map[string]rowFields{}, taken: map[*tree.Node]bool{}}
	t.visit(root, "", false, within{})
	return t.spots
}

// IsKeyedByID reports whether an object stands for a list, with a member for each id.
func IsKeyedByID(n *tree.Node) bool {
	const manyMembers = 16
	isID := func(key string) bool { return strings.ContainsAny(key, "0123456789") }
	isMany := len(n.Children) > manyMembers && !n.Row
	return len(n.Children) > 0 && !slices.ContainsFunc(n.Children, func(member tree.Node) bool {
		return member.Row || len(member.Children) == 0 || !isMany && !isID(member.Key)
	})
}

type treePlacer struct {
	position Position
	spots    []Spot
	taken    map[*tree.Node]bool // the coordinates of the spots so far

	shapes map[string]rowFields // a cache, by the names of an object's fields
	names  []byte
}

// rowFields names the fields of an object that place it.
type rowFields struct {
	Position
	found bool
	team  string // "" if it has none
}

// within says what an object lies in.
type within struct{ spot, row bool }

// visit places an object and those within it. isRow says whether it is one of several of its kind.
func (t *treePlacer) visit(n *tree.Node, path string, isRow bool, in within) {
	spot, isPlaced := t.place(n, isRow || len(n.Children) > 0 && n.Children[len(n.Children)-1].Row)
	if isPlaced {
		const axes = 3
		spot.Name = path
		isPoint := in.spot && len(n.Children) <= axes // of a route, say
		spot.Minor = isPoint || !isRow && (in.spot || in.row)
		t.spots = append(t.spots, spot)
	}
	areRows := path != "" && !n.Row && (IsKeyedByID(n) || t.allHavePositions(n))
	in = within{in.spot || isPlaced, in.row || isRow}
	for i := range n.Children {
		if child := &n.Children[i]; len(child.Children) > 0 {
			t.visit(child, tree.Join(path, child.Step), child.Row || areRows, in)
		}
	}
}

func (t *treePlacer) allHavePositions(n *tree.Node) bool {
	return !slices.ContainsFunc(n.Children, func(child tree.Node) bool { return !t.fieldsOf(&child).found })
}

// place returns an object's spot, without its name.
func (t *treePlacer) place(n *tree.Node, isRow bool) (spot Spot, ok bool) {
	fields := t.fieldsOf(n)
	isPlain := t.position == Position{} && len(fields.Position[0]) == len("x")
	if !fields.found || isPlain && !isRow {
		return spot, false
	}
	east, south := n.Find(fields.Position[0]), n.Find(fields.Position[1])
	if east == nil || south == nil || t.taken[east] {
		return spot, false
	}
	t.taken[east] = true
	x, hasX := NumberValue(east.Value)
	z, hasZ := NumberValue(south.Value)
	spot = Spot{X: x, Z: z}
	if team := n.Find(fields.team); fields.team != "" && team != nil {
		spot.Team = teamOf(team)
	}
	return spot, hasX && hasZ
}

// fieldsOf finds the fields that place an object, the nearest first.
func (t *treePlacer) fieldsOf(n *tree.Node) rowFields {
	const room = 128 // for most paths
	depth := max(usualDepth, 1+strings.Count(t.position[0], ".")+strings.Count(t.position[0], "["))
	t.names = appendFields(t.names[:0], make([]byte, 0, room), n, depth)
	fields, known := t.shapes[string(t.names)]
	if known {
		return fields
	}
	names := strings.Split(string(t.names), "\n")
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	fields.Position, fields.found = t.position.among(names)
	if team := slices.IndexFunc(names, sideField.MatchString); team >= 0 {
		fields.team = names[team]
	}
	t.shapes[string(t.names)] = fields
	return fields
}

// usualDepth is how deep within an object its position may lie, as in value.body.pos.x.
const usualDepth = 4

// appendFields appends the paths of the values within a node, each on a line. Of lists it takes only vectors.
func appendFields(names, path []byte, n *tree.Node, depth int) []byte {
	const longestVector = 4
	if depth == 0 || IsKeyedByID(n) {
		return names
	}
	for i := range n.Children {
		child := &n.Children[i]
		if child.Row && (len(n.Children) > longestVector || len(child.Children) > 0) {
			break
		}
		own := tree.Append(path, child.Step)
		if child.Value.Kind != tree.None {
			names = append(append(names, own...), '\n')
		}
		names = appendFields(names, own, child, depth-1)
	}
	return names
}

func teamOf(n *tree.Node) string {
	if n.Value.Kind == tree.String {
		return strings.TrimPrefix(n.Value.Text, "&") // a pointer stands for its target's path
	}
	return values.Text(n.Value)
}
