---The idle calls of one client. One of them polls, and the others sleep until there is news for
---them, so that hundreds of waits cost the host little more than one.
local clock = require("kubestatus.clock")

---A transfer, or anything else that a call can wait for.
---@class kubestatus.Awaitable
---@field has_news fun(self): boolean

---@class kubestatus.Semaphore
---@field wait fun(self, seconds: number)
---@field post fun(self)

---@class kubestatus.IdleCalls
---@field package sleepers table<kubestatus.Semaphore, kubestatus.Awaitable[]>
---@field package poller? kubestatus.Semaphore
---@field package last_poll number
local Idle = {}
Idle.__index = Idle

-- A host may drop a coroutine without a word. So nobody relies on the poller for long, and the
-- collector is free to take a sleeper.
local POLLER_LEASE, LONGEST_SLEEP = 0.2, 2

---@param awaited kubestatus.Awaitable[]
---@return boolean
function Idle.any_news(awaited)
    for index = 1, #awaited do
        if awaited[index]:has_news() then return true end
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
    semaphore:wait(math.min(seconds, LONGEST_SLEEP))
    self.sleepers[semaphore] = nil
end

---@package
---@param semaphore kubestatus.Semaphore
function Idle:wake(semaphore)
    self.sleepers[semaphore] = nil
    semaphore:post()
end

function Idle:wake_those_with_news()
    for sleeper, awaited in pairs(self.sleepers) do
        if Idle.any_news(awaited) then self:wake(sleeper) end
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
