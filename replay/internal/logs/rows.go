package logs

import (
	"strconv"

	"github.com/kbot-replay/kbot-replay/replay/internal/values"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// rowKeyer assigns keys to the rows of lists.
type rowKeyer struct {
	idKeys     []string // the names of the member that holds a row's id; nil if ids are ignored
	idsAreKeys bool     // a row that is keyed by its id has no id member, as in CSV
	foundIDKey bool     // some row has had the member that --id-key names
	positions  []string // a cache of "0", "1" and so on
}

// assignKeys keys rows by their ids if those are all present and unique, and otherwise by position. A key that a
// row already has counts as its id.
func (l *rowKeyer) assignKeys(rows []tree.Node) {
	keyed := true
	for i := range rows {
		rows[i].Row = true
		if rows[i].Key == "" && keyed {
			rows[i].Key = idOf(&rows[i], l.idKeys)
		}
		keyed = keyed && rows[i].Key != ""
		l.foundIDKey = l.foundIDKey || len(l.idKeys) != 1 && (l.idKeys == nil || memberOf(&rows[i], l.idKeys[0]) >= 0)
	}
	if keyed && tree.FirstDuplicate(rows) == nil {
		return
	}
	for i := range rows {
		if i == len(l.positions) {
			l.positions = append(l.positions, strconv.Itoa(i))
		}
		rows[i].Step = tree.Step{Key: l.positions[i], Row: true}
	}
}

// idOf returns a row's id as a key, or "".
func idOf(row *tree.Node, idKeys []string) string {
	i := memberOf(row, idKeys...)
	if i < 0 {
		return ""
	}
	return keyOf(row.Children[i].Value)
}

// keyOf formats a value as the key of a row, or returns "" if it cannot be one.
func keyOf(v tree.Value) string {
	switch v.Kind {
	case tree.String:
		return tree.Key(v.Text)
	case tree.Int, tree.Uint, tree.Number, tree.Float64:
		return values.Text(v)
	}
	return ""
}

// rowList names the list that holds a tick's records, when there are several.
const rowList = "row"

// stateOf makes a state from the parsed records of a tick. If ticks usually have one record, that record is the state.
func (t *traits) stateOf(records []tree.Node) tree.Node {
	if len(records) == 1 && !t.multiRecord {
		return records[0]
	}
	t.assignKeys(records)
	return tree.Node{Children: []tree.Node{{Step: tree.Step{Key: rowList}, Children: records, Line: records[0].Line}}}
}
