-- Usage: LUA mk/precompile.lua lua/FILE... >modules.luac
-- Writes what lua/kubestatus/cli/bytecode.lua reads.

-- LuaRocks may build for LuaJIT with Lua 5.1, whose bytecode would be of no use.
if _VERSION == "Lua 5.1" and not jit then return end

local paths = { argparse = package.searchpath("argparse", package.path) }
local names = { paths.argparse and "argparse" }
for _, path in ipairs(arg) do
    local name = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
    names[#names + 1], paths[name] = name, path
end

local index, modules, offset = {}, {}, 0
for position, name in ipairs(names) do
    local file = assert(io.open(paths[name], "rb"))
    local source = file:read("*a")
    file:close()
    local code = string.dump(assert(load(source, "=" .. name)))
    index[position] = (" %s %d %d %d;"):format(name, offset, #source, #code)
    modules[position] = source .. code
    offset = offset + #modules[position]
end
assert(io.stdout:write(table.concat(index), "\n", table.concat(modules)))
assert(io.stdout:flush())
