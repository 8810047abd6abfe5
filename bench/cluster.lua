-- Writes a whole cluster as `kubectl get nodes,pods,deployments,replicasets,jobs,events -A -o json`
-- would, less the indentation. It needs no server, and repeats the text of one namespace.
--   local dump = cluster.write({ pods = 20000, broken = 1 / 3 })
-- Options:
--   pods        a multiple of 1,000; 20,000 by default
--   replicas    the pods of each workload, which divides 1,000; 5 by default
--   broken      the share of workloads whose pods are in trouble, by varied causes; 0 by default
--   nodes_lost  true if every node has stopped reporting
--   folder      true for a folder with a file for each object
-- The dump has its `path`, `now` for --now, and `counts`: of each kind by its plural, of
-- `workloads`, and of those that are `broken`. `healthy` and `broken` each name one Deployment, as
-- { namespace, name }, if there is one. `remove()` deletes it.
local files = require("spec.support.files")
local json = require("kubestatus.util.json")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local sample = require("bench.pods")

local M = {}

-- Kubernetes' limits are 150,000 pods and 5,000 nodes.
local PODS_PER_NAMESPACE, NODES_PER_NAMESPACE, OLD_REVISIONS = 1000, 33, 2
-- Stands for the namespace's number in every name and uid that must differ.
local COPY = "@COPY@"
local NAMESPACE, TIME, NOW = "team-" .. COPY, "2026-01-10T08:00:00Z", "2026-01-10T09:00:00Z"
local LOST_AT = "2026-01-10T08:57:00Z"

-- A pod's fate, and the reason and message of its warning.
local SERVICE_TROUBLES = {
    { "looping", "BackOff", "Back-off restarting failed container app" },
    { "unpulled", "Failed", 'Failed to pull image "images.example.org/app": not found' },
    { "unscheduled", "FailedScheduling", "0/500 nodes are available: 500 Insufficient memory." },
    { "misconfigured", "Failed", 'Error: secret "database" not found' },
    { "unready", "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503" },
    {
        "creating",
        "FailedMount",
        'MountVolume.SetUp failed for volume "settings" : configmap "settings" not found',
    },
}
local JOB_TROUBLES = { { "oom" }, { "error" } }

local function condition(type, status)
    return { type = type, status = status, lastTransitionTime = TIME, reason = type }
end

local function node(number, is_lost)
    local name, images = ("node-%s-%d"):format(COPY, number), {}
    for index = 1, 25 do
        local digest = ("%064x"):format(index * 7919)
        images[index] = { names = { "images.example.org/app@sha256:" .. digest }, sizeBytes = 1e8 }
    end
    local conditions = { condition("Ready", "True") }
    if is_lost then
        conditions[1] = {
            type = "Ready",
            status = "Unknown",
            reason = "NodeStatusUnknown",
            message = "Kubelet stopped posting node status.",
            lastTransitionTime = LOST_AT,
        }
    end
    for _, pressure in ipairs({ "MemoryPressure", "DiskPressure", "PIDPressure" }) do
        table.insert(conditions, condition(pressure, "False"))
    end
    return {
        apiVersion = "v1",
        kind = "Node",
        metadata = { name = name, uid = name, creationTimestamp = TIME },
        status = { conditions = conditions, images = images },
    }
end

local function is_ready(pod)
    for _, one in ipairs(pod.status.conditions or {}) do
        if one.type == "Ready" then return one.status == "True" end
    end
    return false
end

local function count(pods, test)
    local found = 0
    for _, pod in ipairs(pods) do
        found = found + (test(pod) and 1 or 0)
    end
    return found
end

local function workload(builder, name, uid, pod, owner)
    local metadata = objects.merge(owner and objects.owned_by(owner) or {}, {
        uid = uid,
        generation = 1,
        creationTimestamp = TIME,
    })
    local object = builder(NAMESPACE, name, { metadata = metadata })
    object.spec.selector = { matchLabels = pod.metadata.labels }
    object.spec.template = { metadata = { labels = pod.metadata.labels }, spec = pod.spec }
    return object
