package dump

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// nested is a state in its game's own shape, and the paths that are to be shown of it.
type nested struct {
	root  *tree.Node
	paths []string // none for all
}

func (n *nested) add(path string, tick uint32) error {
	if n.root.Find(path) == nil {
		return fmt.Errorf("there is no path %s at tick %d", path, tick)
	}
	n.paths = append(n.paths, path)
	return nil
}

// isWithin reports whether a path is another, or lies below it.
func isWithin(path, other string) bool {
	rest, starts := strings.CutPrefix(path, other)
	return starts && (other == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// part returns as much of a node as is to be shown.
func (n *nested) part(node *tree.Node, path string) tree.Node {
	if n.paths == nil || slices.ContainsFunc(n.paths, func(p string) bool { return isWithin(path, p) }) {
		return *node
	}
	kept := tree.Node{Step: node.Step}
	for i := range node.Kids {
		below := tree.Join(path, node.Kids[i].Step)
		if slices.ContainsFunc(n.paths, func(p string) bool { return isWithin(p, below) }) {
			kept.Kids = append(kept.Kids, n.part(&node.Kids[i], below))
		}
	}
	return kept
}

// writeText gives each value a line.
func (n *nested) writeText(w *bufio.Writer) {
	fmt.Fprintln(w)
	root := n.part(n.root, "")
	root.Values("", func(path string, node *tree.Node) { fmt.Fprintf(w, "%s = %s\n", path, values.Text(node.Value)) })
}

func (n *nested) json() []byte { return values.AppendJSON(nil, new(n.part(n.root, ""))) }
