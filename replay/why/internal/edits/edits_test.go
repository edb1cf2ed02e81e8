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
	for name, c := range map[string]struct{ replace, want []string }{
		"renames alone":     {[]string{"gain", "bonus", "heal", "mend", "unit", "actor", "hp", "life"}, nil},
		"beside a rename":   {[]string{"u.hp += gain", "u.life -= bonus", "gain", "bonus", "hp", "life"}, []string{"changed 20"}},
		"another field":     {[]string{"u.state * 2", "u.hp * 2"}, []string{"changed 19"}},
		"a condition":       {[]string{"> 9", ">= 9"}, []string{"changed 21"}},
		"a last use":        {[]string{"\t\tu.hp += gain", "\t\tu.hp += gain\n\t\tn := 1\n\t\tu.state += n"}, []string{"added 21"}},
		"a dropped guard":   {[]string{"if u.hp > 9 {", "", "busy\n\t\t}", "busy"}, []string{"removed 21"}},
		"a new guard":       {[]string{"\t\theal(u)", "if u.hp > 0 {\nheal(u)\n}"}, []string{"added 24"}},
		"a moved statement": {[]string{"\t\theal(u)\n", "", "\t\tgain :=", "\t\theal(u)\n\t\tgain :="}, []string{"moved 19"}},
		"a new constant":    {[]string{"\tbusy\n", "\tdead\n\tbusy\n"}, []string{"added 7"}},
		"a lost import":     {[]string{`import "math/bits"`, "", "bits.Len(uint(u.hp))", "u.hp / 2"}, []string{"changed 15"}},
		"a lost function":   {[]string{`import "math/bits"`, "", "func heal", "// func heal", "heal(u)", ""}, []string{"removed 24"}},
		"a new init":        {[]string{"func step", "func init() { heal(nil) }\nfunc step"}, []string{"added 17"}},
	} {
		t.Run(name, func(t *testing.T) {
			diff, err := edits.Compare(packageOf(t, game), packageOf(t, strings.NewReplacer(c.replace...).Replace(game)))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, group := range diff.Edits {
				for _, e := range group.Parts {
					got = append(got, fmt.Sprint(roles[e.Role], " ", e.B.Line))
				}
			}
			if d := cmp.Diff(c.want, got); d != "" {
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
