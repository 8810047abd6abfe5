---One target of a wait. It looks the kind up, and adds to the query what the judge needs to see.
---A selector over several kinds is a goal for each, and they make up `min_count` together.
local consult = require("kubestatus.policy.consult")
local core = require("kubestatus.core")
local criteria = require("kubestatus.wait.criteria")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.GoalOptions: kubestatus.WaitOptions
---@field stable_for? number
---@field criteria? kubestatus.Criteria
---@field command? kubestatus.DeployCommand
---@field is_guard? boolean it need not be done, but ends the wait if it fails or goes
---@field is_explanatory? boolean it need not be done, and only helps to explain another goal
---@field cannot_be_accepted? boolean no policy can accept it while it is not done
---@field acceptable_reason? string but for a rule that names this

---@class kubestatus.StoreTarget
---@field role? kubestatus.Role in a wait
---@field scope? kubestatus.Scope there, once it has answered
---@field is_required? boolean that wait fails if it is refused
---@field is_aside? boolean it only says more about what is absent

---One object that a wait is about: its diagnosis, and what the policy makes of it.
---@class kubestatus.Member
---@field goal kubestatus.Goal
---@field change kubestatus.Change the latest that the store gave
---@field others? kubestatus.Sighting[] of a release, the parts with a cause that it has not taken
---@field diagnosis? kubestatus.Diagnosis
---@field code? "failed"|"retry"|"gone" how it ends the wait, if it does
---@field due? number when time alone could change that
---@field depends_on_time? boolean whether time, and not a change, has ever decided anything
---@field reported? string how `on_change` last had it
---@field stable? boolean it has stayed done; clearing this starts its time to stay up again
---@field memory? userdata its ages and holds

---@class kubestatus.Goal
---@field id integer the judge's
---@field judge kubestatus.Judge
---@field target kubestatus.Target
---@field options kubestatus.GoalOptions
---@field lookup kubestatus.Lookup
---@field peer? kubestatus.Goal of the same target
---@field release? kubestatus.ReleaseGoal that it is a part of
---@field following table<kubestatus.Role, kubestatus.StoreTarget>
---@field added? kubestatus.StoreTarget the one that has its members, once its kind is known
---@field demands? kubestatus.Demands made again whenever it has advanced
---@field since integer when it was first judged, by the server's clock
---@field reported? string how `on_change` last had it
---@field is_hidden? boolean it is left out of the results, where other goals stand for it
---@field hint? string for while it has no member
local Goal = {}
Goal.__index = Goal

---An object outlives the API version in its manifest, so a deletion is checked in any version.
---@param goal kubestatus.Goal
---@return kubestatus.Lookup
local function look_up(goal)
    local kind, api_version = goal.target.kind, goal.target.api_version
    if goal.options.deleted and api_version then
        local named = { kind = kind:match("^[^.]*"), api_version = api_version }
        kind, api_version = kinds.key_of(named), nil
    end
    return goal.judge.query.subscription:look_up(kind, api_version, goal.options.is_explanatory)
end

---@generic G: kubestatus.Goal
---@param class G
---@param goal table with a judge, a target of one kind and options; its lookup is optional
---@param predecessor? kubestatus.Goal in the results; by default the last
---@return G
function Goal.add(class, goal, predecessor)
    goal.following, goal.lookup = {}, goal.lookup or look_up(goal)
    return goal.judge.core:add(setmetatable(goal, class), predecessor)
end

---@param judge kubestatus.Judge which gains them
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.Goal last
function Goal.add_all(judge, target, options)
    local last
    for _, part in ipairs(form.by_kind(target)) do
        last = Goal:add({ judge = judge, target = part, options = options, peer = last })
    end
    return last
end

---Follows a target, in place of any that it has in that role.
---@param role kubestatus.Role
---@param resource? kubestatus.Resource nil to follow nothing
---@param target? kubestatus.Target|kubestatus.Query
---@param fields? table of a `kubestatus.StoreTarget`
---@return kubestatus.StoreTarget?
function Goal:follow(role, resource, target, fields)
    local query, following = self.judge.query, self.following
    if following[role] then query:remove(following[role]) end
    fields = tables.merged(fields or {}, { goal = self, role = role })
    following[role] = resource and target and query:add(resource, target, fields)
    return following[role]
end

