-- Small objects for the shapes, as a server would have them. Each builder returns a new table.
local M = { NOW = "2026-01-10T09:00:00Z" }

local TIME = "2026-01-10T08:50:00Z"
local API_VERSIONS = {
    ControllerRevision = "apps/v1",
    CronJob = "batch/v1",
    DaemonSet = "apps/v1",
    Deployment = "apps/v1",
    EndpointSlice = "discovery.k8s.io/v1",
    HorizontalPodAutoscaler = "autoscaling/v2",
    Ingress = "networking.k8s.io/v1",
    Job = "batch/v1",
    ReplicaSet = "apps/v1",
    StatefulSet = "apps/v1",
    Widget = "example.com/v1",
}

---`place` has any of `name`, `namespace`, `labels` and `owner`.
function M.new(kind, place, spec, status)
    local owner, uid = place.owner, ("%s-%s-%s"):format(kind, place.namespace or "", place.name)
    local metadata = { name = place.name, namespace = place.namespace, labels = place.labels }
    metadata.uid, metadata.resourceVersion, metadata.creationTimestamp = uid, "1", TIME
    metadata.ownerReferences = owner and { M.reference(owner) }
    local object = { apiVersion = API_VERSIONS[kind] or "v1", kind = kind, metadata = metadata }
    object.spec, object.status = spec, status
    return object
end

function M.reference(object)
    local name, uid = object.metadata.name, object.metadata.uid
    local api_version, kind = object.apiVersion, object.kind
    return { apiVersion = api_version, kind = kind, name = name, uid = uid, controller = true }
end

function M.condition(type, status, reason, message)
    local condition = { type = type, status = status, reason = reason, message = message }
    condition.lastTransitionTime = TIME
    return condition
end

function M.pod_spec(node)
    local container = { name = "main", image = "app:1", ports = { { containerPort = 80 } } }
    container.resources = { requests = { cpu = "8" } }
    return { nodeName = node, containers = { container } }
end

local function ran(phase, is_ready, state, last_state)
    local container = { name = "main", ready = is_ready, state = state, lastState = last_state }
    container.restartCount = last_state and 5 or 0
    local conditions = { M.condition("Ready", is_ready and "True" or "False") }
    return { phase = phase, conditions = conditions, containerStatuses = { container } }
end

local function exit(code)
    return { terminated = { exitCode = code, startedAt = TIME, finishedAt = TIME } }
end

function M.unschedulable(why)
    local message = "0/3 nodes are available: " .. why
    local condition = M.condition("PodScheduled", "False", "Unschedulable", message)
    return { phase = "Pending", conditions = { condition } }
end

M.READY = ran("Running", true, { running = { startedAt = TIME } })
M.CRASHING = ran("Running", false, { waiting = { reason = "CrashLoopBackOff" } }, exit(1))
M.SUCCEEDED, M.FAILED = ran("Succeeded", false, exit(0)), ran("Failed", false, exit(1))
M.PENDING = M.unschedulable("3 Insufficient cpu.")

function M.pod(place, status, node)
    return M.new(
        "Pod",
        place,
        M.pod_spec(status.phase ~= "Pending" and (node or "n1") or nil),
        status
    )
end

---Of any kind that has a template. It has one revision, with `ready` of its `wanted` pods.
function M.workload(kind, place, wanted, ready)
    local labels = place.labels
    local template = { metadata = { labels = labels }, spec = M.pod_spec() }
    local spec = { replicas = wanted, selector = { matchLabels = labels }, template = template }
    local status = { observedGeneration = 2, updateRevision = "new", currentRevision = "new" }
    for name in ("replicas updatedReplicas currentReplicas fullyLabeledReplicas"):gmatch("%S+") do
        status[name] = wanted
    end
    status.readyReplicas, status.availableReplicas = ready, ready
    if kind == "DaemonSet" then
        status = { observedGeneration = 2, numberReady = ready, numberAvailable = ready }
        status.desiredNumberScheduled, status.currentNumberScheduled = wanted, wanted
        status.updatedNumberScheduled = wanted
    elseif kind == "Deployment" then
        local available = M.condition("Available", "True")
        status.conditions =
            { available, M.condition("Progressing", "True", "NewReplicaSetAvailable") }
    end
    local object = M.new(kind, place, spec, status)
    object.metadata.generation = 2
    object.metadata.annotations = { ["deployment.kubernetes.io/revision"] = "1" }
    object.metadata.annotations["deprecated.daemonset.template.generation"] = "2"
    return object
end

---`outcome` is "Complete", "Failed" or nil.
function M.job(place, size, outcome)
    local spec = { completions = size, parallelism = size, template = { spec = M.pod_spec() } }
    spec.selector = place.labels and { matchLabels = place.labels }
    local status = { startTime = TIME, active = not outcome and size or nil }
    status.conditions = outcome and { M.condition(outcome, "True") }
    return M.new("Job", place, spec, status)
end

function M.event(subject, number, reason, message)
    local name = ("%s.%d"):format(subject.metadata.name, number)
    local event = M.new("Event", { namespace = subject.metadata.namespace, name = name })
    event.involvedObject, event.lastTimestamp = M.reference(subject), TIME
    event.type, event.reason, event.message = "Warning", reason, message
    return event
end

function M.node(name)
    local status = { conditions = { M.condition("Ready", "True") }, allocatable = { cpu = "4" } }
    return M.new("Node", { name = name, labels = { host = name } }, {}, status)
end

function M.service(place, selector)
    local spec = { selector = selector, clusterIP = "10.0.0.1", ports = { { port = 80 } } }
    return M.new("Service", place, spec)
end

---With `size` endpoints, whose addresses follow from its number.
function M.slice(service, number, size)
    local name, endpoints = service.metadata.name, {}
    for index = 1, size do
        endpoints[index] = {
            addresses = { ("10.%d.%d.%d"):format(math.floor(number / 256), number % 256, index) },
        }
    end
    local place = { namespace = service.metadata.namespace, name = name .. "-" .. number }
    place.labels = { ["kubernetes.io/service-name"] = name }
    local slice = M.new("EndpointSlice", place)
    slice.addressType, slice.ports, slice.endpoints = "IPv4", { { port = 80 } }, endpoints
    return slice
end

return M
