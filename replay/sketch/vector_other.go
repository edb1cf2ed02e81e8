//go:build !amd64 || purego

package sketch

import "github.com/kbot-replay/kbot-replay/sim/state"

// This target has no vector code. See vector_amd64.go.

type group struct{}

const groupSize = 1

func groupsOf(state.Schema, int) []group { return nil }

func (t *trackedTable) findChanged(old, now []byte) (end int, changed uint64) {
	return t.findChangedPortably(old, now)
}

func (t *trackedTable) addCells(rows []rowChange) { t.addCellsPortably(rows) }

func (t *terms) addToRows(syndromes []uint64) { t.addToRowsPortably(syndromes) }

func (t *terms) addToOwners(syndromes []uint64) { t.addToOwnersPortably(syndromes) }
