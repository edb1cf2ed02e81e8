package replay

// The payload of a summary chunk is a [Summary] as JSON.

import (
	"encoding/json"
	"slices"
)

// Summary is what a recorder knew of its match that the states do not tell. It is never compared.
type Summary struct {
	Ended    uint32       `json:"ended,omitempty"`    // the tick that decided the match
	Rejected []OrderPlace `json:"rejected,omitempty"` // the orders that the rules refused, wholly or for some unit
	Bots     *Bots        `json:"bots,omitempty"`     // nil if none played
}

// OrderPlace names an order by its tick, and its index among those of that tick.
type OrderPlace [2]uint32

// Bots is what it takes to have bots play a match afresh, besides its header.
type Bots struct {
	Sides  []int   `json:"sides"`
	Ticks  uint32  `json:"ticks"`            // that they had to win it in
	Script []Frame `json:"script,omitempty"` // the orders that were not theirs, which come first in a tick
}

// Frame is the orders of one tick.
type Frame struct {
	Tick   uint32  `json:"tick"`
	Orders []Order `json:"orders"`
}

// Add takes the events of the next tick, in which those of one order stand together.
func (s *Summary) Add(tick uint32, events []Event) {
	for _, e := range events {
		if e.Ends() {
			s.Ended = tick
		}
		order, rejects := e.Rejects()
		place := OrderPlace{tick, uint32(order)}
		if rejects && !slices.Contains(s.Rejected[max(len(s.Rejected)-1, 0):], place) {
			s.Rejected = append(s.Rejected, place)
		}
	}
}

// Summarise has [Recorder.Finish] store a summary as it is by then, unless that passes 32 MiB.
func (r *Recorder) Summarise(s *Summary) { r.summary = s }

func (r *Recorder) writeSummary() {
	text, _ := json.Marshal(r.summary) // it is only numbers and bytes
	if r.summary != nil && len(text) <= summaryChunk.limit() {
		r.chunk(summaryChunk, r.tick, 0, text)
	}
}

// Summary returns nil if the file has none.
func (r *Reader) Summary() (*Summary, error) {
	c := r.stretches[len(r.stretches)-1].summary
	if c.kind != summaryChunk {
		return nil, nil
	}
	text, err := r.payload(c, nil)
	if err != nil {
		return nil, r.failure(c, err)
	}
	summary := new(Summary)
	if len(text) > 0 && json.Unmarshal(text, summary) == nil {
		return summary, nil
	}
	return nil, r.failure(c, flawf("the summary cannot be read"))
}
