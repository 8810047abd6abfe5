---Compiling its modules would take a quarter of a short command's time, so the build leaves them
---compiled beside the C module: a line of `NAME OFFSET SOURCE_SIZE CODE_SIZE;` entries, then each
---module's source and code.
local M = {}

---@param name string
---@return string? text of the file that `require` would read
local function source_of(name)
    local path = package.searchpath(name, package.path)
    local file = path and io.open(path, "rb")
    if not file then return nil end
    local text = file:read("*a")
    file:close()
    return text
end

---Has `require` take a compiled module if its source is still the same, byte for byte. Without the
---file, or with another Lua's, the command is merely slower.
function M.use()
    local module = package.searchpath("kubestatus.core", package.cpath)
    local file = module and io.open(module:gsub("[^/]*$", "modules.luac", 1), "rb")
    local index = file and file:read("*l")
    if not (file and index) then return end
    table.insert(package[jit and "loaders" or "searchers"], 2, function(name)
        local _, last = index:find(" " .. name .. " ", 1, true)
        local offset, source_size, code_size = index:match("^(%d+) (%d+) (%d+);", (last or 0) + 1)
        if not offset then return nil end
        file:seek("set", #index + 1 + offset)
        local source, code = file:read(tonumber(source_size), tonumber(code_size))
        if not code or source ~= source_of(name) then return nil end
        return (load(code, name, "b"))
    end)
end

return M
