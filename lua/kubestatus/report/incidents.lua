---Finds what holds up several items at once: one root, or one cause in the same words.
local json = require("kubestatus.json")
local standing = require("kubestatus.report.standing")

---@class kubestatus.Incident
---@field cause string
---@field fault string
---@field root? kubestatus.Root
---@field detail? string
---@field hint? string
---@field items kubestatus.Root[] in the report's order

local M = {}

---@param named {kind: string?, namespace: string?, name: string?}
---@return string
function M.key_of(named)
    return ("%s/%s/%s"):format(named.kind, named.namespace or "", named.name or "")
end

---@param items kubestatus.Diagnosis[] worst first
---@param step fun()
---@return kubestatus.Incident[] largest first
function M.among(items, step)
    local troubled, is_root, by_key, places, incidents = {}, {}, {}, {}, json.array()
    for _, item in ipairs(items) do
        local state = standing.of(item)
        if state.cause then troubled[#troubled + 1] = state end
        if state.root then is_root[M.key_of(state.root)] = true end
        step()
    end
    for place, state in ipairs(troubled) do
        local named = { kind = state.kind, namespace = state.namespace, name = state.name }
        -- A root that is itself an item belongs to its incident.
        local root = state.root or is_root[M.key_of(named)] and named or nil
        local key = root and M.key_of(root) or state.detail and state.cause .. "\n" .. state.detail
        if key then
            local incident = by_key[key]
                or {
                    cause = state.cause,
                    fault = state.fault,
                    root = root,
                    detail = state.detail,
                    hint = state.hint,
                    items = {},
                }
            by_key[key], places[incident] = incident, places[incident] or place
            table.insert(incident.items, named)
            if #incident.items == 2 then incidents[#incidents + 1] = incident end
        end
        step()
    end
    table.sort(incidents, function(a, b)
        if #a.items ~= #b.items then return #a.items > #b.items end
        return places[a] < places[b]
    end)
    return incidents
end

return M
