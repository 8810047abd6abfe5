---Joins a report's incidents to the rows that they hold up.
local key_of = require("kubestatus.report.incidents").key_of
local tables = require("kubestatus.util.tables")

---@class kubestatus.ShownIncident
---@field about kubestatus.Incident
---@field first? kubestatus.Diagnosis the item whose detail and hint it has
---@field rows kubestatus.Row[] the most urgent first
---@field state kubestatus.State
---@field count integer of its items that the report has
---@field since? integer when the first of them was hit

local M = {}

local URGENCY = { failed = 1, stuck = 2, busy = 3, warned = 4, ok = 4 }

---@param incidents kubestatus.Incident[]
---@param most? integer how many to take
---@return kubestatus.ShownIncident[] still without rows
---@return fun(item: kubestatus.Diagnosis): integer? position_of which of them holds an item up
function M.index(incidents, most)
    local shown, positions = {}, {}
    for position = 1, math.min(#incidents, most or #incidents) do
        shown[position] = { about = incidents[position], rows = {}, count = 0 }
        for _, named in ipairs(incidents[position].items) do
            positions[key_of(named)] = positions[key_of(named)] or position
        end
    end
    return shown, function(item)
        return positions[key_of(item)]
    end
end

---What has failed, then what no longer serves, then what has lost most pods.
---@param a kubestatus.Row
---@param b kubestatus.Row
---@return boolean
local function is_more_urgent(a, b)
    local urgency, other = URGENCY[a.state], URGENCY[b.state]
    if urgency ~= other then return urgency < other end
    local is_down = a.item.available == false
    if is_down ~= (b.item.available == false) then return is_down end
    local pods, others = a.item.affected_pods or #a.members, b.item.affected_pods or #b.members
    if pods ~= others then return pods > others end
    return a.position < b.position
end

---A saved report may have been cut down, so an incident with none of its items is dropped.
---@param incidents kubestatus.ShownIncident[] with their rows in the report's order
---@return kubestatus.ShownIncident[]
function M.summarize(incidents)
    return tables.map(incidents, function(incident)
        if not incident.rows[1] then return nil end
        incident.first = incident.rows[1].item
        table.sort(incident.rows, is_more_urgent)
        incident.state = incident.rows[1].state
        for _, row in ipairs(incident.rows) do
            incident.count = incident.count + #row.members
            for _, item in ipairs(row.members) do
                local since = item.since or incident.since
                incident.since = since and math.min(since, incident.since or since)
            end
        end
        return incident
    end)
end

return M
