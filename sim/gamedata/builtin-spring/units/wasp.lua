-- Two units with the kinds of weapon and shield that only Recoil's combat has.
local function gun(keys)
	keys.turret = true
	keys.range = keys.range or 400
	keys.weaponvelocity = keys.weaponvelocity or 450
	return keys
end

return {
	wasp = {
		name = "Wasp",
		description = "Tank that stuns, stings and mends",
		objectname = "tank",
		script = "plain",
		metalcost = 150.5,
		health = 1500,
		idletime = 60,
		sightdistance = 500,
		movementclass = "TANK",
		speed = 60,
		turnrate = 600,
		flankingbonusmode = 2,
		collisionvolumetype = "CylY",
		collisionvolumescales = "36 30 36",
		weapons = { { def = "numb" }, { def = "dart", slaveto = 1 }, { def = "sting" }, { def = "balm" } },
		weapondefs = {
			numb = gun({ weapontype = "LaserCannon", paralyzer = true, paralyzetime = 2, damage = { default = 400 } }),
			dart = gun({
				weapontype = "MissileLauncher",
				tracks = true,
				turnrate = 20000,
				trajectoryheight = 0.5,
				movingaccuracy = 800,
				damage = { default = 20.5 },
			}),
			sting = gun({ weapontype = "Melee", range = 40, damage = { default = 30 } }),
			balm = gun({ weapontype = "LightningCannon", commandfire = true, damage = { default = -40 } }),
		},
	},
	bulwark = {
		name = "Bulwark",
		description = "Shield that turns shots away",
		objectname = "tower",
		script = "plain",
		metalcost = 300,
		health = 900,
		footprintx = 2,
		footprintz = 2,
		maxslope = 10,
		collisionvolumetype = "box",
		collisionvolumescales = "32 48 32",
		weapons = { { def = "field" } },
		weapondefs = {
			field = {
				weapontype = "Shield",
				shield = {
					radius = 100,
					power = 1000,
					startingpower = 900,
					powerregen = 10,
					energyuse = 5,
					intercepttype = 7,
					smart = true,
					repulser = true,
					force = 4,
					maxspeed = 3,
				},
			},
		},
	},
}
