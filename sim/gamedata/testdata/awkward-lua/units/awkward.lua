-- Each key is a digest of every bit of many results on which processors, or Go's ports, are known to differ.
local unit = { health = math.floor(1369 ^ 1.5), buildtime = math.floor(64 ^ 1.5) }

local function note(key, text)
	local digest = unit[key] or 0
	for _, byte in ipairs { text:byte(1, -1) } do digest = (digest * 257 + byte) % 999999999989 end
	unit[key] = digest
end

local operations = {
	power = function(x, y) return x ^ y end,
	modulo = function(x, y) return x % y end,
	fusable = function(x, y) return x * y - x * 0.1 + y * y end,
	parsed = function(x) return tonumber(tostring(x)) end,
	drawn = function() return math.random() * math.random(1000) end,
}
for name in ("acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp ldexp log log10 max modf rad sin sinh " ..
	"sqrt tan tanh"):gmatch("%w+") do
	operations[name] = math[name]
end

local numbers = { 0, -1 / math.huge, 5e-324, 2 ^ 31, -2 ^ 53, 2 ^ 63, 2 ^ 64, 1e300, 1 / 0, -1 / 0, 0 / 0, -(0 / 0) }
for i = 1, 40 do numbers[#numbers + 1] = (i - 9.5) * 1.37 ^ (i % 13 - 7) end

for i, x in ipairs(numbers) do
	for name, operation in pairs(operations) do
		note("order", name)
		note(name, ("%.17g"):format(operation(x, numbers[i * 7 % #numbers + 1])))
		note(name, ("%.17g"):format(operation(x, numbers[i * 5 % 12 + 1])))
	end
	note("whole", ("%d %x %c %s"):format(x, x, x, ("text"):sub(x)))
end

local objects = {}
for i = 1, 20 do objects[{}] = i end
for object, i in pairs(objects) do note("objects", tostring(object) .. i) end

return { awkward = unit }
