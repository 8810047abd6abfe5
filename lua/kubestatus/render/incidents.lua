---Joins a report's incidents to the rows that they hold up.
local key_of = require("kubestatus.report.incidents").key_of

---@class kubestatus.ShownIncident
---@field about kubestatus.Incident
---@field first? kubestatus.Diagnosis the item whose detail and hint it has
---@field rows kubestatus.Row[] the most urgent first
---@field tone kubestatus.Tone
---@field count integer of its items that the report has
---@field since? integer when the first of them was hit

local M = {}

local URGENCY = { bad = 1, stuck = 2, busy = 3, ok = 4 }

---@param incidents kubestatus.Incident[]
---@param most? integer how many to take
---@return kubestatus.ShownIncident[] still without rows
---@return fun(state: kubestatus.Diagnosis): integer? place_of which of them holds an item up
function M.index(incidents, most)
    local shown, places = {}, {}
    for place = 1, math.min(#incidents, most or #incidents) do
        shown[place] = { about = incidents[place], rows = {}, count = 0 }
        for _, named in ipairs(incidents[place].items) do
            places[key_of(named)] = places[key_of(named)] or place
        end
    end
    return shown, function(state)
        return state.cause and places[key_of(state)]
    end
end

---What has failed, then what no longer serves, then what has lost most pods.
---@param a kubestatus.Row
---@param b kubestatus.Row
---@return boolean
local function is_more_urgent(a, b)
    if a.tone ~= b.tone then return URGENCY[a.tone] < URGENCY[b.tone] end
    local is_down = a.state.available == false
    if is_down ~= (b.state.available == false) then return is_down end
    local pods, others = a.state.affected_pods or #a.members, b.state.affected_pods or #b.members
    if pods ~= others then return pods > others end
    return a.place < b.place
end

---A saved report may have been cut down, so an incident with none of its items is dropped.
---@param incidents kubestatus.ShownIncident[] with their rows in the report's order
---@return kubestatus.ShownIncident[]
function M.sum_up(incidents)
    local kept = {}
    for _, incident in ipairs(incidents) do
        if incident.rows[1] then
            incident.first = incident.rows[1].state
            table.sort(incident.rows, is_more_urgent)
            incident.tone, kept[#kept + 1] = incident.rows[1].tone, incident
        end
        for _, row in ipairs(incident.rows) do
            incident.count = incident.count + #row.members
            for _, state in ipairs(row.members) do
                local since = state.since or incident.since
                incident.since = since and math.min(since, incident.since or since)
            end
        end
    end
    return kept
end

return M
