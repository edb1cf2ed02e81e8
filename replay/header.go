package replay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/kbot-replay/kbot-replay/replay/internal/sized"
	"github.com/kbot-replay/kbot-replay/sim/state"
)

// Format is the version of the file format that this package writes, and the newest that it reads.
const Format = 3

// Evidence says how much a file stores about each tick.
type Evidence string

// The levels of evidence. Each includes those before it.
const (
	EvidenceHash   Evidence = "hash"   // enough to find the first tick that differs
	EvidenceFields Evidence = "fields" // sketches, which name the fields and owners too, and digests
	EvidenceFull   Evidence = "full"   // the whole state
)

// ParseEvidence reads the name of a level.
func ParseEvidence(name string) (Evidence, error) {
	switch e := Evidence(name); e {
	case EvidenceHash, EvidenceFields, EvidenceFull:
		return e, nil
	}
	return "", fmt.Errorf("%q is not a level of evidence; want hash, fields or full", name)
}

// Header describes a match, and the build that recorded it.
type Header struct {
	Engine         string   `json:"engine"`          // the Name of its Driver
	Rules          int      `json:"rules"`           // the Rules of the Driver that ran it
	Title          string   `json:"title,omitempty"` // for people; never compared
	TicksPerSecond int      `json:"ticksPerSecond"`  // 0 if ticks stand for no set time
	Evidence       Evidence `json:"evidence"`        // "" records as EvidenceFields

	Setup []byte `json:"-"` // what sets this match apart: seed, sides, starting units
	Game  []byte `json:"-"` // what it shares with others: definitions, scripts, the map

	// Definitions is what the recorder's build made of Game, as [DefinitionsOf] gives it.
	// It is optional, and format 1 does not store it.
	Definitions Definitions `json:"-"`

	// Symbols ties the game data to the sources that it was compiled from, in a form of
	// the engine's own. It is optional, and never compared. Only format 2 has it in the JSON.
	Symbols json.RawMessage `json:"symbols,omitempty"`

	// Import is set if the states come from JSON or other text. Setup and each order are
	// then JSON too.
	Import *Import `json:"import,omitempty"`

	// Maker, if not nil, is recorded as the Build in place of this one.
	Maker *Build `json:"-"`

	// Format is that of the file which the header was read from. Recording ignores it.
	Format int `json:"-"`

	// NewRecorder fills these in, whatever they hold.
	Build  Build        `json:"build"`
	Schema state.Schema `json:"schema"`
}

// Import says how a dump was read, so that an engine's states can be read in the same way.
type Import struct {
	TickKey   string `json:"tickKey,omitempty"`
	IDKey     string `json:"idKey,omitempty"`
	OrdersKey string `json:"ordersKey,omitempty"`
	SetupKey  string `json:"setupKey,omitempty"`

	Ignore []string `json:"ignore,omitempty"`
	Only   []string `json:"only,omitempty"`

	LeftOut []string `json:"leftOut,omitempty"` // what else of the dump is not recorded, in words

	// OpeningOrder is a digest of the order of a text's lines above its first tick, or 0.
	OpeningOrder uint64 `json:"openingOrder,omitempty,string"`
}

// Fields returns the fields that the import took from each state.
func (i *Import) Fields() Fields { return Fields{Ignore: i.Ignore, Only: i.Only} }

// hasOwners reports whether the file's sketches have the part by owner.
func (h *Header) hasOwners() bool { return h.Format != 1 }

// Clock gives a tick as time into the match, such as "2:14.03", or "" when the
// header does not say how long a tick is.
func (h *Header) Clock(tick uint32) string {
	if h.TicksPerSecond <= 0 {
		return ""
	}
	hundredths := uint64(tick) * 100 / uint64(h.TicksPerSecond)
	return fmt.Sprintf("%d:%02d.%02d", hundredths/6000, hundredths/100%60, hundredths%100)
}

