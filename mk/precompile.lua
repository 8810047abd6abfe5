-- Usage: LUA mk/precompile.lua lua/FILE... >modules.luac
-- Writes what lua/kubestatus/cli/bytecode.lua reads.
local paths = { argparse = package.searchpath("argparse", package.path) }
local names = { paths.argparse and "argparse" }
for _, path in ipairs(arg) do
    local name = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
    names[#names + 1], paths[name] = name, path
end

local index, codes, offset = {}, {}, 0
for position, name in ipairs(names) do
    local file = assert(io.open(paths[name], "rb"))
    local source = file:read("*a")
    file:close()
    codes[position] = string.dump(assert(load(source, "=" .. name)))
    index[position] = (" %s %d %d %d"):format(name, #source, offset, #codes[position])
    offset = offset + #codes[position]
end
assert(io.stdout:write(table.concat(index), "\n", table.concat(codes)))
assert(io.stdout:flush())
