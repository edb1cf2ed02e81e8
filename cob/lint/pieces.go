package lint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kbot-replay/kbot-replay/cob"
	"github.com/kbot-replay/kbot-replay/cob/callin"
	"github.com/kbot-replay/kbot-replay/cob/internal/op"
	"github.com/kbot-replay/kbot-replay/fixed/words"
)

// maxSearches bounds how many missing pieces of a file are compared with the pieces of a model.
const maxSearches = 256

// pieceUse is the first instruction that uses a piece, and the first that may, by pushing its number.
type pieceUse struct{ sure, possible *instruction }

func (c *checker) findPieceUses() []pieceUse {
	uses := make([]pieceUse, len(c.file.Pieces))
	for _, in := range c.live {
		switch {
		case in.piece:
			uses[in.arg].sure = cmp.Or(uses[in.arg].sure, in)
		case in.op == op.Push && in.arg >= 0 && in.arg < len(uses):
			uses[in.arg].possible = cmp.Or(uses[in.arg].possible, in)
		case c.answersPiece(in) && int(in.top.n) < len(uses):
			uses[in.top.n].sure = cmp.Or(uses[in.top.n].sure, in)
		}
	}
	return uses
}

// answersPiece reports whether an instruction gives a piece as the answer to a query. It leaves out piece 0, since
// authors write that number for no piece at all.
func (c *checker) answersPiece(in *instruction) bool {
	return in.op == op.PopLocal && in.arg == 0 && in.top.literal && in.top.n > 0 &&
		in.script != none && c.asksForPiece(c.roles[in.script].duty)
}

// asksForPiece reports whether a call-in answers with a piece in its first local.
func (c *checker) asksForPiece(d duty) bool {
	switch d.unit {
	case callin.QueryNanoPiece.Name(), callin.QueryBuildInfo.Name(), callin.QueryTransport.Name(),
		callin.QueryLandingPad.Name():
		return true
	case callin.SweetSpot.Name():
		return c.game.Profile == cob.Original
	}
	return d.weapon == callin.Query || d.weapon == callin.AimFrom
}

// model is a model of the file's units.
type model struct {
	name  string
	has   map[string]bool
	spare []string // its pieces that the file does not declare
}

func (c *checker) findModels() (models []model) {
	declared, seen := map[string]bool{}, map[string]bool{"": true}
	for _, name := range c.file.Pieces {
		declared[strings.ToLower(name)] = true
	}
	for _, u := range c.game.Units {
		if seen[u.Model] {
			continue
		}
		seen[u.Model] = true
		m := model{name: u.Model, has: map[string]bool{}}
		for _, name := range u.Pieces {
			m.has[name] = true
			if !declared[name] {
				m.spare = append(m.spare, name)
			}
		}
		models = append(models, m)
	}
	return models
}

// checkPieces reports a piece that is used and that no model has. A piece that only some models have is taken for
// an option, and one with no sure use for a leftover, unless a model has a spare piece of nearly that name.
func (c *checker) checkPieces() {
	models, searches := c.findModels(), 0
	for piece, use := range c.findPieceUses() {
		name := strings.ToLower(c.file.Pieces[piece])
		lacking := slices.DeleteFunc(slices.Clone(models), func(m model) bool { return m.has[name] })
		if len(lacking) == 0 || use == (pieceUse{}) || c.full(MissingPiece) {
			continue
		}
		m, advice := lacking[0], ""
		for i := 0; i < len(lacking) && advice == "" && searches < maxSearches; i++ {
			searches++
			m, advice = lacking[i], words.Suggest(name, lacking[i].spare)
		}
		if advice == "" && use.sure != nil && len(lacking) == len(models) {
			advice = m.otherAdvice()
		}
		if advice != "" {
			c.reportPiece(piece, use, m, advice)
		}
	}
}

// otherAdvice is for a piece whose name is like none of the model's.
func (m model) otherAdvice() string {
	const listed = 4
	if len(m.spare) == 0 {
		return "; add it to the model, or take it out of the script"
	}
	quoted := make([]string, len(m.spare))
	for i, name := range m.spare {
		quoted[i] = strconv.Quote(name)
	}
	return "; add it to the model, or use a piece that the script does not declare yet: " + words.Some(quoted, listed)
}

func (c *checker) reportPiece(piece int, use pieceUse, m model, advice string) {
	var at cob.Position
	if piece < len(c.debug.Pieces) {
		at = c.debug.Pieces[piece]
	}
	if use.sure != nil && at.Line > 0 {
		advice = ", for " + c.cite(use.sure) + advice
	}
	c.reportAt(MissingPiece, cmp.Or(use.sure, use.possible).pc, at, "the model %q has no piece %q%s",
		m.name, c.file.Pieces[piece], advice)
}
