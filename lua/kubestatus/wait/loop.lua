---Feeds a subscription's changes to a judge until the judge, or the deadline, ends the wait.
local Proof = require("kubestatus.wait.proof")
local Relatives = require("kubestatus.wait.relatives")
local Replay = require("kubestatus.hub.replay")
local Subscription = require("kubestatus.hub.subscription")
local clock = require("kubestatus.util.clock")
local delays = require("kubestatus.wait.delays")

---@class kubestatus.Ending
---@field code? string absent after a failure of the API or the input
---@field message? string
---@field failure? kubestatus.Failure
---@field final_list_time? number when the lists began that a timeout rests on

---@class kubestatus.Loop
---@field api kubestatus.Api
---@field call kubestatus.Call
---@field judge kubestatus.Judge
---@field subscription kubestatus.Subscription
---@field proof kubestatus.Proof
---@field deadline number
---@field lists_once boolean
---@field policy? kubestatus.Policy
---@field failing_since? number since when the judge has had a code other than ok
---@field final_list_time? number when the deadline was noticed, and the final lists began
---@field unsettled_since? number
local Loop = {}
Loop.__index = Loop

local M = {}

-- How long slow lists may delay the end of a wait past its deadline, or a call of `on_change`.
local GRACE = 2
-- How long they may delay a failure that no cause could change.
local GRACE_FOR_CAUSE = 10
-- A proof takes a few lists in a row: the relatives', their events', and its own rounds.
local LISTS_IN_A_PROOF = 4

---@return kubestatus.Moment
function Loop:moment()
    local now = clock.now()
    return { now = now, unix = self.api.connection:unix(), is_past_deadline = now >= self.deadline }
end

---Whether every view has been read again since a time, or has failed to be.
---@param time number
---@return boolean
function Loop:has_tried_all(time)
    local subscription = self.subscription
    subscription:read_since(subscription:all_views(), time)
    for view in pairs(subscription:all_views()) do
        if not subscription:has_tried(view, time) then return false end
    end
    return subscription:is_settled()
end

---@param is_late boolean the grace is over
---@return boolean whether all that could change the code has been read since it came
function Loop:knows_causes(is_late)
    local subscription, is_known = self.subscription, true
    local may_override = self.policy and self.policy:_can_override_failure()
    for member in pairs(self.judge.ending) do
        local views, is_final = {}, member.diagnosis.final
        if may_override or member.code == "retry" or not is_final then
            is_known = Relatives.add_views(member, views) and is_known
            if not (member.is_deleted or member:has_finished()) then
                views[member.goal.view] = true
            end
        end
        for view in pairs(views) do
            -- A crash loop looks healthy at times, so its failure cannot be put off for ever.
            local is_given_up = is_late and not (is_final or view.is_listed)
            is_known = is_known
                and (is_given_up or subscription:is_confirmed(view, self.failing_since))
        end
    end
    return is_known
end

---Watches are not ordered across kinds, and one may have died silently. So all is listed again
---before a failure is reported, and its cause is then the real one.
---@param now number
---@return boolean is_certain
---@return number? due
function Loop:confirm_failure(now)
    self.failing_since = self.failing_since or now
    local has_tried, limit =
        self:has_tried_all(self.failing_since), self.failing_since + GRACE_FOR_CAUSE
    local is_known = self:knows_causes(now >= limit)
    return is_known and (has_tried or now >= limit), now < limit and limit or nil
end

---@param has_verdict boolean whether the judge has a code, which a proof may yet confirm
---@return number time at which a late wait ends, whatever is still under way
function Loop:hard_deadline(has_verdict)
    if self.lists_once then return self.final_list_time + self.api.connection.request_timeout end
    local slowest = 0
    for view in pairs(self.subscription:all_views()) do
        slowest = math.max(slowest, view.feed and view.feed.list_seconds or 0)
    end
    return self.final_list_time + GRACE + (has_verdict and LISTS_IN_A_PROOF or 1) * slowest
end

---At the deadline all is read once more, so that a dead watch does not hide a success.
---@param code? string
---@param now number
---@return boolean is_over
---@return number due
function Loop:confirm_timeout(code, now)
    local subscription = self.subscription
    if not self.final_list_time then
        self.final_list_time = now
        subscription:read_since(subscription:all_views(), now, not self.lists_once)
    end
    local limit = self:hard_deadline(code ~= nil)
    local is_busy = not self:has_tried_all(self.final_list_time)
        or (not code and not self.lists_once and self.judge:is_stable_by(limit))
        or (code == "ok" and self.proof:is_under_way())
        or (self.failing_since and not self:has_tried_all(self.failing_since))
    return not is_busy or now >= limit, limit
