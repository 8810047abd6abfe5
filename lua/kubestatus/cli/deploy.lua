---The command after `--`, which a wait runs beside. Its arguments may be secrets, so only its name
---is ever shown.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

---@class kubestatus.Deploy: kubestatus.DeployCommand
---@field package argv string[]
---@field package has_started? boolean
---@field package problem? string why it could not start
---@field package exit_code? integer
local Deploy = {}
Deploy.__index = Deploy

-- As a shell has it.
local CANNOT_RUN = 127

---@param flags table<string, any>
---@return kubestatus.Deploy? deploy nil if there is no command
function Deploy.of(flags)
    if not flags.argv then return nil end
    if not flags.argv[1] then failure.raise("input", "give a command to run after --") end
    if flags.from then failure.raise("input", "a dump cannot show what a command does") end
    return setmetatable({ argv = flags.argv }, Deploy)
end

function Deploy:start()
    self.has_started, self.problem = true, core.start_command(self.argv)
    self.exit_code = self.problem and CANNOT_RUN
end

function Deploy:poll()
    self.exit_code = self.exit_code or core.command_outcome()
    return self.exit_code
end

---Lets it end, even if the wait could not go on, and says how it did.
---@param result? kubestatus.WaitResult
---@param err? kubestatus.Failure in its place
---@return kubestatus.WaitResult result which is raised unless its code is ok
function Deploy:conclude(result, err)
    local exit_code, name =
        core.command_outcome(true) or self.exit_code, core.printable(self.argv[1]:match("[^/]*$"))
    local ending = (result or err) --[[@as kubestatus.WaitResult]]
    ending.command = { name = name, exit_code = exit_code }
    if not err then return ending end
    local said = not self.has_started and name .. " was not run"
        or self.problem and ("cannot run %s: %s"):format(core.printable(self.argv[1]), self.problem)
        or exit_code ~= 0 and ("%s exited with code %d"):format(name, exit_code)
    if said then
        err.message = (self.problem or err.message == "") and said or said .. ": " .. err.message
    end
    if said and self.has_started and err.code ~= "aborted" then err.code = "failed" end
    error(err)
end

return Deploy
