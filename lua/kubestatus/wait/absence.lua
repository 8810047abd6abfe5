---What a wait makes of a goal that has too few members, or none.
local describe = require("kubestatus.util.describe")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

local M = {}

---@class kubestatus.StoreTarget
---@field scope? kubestatus.Scope in a wait, once it has answered
---@field exists? boolean for a namespace

---A list in a namespace that does not exist is merely empty. So for as long as a target has had no
---member, the namespace is followed too.
---@param goal kubestatus.Goal
function M.follow_namespace(goal)
    local peers, options, query = goal.peers, goal.options, goal.judge.query
    if peers.has_appeared and peers.namespace then
        query:remove(peers.namespace)
        peers.namespace = nil
    end
    local is_auxiliary = options.is_guard or options.is_explanatory
    if peers.has_appeared or is_auxiliary or not goal:is_known() then return end
    for _, peer in ipairs(peers) do
        local name = not peers.namespace and peer.added and peer.added.namespace
        if name then
            local fields = { purpose = "records", goal = goal }
            peers.namespace = query:add(kinds.of.Namespace, { name = name }, fields)
        end
    end
end

---@param goal kubestatus.Goal
---@param change kubestatus.Change of its namespace
function M.note_namespace(goal, change)
    local namespace = change.target
    goal.judge.pending[goal] = true
    if change.record then namespace.exists = not change.is_deleted end
end

---@param goal kubestatus.Goal
---@return kubestatus.Warning?
local function namespace_warning(goal)
    local namespace, query = goal.peers.namespace, goal.judge.query
    if goal.peers.has_appeared or not (namespace and namespace.scope) then return nil end
    if query.source.is_dump then
        local is_unknown = not query.store:has_namespace(namespace.name)
        return is_unknown and describe.no_namespace(namespace.name, true) or nil
    end
    if namespace.exists or not namespace.scope.is_listed then return nil end
    return describe.no_namespace(namespace.name)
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
    -- A dump may have been saved for another namespace.
    local is_strict = options.strict or options.deleted and goal.judge.query.source.is_dump
    if is_strict and may_be_empty and namespace_warning(goal) then return true end
    if not options.must_exist then return false end
    return not goal.added or (not goal.peers.has_appeared and goal:least_size() > 0)
end

---@param goal kubestatus.Goal
---@return table? fields of its diagnosis, where they are not those of what is absent
local function state_of(goal)
    local warning = namespace_warning(goal)
    local not_found = { message = goal.lookup.problem or warning and warning.message }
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
    elseif not goal.added then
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
    local state, target, resource = state_of(goal), goal.target, goal.lookup.resource
    if not state then return nil end
    local absent = describe.absent(goal.added or target, tables.merged({ done = false }, state))
    absent.kind = (resource or target).kind
    absent.name, absent.selector, absent.hint = target.name, target.selector, goal.hint
    absent.group = resource and not kinds.by_key[resource.key] and resource.group or nil
    if absent.done or goal.judge.has_failed_command then return absent end
    local what = ("%s (%s)"):format(describe.label(target), absent.message)
    absent.since, absent.waiting_on = goal.since, describe.lasting(what, goal.since, goal.since)
    return absent
end

---Whether it never appeared, as opposed to having left, or not having been readable.
---@param goal kubestatus.Goal
---@param diagnosis kubestatus.Diagnosis from `diagnose`
---@return boolean
function M.is_not_found(goal, diagnosis)
    if diagnosis.reason ~= "NotFound" then return false end
    if goal.is_fatally_absent or not goal.scope then return true end
    -- Without a final list, a dead watch may have hidden it.
    local listed_since = goal.judge.final_list_time or 0
    return not goal.peers.has_appeared and sync.is_confirmed(goal.scope, listed_since)
end

return M
