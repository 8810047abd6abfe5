---Whether what a wait has heard is recent enough for it to say ok. Asking may start new lists.

local M = {}

---A policy may accept what only seems to be the cause, until the relatives have caught up.
---@param member kubestatus.Member
---@param met_since number
---@return boolean
local function knows_cause(member, met_since)
    local store = member.goal.store
    local is_known = store:is_settled()
    for _, resource in ipairs(member.followed or {}) do
        local feed = assert(store:feed_for(resource, member.record.namespace))
        if not (feed.has_given_up or feed:confirm(met_since, member.status_since)) then
            is_known = false
        end
    end
    return is_known
end

---What was last heard over a broken connection may no longer be so, unless it was final.
---@param goals kubestatus.Goal[] that are all met
---@param met_since number on the monotonic clock
---@return boolean
function M.confirm(goals, met_since)
    local is_fresh = true
    for _, goal in ipairs(goals) do
        for _, member in pairs(goal.members) do
            if member.diagnosis.action == "accept" and not knows_cause(member, met_since) then
                is_fresh = false
            end
        end
        local feed, _, member = goal:feed(), next(goal.members)
        local is_final = goal.target.name and member and member:has_finished()
        if not (is_final or goal.lookup.is_absent or (feed and feed:confirm(met_since))) then
            is_fresh = false
        end
    end
    return is_fresh
end

return M
