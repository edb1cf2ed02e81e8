package blame

import "testing"

func TestAShortNameMustBeAWholeWordOfAField(t *testing.T) {
	for _, c := range []struct {
		field, name string
		want        bool
	}{
		{"lock", "c", false},
		{"lock", "", false},
		{"velX", "x", true},
		{"Pos.X", "x", true},
		{"x2", "x2", true},
		{"maxHP", "hp", true},
		{"combatRngDraws", "draws", true},
	} {
		if got := mentions(c.field, c.name); got != c.want {
			t.Errorf("mentions(%q, %q) = %v", c.field, c.name, got)
		}
	}
}
