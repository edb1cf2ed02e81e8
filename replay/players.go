package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// The limits on what a file says of its players.
const (
	maxPlayers     = 4096
	maxPlayerBytes = 2 << 10
)

// Player says who plays a side from a tick on. It is for people, and never compared.
type Player struct {
	Tick uint32 `json:"tick"`
	Side int    `json:"side"`
	Name string `json:"name"` // "" if nobody with a name does any longer
}

// String gives "Ada (side 0)".
func (p Player) String() string { return fmt.Sprintf("%s (side %d)", words.OneLine(p.Name), p.Side) }

// Name adds a player to the file. No file holds more than 4,096.
func (r *Recorder) Name(p Player) error {
	text, _ := json.Marshal(p) // it is only numbers and a string
	if len(text) > maxPlayerBytes {
		return fmt.Errorf("the name of side %d's player has %d bytes, which is too long", p.Side, len(p.Name))
	}
	if r.players < maxPlayers {
		r.players++
		r.chunk(playerChunk, r.tick, 0, text)
	}
	return r.write()
}

func (s *scanner) readPlayer(c chunk) error {
	text, err := s.payload(c, nil)
	if err != nil {
		return err
	}
	var p Player
	if len(s.players) == maxPlayers || json.Unmarshal(text, &p) != nil {
		return flawf("a player's name cannot be read, or is one too many")
	}
	s.players = append(s.players, p)
	return nil
}

// Players returns all that the file names, in the order in which they came.
func (r *Reader) Players() []Player { return slices.Clone(r.players) }

// PlayersAt returns those who play at a tick, by side.
func (r *Reader) PlayersAt(tick uint32) (players []Player) {
	for _, p := range r.players {
		// One who leaves at a tick has played it.
		if p.Tick > tick || p.Tick == tick && p.Name == "" {
			continue
		}
		players = slices.DeleteFunc(players, func(earlier Player) bool { return earlier.Side == p.Side })
		if p.Name != "" {
			players = append(players, p)
		}
	}
	slices.SortFunc(players, func(a, b Player) int { return cmp.Compare(a.Side, b.Side) })
	return players
}
