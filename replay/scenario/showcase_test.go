package scenario

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/sim"
	"github.com/kbot-replay/kbot-replay/sim/defs"
	"github.com/kbot-replay/kbot-replay/sim/gamedata"
)

func TestBuiltinGameLoadsWithoutWarnings(t *testing.T) {
	if warnings := builtin(t).Game.Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}

func familiesOf(w *defs.Weapon) map[string]bool {
	return map[string]bool{
		"straight": w.Flight == defs.Straight, "ballistic": w.Flight == defs.Ballistic,
		"propelled": w.Flight == defs.Propelled, "dropped": w.Flight == defs.Falling,
		"turret": w.Launcher == defs.Turret, "hull": w.Launcher == defs.Hull,
		"vertical": w.Launcher == defs.Vertical,
		"guided":   w.Guidance, "two-phase": w.TwoPhase, "beam": w.Beam, "torpedo": w.WaterWeapon, "burst": w.Burst > 1,
		"pass-through": w.NoExplode, "bouncing": w.GroundBounce, "fused": w.BurnBlow, "paralyser": w.Paralyzer,
		"stockpiled": w.Stockpile, "interceptor": w.Interceptor, "command-fire": w.CommandFire,
	}
}

func TestShowcaseRestoresAnywhere(t *testing.T) {
	recordAndRerun(t, mustScene(t, "showcase", builtin(t)))
}

func TestShowcaseUsesEverything(t *testing.T) {
	s := mustScene(t, "showcase", builtin(t))
	used := map[string]bool{}
	w, outcome := play(t, s, func(w *sim.World) {
		for _, o := range s.Orders[w.Tick()] {
			used["order "+o.Kind.String()] = true
		}
		for i, table := range sim.Schema() {
			used["table "+table.Name] = used["table "+table.Name] || w.State().Len(i) > 0
		}
		for _, e := range w.Events() {
			used["event "+string(e.Kind)] = true
			if e.Kind == sim.Fired {
				weapon := s.Game.Weapons[e.Value]
				used["weapon "+weapon.Name] = true
				for name, is := range familiesOf(weapon) {
					used["family "+name] = used["family "+name] || is
				}
			}
		}
	})
	if len(outcome.Rejected)+len(outcome.Abandoned)+len(outcome.Faults) > 0 || outcome.Winner != 0 || w.Tick() > 900 {
		t.Errorf("want every order carried out, no script fault and a win for team 0 within 900 ticks; got %+v",
			outcome)
	}

	var want []string
	for _, kind := range order.Kinds() {
		want = append(want, "order "+kind.String())
	}
	for _, table := range sim.Schema() {
		if !slices.Contains([]string{"fault", "condition", "gun"}, table.Name) { // the Spring sampler has those
			want = append(want, "table "+table.Name)
		}
	}
	for _, kind := range []sim.EventKind{
		sim.Created, sim.Finished, sim.Hit, sim.Died, sim.Captured, sim.Loaded, sim.Unloaded, sim.Ended,
	} {
		want = append(want, fmt.Sprint("event ", kind))
	}
	for name := range familiesOf(&defs.Weapon{}) {
		want = append(want, "family "+name)
	}
	for _, u := range s.Game.Units {
		for _, m := range u.Mounts {
			if m.Weapon != nil {
				want = append(want, "weapon "+m.Weapon.Name)
			}
		}
	}
	for _, name := range want {
		if !used[name] {
			t.Errorf("the %s is not used", name)
		}
	}
}

func TestSpringSamplerUsesWhatShowcaseCannot(t *testing.T) {
	game, err := gamedata.BuiltinSpring()
	text, readErr := os.ReadFile("testdata/spring.yaml")
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	s, err := Parse("spring.yaml", text, Options{Game: game})
	if err != nil {
		t.Fatal(err)
	}
	weaponOf, happened := map[uint32]string{}, map[string]bool{}
	_, outcome := play(t, s, func(w *sim.World) {
		for _, e := range w.Events() {
			if e.Kind == sim.Fired {
				weaponOf[e.Projectile] = " by " + game.Weapons[e.Value].Name
			}
			happened[string(e.Kind)+weaponOf[e.Projectile]] = true
		}
	})
	for _, want := range []string{
		"hit by starburst", "hit by scatter", "hit by carpet", "unloaded",
		"hit by warden_mortar", "fired by warden_flash",
		"hit by wasp_numb", "hit by wasp_dart", "hit by wasp_sting", "fired by wasp_balm",
	} {
		if !happened[want] {
			t.Errorf("nothing was %s", want)
		}
	}
	// The probe reads every port, those that are not simulated too.
	if len(outcome.Faults) == 0 {
		t.Error("no script had a fault")
	}
	faults := slices.DeleteFunc(outcome.Faults, func(p Problem) bool {
		return strings.HasPrefix(p.Message, `script fault in "probe": it reads port`)
	})
	warnings := slices.DeleteFunc(game.Warnings, func(w defs.Warning) bool { // any mod has these
		return strings.HasSuffix(w.Message, "of them by default)")
	})
	if len(warnings)+len(outcome.Rejected)+len(outcome.Abandoned)+len(faults) > 0 {
		t.Errorf("%v %+v", warnings, outcome)
	}
	recordAndRerun(t, s)
}
