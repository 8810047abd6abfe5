---How to wait without holding up the host.
local check = require("kubestatus.check")

---@class kubestatus.Runtime
---@field wait? fun(fd: integer?, seconds: number) may return early; absent where blocking is right
---@field exiting? fun(): boolean whether the host is shutting down
---@field closes_connections? boolean whether connections must not outlive the call

local M = {}

---@type kubestatus.Runtime
local BLOCKING = {}

---@type kubestatus.Checker
function M.checker(value)
    if type(value) == "function" then return value end
    return check.one_of("blocking")(value), '"blocking" or a function'
end

---Chosen for each call, because one client may be used from places that differ.
---@param choice string|function|nil the `runtime` option
---@return kubestatus.Runtime?, string?, kubestatus.Failure?
function M.current(choice)
    if type(choice) == "function" then return { wait = choice } end
    return BLOCKING
end

return M
