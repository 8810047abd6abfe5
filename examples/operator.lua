#!/usr/bin/env lua5.4
-- Usage: operator.lua [NAMESPACE]
-- Runs a Job for each Task, and writes how it goes to the Task's conditions, until it is
-- interrupted. operator.yaml defines the kind.
local ks = require("kubestatus")

local TASKS = "tasks.jobs.example.com"
local client = assert(ks.connect({ namespace = arg[1] }))

-- The uid in its name keeps a new Task from taking over the Job of a deleted namesake.
local function job_of(task)
    local name, uid = task.metadata.name, task.metadata.uid
    local owner = { apiVersion = task.apiVersion, kind = task.kind, name = name, uid = uid }
    owner.controller = true
    local container = { name = "workload", image = task.spec.image, command = task.spec.command }
    local pod = { restartPolicy = "Never", containers = { container } }
    return {
        apiVersion = "batch/v1",
        kind = "Job",
        metadata = { name = "task-" .. uid, ownerReferences = { owner } },
        spec = { backoffLimit = 0, template = { spec = pod } },
    }
end

local function has_ended(task)
    for _, condition in ipairs(task.status and task.status.conditions or {}) do
        if condition.type == "Succeeded" or condition.type == "Failed" then return true end
    end
    return task.metadata.deletionTimestamp ~= nil
end

-- It reads afresh: the cache may lack an end that was just written, and a Job would run twice.
local function advance(name)
    local task, message, failure = client:get({ kind = TASKS, name = name })
    if not task or has_ended(task) then return task, message, failure end
    local job = job_of(task)
    local conditions
    conditions, message, failure = client:task_conditions("job/" .. job.metadata.name)
    if conditions then return client:patch_status(task, { conditions = conditions }) end
    if failure.code == "not_found" then return client:create(job) end
    return nil, message, failure
end

-- A Task that has been deleted meanwhile needs nothing more, and its Job goes with it.
local function reconcile(name)
    local _, message, failure = advance(name)
    if failure and failure.code ~= "not_found" then io.stderr:write(message, "\n") end
end

local cache = client:cache(nil, {
    kinds = { TASKS, "jobs" },
    on_event = function(_, object)
        local owner = (object.metadata.ownerReferences or {})[1]
        if object.kind == "Task" then
            reconcile(object.metadata.name)
        elseif owner and owner.kind == "Task" then
            reconcile(owner.name)
        end
    end,
})

-- A run rides out faults, but fails if it cannot begin. After each, what failed is tried again.
while true do
    local _, message = cache:run({ timeout = "1m" })
    if message then
        io.stderr:write(message, "\n")
        assert(client:sleep("2s"))
    end
    for _, task in ipairs(cache:list(TASKS) or {}) do
        if not has_ended(task) then reconcile(task.metadata.name) end
    end
end