end

local function add_job(lists, reference, pods)
    local function in_phase(phase)
        return count(pods, function(pod)
            return pod.status.phase == phase
        end)
    end
    local job = workload(objects.job, reference.name, reference.uid, pods[1])
    local status = { succeeded = in_phase("Succeeded"), failed = in_phase("Failed") }
    status.startTime, status.active = TIME, #pods - status.succeeded - status.failed
    if status.active == 0 then
        status.conditions = { condition(status.failed > 0 and "Failed" or "Complete", "True") }
        if status.failed > 0 then status.conditions[1].reason = "BackoffLimitExceeded" end
    end
    job.spec.completions, job.status = #pods, status
    table.insert(lists.jobs, job)
end

local function add_deployment(lists, reference, pods)
    local function set_state(object, wanted, ready, revision)
        object.metadata.annotations = { ["deployment.kubernetes.io/revision"] = tostring(revision) }
        object.spec.replicas, object.status = wanted, { observedGeneration = 1 }
        object.status.replicas, object.status.updatedReplicas = wanted, wanted
        object.status.readyReplicas, object.status.availableReplicas = ready, ready
        object.status.fullyLabeledReplicas = wanted
        return object
    end
    local name, uid, ready = reference.name, reference.uid, count(pods, is_ready)
    local top = workload(objects.deployment, name .. "-app", uid .. "-app", pods[1])
    set_state(top, #pods, ready, OLD_REVISIONS + 1).status.conditions = {
        condition("Available", ready == #pods and "True" or "False"),
        condition("Progressing", "True"),
    }
    top.status.conditions[2].reason = "NewReplicaSetAvailable"
    table.insert(lists.deployments, top)
    for revision = 1, OLD_REVISIONS do
        local old = workload(objects.replicaset, name .. revision, uid .. revision, pods[1], top)
        table.insert(lists.replicasets, set_state(old, 0, 0, revision))
    end
    local newest = workload(objects.replicaset, name, uid, pods[1], top)
    table.insert(lists.replicasets, set_state(newest, #pods, ready, OLD_REVISIONS + 1))
    return top.metadata.name
end

local function add_event(lists, pod, type, reason, message)
    local name = pod.metadata.name .. "." .. reason:lower()
    local fields = { type = type, firstTimestamp = TIME, lastTimestamp = TIME }
    fields.metadata = { name = name, uid = COPY .. name, creationTimestamp = TIME }
    fields.source = { component = "kubelet", host = pod.spec.nodeName }
    table.insert(lists.events, objects.event(pod, reason, message, fields))
end

-- What the node controller does to the pods of a node that it has lost.
local function mark_unready(pod)
    for _, one in ipairs(pod.status.conditions) do
        if one.type == "Ready" then
            one.status, one.lastTransitionTime = "False", LOST_AT
        end
    end
end

-- Events last an hour, so only the pods that are new or in trouble have any.
local function add_pod(lists, pod, trouble, is_node_lost)
    local number, metadata = #lists.pods + 1, pod.metadata
    pod.apiVersion, pod.kind, metadata.namespace = "v1", "Pod", NAMESPACE
    metadata.uid = ("%s-0000-4000-8000-%012x"):format(COPY, number)
    metadata.creationTimestamp, metadata.resourceVersion = TIME, tostring(number)
    metadata.ownerReferences[1].uid = COPY .. "-" .. metadata.ownerReferences[1].uid
    pod.spec.nodeName = pod.spec.nodeName
        and lists.nodes[number % NODES_PER_NAMESPACE + 1].metadata.name
    lists.pods[number] = pod
    if trouble and trouble[2] then add_event(lists, pod, "Warning", trouble[2], trouble[3]) end
    if is_node_lost and is_ready(pod) then
        mark_unready(pod)
        add_event(lists, pod, "Warning", "NodeNotReady", "Node is not ready")
    end
    if not pod.spec.nodeName or not trouble and number % 6 ~= 0 then return end
    for _, reason in ipairs({ "Scheduled", "Pulled", "Created", "Started" }) do
        add_event(lists, pod, "Normal", reason, reason .. " container app of " .. metadata.name)
    end
end

-- Returns the name of a Deployment, and nothing for a Job.
local function add_workload(lists, family, trouble, options)
    local is_batch, pods = sample.is_batch(family), {}
    local fate = trouble and trouble[1] or is_batch and "completed" or "running"
    for index = 1, options.replicas do
        pods[index] = sample.pod(#lists.pods + 1, family, fate)
        add_pod(lists, pods[index], trouble, options.nodes_lost)
    end
    local add = is_batch and add_job or add_deployment
    return add(lists, pods[1].metadata.ownerReferences[1], pods)
end

local KINDS = { "nodes", "pods", "deployments", "replicasets", "jobs", "events" }

-- The objects of one namespace by kind, how many workloads are broken, and a name of each sort.
local function namespace(options)
    local lists, broken, names = {}, 0, {}
    for _, kind in ipairs(KINDS) do
        lists[kind] = {}
    end
    for number = 1, NODES_PER_NAMESPACE do
        lists.nodes[number] = node(number, options.nodes_lost)
    end
    for family = 1, PODS_PER_NAMESPACE / options.replicas do
        local troubles, trouble = sample.is_batch(family) and JOB_TROUBLES or SERVICE_TROUBLES, nil
        if broken + 1 <= family * options.broken then
            broken, trouble = broken + 1, troubles[broken % #troubles + 1]
        end
        local sort = trouble and "broken" or "healthy"
        names[sort] = add_workload(lists, family, trouble, options) or names[sort]
    end
    return lists, broken, names
end

-- Joining the pieces between the marks is several times faster than gsub.
local function copier(value, first, last)
    local pieces = {}
    for piece in (json.encode(value):sub(first, last) .. COPY):gmatch("(.-)" .. COPY) do
        pieces[#pieces + 1] = piece
    end
    return function(copy)
        return table.concat(pieces, ("%03d"):format(copy))
    end
end

local function write_file(lists, copies)
    local path, separator = files.temp_file(""), ""
    local file = assert(io.open(path, "wb"))
    assert(file:write('{"apiVersion":"v1","items":['))
    for _, kind in ipairs(KINDS) do
        local text = copier(lists[kind], 2, -2)
        for copy = 1, lists[kind][1] and copies or 0 do
            assert(file:write(separator, text(copy)))
            separator = ","
        end
    end
    assert(file:write('],"kind":"List"}'))
    assert(file:close())
    return path
end

local function write_folder(lists, copies)
    local path = files.temp_dir()
    for _, kind in ipairs(KINDS) do
        for index, object in ipairs(lists[kind]) do
            local text = copier(object, 1, -1)
            for copy = 1, copies do
                local name = ("%s/%s-%03d-%04d.json"):format(path, kind, copy, index)
                local file = assert(io.open(name, "wb"))
                assert(file:write(text(copy)))
                assert(file:close())
            end
        end
    end
    return path
end

function M.write(options)
    options = objects.merge({ pods = 20000, replicas = 5, broken = 0 }, options)
    assert(options.pods % PODS_PER_NAMESPACE == 0 and PODS_PER_NAMESPACE % options.replicas == 0)
    local copies, lists, broken, names =
        math.floor(options.pods / PODS_PER_NAMESPACE), namespace(options)
    local path = (options.folder and write_folder or write_file)(lists, copies)
    local dump = { path = path, now = NOW, counts = { broken = copies * broken } }
    for _, kind in ipairs(KINDS) do
        dump.counts[kind] = copies * #lists[kind]
    end
    dump.counts.workloads = dump.counts.deployments + dump.counts.jobs
    for sort, name in pairs(names) do
        dump[sort] = { namespace = "team-001", name = name }
    end
    function dump.remove()
        process.output({ "rm", "-r", path })
    end
    return dump
end

return M
