---The judge of client:wait. Whether the wait is over depends only on the changes that it was
---given, the policy and the time. An event costs the same however many targets there are.
local Bulletin = require("kubestatus.wait.bulletin")
local Goal = require("kubestatus.wait.goal")
local History = require("kubestatus.store.history")
local absence = require("kubestatus.wait.absence")
local account = require("kubestatus.wait.account")
local freshness = require("kubestatus.wait.freshness")
local kinds = require("kubestatus.kinds")
local read = require("kubestatus.backend.read")
local relatives = require("kubestatus.wait.relatives")
local tables = require("kubestatus.tables")

---@class kubestatus.Progress: kubestatus.Judge
---@field options kubestatus.WaitOptions
---@field health? kubestatus.HealthScripts
---@field history kubestatus.History
---@field goals kubestatus.Goal[]
---@field package store kubestatus.Store
---@field package unresolved kubestatus.Goal[] whose kinds are not known yet
---@field package unseen table<kubestatus.Goal, true> whose feeds have not listed yet
---@field package unmet table<kubestatus.Goal, true>
---@field package goals_by_key table<string, kubestatus.Goal[]> by resource key, and name if any
---@field package members_by_uid table<string, table<kubestatus.Member, true>>
---@field package stale table<kubestatus.Member, true> to be judged again
---@field package ending table<kubestatus.Member, true> that have a code
---@field package timed table<kubestatus.Subject, number> and when
---@field package next_due number
---@field package bulletin kubestatus.Bulletin
---@field package lacks_target? boolean
---@field package met_since? number since when every goal has seemed to be met
local Progress = {}
Progress.__index = Progress

-- A controller takes a moment to replace a pod, and the rest must not pass for the whole meanwhile.
local REPLACEMENT_GRACE = 1

---@param store kubestatus.Store
---@param targets kubestatus.Target[]
---@param options kubestatus.WaitOptions with a policy
---@return kubestatus.Progress
function Progress.new(store, targets, options)
    local self = setmetatable({
        store = store,
        options = options,
        health = store.api.health,
        history = History.new(),
        goals = {},
        unseen = {},
        unmet = {},
        goals_by_key = {},
        members_by_uid = {},
        stale = {},
        ending = {},
        timed = {},
        next_due = math.huge,
        bulletin = Bulletin.new(options.on_change),
    }, Progress)
    for _, target in ipairs(targets) do
        tables.extend(self.goals, Goal.all_of(store, target, options))
    end
    for _, goal in ipairs(self.goals) do
        self.unseen[goal] = true
        self:review(goal)
    end
    self.unresolved = self.goals
    return self
end

---@param goal kubestatus.Goal
function Progress:review(goal)
    for _, peer in ipairs(goal.peers) do
        self.unmet[peer] = not peer:is_met() or nil
        self.bulletin:touch(peer)
    end
end

---@param sleeper kubestatus.Subject
---@param due? number
function Progress:set_timer(sleeper, due)
    self.timed[sleeper], self.next_due = due, math.min(self.next_due, due or math.huge)
end

---@param member kubestatus.Member
function Progress:dismiss(member)
    local goal, record = member.goal, member.record
    local holders = self.members_by_uid[record.uid]
    holders[member] = nil
    self.members_by_uid[record.uid] = next(holders) and holders or nil
    self.stale[member], self.ending[member], self.timed[member] = nil, nil, nil
    self.bulletin:forget(member)
    if goal.target.name then return end
    goal.has_lost_member = goal.has_lost_member
        or (record.model:facts().controller_kind ~= nil and not self.options.deleted)
end

---@param goal kubestatus.Goal
---@param record kubestatus.Record
---@param is_deleted boolean
function Progress:offer(goal, record, is_deleted)
    local member, former, problem = goal:offer(record, is_deleted)
    if problem then
        self.message, self.failure = problem.message, problem.failure
    end
    if former then self:dismiss(former) end
    if member then
        self.members_by_uid[record.uid] = self.members_by_uid[record.uid] or {}
        self.members_by_uid[record.uid][member], self.stale[member] = true, true
    end
    if goal.has_lost_member then self:set_timer(goal, 0) end
    if member or former then self:review(goal) end
end

function Progress:observe(change)
    local record, key = change.record, change.resource.key
    local owners = self.history:apply(change, function(uid)
        return self.members_by_uid[uid]
    end)
    for _, uid in ipairs(owners) do
        for member in pairs(self.members_by_uid[uid] or {}) do
            self.stale[member] = true
        end
    end
    for _, goals_key in ipairs({ key, key .. "/" .. (record.name or "") }) do
        for _, goal in ipairs(self.goals_by_key[goals_key] or {}) do
            self:offer(goal, record, change.type == "DELETED")
        end
    end