---A category, such as `all`, becomes a goal for each of its kinds.
---@package
---@param names string[]
function Goal:expand(names)
    if self.target.name then failure.raise("input", self.lookup.problem) end
    self.target = tables.merged(self.target, { kind = names[1] })
    self.lookup = look_up(self)
    for index = #names, 2, -1 do
        local target = tables.merged(self.target, { kind = names[index] })
        Goal:add({ judge = self.judge, target = target, options = self.options, peer = self }, self)
    end
end

---@param resource kubestatus.Resource
---@return kubestatus.StoreTarget?
function Goal:follow_members(resource)
    local options = self.options
    core.check_selector(resource, self.target)
    return self:follow("members", resource, self.target, {
        purpose = "progress",
        is_required = not (options.is_guard or options.is_explanatory),
        is_judged = true,
        strict = options.strict,
        min_ready = options.min_ready,
        text = (options.criteria or {}).needs_text,
        awaits_deletion = options.deleted,
        awaits_end = options.finished,
        is_of_wait = not (options.deleted or options.criteria),
        has_probation = not (options.deleted or options.stable_for),
        is_guard = options.is_guard,
        needs_pods = self.judge.follower and self.judge.follower:follows_all(self.target),
    })
end

---Acts on its lookup, lists and timer.
---@param moment kubestatus.Moment
function Goal:advance(moment)
    self.since, self.demands = self.since or math.floor(moment.unix), nil
    if self.lookup.kinds then self:expand(self.lookup.kinds) end
    self.added = self.added or self.lookup.resource and self:follow_members(self.lookup.resource)
    local followings, events = self.judge.core:advance(self, moment.now)
    for _, wanted in ipairs(followings) do
        wanted.goal:follow(wanted.role, kinds.of[wanted.kind], wanted.query, wanted)
    end
    if events then self.release:stand_in(self, events) end
end

---@param change kubestatus.Change of one of the targets that it follows
function Goal:take(change)
    local target, scope = change.target, change.scope
    if target.role == "members" and not scope then return self:observe(change) end
    if scope then
        if scope.failure and target.is_required then error(scope.failure) end
        target.scope, scope.has_targets = scope, scope.has_targets or not target.is_aside
    end
    self.judge.core:observe(self, change)
end

---@param change kubestatus.Change of an object that is a member, or may become one
function Goal:observe(change)
    local is_meant = change.is_new and core.target_means(self.target, change.record)
    -- Naming all that it will get saves growing it.
    local newcomer = { goal = self, change = change, diagnosis = nil, memory = nil, stable = nil }
    local member = self.judge.core:observe(self, change, is_meant and newcomer or nil)
    if not member then return end
    member.goal, member.change = self, change
    -- A gap in a watch restarts `stable_for`. Polls always have gaps, so there it does not.
    local view = change.may_skip and change.has_changed and (self.added.scope or {}).view
    if view and view.reflector.watcher then member.stable = nil end
end

---@param member kubestatus.Member
---@return kubestatus.Diagnosis that it may change
function Goal.diagnosis_of(_, member)
    return tables.merged(member.change.diagnosis)
end

---@param member kubestatus.Member
---@param moment kubestatus.Moment
function Goal:judge_member(member, moment)
    local judge, change, diagnosis = self.judge, member.change, self:diagnosis_of(member)
    if judge.follower then
        -- While a deploy is under way, it may delete a pod before its log has been asked for.
        local is_at_risk = change.suspect and (self.options.is_explanatory or judge.core:is("held"))
        local all = change.containers or change.defers_containers
        judge.follower:note(member, all or is_at_risk and { change.suspect } or nil, diagnosis)
    end
    local query, options = judge.query, self.options
    self.demands = self.demands or core.demands(options, self.target, self.lookup.resource)
    local passes = options.criteria
        and not change.is_leaving
        and criteria.check(options, change, diagnosis)
    local now = query:judged_at()
    consult(core.judge_member, member, diagnosis, self.demands, query.core, moment, now, passes)
    judge.core:note_judged(self, member, moment.now)
end

---@return string? staleness why what it knows may be out of date
function Goal:problem()
    local scope = self.judge.core:scope_of(self)
    if not scope then return nil end
    return not self.added.scope and scope.failure and scope.failure.message
        or sync.problem_of(scope)
end

return Goal
