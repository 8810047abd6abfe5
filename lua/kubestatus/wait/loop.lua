---Feeds a subscription's changes to a judge until the judge, or the deadline, ends the wait.
local Gate = require("kubestatus.wait.gate")
local core = require("kubestatus.core")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.LoopOptions
---@field timeout number
---@field keep_going? boolean
---@field policy? kubestatus.Policy
---@field on_change? function
---@field abort? fun(): boolean
---@field command? kubestatus.DeployCommand to run beside it

---@class kubestatus.Reporter
---@field news fun(self, judge: kubestatus.Judge): any[] for `on_change`

---@class kubestatus.Loop: kubestatus.Follower
---@field code? string once it is over
---@field judge kubestatus.Judge
---@field subscription kubestatus.Subscription
---@field reporter kubestatus.Reporter
---@field gate? kubestatus.Gate
---@field deadline number
---@field options kubestatus.LoopOptions
local Loop = {}
Loop.__index = Loop

---@return kubestatus.Moment
function Loop:moment()
    local now = self.query.source.clock.now()
    return { now = now, unix = self.query.source:unix(), is_past_deadline = now >= self.deadline }
end

function Loop:notify()
    local on_change = self.options.on_change
    for _, news in ipairs(on_change and self.reporter:news(self.judge) or {}) do
        on_change(news)
    end
end

---@return string? code if the wait is over
---@return number due otherwise
function Loop:judge_now()
    local judge, subscription, moment = self.judge, self.subscription, self:moment()
    local _, due = judge:decide(moment)
    sync.subscribe_to_needs(self.query)
    local round = { now = moment.now, is_settled = subscription:is_settled() }
    round.has_late_targets = next(self.query.late) ~= nil
    local step = self.gate and self.gate.step
    local code, again
    if step then
        code, again = step(self.gate, self, round)
    else
        code, again = judge.core:settle(round)
    end
    for _, relist in ipairs(round.relists or {}) do
        local scopes = relist.scopes and tables.set(relist.scopes) or subscription.scopes
        subscription:read_since(scopes, relist.since, relist.is_afresh)
    end
    local has_no_news = not step and (moment.is_past_deadline or again <= round.now)
    if code or has_no_news then return code, again end
    local news_time = judge.core:news_time(round)
    if news_time > round.now then return nil, math.min(due, again, self.deadline, news_time) end
    self:notify()
    return nil, math.min(due, again, self.deadline)
end

function Loop:decide()
    local logs = self.judge.follower
    if logs then logs:deliver() end
    local code, due = self:judge_now()
    self.code = code
    if code then return nil end
    return logs and math.min(due, logs:dispatch()) or due
end

---What has to stay done is judged in every state, and not only in the last of a batch.
function Loop:after_update(scope)
    if scope.has_targets or self.judge.core:is_met() then self.judge:catch_up(self:moment()) end
end

---A dump never changes, so the whole timeout can pass at once.
---@param judge kubestatus.Judge
---@param timeout number
---@return string code
local function replay(judge, timeout)
    local time = assert(judge.query.source.time)
    for index, now in ipairs({ 0, math.min(core.stale_failure_delay, timeout), timeout }) do
        local moment = { now = now, unix = time.now, is_past_deadline = index == 3 }
        moment.seen_until = time.seen_until
        local code = judge:decide(moment)
        if code and judge.keeps_going then
            judge.core:conclude(now)
            code = judge:decide(moment)
        end
        if code then return code end
    end
    return "timeout"
end

---@param judge kubestatus.Judge
---@param reporter kubestatus.Reporter|table
---@param options kubestatus.LoopOptions
---@return string code
return function(judge, reporter, options)
    local query, timeout = judge.query, options.timeout
    if query.subscription.is_static then
        return judge.core:final_code(replay(judge, math.min(timeout, 2 ^ 31)))
    end
    local loop = setmetatable({
        query = query,
        judge = judge,
        reporter = reporter,
        options = options,
        subscription = query.subscription,
        gate = options.command and Gate.new(options.command),
        deadline = options.command and math.huge or query.source.clock.now() + timeout,
    }, Loop)
    sync.follow(loop)
    loop:notify()
    return judge.core:final_code(loop.code)
end
