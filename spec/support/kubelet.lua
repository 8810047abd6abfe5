-- Writes the pod statuses that a kubelet and a scheduler would, when a spec says so.
--   local node_agent = kubelet.new(plane)
--   node_agent:oom_killed(node_agent:await_pod(job))
-- Each state returns the updated pod. It applies to options.container (by default the first,
-- and possibly an init container); options.restarts sets that container's restart count.
local json = require("spec.support.json")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local M = {}

-- The Job controller counts its retry delay, at most 10 minutes, from the container's end.
local BACKDATE = 660
-- Long enough for a wait to take a container with no probe for one that stays up.
local UPTIME = 15

local Kubelet = {}
Kubelet.__index = Kubelet

function M.new(api)
    return setmetatable({ api = api }, Kubelet)
end

local function is_owned(object, owner_uids)
    for _, reference in ipairs(object.metadata.ownerReferences or {}) do
        if owner_uids[reference.uid] then return true end
    end
    return false
end

local INTERMEDIATE_OWNER = { Deployment = "ReplicaSet", CronJob = "Job" }

---Every pod of a created workload, by name.
function Kubelet:pods(owner)
    local namespace, owner_uids = owner.metadata.namespace, { [owner.metadata.uid] = true }
    local intermediate = INTERMEDIATE_OWNER[owner.kind]
    for _, object in ipairs(intermediate and self.api:list(intermediate, namespace) or {}) do
        if is_owned(object, owner_uids) then owner_uids[object.metadata.uid] = true end
    end
    local pods = {}
    for _, pod in ipairs((self.api:list("Pod", namespace))) do
        if is_owned(pod, owner_uids) then pods[#pods + 1] = pod end
    end
    return pods
end

local function is_new(pod)
    return not pod.status.containerStatuses and not pod.metadata.deletionTimestamp
end

---Waits until the workload has `count` pods or more that pass `filter`, and returns them. The
---default takes pods that have no container status yet, so a second call finds replacements.
function Kubelet:await_pods(owner, count, filter)
    return process.eventually(function()
        local pods = {}
        for _, pod in ipairs(self:pods(owner)) do
            if (filter or is_new)(pod) then pods[#pods + 1] = pod end
        end
        return #pods >= count and pods
    end, nil, ("%d pods of %s/%s"):format(count, owner.kind, owner.metadata.name))
end

function Kubelet:await_pod(owner, filter)
    return self:await_pods(owner, 1, filter)[1]
end

local function condition(condition_type, holds, reason, message)
    return {
        type = condition_type,
        status = holds and "True" or "False",
        reason = reason,
        message = message,
        lastTransitionTime = objects.ago(0),
    }
end

local function running(ready)
    local state = { running = { startedAt = objects.ago(UPTIME) } }
    return { ready = ready, started = true, state = state }
end

local function waiting(reason, message)
    return { state = { waiting = { reason = reason, message = message } } }
end

local function terminated(exit_code, reason, message)
    local state = {
        exitCode = exit_code,
        reason = reason or (exit_code == 0 and "Completed" or "Error"),
        message = message,
        startedAt = objects.ago(BACKDATE + 5),
        finishedAt = objects.ago(BACKDATE),
    }
    return { state = { terminated = state } }
end

local function container_status(container, fields)
    local status = { name = container.name, image = container.image, imageID = "" }
    status.ready, status.started, status.restartCount = false, false, 0
    return objects.merge(status, fields)
end

local function container_statuses(pod, phase, target, fields)
    local init_statuses, statuses, initialized = {}, {}, true
    for index, container in ipairs(pod.spec.initContainers or {}) do
        local done = container.restartPolicy == "Always" and phase == "Running" and running(true)
            or objects.merge(terminated(0), { ready = true })
        local own = initialized and done or waiting("PodInitializing")
        if container.name == target then
            own, initialized = fields, false
        end
        init_statuses[index] = container_status(container, own)
    end
    local bystander = not initialized and waiting("PodInitializing")
        or (phase == "Succeeded" or phase == "Failed") and terminated(0)
        or running(true)
    local found = not initialized
    for index, container in ipairs(pod.spec.containers) do
        found = found or container.name == target
        statuses[index] =
            container_status(container, container.name == target and fields or bystander)
    end
    assert(found, "the pod has no container " .. target)
    return statuses, init_statuses[1] and init_statuses, initialized
end

local function report(self, pod, phase, fields, options, extra_condition)
    options = options or {}
    fields.restartCount = options.restarts or fields.restartCount
    local target = options.container or pod.spec.containers[1].name
    local statuses, init_statuses, initialized = container_statuses(pod, phase, target, fields)
    local ready = initialized and fields.ready
    local why_not = ({ Succeeded = "PodCompleted", Failed = "PodFailed" })[phase]
        or (not ready and "ContainersNotReady" or nil)
    return self.api:patch_status(pod, {
        phase = (phase == "Running" and not initialized) and "Pending" or phase,
        startTime = pod.status and pod.status.startTime or objects.ago(0),
        conditions = {
            condition("PodScheduled", true),
            condition("Initialized", initialized),
            condition("ContainersReady", ready, why_not),
            condition("Ready", ready, why_not),
            extra_condition,
        },
        containerStatuses = statuses,
        initContainerStatuses = init_statuses,
    })
end

function Kubelet:ready(pod, options)
    return report(self, pod, "Running", running(true), options)
end

---Running, but failing its readiness probe.
function Kubelet:not_ready(pod, options)
    return report(self, pod, "Running", running(false), options)
end

function Kubelet:succeeded(pod, options)
    return report(self, pod, "Succeeded", terminated(0), options)
end

---Options: exit_code (1), reason ("Error"), message.
function Kubelet:failed(pod, options)
    options = options or {}
    local fields = terminated(options.exit_code or 1, options.reason, options.message)
    return report(self, pod, "Failed", fields, options)
end

function Kubelet:oom_killed(pod, options)
    return self:failed(pod, objects.merge({ exit_code = 137, reason = "OOMKilled" }, options))
end

---Options: restarts (3), and the last run's exit_code (1), reason ("Error") and message.
function Kubelet:crash_looping(pod, options)
    options = options or {}
    local fields = waiting("CrashLoopBackOff", "back-off 40s restarting failed container")
    fields.lastState = terminated(options.exit_code or 1, options.reason, options.message).state
    fields.restartCount = 3
    return report(self, pod, "Running", fields, options)
end

---Not started, for a reason such as "ImagePullBackOff".
function Kubelet:waiting(pod, reason, message, options)
    return report(self, pod, "Pending", waiting(reason, message), options)
end

---Stopped by SIGTERM to make room for another pod. The pod is not deleted.
function Kubelet:preempted(pod, options)
    local message = "default-scheduler: preempting to accommodate a higher priority pod"
    local disruption = condition("DisruptionTarget", true, "PreemptionByScheduler", message)
    disruption.lastTransitionTime = objects.ago(BACKDATE)
    return report(self, pod, "Failed", terminated(143), options, disruption)
end

function Kubelet:evicted(pod, message)
    message = message or "The node was low on resource: memory."
    local disruption = condition("DisruptionTarget", true, "TerminationByKubelet", message)
    self.api:patch_status(pod, { reason = "Evicted", message = message })
    return report(self, pod, "Failed", terminated(137, "ContainerStatusUnknown"), nil, disruption)
end

function Kubelet:unschedulable(pod, message)
    message = message or "0/3 nodes are available: 3 Insufficient cpu."
    return self.api:patch_status(pod, {
        phase = "Pending",
        conditions = { condition("PodScheduled", false, "Unschedulable", message) },
        containerStatuses = json.null,
    })
end

---Creates a ready, untainted Node labelled kubernetes.io/hostname=NAME, and returns the name.
---The API server fetches its pods' logs from `port` on loopback.
function Kubelet:create_node(name, port)
    self.api:create({
        kind = "Node",
        metadata = { name = name, labels = { ["kubernetes.io/hostname"] = name } },
        status = {
            conditions = { condition("Ready", true, "KubeletReady") },
            addresses = { { type = "InternalIP", address = "127.0.0.1" } },
            daemonEndpoints = { kubeletEndpoint = { Port = port or process.free_port() } },
        },
    })
    return name
end

---Assigns the pod to a node. From then on, a deletion lingers until finish_deletion.
function Kubelet:bind(pod, node_name)
    local binding = { metadata = { name = pod.metadata.name }, target = { name = node_name } }
    self.api:call("POST", self.api:path(pod) .. "/binding", binding)
    return self.api:get(pod)
end

function Kubelet:finish_deletion(pod)
    return self.api:delete(pod, { gracePeriodSeconds = 0 })
end

return M
