package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/replay/internal/logs"
	"github.com/kbot-replay/kbot-replay/replay/report"
)

func TestTree(t *testing.T) {
	for state, want := range map[string]string{
		`{"a":[{"id":7,"x":1,"y":2.5}]}`:                           "a[7] 1 2.5",
		`{"a":[{"X":1,"Y":2,"Z":3}]}`:                              "a[0] 1 3",
		`{"a":[{"vel":{"x":8,"y":9},"Position":{"x":1,"y":2}}]}`:   "a[0] 1 2",
		`{"a":[{"posX":1,"posY":2}],"b":[{"pos_x":3,"pos_z":4}]}`:  "a[0] 1 2, b[0] 3 4",
		`{"a":[{"pos":[1,2]}],"b":[{"pos":[3,4,5]}]}`:              "a[0] 1 2, b[0] 3 5",
		`{"teams":[{"units":[{"id":"u","x":1,"y":2}]}]}`:           "teams[0].units[u] 1 2",
		`{"a":{"s1":{"x":1,"y":2},"s2":{"x":3,"y":4}}}`:            "a.s1 1 2, a.s2 3 4",
		`{"a":[{"x":"1.5","y":"2"}]}`:                              "a[0] 1.5 2",
		`[{"x":1,"y":2}]`:                                          "[0] 1 2",
		`{"a":[{"hp":1},{"x":1,"y":2},{"x":"NaN","y":2},{"x":1}]}`: "a[1] 1 2",
		`{"a":[{"max":1,"may":2,"vx":3,"vy":4}],"grid":[[1,2]]}`:   "",
		`{"a":{"17":{"x":1,"y":2},"18":{"hp":1}}}`:                 "a.17 1 2",
		`{"hero":{"pos":{"x":1,"y":2}},"pos":[3,4]}`:               " 3 4, hero 1 2",
		`{"a":[{"value":{"body":{"p":{"X":1,"Y":2}}}}]}`:           "a[0] 1 2",
		`{"a":[{"goal":{"pos":[3,4]}}]}`:                           "a[0].goal 3 4",
		`{"a":[1,2,3,4,5,6,7,8,9,{"x":1,"y":2}]}`:                  "a[9] 1 2",
		`{"wind":{"x":1,"y":2},"a":[{"vel":{"x":1,"y":2}}]}`:       "",
	} {
		root, err := logs.ParseJSON(state, "")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, spot := range report.TreePositions(root, report.Position{}) {
			got = append(got, fmt.Sprint(spot.Name, " ", spot.X, " ", spot.Z))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s has the spots %q; want %q", state, got, want)
		}
	}
}
