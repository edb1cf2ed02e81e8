# What only the Spring dialect has. It needs two layers:
#   --game sim/gamedata/builtin --game sim/gamedata/builtin-spring
ticks: 450
map: {size: [128, 128]}
units:
  - {name: probe, type: probe, at: [300, 300]}
  - {name: mark, type: depot, side: 1, at: [312, 712]}
  - {name: condor, type: condor, at: [1500, 1900]}
  - {name: store, type: depot, side: 1, at: [1496, 1000]}
  - {name: ferry, type: ferry, at: [300, 1500]}
  - {name: rider, type: pike, at: [400, 1500]}
orders:
  - {tick: 1, kind: attack, units: probe, target: mark}
  - {tick: 1, kind: attack, units: condor, target: store}
  - {tick: 1, kind: load, units: ferry, target: rider}
  - {tick: 1, kind: unload, units: ferry, at: [600, 1700], queued: true}
