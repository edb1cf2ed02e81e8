# Lava, meteors, a wood that spreads, a ridge that blocks sight, bots with handicaps, and
# transports that find their places taken.
ticks: 4200
sight: terrain
sides:
  - {}
  - {bot: true, difficulty: easy}
  - {team: 1, bot: true, difficulty: medium}
map:
  size: [64, 64]
  sea-level: 10
  lava: true
  meteors: {weapon: SmallBlast, radius: 200, density: 3, duration: 4, interval: 10}
  areas:
    - {from: [0, 50], to: [63, 52], height: 200}
    - {from: [44, 24], to: [63, 44], height: 0}
  features:
    - {type: willow, cell: [4, 60]}
    - {type: willow, cell: [10, 58]}
    - {type: willow, cell: [16, 62]}
    - {type: willow, cell: [42, 40]}
units:
  - {name: watcher, type: jackal, at: [500, 740]}
  - {name: hidden, type: depot, side: 1, at: [500, 900]}
  - {name: easy, type: solar, side: 1, at: [700, 950]}
  - {name: medium, type: solar, side: 2, at: [850, 950]}
  - {type: mast, at: [100, 700]}
  - {type: mason, at: [560, 40], count: 49}
  - {name: plane, type: stork, at: [60, 60]}
  - {name: plane2, type: stork, at: [60, 140]}
  - {name: barge, type: dray, at: [100, 260]}
  - {name: barge2, type: dray, at: [100, 540]}
  - {name: a, type: pike, at: [160, 60]}
  - {name: b, type: pike, at: [160, 140]}
  - {name: c, type: pike, at: [180, 260]}
  - {name: d, type: pike, at: [180, 540]}
orders:
  - {tick: 1, kind: load, units: plane, target: a}
  - {tick: 1, kind: load, units: plane2, target: b}
  - {tick: 1, kind: load, units: barge, target: c}
  - {tick: 1, kind: load, units: barge2, target: d}
  - {tick: 2, kind: unload, units: [plane, plane2, barge], at: [704, 184], queued: true} # in the crowd
  - {tick: 2, kind: unload, units: barge2, at: [960, 540], queued: true} # in the lava
expect:
  - {units: [a, b, c], near: [704, 184], within: 300, tick: 1200}
  - {units: d, near: [960, 540], within: 220, tick: 1200}
  - {units: [plane, plane2, barge, barge2], is: idle, tick: 1200}
  - {units: hidden, field: seen, equals: 0, until: 4200}
  - {field: 'side[1].energyIncome', equals: 10, tick: 60}
  - {field: 'side[2].energyIncome', equals: 14, tick: 60}
  - {field: 'world[0].nextFeature', min: 7}
