package lint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// maxSlots is how many weapons Spring has call-ins for.
const maxSlots = 32

// duty is a call-in, by whichever of its names.
type duty struct {
	unit   string // the name of a call-in of the whole unit, or ""
	weapon callin.Weapon
	slot   int
}

// role says why a script runs.
type role struct {
	duty         // zero unless it is a call-in, or is meant to be one
	meant string // the call-in that its name is a misspelling of, or ""
}

// spelling is a name that stands for a call-in.
type spelling struct {
	duty
	name            string // the right name that it is, or is nearest to
	letters, number string // see [split]
	mixed           bool   // it is a wrong name itself, so one that is only like it is too far off
}

// spellings lists the right names, and then wrong ones that mix up the ways of naming a weapon's call-ins.
func spellings() (right, wrong []spelling) {
	spell := func(d duty, name, as string) spelling {
		letters, number := split(as)
		return spelling{d, name, letters, number, as != name}
	}
	for _, name := range callin.OfUnits() {
		right = append(right, spell(duty{unit: name}, name, name))
	}
	for slot := range maxSlots {
		for _, c := range callin.OfWeapons() {
			d, names := duty{weapon: c, slot: slot}, c.Names(slot)
			for _, name := range names {
				right = append(right, spell(d, name, name))
			}
			for _, ending := range wrongEndings(slot) {
				wrong = append(wrong, spell(d, names[0], string(c)+ending))
			}
		}
	}
	return right, wrong
}

// wrongEndings gives what an author may write after "Aim" or "Shot" to name a slot.
func wrongEndings(slot int) []string {
	number := strconv.Itoa(slot + 1)
	endings := []string{number, "Weapon" + number}
	if ordinals := []string{"Primary", "Secondary", "Tertiary", "Quaternary"}; slot < len(ordinals) {
		endings = append(endings, ordinals[slot], ordinals[slot]+number, ordinals[slot]+"Weapon")
	}
	if slot == 0 {
		endings = append(endings, "Weapon", "Weapon0")
	}
	return endings
}

// split gives "aimweapon" and "1" for "Aim_Weapon01".
func split(name string) (letters, number string) {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	letters = strings.TrimRight(name, "0123456789")
	number = name[len(letters):]
	for len(number) > 1 && number[0] == '0' {
		number = number[1:]
	}
	return letters, number
}

// findRoles finds the call-ins, right or misspelt, and marks the code that can run once they are all right.
func (c *checker) findRoles() {
	c.roles, c.scriptOf = make([]role, len(c.file.Scripts)), map[duty]int{}
	right, wrong := spellings()
	isCallIn := map[string]bool{}
	first := map[string]int{}
	for i, s := range slices.Backward(c.file.Scripts) {
		first[s.Name] = i
	}
	for _, s := range right {
		isCallIn[s.name] = true
		script, defined := first[s.name]
		if _, taken := c.scriptOf[s.duty]; defined && !taken {
			c.scriptOf[s.duty], c.roles[script].duty = script, s.duty
		}
	}
	called := make([]bool, len(c.file.Scripts))
	for i := range c.list {
		if in := &c.list[i]; in.runsScript() && in.arg != in.script {
			called[in.arg] = true
		}
	}
	known := slices.Concat(right, wrong)
	for i, s := range c.file.Scripts {
		started := isCallIn[s.Name] || c.game.Lua[s.Name]
		if !started && !called[i] {
			c.findMeant(i, known)
		}
		if started || c.roles[i].meant != "" {
			c.markLive(i)
		}
	}
}

// findMeant gives a script that nothing starts the role of the call-in that it is meant to be, if the file lacks that.
func (c *checker) findMeant(script int, known []spelling) {
	meant, found := nearest(c.file.Scripts[script].Name, known)
	if _, taken := c.scriptOf[meant.duty]; found && !taken {
		c.scriptOf[meant.duty], c.roles[script] = script, role{meant.duty, meant.name}
	}
}

// nearest returns the call-in whose name is nearly a given one. A number must be the same in both, since
// AimWeapon2 is no misspelling of AimWeapon1.
func nearest(name string, known []spelling) (best spelling, found bool) {
	letters, number := split(name)
	fewest := maxEdits + 1
	for _, s := range known {
		allowed := min(len(s.letters)/lettersPerEdit, fewest-1)
		if s.mixed {
			allowed = min(allowed, 0)
		}
		if s.number != number || max(len(letters)-len(s.letters), len(s.letters)-len(letters)) > allowed {
			continue
		}
		if n := edits(letters, s.letters); n <= allowed && !isOtherWord(letters, s.letters, n) {
			best, found, fewest = s, true, n
		}
	}
	return best, found
}

const (
	maxEdits       = 2
	lettersPerEdit = 5 // so a short name such as Go may differ only in its case
)

// edits counts the letters to add, drop or change to make one name of another. Two that are swapped count as one.
func edits(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] && a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return smetrics.WagnerFischer(a, b, 1, 1, 1)
}

// isOtherWord tells a name such as GetSpeed or Inactivate from a misspelling with that number of edits.
func isOtherWord(a, b string, edits int) bool {
	if edits < maxEdits {
		return a[0] != b[0] && a[1:] == b[1:]
	}
	return a[0] != b[0]
}

func (c *checker) checkNames() {
	for script, r := range c.roles {
		if r.meant == "" || !c.matters(script) {
			continue
		}
		name := c.file.Scripts[script].Name
		reason := ""
		if strings.EqualFold(name, r.meant) {
			reason = " (letter case counts)"
		}
		c.reportScript(CallInName, script, "%q is not the call-in %q%s, so it never runs%s; rename it",
			name, r.meant, reason, c.unaimed(r.duty))
	}
}

// matters reports whether a call-in would do anything if its name were right.
func (c *checker) matters(script int) bool {
	d := c.roles[script].duty
	if d.weapon != "" && c.isEmpty(d.slot) {
		return false
	}
	return c.acts(script)
}

// acts reports whether a script does more than to return 0.
func (c *checker) acts(script int) bool {
	return slices.ContainsFunc(c.body(script), func(in instruction) bool {
		idle := in.op == op.AllocLocal || in.op == op.Push || in.op == op.Return && in.top.n == 0
		return in.live && !idle
	})
}
