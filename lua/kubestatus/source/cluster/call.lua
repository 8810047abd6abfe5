---One public operation on a client: its deadline, its way of waiting, and what it has opened.
local Idle = require("kubestatus.source.cluster.idle")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

---@class kubestatus.Call
---@field connection kubestatus.Connection
---@field runtime kubestatus.Runtime
---@field deadline number on the monotonic clock
---@field abort? fun(): boolean
---@field on_retry? fun(message: string) is told why a request is to be sent again
---@field is_calling_back? boolean among a cache's callbacks, which may yield for any time
---@field capture? kubestatus.Capture is told of the call's queries
---@field package opened table<{close: fun(self)}, integer> with the depth of its scope
---@field package depth integer how many calls of `scoped` are under way
---@field package poll_interval number the longest that the next wait may be
---@field package last_turn number when the host last had a turn
---@field package paused? number when its last pause began, in the present `await`
---@field package stepped? number when this call last stepped the pool
---@field package semaphore? kubestatus.Semaphore once it has been idle, in a host that has them
local Call = {}
Call.__index = Call

-- A host may be unable to watch a descriptor, and another coroutine may take in this call's data.
-- So a call polls: often while data flows, and less and less often while none does.
local SHORTEST_POLL, POLL_GROWTH, LONGEST_POLL = 0.001, 1.3, 0.05
-- Where others already sleep, a call soon joins them.
local POLL_GROWTH_AMONG_MANY = 4
local BULK_SLEEP, LONGEST_BLOCK = 0.003, 1
-- How long one call, and all of a client's calls together, work before the host has a turn.
local WORK_SLICE, SHARED_SLICE = 0.002, 0.01
local LONGEST_DEFERRAL = 0.5

---@param connection? kubestatus.Connection none for a call that only reads memory
---@param runtime kubestatus.Runtime
---@return kubestatus.Call
function Call.new(connection, runtime)
    return setmetatable({
        connection = connection,
        runtime = runtime,
        deadline = math.huge,
        opened = {},
        depth = 0,
        poll_interval = SHORTEST_POLL,
        last_turn = clock.now(),
    }, Call)
end

---Has something closed when the call or the present scope ends, even by an error.
---@generic T
---@param closable T
---@return T
function Call:own(closable)
    self.opened[closable], self.poll_interval = self.depth, SHORTEST_POLL
    return closable
end

---@param closable {close: fun(self)}
function Call:release(closable)
    self.opened[closable] = nil
    closable:close()
end

---@param from_depth? integer leaves open what outer scopes own
function Call:close(from_depth)
    for closable, depth in pairs(self.opened) do
        if depth >= (from_depth or 0) then self:release(closable) end
    end
end

---Calls `work`, and closes what it has left open. A call may go on long after a caught failure.
---@param work function
---@return any result of the work
function Call:scoped(work, ...)
    self.depth = self.depth + 1
    local succeeded, result = pcall(work, ...)
    self:close(self.depth)
    self.depth = self.depth - 1
    if not succeeded then error(result, 0) end
    return result
end

---Like `scoped`, but returns a failure as `failure.try` does.
---@param work function
---@return any result
---@return kubestatus.Failure? failure
function Call:try(work, ...)
    return failure.try(self.scoped, self, work, ...)
end

---Raises `aborted` if the call is to stop.
function Call:check_abort()
    local exiting = self.runtime.exiting
    if exiting and exiting() then failure.raise("aborted", "the host is shutting down") end
    if self.connection then self.connection:check_open() end
    if self.abort and self.abort() then failure.raise("aborted", "aborted by the caller") end
end

---For another call to ask, since that runs only while this one has yielded.
---@return number seconds since it last woke
function Call:time_asleep()
    return clock.now() - self.last_turn
end

---Gives the host a turn when this call has worked for a while.
function Call:give_turn()
    if not self.runtime.wait or clock.now() - self.last_turn < WORK_SLICE then return end
    self.runtime.wait(nil, SHORTEST_POLL)
    self.last_turn = clock.now()
end

---Finishes a store's commits in turns. Any other use of the store would finish them at once.
---@param store kubestatus.Store
function Call:settle(store)
    while store:advance() do
        self:give_turn()
    end
end

