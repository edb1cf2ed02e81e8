# The scene showcase: every order, every kind of shot and every mechanic, within
# 900 ticks. Side 0 and side 2 are allies, and side 1 is their enemy. Each group
# stands far enough from the others to be left in peace.
ticks: 900
victory: commander
unit-limit: 150

map:
  size: [288, 256]
  sea-level: 40
  wind: [1000, 4000]
  tidal: 18
  water-damage: 1
  areas:
    - {height: 44}
    # The sea lies east, beyond a beach.
    - {from: [216, 0], height: 38}
    - {from: [217, 0], height: 32}
    - {from: [218, 0], height: 24}
    - {from: [219, 0], height: 16}
    - {from: [220, 0], height: 8}
    # A hill with gentle sides, a mesa that nothing can climb, and a chasm.
    - {from: [20, 104], to: [34, 118], height: 50}
    - {from: [21, 105], to: [33, 117], height: 58}
    - {from: [22, 106], to: [32, 116], height: 66}
    - {from: [48, 104], to: [56, 116], height: 140}
    - {from: [68, 100], to: [69, 116], void: true}
    - {from: [9, 9], to: [12, 12], metal: 200}
    - {from: [9, 19], to: [12, 22], metal: 160}
  features:
    - {type: vent, cell: [30, 10]}
    - {type: vent, cell: [62, 26]}
    - {type: rock, cell: [20, 44]}
    - {type: tree, cell: [24, 44]}
    - {type: lode, cell: [167, 11]}
    - {type: rock, cell: [128, 170]}
    - {type: jackal_dead, cell: [131, 170]}
    # A wood, for the flame to spread through.
    - {type: tree, cell: [100, 200]}
    - {type: tree, cell: [101, 201]}
    - {type: tree, cell: [102, 200]}
    - {type: tree, cell: [103, 202]}
    - {type: tree, cell: [104, 200]}
    - {type: tree, cell: [105, 201]}
    - {type: tree, cell: [106, 202]}
    - {type: tree, cell: [107, 200]}

sides:
  - {team: 0, metal: 6000, energy: 30000}
  - {team: 1, metal: 3000, energy: 20000}
  - {team: 0, metal: 5, energy: 20}

