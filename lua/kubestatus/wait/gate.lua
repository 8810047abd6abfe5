---A wait beside the command that deploys. The command starts once the targets are watched. Nothing
---ends the wait until it has ended, and all has been read again.
local clock = require("kubestatus.util.clock")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.DeployCommand
---@field start fun(self)
---@field poll fun(self): integer? its exit code, once it has ended

---Gives a code if the wait is over, and otherwise when to go on.
---@alias kubestatus.GateStep fun(self, loop: kubestatus.Loop, round: kubestatus.Round):
---    string?, number

---@class kubestatus.Gate
---@field step? kubestatus.GateStep the next of those below; none once it is an ordinary wait
---@field package command kubestatus.DeployCommand
---@field package since number when the wait began, and then when the command ended
---@field package code? "failed"|"aborted" that the wait ends with, whatever its targets say
local Gate = {}
Gate.__index = Gate

local POLL_INTERVAL = 0.02
-- For the lists before the command and after it, however short the timeout.
local GRACE = 10

---@param command kubestatus.DeployCommand
---@return kubestatus.Gate
function Gate.new(command)
    return setmetatable({ command = command, since = clock.now(), step = Gate.start }, Gate)
end

---@type kubestatus.GateStep
function Gate:start(loop, round)
    local judge, limit = loop.judge, self.since + math.max(GRACE, loop.options.timeout)
    local has_unknown = tables.any(judge.core:goals(), function(goal)
        return not judge.core:state_of(goal).is_known
    end)
    if has_unknown or not round.is_settled then
        return round.now >= limit and "timeout" or nil, limit
    end
    judge.core:note_command()
    -- A signal is the command's to act on, and the wait is to tell what that left behind.
    self.step, judge.query.call.abort = Gate.await_command, nil
    self.command:start()
    return nil, round.now
end

---@type kubestatus.GateStep
function Gate:await_command(loop, round)
    local exit_code, abort, now = self.command:poll(), loop.options.abort, round.now
    if not exit_code then return nil, now + POLL_INTERVAL end
    self.step, self.since = Gate.read_again, now
    self.code = abort and abort() and "aborted" or exit_code ~= 0 and "failed" or nil
    if not self.code then loop.query.call.abort = abort end
    return nil, now
end

---No target may be judged as it was before the command. Any verdict reads their relatives again.
---@param subscription kubestatus.Subscription
---@param time number
---@return boolean
local function knows_targets(subscription, time)
    for scope in pairs(subscription.scopes) do
        if scope.has_targets and not sync.is_confirmed(scope, time) then return false end
    end
    for _, lookup in pairs(subscription.lookups) do
        if lookup.is_absent and not lookup.failure and lookup.tried < time then return false end
    end
    return true
end

---After a failure this comes twice, since what the first reading shows may bring further goals.
---@type kubestatus.GateStep
function Gate:read_again(loop, round)
    local judge, timeout, now = loop.judge, loop.options.timeout, round.now
    local is_fresh = judge.core:has_tried_all(round, self.since) and not round.has_late_targets
    is_fresh = is_fresh and (self.code ~= nil or knows_targets(loop.subscription, self.since))
    local limit = self.since + math.max(GRACE, self.code and 0 or timeout)
    if not is_fresh and now < limit then return nil, limit end
    if not (is_fresh and judge.is_held) then return self.code or "timeout", now end
    judge.is_held, judge.has_failed_command = false, self.code ~= nil
    judge.core:stop_holding()
    if not self.code then
        self.step, loop.deadline = nil, self.since + timeout
    end
    return nil, now
end

return Gate
