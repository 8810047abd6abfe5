---Paths and query strings of the API.
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

local M = { request = core.request }

-- The server drops a selector that holds a raw semicolon and returns everything, so escape all.
M.escape = core.percent_encode

---@param parameters table<string, string|number|boolean>
---@return string
function M.query_string(parameters)
    local parts = {}
    for index, name in ipairs(tables.sorted_keys(parameters)) do
        local value = parameters[name]
        local is_whole = type(value) == "number" and value % 1 == 0 and math.abs(value) < 2 ^ 63
        local text = is_whole and ("%d"):format(value) or tostring(value)
        parts[index] = M.escape(name) .. "=" .. M.escape(text)
    end
    return table.concat(parts, "&")
end

return M
