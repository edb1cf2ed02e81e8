package rows

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// twins makes each edit to a Table and to a plain list of lists.
type twins struct {
	table Table[int]
	lists [][]int
	made  int
}

func (m *twins) owner(t *rapid.T) int {
	if len(m.lists) == 0 {
		t.Skip("no owners")
	}
	return rapid.IntRange(0, len(m.lists)-1).Draw(t, "owner")
}

// row returns a value that no other row has.
func (m *twins) row() int {
	m.made++
	return m.made
}

func (m *twins) AddOwner(*rapid.T) {
	m.table.AddOwner()
	m.lists = append(m.lists, nil)
}

func (m *twins) Append(t *rapid.T) {
	owner, row := m.owner(t), m.row()
	m.table.Append(owner, row)
	m.lists[owner] = append(m.lists[owner], row)
}

func (m *twins) Truncate(t *rapid.T) {
	owner := m.owner(t)
	n := rapid.IntRange(0, len(m.lists[owner])).Draw(t, "n")
	m.table.Truncate(owner, n)
	m.lists[owner] = m.lists[owner][:n]
}

func (m *twins) MoveToLargerStorage(t *rapid.T) {
	owner := m.owner(t)
	list := make([]int, rapid.IntRange(0, 5).Draw(t, "n"), len(m.lists[owner])+6)
	for i := range list {
		list[i] = m.row()
	}
	m.table.TakeBack(owner, list)
	m.lists[owner] = list
}

func (m *twins) CutShort(t *rapid.T) {
	owner := m.owner(t)
	end := rapid.IntRange(0, len(m.lists[owner])).Draw(t, "end")
	m.table.TakeBack(owner, m.table.Of(owner)[:end])
	m.lists[owner] = m.lists[owner][:end]
}

func (m *twins) GrowAndEditInPlace(t *rapid.T) {
	owner, first, last := m.owner(t), m.row(), m.row()
	m.table.TakeBack(owner, append(m.table.Of(owner), last))
	m.lists[owner] = append(m.lists[owner], last)
	m.table.Of(owner)[0], m.lists[owner][0] = first, first
}

func (m *twins) DropOwners(t *rapid.T) {
	var dropped []int32
	var kept [][]int
	for i, list := range m.lists {
		if rapid.IntRange(0, 5).Draw(t, "fate") == 3 {
			dropped = append(dropped, int32(i))
		} else {
			kept = append(kept, list)
		}
	}
	m.table.DropOwners(dropped)
	m.lists = kept
}

func (m *twins) Reserve(t *rapid.T) { m.table.Reserve(rapid.IntRange(0, 100).Draw(t, "n")) }

func (m *twins) Reset(*rapid.T) {
	m.table.Reset(slices.Concat(m.lists...), len(m.lists), func(owner int) int32 { return int32(len(m.lists[owner])) })
}

func (m *twins) Pack(t *rapid.T) {
	if got, want := m.table.Pack(), slices.Concat(m.lists...); !slices.Equal(got, want) {
		t.Fatalf("packs to %v, want %v", got, want)
	}
}

func (m *twins) Check(t *rapid.T) {
	for owner, want := range m.lists {
		if got := m.table.Of(owner); !slices.Equal(got, want) || m.table.Len(owner) != len(want) {
			t.Fatalf("owner %d has %v, want %v", owner, got, want)
		}
	}
}

func TestTableMatchesListsOfRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &twins{}
		t.Repeat(rapid.StateMachineActions(m))
		m.Pack(t)
	})
}

func TestSteadyEditsDoNotAllocate(t *testing.T) {
	const owners = 100
	var table Table[int]
	for owner := range owners {
		table.AddOwner()
		table.Append(owner, owner)
	}
	table.Reserve(3 * owners)
	allocations := testing.AllocsPerRun(10, func() {
		for owner := range owners {
			table.Append(owner, 0)
			table.Truncate(owner, 1)
		}
		table.Pack()
	})
	if allocations != 0 {
		t.Errorf("a round of edits allocates %v times", allocations)
	}
}

func TestListsThatTakeTurnsToGrowNeedLittleRoom(t *testing.T) {
	const owners, each = 200, 200
	var table Table[int]
	for range owners {
		table.AddOwner()
	}
	for row := range owners * each {
		table.Append(row%owners, row)
	}
	if room := cap(table.rows); room > 4*owners*each || len(table.Pack()) != owners*each {
		t.Errorf("%d rows took room for %d", len(table.Pack()), room)
	}
}
