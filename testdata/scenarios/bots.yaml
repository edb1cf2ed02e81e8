# Two allied bots against a third that starts with an escort.
ticks: 5400
victory: commander
unit-limit: 100
map:
  size: [192, 192]
  wind: [1000, 3000]
  areas:
    - {metal: 60}
sides:
  - {team: 0, bot: true}
  - {team: 0, bot: true}
  - {team: 1, bot: true, metal: 3000, energy: 3000}
units:
  - {type: marshal, side: 0, at: [600, 600]}
  - {type: marshal, side: 1, at: [2400, 600]}
  - {type: marshal, side: 2, at: [1500, 2400]}
  - {type: jackal, side: 2, at: [1450, 2200], count: 4}
