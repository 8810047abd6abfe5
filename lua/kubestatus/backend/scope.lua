---How wide a list or watch has to be. A few needs get one each, so that no neighbour is fetched.
---Many share one of their namespace, or of the cluster, so that requests stay few.
local fields = require("kubestatus.selector.fields")

---What someone needs of a kind.
---@class kubestatus.Need: kubestatus.Query
---@field resource kubestatus.Resource
---@field name? string only this object
---@field is_exact? boolean it is never served by a wider scope

---@class kubestatus.Scope: kubestatus.Need
---@field key string
---@field package namespace_key string of the scope that is all of its namespace
---@field package cluster_key string

local M = {}

local MOST_SELECTIONS, MOST_NAMESPACES = 6, 16

---@param resource kubestatus.Resource
---@param namespace? string
---@param need? kubestatus.Need whose name and selectors narrow it
---@return kubestatus.Scope
function M.new(resource, namespace, need)
    local scope = { resource = resource, namespace = namespace }
    if need then
        scope.name, scope.selector = need.name, need.selector
        scope.field_selector = need.name and fields.by_name(need.name) or need.field_selector
    end
    scope.cluster_key = resource.key .. "\n" .. resource.version
    scope.namespace_key = scope.cluster_key .. (namespace and "\n" .. namespace or "")
    local selection = ("\n%s\n%s"):format(scope.selector or "", scope.field_selector or "")
    scope.key = scope.namespace_key .. (selection ~= "\n\n" and selection or "")
    return scope
end

---@param need kubestatus.Need
---@return kubestatus.Scope
function M.of(need)
    return M.new(need.resource, need.namespace, need)
end

---@param counts table<string, integer>
---@param seen table<string, true>
---@param scope kubestatus.Scope
local function count(counts, seen, scope)
    if seen[scope.key] then return end
    local namespace, cluster = scope.namespace_key, scope.cluster_key
    if not counts[namespace] and scope.namespace then
        counts[cluster] = (counts[cluster] or 0) + 1
    end
    seen[scope.key], counts[namespace] = true, (counts[namespace] or 0) + 1
end

---Chooses a scope for each need.
---@param needs kubestatus.Need[]
---@param in_use kubestatus.Scope[]
---@param is_allowed fun(wider: kubestatus.Scope, need: kubestatus.Need): boolean
---@return kubestatus.Scope[] scopes in the order of the needs
function M.choose(needs, in_use, is_allowed)
    local counts, seen, scopes, is_open, is_wanted = {}, {}, {}, {}, {}
    for _, scope in ipairs(in_use) do
        is_open[scope.key] = true
        count(counts, seen, scope)
    end
    for index, need in ipairs(needs) do
        scopes[index] = M.of(need)
        is_wanted[scopes[index].key] = true
        count(counts, seen, scopes[index])
    end
    for index, need in ipairs(needs) do
        local namespace, cluster = M.new(need.resource, need.namespace), M.new(need.resource)
        if not (need.is_exact or is_open[scopes[index].key]) then
            local is_spread = counts[cluster.key] > MOST_NAMESPACES
            -- If the cluster is refused, a few in each of many namespaces are still many.
            local most = is_spread and 1 or MOST_SELECTIONS
            local has_many = is_wanted[namespace.key] or counts[namespace.key] > most
            if has_many and is_allowed(namespace, need) then scopes[index] = namespace end
            has_many = is_wanted[cluster.key] or is_spread
            if has_many and is_allowed(cluster, need) then scopes[index] = cluster end
        end
    end
    return scopes
end

return M
