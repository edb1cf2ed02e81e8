-- Returns a function that runs a snippet, and gives its results or its error as one line of text.
local function show(value)
	if type(value) == "string" then
		local escaped = value:gsub('[%c"\\\127-\255]', function(byte) return ("\\%03d"):format(byte:byte()) end)
		return '"' .. escaped .. '"'
	elseif type(value) == "table" then
		local entries = {}
		for key, inner in pairs(value) do
			entries[#entries + 1] = (key == #entries + 1 and "" or show(key) .. "=") .. show(inner)
		end
		return "{" .. table.concat(entries, " ") .. "}"
	end
	return type(value) == "function" and "function" or tostring(value)
end

local function showAll(ok, ...)
	local shown = { ... }
	for i = 1, select("#", ...) do shown[i] = show(shown[i]) end
	return (ok and "" or "error ") .. table.concat(shown, ", ", 1, select("#", ...))
end

return function(source)
	local snippet, problem = loadstring(source, "=s")
	if not snippet then return showAll(false, problem) end
	return showAll(pcall(setfenv(snippet, setmetatable({}, { __index = _G }))))
end
