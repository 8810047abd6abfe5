---A wait beside the command that deploys. The command starts once the targets are watched. Nothing
---ends the wait until it has ended, and all has been read again.
local clock = require("kubestatus.util.clock")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.DeployCommand
---@field start fun(self)
---@field poll fun(self): integer? its exit code, once it has ended

---@class kubestatus.Gate
---@field package command kubestatus.DeployCommand
---@field package began number on the monotonic clock
---@field package has_started? boolean
---@field package ended? number
---@field package code? "failed"|"aborted" that the wait ends with, whatever its targets say
local Gate = {}
Gate.__index = Gate

local POLL_INTERVAL = 0.02
-- For the lists before the command and after it, however short the timeout.
local GRACE = 10

---@param command kubestatus.DeployCommand
---@return kubestatus.Gate
function Gate.new(command)
    return setmetatable({ command = command, began = clock.now() }, Gate)
end

---@param goal kubestatus.Goal
---@return boolean
local function is_unknown(goal)
    return not goal:is_known()
end

---@package
---@param loop kubestatus.Loop
---@param now number
---@return string? code
---@return number? due
function Gate:start(loop, now)
    local judge, limit = loop.judge, self.began + math.max(GRACE, loop.options.timeout)
    if tables.any(judge.goals, is_unknown) or not loop.subscription:is_settled() then
        return now >= limit and "timeout" or nil, limit
    end
    judge:note_start()
    -- A signal is the command's to act on, and the wait is to tell what that left behind.
    self.has_started, judge.query.call.abort = true, nil
    self.command:start()
    return nil, now
end

---A success must not rest on anything that the command may have changed since it was read.
---@package
---@param loop kubestatus.Loop
---@return boolean
function Gate:has_read_all(loop)
    local subscription = loop.subscription
    if not loop:has_tried_all(self.ended) or next(loop.query.late) then return false end
    for scope in pairs(self.code and {} or subscription.scopes) do
        if not sync.is_confirmed(scope, self.ended) then return false end
    end
    for _, lookup in pairs(self.code and {} or subscription.lookups) do
        if lookup.is_absent and not lookup.failure and lookup.tried < self.ended then
            return false
        end
    end
    return true
end

---Gives neither a code nor a time once the wait is an ordinary one.
---@param loop kubestatus.Loop
---@param now number
---@return string? code if the wait is over
---@return number? due otherwise
function Gate:advance(loop, now)
    local judge, options = loop.judge, loop.options
    if not self.has_started then return self:start(loop, now) end
    if not self.ended then
        local exit_code = self.command:poll()
        if not exit_code then return nil, now + POLL_INTERVAL end
        self.ended = now
        self.code = options.abort and options.abort() and "aborted"
            or exit_code ~= 0 and "failed"
            or nil
        if not self.code then judge.query.call.abort = options.abort end
    end
    if not (judge.is_held or self.code) then return nil, nil end
    local limit = self.ended + math.max(GRACE, self.code and 0 or options.timeout)
    local is_fresh = self:has_read_all(loop)
    if not is_fresh and now < limit then return nil, limit end
    if not (is_fresh and judge.is_held) then return self.code or "timeout" end
    judge:stop_holding(self.code ~= nil)
    if not self.code then loop.deadline = self.ended + options.timeout end
    return nil, now
end

return Gate
