---HAProxy's tasks, services and actions. It cannot watch a foreign descriptor, so calls poll.

local FORBIDDEN = "HAProxy forbids new threads and processes without insecure-fork-wanted"
local ADVICE = { ["thread failed to start"] = FORBIDDEN, ["plugin .* cannot be run"] = FORBIDDEN }

---@type kubestatus.Runtime
local YIELDING = {
    wait = function(_, seconds)
        rawget(_G, "core").msleep(math.max(math.floor(seconds * 1000), 1))
    end,
    is_preemptive = true,
    advice = ADVICE,
}

---Nothing is being served yet, and HAProxy may still fork.
---@type kubestatus.Runtime
local STARTING = { closes_connections = true }

---@return kubestatus.Runtime? runtime nil outside HAProxy
return function()
    local api = rawget(_G, "core")
    if not (type(api) == "table" and api.msleep and api.register_task) then return nil end
    -- Only a file's body and `core.register_init` run on the main thread.
    local _, is_main = coroutine.running()
    return is_main and STARTING or YIELDING
end
