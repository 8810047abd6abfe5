---Runs several streams inside one call. Each is a coroutine that yields only to here, so the host
---sees one waiter, and the user's callbacks run in the caller's own coroutine.
local Call = require("kubestatus.api.call")
local Crowd = require("kubestatus.api.crowd")
local clock = require("kubestatus.clock")
local tables = require("kubestatus.tables")

---A call whose waiting is done by the scheduler.
---@class kubestatus.Task: kubestatus.Call
---@field package thread thread
---@field package transfers kubestatus.Transfer[] what it waits for
---@field package wake number until when
---@field package resumed number
---@field package is_over? boolean
local Task = setmetatable({}, { __index = Call })
Task.__index = Task

local WORK_SLICE = 0.001

function Task:await(transfers, limit)
    self.transfers, self.wake = transfers, limit
    coroutine.yield()
    return Crowd.any_news(transfers)
end

function Task:breathe()
    if clock.now() - self.resumed >= WORK_SLICE then self:await({}, 0) end
end

---Ends it wherever it is.
function Task:cancel()
    self.is_over = true
    self:close()
end

---@class kubestatus.Scheduler
---@field package call kubestatus.Call
---@field package tasks kubestatus.Task[]
local Scheduler = {}
Scheduler.__index = Scheduler

---@param call kubestatus.Call
---@return kubestatus.Scheduler
function Scheduler.new(call)
    return call:own(setmetatable({ call = call, tasks = {} }, Scheduler))
end

---@param body fun(call: kubestatus.Call) starts at the next turn
---@return kubestatus.Task
function Scheduler:spawn(body)
    local call = Call.new(self.call.connection, self.call.runtime)
    local task = setmetatable(call, Task) --[[@as kubestatus.Task]]
    task.transfers, task.wake, task.thread = {}, 0, coroutine.create(body)
    table.insert(self.tasks, task)
    return task
end

---@param task kubestatus.Task
local function resume(task)
    -- HAProxy yields a coroutine that has run for long, and it must then go on at the next turn.
    task.transfers, task.wake, task.resumed = {}, 0, clock.now()
    local survived, problem = coroutine.resume(task.thread, task)
    if not survived then error(problem, 0) end
    if coroutine.status(task.thread) == "dead" then task:cancel() end
end

---Waits until a task can go on, or until a time, and runs those that can.
---@param limit number on the monotonic clock
---@return true?, string?, kubestatus.Failure?
function Scheduler:turn(limit)
    local tasks, transfers = {}, {}
    for _, task in ipairs(self.tasks) do
        if not task.is_over then
            tasks[#tasks + 1] = task
            tables.extend(transfers, task.transfers)
            limit = math.min(limit, task.wake)
        end
    end
    self.tasks = tasks
    local _, message, why = self.call:await(transfers, limit)
    if why then return nil, message, why end
    for index = 1, #tasks do
        local task = tasks[index]
        if not task.is_over and (Crowd.any_news(task.transfers) or clock.now() >= task.wake) then
            resume(task)
            self.call:breathe()
        end
    end
    return true
end

function Scheduler:close()
    for _, task in ipairs(self.tasks) do
        task:cancel()
    end
end

return Scheduler
