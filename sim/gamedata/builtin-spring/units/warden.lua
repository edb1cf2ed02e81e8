-- A unit defined in Lua, with weapons and a wreck of its own.
local tier = 3

return {
	warden = {
		name = "Warden",
		description = "Shielded gun whose script hears all that Spring tells it",
		objectname = "tank",
		metalcost = 90 * tier ^ 1.5,
		buildtime = 1000 * math.exp(tier / 4),
		health = 700 * math.sqrt(tier),
		autoheal = 2,
		sightdistance = 500,
		movementclass = "TANK",
		speed = 50 * math.log(tier),
		maxacc = 0.1 * math.sin(1),
		turnrate = 600,
		corpse = "husk",
		weapons = {
			{ def = "mortar", maindir = "1 0 0", maxangledif = 90 },
			{ def = "flash" },
			{ def = "dome" },
		},
		weapondefs = {
			mortar = {
				weapontype = "Cannon",
				turret = true,
				hightrajectory = 1,
				mygravity = 0.3,
				range = 420,
				weaponvelocity = 380,
				reloadtime = 2,
				burst = 2,
				areaofeffect = 48,
				damage = { default = 60, aircraft = 5 },
			},
			flash = {
				weapontype = "LaserCannon",
				commandfire = true,
				range = 200,
				weaponvelocity = 600,
				areaofeffect = 64,
				noselfdamage = true,
				damage = { default = 10 },
			},
			dome = {
				weapontype = "Shield",
				shield = { radius = 80, power = 100, powerregen = 20, powerregenenergy = 5, intercepttype = 1 },
			},
		},
		featuredefs = {
			husk = { footprintx = 2, footprintz = 2, health = 300, metal = 50 },
		},
	},
}
