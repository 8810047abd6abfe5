-- Objects as a dump would hold them, in the states that reports tell apart.
--   local job = world.job("migrate", "Failed")
--   world.report({ job, world.pod("migrate-1", "oom", job) })
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local M = { NOW = 1768471200 }

function M.ago(seconds)
    return os.date("!%Y-%m-%dT%H:%M:%SZ", M.NOW - seconds)
end

function M.object(builder, name, owner, fields)
    local object = builder("prod", name, { metadata = owner and objects.owned_by(owner) })
    object.metadata.uid, object.metadata.creationTimestamp = object.kind .. "-" .. name, M.ago(900)
    return objects.merge(object, fields)
end

local function pod_status(phase, state)
    local is_ready = state.running ~= nil and not state.unready
    local ready = is_ready and "True" or "False"
    state.unready = nil
    return {
        phase = phase,
        conditions = { { type = "Ready", status = ready, lastTransitionTime = M.ago(300) } },
        containerStatuses = { { name = "main", ready = is_ready, state = state } },
    }
end

M.POD_STATES = {
    ready = pod_status("Running", { running = {} }),
    unready = pod_status("Running", { running = {}, unready = true }),
    succeeded = pod_status("Succeeded", { terminated = { exitCode = 0 } }),
    error = pod_status("Failed", { terminated = { exitCode = 2, reason = "Error" } }),
    oom = pod_status("Failed", { terminated = { exitCode = 137, reason = "OOMKilled" } }),
    looping = pod_status("Running", { waiting = { reason = "CrashLoopBackOff" } }),
    pulling = pod_status("Pending", { waiting = { reason = "ImagePullBackOff" } }),
    creating = pod_status("Pending", { waiting = { reason = "ContainerCreating" } }),
}

function M.pod(name, state, owner, fields)
    local status = { status = assert(M.POD_STATES[state]) }
    return M.object(objects.pod, name, owner, objects.merge(status, fields))
end

---A failed pod whose container left this message.
function M.pod_saying(name, message)
    local state = { terminated = { exitCode = 1, reason = "Error", message = message } }
    return M.pod(name, "error", nil, { status = pod_status("Failed", state) })
end

---`outcome` is Complete, Failed, or nil for a Job that still runs.
function M.job(name, outcome, owner, fields)
    local status = { conditions = outcome and { { type = outcome, status = "True" } } }
    return M.object(objects.job, name, owner, objects.merge({ status = status }, fields))
end

function M.widget(name, status, owner)
    return M.object(function(...)
        return objects.custom(objects.crd("Widget"), ...)
    end, name, owner, { status = status })
end

function M.event(subject, reason, message, age)
    local name = subject.metadata.name .. "." .. reason
    return objects.event(subject, reason, message, {
        metadata = { name = name, uid = name },
        firstTimestamp = M.ago(age or 60),
        lastTimestamp = M.ago(age or 60),
    })
end

function M.text(items)
    return json.encode({ kind = "List", apiVersion = "v1", items = items })
end

---`settings` are those of ks.snapshot.
function M.report(items, query, options, settings)
    settings = objects.merge({ text = M.text(items), now = M.NOW }, settings)
    return assert(ks.snapshot(settings)):report(query, options)
end

---Such as "Job/migrate Failed OOM", for each item.
function M.lines(report, message)
    local lines = {}
    for index, item in ipairs(assert(report, message).items) do
        local words = { item.kind .. "/" .. item.name, item.status }
        words[#words + 1] = item.cause
        words[#words + 1] = item.action
        lines[index] = table.concat(words, " ")
    end
    return lines
end

return M
