---Decides whether a wait is over, from its goals, the changes that it was given, and the time. It
---does no I/O and reads no clock, and a change costs the same however many targets there are.
local tables = require("kubestatus.util.tables")

---The time at which a wait is judged.
---@class kubestatus.Moment
---@field now number on the monotonic clock
---@field unix number by the server's clock
---@field seen_until? integer on a dump, when its containers were last seen to be up
---@field is_past_deadline? boolean the wait's time is up

---Which objects, what must hold of each, and how many.
---@class kubestatus.AnyGoal
---@field advance fun(self, moment: kubestatus.Moment): boolean? acts on lookups, lists and timers,
---    and says whether to be called again at the next decision
---@field take fun(self, change: kubestatus.Change) of one of the targets that it has added
---@field admit_successor? fun(self): boolean
---@field problem fun(self): string? why what it knows may be out of date
---@field is_met fun(self): boolean
---@field add_inputs fun(self, inputs: kubestatus.Inputs)
---@field stable_at? number after a member has left, it is not met before this

---The scopes that a verdict depends on.
---@class kubestatus.Inputs
---@field scopes table<kubestatus.Scope, true> that must be read again, since they may have changed
---@field ended table<kubestatus.Scope, true> that show only what nothing can undo
---@field has_open_set? boolean an object could have come and gone in one of them unseen
---@field is_indirect? boolean a member's diagnosis rests on more than its own last change

---@class kubestatus.Judge
---@field query kubestatus.SyncedQuery
---@field follower? kubestatus.LogFollower
---@field keeper? kubestatus.EvidenceKeeper
---@field keeps_going? boolean a failed member is concluded, and does not end the wait
---@field is_held? boolean a command is yet to do its work, so no absence or deletion is final
---@field has_failed_command? boolean
---@field goals kubestatus.AnyGoal[]
---@field met_since? number since when every goal has been met, without a break
---@field skips integer how many changes may have skipped a state
---@field depends_on_time? boolean whether time, and not a change, has ever decided anything
---@field has_absent_target? boolean
---@field final_list_time? number when the deadline was noticed, and the final lists began
---@field touched table<kubestatus.Member|kubestatus.AnyGoal, true> since `on_change` was last told
---@field removed kubestatus.Member[] likewise
---@field ending table<kubestatus.Member, number> since when each has had a code
---@field pending table<kubestatus.AnyGoal, true> to be advanced before the next decision
---@field dirty table<kubestatus.Member, true> to be judged again
---@field package timers table<kubestatus.Member|kubestatus.AnyGoal, number> when each is due
---@field package earliest number no timer is due before this
---@field package concluded table<kubestatus.Member, true>
---@field package unmet table<kubestatus.AnyGoal, true>
---@field package is_past_deadline? boolean
local Judge = {}
Judge.__index = Judge

-- When several targets end a wait at once, running it again helps only if none has failed.
local SEVERITY = { failed = 3, gone = 2, retry = 1 }

---@param query kubestatus.SyncedQuery
---@return kubestatus.Judge
function Judge.new(query)
    local self = { query = query, skips = 0, timers = {}, earliest = math.huge }
    self.goals, self.pending, self.unmet = {}, {}, {}
    self.dirty, self.ending, self.concluded = {}, {}, {}
    self.touched, self.removed = {}, {}
    return setmetatable(self, Judge)
end

---@generic G: kubestatus.AnyGoal
---@param goal G
---@param predecessor? kubestatus.AnyGoal in the results; by default the last
---@return G
function Judge:add_goal(goal, predecessor)
    local before = predecessor and tables.index_of(self.goals, predecessor) or #self.goals
    table.insert(self.goals, before + 1, goal)
    self.pending[goal], self.unmet[goal] = true, true
    self.met_since = nil
    return goal
end

---@param goal kubestatus.Goal
function Judge:remove_goal(goal)
    for _, member in pairs(goal.members) do
        self:forget(member)
    end
    for _, target in pairs({ goal.added, goal.peers.namespace, goal.events }) do
        self.query:remove(target)
    end
    table.remove(self.goals, tables.index_of(self.goals, goal))
    self.unmet[goal], self.timers[goal], self.touched[goal] = nil, nil, nil
