-- Objects in the states that the simulated waits need.
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")

local M = {}

local function object(builder, name, status, metadata)
    local identity =
        { uid = "uid-" .. name, generation = 1, creationTimestamp = simulation.stamp(0) }
    local built = builder("n", name, { metadata = objects.merge(identity, metadata) })
    built.status = status
    return built
end

---`outcome` is "Complete", "Failed" or nil.
function M.job(name, outcome, metadata)
    return object(
        objects.job,
        name,
        { conditions = outcome and { { type = outcome, status = "True" } } },
        metadata
    )
end

---`state` is "ready", "rolling" or "stuck".
function M.deployment(name, state, metadata)
    local ready = state == "ready" and 1 or 0
    local status =
        { replicas = 1, updatedReplicas = 1, readyReplicas = ready, availableReplicas = ready }
    status.conditions = { { type = "Available", status = "True" } }
    if state == "stuck" then
        status.conditions[2] =
            { type = "Progressing", status = "False", reason = "ProgressDeadlineExceeded" }
    end
    return object(objects.deployment, name, status, metadata)
end

---What discovery says of widgets, with a status subresource or without.
function M.discovery(has_status)
    local entry = { resource = "widgets", responseKind = { kind = "Widget" }, scope = "Namespaced" }
    entry.subresources = has_status and { { subresource = "status" } } or nil
    local versions = { { version = "v1", resources = { entry } } }
    return { items = { { metadata = { name = "example.com" }, versions = versions } } }
end

local WIDGET_CONDITIONS = {
    ready = { type = "Ready", status = "True" },
    rolling = { type = "Ready", status = "False" },
    stuck = { type = "Stalled", status = "True" },
}

---`state` is "ready", "rolling", "stuck" or "blank".
function M.widget(name, state, metadata)
    local function builder(...)
        return objects.custom(objects.crd("Widget"), ...)
    end
    local condition = WIDGET_CONDITIONS[state]
    return object(builder, name, condition and { conditions = { condition } }, metadata)
end

function M.replica_set(name)
    local metadata = objects.merge(
        objects.owned_by(M.deployment(name)),
        { name = name .. "-1", uid = "uid-rs-" .. name }
    )
    return object(objects.replicaset, name, { replicas = 1 }, metadata)
end

---`state` is "ready", "running", "unschedulable", "OOMKilled" in a loop, "looping" but ready
---just now, or a waiting reason.
function M.pod(name, state, owner)
    local container = { name = "main", state = { waiting = { reason = state } } }
    local status = { phase = "Pending", containerStatuses = { container } }
    if state == "running" or state == "ready" then
        status.phase, container.state = "Running", { running = {} }
        status.conditions = state == "ready" and { { type = "Ready", status = "True" } } or nil
    elseif state == "looping" then
        local at = simulation.stamp(0)
        status.phase, status.conditions = "Running", { { type = "Ready", status = "True" } }
        container.state, container.restartCount = { running = { startedAt = at } }, 5
        container.lastState = { terminated = { exitCode = 2, startedAt = at, finishedAt = at } }
    elseif state == "OOMKilled" then
        status.phase, container.state.waiting.reason = "Running", "CrashLoopBackOff"
        container.lastState = { terminated = { exitCode = 137, reason = state } }
    elseif state == "unschedulable" then
        status = {
            phase = "Pending",
            conditions = { { type = "PodScheduled", status = "False", reason = "Unschedulable" } },
        }
    end
    return object(
        objects.pod,
        name,
        status,
        owner and objects.merge(objects.owned_by(owner), { uid = "uid-pod-" .. name })
    )
end

return M
