package edits_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/kbot-replay/kbot-replay/replay/why/internal/edits"
)

const game = `package game

import "math/bits"

const (
	idle = iota
	busy
)

type unit struct {
	hp    int
	state int
}

func heal(u *unit) { u.hp = bits.Len(uint(u.hp)) }

func step(units []*unit) {
	for _, u := range units {
		gain := u.state * 2
		u.hp += gain
		if u.hp > 9 {
			u.state = busy
		}
		heal(u)
	}
}

func third(n int) int {
	q := n / 3
	return q
}

func act(u *unit, others []*unit) {
	switch u.state {
	case idle:
		step(append(others[1:len(others)-1], u, others[0]))
	}
}
`

func packageOf(t *testing.T, text string) []*packages.Package {
	file := filepath.Join(t.TempDir(), "game.go")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []*packages.Package{
		{PkgPath: "game", Name: "game", Dir: filepath.Dir(file), GoFiles: []string{file}, Module: &packages.Module{}},
	}
}

func TestEachEditHasItsLineAndCompiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs the compiler's export data")
	}
	roles := []string{"changed", "added", "removed", "moved"}
	config := types.Config{Importer: importer.Default()}
	for _, c := range []struct {
		name, want string
		replace    []string
	}{
		{"renames alone", "", []string{"gain", "bonus", "heal", "mend", "unit", "actor", "hp", "life"}},
		{"beside a rename", "changed 20", []string{"u.hp += gain", "u.life -= bonus", "gain", "bonus", "hp", "life"}},
		{"another field", "changed 19", []string{"u.state * 2", "u.hp * 2"}},
		{"a condition", "changed 21", []string{"> 9", ">= 9"}},
		{"two statements", "added 21", []string{"+= gain", "+= gain\nn := 1\nu.state += n"}},
		{"a dropped guard", "removed 21", []string{"if u.hp > 9 {", "", "busy\n\t\t}", "busy"}},
		{"a new guard", "added 24", []string{"\t\theal(u)", "if u.hp > 0 {\nheal(u)\n}"}},
		{"a moved statement", "moved 19", []string{"\t\theal(u)\n", "", "gain :=", "heal(u)\ngain :="}},
		{"a new constant", "added 7", []string{"\tbusy\n", "\tdead\n\tbusy\n"}},
		{"a lost import", "changed 15", []string{`import "math/bits"`, "", "bits.Len(uint(u.hp))", "u.hp / 2"}},
		{"a lost function", "removed 24", []string{`import "math/bits"`, "", "func heal", "// heal", "heal(u)", ""}},
		{"another result", "removed 29, changed 29", []string{"q := n / 3\n\treturn q", "return max(n+2, 0)"}},
		{"an emptied case", "removed 36", []string{"step(append(others[1:len(others)-1], u, others[0]))", ""}},
		{"a renamed function", "changed 15", []string{"func heal(u *unit) { u.hp = bits.Len(uint(u.hp)) }",
			"func mend(v *unit) { v.hp = bits.Len(2) }", "\theal(u)", "\tmend(u)",
			"func third", "func cure(u *unit) {}\nfunc third"}},
		{"a new init", "added 17", []string{"func step", "func init() { heal(nil) }\nfunc step"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			edited := strings.NewReplacer(c.replace...).Replace(game)
			diff, err := edits.Compare(packageOf(t, game), packageOf(t, edited))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, group := range diff.Edits {
				for _, e := range group.Parts {
					got = append(got, fmt.Sprint(roles[e.Role], " ", e.B.Line))
				}
			}
			if d := cmp.Diff(c.want, strings.Join(got, ", ")); d != "" {
				t.Errorf("edits (-want +got):\n%s", d)
			}
			files, err := diff.Apply(diff.Edits)
			if err != nil {
				t.Fatal(err)
			}
			for _, text := range files {
				set := token.NewFileSet()
				syntax, _ := parser.ParseFile(set, "", text, 0)
				if _, err := config.Check("game", set, []*ast.File{syntax}, nil); err != nil {
					t.Errorf("%v in:\n%s", err, text)
				}
			}
		})
	}
}
