---What a wait makes of a goal that has too few members, or none.
local describe = require("kubestatus.describe")
local json = require("kubestatus.json")
local tables = require("kubestatus.tables")

local M = {}

---Whether it ends the wait at once. To be asked when the goal first is known.
---@param goal kubestatus.Goal
---@return boolean
function M.is_fatal(goal)
    local options, lookup = goal.options, goal.lookup
    if options.deleted and lookup.is_unrecorded then return true end
    -- A mistyped kind must not pass for a deleted one. A manifest's is no typo.
    if options.deleted and lookup.is_absent and not goal.target.api_version then return true end
    if not options.must_exist then return false end
    return not goal.resource or (not goal.has_appeared and goal:least_size() > 0)
end

---@param goal kubestatus.Goal
---@return {status: string, reason: string, message: string, done: boolean?, [string]: any}?
local function state_of(goal)
    local not_found =
        { status = "NotFound", reason = "NotFound", message = goal.lookup.problem or "Not found" }
    if not goal:is_known() then
        if goal.size > 0 then return nil end
        local problem = goal:problem() or goal.lookup.problem or "The server has not answered"
        return { status = "InProgress", reason = "NotObserved", message = problem }
    elseif goal.is_lacking and goal.size == 0 then
        return not_found
    elseif goal.options.deleted then
        if goal.size > 0 then return nil end
        return { status = "NotFound", reason = "Deleted", message = "Deleted", done = true }
    elseif not goal.resource then
        return not_found
    end
    local size, least = goal:total_size(), goal:least_size()
    if size >= least then
        if not (goal.unsettled_until and (goal.options.stable_for or 0) > 0) then return nil end
        return { status = "InProgress", reason = "NotStable", message = "A member has just left" }
    end
    if size > 0 then
        local message = ("%d of at least %d match"):format(size, least)
        return { status = "InProgress", reason = "TooFewMembers", message = message }
    end
    if not goal.target.name then not_found.message = "Nothing matches" end
    return not_found
end

---A diagnosis that stands for what is not there, when anything is not.
---@param goal kubestatus.Goal
---@return kubestatus.Diagnosis?
function M.diagnose(goal)
    local state, target = state_of(goal), goal.target
    if not state then return nil end
    if not state.done then
        local what = ("%s (%s)"):format(describe.label(target), state.message)
        state.since, state.waiting_on = goal.since, describe.lasting(what, goal.since, goal.since)
    end
    return tables.merged({ conditions = json.array(), final = false, done = false }, state, {
        kind = goal.resource and goal.resource.kind or target.kind,
        namespace = (goal.view and goal.view.need or target).namespace,
        name = target.name,
        selector = target.selector,
    })
end

---Whether it never appeared, as opposed to having left or being out of sight.
---@param goal kubestatus.Goal
---@param diagnosis kubestatus.Diagnosis from `diagnose`
---@param last_look? number
---@return boolean
function M.is_not_found(goal, diagnosis, last_look)
    if diagnosis.reason ~= "NotFound" then return false end
    if goal.is_lacking or not goal.view then return true end
    -- Without a last list, the silence may only have been a dead watch's.
    return not goal.has_appeared and goal.subscription:is_confirmed(goal.view, last_look or 0)
end

return M
