---Feeds a subscription's changes to a judge until the judge, or the deadline, ends the wait.
local core = require("kubestatus.core")
local run_command = require("kubestatus.wait.gate")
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
---@field reporter kubestatus.Reporter
---@field awaits_command? boolean
---@field options kubestatus.LoopOptions
local Loop = {}
Loop.__index = Loop

---@return kubestatus.Moment
function Loop:moment()
    local now, unix = self.query.source.clock.now(), self.query.source:unix()
    return { now = now, unix = unix, is_past_deadline = now >= self.judge.core:deadline() }
end

function Loop:notify()
    local on_change = self.options.on_change
    if not on_change then return end
    for _, news in ipairs(self.reporter:news(self.judge)) do
        on_change(news)
    end
end

function Loop:decide()
    local judge, query, logs = self.judge, self.query, self.judge.follower
    if logs then logs:deliver() end
    local subscription, moment = query.subscription, self:moment()
    judge:advance(moment)
    sync.subscribe_to_needs(query)
    local round = judge.core:settle(moment.now, subscription:is_settled(), next(query.late) ~= nil)
    for _, relist in ipairs(round.relists) do
        local scopes = relist.scopes and tables.set(relist.scopes) or subscription.scopes
        subscription:read_since(scopes, relist.since, relist.is_afresh)
    end
    self.code = round.code
    if round.code then return nil end
    local due = self.options.command and run_command(self, round, moment.now) or round.due
    if round.has_news then self:notify() end
    return math.min(round.due, due, logs and logs:dispatch() or due)
end

---What has to stay done is judged in every state, and not only in the last of a batch.
function Loop:after_update(scope)
    if scope.has_targets or self.judge.core:is("met") then self.judge:catch_up(self:moment()) end
end

---A dump never changes, so the whole timeout can pass at once.
---@param judge kubestatus.Judge
---@param options kubestatus.LoopOptions
---@return string code
local function replay(judge, options)
    local time, timeout = assert(judge.query.source.time), math.min(options.timeout, 2 ^ 31)
    for index, now in ipairs({ 0, math.min(core.stale_failure_delay, timeout), timeout }) do
        local moment = { now = now, unix = time.now, is_past_deadline = index == 3 }
        moment.seen_until = time.seen_until
        judge:advance(moment)
        if options.keep_going then judge.core:conclude(now) end
        local code = judge.core:decide()
        if code then return code end
    end
    return "timeout"
end

---@param judge kubestatus.Judge
---@param reporter kubestatus.Reporter|table
---@param options kubestatus.LoopOptions
---@return string code
return function(judge, reporter, options)
    local query = judge.query
    if query.subscription.is_static then return judge.core:final_code(replay(judge, options)) end
    local loop = { query = query, judge = judge, reporter = reporter, options = options }
    sync.follow(setmetatable(loop, Loop))
    loop:notify()
    return judge.core:final_code(loop.code)
end
