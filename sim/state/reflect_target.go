package state

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// target is what a pointer points to, or one type that an interface holds.
type target struct {
	link     *link
	of       *goType
	name     string // at which it is stored, within the object that has the link
	typeName text   // the value of an interface that holds it; "" for a pointer
	rank     rank

	// Of an interface.
	leftOut  bool
	held     *goType
	pointed  bool  // it holds a pointer to a struct, which is the type above
	inWord   bool  // what it holds is in its second word, and not behind that
	heldPlan *plan // unless it holds a pointer that is followed; nil until it is needed

	// These are nil until an object is stored here.
	plan   *plan
	anchor *plan // of the first object of the chain, if the objects are followers
}

// rank orders the pointers that wait to be followed. An object is stored at the first that reaches it.
type rank int

const (
	toFields    rank = iota // a field whose target has fields in the schema
	toRowFields             // an element of a list whose target has them
	inList                  // an element of another list of pointers
	inMixedList             // an element of a list of interfaces
	anywhere                // any other but the next
	toLeaf                  // a field whose target is plain values, which may lie in an object that is still to come
	ranks
)

// heldName is the name of what an interface holds, and of the target of a pointer to a pointer.
const heldName = "value"

func (l *link) isElement() bool { return l.holder.role == asRow && l.name == "" }

// pointerTarget returns the target of a link that is a pointer.
func (c *capture) pointerTarget(l *link) *target {
	if l.target != nil {
		return l.target
	}
	t := &target{link: l, of: l.of.element, name: l.name, rank: anywhere}
	if t.of.Kind() == reflect.Pointer {
		t.name = joinName(l.name, heldName)
	}
	switch hasFields := l.holder.table != nil && c.described[joinName(l.holder.column, l.name)]; {
	case hasFields && l.isElement():
		t.rank = toRowFields
	case (t.of.isLeaf() || t.of.Kind() == reflect.Array) && !l.isElement():
		t.rank = toLeaf
	case hasFields:
		t.rank = toFields
	case l.isElement():
		t.rank = inList
	}
	c.notePointedTo(t.of)
	l.target = t
	return t
}

// notePointedTo marks a type that a pointer leads to. If that is news, the walk has not noted the homes of its
// values, and must start again.
func (c *capture) notePointedTo(t *goType) {
	if !t.pointedTo {
		t.pointedTo = true
		c.pointedTypes++
	}
}

// interfaceWords is the memory of an interface of any type.
type interfaceWords struct {
	kind unsafe.Pointer // stands for the type that it holds
	data unsafe.Pointer
}

// interfaceTarget returns the target for what an interface holds, which must not be nil.
func (c *capture) interfaceTarget(l *link, words *interfaceWords) *target {
	if t := l.targets[words.kind]; t != nil {
		return t
	}
	if l.targets == nil {
		l.targets = map[unsafe.Pointer]*target{}
	}
	held := reflect.NewAt(l.of.Type, unsafe.Pointer(words)).Elem().Elem().Type()
	t := &target{link: l, name: joinName(l.name, heldName), rank: anywhere}
	l.targets[words.kind] = t
	t.leftOut = c.types.skips.leavesOut(held, held.String()+" in "+l.field)
	if t.leftOut {
		return t
	}
	t.held, t.typeName = c.types.of(held), mixedText(held.String())
	c.checkNameIsUnique(l, held)
	zero := reflect.Zero(held).Interface()
	t.inWord = (*interfaceWords)(unsafe.Pointer(&zero)).data == nil
	if l.isElement() {
		t.rank = inMixedList
	}
	t.pointed = held.Kind() == reflect.Pointer && held.Name() == "" && t.held.element.Kind() == reflect.Struct
	if t.pointed {
		t.of = t.held.element
		c.notePointedTo(t.of)
	}
	if t.pointed && t.of.isLeaf() && !l.isElement() {
		t.rank = toLeaf
	}
	return t
}

// checkNameIsUnique fails the capture if interfaces have held two types that no state could tell apart.
func (c *capture) checkNameIsUnique(l *link, held reflect.Type) {
	for _, other := range c.types.held[held.String()] {
		if other != held && other.ConvertibleTo(held) {
			c.fail(joinName(l.holder.column, l.name), "two types are both %s, with the same fields; rename one", held)
		}
	}
	if !slices.Contains(c.types.held[held.String()], held) {
		c.types.held[held.String()] = append(c.types.held[held.String()], held)
	}
}

// maxGenerations is how deep objects of one type nest through lists, as those of a tree do, before they form a chain.
const maxGenerations = 6

// planTarget gives a pointer's target its plan.
func (c *capture) planTarget(t *target) {
	holder := t.link.holder
	t.anchor = anchorOf(holder, t.of)
	switch {
	case t.anchor != nil:
		if t.anchor.follower == nil {
			t.anchor.follower = c.newPlan(t.anchor, t.of, asFollower, "", t.link)
		}
		t.plan = t.anchor.follower
	case t.link.isElement():
		t.plan = c.newPlan(holder, t.of, asRowTarget, t.name, t.link)
	default:
		t.plan = c.newPlan(holder, t.of, asTarget, t.name, t.link)
	}
}

// anchorOf returns the plan at which a chain starts, if a struct that is reached from a holder continues one.
// It does if the way to it leads through a pointer to the same type, and through no list after that.
func anchorOf(holder *plan, of *goType) *plan {
	var nearest *plan
	generations, throughList := 0, false
	for p := holder; p != nil && of.Kind() == reflect.Struct; p = p.parent {
		switch {
		case p.of != of || p.role < asTarget:
			throughList = throughList || p.role == asRow
		case p.role == asFollower:
			return p.parent
		case p.role == asTarget && !throughList:
			return p
		default:
			generations++
			nearest = cmp.Or(nearest, p)
		}
	}
	if generations < maxGenerations {
		return nil
	}
	return nearest
}
