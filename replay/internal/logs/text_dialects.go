package logs

import (
	"regexp"
	"slices"
	"strings"
)

// dialect describes the text log of one known game.
type dialect struct {
	signature     *regexp.Regexp // matches the head of such a log
	tickKeys      []string       // the likeliest first
	tickPattern   *regexp.Regexp // as for --tick-pattern
	leftOut       []string       // prefixes of lines about the player or the file, which are not compared
	optional      []string       // prefixes of lines that only some machines write; only these can be chatter
	firstTickOnly []string       // members that only the first tick has, which move to the opening
	singleState   bool           // a file holds one state
	title         []string       // prefixes of the title lines
	localType     string         // the type of the rows that the game's own hash leaves out, or ""

	// add parses a line that is not blank, and adds at least one item. It is nil for free text.
	add func(o *outline, text string, line int)
}

var plainText dialect

var dialects = []*dialect{
	{ // OpenRA: OpenRA.Game/Network/SyncReport.cs
		signature: regexp.MustCompile(`(?m)^Sync for net frame \d+ -`),
		tickKeys:  []string{"Sync for net frame"},
		leftOut: []string{
			"Player:", "Player is host.", "Sync Report System Info:", "Out of sync frame:", "Recorded frames:",
		},
		title: []string{"Game ID:"}, // the name of the mod is translated
		add:   addOpenRA,
	},
	{ // Recoil and Spring: rts/System/Sync/DumpState.cpp
		signature:     regexp.MustCompile(`(?m)^frame: \d+, seed: \d+\r?\n(\t|$)`),
		tickKeys:      []string{"frame"},
		leftOut:       []string{"minFrame:", "maxFrame:", "randSeed:"},
		title:         []string{"genState:"}, // the state of the generator when the dump began
		firstTickOnly: []string{"math constants", "mapCheckSum", "modCheckSum", "loaded models"},
		add:           addRecoil,
	},
	{ // 0 A.D.: source/simulation2/system/ComponentManagerSerialization.cpp
		signature:   regexp.MustCompile(`(?m)^rng: ".*"\r?\nentities:`),
		tickKeys:    []string{"sim turn", "net client turn"},
		singleState: true,
		leftOut:     []string{"oos turn:", "dump turn:"},
		localType:   "local",
		add:         addPlain,
	},
	{ // OpenTTD: the calls of Debug(desync, …) in src/network/network.cpp and src/command.cpp
		signature:   regexp.MustCompile(`(?m)(?:^|\] )(?:sync|cmd): [0-9a-f]{8}; [0-9a-f]{2}; `),
		tickPattern: regexp.MustCompile(`^(?:sync|cmdf?): (?P<hex>[0-9a-f]{8});`),
		leftOut:     []string{"save:", "load:", "msg:", "client:"},
		optional:    []string{"sync:"}, // only the server writes those
	},
	{ // Warzone 2100: lib/netplay/sync_debug.cpp
		signature: regexp.MustCompile(`(?m)^=+ BEGIN gameTime=\d+,`),
		tickKeys:  []string{"gameTime"},
		leftOut:   []string{"[BT]"}, // a backtrace, which the game's own checksum leaves out too
	},
}

func dialectOf(head string) *dialect {
	for _, d := range dialects {
		if d.signature.MatchString(head) {
			return d
		}
	}
	return &plainText
}

// matchingPrefix returns the first of some prefixes that a line starts with, after any spaces, or "".
func matchingPrefix(line string, starts []string) string {
	for _, start := range starts {
		if strings.HasPrefix(strings.TrimLeft(line, " "), start) {
			return start
		}
	}
	return ""
}

func addPlain(o *outline, text string, line int) {
	indent, content := indentOf(text)
	o.addLine(indent, content, line)
}

var (
	// An actor's id, its type, its owner, whose name may have spaces, a trait and its hash.
	openRATrait  = regexp.MustCompile(`^\t (\d+) (\S+) (.*) (\S+) \((-?\d+)\)$`)
	openRAEffect = regexp.MustCompile(`^\t (\S+) \((-?\d+)\)$`)
)

// addOpenRA collects an actor's traits in one row. The value of a trait is its hash.
func addOpenRA(o *outline, text string, line int) {
	indent, _ := indentOf(text)
	if effect := openRAEffect.FindStringSubmatch(text); effect != nil {
		o.addRow(indent-1, "", line)
		o.addMember(indent, effect[1], effect[2], line)
		return
	}
	trait := openRATrait.FindStringSubmatch(text)
	if trait == nil {
		addPlain(o, text, line)
		return
	}
	if o.lastAt(indent-1) != trait[1] {
		o.addRow(indent-1, trait[1], line)
		o.addMember(indent, "type", trait[2], line)
		o.addMember(indent, "owner", trait[3], line)
	}
	o.addMember(indent, trait[4], trait[5], line)
}

// lastAt returns the key of the last item that is indented no further than indent.
func (o *outline) lastAt(indent int) string {
	for _, it := range slices.Backward(o.items) {
		if it.indent <= indent {
			return it.Key
		}
	}
	return ""
}

// recoilPair finds the start of a further "key: value" on a line.
var recoilPair = regexp.MustCompile(`(?:, |\t+)([A-Za-z|]+:)`)

// addRecoil counts only tabs as indentation. Recoil does not indent the rows of some lists, so each such row is
// added half a level further out.
func addRecoil(o *outline, text string, line int) {
	content := strings.TrimLeft(text, "\t")
	indent := 2 * (len(text) - len(content))
	content = strings.TrimSpace(content)
	if value, is := strings.CutPrefix(content, "inBuildStance "); is && len(o.items) > 0 {
		o.addMember(indent, "inBuildStance", value, line)
		slices.Reverse(o.items[len(o.items)-2:]) // Recoil writes it between the count of pieces and the pieces
		return
	}
	switch key, value, _ := splitLine(content); {
	case key == "commandID": // the kind of command, so it is not unique
		o.addRow(indent-1, "", line)
	case key == "name" || key == "id" || strings.HasSuffix(key, "ID") && indent > 0:
		o.addRow(indent-1, firstWord(value), line)
		o.addMember(leafIndent, key, value, line)
		return
	}
	for strings.ContainsAny(content, ",\t") {
		at := recoilPair.FindStringSubmatchIndex(content)
		if at == nil {
			break
		}
		o.addLine(indent, content[:at[0]], line)
		content = content[at[2]:]
	}
	o.addLine(indent, content, line)
}
