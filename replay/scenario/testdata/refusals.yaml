# Orders that the rules refuse, and orders that units take and then give up. The
# comment on each is the reason that is reported.
ticks: 600
unit-limit: 18
map:
  size: [144, 128]
  sea-level: 20
  areas:
    - {from: [100, 0], height: 0}
    - {from: [30, 60], to: [32, 62], void: true}
  features:
    - {type: rock, cell: [10, 40]}
    - {type: vent, cell: [16, 40]}
units:
  - {name: tank, type: jackal, at: [200, 200]}
  - {name: plant, type: foundry, at: [400, 200]}
  - {name: plane, type: stork, at: [600, 200]}
  - {name: gone, type: pike, at: [700, 200]}
  - {name: sexton, type: sexton, at: [300, 500]}
  - {name: sub, type: moray, at: [1900, 200]}
  - {name: mason, type: mason, at: [100, 540]}
  - {name: mason2, type: mason, at: [420, 980]}
  - {name: mason3, type: mason, at: [1500, 900]}
  - {name: mason4, type: mason, at: [1540, 1200]}
  - {name: mason5, type: mason, at: [700, 1500]}
  - {name: mason6, type: mason, at: [200, 1800]}
  - {name: chief, type: marshal, at: [1000, 700]}
  - {name: lifter, type: stork, at: [1200, 300]}
  - {name: latecomer, type: stork, at: [1200, 1500]}
  - {name: cargo, type: pike, at: [1260, 300]}
  - {name: squatter, type: mason, side: 1, at: [808, 1512]}
  - {name: prize, type: mason, side: 1, at: [1000, 1000]}
orders:
  - {tick: 1, kind: remove, units: gone}
  - {tick: 1, kind: stance, units: chief, move: hold, fire: hold}
  - {tick: 2, kind: stop, units: gone} # there is no such unit
  - {tick: 2, kind: attack, units: tank, target: gone} # the target is no other living unit
  - {tick: 2, kind: cloak, units: tank} # it cannot cloak
  - {tick: 2, kind: activate, units: tank} # it cannot be switched
  - {tick: 2, kind: stockpile, units: tank} # it has no stockpile weapon
  - {tick: 2, kind: fire, units: tank, slot: 1, at: [200, 100]} # it has no such weapon
  - {tick: 2, kind: kamikaze, units: tank, at: [200, 100]} # it is not a kamikaze
  - {tick: 2, kind: guard, units: tank, target: prize} # the target is not an ally
  - {tick: 2, kind: build, units: plant, type: stork} # that type is not on its build menu
  - {tick: 2, kind: unbuild, units: plant, type: pike} # it has none of that type queued
  - {tick: 2, kind: load, units: plane, target: plant} # the target cannot be carried
  - {tick: 2, kind: reclaim, units: mason, at: [900, 100]} # there is no feature there
  - {tick: 2, kind: reclaim, units: mason, at: [264, 648]} # the feature cannot be reclaimed
  - {tick: 2, kind: resurrect, units: sexton, at: [176, 656]} # the feature is not a wreck

  - {tick: 3, kind: attack, units: tank, target: sub} # no weapon can hit the target
  - {tick: 3, kind: build, units: mason, type: solar, at: [168, 664]} # the site is unsuitable
  - {tick: 3, kind: build, units: mason2, type: solar, at: [504, 984]} # the site is unsuitable
  - {tick: 3, kind: build, units: mason3, type: tidemill, at: [1952, 896]} # it cannot get there
  - {tick: 3, kind: build, units: mason4, type: solar, at: [1640, 1208]} # the site is unsuitable
  - {tick: 3, kind: build, units: mason5, type: solar, at: [808, 1512]} # units stay on the site
  - {tick: 3, kind: load, units: lifter, target: cargo}
  - {tick: 3, kind: load, units: latecomer, target: cargo} # the target is aloft, submerged, carried or laden
  - {tick: 3, kind: unload, units: lifter, at: [2250, 600], queued: true} # there is no room for the cargo there

  - {tick: 400, kind: spawn, type: pike, at: [100, 100]}
  - {tick: 400, kind: spawn, type: pike, at: [140, 100]}
  - {tick: 400, kind: spawn, type: pike, at: [180, 100]}
  - {tick: 401, kind: spawn, type: pike, at: [220, 100]} # the unit limit is reached
  - {tick: 401, kind: capture, units: chief, target: prize} # the unit limit is reached
  - {tick: 401, kind: build, units: mason6, type: solar, at: [296, 1800]} # the unit limit is reached
  - {tick: 401, kind: build, units: plant, type: pike}