end

---Until the lists are in, a cause may only seem to be absent or unknown.
---@param now number
---@return number? due
function Loop:notify_when_settled(now)
    local is_settled = self.subscription:is_settled() and not self.failing_since
    self.unsettled_since = not is_settled and (self.unsettled_since or now) or nil
    if self.unsettled_since and now < self.unsettled_since + GRACE then
        return self.unsettled_since + GRACE
    end
    self.judge.notifier:publish()
    return nil
end

---@param judge kubestatus.Judge
---@return boolean
local function admit_successors(judge)
    local has_any = false
    for _, goal in ipairs(judge.goals) do
        has_any = goal.admit_successor and goal:admit_successor(judge) or has_any
    end
    return has_any
end

---@return string? code if the wait is over
---@return number? due otherwise
function Loop:decide()
    local moment = self:moment()
    local code, due = self.judge:decide(moment)
    local now, is_over, limit = moment.now, false, nil
    if self.judge.failure then return nil, now end
    if code == "ok" and self.proof:advance(now) then
        if not admit_successors(self.judge) then return code end
        return nil, now
    end
    if code and code ~= "ok" then
        is_over, limit = self:confirm_failure(now)
    else
        self.failing_since = nil
    end
    if is_over and self.judge.keeps_going then
        self.judge:conclude(self.failing_since)
        self.failing_since = nil
        return nil, now
    end
    if is_over then return code end
    due = math.min(due, limit or math.huge)
    if not moment.is_past_deadline then
        return nil, math.min(due, self.deadline, self:notify_when_settled(now) or math.huge)
    end
    is_over, limit = self:confirm_timeout(code, now)
    if is_over then return code ~= "ok" and code or "timeout" end
    return nil, math.min(due, limit)
end

---@return kubestatus.Ending
function Loop:run()
    local judge = self.judge
    local source = judge.follower or self.subscription
    while true do
        local code, due = self:decide()
        if judge.failure then return { message = judge.message, failure = judge.failure } end
        if code then
            judge.notifier:publish()
            return { code = judge:final_code(code), final_list_time = self.final_list_time }
        end
        local changes, message, err = source:next_changes(due --[[@as number]])
        if not changes then return { message = message, failure = err } end
        local moment = self:moment()
        for _, change in ipairs(changes) do
            judge:observe(change, moment)
            self.call:give_turn()
        end
    end
end

---A dump never changes, so the whole timeout can pass at once.
---@param judge kubestatus.Judge
---@param timeout number
---@return kubestatus.Ending
local function replay(judge, timeout)
    local subscription, code = judge.subscription, nil
    local unix = subscription.backend:time() or clock.unix()
    local times = { 0, math.min(delays.stale_failure, timeout), timeout }
    for index, now in ipairs(times) do
        local moment = { now = now, unix = unix, is_past_deadline = index == #times }
        repeat
            local changes, message, err = subscription:next_changes(now)
            if not changes then return { message = message, failure = err } end
            for _, change in ipairs(changes) do
                judge:observe(change, moment)
            end
            code = judge:decide(moment)
            if judge.failure then return { message = judge.message, failure = judge.failure } end
        until subscription:is_settled()
        if code and judge.keeps_going then
            judge:conclude(now)
            code = judge:decide(moment)
        end
        if code then break end
    end
    return { code = judge:final_code(code or "timeout"), final_list_time = 0 }
end

---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for a dump
---@param options {timeout: number, interval: number?, abort: function?, policy: kubestatus.Policy?}
---@param new_judge fun(subscription: kubestatus.Subscription): kubestatus.Judge
---@return kubestatus.Judge
---@return kubestatus.Ending
function M.run(backend, call, options, new_judge)
    if not call then
        local judge = new_judge(Replay.new(backend))
        return judge, replay(judge, math.min(options.timeout, 2 ^ 31))
    end
    local api = backend --[[@as kubestatus.Api]]
    local subscription = Subscription.new(api, call, { interval = options.interval })
    local judge = new_judge(subscription)
    call.abort = options.abort
    local loop = setmetatable({
        api = api,
        call = call,
        judge = judge,
        subscription = subscription,
        proof = Proof.new(judge),
        deadline = clock.now() + options.timeout,
        lists_once = options.timeout == 0,
        policy = options.policy,
    }, Loop)
    return judge, loop:run()
end

return M
