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
---@field capture? kubestatus.Capture that keeps a state in which what fails is still there
---@field removed kubestatus.Member[] that `on_change` has heard of, and not yet that they have left
local Judge = {}
Judge.__index = Judge

---@param query kubestatus.SyncedQuery
---@param options kubestatus.LoopOptions
---@return kubestatus.Judge
function Judge.new(query, options)
    local terms = {
        is_of_dump = query.source.is_dump,
        keeps_going = options.keep_going,
        is_held = options.command ~= nil,
        may_override_failure = options.policy and options.policy:_can_override_failure(),
        timeout = options.timeout,
        request_timeout = (query.call.connection or {}).request_timeout,
    }
    local self = { query = query, removed = {} }
    self.core = query.call:own(core.judge(query.store, terms, query.source.clock.now()))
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
        if is_removed then
            if member.reported then table.insert(self.removed, member) end
            if self.follower then self.follower:note(member, nil) end
        else
            member.goal:judge_member(member, moment)
        end
        self.query.call:give_turn()
    end
    if self.capture and self.core:is_evidence_at_risk() then self.capture:hold() end
end

---Brings the judge to where it can decide.
---@param moment kubestatus.Moment
function Judge:advance(moment)
    self.core:run_timers(moment.now, moment.is_past_deadline)
    repeat
        local has_advanced = false
        self:catch_up(moment)
        for goal in self.core.next_pending, self.core do
            goal:advance(moment)
            has_advanced = true
        end
    until not has_advanced
end

return Judge
