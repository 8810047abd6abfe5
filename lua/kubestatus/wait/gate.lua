---Runs the command that deploys beside a wait, whose judge says when it is to start.

---@class kubestatus.DeployCommand
---@field start fun(self)
---@field poll fun(self): integer? its exit code, once it has ended

local POLL_INTERVAL = 0.02

---@param loop kubestatus.Loop that has a command
---@param round kubestatus.Round
---@param now number
---@return number due
return function(loop, round, now)
    local command, abort, call = assert(loop.options.command), loop.options.abort, loop.query.call
    if round.starts_command then
        -- A signal is the command's to act on, and the wait is to tell what that left behind.
        loop.awaits_command, call.abort = true, nil
        command:start()
        return now
    end
    if not loop.awaits_command then return math.huge end
    local exit_code = command:poll()
    if not exit_code then return now + POLL_INTERVAL end
    local code = abort and abort() and "aborted" or exit_code ~= 0 and "failed" or nil
    loop.awaits_command, call.abort = false, not code and abort or nil
    loop.judge.core:end_command(now, code)
    return now
end
