// Package tree holds a state in the shape that its game gives it: values nested in objects
// and lists. Package state lays such a tree out in tables, and reads it back.
//
// A path names a node, as in ships[s4].pos.x. A member's name follows a dot, and a row's key
// stands in brackets. The order of rows is state, and that of members is not.
package tree

import (
	"cmp"
	"slices"
	"strings"
)

// Limits on a tree.
const (
	MaxDepth = 256
	MaxNodes = 16 << 20
)

// Node is a value, the nodes within it, or both.
type Node struct {
	Step
	Value    Value
	Children []Node // no two have the same Step
	Line     int    // in the file that it was read from, or 0
}

// Step leads from a node to one of its children.
type Step struct {
	Key string // as a path spells it; see [Name] and [Key]
	Row bool   // the child is a row of a list, and not a member of an object
}

// Value is what a node holds. Values are compared with ==, so floats are compared by their bits.
type Value struct {
	Kind Kind
	Bits uint64
	Text string // the text of a String or a Number, or how an Int is displayed
}

// Kind is the type of a [Value].
type Kind uint8

// The kinds. Replays store their numbers.
const (
	None Kind = iota // the node has only children
	Null
	EmptyObject
	EmptyList
	Bool
	Int  // in two's complement
	Uint // too large for an Int
	Float32
	Float64
	String
	Number  // too large or too precise for the other kinds
	Unknown // a string of which only the hash is known
)

// Unsigned returns an Int, or a Uint if n is too large for that.
func Unsigned(n uint64) Value {
	if int64(n) < 0 {
		return Value{Kind: Uint, Bits: n}
	}
	return Value{Kind: Int, Bits: n}
}

// Flag returns a Bool.
func Flag(set bool) Value {
	if set {
		return Value{Kind: Bool, Bits: 1}
	}
	return Value{Kind: Bool}
}

// Child returns the child that a step leads to, or nil.
func (n *Node) Child(s Step) *Node {
	for i := range n.Children {
		if n.Children[i].Step == s {
			return &n.Children[i]
		}
	}
	return nil
}

// Find returns the node at a path, or nil. The path may end in a key that is itself a path, as a CSV's pos.x is.
func (n *Node) Find(path string) *Node {
	if path == "" {
		return n
	}
	parent, last := Cut(path)
	holder, length := n.nearest(parent)
	if length < len(parent) {
		last = Step{Key: strings.TrimPrefix(path[length:], ".")}
	}
	return holder.Child(last)
}

// nearest returns the last node on a path that has children, and the length of that node's path.
func (n *Node) nearest(path string) (found *Node, length int) {
	if path == "" {
		return n, 0
	}
	parent, last := Cut(path)
	found, length = n.nearest(parent)
	if length < len(parent) {
		return found, length
	}
	if child := found.Child(last); child != nil && len(child.Children) > 0 {
		return child, len(path)
	}
	return found, length
}

// Values calls f with n and each node below it that has a value. path is the path of n.
func (n *Node) Values(path string, f func(path string, n *Node)) {
	if n.Value.Kind != None {
		f(path, n)
	}
	for i := range n.Children {
		n.Children[i].Values(Join(path, n.Children[i].Step), f)
	}
}

// CompareKeys gives the natural order of keys, in which 9 comes before 10.
func CompareKeys(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// SortByKey puts nodes in the natural order of their keys.
func SortByKey(children []Node) {
	slices.SortFunc(children, func(a, b Node) int { return CompareKeys(a.Key, b.Key) })
}

// FirstDuplicate returns the first node with the same step as an earlier one, or nil.
func FirstDuplicate(children []Node) *Node {
	const few = 24 // up to this many, comparing every pair is faster than a map
	rising := 1
	for rising < len(children) && CompareKeys(children[rising-1].Key, children[rising].Key) < 0 {
		rising++
	}
	if rising >= len(children) {
		return nil
	}
	if len(children) <= few {
		for i := rising; i < len(children); i++ {
			if (&Node{Children: children[:i]}).Child(children[i].Step) != nil {
				return &children[i]
			}
		}
		return nil
	}
	seen := make(map[Step]bool, len(children))
	for i := range children {
		if seen[children[i].Step] {
			return &children[i]
		}
		seen[children[i].Step] = true
	}
	return nil
}
