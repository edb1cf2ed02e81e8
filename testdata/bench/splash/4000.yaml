ticks: 20
map: {size: [512,512]}
units:
  - {name: a, type: u, at: [100,100], count: 4000}
orders:
  - {tick: 1, kind: attack, units: a, at: [900,900]}
