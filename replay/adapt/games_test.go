package adapt_test

import (
	"github.com/kbot-replay/kbot-replay/replay"
	"github.com/kbot-replay/kbot-replay/replay/adapt"
)

// The release 66f3e87 has recorded 40 ticks of each zoo in testdata, so its types must stay as they are.
type (
	zoo struct {
		Tick    int
		Dice    *dice
		Keepers []*keeper
		Head    *keeper
		Guides  []*guide
		Fed     map[string]struct{}
		Animals []animal
	}
	dice   struct{ State int }
	keeper struct {
		ID    int
		wage  *int
		tasks []float32
		dice  *dice
	}
	guide  struct{ partner *guide }
	animal interface{ live() }
	lion   struct{ hunger, age int }
	parrot struct {
		height float64
		words  []string
	}
)

func (l *lion) live()   { l.hunger, l.age = l.hunger+2, l.age+1 }
func (p *parrot) live() { p.height += 0.5 }

// zooGame returns a game of the kind "plain", "interfaces" or "shared". The fault, if any, strikes at tick 10.
func zooGame(kind string, fault func(*zoo)) adapt.Game[zoo] {
	return adapt.Game[zoo]{
		Name: "zoo",
		New: func([]byte) (*zoo, error) {
			z := &zoo{Dice: new(dice)}
			for id := 50; id > 0; id-- {
				k := &keeper{ID: id, wage: new(id), tasks: []float32{1, 0}, dice: new(dice)}
				if kind == "shared" {
					k.dice = z.Dice
				}
				z.Keepers = append(z.Keepers, k)
			}
			z.Head = z.Keepers[3]
			return z, nil
		},
		Step: func(z *zoo, _ []replay.Order) error {
			z.Tick++
			z.Dice.State++
			if kind == "interfaces" && z.Tick < 10 {
				z.Guides = []*guide{{}, {}}
				z.Guides[1].partner = z.Guides[0]
				z.Fed = map[string]struct{}{"lions": {}}
				z.Animals = append(z.Animals, &lion{}, &lion{age: 3}, &parrot{words: []string{"hello"}})
			}
			for _, a := range z.Animals {
				a.live()
			}
			if z.Tick == 10 && fault != nil {
				fault(z)
			}
			return nil
		},
	}
}

func rollTwice(z *zoo) { z.Dice.State++ }
