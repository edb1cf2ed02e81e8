# The match in the replays beside this file. They are never recorded again.
seed: 1
ticks: 30
map:
  size: [64, 64]
units:
  - {name: scout, type: jackal, at: [100, 100]}
  - {name: pair, type: jackal, at: [300, 800], count: 2}
  - {name: foe, type: jackal, side: 1, at: [420, 800]}
orders:
  - {tick: 1, kind: patrol, units: scout, at: [500, 100]}
  - {tick: 2, kind: attack, units: pair, target: foe}