---Moves the client's transfers and shared lists and watches along, unless another call has only
---just done so. Calls that wake together would otherwise hold the host for a step each.
---@return number seconds until it needs another step even if no socket is ready
function Call:step()
    local connection = self.connection
    local is_shared = self.runtime.wait and connection.stepped ~= self.stepped
    if is_shared and clock.now() - connection.stepped < SHORTEST_POLL then return SHORTEST_POLL end
    local next_step, has_transferred = connection.pool:step()
    local background, due, has_run = connection.weak.background, math.huge, false
    if background then
        due, has_run = background:step()
    end
    if has_transferred or has_run then connection.idle:wake_ready() end
    if has_run then self.poll_interval = SHORTEST_POLL end
    self.stepped = clock.now()
    connection.stepped = self.stepped
    return has_run and 0 or math.min(next_step or math.huge, due - self.stepped)
end

---@param awaited kubestatus.Awaitable[]
---@param seconds number until the next step
---@param left number until the caller's own limit
function Call:idle(awaited, seconds, left)
    local idle, new_semaphore = self.connection.idle, self.runtime.new_semaphore
    self.semaphore = self.semaphore or new_semaphore and new_semaphore()
    -- Nobody would wake it when `abort` changes its answer.
    if self.semaphore and not idle:claim_polling(self.semaphore) and not self.abort then
        return idle:sleep(self.semaphore, awaited, left)
    end
    -- All polls fall on the same ticks of the clock, so the host wakes once for all of them.
    local until_tick = 1.5 * LONGEST_POLL - (clock.now() + LONGEST_POLL / 2) % LONGEST_POLL
    self.runtime.wait(self.connection.pool:fd(), math.min(seconds, until_tick))
end

---@param awaited kubestatus.Awaitable[]
---@param next_step number seconds
---@param left number seconds until the caller's own limit
---@param in_bulk? boolean
function Call:pause(awaited, next_step, left, in_bulk)
    local seconds = math.min(next_step, left)
    local pool, poll_interval, wait = self.connection.pool, self.poll_interval, self.runtime.wait
    self.paused = wait and clock.now()
    if wait and poll_interval == LONGEST_POLL then
        self:idle(awaited, seconds, left)
    elseif wait then
        wait(pool:fd(), math.min(seconds, poll_interval))
    elseif in_bulk and poll_interval == SHORTEST_POLL then
        -- A list comes in pieces of a few KB. Letting them gather saves waking for each.
        core.sleep(math.min(seconds, BULK_SLEEP))
    else
        pool:wait(math.min(seconds, self.abort and LONGEST_POLL or LONGEST_BLOCK))
    end
    local growth = self.connection.idle:has_sleepers() and POLL_GROWTH_AMONG_MANY or POLL_GROWTH
    self.poll_interval, self.last_turn = math.min(poll_interval * growth, LONGEST_POLL), clock.now()
end

---A host resumes all the calls that are due before it serves anything else. So once those that woke
---together have used up their slice, the others sleep again.
---@package
function Call:defer_to_host()
    local connection, limit = self.connection, clock.now() + LONGEST_DEFERRAL
    while self.paused do
        local now = clock.now()
        -- A pause that began within the slice has given the host its turn.
        if self.paused > connection.slice_began then connection.slice_began = now end
        self.paused = nil
        if now - connection.slice_began > SHARED_SLICE and now < limit then
            self.runtime.wait(nil, SHORTEST_POLL)
            self.paused, self.last_turn = now, clock.now()
        end
    end
end

---@param call kubestatus.Call
---@param awaited kubestatus.Awaitable[]
---@param limit number
---@param in_bulk? boolean
---@return boolean is_ready
local function poll(call, awaited, limit, in_bulk)
    while true do
        call:check_abort()
        local next_step = call:step()
        if Idle.is_any_ready(awaited) then return true end
        local left = limit - clock.now()
        if left <= 0 then return false end
        if next_step > 0 then
            call:pause(awaited, next_step, left, in_bulk)
        else
            call:give_turn()
        end
    end
end

---Waits until one of `awaited` is ready, or until a time. Raises if the call is aborted.
---@param awaited kubestatus.Awaitable[]
---@param limit number on the monotonic clock
---@param in_bulk? boolean whether throughput matters more than a millisecond
---@return boolean is_ready
function Call:await(awaited, limit, in_bulk)
    self:give_turn()
    local is_ready, err = failure.try(poll, self, awaited, limit, in_bulk)
    if is_ready then self.poll_interval = SHORTEST_POLL end
    if self.semaphore then self.connection.idle:leave(self.semaphore) end
    if self.paused then self:defer_to_host() end
    if err then error(err) end
    return is_ready == true
end

---@param seconds number
function Call:sleep(seconds)
    self:await({}, math.min(clock.now() + seconds, self.deadline))
end

return Call
