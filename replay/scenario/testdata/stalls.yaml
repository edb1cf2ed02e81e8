# Orders that get nowhere. The comment on each is the reason with which it is given up.
ticks: 3300
map:
  size: [128, 128]
  sea-level: 20
  areas:
    - {from: [100, 0], height: 0}
    - {from: [60, 60], to: [66, 72], height: 200}
sides:
  - {energy: 100000}
  - {}
  - {team: 0, metal: 5, energy: 0}
units:
  - {name: walker, type: pike, at: [1500, 200]}
  - {name: landlubber, type: pike, at: [1500, 500]}
  - {name: tower, type: sentry, at: [200, 200]}
  - {name: silo, type: silo, at: [200, 500]}
  - {name: pauper, type: sentry, side: 2, at: [200, 900]}
  - {name: plant, type: foundry, side: 2, at: [300, 1500]}
  - {name: blind, type: sentry, at: [900, 1056]}
  - {name: hidden, type: depot, side: 1, at: [1128, 1056]}
  - {name: far, type: depot, side: 1, at: [1000, 1800]}
orders:
  - {tick: 1, kind: move, units: walker, at: [1950, 200]} # it cannot get there
  - {tick: 1, kind: attack, units: landlubber, at: [2000, 500]} # it cannot get there
  - {tick: 1, kind: attack, units: tower, target: far} # the target is out of its range
  - {tick: 1, kind: attack, units: silo, target: far} # it has no round in stock
  - {tick: 1, kind: attack, units: pauper, at: [300, 900]} # its side cannot pay for a shot
  - {tick: 1, kind: build, units: plant, type: bison} # its side has no energy coming in
  - {tick: 1, kind: attack, units: blind, target: hidden} # its shots miss, or something stops them
