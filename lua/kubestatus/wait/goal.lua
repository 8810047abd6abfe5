---One target of a wait, and the objects that are its members: one for a name, any for a selector.
---A selector over several kinds is a goal for each, and they make up `min_count` together.
local Member = require("kubestatus.wait.member")
local absence = require("kubestatus.wait.absence")
local core = require("kubestatus.core")
local delays = require("kubestatus.wait.delays")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.GoalOptions: kubestatus.WaitOptions
---@field stable_for? number
---@field criteria? kubestatus.Criteria
---@field is_guard? boolean it need not be done, but ends the wait if it fails or goes
---@field is_explanatory? boolean it need not be done, and only helps to explain another goal
---@field cannot_be_accepted? boolean no policy can accept it while it is not done
---@field acceptable_reason? string but for a rule that names this

---The goals of one target.
---@class kubestatus.Peers
---@field [integer] kubestatus.Goal
---@field has_appeared? boolean one of them has had a member
---@field namespace? kubestatus.StoreTarget until then

---@class kubestatus.Goal: kubestatus.AnyGoal
---@field judge kubestatus.Judge
---@field target kubestatus.Target
---@field options kubestatus.GoalOptions
---@field peers kubestatus.Peers this one included
---@field lookup kubestatus.Lookup
---@field added? kubestatus.StoreTarget once its kind is known
---@field scope? kubestatus.Scope that has its members, once that has answered
---@field members table<any, kubestatus.Member> by id
---@field size integer
---@field since integer when it was first judged, by the server's clock
---@field reported? string how `on_change` last had it
---@field is_hidden? boolean it is left out of the results, where other goals stand for it
---@field is_fatally_absent? boolean its absence ends the wait; nil until it is known
---@field parent? {after_review: fun(self, part: kubestatus.Goal)} the goal that it serves
---@field hint? string for while it has no member
---@field events? kubestatus.StoreTarget about its object, if that has gone
---@field package done integer how many members are done or concluded
---@field package first_id? any of the object that a name first meant
---@field package successor? kubestatus.Member a new object of the same name, not yet a member
---@field package stability_delay? number what a member that has just left adds to `stable_at`
local Goal = {}
Goal.__index = Goal

---An object outlives the API version in its manifest, so a deletion is checked in any version.
---@param judge kubestatus.Judge
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.Lookup
local function look_up(judge, target, options)
    local kind, api_version = target.kind, target.api_version
    if options.deleted and api_version then
        local named = { kind = kind:match("^[^.]*"), api_version = api_version }
        kind, api_version = kinds.key_of(named), nil
    end
    return judge.query.subscription:look_up(kind, api_version, options.is_explanatory)
end

