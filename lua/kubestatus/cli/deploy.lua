---The command after `--`, which a wait runs beside. Its arguments may be secrets, so only its name
---is ever shown.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

---@class kubestatus.Deploy: kubestatus.DeployCommand
---@field package argv string[]
---@field package problem? string why it could not start
local Deploy = {}
Deploy.__index = Deploy

local NO_SHELL = "; no shell runs it, so give each argument by itself, and set variables before"

---@param flags table<string, any>
---@return kubestatus.Deploy? deploy nil if there is no command
function Deploy.of(flags)
    if not flags.argv then return nil end
    if not flags.argv[1] then failure.raise("input", "give a command to run after --") end
    if flags.from then failure.raise("input", "a dump cannot show what a command does") end
    return setmetatable({ argv = flags.argv }, Deploy)
end

function Deploy:start()
    self.problem = core.start_command(self.argv)
end

function Deploy.poll(_)
    return core.command_outcome()
end

---Lets it end, even if the wait could not go on, and says how it did.
---@param result? kubestatus.WaitResult
---@param err? kubestatus.Failure in its place
---@return kubestatus.WaitResult result which is raised unless its code is ok
function Deploy:conclude(result, err)
    local exit_code, ending = core.command_outcome(true), (result or err) --[[@as table]]
    -- What was meant for a shell may be a whole line, or a variable and its value.
    local word, rest = self.argv[1]:match("^([^%s=]*)(.?)")
    local has_run = exit_code and not self.problem
    local name = core.printable((has_run and self.argv[1] or word):match("[^/]*$"))
    ending.command = { name = name, exit_code = exit_code }
    if not err then return ending end
    if self.problem then
        err.message = ("cannot run %s: %s"):format(name, self.problem)
            .. (rest == "" and "" or NO_SHELL)
    elseif exit_code ~= 0 then
        local how = exit_code and (" exited with code %d"):format(exit_code) or " was not run"
        err.message = name .. how .. (err.message == "" and "" or ": " .. err.message)
    end
    if (exit_code or 0) ~= 0 and err.code ~= "aborted" then err.code = "failed" end
    error(err)
end

return Deploy
