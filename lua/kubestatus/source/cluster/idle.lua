---Lets one of a client's idle calls poll, while the others sleep on semaphores until what they
---await is ready. nginx cannot watch our sockets, and a timer for each of hundreds of waits would
---keep its worker busy.
local clock = require("kubestatus.util.clock")

---An exchange, or anything else that a call can wait for.
---@class kubestatus.Awaitable
---@field is_ready fun(self): boolean

---@class kubestatus.Semaphore
---@field wait fun(self, seconds: number)
---@field post fun(self)

---@class kubestatus.IdleCalls
---@field package sleepers table<kubestatus.Semaphore, kubestatus.Awaitable[]>
---@field package poller? kubestatus.Semaphore
---@field package last_poll number
local Idle = {}
Idle.__index = Idle

-- nginx drops a request's coroutine when its client leaves. So the poller's role expires, sleepers
-- wake now and then to take it over, and they are held weakly.
local POLLER_LEASE, LONGEST_SLEEP = 0.2, 2
-- nginx rounds down to milliseconds, and does not yield for a wait of none.
local SHORTEST_SLEEP = 0.001

---@param awaited kubestatus.Awaitable[]
---@return boolean
function Idle.is_any_ready(awaited)
    for index = 1, #awaited do
        if awaited[index]:is_ready() then return true end
    end
    return false
end

---@return kubestatus.IdleCalls
function Idle.new()
    return setmetatable({ sleepers = setmetatable({}, { __mode = "k" }), last_poll = 0 }, Idle)
end

---@return boolean
function Idle:has_sleepers()
    return next(self.sleepers) ~= nil
end

---@param semaphore kubestatus.Semaphore
---@return boolean is_poller which the caller becomes unless another is
function Idle:claim_polling(semaphore)
    local now = clock.now()
    local is_taken = self.poller and now - self.last_poll < POLLER_LEASE
    if is_taken and self.poller ~= semaphore then return false end
    self.poller, self.last_poll = semaphore, now
    return true
end

---@param semaphore kubestatus.Semaphore
---@param awaited kubestatus.Awaitable[]
---@param seconds number
function Idle:sleep(semaphore, awaited, seconds)
    self.sleepers[semaphore] = awaited
    semaphore:wait(math.min(math.max(seconds, SHORTEST_SLEEP), LONGEST_SLEEP))
    self.sleepers[semaphore] = nil
end

---@package
---@param semaphore kubestatus.Semaphore
function Idle:wake(semaphore)
    self.sleepers[semaphore] = nil
    semaphore:post()
end

function Idle:wake_ready()
    for sleeper, awaited in pairs(self.sleepers) do
        if Idle.is_any_ready(awaited) then self:wake(sleeper) end
    end
end

---For a call that stops being idle. Unless another is polling, a sleeper is woken to take over.
---@param semaphore kubestatus.Semaphore
function Idle:leave(semaphore)
    if self.poller and self.poller ~= semaphore then return end
    self.poller = nil
    local successor = next(self.sleepers)
    if successor then self:wake(successor) end
end

return Idle
