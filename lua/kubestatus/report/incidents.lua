---Finds what holds up several items at once: one root, or one cause in the same words.
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local state_of = require("kubestatus.report.state")

---@class kubestatus.Incident
---@field cause string
---@field fault string
---@field root? kubestatus.Root
---@field detail? string
---@field hint? string
---@field items kubestatus.Root[] in the report's order

local M = {}

local CLAIM = kinds.of.PersistentVolumeClaim.kind

---@param named {kind: string?, namespace: string?, name: string?}
---@return string
function M.key_of(named)
    return ("%s/%s/%s"):format(named.kind, named.namespace or "", named.name or "")
end

---@param state kubestatus.Diagnosis
---@param named kubestatus.Root
---@param held table<string, integer> how many items each root holds up
---@return kubestatus.Root?
local function shared_root(state, named, held)
    -- A root that is itself an item belongs to its incident.
    local root = state.root or held[M.key_of(named)] and named or nil
    -- Each workload has its own claims, so what several share is their trouble: one missing class.
    local is_own_claim = state.root and state.root.kind == CLAIM and held[M.key_of(state.root)] == 1
    return not is_own_claim and root or nil
end

---@param items kubestatus.Diagnosis[] worst first
---@param call kubestatus.Call
---@return kubestatus.Incident[] largest first
function M.among(items, call)
    local troubled, held = {}, {}
    for _, item in ipairs(items) do
        local state = state_of(item)
        if state.cause then
            local root = state.root and M.key_of(state.root)
            if root then held[root] = (held[root] or 0) + 1 end
            troubled[#troubled + 1] = state
        end
        call:give_turn()
    end
    local incidents, by_key, places = json.array(), {}, {}
    for place, state in ipairs(troubled) do
        local named = { kind = state.kind, namespace = state.namespace, name = state.name }
        local root = shared_root(state, named, held)
        local key = root and M.key_of(root) or state.detail and state.cause .. "\n" .. state.detail
        local incident = by_key[key]
        if incident then
            table.insert(incident.items, named)
            if #incident.items == 2 then incidents[#incidents + 1] = incident end
        elseif key then
            incident = { cause = state.cause, fault = state.fault, root = root, items = { named } }
            incident.detail, incident.hint = state.detail, state.hint
            by_key[key], places[incident] = incident, place
        end
        call:give_turn()
    end
    table.sort(incidents, function(a, b)
        if #a.items ~= #b.items then return #a.items > #b.items end
        return places[a] < places[b]
    end)
    return incidents
end

return M
