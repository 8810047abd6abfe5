---Feeds a store's changes to a judge until the judge, or the deadline, ends the wait.
local Frozen = require("kubestatus.store.frozen")
local Store = require("kubestatus.store")
local clock = require("kubestatus.clock")

---All that a wait decides. It does no I/O and reads no clock.
---@class kubestatus.Judge
---@field observe fun(self, change: kubestatus.Change)
---@field decide fun(self, now: number, unix: number): string?, number? the code; when to ask again
---@field lacks_cause fun(self): boolean whether a failure has no known cause
---@field announce fun(self) tells the caller what has changed
---@field message? string
---@field failure? kubestatus.Failure set when something cannot be judged

local M = {}

-- The most that is spent on reading everything again before a wait gives bad news.
local SECOND_LOOK = 2
local LONGEST_WATCH_LAG = 1

---@param call kubestatus.Call
---@param store kubestatus.Store
---@param judge kubestatus.Judge
---@param limit number on the monotonic clock
---@return true?, string?, kubestatus.Failure?
local function pass_changes(call, store, judge, limit)
    local changes, message, why = store:next_changes(limit)
    if not changes then return nil, message, why end
    for _, change in ipairs(changes) do
        judge:observe(change)
        call:breathe()
    end
    return true
end

---The pod that shows why a Job failed may be deleted already, so that no list would have it. Only
---its watch can still tell, and that may be behind the Job's.
---@param call kubestatus.Call
---@param store kubestatus.Store
---@param judge kubestatus.Judge
---@return true?, string?, kubestatus.Failure?
local function await_cause(call, store, judge)
    local limit = clock.now() + LONGEST_WATCH_LAG
    while store:is_settled() and judge:lacks_cause() and clock.now() < limit do
        local passed, message, why = pass_changes(call, store, judge, limit)
        if not passed then return nil, message, why end
        judge:decide(clock.now(), clock.unix())
    end
    return true
end

---Watches are not in step, and one may be dead without a sign. So before a wait fails or times
---out it lists everything again: the cause is then the real one, and a success is not missed.
---@param call kubestatus.Call
---@param store kubestatus.Store
---@param judge kubestatus.Judge
---@param deadline number on the monotonic clock
---@return string? code
---@return string? message
---@return kubestatus.Failure? failure of the API or the input, when there is no code
local function follow(call, store, judge, deadline)
    local look_ends, is_last_look, unsettled_since
    while true do
        local now = clock.now()
        local code, due = judge:decide(now, clock.unix())
        if judge.failure then return nil, judge.message, judge.failure end
        if code == "ok" then
            judge:announce()
            return code
        end
        if not look_ends and (code or now >= deadline) then
            local waited, message, why = await_cause(call, store, judge)
            if not waited then return nil, message, why end
            look_ends, is_last_look = clock.now() + SECOND_LOOK, not code
            store:refresh(is_last_look)
        end

        -- Until the lists are in, a cause may only seem to be absent or unknown.
        unsettled_since = not store:is_settled() and (unsettled_since or now) or nil
        local patience = look_ends or (unsettled_since and unsettled_since + SECOND_LOOK)
        if not unsettled_since or now >= patience then
            judge:announce()
            if look_ends and (code or is_last_look or now >= deadline + SECOND_LOOK) then
                return code or "timeout"
            end
            look_ends, patience = nil, nil
        end

        local limit = math.min(due or math.huge, patience or math.huge, look_ends or deadline)
        local passed, message, why = pass_changes(call, store, judge, limit)
        if not passed then return nil, message, why end
    end
end

---A dump never changes, so the whole timeout can pass at once.
---@param store kubestatus.Store
---@param judge kubestatus.Judge
---@param timeout number
---@return string?, string?, kubestatus.Failure?
local function replay(store, judge, timeout)
    local unix, code = store.api.now or clock.unix(), nil
    for _, now in ipairs({ 0, SECOND_LOOK, math.max(SECOND_LOOK, timeout) }) do
        repeat
            local changes = store.changes
            store.changes = {}
            for _, change in ipairs(changes) do
                judge:observe(change)
            end
            code = judge:decide(now, unix)
        until #store.changes == 0
        local stopper = store.failure and store or judge
        if stopper.failure then return nil, stopper.message, stopper.failure end
        if code then break end
    end
    return code or "timeout"
end

---@class kubestatus.Ending
---@field code? string absent after a failure of the API or the input
---@field message? string
---@field failure? kubestatus.Failure

---@generic J: kubestatus.Judge
---@param backend kubestatus.Backend
---@param call? kubestatus.Call none for a dump
---@param options {timeout: number, interval: number?, abort: function?}
---@param new_judge fun(store: kubestatus.Store): J
---@return J
---@return kubestatus.Ending
function M.run(backend, call, options, new_judge)
    local api = backend --[[@as kubestatus.Api]]
    local store = call and Store.new(api, call, { interval = options.interval })
        or Frozen.new(backend)
    local judge, ending = new_judge(store), {}
    if call then
        call.abort = options.abort
        ending.code, ending.message, ending.failure =
            follow(call, store, judge, clock.now() + options.timeout)
        call:release(store.scheduler)
    else
        ending.code, ending.message, ending.failure =
            replay(store, judge, math.min(options.timeout, 2 ^ 31))
    end
    return judge, ending
end

return M
