package scenario

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	"go.yaml.in/yaml/v3"
)

// topKeys are the keys at the top of a scenario file.
var topKeys = []string{"seed", "ticks", "victory", "unit-limit", "map", "sides", "units", "orders", "expect"}

// optionKeys may stand there too. They do not mark a file as a scenario, since "right" is too like "sight",
// and CI workflows have triggers.
var optionKeys = []string{"sight", "mapped", "triggers"}

// IsOtherYAML reports whether a file is plainly not a scenario, such as a CI workflow. That is valid
// YAML which has keys, and in which no document looks like a scenario. Any other file may be a
// scenario with a mistake in it, which [Parse] will name.
func IsOtherYAML(text []byte) bool {
	if len(text) > MaxFileBytes {
		return false
	}
	hasContent := false
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return hasContent && errors.Is(err, io.EOF)
		}
		root := document.Content[0]
		if looksLikeScenario(root, 1) {
			return false
		}
		hasContent = hasContent || len(root.Content) > 0
	}
}

// looksLikeScenario reports whether a node has enough of a scenario's keys. A nested node needs
// two, since a workflow may well have a "seed" somewhere.
func looksLikeScenario(node *yaml.Node, enough int) bool {
	if node.Kind != yaml.MappingNode {
		return slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return looksLikeScenario(item, enough) })
	}
	found := 0
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if resemblesTopKey(key.Value) {
			found++
		}
		if found == enough || looksLikeScenario(value, 2) {
			return true
		}
	}
	return false
}

// resemblesTopKey allows for any case, for "expectations", and for one wrong letter in a long key.
// In a short key, one wrong letter is likely to make another word.
func resemblesTopKey(key string) bool {
	const longKey = 5
	key = strings.ToLower(strings.TrimSpace(key))
	return strings.HasPrefix(key, "expect") || slices.ContainsFunc(topKeys, func(known string) bool {
		return key == known || len(known) >= longKey && smetrics.WagnerFischer(key, known, 1, 1, 1) == 1
	})
}
