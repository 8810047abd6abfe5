---Prints the C that modules.h declares. Lua 5.4's bytecode is the same on all 64-bit little-endian
---machines, so it serves a cross build too.
---    lua5.4 precompile.lua LIBRARIES FILE...
---LIBRARIES has a line for each. A FILE is under lua/, or else it is named as its module is.

---@param path string
---@return string name as `require` takes it
---@return string short_path for error messages, with nothing of this machine in it
local function names_of(path)
    local short_path = path:match("^lua/(.*)") or path:match("[^/]*$")
    return short_path:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", "."), short_path
end

---@param path string
---@return string
local function read(path)
    local file = assert(io.open(path, "rb"))
    local text = file:read("a")
    file:close()
    return text
end

print('#include "modules.h"')
print("const ks_module ks_modules[] = {")
for index = 2, #arg do
    local name, short_path = names_of(arg[index])
    -- Not stripped, so that an error names its file and line.
    local bytecode = string.dump(assert(load(read(arg[index]), "@" .. short_path)))
    local numbers = bytecode:gsub(".", function(byte)
        return byte:byte() .. ","
    end)
    print(('{"%s", (const unsigned char[]){%s}, %d},'):format(name, numbers, #bytecode))
end
print("{0}};")
print("const char ks_libraries[] =")
for line in io.lines(arg[1]) do
    print(('"\\n%s"'):format(line))
end
print(";")
