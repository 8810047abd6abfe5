---Compiling its modules would take a quarter of a short command's time, so the build leaves them
---compiled beside the C module: a line of `NAME SOURCE_SIZE OFFSET SIZE` entries, then the code.
local core = require("kubestatus.core")

local M = {}

---The file that `require` would read, found without opening any.
---@param name string
---@return number? modified
---@return integer? size
local function stamp_of_source(name)
    local stem = name:gsub("%.", "/")
    for template in package.path:gmatch("[^;]+") do
        local modified, size = core.file_stamp((template:gsub("%?", stem)))
        if modified then return modified, size end
    end
    return nil
end

---Has `require` take a compiled module unless its source has changed since, as `make` would judge.
---Without the file, or with another Lua's, the command is merely slower.
function M.use()
    local module = package.searchpath("kubestatus.core", package.cpath) or ""
    local path = module:gsub("[^/]*$", "modules.luac", 1)
    local built, file = core.file_stamp(path), module ~= "" and io.open(path, "rb")
    local index = file and file:read("*l")
    if not (built and file and index) then return end
    table.insert(package[jit and "loaders" or "searchers"], 2, function(name)
        local modified, source_size = stamp_of_source(name)
        if not modified or modified > built then return nil end
        local _, last = index:find((" %s %d "):format(name, source_size), 1, true)
        if not last then return nil end
        local offset, size = index:match("^(%d+) (%d+)", last + 1)
        file:seek("set", #index + 1 + offset)
        return (load(file:read(tonumber(size)) or "", name, "b"))
    end)
end

return M
