-- The globals that Recoil gives to definitions, apart from those of helpers.go. Definitions are made before a map or
-- players are chosen, so whatever describes those is that of a default map, and of two teams without players.

local include, setmetatable, type, ipairs, lowerkeys = VFS.Include, setmetatable, type, ipairs, lowerkeys

local function nothing() end

local function constant(value)
	return function() return value end
end

print, DontMessWithMyCase = nothing, nothing

function reftable(parent, own) return setmetatable(own or {}, { __index = parent }) end

function RecursiveFileSearch(folder, pattern) return VFS.DirList(folder, pattern, nil, true) end

LOG = { DEBUG = 20, INFO = 30, NOTICE = 35, DEPRECATED = 37, WARNING = 40, ERROR = 50, FATAL = 60 }

VFS.RAW, VFS.MOD, VFS.MAP, VFS.BASE, VFS.MENU = "r", "M", "m", "b", "e"
VFS.ZIP, VFS.RAW_FIRST, VFS.ZIP_FIRST = "Mmeb", "rMmeb", "Mmebr"
VFS.GAME, VFS.RAW_ONLY, VFS.ZIP_ONLY = VFS.MOD, VFS.RAW, VFS.ZIP

Script = { IsEngineMinVersion = constant(true) }

Engine = {
	version = "2025.04", versionFull = "2025.04", versionMajor = "2025", versionMinor = "04", versionPatchSet = "0",
	commitsNumber = "0", buildFlags = "", wordSize = 0, gameSpeed = 30,
	FeatureSupport = {
		NegativeGetUnitCurrentCommand = true, hasExitOnlyYardmaps = true, rmlUiApiVersion = 1, noAutoShowMetal = false,
		maxPiecesPerModel = 65534, transformsInGL4 = true, gunshipCruiseAltitudeMultiplier = 1.5,
		noRefundForConstructionDecay = false, noRefundForFactoryCancel = false, noOffsetForFeatureID = false,
		noHandicapForReclaim = true, groupAddDoesntSelect = true,
	},
}

Game = {
	maxUnits = 32000, maxTeams = 255, maxPlayers = 251, gameSpeed = 30,
	squareSize = 8, metalMapSquareSize = 16, buildSquareSize = 16, buildGridResolution = 2, footprintScale = 2,
	startPosType = 0, ghostedBuildings = true,
	mapName = "", mapDescription = "", mapX = 16, mapY = 16, mapSizeX = 8192, mapSizeZ = 8192, mapDamage = true,
	mapHardness = 100, extractorRadius = 500, gravity = 130, tidal = 0, waterDamage = 0, windMin = 5, windMax = 25,
	armorTypes = {}, springCategories = {},
	speedModClasses = { Tank = 0, KBot = 1, Hover = 2, Boat = 3, Ship = 3 },
	collisionFlags = {
		noEnemies = 1, noFriendlies = 2, noFeatures = 4, noNeutrals = 8, noFireBases = 16, noNonTargets = 32,
		noGround = 64, noCloaked = 128, noUnits = 11,
	},
	envDamageTypes = {},
}
for i, name in ipairs {
	"Debris", "GroundCollision", "ObjectCollision", "Fire", "Water", "Killed", "Crushed", "AircraftCrashed",
	"SetNegativeHealth", "SelfD", "KilledByCheat", "Reclaimed", "OutOfBounds", "TransportKilled", "FactoryKilled",
	"FactoryCancel", "UnitScript", "Kamikaze", "ConstructionDecay", "TurnedIntoFeature", "KilledByLua",
} do
	Game.envDamageTypes[name] = -i
end

local modOptions, mapOptions = {}, {}
Spring.GetModOptions, Spring.GetMapOptions = constant(modOptions), constant(mapOptions)
function Spring.GetModOption(key) return modOptions[key] end
function Spring.GetMapOption(key) return mapOptions[key] end

Spring.Echo = nothing
function Spring.TimeCheck(_, run, ...) return run(...) end

-- Each team is an alliance of its own, and the third is Gaia.
function Spring.GetTeamList(alliance) return alliance and { alliance } or { 0, 1, 2 } end
function Spring.GetAllyTeamList() return { 0, 1, 2 } end
function Spring.GetPlayerList() return {} end
function Spring.GetTeamInfo(team) return team, -1, false, false, "", team, 1, {} end
function Spring.GetAllyTeamInfo() return {} end
function Spring.GetTeamAllyTeamID(team) return team end
function Spring.AreTeamsAllied(a, b) return a == b end
Spring.GetGaiaTeamID = constant(2)
Spring.GetTeamLuaAI, Spring.GetAIInfo, Spring.ArePlayersAllied = nothing, nothing, nothing

local sides

-- Takes a side's number or name, or nothing for all of them.
function Spring.GetSideData(wanted)
	sides = sides or lowerkeys(include("gamedata/sidedata.lua"))
	local all = {}
	for i, side in ipairs(sides) do
		local name, start = side.name or "", (side.startunit or ""):lower()
		if wanted == i then
			return name:lower(), start, name
		elseif type(wanted) == "string" and wanted:lower() == name:lower() then
			return start, name
		end
		all[i] = { sideName = name:lower(), caseName = name, startUnit = start }
	end
	if wanted == nil then return all end
end

-- The fields of Game that modrules sets: the field, the section and key that set it, and its default.
local ruleFields = {
	{ "constructionDecaySpeed", "construction", "constructiondecayspeed", 0.03 },
	{ "multiReclaim", "reclaim", "multireclaim", 0 },
	{ "reclaimMethod", "reclaim", "reclaimmethod", 1 },
	{ "reclaimUnitMethod", "reclaim", "unitmethod", 1 },
	{ "reclaimUnitEnergyCostFactor", "reclaim", "unitenergycostfactor", 0 },
	{ "reclaimUnitEfficiency", "reclaim", "unitefficiency", 1 },
	{ "reclaimFeatureEnergyCostFactor", "reclaim", "featureenergycostfactor", 0 },
	{ "repairEnergyCostFactor", "repair", "energycostfactor", 0 },
	{ "resurrectEnergyCostFactor", "resurrect", "energycostfactor", 0.5 },
	{ "captureEnergyCostFactor", "capture", "energycostfactor", 0 },
	{ "paralyzeDeclineRate", "paralyze", "paralyzedeclinerate", 40 },
}

local function lowered(value) return type(value) == "table" and lowerkeys(value) or {} end

-- Completes Game, from what modrules and modinfo.lua returned.
return function(rules, info)
	rules = lowered(rules)
	for _, rule in ipairs(ruleFields) do
		local field, section, key, default = unpack(rule)
		Game[field] = tonumber(lowered(rules[section])[key]) or default
	end
	info = lowered(info)
	local function text(key) return tostring(info[key] or "") end
	Game.gameName, Game.gameShortName, Game.gameVersion = text("name"), text("shortname"), text("version")
	Game.gameMutator, Game.gameDesc = text("mutator"), text("description")
	Game.modShortName, Game.modVersion = Game.gameShortName, Game.gameVersion
	Game.modMutator, Game.modDesc = Game.gameMutator, Game.gameDesc
	Game.modName = Game.gameName .. (Game.gameVersion ~= "" and " " or "") .. Game.gameVersion
end