end

---@param goal kubestatus.Goal
---@param resource kubestatus.Resource
function Progress:activate(goal, resource)
    local name, scope = goal.target.name, read.scope(self.store.api, resource, goal.target)
    local _, message, why = goal:resolve(resource, scope)
    if why then
        self.message, self.failure = message, why
        return
    end
    local key = name and resource.key .. "/" .. name or resource.key
    self.goals_by_key[key] = tables.extend(self.goals_by_key[key] or {}, { goal })
    local needs_text = resource.key ~= kinds.of.Pod.key or scope.field_selector ~= nil
    local feed =
        self.store:follow(resource, tables.merged(scope, { name = name, text = needs_text }))
    for _, record in pairs(feed.mirror.records) do
        if not name or record.name == name then self:offer(goal, record, false) end
    end
    self:review(goal)
end

---Starts to watch what could explain a member, the first time that it is not done.
---@param member kubestatus.Member
function Progress:follow_relatives(member)
    member.followed = member.followed or relatives.follow(self.store, member.record)
end

function Progress:take_in_lists()
    local unresolved = {}
    for _, goal in ipairs(self.unresolved) do
        if goal.lookup.resource then
            self:activate(goal, goal.lookup.resource)
        else
            unresolved[#unresolved + 1] = goal
        end
    end
    self.unresolved = unresolved
    for goal in pairs(self.unseen) do
        if goal:is_known() then
            self.unseen[goal], goal.is_lacking = nil, absence.is_fatal(goal)
            self.bulletin:touch(goal)
            self.lacks_target = self.lacks_target or goal.is_lacking
        end
    end
end

---@param now number
function Progress:ring_timers(now)
    if now < self.next_due then return end
    self.next_due = math.huge
    for sleeper, due in pairs(self.timed) do
        if due > now then
            self.next_due = math.min(self.next_due, due)
        elseif sleeper.goal then
            self.stale[sleeper] = true
        else
            local goal = sleeper --[[@as kubestatus.Goal]]
            goal.awaits_replacement, goal.has_lost_member =
                goal.has_lost_member and now + REPLACEMENT_GRACE or nil, nil
            self:set_timer(goal, goal.awaits_replacement)
            self:review(goal)
        end
    end
end

---@param member kubestatus.Member
---@param now number
---@param unix number
function Progress:judge(member, now, unix)
    local goal, was_done = member.goal, member.diagnosis and member.diagnosis.done
    local _, message, why = member:judge(self, now, unix)
    if why then
        self.message, self.failure = message, why
        return
    end
    goal.done = goal.done + (member.diagnosis.done and 1 or 0) - (was_done and 1 or 0)
    self.ending[member] = member.code and true or nil
    self.bulletin:touch(member)
    self:set_timer(member, member.due)
    self:review(goal)
end

-- When several targets end a wait at once, running it again helps only if none has failed.
local SEVERITY = { failed = 3, gone = 2, retry = 1 }

---@return string?
function Progress:worst_code()
    local worst
    for member in pairs(self.ending) do
        if SEVERITY[member.code] > (SEVERITY[worst] or 0) then worst = member.code end
    end
    return worst
end

function Progress:lacks_cause()
    for member in pairs(self.ending) do
        if member.diagnosis.cause == "Unknown" then return true end
    end
    return false
end

---A namesake may have come before the policy was asked about the failure that it follows.
---@return boolean whether any was let in
function Progress:admit_successors()
    local has_any = false
    for _, goal in ipairs(self.goals) do
        local successor = goal.successor
        if successor then
            goal.successor = nil
            self:offer(goal, successor.record, successor.is_deleted == true)
            has_any = has_any or not goal.successor
        end
    end
    return has_any
end

function Progress:decide(now, unix)
    self:take_in_lists()
    self:ring_timers(now)
    local stale = self.stale
    self.stale = {}
    for member in pairs(stale) do
        self:judge(member, now, unix)
    end
    local code = self:worst_code() or (self.lacks_target and "not_found")
    self.met_since = not code and next(self.unmet) == nil and (self.met_since or now) or nil
    if self.met_since and freshness.confirm(self.goals, self.met_since) then
        if not self:admit_successors() then return "ok" end
        self.met_since = nil
        return self:decide(now, unix)
    end
    return code or nil, self.next_due
end

function Progress:announce()
    self.bulletin:publish(account.diagnosis_of)
end

return Progress
