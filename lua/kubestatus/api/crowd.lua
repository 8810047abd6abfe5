---The idle calls of one client. One is the lookout and goes on napping; the others sleep until it
---rings for them, so that hundreds of waits cost the host little more than one.
local clock = require("kubestatus.clock")

---@class kubestatus.Bell
---@field wait fun(self, seconds: number)
---@field ring fun(self)

---@class kubestatus.Crowd
---@field may_have_news? boolean whether the pool has stirred since the lookout's last round
---@field package sleepers table<kubestatus.Bell, kubestatus.Transfer[]> with what each waits for
---@field package lookout? kubestatus.Bell
---@field package last_round number
local Crowd = {}
Crowd.__index = Crowd

-- A host may drop a coroutine without a word. So nobody relies on the lookout for long, and the
-- collector is free to take a sleeper.
local LOOKOUT_LEASE, LONGEST_SLEEP = 0.2, 2

---@param transfers kubestatus.Transfer[]
---@return boolean
function Crowd.any_news(transfers)
    for index = 1, #transfers do
        if transfers[index]:has_news() then return true end
    end
    return false
end

---@return kubestatus.Crowd
function Crowd.new()
    return setmetatable({ sleepers = setmetatable({}, { __mode = "k" }), last_round = 0 }, Crowd)
end

---@return boolean
function Crowd:is_empty()
    return next(self.sleepers) == nil
end

---Makes a round if the post is the caller's or is vacant.
---@param bell kubestatus.Bell
---@return boolean is_lookout
function Crowd:look_out(bell)
    local now = clock.now()
    local is_taken = self.lookout and now - self.last_round < LOOKOUT_LEASE
    if is_taken and self.lookout ~= bell then return false end
    self.lookout, self.last_round = bell, now
    if not self.may_have_news then return true end
    self.may_have_news = false
    for sleeper, transfers in pairs(self.sleepers) do
        if Crowd.any_news(transfers) then self:wake(sleeper) end
    end
    return true
end

---@param bell kubestatus.Bell
---@param transfers kubestatus.Transfer[]
---@param seconds number
function Crowd:sleep(bell, transfers, seconds)
    self.sleepers[bell] = transfers
    bell:wait(math.min(seconds, LONGEST_SLEEP))
    self.sleepers[bell] = nil
end

---@package
---@param bell kubestatus.Bell
function Crowd:wake(bell)
    self.sleepers[bell] = nil
    bell:ring()
end

---For a call that stops being idle. Unless another is the lookout, a sleeper is woken to take over.
---@param bell kubestatus.Bell
function Crowd:leave(bell)
    if self.lookout and self.lookout ~= bell then return end
    self.lookout = nil
    local successor = next(self.sleepers)
    if successor then self:wake(successor) end
end

return Crowd
