---Delays between attempts.
local core = require("kubestatus.core")

local FIRST, LONGEST = 0.1, 4

---Doubles up to a bound, with up to half as much again so that clients do not return together.
---Jitter comes from the clock, since math.random's sequence belongs to the host.
---@param attempt integer how many have failed
---@return number seconds
return function(attempt)
    local jitter = core.monotonic_time() * 1e6 % 1000 / 1000
    return math.min(FIRST * 2 ^ (attempt - 1), LONGEST) * (1 + jitter / 2)
end