// MarshalBinary returns the bytes with which a file of this match starts:
// compressed, checksummed and fit to send to a player who joins it. They do not hold
// the Definitions.
func (h *Header) MarshalBinary() ([]byte, error) {
	small := *h
	small.Symbols = nil
	text, err := json.Marshal(&small)
	if err != nil {
		return nil, err
	}
	if len(text) > maxHeaderJSON {
		return nil, fmt.Errorf("the header's title and schema take %d bytes; the limit is %d", len(text), maxHeaderJSON)
	}
	payload := make([]byte, 0, len(text)+len(h.Setup)+len(h.Game)+len(h.Symbols)+4*binary.MaxVarintLen32)
	payload = sized.Append(sized.Append(sized.Append(payload, text), h.Setup), h.Game)
	if len(h.Symbols) > 0 {
		payload = sized.Append(payload, h.Symbols)
	}
	return appendChunk(appendSignature(nil, Format), headerChunk, 0, 0, payload)
}

// UnmarshalBinary reads what [Header.MarshalBinary] wrote, and shares no memory
// with data.
func (h *Header) UnmarshalBinary(data []byte) error {
	end, err := h.read(&chunkFile{file: bytes.NewReader(data), size: int64(len(data))})
	if err == nil && end != int64(len(data)) {
		err = errors.New("more bytes follow it")
	}
	if err != nil {
		return fmt.Errorf("replay header: %w", err)
	}
	h.Format = 0 // a header is the same in every format
	return nil
}

// read reads the start of a file, and returns the offset of what follows.
func (h *Header) read(s *chunkFile) (end int64, err error) {
	format, err := s.signature()
	if err != nil {
		return 0, err
	}
	c, err := s.envelope(signatureSize)
	if err != nil {
		return 0, err
	}
	if c.kind != headerChunk {
		return 0, flawf("the first chunk is not a header")
	}
	payload, err := s.payload(c, nil)
	if err != nil {
		return 0, err
	}
	return c.end(), h.decode(format, payload)
}

func (h *Header) decode(format int, payload []byte) error {
	read := Header{Format: format}
	text, rest, _ := sized.Cut(payload)
	read.Setup, rest, _ = sized.Cut(rest)
	game, rest, ok := sized.Cut(rest)
	read.Game = game
	if ok && len(rest) > 0 {
		read.Symbols, rest, ok = sized.Cut(rest)
	}
	if !ok || len(rest) > 0 {
		return flawf("the header does not have its three or four parts")
	}
	if len(text) > maxHeaderJSON {
		return flawf("the header has %d bytes of JSON, over the limit of %d", len(text), maxHeaderJSON)
	}
	err := json.Unmarshal(text, &read)
	if err == nil && read.Schema != nil { // one that no Recorder has seen has none
		err = read.Schema.Validate()
	}
	if err != nil {
		return flawf("in the header, %w", err)
	}
	*h = read
	return nil
}

// Build identifies a program and the platform that it runs on.
type Build struct {
	Version string `json:"version"` // of the main module, or "devel"
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
	Variant string `json:"variant,omitempty"` // the value of GOAMD64 or its like
}

// version is for a release to set, with
// -ldflags "-X github.com/kbot-replay/kbot-replay/replay.version=v1.2.3".
var version string

// ThisBuild describes the running program.
func ThisBuild() Build {
	b := Build{Version: cmp.Or(version, "devel"), Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	if version == "" && strings.HasPrefix(info.Main.Version, "v") {
		b.Version = info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "GO"+strings.ToUpper(b.Arch) {
			b.Variant = setting.Value
		}
	}
	return b
}

// String gives "v0.3.0 linux/amd64/v3 go1.26.0".
func (b Build) String() string {
	if b == (Build{}) {
		return "an unknown build"
	}
	return b.Version + " " + b.Target()
}

// Target gives the part of the build that its source does not settle, as in "linux/amd64/v3
// go1.26.0". It is "" if that is not known.
func (b Build) Target() string {
	return strings.Trim(strings.Trim(b.OS+"/"+b.Arch+"/"+b.Variant, "/")+" "+b.Go, " ")
}

// TakeFrom fills in what an engine says of itself, for a recording of its run.
func (h *Header) TakeFrom(e Engine) {
	h.Definitions = DefinitionsOf(e)
	if build := CapabilitiesOf(e).Build; build != nil {
		h.Maker = new(build())
	}
}
