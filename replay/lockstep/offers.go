package lockstep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// offer is a scenario that a host offers, with all that its matches share.
type offer struct {
	*scenario.Scenario
	name          string
	board         *sim.Board
	header        *replay.Header
	headerMessage []byte // header, encoded for the wire
}

func offerName(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".yaml"), ".yml")
}

func (h *Host) addOffer(s *scenario.Scenario) (err error) {
	o := &offer{Scenario: s, name: offerName(s.Name)}
	if slices.Contains(h.offerNames(), o.name) {
		return fmt.Errorf("two scenarios go by the name %q; rename one", o.name)
	}
	if _, err := s.NewWorld(); err != nil {
		return err
	}
	o.board, err = sim.NewBoard(s.Game, s.Map)
	if err != nil {
		return err
	}
	o.header, err = kbot.NewHeader(s.Game, s.Map, s.Setup)
	if err != nil {
		return err
	}
	o.header.Title = filepath.Base(s.Name)
	o.header.Build = replay.ThisBuild()
	o.header.Schema = sim.Schema()
	o.header.Evidence, err = replay.ParseEvidence(string(cmp.Or(h.options.Evidence, replay.EvidenceFields)))
	if err != nil {
		return err
	}
	packed, err := o.header.MarshalBinary()
	if err != nil {
		return err
	}
	o.headerMessage, err = wire.Encode(wire.ServerMessage{Type: wire.TypeHeader, Header: packed})
	h.offers = append(h.offers, o)
	return err
}

func (h *Host) offerNames() (names []string) {
	for _, o := range h.offers {
		names = append(names, o.name)
	}
	return names
}

// offerNamed returns the offer of a name, or the first offer for "". For a playback it returns nil.
func (h *Host) offerNamed(name string) (*offer, *wire.Error) {
	for _, o := range h.offers {
		if name == "" || o.name == offerName(name) {
			return o, nil
		}
	}
	if h.playback != nil {
		return nil, nil
	}
	return nil, wire.NotFound.Errorf("the host has no scenario %.40q; it offers %s",
		name, strings.Join(h.offerNames(), ", "))
}

// checkSeats checks Players and Tokens against the sides of every offer.
func (h *Host) checkSeats() error {
	options, most := &h.options, 0
	for _, o := range h.offers {
		sides := len(o.Setup.Sides)
		most = max(most, sides)
		if options.Players < 0 || options.Players > sides {
			return fmt.Errorf("cannot wait for %d players: the scenario has %d sides (%s)",
				options.Players, sides, o.name)
		}
	}
	if len(options.Tokens) > 0 && len(options.Tokens) != most {
		return fmt.Errorf("the scenario has %d sides; give one token for each, not %d", most, len(options.Tokens))
	}
	return nil
}
