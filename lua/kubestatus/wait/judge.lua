---Decides whether a wait is over, from its goals, the changes that it was given, and the time. It
---does no I/O and reads no clock, and a change costs the same however many targets there are.
local Relatives = require("kubestatus.wait.relatives")
local Schedule = require("kubestatus.schedule")
local tables = require("kubestatus.util.tables")

---Which objects, what must hold of each, and how many.
---@class kubestatus.AnyGoal
---@field advance fun(self, judge: kubestatus.Judge, moment: kubestatus.Moment): boolean? acts on
---    lookups, lists and timers, and says whether to be called again at the next decision
---@field observe fun(self, judge: kubestatus.Judge, change: kubestatus.Change)
---@field is_met fun(self): boolean
---@field add_inputs fun(self, inputs: kubestatus.Inputs)
---@field stable_at? number after a member has left, it is not met before this
---@field admit_successor? fun(self, judge: kubestatus.Judge): boolean?

---The views that a verdict depends on.
---@class kubestatus.Inputs
---@field views table<kubestatus.View, true> that must be read again, since they may have changed
---@field ended table<kubestatus.View, true> that show only what nothing can undo
---@field has_open_set? boolean an object could have come and gone in one of them unseen
---@field is_partial? boolean a view has yet to be opened

---@class kubestatus.Judge
---@field subscription kubestatus.Subscription
---@field relatives kubestatus.Relatives
---@field notifier kubestatus.Notifier
---@field follower? kubestatus.Follower
---@field keeps_going? boolean a failed member is concluded, and does not end the wait
---@field goals kubestatus.AnyGoal[]
---@field met_since? number since when every goal has been met, without a break
---@field skips integer how many changes may have skipped a state
---@field depends_on_time? boolean whether time, and not a change, has ever decided anything
---@field has_absent_target? boolean
---@field ending table<kubestatus.Member, number> since when each has had a code
---@field timers kubestatus.Schedule of members and goals
---@field package concluded table<kubestatus.Member, true>
---@field message? string
---@field failure? kubestatus.Failure set when something cannot be judged
---@field package pending table<kubestatus.AnyGoal, true> to be advanced
---@field package unmet table<kubestatus.AnyGoal, true>
---@field package members_by_key table<string, table<kubestatus.Member, true>> by uid or reference
---@field package dirty table<kubestatus.Member, true> to be judged again
---@field package is_past_deadline? boolean
local Judge = {}
Judge.__index = Judge

local EMPTY = {}
-- When several targets end a wait at once, running it again helps only if none has failed.
local SEVERITY = { failed = 3, gone = 2, retry = 1 }

---@param subscription kubestatus.Subscription
---@param goals kubestatus.AnyGoal[]
---@param notifier kubestatus.Notifier
---@return kubestatus.Judge
function Judge.new(subscription, goals, notifier)
    local self = setmetatable({
        subscription = subscription,
        relatives = Relatives.new(subscription),
        notifier = notifier,
        goals = goals,
        skips = 0,
        pending = {},
        unmet = {},
        members_by_key = {},
        dirty = {},
        ending = {},
        concluded = {},
        timers = Schedule.new(),
    }, Judge)
    for _, goal in ipairs(goals) do
        self.pending[goal], self.unmet[goal] = true, true
    end
    return self
end

-- For goals.

---@param message? string
---@param err? kubestatus.Failure
function Judge:fail(message, err)
    self.message, self.failure = self.message or message, self.failure or err
end

---@param goal kubestatus.AnyGoal
function Judge:review(goal)
    self.unmet[goal] = not goal:is_met() or nil
    if self.unmet[goal] then self.met_since = nil end
    self.notifier:touch(goal)
end

---@param goal kubestatus.AnyGoal to be advanced before the next decision
function Judge:requeue(goal)
    self.pending[goal] = true
end

---@param goal kubestatus.Goal
---@param predecessor kubestatus.Goal
function Judge:add_goal(goal, predecessor)
    table.insert(self.goals, tables.index_of(self.goals, predecessor) + 1, goal)
    self.pending[goal], self.unmet[goal], self.met_since = true, true, nil
end

---@param goal kubestatus.Goal
function Judge:remove_goal(goal)
    for _, member in pairs(goal.members) do
        self:forget(member)
    end
    for _, view in pairs({ goal.view, goal.peers.namespace_view }) do
        self.subscription:release(view)
    end
    table.remove(self.goals, tables.index_of(self.goals, goal))
    self.unmet[goal] = nil
    self.timers:set(goal, nil)
    self.notifier:forget(goal)
end

---@package
---@param member kubestatus.Member
function Judge:unindex(member)
    for _, key in ipairs(member.keys) do
        local filed = self.members_by_key[key] or {}
        filed[member] = nil
        self.members_by_key[key] = next(filed) and filed or nil
    end
end

---@param member kubestatus.Member that is new or has changed
function Judge:enqueue(member)
    self:unindex(member)
    member.keys = tables.extend({ member.record.uid }, member.record.model:references())
    for _, key in ipairs(member.keys) do
        self.members_by_key[key] = self.members_by_key[key] or {}
        self.members_by_key[key][member] = true
    end
    self.dirty[member] = true
end

