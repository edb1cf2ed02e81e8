package orders_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/js/internal/orders"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
)

// file is a scenario, but for its one order. JSON is YAML too.
const file = `
ticks: 1
map: {size: [64, 64]}
units: [{type: jackal, at: [100, 100], side: 0}, {type: jackal, at: [200, 100], side: 1}]
orders: [{"tick": 1, %s}]
`

func parseScenario(t *testing.T, keys string) *scenario.Scenario {
	s, err := scenario.Parse("test.yaml", fmt.Appendf(nil, file, keys), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryKindReadsAsInAScenario(t *testing.T) {
	values := map[string]string{
		"units": "[1, 2]", "type": `"Solar"`, "target": "2", "at": "[600.25, 0.1]", "slot": "2", "count": "3",
		"queued": "true", "side": "1", "heading": "-33.3", "move": `"roam"`, "fire": `"return"`,
		"from": "1", "to": "0", "metal": "12.5", "energy": "7", "team": "1",
	}
	for _, kind := range order.Kinds() {
		form := kind.Form()
		for choice := range max(len(form.Either), 1) {
			keys := fmt.Sprintf(`"kind": %q`, kind)
			chosen := form.Either[choice:min(choice+1, len(form.Either))]
			for _, key := range slices.Concat(form.Needs, chosen, form.May) {
				keys += fmt.Sprintf(", %q: %s", key, values[key])
			}
			s := parseScenario(t, keys)
			got, err := orders.Parse([]byte("{"+keys+"}"), s.Game, s.Map)
			if diff := cmp.Diff(s.Orders[1], got); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", keys, err, diff)
			}
		}
	}
}

func TestMalformedOrders(t *testing.T) {
	s := parseScenario(t, `"kind": "stop", "units": 1`)
	for text, says := range map[string]string{
		`[1]`:         "an order is an object",
		`null`:        "an order is an object",
		`{"kind": 1}`: `"kind" is 1; want a name`,

		`{"kind": "stop", "unit": 1}`:       `did you mean "units"?`,
		`{"kind": "stop", "units": []}`:     `"units" is []`,
		`{"kind": "stop", "units": null}`:   `"units" is null`,
		`{"kind": "stop", "units": [null]}`: `"units" is [null]`,
		`{"kind": "stop", "units": [1.5]}`:  `"units" is [1.5]`,
		`{"kind": "stop", "units": [-1]}`:   `"units" is [-1]`,

		`{"kind": "move", "units": 1}`:                            `needs the key "at"`,
		`{"kind": "move", "units": 1, "at": [1]}`:                 `"at" is [1]`,
		`{"kind": "move", "units": 1, "at": [1, 1e30]}`:           "to [1024, 1024]",
		`{"kind": "move", "units": 1, "at": [-1, 1]}`:             "on the map",
		`{"kind": "move", "units": 1, "at": [1, 1], "queued": 1}`: "true or false",

		`{"kind": "attack", "units": 1}`:                            `either "target" or "at"`,
		`{"kind": "attack", "units": 1, "target": 2, "at": [1, 1]}`: `either "target" or "at"`,
		`{"kind": "attack", "units": 1, "target": 0}`:               `"target" is 0`,

		`{"kind": "build", "units": 1, "type": "solar"}`:     `needs the key "at"`,
		`{"kind": "build", "units": 1, "type": "jakal"}`:     `did you mean "jackal"?`,
		`{"kind": "stockpile", "units": 1, "count": 65536}`:  "from 1 to 65535",
		`{"kind": "share", "from": 0, "to": 1, "metal": -1}`: `"metal" is -1`,
		`{"kind": "share", "from": 0, "to": 0}`:              "gives to itself",
	} {
		if _, err := orders.Parse([]byte(text), s.Game, s.Map); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gives %v; want %s", text, err, says)
		}
	}
}
