---Paths and query strings of the API.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

local M = {}

-- The server drops a selector that holds a raw semicolon and returns everything, so escape all.
M.escape = core.percent_encode

---@param parameters? table<string, string|number|boolean>
---@return string
function M.query_string(parameters)
    local pairs_text = {}
    for index, name in ipairs(tables.sorted_keys(parameters or {})) do
        local value = (parameters or {})[name]
        local is_whole = type(value) == "number" and value % 1 == 0 and math.abs(value) < 2 ^ 63
        local text = is_whole and ("%d"):format(value) or tostring(value)
        pairs_text[index] = M.escape(name) .. "=" .. M.escape(text)
    end
    return table.concat(pairs_text, "&")
end

---@param resource kubestatus.Resource
---@param namespace? string
---@param name? string
---@return string?, string?, kubestatus.Failure?
function M.path(resource, namespace, name)
    for what, value in pairs({ namespace = namespace, name = name }) do
        local _, message, err = failure.public(check.name)(what, value)
        if err then return nil, message, err end
    end
    local root = resource.group == "" and "/api" or "/apis/" .. M.escape(resource.group)
    return table.concat({
        root .. "/" .. M.escape(resource.version),
        namespace and "/namespaces/" .. M.escape(namespace) or "",
        "/" .. M.escape(resource.plural),
        name and "/" .. M.escape(name) or "",
    })
end

return M
