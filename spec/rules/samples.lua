-- Objects with a status, as a cluster would hold them, for specs of the pure functions.
--   local job = S.object("Job", "migrate", { status = { conditions = { S.holds("Failed") } } })
--   local pod = S.pod("migrate-1", "Failed", { S.exited("main", 3) }, S.owned_by(job))
--   S.expect({ cause = "AppError", pod = "migrate-1", outdated = S.ABSENT }, diagnosis)
-- An object's uid is made from its kind and name. Times are given in seconds before S.NOW.
local assert = require("luassert")
local busted = require("busted")
local ks = require("kubestatus")
local merge = require("spec.support.objects").merge

local S = { NOW = 1800000000, ABSENT = ks.null }

local API_VERSIONS = {
    Job = "batch/v1",
    CronJob = "batch/v1",
    Deployment = "apps/v1",
    ReplicaSet = "apps/v1",
    StatefulSet = "apps/v1",
    DaemonSet = "apps/v1",
    Pod = "v1",
    Service = "v1",
    PersistentVolumeClaim = "v1",
    Event = "v1",
    Node = "v1",
    Namespace = "v1",
    PersistentVolume = "v1",
    ReplicationController = "v1",
    EndpointSlice = "discovery.k8s.io/v1",
    Ingress = "networking.k8s.io/v1",
    HorizontalPodAutoscaler = "autoscaling/v2",
    APIService = "apiregistration.k8s.io/v1",
    CertificateSigningRequest = "certificates.k8s.io/v1",
}

function S.ago(seconds)
    return os.date("!%Y-%m-%dT%H:%M:%SZ", S.NOW - seconds)
end

---The object with each of the other arguments merged over it.
function S.with(object, changes, ...)
    return changes and S.with(merge(object, changes), ...) or object
end

---An hour old. Any kind that is not built in belongs to example.com.
function S.object(kind, name, ...)
    local metadata = { namespace = "shop", name = name, uid = kind .. "-" .. name }
    local object = { apiVersion = API_VERSIONS[kind] or "example.com/v1", kind = kind }
    return S.with(object, { metadata = metadata }, S.created(3600), ...)
end

---As S.object, for a kind that has no namespace.
function S.cluster_object(...)
    local object = S.object(...)
    object.metadata.namespace = nil
    return object
end

function S.created(seconds_ago)
    return { metadata = { creationTimestamp = S.ago(seconds_ago) } }
end

function S.labelled(labels)
    return { metadata = { labels = labels } }
end

function S.owned_by(...)
    local references = {}
    for index, owner in ipairs({ ... }) do
        local name, uid = owner.metadata.name, owner.metadata.uid
        references[index] = { kind = owner.kind, name = name, uid = uid, controller = index == 1 }
    end
    return { metadata = { ownerReferences = references } }
end

S.DELETING = { metadata = { deletionTimestamp = S.ago(5) } }

local function condition_maker(status)
    return function(condition_type, reason, message, seconds_ago)
        return {
            type = condition_type,
            status = status,
            reason = reason,
            message = message,
            lastTransitionTime = seconds_ago and S.ago(seconds_ago),
        }
    end
end

S.holds, S.fails, S.unknown =
    condition_maker("True"), condition_maker("False"), condition_maker("Unknown")

function S.conditions(...)
    return { status = { conditions = { ... } } }
end

function S.pod(name, phase, statuses, ...)
    local main = { name = "main", image = "registry.example/app:7" }
    local spec = { containers = { main }, nodeName = "node-a" }
    local status = { phase = phase, containerStatuses = statuses }
    return S.object("Pod", name, { spec = spec, status = status }, ...)
end

S.NEVER_RESTARTED = { spec = { restartPolicy = "Never" } }

---Adds init containers by their statuses. Those whose names start with "sidecar" are sidecars.
function S.init(...)
    local specs = {}
    for index, status in ipairs({ ... }) do
        local policy = status.name:find("^sidecar") and "Always" or nil
        specs[index] = { name = status.name, restartPolicy = policy }
    end
    return { spec = { initContainers = specs }, status = { initContainerStatuses = { ... } } }
end

function S.waiting(name, reason, message)
    return { name = name, state = { waiting = { reason = reason, message = message } } }
end

function S.running(name, seconds)
    return { name = name, state = { running = { startedAt = S.ago(seconds or 600) } } }
end

---A run of 20 s.
function S.exited(name, code, reason, seconds_ago)
    local terminated = {
        exitCode = code,
        reason = reason or (code == 0 and "Completed" or "Error"),
        startedAt = S.ago((seconds_ago or 100) + 20),
        finishedAt = S.ago(seconds_ago or 100),
    }
    return { name = name, state = { terminated = terminated } }
end

---A container's status, after a run that ended as the rest of the arguments to `exited` say.
function S.after_exit(status, ...)
    return merge(status, { restartCount = 4, lastState = S.exited(status.name, ...).state })
end

function S.looping(name, ...)
    return S.after_exit(S.waiting(name, "CrashLoopBackOff"), ...)
end

local function pod_maker(phase, status)
    return function(name, owner, ...)
        return S.pod(name, phase, { status }, S.owned_by(owner), ...)
    end
end

S.looping_pod = pod_maker("Running", S.looping("main", 1))
S.pulling_pod = pod_maker("Pending", S.waiting("main", "ErrImagePull"))
S.starting_pod = pod_maker("Running", S.running("main"))

function S.failed_pod(name, owner, code, seconds_ago, ...)
    return pod_maker("Failed", S.exited("main", code, nil, seconds_ago))(name, owner, ...)
end

function S.event(subject, reason, message, seconds_ago, container)
    local field_path = container and "spec.containers{" .. container .. "}"
    return S.object("Event", subject.metadata.name .. "." .. reason, {
        involvedObject = { uid = subject.metadata.uid, fieldPath = field_path },
        type = "Warning",
        reason = reason,
        message = message,
        lastTimestamp = S.ago(seconds_ago or 10),
    })
end

---The reasons of a result's warnings, with spaces between.
function S.warnings(result)
    local reasons = {}
    for index, warning in ipairs(result.warnings or {}) do
        reasons[index] = warning.reason
    end
    return table.concat(reasons, " ")
end

function S.explain(object, ...)
    return assert(ks.explain(object, { ... }, { now = S.NOW }))
end

---The fields of `result` that `wanted` names must equal them, or be nil for S.ABSENT.
function S.expect(wanted, result, message)
    assert.is_table(result, message)
    local seen = {}
    for key in pairs(wanted) do
        seen[key] = result[key] == nil and S.ABSENT or result[key]
    end
    assert.same(wanted, seen)
end

---One spec for each row: a title, the arguments of `call`, and last the fields to expect.
function S.each(call, rows)
    for _, row in ipairs(rows) do
        busted.it(row[1], function()
            S.expect(row[#row], call((table.unpack or unpack)(row, 2, #row - 1)))
        end)
    end
end

---"Kind/name" for each step of a diagnosis's evidence, and for an event "Event/reason".
function S.chain(diagnosis)
    local steps = {}
    for index, step in ipairs(diagnosis.evidence) do
        steps[index] = step.kind .. "/" .. (step.kind == "Event" and step.reason or step.name)
    end
    return table.concat(steps, " ")
end

function S.main_with(fields)
    return { spec = { containers = { S.with({ name = "main" }, fields) } } }
end

return S
