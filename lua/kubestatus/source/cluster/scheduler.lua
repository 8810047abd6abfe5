---Runs requests side by side. Each task is a coroutine that yields only to here and never to the
---host, so any call may drive them all, and a host that drops that call leaves none half run.
local Call = require("kubestatus.source.cluster.call")
local Idle = require("kubestatus.source.cluster.idle")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

-- nginx replaces the coroutine functions with ones that tie a coroutine to the request that made
-- it, and its worker crashes if another request resumes that. It keeps Lua's own as `_name`.
local coroutines = {} ---@type coroutinelib
for _, name in ipairs({ "create", "resume", "status", "yield" }) do
    coroutines[name] = coroutine["_" .. name] or coroutine[name]
end

---A call whose waiting is done by the scheduler.
---@class kubestatus.Task: kubestatus.Call
---@field is_over? boolean
---@field package thread thread
---@field package arguments any[] of its body, after itself
---@field package awaited kubestatus.Awaitable[]
---@field package due number until when it waits for those
---@field package resumed number
local Task = setmetatable({}, { __index = Call })
Task.__index = Task

local WORK_SLICE = 0.001

function Task:await(awaited, limit)
    self.awaited, self.due = awaited, limit
    coroutines.yield(self)
    return Idle.is_any_ready(awaited)
end

function Task:give_turn()
    if clock.now() - self.resumed >= WORK_SLICE then self:await({}, 0) end
end

---Cuts short whatever it is waiting for.
function Task:wake()
    self.due = 0
end

---Ends it wherever it is.
function Task:cancel()
    self.is_over = true
    self:close()
end

---@package
---@param now number
---@return boolean
function Task:can_resume(now)
    return not self.is_over and (now >= self.due or Idle.is_any_ready(self.awaited))
end

---@package
function Task:resume()
    self.resumed = clock.now()
    local survived, answer
    -- HAProxy makes a coroutine yield at any instruction, which must not leave a task half done.
    repeat
        survived, answer = coroutines.resume(self.thread, self, tables.unpack(self.arguments))
    until answer == self or coroutines.status(self.thread) == "dead"
    if answer ~= self then self:cancel() end
    if not survived then error(answer, 0) end
end

---@class kubestatus.Scheduler: kubestatus.Awaitable
---@field package connection kubestatus.Connection
---@field package tasks kubestatus.Task[]
---@field package cursor integer the task that ran last
local Scheduler = {}
Scheduler.__index = Scheduler

---@param connection kubestatus.Connection
---@return kubestatus.Scheduler
function Scheduler.new(connection)
    return setmetatable({ connection = connection, tasks = {}, cursor = 0 }, Scheduler)
end

---@param body fun(call: kubestatus.Task, ...) starts at the next step
---@return kubestatus.Task
function Scheduler:spawn(body, ...)
    local task = setmetatable(Call.new(self.connection, {}), Task) --[[@as kubestatus.Task]]
    task.thread, task.arguments = coroutines.create(body), { ... }
    task.awaited, task.due = {}, 0
    table.insert(self.tasks, task)
    return task
end

function Scheduler:is_ready()
    for _, task in ipairs(self.tasks) do
        if task:can_resume(-math.huge) then return true end
    end
    return false
end

---Runs the tasks that can go on, in turn, for a slice of time.
---@return number due when one can next go on, if nothing that it awaits is ready before
---@return boolean has_run
function Scheduler:step()
    local tasks, now, has_run = self.tasks, clock.now(), false
    for _ = 1, #tasks do
        self.cursor = self.cursor % #tasks + 1
        if tasks[self.cursor]:can_resume(now) then
            tasks[self.cursor]:resume()
            has_run = true
            if clock.now() - now >= WORK_SLICE then break end
        end
    end
    local due = math.huge
    for index = #tasks, 1, -1 do
        if tasks[index].is_over then
            table.remove(tasks, index)
        else
            due = math.min(due, tasks[index].due)
        end
    end
    return due, has_run
end

Scheduler.step = core.atomic(Scheduler.step)

function Scheduler:close()
    for _, task in ipairs(self.tasks) do
        task:cancel()
    end
end

---Calls `work` for each item, side by side. The first failure is raised, and stops the rest.
---@generic T
---@param call kubestatus.Call
---@param items T[]
---@param work fun(call: kubestatus.Call, item: T)
---@param between fun() is called now and then, where it may yield to the host
function Scheduler.for_each(call, items, work, between)
    if not items[1] then return end
    local taken = 0
    local function work_on(worker)
        while taken < #items do
            taken = taken + 1
            work(worker, items[taken])
        end
    end
    call:scoped(function()
        local scheduler = call:own(Scheduler.new(call.connection))
        -- A request that queued for a connection would use up its timeout doing so.
        for _ = 1, math.min(#items, call.connection.max_connections) do
            scheduler:spawn(work_on)
        end
        while true do
            local due = scheduler:step()
            between()
            if not scheduler.tasks[1] then return end
            call:await({ scheduler }, due)
        end
    end)
end

return Scheduler
