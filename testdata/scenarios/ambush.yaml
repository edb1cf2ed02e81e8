# Four tanks drive past a tower and into an ambush.
seed: 7
ticks: 900
victory: annihilation
map:
  size: [96, 64]
units:
  - {name: column, type: jackal, at: [200, 480], heading: 270, count: 4}
  - {name: tower, type: sentry, side: 1, at: [800, 320]}
  - {name: raiders, type: pike, side: 1, at: [1000, 760], count: 2}
orders:
  - {tick: 1, kind: move, units: column, at: [720.5, 500]}
  - {tick: 200, kind: patrol, units: raiders, at: [640, 520]}
  - {tick: 300, kind: attack, units: column, target: tower}
expect:
  - {by: 600, units: tower, is: dead}
  - {tick: 290, units: column, near: [560, 480], within: 160}
  - {until: 100, units: column, field: health, min: 600}
  - {type: jackal, side: 0, min: 1}
