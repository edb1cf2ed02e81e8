package lockstep

import (
	"crypto/subtle"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/wire"
)

// This file decides who may join, before any match is opened for them.

const noSeatForToken = "a seat needs its token, and no seat has that one"

func (o *HostOptions) checkAccess() error {
	tokens := slices.Sorted(slices.Values(o.Tokens))
	isInvalid := func(token string) bool { return token == "" || len(token) > maxName }
	switch {
	case slices.ContainsFunc(tokens, isInvalid) || len(slices.Compact(tokens)) < len(o.Tokens):
		return fmt.Errorf("each seat needs a token of its own, of 1 to %d bytes", maxName)
	case len(o.SpectatorToken) > maxName || slices.Contains(o.Tokens, o.SpectatorToken):
		return fmt.Errorf("the spectators need a token of their own, of 1 to %d bytes", maxName)
	case o.MatchesPerClient < 0:
		return fmt.Errorf("a limit of %d matches for one client is out of range; want at least 1", o.MatchesPerClient)
	}
	return nil
}

func (o *HostOptions) hasTokens() bool { return len(o.Tokens) > 0 || o.SpectatorToken != "" }

// MayListenOn reports whether a host with these options answers on a local address. Beyond
// loopback, it needs tokens or Public.
func (o *HostOptions) MayListenOn(local net.Addr) bool {
	tcp, isTCP := local.(*net.TCPAddr)
	return o.Public || o.hasTokens() || !isTCP || tcp.IP.IsLoopback()
}

func sameToken(given, want string) bool {
	return given != "" && subtle.ConstantTimeCompare([]byte(given), []byte(want)) == 1
}

func (h *Host) isSeatToken(token string) bool {
	return slices.ContainsFunc(h.options.Tokens, func(want string) bool { return sameToken(token, want) })
}

func (h *Host) isSpectatorToken(token string) bool { return sameToken(token, h.options.SpectatorToken) }

// admits reports whether a token lets its holder see anything.
func (h *Host) admits(token string) bool {
	return h.options.Public || !h.options.hasTokens() || h.isSeatToken(token) || h.isSpectatorToken(token)
}

// checkJoin refuses the joins that are invalid on any host.
func checkJoin(id string, join *wire.Join) *wire.Error {
	// These characters would let a name pose as other text in a log or a report.
	misleads := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	switch {
	case len(id) > maxName || len(join.PlayerToken) > maxName:
		return wire.Limited.Errorf("a match id or a token may have at most %d bytes", maxName)
	case len(join.Claims) > maxJoinClaims:
		return wire.Limited.Errorf("the join has %d claims; the limit is %d", len(join.Claims), maxJoinClaims)
	case utf8.RuneCountInString(join.Name) > maxPlayerName:
		return wire.Limited.Errorf("a name may have at most %d characters", maxPlayerName)
	case strings.ContainsFunc(join.Name, misleads):
		return wire.Malformed.Errorf("a name must be one line, with no control characters")
	case !slices.Contains([]wire.Role{wire.Player, wire.Spectator, wire.Observer}, join.Role):
		return wire.Malformed.Errorf(`there is no role %.40q; use "spectator" or "observer", or none to play`,
			join.Role)
	case join.Slot != nil && join.Role != wire.Player:
		return wire.Malformed.Errorf("the role %s takes no seat; ask for either that role or seat %d",
			join.Role, *join.Slot)
	case join.Format != 0 && join.Format < replay.Format:
		return wire.Forbidden.Errorf("the host writes replay format %d, and this client reads only up to format %d; "+
			"upgrade the client to the host's version, %s", replay.Format, join.Format, replay.ThisBuild().Version)
	}
	return nil
}

// authorise refuses the joins that no match of this host would accept.
func (h *Host) authorise(join *wire.Join) *wire.Error {
	token, wanted := join.PlayerToken, wantedSeat(join)
	switch {
	case !h.admits(token):
		return wire.Forbidden.Errorf("this host is private; give the token of a seat, or that for spectators")
	case h.playback != nil && join.Role != wire.Observer:
		return wire.Forbidden.Errorf("this host plays a recording back, and takes only observers; use watch")
	case h.options.NoObservers && join.Role == wire.Observer:
		return wire.Forbidden.Errorf("this host takes no observers")
	case join.Role == wire.Player && len(h.options.Tokens) > 0 && !h.isSeatToken(token) && !h.isSpectatorToken(token):
		return wire.Forbidden.Errorf(noSeatForToken)
	case wanted != nil && h.isSpectatorToken(token):
		return wire.Forbidden.Errorf("that token is for spectators, and cannot take seat %d", *wanted)
	}
	return nil
}

// networkOf returns what counts as one client, given a request's remote address: an IPv4 address, or
// the /64 of an IPv6 address, since one site can use any address in that. All other addresses count as one.
func networkOf(remote string) netip.Prefix {
	from, _ := netip.ParseAddrPort(remote)
	address := from.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}

// openedBy counts the running matches that a client has opened. The caller holds the host's lock.
func (h *Host) openedBy(client netip.Prefix) int {
	return count(slices.Collect(maps.Values(h.byRun)), func(m *match) bool { return m.opener == client })
}
