package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/lockstep"
	"github.com/kbot-replay/kbot-replay/replay/scenario"
	"github.com/kbot-replay/kbot-replay/replay/wire"
	"github.com/kbot-replay/kbot-replay/sim"
)

// player gives a client the orders that join's flags ask for.
type player struct {
	c      *cli.Context
	stop   context.CancelCauseFunc
	client *lockstep.Client
	file   []byte // of --scenario

	joined bool
	bot    *scenario.Bot
	script func(*sim.World, lockstep.Place) []order.Order
}

func newPlayer(c *cli.Context, stop context.CancelCauseFunc) (p *player, err error) {
	p = &player{c: c, stop: stop}
	if c.IsSet("scenario") {
		p.file, err = readScenario(c.String("scenario"))
	}
	return p, err
}

// play is the client's [lockstep.ClientOptions.Play]. Unless a bot plays, it warns of rejected orders.
func (p *player) play(w *sim.World, place lockstep.Place) (orders []order.Order) {
	if !p.joined {
		p.joined = true
		if err := p.begin(w, place); err != nil {
			p.stop(err)
		}
	}
	if p.script != nil {
		orders = p.script(w, place)
	}
	if p.bot != nil {
		return append(orders, p.bot.Orders(w)...)
	}
	for _, e := range w.Events() {
		if u, alive := w.Unit(e.Unit); e.Kind == sim.Rejected && alive && int(u.Side) == place.Side {
			warnf(p.c, "tick %d: %v", w.Tick(), e)
		}
	}
	return orders
}

// begin starts the sources of orders, once the client knows its side.
func (p *player) begin(w *sim.World, place lockstep.Place) error {
	c := p.c
	hasOrders := c.IsSet("scenario") || c.Bool("stdin")
	needsSeat := hasOrders || c.Bool("bot")
	switch {
	case needsSeat && place.Side < 0 && c.IsSet("token"):
		return errors.New("the token is for spectators or every seat is taken, " +
			"so there is no side to give the orders to")
	case needsSeat && place.Side < 0:
		return errors.New("every seat is taken, so there is no side to give the orders to")
	case place.Side < 0:
		fmt.Fprintf(c.App.ErrWriter, "spectating from tick %d\n", w.Tick())
		return nil
	}
	fmt.Fprintf(c.App.ErrWriter, "playing side %d from tick %d\n", place.Side, w.Tick())
	if c.Bool("bot") || !hasOrders {
		p.bot = scenario.NewBot(uint8(place.Side))
	}
	if c.Bool("stdin") {
		go p.readOrders()
	}
	if !c.IsSet("scenario") {
		return nil
	}
	s, err := scenario.Parse(c.String("scenario"), p.file, scenario.Options{Game: w.Game()})
	if err == nil {
		p.script = lockstep.Script(s.Orders)
	}
	return err
}

// readOrders gives the orders on standard input. It only warns of a bad line, since a typing error must
// not cost the seat.
func (p *player) readOrders() {
	lines := bufio.NewScanner(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, wire.MaxClientMessage)
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var o order.Order
		err := json.Unmarshal(lines.Bytes(), &o)
		if err == nil {
			err = p.client.Order(o)
		}
		if err != nil {
			warnf(p.c, "standard input:%d: %v", n, err)
		}
	}
	if err := lines.Err(); err != nil {
		p.stop(fmt.Errorf("standard input: %w; a line may have %d bytes", err, wire.MaxClientMessage))
	}
}
