package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/kbot-replay/kbot-replay/fixed/words"
	"github.com/kbot-replay/kbot-replay/sim/state/tree"
)

// Leads returns hints about the likely cause, given the first tick at which two passes differ.
func Leads(a, b *Pass, tick uint32) (leads []string, err error) {
	ofA, errA := a.State(tick)
	ofB, errB := b.State(tick)
	shift, err := shiftLead(a, b, tick)
	if err := cmp.Or(errA, errB, err); err != nil {
		return nil, err
	}
	RemoveMember(ofA, LineOrder)
	RemoveMember(ofB, LineOrder)
	changes := slices.Collect(tree.Diff(ofA, ofB))
	leads = []string{shift, lowBitsLead(changes), idsLead(ofA, ofB, a.idKeys)}
	if len(changes) == 1 && IsHashName(changes[0].Path) && len(ofA.Children) > 1 && !a.derivedHash {
		leads = append(leads, cmp.Or(memberOrderLead("", ofA, ofB),
			"only the game's hash differs, so the dump lacks something that the hash covers"))
	}
	return slices.DeleteFunc(leads, func(lead string) bool { return lead == "" }), nil
}

// shiftLead returns a hint if the passes agree from a tick on once one is shifted by a tick, or "".
func shiftLead(a, b *Pass, tick uint32) (string, error) {
	const least, most = 3, 1000 // ticks
	stride, _ := a.Stride()
	for side, p := range [][2]*Pass{{a, b}, {b, a}} {
		agreed, changes, same := 0, 0, a.HasTicks()
		for at := tick; same && agreed < most; at += stride {
			later, laterErr := p[0].entry(at + stride)
			own, ownErr := p[1].entry(at)
			if next, _ := p[1].entry(at + stride); next.digest != own.digest {
				changes++
			}
			if later.size == 0 || own.size == 0 {
				break
			}
			var err error
			same, err = sameStates(p[0].File, p[1].File, later, own)
			if err := cmp.Or(laterErr, ownErr, err); err != nil {
				return "", err
			}
			agreed++
		}
		if same && agreed >= least && 2*changes > agreed { // a constant state agrees under any shift
			return fmt.Sprintf("%c's tick N is %c's tick N+%d for the %d ticks that were tried, "+
				"so the numbering may be off by one and the runs agree when one is shifted",
				"ba"[side], "ab"[side], stride, agreed), nil
		}
	}
	return "", nil
}

// lowBitsLead returns a hint if all the changes are to the upper 32 bits of integers, or "".
func lowBitsLead(changes []tree.Change) string {
	for _, c := range changes {
		a, isA := integerOf(c.A)
		b, isB := integerOf(c.B)
		if !isA || !isB || a == b || uint32(a) != uint32(b) {
			return ""
		}
	}
	if changes == nil {
		return ""
	}
	return "the low 32 bits agree, so one side may cut the value short, or print it with another width or sign"
}

// integerOf returns the value of an integer, or of a string of hexadecimal digits.
func integerOf(n *tree.Node) (bits uint64, ok bool) {
	if n == nil {
		return 0, false
	}
	digits, _ := hexDigits(n.Value.Text)
	bits, err := strconv.ParseUint(digits, 16, 64)
	if n.Value.Kind == tree.String {
		return bits, err == nil
	}
	return n.Value.Bits, n.Value.Kind == tree.Int || n.Value.Kind == tree.Uint
}

// idsLead returns a hint if two states differ only in the ids of their rows, or "".
func idsLead(a, b *tree.Node, idKeys []string) string {
	name, ids := "", [2][]string{}
	var same func(a, b *tree.Node) bool
	same = func(a, b *tree.Node) bool {
		if a.Value != b.Value || len(a.Children) != len(b.Children) {
			return false
		}
		for i := range a.Children {
			switch p, q := &a.Children[i], &b.Children[i]; {
			case p.Row && q.Row && p.Key != q.Key:
				ids = [2][]string{append(ids[0], p.Key), append(ids[1], q.Key)}
				if !same(p, q) {
					return false
				}
			case p.Step == q.Step && isOneOf(p.Key, idKeys):
				name = p.Key
			case p.Step != q.Step || !same(p, q):
				return false
			}
		}
		return true
	}
	if !same(a, b) || ids[0] == nil || idKeys == nil {
		return ""
	}
	return fmt.Sprintf("only the ids differ (%s against %s), so each machine may make its own; %s pairs the rows by "+
		"position and goes on", ids[0][0], ids[1][0], words.Command("--ignore", cmp.Or(name, idKeys[0])))
}

// memberOrderLead returns a hint that names the first object whose members are in a different order, or "".
func memberOrderLead(path string, a, b *tree.Node) string {
	const mostNames = 6
	keys := func(n *tree.Node) (names []string) {
		for _, child := range n.Children {
			names = append(names, child.Key)
		}
		return names
	}
	if ofA, ofB := keys(a), keys(b); !slices.Equal(ofA, ofB) {
		return fmt.Sprintf("only the game's hash differs, and the members of %s are in another order "+
			"(%s in a; %s in b), which is the likely cause",
			cmp.Or(path, "the state"), words.Some(ofA, mostNames), words.Some(ofB, mostNames))
	}
	for i := range a.Children {
		if lead := memberOrderLead(tree.Join(path, a.Children[i].Step), &a.Children[i], &b.Children[i]); lead != "" {
			return lead
		}
	}
	return ""
}

// SteadyHash returns a warning if the game's hash is the same on a sample of ticks from all over the pass, or "".
func (p *Pass) SteadyHash() (string, error) {
	const least, most = 10, 1000 // ticks
	first, err := p.OwnHash(p.First)
	tried := 1
	for tick := uint64(p.First); err == nil && first != 0 && p.HasTicks() && tick < uint64(p.Last); tried++ {
		var next uint32
		var hash uint64
		next, err = p.Next(uint32(min(tick+uint64(p.Last-p.First)/most+1, uint64(p.Last))))
		if err == nil {
			hash, err = p.OwnHash(next)
		}
		tick = uint64(next)
		if hash != first {
			return "", err
		}
	}
	if tried < least {
		return "", err
	}
	return fmt.Sprintf("the hash never changes in the %d ticks that were tried, so its agreement proves little",
		tried), err
}
