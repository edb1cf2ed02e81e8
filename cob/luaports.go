package cob

import "slices"

// In Spring, ports 110 to 119 (LUA0 to LUA9) are ten numbers that each thread has to itself.
// They are kept in the last two of the thread's Stack slots.
const (
	firstLuaPort = 110
	luaPorts     = 10
	luaChunk     = stackSlots - 2
)

func (vm *VM) isLuaPort(port int32) bool { return vm.LuaPorts && uint32(port-firstLuaPort) < luaPorts }

// get reads a port.
func (vm *VM) get(m *Memory, port, a, b, c, d int32) int32 {
	if !vm.isLuaPort(port) {
		return vm.Host.Get(port, a, b, c, d)
	}
	slot, cell := vm.luaCell(port)
	if i, found := m.findStack(slot); found {
		return m.Stacks[i].Cells[cell]
	}
	return 0
}

// set writes a port.
func (vm *VM) set(m *Memory, port, value int32) {
	if !vm.isLuaPort(port) {
		vm.Host.Set(port, value)
		return
	}
	slot, cell := vm.luaCell(port)
	i, found := m.findStack(slot)
	if !found {
		m.Stacks = open(m.Stacks, i, &vm.stacks)
		m.Stacks[i] = Stack{Owner: m.Owner, Slot: slot}
	}
	m.Stacks[i].Cells[cell] = value
	if m.Stacks[i].Cells == [stackCells]int32{} {
		m.Stacks = remove(m.Stacks, i)
	}
}

// luaCell returns where the running thread keeps a Lua port.
func (vm *VM) luaCell(port int32) (slot, cell uint16) {
	n := uint16(port - firstLuaPort)
	return vm.thread.Slot*stackSlots + luaChunk + n/stackCells, n % stackCells
}

func (m *Memory) findStack(slot uint16) (int, bool) {
	return slices.BinarySearchFunc(m.Stacks, slot, func(s Stack, slot uint16) int { return int(s.Slot) - int(slot) })
}
