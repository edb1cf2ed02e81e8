# A commander kills enough to become a veteran, and goes on.
ticks: 3000
map:
  size: [64, 64]
units:
  - {name: chief, type: marshal, at: [400, 400]}
  - {type: mast, side: 1, at: [520, 300]}
  - {type: mast, side: 1, at: [520, 400]}
  - {type: mast, side: 1, at: [520, 500]}
  - {type: mast, side: 1, at: [280, 300]}
  - {type: mast, side: 1, at: [280, 400]}
  - {type: mast, side: 1, at: [280, 500]}
  - {type: mast, side: 1, at: [400, 280]}
  - {type: mast, side: 0, at: [900, 900]}
  - {type: mast, side: 1, at: [60, 900]}
