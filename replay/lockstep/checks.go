package lockstep

// This file records which of each client's ticks the host has compared, for the checks in the result.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// forgottenClients is the name under which a match sums up its oldest visits, once it has too many.
const forgottenClients = "earlier clients"

// visit is one client's time in a match, from its join to its leave, across any reconnects.
type visit struct {
	client string // the host's name for it, which the next holder of its seat will have too
	name   string // the name that the client gave itself
	token  string

	account  replay.Account
	first    uint32  // the tick at which it joined
	next     uint32  // the first tick that is not yet in the account
	compared *uint32 // the last tick for which it has sent a hash
	differs  *uint32 // the first tick whose hash was not the host's
}

// compare enters a hash that the client has sent. The ticks since its previous hash are excused, if
// there are fewer than maxHashInterval of them.
func (v *visit) compare(tick uint32, isEqual bool) {
	v.compared = &tick
	if !isEqual {
		v.account.Differ()
		if v.differs == nil {
			v.differs = &tick
		}
	}
	if tick < v.next {
		return
	}
	gap := int64(tick - v.next)
	v.expectThrough(tick)
	if gap < maxHashInterval {
		v.account.Excuse(gap)
	}
	if isEqual {
		v.account.Prove(1)
	}
}

// expectThrough makes the account expect every tick up to the given one.
func (v *visit) expectThrough(tick uint32) {
	v.account.Expect(int64(tick) + 1 - int64(v.next))
	v.next = tick + 1
}

// resync notes that the client takes the host's state of a tick, in place of running up to it.
func (v *visit) resync(tick uint32) {
	if tick >= v.next {
		v.account.Doubt(errors.New("it took a snapshot in place of ticks that had not been compared"))
		v.expectThrough(tick)
	}
}

func (v *visit) hasConfirmed(tick uint32) bool { return v.compared != nil && *v.compared == tick }

// finalAccount returns the account as it stands if the match ends at a tick.
func (v *visit) finalAccount(last uint32) replay.Account {
	account, rest := v.account, int64(last)+1-int64(v.next)
	account.Expect(rest)
	account.Outlast(rest)
	return account
}

// check returns the visit's entry in the result.
func (v *visit) check(last uint32) wire.Check {
	account := v.finalAccount(last)
	c := wire.Check{
		Client: v.client, Name: v.name, Result: string(account.Result()),
		First: v.first, Hashes: account.Proved(), Tick: v.differs,
	}
	if err := account.Err(); err != nil {
		c.Reason = err.Error()
	} else if account.Result() == replay.Prefix {
		c.Reason = fmt.Sprintf("it sent no hash after tick %d", v.next-1)
	}
	return c
}

// visitOf returns the latest visit of a client, or nil.
func (m *match) visitOf(client, token string) *visit {
	for _, v := range slices.Backward(m.visits) {
		if v.client == client && v.token == token {
			return v
		}
	}
	return nil
}

// beginVisit gives a player or spectator its visit. One that resumes gets the visit that it had.
func (m *match) beginVisit(p *member, join *wire.Join) {
	first := m.world.Tick()
	if join.Resume != nil {
		first = min(first, join.Resume.Tick)
		p.visit = m.visitOf(p.name, join.PlayerToken)
	}
	if p.visit != nil {
		return
	}
	p.visit = &visit{client: p.name, name: m.names[p.name], token: join.PlayerToken, first: first, next: first}
	m.visits = append(m.visits, p.visit)
	if len(m.visits) > m.host.limits.visits {
		m.forgetVisit(p.visit)
	}
}

// forgetVisit moves the oldest visit whose client has gone into the sum of the forgotten ones. The newest
// visit has no member yet, and is kept.
func (m *match) forgetVisit(newest *visit) {
	i := slices.IndexFunc(m.visits, func(v *visit) bool {
		return v != newest && !slices.ContainsFunc(m.members, func(p *member) bool { return p.visit == v })
	})
	if i < 0 {
		return
	}
	if m.forgotten == nil {
		m.forgotten = &visit{client: forgottenClients}
		m.forgotten.account.Doubt(fmt.Errorf("the host lists only %d clients", m.host.limits.visits))
	}
	m.forgotten.account.Add(m.visits[i].account)
	m.visits = slices.Delete(m.visits, i, i+1)
}

// judgeClients fills in what a result says of the clients. A seat that has had several holders is
// judged by the worst of them.
func (m *match) judgeClients(r *wire.Result) {
	visits := m.visits
	if m.forgotten != nil {
		visits = append([]*visit{m.forgotten}, visits...)
	}
	accounts := map[string]*replay.Account{}
	r.Names = map[string]string{}
	for _, v := range visits {
		accounts[v.client] = cmp.Or(accounts[v.client], new(replay.Account))
		sum, own := accounts[v.client], v.finalAccount(r.Tick)
		sum.Add(own)
		if own.Result() == sum.Result() {
			r.Names[v.client] = v.name
		}
		r.Checks = append(r.Checks, v.check(r.Tick))
	}
	maps.DeleteFunc(r.Names, func(_, name string) bool { return name == "" })
	r.Agreed, r.Disagreed, r.Silent = []string{}, []string{}, []string{} // never null in JSON
	for _, client := range slices.Sorted(maps.Keys(accounts)) {
		switch accounts[client].Result() {
		case replay.Same:
			r.Agreed = append(r.Agreed, client)
		case replay.Diverged:
			r.Disagreed = append(r.Disagreed, client)
		default:
			r.Silent = append(r.Silent, client)
		}
	}
}
