package scenario

import (
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/order"
	"github.com/kbot-replay/kbot-replay/replay/kbot"
	"github.com/kbot-replay/kbot-replay/replay/scenario/internal/bot"
	"github.com/kbot-replay/kbot-replay/sim"
)

// BotFunc is a bot of the user's own, for one side of one match. It is called once a tick, must not
// change the world, and returns orders with a seat's authority; see [order.Order.Authorise]. On a host it
// plays only while its seat is free, and its orders wait for the input delay.
type BotFunc func(w *sim.World) []order.Order

// Given is an order and its source.
type Given struct {
	Order order.Order
	From  string // a file and line, "a bot", "the bot of side 1" or "the referee"
}

// Rejection says that the order was rejected, and why.
func (g Given) Rejection(reason string) string {
	return fmt.Sprintf("%s: %v order rejected: %s", g.From, g.Order.Kind, reason)
}

func givenBy(from string, orders []order.Order) (all []Given) {
	for _, o := range orders {
		all = append(all, Given{o, from})
	}
	return all
}

func ordersOf(all []Given) (orders []order.Order) {
	for i := range all {
		orders = append(orders, all[i].Order)
	}
	return orders
}

// Player gives the orders of one match of a scenario: those of its script, its bots, its triggers and its
// referee. [Player.Orders] gives them all. A host asks for each kind in turn, since it delays some.
type Player struct {
	// OnRefused, if not nil, is told of each order that a user's bot may not give. That order is left out.
	OnRefused func(message string)

	scenario *Scenario
	minds    [sim.MaxSides]*bot.Mind // of the sides that the built-in bot plays
	ownBots  [sim.MaxSides]BotFunc
	triggers triggerRun
	referee  kbot.Referee
}

// Player returns a player with bots, triggers and a referee of its own.
func (s *Scenario) Player() *Player {
	p := &Player{scenario: s, triggers: newTriggerRun(s)}
	atlas := new(bot.Atlas)
	for _, side := range s.Bots {
		if s.NewBot != nil {
			p.ownBots[side] = s.NewBot(side)
		}
		if p.ownBots[side] == nil {
			p.minds[side] = bot.New(side, atlas)
		}
	}
	if s.NewReferee != nil {
		p.referee = s.NewReferee()
	}
	return p
}

// Orders returns the orders for w's next step: the scripted ones, each bot's, the triggers' and the
// referee's. Call it once for each step. The caller may keep the orders, but must not change them.
// If a referee, a trigger or a user's bot fails, Orders panics with the [*kbot.Fault].
func (p *Player) Orders(w *sim.World) []order.Order {
	all, err := p.all(w, w.Tick()+1)
	if err != nil {
		panic(err)
	}
	return ordersOf(all)
}

func (p *Player) all(w *sim.World, tick uint32) ([]Given, error) {
	all := p.Scripted(tick)
	for _, side := range p.scenario.Bots {
		played, err := p.OfBot(w, side)
		if err != nil {
			return nil, err
		}
		all = append(all, played...)
	}
	ruled, err := p.Refereed(w)
	return append(all, ruled...), err
}

// Scripted returns the scenario's orders for a tick.
func (p *Player) Scripted(tick uint32) []Given {
	s := p.scenario
	all := givenBy(s.Name, s.Orders[tick])
	for i := range min(len(all), len(s.lines[tick])) {
		all[i].From = s.atLine(s.lines[tick][i])
	}
	return all
}

// OfBot returns the orders of a side's bot, if it has one. The error is a [*kbot.Fault].
func (p *Player) OfBot(w *sim.World, side uint8) ([]Given, error) {
	switch {
	case p.minds[side] != nil:
		return givenBy("a bot", p.minds[side].Think(w)), nil
	case p.ownBots[side] == nil:
		return nil, nil
	}
	who := fmt.Sprint("the bot of side ", side)
	orders, err := kbot.Ask(who, p.ownBots[side], w)
	return slices.DeleteFunc(givenBy(who, orders), func(g Given) bool {
		refusal := g.Order.Authorise(int(side), func(id uint32) int { return ownerFor(w, side, id) })
		if refusal != nil && p.OnRefused != nil {
			p.OnRefused(g.Rejection(refusal.Error()))
		}
		return refusal != nil
	}), err
}

// ownerFor returns the side of a unit, or -1 for an id that no unit has had yet. A dead unit counts as
// the asker's own, so that the rest of its group still gets the order.
func ownerFor(w *sim.World, asker uint8, id uint32) int {
	if u, alive := w.Unit(id); alive {
		return int(u.Side)
	}
	if hasAppeared(w, id) {
		return int(asker)
	}
	return -1
}

// Refereed returns the orders of the triggers and then of the referee, for w's next step. The error is a
// [*kbot.Fault].
func (p *Player) Refereed(w *sim.World) ([]Given, error) {
	fired, err := p.triggers.orders(w)
	if err != nil || p.referee == nil {
		return fired, err
	}
	const who = "the referee"
	orders, err := kbot.Ask(who, p.referee, w)
	return append(fired, givenBy(who, orders)...), err
}
