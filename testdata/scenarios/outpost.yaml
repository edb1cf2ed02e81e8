# A commander sets up an outpost on a shelf above the sea.
ticks: 1200
map:
  size: [64, 64]
  sea-level: 20
  wind: [500, 2500]
  areas:
    - from: [0, 0]
      to: [47, 63]
      height: 30
    - from: [9, 9]
      to: [11, 11]
      metal: 180
  features:
    - type: rock
      cell: [24, 10]
sides:
  - metal: 800
    energy: 2000
units:
  - name: chief
    type: marshal
    at: [256, 256]
orders:
  - tick: 1
    kind: build
    units: chief
    type: extractor
    at: [168, 168]
  - tick: 1
    kind: build
    units: chief
    type: foundry
    at: [256, 400]
    queued: true
  - tick: 1
    kind: reclaim
    units: chief
    at: [400, 176]
    queued: true
  # The foundry is the third unit to appear, so its id is 3.
  - tick: 700
    kind: build
    units: 3
    type: pike
    count: 2
