# A commander clears a tree away, and then walks over the place where it stood.
ticks: 900
map:
  size: [48, 48]
  features:
    - {type: tree, cell: [24, 16]}
units:
  - {name: chief, type: marshal, at: [100, 264]}
orders:
  - {tick: 1, kind: reclaim, units: chief, at: [392, 264]}
  - {tick: 1, kind: move, units: chief, at: [560, 264], queued: true}
