-- The clock of one call that background.lua runs. It moves only by ticks, and stands still while
-- the server owes an answer. So no timeout or grace period ends because the machine is slow.
--   local time = call_clock.new(client)
--   time:during(function() coroutine.resume(call) end); time:tick(0.002)
local clock = require("kubestatus.util.clock")

local M = {}

local CallClock = {}
CallClock.__index = CallClock

---An object with these methods, which passes any other on to `real`.
local function stand_in(real, methods)
    return setmetatable(methods, {
        __index = function(_, name)
            return function(_, ...)
                return real[name](real, ...)
            end
        end,
    })
end

---Keeps each open transfer, with its URL, in `open`.
local function observed(pool, open)
    local methods = {}
    function methods.start(_, request)
        local transfer, problem = pool:start(request)
        if not transfer then return nil, problem end
        open[transfer] = request.url
        return stand_in(transfer, {
            close = function()
                open[transfer] = nil
                transfer:close()
            end,
        })
    end
    -- One step ends after a millisecond, and how many sockets it has read by then varies.
    function methods.step()
        local has_stirred = false
        while true do
            local next_step, stirs = pool:step()
            if not stirs then return next_step, has_stirred end
            has_stirred = true
        end
    end
    return stand_in(pool, methods)
end

function M.new(client)
    local self = { elapsed = 0, started = clock.now(), started_unix = clock.unix(), open = {} }
    local connection = client._source.connection
    connection.pool = observed(connection.pool, self.open)
    return setmetatable(self, CallClock)
end

---A watch counts as answered once it has opened. A log that is followed may say nothing for long.
function CallClock:is_owed_an_answer()
    for transfer, url in pairs(self.open) do
        local is_open = url:find("[?&]follow=") or url:find("[?&]watch=") and transfer:head()
        if not is_open then return true end
    end
    return false
end

function CallClock:tick(seconds)
    if not self:is_owed_an_answer() then self.elapsed = self.elapsed + seconds end
end

---Calls `body` with this as the library's clock.
function CallClock:during(body)
    local real_now, real_unix = clock.now, clock.unix
    function clock.now()
        self.elapsed = self.elapsed + 1e-9 -- as on a real clock, no two readings are equal
        return self.started + self.elapsed
    end
    function clock.unix()
        return self.started_unix + self.elapsed
    end
    local survived, problem = pcall(body)
    clock.now, clock.unix = real_now, real_unix
    if not survived then error(problem, 0) end
end

return M
