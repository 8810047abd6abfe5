---Feeds a subscription's changes to a judge until the judge, or the deadline, ends the wait.
local Gate = require("kubestatus.wait.gate")
local Proof = require("kubestatus.wait.proof")
local delays = require("kubestatus.wait.delays")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.LoopOptions
---@field timeout number
---@field policy? kubestatus.Policy
---@field on_change? function
---@field abort? fun(): boolean
---@field command? kubestatus.DeployCommand to run beside it

---@class kubestatus.Reporter
---@field news fun(self, touched: table, removed: kubestatus.Member[]): any[] for `on_change`

---@class kubestatus.Loop: kubestatus.Follower
---@field code? string once it is over
---@field judge kubestatus.Judge
---@field subscription kubestatus.Subscription
---@field reporter kubestatus.Reporter
---@field proof kubestatus.Proof
---@field gate? kubestatus.Gate
---@field deadline number
---@field lists_once boolean
---@field options kubestatus.LoopOptions
---@field failing_since? number since when the judge has had a code other than ok
---@field unsettled_since? number
local Loop = {}
Loop.__index = Loop

-- How long slow lists may delay the end of a wait past its deadline, or a call of `on_change`.
local GRACE = 2
-- How long they may delay a failure that no cause could change.
local GRACE_FOR_CAUSE = 10
-- A proof takes a few lists in a row: the relatives', their events', and its own rounds.
local LISTS_IN_A_PROOF = 4

---@return kubestatus.Moment
function Loop:moment()
    local now = self.query.source.clock.now()
    return { now = now, unix = self.query.source:unix(), is_past_deadline = now >= self.deadline }
end

---Whether every scope has been read again since a time, or has failed to be.
---@param time number
---@return boolean
function Loop:has_tried_all(time)
    local subscription = self.subscription
    subscription:read_since(subscription.scopes, time)
    return sync.have_tried(subscription.scopes, time) and subscription:is_settled()
end

---@param is_late boolean the grace is over
---@return boolean whether all that could change the code has been read since it came
function Loop:knows_causes(is_late)
    local may_override = self.options.policy and self.options.policy:_can_override_failure()
    for member in pairs(self.judge.ending) do
        local change, is_final = member.change, member.diagnosis.final
        local scopes = member:relatives()
        if not (change.is_deleted or change.has_finished) then
            table.insert(scopes, member.goal.scope)
        end
        local may_change = may_override or member.code == "retry" or not is_final
        for _, scope in ipairs(may_change and scopes or {}) do
            -- A crash loop looks healthy at times, so its failure cannot be put off for ever.
            local is_given_up = is_late and not (is_final or scope.is_listed)
            local is_known = is_given_up or sync.is_confirmed(scope, self.failing_since)
            if not is_known then return false end
        end
    end
    return true
end

---Watches are not ordered across kinds, and one may have died silently. So all is listed again
---before a failure is reported, and its cause is then the real one.
---@param now number
---@return boolean is_certain
---@return number due
function Loop:confirm_failure(now)
    self.failing_since = self.failing_since or now
    local has_tried = self:has_tried_all(self.failing_since)
    local limit = self.failing_since + GRACE_FOR_CAUSE
    if now >= limit then return self:knows_causes(true), math.huge end
    return has_tried and self:knows_causes(false), limit
end

---@param has_verdict boolean whether the judge has a code, which a proof may yet confirm
---@return number seconds by which a late wait may overrun, whatever is still under way
function Loop:overrun(has_verdict)
    local connection = self.query.call.connection
    if self.lists_once and connection then return connection.request_timeout end
    local slowest = 0
    for scope in pairs(self.subscription.scopes) do
        slowest = math.max(slowest, scope.view.reflector and scope.view.reflector.list_seconds or 0)
    end
    return GRACE + (has_verdict and LISTS_IN_A_PROOF or 1) * slowest
end

