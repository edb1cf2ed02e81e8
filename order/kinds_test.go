package order

import (
	"strings"
	"testing"
)

// changes sets each field to something other than its zero.
var changes = map[fields]func(*Order){
	group:     func(o *Order) { o.UnitIDs = []uint32{7} },
	oneUnit:   func(o *Order) { o.UnitID = 7 },
	unitType:  func(o *Order) { o.Name = "pike" },
	target:    func(o *Order) { o.TargetUnit = 7 },
	place:     func(o *Order) { o.Target.X = 7 },
	spawnAt:   func(o *Order) { o.SpawnAt.X = 7 },
	slot:      func(o *Order) { o.Slot = 1 },
	count:     func(o *Order) { o.Count = 7 },
	queued:    func(o *Order) { o.Queued = true },
	side:      func(o *Order) { o.Side = 1 },
	heading:   func(o *Order) { o.Heading = 7000 },
	moveMode:  func(o *Order) { o.MoveMode = Roam },
	fireMode:  func(o *Order) { o.FireMode = FireAtWill },
	shareFrom: func(o *Order) { o.ShareFrom = 1 },
	shareTo:   func(o *Order) { o.ShareTo = 1 },
	metal:     func(o *Order) { o.ShareMetal = 7 },
	energy:    func(o *Order) { o.ShareEnergy = 7 },
	team:      func(o *Order) { o.Team = 1 },
}

func TestTheTextOfAKindShowsTheFieldsThatItDeclares(t *testing.T) {
	for _, kind := range Kinds() {
		for field, change := range changes {
			plain := Order{Kind: kind}
			changed := plain
			change(&changed)
			if shown := changed.String() != plain.String(); shown != kind.reads(field) {
				t.Errorf("%v: %s is declared: %t, but shown by Order.details: %t",
					kind, field.keys(), kind.reads(field), shown)
			}
		}
	}
}

func TestEachDeclarationIsWellFormed(t *testing.T) {
	for _, kind := range Kinds() {
		d, form := kinds[kind], kind.Form()
		if n := len(form.Either); n != 0 && n != 2 {
			t.Errorf("%v: either has %d keys; want 2", kind, n)
		}
		if d.needs&d.either|d.needs&d.may|d.either&d.may != 0 {
			t.Errorf("%v declares a field twice", kind)
		}
		if parsed, err := ParseKind(strings.ToUpper(d.name)); err != nil || parsed != kind {
			t.Errorf("the name of %v parses as %v, %v", kind, parsed, err)
		}
	}
}
