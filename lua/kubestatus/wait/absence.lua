---What a wait makes of a goal that has too few members, or none.
local describe = require("kubestatus.util.describe")
local json = require("kubestatus.json")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

local M = {}

---A list in a namespace that does not exist is merely empty. So for as long as a target has had no
---member, the namespace is followed too.
---@param goal kubestatus.Goal
function M.follow_namespace(goal)
    local peers, options = goal.peers, goal.options
    if goal.has_appeared and peers.namespace_view then
        goal.subscription:release(peers.namespace_view)
        peers.namespace_view = nil
    end
    if goal.has_appeared or options.is_guard or options.is_explanatory or not goal:is_known() then
        return
    end
    for _, peer in ipairs(peers) do
        local name = peer.view and peer.view.need.namespace
        if name and not peers.namespace_view then
            local need = { resource = kinds.of.Namespace, name = name, is_optional = true }
            peers.namespace_view = goal.subscription:follow(need, goal)
        end
    end
end

---@param goal kubestatus.Goal
---@return kubestatus.Warning?
local function namespace_warning(goal)
    local view = not goal.has_appeared and goal.peers.namespace_view
    if not (view and view.is_listed) or next(view.records) then return nil end
    return read.no_namespace(view.need.name --[[@as string]])
end

---Whether it ends the wait at once. To be asked once, when the goal is first known.
---@param goal kubestatus.Goal
---@return boolean
function M.is_fatal(goal)
    local options, lookup = goal.options, goal.lookup
    if options.deleted and lookup.is_unrecorded then return true end
    -- A mistyped kind must not pass for a deleted one. A manifest's kind is trusted.
    if options.deleted and lookup.is_absent and not goal.target.api_version then return true end
    local may_be_empty = options.deleted or goal:least_size() == 0
    if options.strict and may_be_empty and namespace_warning(goal) then return true end
    if not options.must_exist then return false end
    return not goal.resource or (not goal.has_appeared and goal:least_size() > 0)
end

---@param goal kubestatus.Goal
---@return {status: string, reason: string, message: string, done: boolean?, [string]: any}?
local function state_of(goal)
    local warning = namespace_warning(goal)
    local not_found =
        tables.merged(read.ABSENT, { message = goal.lookup.problem or warning and warning.message })
    if not goal:is_known() then
        if goal.size > 0 then return nil end
        local problem = goal:problem() or goal.lookup.problem or "The server has not answered"
        return { status = "InProgress", reason = "NotObserved", message = problem }
    elseif goal.is_fatally_absent and goal.size == 0 then
        return not_found
    elseif goal.options.deleted then
        if goal.size > 0 then return nil end
        local deleted = { reason = "Deleted", message = "Deleted", done = true }
        return tables.merged(not_found, deleted, { warnings = warning and { warning } })
    elseif not goal.resource then
        return not_found
    end
    local size, least = goal:total_size(), goal:least_size()
    if size >= least and warning then
        local empty = { message = "Nothing matches", done = true, warnings = { warning } }
        return goal == goal.peers[1] and tables.merged(not_found, empty) or nil
    elseif size >= least then
        if not (goal.stable_at and (goal.options.stable_for or 0) > 0) then return nil end
        return { status = "InProgress", reason = "NotStable", message = "A member has just left" }
    end
    if size > 0 then
        local message = ("%d of at least %d match"):format(size, least)
        return { status = "InProgress", reason = "TooFewMembers", message = message }
    end
    if not (goal.target.name or warning) then not_found.message = "Nothing matches" end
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
        group = goal.resource and not kinds.by_key[goal.resource.key] and goal.resource.group
            or nil,
        namespace = (goal.view and goal.view.need or target).namespace,
        name = target.name,
        selector = target.selector,
    })
end

---Whether it never appeared, as opposed to having left, or not having been readable.
---@param goal kubestatus.Goal
---@param diagnosis kubestatus.Diagnosis from `diagnose`
---@param final_list_time? number
---@return boolean
function M.is_not_found(goal, diagnosis, final_list_time)
    if diagnosis.reason ~= "NotFound" then return false end
    if goal.is_fatally_absent or not goal.view then return true end
    -- Without a final list, a dead watch may have hidden it.
    return not goal.has_appeared and goal.subscription:is_confirmed(goal.view, final_list_time or 0)
end

return M
