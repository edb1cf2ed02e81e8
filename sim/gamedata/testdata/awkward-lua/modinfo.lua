return { name = "Awkward Lua" }