units:
  # The base, in the north-west.
  - {name: marshal, type: marshal, at: [320, 320]}
  - {name: helper, type: mason, at: [400, 320]}
  - {type: extractor, at: [168, 168]}
  - {type: geothermal, at: [488, 168]}
  - {type: windmill, at: [592, 160]}
  - {name: smelter, type: smelter, at: [672, 160]}
  - {type: depot, at: [760, 168]}
  - {name: mast, type: mast, at: [864, 160]}
  - {name: foundry, type: foundry, at: [672, 400], heading: 180}
  - {name: apprentice, type: mason, at: [768, 400]}
  - {name: aerie, type: aerie, at: [1160, 200], heading: 180}
  - {name: driller, type: mason, at: [920, 424]}
  - {name: quitter, type: mason, at: [160, 560]}
  - {name: salvager, type: mason, at: [336, 640]}
  - {name: scrap, type: pike, at: [400, 640]}
  - {name: scavenger, type: mason, at: [464, 700]}
  - {name: journeyman, type: mason, at: [576, 400]}
  - {name: loiterer, type: pike, at: [104, 880]}
  - {name: pauper, type: mason, side: 2, at: [1440, 480]}
  - {type: smelter, side: 2, at: [1520, 400]}

  # Odd jobs: a site with its builder on it, a repair, a resurrection, and a
  # factory that falls with a unit on its pad.
  - {name: lodger, type: mason, at: [2696, 200]}
  - {name: joiner, type: mason, at: [2900, 200]}
  - {name: vandal, type: jackal, at: [3100, 160]}
  - {name: dented, type: depot, at: [3240, 168]}
  - {name: tinker, type: mason, at: [3240, 260]}
  - {name: executioner, type: sentry, at: [2704, 496]}
  - {name: martyr, type: pike, at: [2896, 496]}
  - {name: sexton, type: sexton, at: [2896, 580]}
  - {name: ruin, type: foundry, at: [1904, 1408]}

  # A capture, and shots on command.
  - {name: captor, type: marshal, side: 2, at: [2000, 240]}
  - {name: prize, type: aegis, side: 1, at: [2088, 232]}
  - {name: skittle, type: pike, side: 1, at: [2000, 400]}
  - {name: skittle2, type: pike, side: 1, at: [2000, 440]}

  # Transports.
  - {name: stork, type: stork, at: [200, 1200]}
  - {name: flown, type: jackal, at: [320, 1200]}
  - {name: dray, type: dray, at: [840, 1200]}
  - {name: lifted, type: pike, at: [920, 1200]}
  - {name: lifted2, type: nettle, at: [840, 1280]}
  - {name: stowaway, type: pike, at: [780, 1200]}
  - {name: ghost, type: stork, at: [200, 1400]}
  - {name: survivor, type: pike, at: [260, 1400]}
  - {name: doomed, type: stork, at: [1400, 1200]}
  - {name: passenger, type: pike, at: [1460, 1200]}

  # Routes: over the hill, round the mesa and the chasm, and head on.
  - {name: climber, type: jackal, at: [280, 1776], heading: 270}
  - {name: column, type: pike, at: [640, 1720], count: 6}
  - {name: oncoming, type: pike, at: [1260, 1740], count: 2}
  - {name: dreamer, type: skater, at: [840, 1960]}
  - {name: walker, type: pike, at: [1600, 1760]}
  - {name: escort, type: porcupine, at: [1600, 1840]}
  - {name: landlubber, type: pike, at: [3360, 2500]}
  - {name: beachcomber, type: pike, at: [3360, 2600]}

  # A pitched battle, in the south-west.
  - {name: line, type: jackal, at: [200, 2500], heading: 180, count: 4}
  - {name: line, type: pike, at: [320, 2500], heading: 180, count: 2}
  - {name: line, type: nettle, at: [420, 2500], heading: 180}
  - {name: line, type: newt, at: [480, 2500], heading: 180}
  - {name: line, type: porcupine, at: [260, 2420], heading: 180}
  - {name: gun, type: bison, at: [360, 2400], heading: 180}
  - {name: medic, type: mason, at: [140, 2460]}
  - {name: foes, type: jackal, side: 1, at: [240, 2900], count: 3}
  - {name: foes, type: pike, side: 1, at: [360, 2900], count: 2}
  - {name: lurker, type: beetle, side: 1, at: [460, 2860]}
  - {name: sulker, type: porcupine, side: 1, at: [540, 2840]}
  - {name: tower, type: sentry, side: 1, at: [320, 3040]}
  - {type: solar, side: 1, at: [408, 2984]}
  - {type: veil, side: 1, at: [224, 3072]}
  - {type: mast, side: 1, at: [432, 3104]}

  # Fire, shells on rock, and a crawling bomb.
  - {name: torch, type: skater, at: [1608, 3100], heading: 180}
  - {name: quarry-gun, type: bison, at: [2072, 2380], heading: 180}
  - {name: bomb, type: beetle, at: [1200, 3600]}
  - {name: shed, type: smelter, side: 1, at: [1200, 3808]}
  - {name: spare, type: pike, at: [1800, 3800]}
  - {name: waverer, type: pike, at: [2000, 3800]}
  - {name: latecomer, type: beetle, at: [1500, 3950]}
  - {name: mourner, type: pike, at: [1860, 3900]}

  # A mine, a tower that turns veteran, two hunters and a double stun.
  - {type: thorn, side: 1, at: [312, 3896]}
  - {name: wanderer, type: pike, at: [100, 3940]}
  - {type: sentry, at: [560, 3504]}
  - {type: windmill, side: 1, at: [720, 3456], count: 8}
  - {type: pike, at: [1000, 2300]}
  - {type: windmill, side: 1, at: [1248, 2304]}
  - {name: hothead, type: pike, at: [1000, 2750]}
  - {type: depot, side: 1, at: [1240, 2760]}
  - {name: stingers, type: nettle, at: [1600, 2400], count: 2}
  - {name: dazed, type: jackal, side: 1, at: [1620, 2560]}

  # The air war, and a trip to the repair pad.
  - {type: roost, at: [3200, 1008]}
  - {name: patient, type: hornet, at: [3200, 1300]}
  - {name: marksman, type: porcupine, at: [3200, 1500]}
  - {type: roost, at: [2400, 1008]}
  - {name: fighter, type: kestrel, at: [2300, 1120]}
  - {name: bomber, type: buzzard, at: [2500, 1120]}
  - {name: gunship, type: hornet, at: [2600, 1300]}
  - {name: raider, type: hornet, side: 1, at: [2300, 1900]}
  - {name: store, type: depot, side: 1, at: [2504, 1800]}
  - {name: battery, type: porcupine, side: 1, at: [2720, 1760]}

  # The sea.
  - {type: tidemill, at: [3680, 160]}
  - {name: slipway, type: slipway, at: [4000, 240], heading: 180}
  - {name: shipwright, type: mason, at: [3420, 360]}
  - {name: dyker, type: mason, at: [3430, 840]}
  - {name: wader, type: newt, at: [3380, 600], heading: 270}
  - {name: wader, type: skater, at: [3380, 700], heading: 270}
  - {name: fleet, type: cutter, at: [3912, 1400], heading: 180}
  - {name: fleet, type: moray, at: [4100, 1400], heading: 180}
  - {name: pirates, type: cutter, side: 1, at: [4104, 2000]}
  - {name: pirates, type: moray, side: 1, at: [3900, 2000]}

  # Missiles: the first is intercepted, and the second lands. The rival then gives up.
  - {name: silo, type: silo, at: [2800, 2800]}
  - {name: aegis, type: aegis, side: 1, at: [3000, 3720]}
  - {name: rival, type: marshal, side: 1, at: [2800, 3900]}

