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
  - {name: warden, type: warden, at: [1000, 300]}
  - {name: rival, type: warden, side: 1, at: [1000, 680]}
  - {name: spire, type: spire, at: [1700, 300]}
  - {name: coop, type: coop, side: 1, at: [1800, 1500]}
  - {name: wasp, type: wasp, at: [700, 1000]}
  - {name: screen, type: depot, at: [700, 1100]}
  - {name: bulwark, type: bulwark, side: 1, at: [700, 1350]}
  - {name: gun, type: warden, at: [400, 1250]}
  - {name: hornet, type: wasp, side: 1, at: [1300, 1300]}
  - {name: prey, type: jackal, at: [1300, 1345]}
  - {name: medic, type: wasp, at: [1100, 1600]}
orders:
  - {tick: 1, kind: attack, units: [wasp, gun], target: bulwark}
  - {tick: 30, kind: fire, units: medic, slot: 3, target: prey}
  - {tick: 1, kind: attack, units: warden, target: rival}
  - {tick: 1, kind: build, units: spire, type: stake, at: [1800, 300]}
  - {tick: 1, kind: build, units: spire, type: coop, at: [1700, 500], queued: true}
  - {tick: 1, kind: build, units: coop, type: jackal, count: 2}
  - {tick: 1, kind: attack, units: probe, target: mark}
  - {tick: 1, kind: attack, units: condor, target: store}
  - {tick: 1, kind: load, units: ferry, target: rider}
  - {tick: 1, kind: unload, units: ferry, at: [600, 1700], queued: true}
