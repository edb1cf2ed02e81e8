# Capture the flag. Each side's flag is the vent on the low hill beside its base. To capture the enemy's
# flag, keep any unit on that hill for 10 seconds while the enemy has none there. The first capture wins.
#
#   kbot-replay serve capture-the-flag                          a person against a bot
#   kbot-replay serve capture-the-flag --difficulty hard,easy   against a bot with half the income
#   kbot-replay serve capture-the-flag --players 2              two people
ticks: 54000 # half an hour
unit-limit: 100
mapped: true

sides:
  - {bot: true} # a bot plays while the seat is free
  - {bot: true}

map:
  size: [160, 96]
  areas:
    - {height: 20}
    # The hills.
    - {from: [17, 41], to: [31, 55], height: 24}
    - {from: [19, 43], to: [29, 53], height: 28}
    - {from: [129, 41], to: [143, 55], height: 24}
    - {from: [131, 43], to: [141, 53], height: 28}
    # Two cliffs leave three ways across.
    - {from: [77, 16], to: [83, 38], height: 120}
    - {from: [77, 58], to: [83, 80], height: 120}
  features:
    - {type: vent, cell: [23, 47]}
    - {type: vent, cell: [135, 47]}
    - {type: lode, cell: [8, 34]}
    - {type: lode, cell: [8, 60]}
    - {type: lode, cell: [48, 14]}
    - {type: lode, cell: [48, 80]}
    - {type: lode, cell: [149, 34]}
    - {type: lode, cell: [149, 60]}
    - {type: lode, cell: [109, 14]}
    - {type: lode, cell: [109, 80]}

units:
  - {type: marshal, side: 0, at: [200, 768], heading: 270}
  - {type: jackal, side: 0, at: [440, 744], heading: 270, count: 4}
  - {type: marshal, side: 1, at: [2360, 768], heading: 90}
  - {type: jackal, side: 1, at: [2072, 744], heading: 90, count: 4}

triggers:
  # The captures.
  - when:
      all:
        - {side: 0, near: &east [2176, 768], within: 100}
        - {side: 1, near: *east, within: 100, max: 0}
    for: 300
    do: [{kind: end, team: 0}]
  - when:
      all:
        - {side: 1, near: &west [384, 768], within: 100}
        - {side: 0, near: *west, within: 100, max: 0}
    for: 300
    do: [{kind: end, team: 1}]

  # A side that is short of tanks gets one every 20 seconds.
  - when: {type: jackal, side: 0, max: 3}
    for: 600
    every: 600
    do: [{kind: spawn, type: jackal, side: 0, at: [384, 600], heading: 270}]
  - when: {type: jackal, side: 1, max: 3}
    for: 600
    every: 600
    do: [{kind: spawn, type: jackal, side: 1, at: [2176, 600], heading: 90}]

  # A fallen commander returns after a minute.
  - when: {type: marshal, side: 0, max: 0}
    for: 1800
    every: 1800
    do: [{kind: spawn, type: marshal, side: 0, at: [200, 768], heading: 270}]
  - when: {type: marshal, side: 1, max: 0}
    for: 1800
    every: 1800
    do: [{kind: spawn, type: marshal, side: 1, at: [2360, 768], heading: 90}]
