-- Runs the interpreter's snippets, so this mod needs sim/gamedata/internal/lua as a layer beneath it.
local show = VFS.Include("testdata/show.lua")
local files = VFS.DirList("testdata", "*.txt")
assert(#files > 0, "found no snippets")
for _, file in ipairs(files) do
	for source, wanted in VFS.LoadFile(file):gmatch("([^\n]*)\n%-%-> ([^\n]*)\n") do
		local got = show(source)
		assert(got == wanted, "got " .. got .. " from " .. source)
	end
end
