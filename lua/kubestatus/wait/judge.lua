---Gives a query's changes to the judge in C, and has members judged and goals advanced as it asks.
local core = require("kubestatus.core")

---The time at which a wait is judged.
---@class kubestatus.Moment
---@field now number on the monotonic clock
---@field unix number by the server's clock
---@field seen_until? integer on a dump, when its containers were last seen to be up
---@field is_past_deadline? boolean the wait's time is up

---@class kubestatus.Judge
---@field core kubestatus.WaitJudge
---@field query kubestatus.SyncedQuery
---@field follower? kubestatus.LogFollower
---@field keeper? kubestatus.EvidenceKeeper
---@field keeps_going? boolean a failed member is concluded, and does not end the wait
---@field is_held boolean a command is yet to do its work, so no absence or deletion is final
---@field has_failed_command? boolean
---@field removed kubestatus.Member[] that `on_change` has heard of, and not yet that they have left
local Judge = {}
Judge.__index = Judge

---@param query kubestatus.SyncedQuery
---@param options kubestatus.LoopOptions
---@return kubestatus.Judge
function Judge.new(query, options)
    local self = { query = query, removed = {} }
    self.keeps_going, self.is_held = options.keep_going, options.command ~= nil
    self.core = query.call:own(core.judge(query.store, {
        is_of_dump = query.source.is_dump,
        keeps_going = self.keeps_going,
        is_held = self.is_held,
        may_override_failure = options.policy and options.policy:_can_override_failure(),
        lists_once = options.timeout == 0,
        request_timeout = (query.call.connection or {}).request_timeout,
    }))
    return setmetatable(self, Judge)
end

---@param change kubestatus.Change
function Judge.observe(_, change)
    change.target.goal:take(change)
end

---Takes what has changed in the store, and judges the members that it has touched.
---@param moment kubestatus.Moment
function Judge:catch_up(moment)
    self.query:poll(self.observe, self)
    for member, is_removed in self.core.next_dirty, self.core do
        local goal = member.goal
        if is_removed then
            if member.reported then table.insert(self.removed, member) end
            if self.follower then self.follower:note(member, nil) end
        else
            goal:judge_member(member, moment)
            self.core:note_judged(goal, member, moment.now)
            if self.keeper then self.keeper:note(member) end
        end
        if goal.parent then goal.parent:note_part(goal) end
        self.query.call:give_turn()
    end
    if self.keeper then self.keeper:hold_if_at_risk() end
end

---@param moment kubestatus.Moment
---@return string? code "ok" if every goal seems met, which is yet to be proven
---@return number due when to ask again without a change
function Judge:decide(moment)
    self.core:run_timers(moment.now, moment.is_past_deadline)
    repeat
        local has_advanced = false
        self:catch_up(moment)
        for goal in self.core.next_pending, self.core do
            goal:advance(moment)
            has_advanced = true
        end
    until not has_advanced
    return self.core:decide()
end

return Judge
