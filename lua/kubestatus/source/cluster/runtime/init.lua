---How to wait without holding up the host.
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local cqueues = require("kubestatus.source.cluster.runtime.cqueues")
local failure = require("kubestatus.util.failure")
local haproxy = require("kubestatus.source.cluster.runtime.haproxy")
local luv = require("kubestatus.source.cluster.runtime.luv")
local nginx = require("kubestatus.source.cluster.runtime.nginx")

---@class kubestatus.Runtime
---@field wait? fun(fd: integer?, seconds: number) may return early; absent where blocking is right
---@field unwatch? fun(fd: integer) makes the host forget a descriptor, and ends the waits on it
---@field new_semaphore? fun(): kubestatus.Semaphore for one coroutine to wake another
---@field exiting? fun(): boolean whether the host is shutting down
---@field is_preemptive? boolean the host interrupts long work by itself
---@field is_nested? fun(): boolean whether a yield would go to the user's code, and not to the host
---@field closes_connections? boolean whether connections must not outlive the call
---@field advice? table<string, string> by a pattern for a failure's message, the host's part in it

local M = {}

---@type kubestatus.Runtime
local BLOCKING = {}

local check_name = check.one_of("blocking", "luv")

---@type kubestatus.Checker
function M.checker(value)
    if type(value) == "function" then return value end
    return check_name(value), '"blocking", "luv" or a function'
end

---luv keeps the thread that first loads it, and crashes if that is a suspended coroutine.
---@param choice string|function|nil the `runtime` option
function M.preload(choice)
    if choice == "luv" then pcall(require, "luv") end
end

---Chosen for each call, because one client may be used from places that differ.
---@param choice string|function|nil the `runtime` option
---@return kubestatus.Runtime
function M.current(choice)
    if type(choice) == "function" then return { wait = choice } end
    if choice == "blocking" then return BLOCKING end
    if choice == "luv" then return luv() end
    -- A cqueues loop may run inside a server, and then it is the nearer scheduler.
    return cqueues() or nginx() or haproxy() or BLOCKING
end

---For work that gives the host turns where it can, and must also run where it cannot. A chosen
---runtime cannot tell the host's coroutines from the user's own, so only long work takes that risk.
---@param choice string|function|nil the `runtime` option
---@param is_long? boolean
---@return kubestatus.Runtime
function M.for_turns(choice, is_long)
    local runtime = (is_long or not choice) and core.can_yield() and failure.try(M.current, choice)
    if not runtime or runtime.is_preemptive then return BLOCKING end
    return runtime.is_nested and runtime.is_nested() and BLOCKING or runtime
end

---Adds to a failure's message what to change in the host, if the host may be the cause.
---@param runtime kubestatus.Runtime
---@param message string
---@return string
function M.advise(runtime, message)
    for pattern, advice in pairs(runtime.advice or {}) do
        if message:find(pattern) then return message .. "; " .. advice end
    end
    return message
end

return M