orders:
  - {tick: 1, kind: build, units: marshal, type: solar, at: [328, 424]}
  - {tick: 1, kind: build, units: marshal, type: extractor, at: [168, 328], queued: true}
  - {tick: 1, kind: build, units: marshal, type: sentry, at: [256, 224], queued: true}
  - {tick: 2, kind: guard, units: helper, target: marshal}
  - {tick: 1, kind: build, units: foundry, type: pike, count: 3}
  - {tick: 1, kind: build, units: foundry, type: pike}
  - {tick: 1, kind: build, units: foundry, type: jackal, count: 2}
  - {tick: 1, kind: move, units: foundry, at: [672, 560]}
  - {tick: 1, kind: patrol, units: foundry, at: [860, 600], queued: true}
  - {tick: 40, kind: unbuild, units: foundry, type: pike}
  - {tick: 60, kind: build, units: journeyman, target: foundry}
  - {tick: 2, kind: guard, units: apprentice, target: foundry}
  - {tick: 1, kind: build, units: aerie, type: stork}
  - {tick: 1, kind: build, units: aerie, type: hornet}
  - {tick: 400, kind: unbuild, units: aerie, type: hornet}
  - {tick: 1, kind: build, units: driller, type: geothermal, at: [1000, 424]}
  - {tick: 1, kind: build, units: quitter, type: windmill, at: [96, 560]}
  - {tick: 45, kind: stop, units: quitter}
  - {tick: 200, kind: build, units: quitter, type: depot, at: [104, 880]}
  - {tick: 1, kind: reclaim, units: salvager, at: [336, 720]}
  - {tick: 1, kind: reclaim, units: salvager, at: [392, 712], queued: true}
  - {tick: 1, kind: reclaim, units: salvager, target: scrap, queued: true}
  - {tick: 200, kind: reclaim, units: scavenger, target: scrap}
  - {tick: 1, kind: build, units: pauper, type: depot, at: [1448, 568]}
  - {tick: 300, kind: share, from: 0, to: 2, metal: 150.5, energy: 200}
  - {tick: 100, kind: deactivate, units: [smelter, mast]}
  - {tick: 200, kind: activate, units: [smelter, mast]}
  - {tick: 500, kind: cloak, units: marshal}
  - {tick: 800, kind: cloak, units: marshal}

  - {tick: 1, kind: build, units: [lodger, joiner], type: extractor, at: [2696, 200]}
  - {tick: 1, kind: fire, units: vandal, target: dented}
  - {tick: 90, kind: build, units: tinker, target: dented}
  - {tick: 1, kind: attack, units: executioner, target: martyr}
  - {tick: 240, kind: resurrect, units: sexton, at: [2896, 496]}
  - {tick: 300, kind: attack, units: executioner, at: [2704, 900]}
  - {tick: 1, kind: build, units: ruin, type: bison}
  - {tick: 1, kind: selfdestruct, units: ruin}

  - {tick: 1, kind: stance, units: [captor, skittle, skittle2], move: hold, fire: hold}
  - {tick: 1, kind: capture, units: captor, target: prize}
  - {tick: 329, kind: share, from: 0, to: 2, energy: 400}
  - {tick: 330, kind: fire, units: captor, slot: 2, target: skittle}
  - {tick: 500, kind: fire, units: captor, slot: 0, at: [2400, 400]}

  - {tick: 1, kind: load, units: stork, target: flown}
  - {tick: 1, kind: unload, units: stork, at: [520, 1000], queued: true}
  - {tick: 1, kind: load, units: dray, target: stowaway}
  - {tick: 90, kind: remove, units: stowaway}
  - {tick: 1, kind: load, units: dray, target: lifted, queued: true}
  - {tick: 1, kind: load, units: dray, target: lifted2, queued: true}
  - {tick: 1, kind: unload, units: dray, at: [1080, 1320], queued: true}
  - {tick: 1, kind: load, units: ghost, target: survivor}
  - {tick: 150, kind: remove, units: ghost}
  - {tick: 1, kind: load, units: doomed, target: passenger}
  - {tick: 1, kind: move, units: doomed, at: [1700, 1000], queued: true}
  - {tick: 200, kind: selfdestruct, units: doomed}

  - {tick: 1, kind: move, units: climber, at: [600, 1776]}
  - {tick: 1, kind: move, units: climber, at: [600, 1500], queued: true}
  - {tick: 1, kind: move, units: column, at: [1300, 1760]}
  - {tick: 1, kind: move, units: oncoming, at: [680, 1640]}
  - {tick: 1, kind: move, units: dreamer, at: [840, 1760]}
  - {tick: 1, kind: patrol, units: walker, at: [1800, 1760]}
  - {tick: 1, kind: patrol, units: walker, at: [1700, 1560], queued: true}
  - {tick: 1, kind: guard, units: escort, target: walker}
  - {tick: 1, kind: attack, units: landlubber, at: [3900, 2500]}
  - {tick: 400, kind: stop, units: landlubber}
  - {tick: 1, kind: patrol, units: beachcomber, at: [3900, 2600]}

  - {tick: 1, kind: patrol, units: line, at: [320, 2960]}
  - {tick: 1, kind: stance, units: foes, move: roam, fire: at-will}
  - {tick: 1, kind: stance, units: sulker, move: manoeuvre, fire: return}
  - {tick: 1, kind: attack, units: gun, at: [408, 2984]}
  - {tick: 400, kind: attack, units: gun, target: tower}
  - {tick: 1, kind: patrol, units: medic, at: [200, 2700]}

  - {tick: 1, kind: attack, units: torch, at: [1608, 3208]}
  - {tick: 120, kind: stop, units: torch}
  - {tick: 1, kind: attack, units: quarry-gun, at: [2088, 2736]}
  - {tick: 1, kind: kamikaze, units: [bomb, latecomer], target: shed}
  - {tick: 1, kind: guard, units: mourner, target: spare}
  - {tick: 10, kind: spawn, type: jackal, side: 2, at: [1600, 3600], heading: 45}
  - {tick: 20, kind: remove, units: spare}
  - {tick: 30, kind: selfdestruct, units: waverer}
  - {tick: 90, kind: selfdestruct, units: waverer}

  - {tick: 1, kind: move, units: wanderer, at: [500, 3940]}
  - {tick: 150, kind: stance, units: hothead, move: hold, fire: hold}
  - {tick: 1, kind: stance, units: [stingers, dazed], move: hold, fire: hold}
  - {tick: 1, kind: fire, units: stingers, target: dazed}

  - {tick: 1, kind: fire, units: marksman, target: patient}
  - {tick: 60, kind: fire, units: marksman, target: patient}
  - {tick: 1, kind: attack, units: bomber, at: [2504, 1800]}
  - {tick: 1, kind: patrol, units: [fighter, gunship], at: [2500, 1850]}
  - {tick: 1, kind: patrol, units: raider, at: [2300, 1300]}

  - {tick: 1, kind: build, units: slipway, type: moray}
  - {tick: 1, kind: guard, units: shipwright, target: slipway}
  - {tick: 1, kind: build, units: dyker, type: tidemill, at: [3536, 848]}
  - {tick: 1, kind: move, units: wader, at: [3700, 640]}
  - {tick: 1, kind: move, units: wader, at: [3340, 500], queued: true}
  - {tick: 1, kind: patrol, units: fleet, at: [4000, 2000]}
  - {tick: 1, kind: patrol, units: pirates, at: [4000, 1400]}

  - {tick: 1, kind: stockpile, units: silo, count: 2}
  - {tick: 1, kind: stockpile, units: aegis}
  - {tick: 280, kind: attack, units: silo, at: [2900, 3800]}
  - {tick: 400, kind: fire, units: silo, at: [2900, 3800]}
  - {tick: 660, kind: selfdestruct, units: rival}
  - {tick: 840, kind: end, team: 0}
