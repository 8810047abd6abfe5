---Paths and query strings of the API.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

local M = {}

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

---@param resource kubestatus.Resource
---@param namespace? string
---@param name? string
---@return string
function M.path(resource, namespace, name)
    if namespace then check.name("namespace", namespace) end
    if name then check.name("name", name) end
    local path = resource.group == "" and "/api/" or "/apis/" .. M.escape(resource.group) .. "/"
    path = path .. M.escape(resource.version)
    if namespace then path = path .. "/namespaces/" .. M.escape(namespace) end
    return path .. "/" .. M.escape(resource.plural) .. (name and "/" .. M.escape(name) or "")
end

---A request for a collection or one object, to which the caller adds the rest.
---@param verb string for messages
---@param resource kubestatus.Resource
---@param namespace? string
---@param name? string
---@return kubestatus.Request
function M.request(verb, resource, namespace, name)
    local everywhere = resource.namespaced and " in all namespaces" or ""
    local place = namespace and " in namespace " .. namespace or everywhere
    local action = ("%s %s%s%s"):format(verb, resource.plural, name and "/" .. name or "", place)
    return { action = action, path = M.path(resource, namespace, name) }
end

return M