---At the deadline all is read once more, so that a dead watch does not hide a success.
---@param code? string
---@param now number
---@return boolean is_over
---@return number due
function Loop:confirm_timeout(code, now)
    local judge, subscription = self.judge, self.subscription
    if not judge.final_list_time then
        judge.final_list_time = now
        subscription:read_since(subscription.scopes, now, not self.lists_once)
    end
    local limit = judge.final_list_time + self:overrun(code ~= nil)
    local function is_stable_in_time(goal)
        return goal.stable_at and goal.stable_at <= limit
    end
    local is_busy = not self:has_tried_all(judge.final_list_time)
        or next(self.query.late) ~= nil
        or (not code and not self.lists_once and tables.any(judge.goals, is_stable_in_time))
        or (code == "ok" and self.proof:is_under_way())
        or (self.failing_since and not self:has_tried_all(self.failing_since))
    return not is_busy or now >= limit, limit
end

function Loop:notify()
    local judge, options = self.judge, self.options
    local touched, removed = judge.touched, judge.removed
    judge.touched, judge.removed = {}, {}
    for _, news in ipairs(options.on_change and self.reporter:news(touched, removed) or {}) do
        options.on_change(news)
    end
end

---Until the lists are in, a cause may only seem to be absent or unknown.
---@param now number
---@return number due
function Loop:notify_when_settled(now)
    local is_settled = self.subscription:is_settled()
        and not (self.failing_since or next(self.query.late))
    self.unsettled_since = not is_settled and (self.unsettled_since or now) or nil
    local limit = self.unsettled_since and self.unsettled_since + GRACE
    if limit and now < limit then return limit end
    self:notify()
    return math.huge
end

---@param judge kubestatus.Judge
---@return boolean
local function admit_successors(judge)
    local has_any = false
    for _, goal in ipairs(judge.goals) do
        if goal.admit_successor and goal:admit_successor() then has_any = true end
    end
    return has_any
end

---@return string? code if the wait is over
---@return number? due otherwise
function Loop:judge_now()
    local moment = self:moment()
    local code, due = self.judge:decide(moment)
    local now = moment.now
    sync.subscribe_to_needs(self.query)
    if self.gate and self.gate.step then
        local outcome, again = self.gate:step(self, now)
        if outcome then return outcome end
        return nil, math.min(due, again, self:notify_when_settled(now))
    end
    if code == "ok" and self.proof:advance(now) then
        if not admit_successors(self.judge) then return code end
        return nil, now
    end
    if code and code ~= "ok" then
        local is_certain, limit = self:confirm_failure(now)
        if is_certain and not self.judge.keeps_going then return code end
        if is_certain then
            self.judge:conclude(self.failing_since)
            self.failing_since = nil
            return nil, now
        end
        due = math.min(due, limit)
    else
        self.failing_since = nil
    end
    if not moment.is_past_deadline then
        return nil, math.min(due, self.deadline, self:notify_when_settled(now))
    end
    local is_over, limit = self:confirm_timeout(code, now)
    if is_over then return code ~= "ok" and code or "timeout" end
    return nil, math.min(due, limit)
end

function Loop:decide()
    local logs = self.judge.follower
    if logs then logs:deliver() end
    local code, due = self:judge_now()
    self.code = code
    if not due then return nil end
    return logs and math.min(due, logs:dispatch()) or due
end

---What has to stay done is judged in every state, and not only in the last of a batch.
function Loop:after_update(scope)
    if scope.has_targets or self.judge.met_since then self.judge:catch_up(self:moment()) end
end

---A dump never changes, so the whole timeout can pass at once.
---@param judge kubestatus.Judge
---@param timeout number
---@return string code
local function replay(judge, timeout)
    local time = assert(judge.query.source.time)
    for index, now in ipairs({ 0, math.min(delays.stale_failure, timeout), timeout }) do
        local moment = { now = now, unix = time.now, is_past_deadline = index == 3 }
        moment.seen_until = time.seen_until
        local code = judge:decide(moment)
        if code and judge.keeps_going then
            judge:conclude(now)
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
        return judge:final_code(replay(judge, math.min(timeout, 2 ^ 31)))
    end
    local loop = setmetatable({
        query = query,
        judge = judge,
        reporter = reporter,
        options = options,
        subscription = query.subscription,
        proof = Proof.new(judge),
        gate = options.command and Gate.new(options.command),
        deadline = options.command and math.huge or query.source.clock.now() + timeout,
        lists_once = timeout == 0,
    }, Loop)
    sync.follow(loop)
    loop:notify()
    return judge:final_code(loop.code)
end