---@package
---@param member kubestatus.Member
function Judge:stop_judging(member)
    self:unindex(member)
    self.dirty[member], self.ending[member] = nil, nil
    self.timers:set(member, nil)
    self.relatives:require(member, nil, true)
end

---@param member kubestatus.Member
function Judge:forget(member)
    self:stop_judging(member)
    self.concluded[member] = nil
    self.notifier:forget(member)
    if self.follower then self.follower:note(member, nil) end
end

-- For the loop.

---Stops judging the members that had a code by a time. They keep it, and the wait goes on.
---@param time number
function Judge:conclude(time)
    for member, since in pairs(self.ending) do
        if since <= time then
            self:stop_judging(member)
            member.is_concluded, self.concluded[member] = true, true
            member.goal:note_judged(self, member, false)
        end
    end
end

---@package
---@param moment kubestatus.Moment
function Judge:judge_dirty(moment)
    local dirty = self.dirty
    self.dirty = {}
    for member in pairs(dirty) do
        local was_done = member.diagnosis and member.diagnosis.done
        local _, message, err = member:judge(self, moment)
        if err then return self:fail(message, err) end
        self.ending[member] = member.code and (self.ending[member] or moment.now)
        self.depends_on_time = self.depends_on_time or member.depends_on_time
        self.notifier:touch(member)
        self.timers:set(member, member.due)
        member.goal:note_judged(self, member, was_done)
    end
end

---@package
---@param change kubestatus.Change
function Judge:observe_relative(change)
    local by_key = self.members_by_key
    local keys, names_new_owner = self.relatives:apply(change, function(uid)
        return by_key[uid]
    end)
    for _, key in ipairs(keys) do
        tables.update(self.dirty, by_key[key] or EMPTY)
    end
    if names_new_owner and change.view.is_listed then
        self.relatives:note_answer(change.view, self.dirty)
    end
    if change.may_skip and next(self.dirty) then self.skips = self.skips + 1 end
end

---@param change kubestatus.Change
---@param moment kubestatus.Moment
function Judge:observe(change, moment)
    local view = change.view
    if view.is_released then return end
    if view.need.is_detail then
        self:observe_relative(change)
    else
        if change.may_skip then self.skips = self.skips + 1 end
        local goal = view.listener --[[@as kubestatus.AnyGoal]]
        goal:observe(self, change)
    end
    -- What has to stay done is judged in every state, and not only in the last of a batch.
    local members = self.members_by_key[change.record.uid] or EMPTY
    if self.met_since or (next(members) or EMPTY).stable then self:judge_dirty(moment) end
end

---When the deadline passes, every timer runs, since some delays end with it.
---@package
---@param moment kubestatus.Moment
function Judge:run_timers(moment)
    local has_just_expired = moment.is_past_deadline and not self.is_past_deadline
    self.is_past_deadline = moment.is_past_deadline
    for _, subject in ipairs(self.timers:take(has_just_expired and math.huge or moment.now)) do
        local queue = subject.goal and self.dirty or self.pending
        queue[subject], self.depends_on_time = true, true
    end
end

---@param time number
---@return boolean whether a goal that has lost a member will be stable again by then
function Judge:is_stable_by(time)
    return tables.any(self.goals, function(goal)
        return goal.stable_at and goal.stable_at <= time
    end)
end

---@param members table<kubestatus.Member, any>
---@param worst? string
---@return string? code
local function worst_of(members, worst)
    for member in pairs(members) do
        if SEVERITY[member.code] > (SEVERITY[worst] or 0) then worst = member.code end
    end
    return worst
end

---@package
---@return string? code of the worst outcome among the members that are not concluded
function Judge:failure_code()
    local is_fatally_absent = self.has_absent_target and not self.keeps_going
    return worst_of(self.ending, is_fatally_absent and "not_found" or nil)
end

---@param code string how the wait ended, not counting the members that were concluded
---@return string
function Judge:final_code(code)
    local is_fatally_absent = self.keeps_going and self.has_absent_target and not SEVERITY[code]
    return worst_of(self.concluded, is_fatally_absent and "not_found" or code) or code
end

---@param moment kubestatus.Moment
---@return string? code "ok" if every goal seems met, which is yet to be proven
---@return number due when to ask again without a change
function Judge:decide(moment)
    for _, view in ipairs(self.subscription.answered) do
        if view.need.is_detail then
            self.relatives:note_answer(view, self.dirty)
        else
            self.pending[view.listener] = true
        end
    end
    self.subscription.answered = {}
    self:run_timers(moment)
    local undecided = {}
    repeat
        local pending = self.pending
        self.pending = {}
        for _, goal in ipairs(next(pending) and self.goals or EMPTY) do
            if pending[goal] then undecided[goal] = goal:advance(self, moment) or nil end
        end
        self:judge_dirty(moment)
        self.relatives:open_views(self.dirty)
    until self.failure or not (next(self.pending) or next(self.dirty))
    self.pending = undecided
    self.met_since = next(self.unmet) == nil and (self.met_since or moment.now) or nil
    return self.met_since and "ok" or self:failure_code(), self.timers.earliest
end

---@return kubestatus.Inputs
function Judge:inputs()
    local inputs = { views = {}, ended = {} }
    for _, goal in ipairs(self.goals) do
        goal:add_inputs(inputs)
    end
    return inputs
end

return Judge
