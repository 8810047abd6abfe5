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

local function reconcile(task)
    if has_ended(task) then return end
    local job = job_of(task)
    local conditions, message, failure = client:task_conditions("job/" .. job.metadata.name)
    if conditions then
        message, failure = select(2, client:patch_status(task, { conditions = conditions }))
    elseif failure.code == "not_found" then
        message, failure = select(2, client:create(job))
    end
    -- A Task that has been deleted meanwhile needs nothing more, and its Job goes with it.
    if failure and failure.code ~= "not_found" then io.stderr:write(message, "\n") end
end

local cache
cache = client:cache(nil, {
    kinds = { TASKS, "jobs" },
    on_event = function(_, object)
        local owner = object.kind == "Job" and (object.metadata.ownerReferences or {})[1]
        local task = cache:get({ kind = TASKS, name = (owner or object.metadata).name })
        if task then reconcile(task) end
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
        reconcile(task)
    end
end
