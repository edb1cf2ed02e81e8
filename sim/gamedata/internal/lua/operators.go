package lua

import (
	"fmt"
	"math"

	"github.com/kbot-replay/kbot-replay/sim/gamedata/internal/lua/rounded"
)

// This file has what the operators do to values, with their metamethods. An expr that comes with a value is only
// there to name the value in a message, and may be nil.

// fault raises an error of the language itself, which has a line only if Lua code is at fault.
func (m *Machine) fault(format string, args ...any) {
	m.Throw(m.Made(m.call.prefix() + fmt.Sprintf(format, args...)))
}

func (m *Machine) typeFault(action string, v Value, from expr) {
	if kind, name := nameOf(from); kind != "" {
		m.fault("attempt to %s %s '%s' (a %s value)", action, kind, name, TypeOf(v))
	}
	m.fault("attempt to %s a %s value", action, TypeOf(v))
}

func (m *Machine) metatable(v Value) *Table {
	switch v := v.(type) {
	case *Table:
		return v.Meta
	case string:
		return m.stringMeta
	}
	return nil
}

func (m *Machine) metamethod(v, event Value) Value {
	if meta := m.metatable(v); meta != nil {
		return meta.Get(event)
	}
	return nil
}

// first calls a value, and returns its first result.
func (m *Machine) first(callee Value, args ...Value) Value { return nth(m.Invoke(callee, args...), 0) }

// maxHandlers is how many tables an access may go through by __index or __newindex.
const maxHandlers = 100

func (m *Machine) index(object, key Value, from expr) Value {
	for range maxHandlers {
		t, isTable := object.(*Table)
		if isTable {
			if v := t.Get(key); v != nil {
				return v
			}
		}
		switch handler := m.metamethod(object, "__index").(type) {
		case nil:
			if !isTable {
				m.typeFault("index", object, from)
			}
			return nil
		case *Function:
			return m.first(handler, object, key)
		default:
			m.Work(1)
			object, from = handler, nil
		}
	}
	m.fault("loop in gettable")
	return nil
}

func (m *Machine) setIndex(object, key, value Value, from expr) {
	for range maxHandlers {
		handler := m.metamethod(object, "__newindex")
		if t, ok := object.(*Table); ok {
			if s := t.claim(key); s.value != nil || handler == nil {
				*s = slot{value, m.writing()}
				return
			}
		}
		switch handler.(type) {
		case nil:
			m.typeFault("index", object, from)
		case *Function:
			m.Invoke(handler, object, key, value)
			return
		}
		m.Work(1)
		object, from = handler, nil
	}
	m.fault("loop in settable")
}

// eitherHandler returns the metamethod of the first of two operands that has one.
func (m *Machine) eitherHandler(a, b, event Value) Value {
	if handler := m.metamethod(a, event); handler != nil {
		return handler
	}
	return m.metamethod(b, event)
}

// sharedHandler returns the metamethod of two operands, if they have the same one.
func (m *Machine) sharedHandler(a, b, event Value) Value {
	if handler := m.metamethod(a, event); m.rawEqual(handler, m.metamethod(b, event)) {
		return handler
	}
	return nil
}

// arithmetic applies an operator, which is named by its metamethod.
func (m *Machine) arithmetic(event string, a, b Value, left, right expr) Value {
	x, aIsNumber := m.toNumber(a)
	y, bIsNumber := m.toNumber(b)
	if aIsNumber && bIsNumber {
		return m.calculate(event, x, y)
	}
	handler := m.eitherHandler(a, b, event)
	if handler == nil {
		if aIsNumber {
			a, left = b, right
		}
		m.typeFault("perform arithmetic on", a, left)
	}
	return m.first(handler, a, b)
}

func (m *Machine) calculate(event string, x, y float64) float64 {
	var result float64
	switch event {
	case "__unm":
		return -x
	case "__add":
		result = x + y
	case "__sub":
		result = x - y
	case "__mul":
		result = x * y
	case "__div":
		result = x / y
	case "__mod":
		result = x - float64(math.Floor(x/y)*y)
	case "__pow":
		result = rounded.Meter(m.Work).Pow(x, y)
	}
	return settleNaN(result, x, y)
}

func (m *Machine) concatenate(a, b Value, left, right expr) Value {
	x, aIsText := m.toString(a)
	y, bIsText := m.toString(b)
	if aIsText && bIsText {
		return m.Made(x + y)
	}
	handler := m.eitherHandler(a, b, "__concat")
	if handler == nil {
		if aIsText {
			a, left = b, right
		}
		m.typeFault("concatenate", a, left)
	}
	return m.first(handler, a, b)
}

func (m *Machine) rawEqual(a, b Value) bool {
	if x, ok := a.(string); ok {
		y, ok := b.(string)
		m.Work(min(len(x), len(y)) / bytesPerStep)
		return ok && x == y
	}
	return a == b
}

func (m *Machine) equal(a, b Value) bool {
	_, aIsTable := a.(*Table)
	_, bIsTable := b.(*Table)
	if aIsTable && bIsTable && a != b {
		handler := m.sharedHandler(a, b, "__eq")
		return handler != nil && Truth(m.first(handler, a, b))
	}
	return m.rawEqual(a, b)
}

// less is a < b, or with orEqual a <= b.
func (m *Machine) less(a, b Value, orEqual bool) bool {
	if TypeOf(a) != TypeOf(b) {
		m.fault("attempt to compare %s with %s", TypeOf(a), TypeOf(b))
	}
	switch x := a.(type) {
	case float64:
		return x < b.(float64) || orEqual && x == b.(float64)
	case string:
		m.Work(min(len(x), len(b.(string))) / bytesPerStep)
		return x < b.(string) || orEqual && x == b.(string)
	}
	if handler := m.sharedHandler(a, b, "__le"); handler != nil && orEqual {
		return Truth(m.first(handler, a, b))
	}
	handler := m.sharedHandler(a, b, "__lt")
	if handler == nil {
		m.fault("attempt to compare two %s values", TypeOf(a))
	}
	if orEqual {
		return !Truth(m.first(handler, b, a))
	}
	return Truth(m.first(handler, a, b))
}