---@param judge kubestatus.Judge
---@param target kubestatus.Target of one kind
---@param options kubestatus.GoalOptions
---@param peers kubestatus.Peers which it joins
---@param lookup? kubestatus.Lookup if the server is not to be asked for its kind
---@return kubestatus.Goal
function Goal.new(judge, target, options, peers, lookup)
    local self = { judge = judge, target = target, options = options, peers = peers }
    self.members, self.size, self.done = {}, 0, 0
    self.lookup = lookup or look_up(judge, target, options)
    peers[#peers + 1] = setmetatable(self, Goal)
    return self
end

---@param judge kubestatus.Judge which gains them
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.Goal[]
function Goal.add_all(judge, target, options)
    local peers = {}
    for _, part in ipairs(form.by_kind(target)) do
        judge:add_goal(Goal.new(judge, part, options, peers))
    end
    return peers
end

function Goal:review()
    for _, peer in ipairs(self.peers) do
        self.judge:review(peer)
    end
    if self.parent then self.parent:after_review(self) end
end

---@return kubestatus.Member? member any one, which for a name is the only one
function Goal:member()
    return select(2, next(self.members))
end

---@param member kubestatus.Member
---@return kubestatus.Diagnosis that it may change
function Goal.diagnosis_of(_, member)
    return tables.merged(member.change.diagnosis)
end

---A category, such as `all`, becomes a goal for each of its kinds.
---@package
---@param names string[]
function Goal:expand(names)
    if self.target.name then failure.raise("input", self.lookup.problem) end
    self.target = tables.merged(self.target, { kind = names[1] })
    self.lookup = look_up(self.judge, self.target, self.options)
    for index = #names, 2, -1 do
        local target = tables.merged(self.target, { kind = names[index] })
        self.judge:add_goal(Goal.new(self.judge, target, self.options, self.peers), self)
    end
end

---@param resource kubestatus.Resource
---@return kubestatus.StoreTarget
function Goal:add_to_query(resource)
    local options = self.options
    core.check_selector(resource, self.target)
    return self.judge.query:add(resource, self.target, {
        purpose = "progress",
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

function Goal:advance(moment)
    local judge = self.judge
    self.since = self.since or math.floor(moment.unix)
    if self.lookup.kinds then self:expand(self.lookup.kinds) end
    if self.lookup.resource and not self.added then
        self.added = self:add_to_query(self.lookup.resource)
        self.added.goal = self
    end
    absence.follow_namespace(self)
    if self.stability_delay then
        self.stable_at = math.max(moment.now + self.stability_delay, self.stable_at or 0)
        self.stability_delay = nil
    elseif moment.now >= (self.stable_at or math.huge) then
        self.stable_at = nil
    end
    judge:set_timer(self, self.stable_at)
    for _, peer in ipairs(self:is_known() and not judge.is_held and self.peers or {}) do
        if peer.is_fatally_absent == nil then peer.is_fatally_absent = absence.is_fatal(peer) end
        judge.has_absent_target = judge.has_absent_target or peer.is_fatally_absent
    end
    self:review()
    return not self.added
end

function Goal:take(change)
    if change.target ~= self.added then return absence.note_namespace(self, change) end
    if change.scope then return self:take_answer(change.scope) end
    self:observe(change)
end

---@param scope kubestatus.Scope
function Goal:take_answer(scope)
    local is_optional = self.options.is_guard or self.options.is_explanatory
    if scope.failure and not is_optional then error(scope.failure) end
    self.scope, scope.has_targets = scope, true
    self.judge.pending[self] = true
end

---If a wide scope is refused, its members are stale until a narrower one has answered.
---@package
---@return kubestatus.Scope
function Goal:serving_scope()
    if self.scope and self.scope.is_listed then return self.scope end
    return self.judge.query.store:serving(self.added.demanded)
end

---@return string? staleness why what it knows may be out of date
function Goal:problem()
    if not self.added then return nil end
    local scope = self:serving_scope()
    return not self.scope and scope.failure and scope.failure.message or sync.problem_of(scope)
end

---Whether all of the target's members have been seen, so that having none means there are none.
---@return boolean
function Goal:is_known()
    local namespace = self.peers.namespace
    if namespace and not (namespace.scope or self.peers.has_appeared) then return false end
    for _, peer in ipairs(self.peers) do
        if not (peer.scope or peer.lookup.is_absent) then return false end
    end
    return true
end

---@param member kubestatus.Member
function Goal:remove(member)
    local judge = self.judge
    self.members[member.change.id], self.size = nil, self.size - 1
    if member.diagnosis and member.diagnosis.done then self.done = self.done - 1 end
    judge:forget(member)
    if self.target.name or self.options.deleted then return end
    -- Another kind may have gained a member meanwhile, and watches are not ordered across kinds.
    if self.peers[2] then judge.skips = judge.skips + 1 end
    local replacement = member.change.record.has_controller and delays.replacement or 0
    local seconds = math.max(replacement, self.options.stable_for or 0, self.stability_delay or 0)
    if seconds > 0 then self.stability_delay = seconds end
    judge.pending[self] = true
end

---A new object of a name replaces a run that succeeded, and whatever a deploy has deleted. Any
---other deletion ends the wait.
---@package
---@param member kubestatus.Member
function Goal:add(member)
    local current = self.target.name and self:member()
    if current and current.change.is_deleted then
        local is_by_deploy = self.judge.is_held or self.options.is_explanatory
        self.successor = not (is_by_deploy or current:has_ended_well()) and member or nil
        if self.successor then return end
        self:remove(current)
    end
    self.members[member.change.id], self.size = member, self.size + 1
    self.peers.has_appeared, self.judge.dirty[member] = true, true
    if self.peers.namespace then self.judge.pending[self] = true end
end

---Whether an object that is new to the store belongs here.
---@package
---@param change kubestatus.Change
---@return boolean
function Goal:admits(change)
    local target = self.target
    if self.is_fatally_absent or not form.means(target, change.record) then return false end
    -- A later object of the same name is not the one that was to go, nor the same run of a hook.
    if not ((self.options.deleted or target.is_hook) and target.name) then return true end
    self.first_id = self.first_id or change.id
    return self.first_id == change.id
end

---A member that stays has the goal reviewed when it is judged.
---@param change kubestatus.Change
function Goal:observe(change)
    local member = self.members[change.id]
    if member and member.is_concluded then return end
    if member then
        member.change, self.judge.dirty[member] = change, true
        -- A gap in a watch restarts `stable_for`. Polls always have gaps, so there it does not.
        local view = change.may_skip and change.has_changed and self.scope and self.scope.view
        if view and view.reflector.watcher then member.stable = nil end
        -- What a command deletes says nothing of what it deploys, unless it has ended meanwhile.
        local is_cleared = self.judge.is_held
            and change.is_deleted
            and member.before_command
            and (member.before_command.has_finished or not change.has_finished)
        if not (change.has_left or is_cleared) then return end
        if not change.has_left and self.target.name then self.peers.has_appeared = nil end
        self:remove(member)
        self:review()
    elseif self.successor and self.successor.change.id == change.id then
        self.successor.change = change
    elseif change.is_new and self:admits(change) then
        member = Member.new(change, self.judge.query)
        member.goal = self
        self:add(member)
    end
end

---@param member kubestatus.Member
---@param moment kubestatus.Moment
function Goal:judge_member(member, moment)
    local judge, change, diagnosis = self.judge, member.change, self:diagnosis_of(member)
    if judge.follower then
        -- While a deploy is under way, it may delete a pod before its log has been asked for.
        local is_at_risk = change.suspect and (judge.is_held or self.options.is_explanatory)
        local containers = change.containers or is_at_risk and { change.suspect } or nil
        judge.follower:note(member, containers, diagnosis)
    end
    local demands =
        { options = self.options, target = self.target, resource = self.lookup.resource }
    member:judge(diagnosis, demands, moment)
    judge.depends_on_time = judge.depends_on_time or member.depends_on_time
end

---@param member kubestatus.Member
---@param was_done? boolean
function Goal:note_judged(member, was_done)
    local is_done = member.diagnosis.done or member.is_concluded
    self.done = self.done + (is_done and 1 or 0) - (was_done and 1 or 0)
    self:review()
end

---Adds the object that took a failed member's name, once the policy has accepted that failure.
---@return boolean whether one was added
function Goal:admit_successor()
    if not self.successor then return false end
    self:add(self.successor)
    self:review()
    return not self.successor
end

---@return integer members over all of the target's kinds, of which one may be named twice
function Goal:total_size()
    local total, counted = 0, {}
    for _, peer in ipairs(self.peers) do
        local key = peer.lookup.resource and peer.lookup.resource.key or peer
        if not counted[key] then total = total + peer.size end
        counted[key] = true
    end
    return total
end

---@return integer
function Goal:least_size()
    return self.target.name and 1 or self.options.min_count or 1
end

function Goal:is_met()
    if not self:is_known() or self.is_fatally_absent == nil then return false end
    if self.is_fatally_absent then return self.options.keep_going == true end
    if self.options.is_guard or self.options.is_explanatory then return true end
    if self.options.deleted then return self.done == self.size end
    if not self.added or self.stable_at or self.stability_delay then return false end
    return self.done == self.size and self:total_size() >= self:least_size()
end

function Goal:add_inputs(inputs)
    if not self.scope or self.options.is_guard or self.is_fatally_absent then return end
    local first = self:member()
    -- Criteria may be about what still changes after the end, such as an annotation.
    local has_finished = first and first.change.has_finished and not self.options.criteria
    local is_concluded = first and first.is_concluded
    local has_ended = self.target.name and (has_finished or is_concluded or self.first_id)
    local scopes = has_ended and inputs.ended or inputs.scopes
    scopes[self:serving_scope()] = true
    if not (has_ended or self.target.name and first) then inputs.has_open_set = true end
    for _, member in pairs(self.members) do
        -- It was last diagnosed because of a relative, or of the time.
        if not member.change.has_changed then inputs.is_indirect = true end
        for _, scope in ipairs(member.is_concluded and {} or member:relatives()) do
            inputs.scopes[scope], inputs.is_indirect = true, true
        end
    end
end

---@return kubestatus.Member[] by namespace and name
function Goal:sorted_members()
    local by_key = {}
    for id, member in pairs(self.members) do
        local record = member.change.record
        by_key[("%s/%s %s %s"):format(record.namespace or "", record.name, record.uid, id)] = member
    end
    return tables.sorted_values(by_key)
end

return Goal