end

---@param goal kubestatus.AnyGoal
function Judge:review(goal)
    self.unmet[goal] = not goal:is_met() or nil
    if self.unmet[goal] then self.met_since = nil end
    self.touched[goal] = true
end

---@param subject kubestatus.Member|kubestatus.AnyGoal
---@param due? number
function Judge:set_timer(subject, due)
    self.timers[subject] = due
    if due and due < self.earliest then self.earliest = due end
end

---@param member kubestatus.Member
function Judge:forget(member)
    self.dirty[member], self.ending[member], self.timers[member] = nil, nil, nil
    self.concluded[member], self.touched[member] = nil, nil
    table.insert(self.removed, member)
    if self.follower then self.follower:note(member, nil) end
end

---The command is about to start.
function Judge:note_start()
    for _, goal in ipairs(self.goals) do
        ---@cast goal kubestatus.Goal
        for _, member in pairs(goal.members) do
            member.before_command = member.change
        end
    end
end

---The command has ended, and all that it did has been seen.
---@param has_failed boolean
function Judge:stop_holding(has_failed)
    self.is_held, self.has_failed_command = false, has_failed
    self.pending = tables.set(self.goals)
end

---Stops judging the members that had a code by a time. They keep it, and the wait goes on.
---@param time number
function Judge:conclude(time)
    for member, since in pairs(self.ending) do
        if since <= time then
            self.dirty[member], self.ending[member], self.timers[member] = nil, nil, nil
            member.is_concluded, self.concluded[member] = true, true
            member.goal:note_judged(member, false)
        end
    end
end

---@param change kubestatus.Change
function Judge:observe(change)
    if change.may_skip then self.skips = self.skips + 1 end
    if change.scope then change.target.scope = change.scope end
    change.target.goal:take(change)
end

---Takes what has changed in the store, and judges the members that it has touched.
---@param moment kubestatus.Moment
function Judge:catch_up(moment)
    self.query:poll(self.observe, self)
    local dirty = self.dirty
    self.dirty = {}
    for member in pairs(dirty) do
        local was_done = member.diagnosis and member.diagnosis.done
        member.goal:judge_member(member, moment)
        self.ending[member] = member.code and (self.ending[member] or moment.now)
        self.touched[member] = true
        self:set_timer(member, member.due)
        member.goal:note_judged(member, was_done)
        self.query.call:give_turn()
    end
    if self.keeper then self.keeper:note(dirty) end
end

---When the deadline passes, every timer runs, since some delays end with it.
---@package
---@param moment kubestatus.Moment
function Judge:run_timers(moment)
    local has_just_passed = moment.is_past_deadline and not self.is_past_deadline
    local now = has_just_passed and math.huge or moment.now
    self.is_past_deadline = moment.is_past_deadline
    if now < self.earliest then return end
    self.earliest = math.huge
    for subject, due in pairs(self.timers) do
        self:set_timer(subject, due > now and due or nil)
        if due <= now then
            local queue = subject.goal and self.dirty or self.pending
            queue[subject], self.depends_on_time = true, true
        end
    end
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
    self:run_timers(moment)
    local undecided = {}
    self:catch_up(moment)
    while next(self.pending) or next(self.dirty) do
        local pending = self.pending
        self.pending = {}
        for _, goal in ipairs(next(pending) and self.goals or {}) do
            if pending[goal] then undecided[goal] = goal:advance(moment) or nil end
        end
        self:catch_up(moment)
    end
    self.pending = undecided
    self.met_since = next(self.unmet) == nil and (self.met_since or moment.now) or nil
    if self.met_since then return "ok", self.earliest end
    local is_fatally_absent = self.has_absent_target and not self.keeps_going
    return worst_of(self.ending, is_fatally_absent and "not_found" or nil), self.earliest
end

---@return kubestatus.Inputs
function Judge:inputs()
    local inputs = { scopes = {}, ended = {} }
    for _, goal in ipairs(self.goals) do
        goal:add_inputs(inputs)
    end
    return inputs
end

return Judge
