-- Workloads on Nodes, as their controllers and kubelets would have left them a while ago.
--   local make = scenery.at(now)
--   make.deployment("shop", "web", { { "n1", "ready" }, { "n2", "unready" } })   -- it comes first
--   make.node("n2", "lost")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")

local M = {}

local PROBED = { readinessProbe = { tcpSocket = { port = 80 } } }
local REVISION = { annotations = { ["deployment.kubernetes.io/revision"] = "1" } }

function M.at(now)
    local make = {}
    local earlier = os.date("!%Y-%m-%dT%H:%M:%SZ", now - 240)

    local function created(object, status)
        local metadata = object.metadata
        metadata.uid = table.concat({ object.kind, metadata.namespace or "", metadata.name }, "-")
        metadata.creationTimestamp, metadata.generation = earlier, 1
        metadata.resourceVersion, object.status = "10", status
        return object
    end

    local function condition(condition_type, status, message)
        return {
            type = condition_type,
            status = status,
            message = message,
            lastTransitionTime = earlier,
        }
    end

    local STATES = {
        ready = { "Running", { running = { startedAt = earlier } } },
        unready = { "Running", { running = { startedAt = earlier } } },
        pulling = { "Pending", { waiting = { reason = "ImagePullBackOff" } } },
        oom = { "Failed", { terminated = { exitCode = 137, reason = "OOMKilled" } } },
    }

    ---`state` is healthy or lost.
    function make.node(name, state)
        local ready = state == "lost"
                and condition("Ready", "Unknown", "Kubelet stopped posting node status.")
            or condition("Ready", "True")
        local node = { apiVersion = "v1", kind = "Node", metadata = { name = name } }
        return created(node, { conditions = { ready } })
    end

    ---`state` is ready, unready, pulling or oom.
    function make.pod(namespace, name, node, state, owner)
        local metadata = owner and objects.owned_by(owner)
        if owner then metadata.labels = owner.spec.template.metadata.labels end
        local spec = { nodeName = node, restartPolicy = state == "oom" and "Never" or "Always" }
        local options = { metadata = metadata, container = PROBED, spec = spec }
        local is_ready = state == "ready"
        return created(objects.pod(namespace, name, options), {
            phase = STATES[state][1],
            startTime = earlier,
            conditions = {
                condition("PodScheduled", "True"),
                condition("Ready", is_ready and "True" or "False"),
            },
            containerStatuses = {
                { name = "main", ready = is_ready, restartCount = 0, state = STATES[state][2] },
            },
        })
    end

    function make.event(subject, reason, message)
        local name = subject.metadata.name .. "." .. reason:lower()
        local fields =
            { metadata = { name = name }, firstTimestamp = earlier, lastTimestamp = earlier }
        return created(objects.event(subject, reason, message, fields))
    end

    local function pods_of(owner, placements)
        local pods, ready = {}, 0
        for index, placement in ipairs(placements) do
            local name = ("%s-%d"):format(owner.metadata.name, index)
            pods[index] =
                make.pod(owner.metadata.namespace, name, placement[1], placement[2], owner)
            ready = ready + (placement[2] == "ready" and 1 or 0)
        end
        return pods, ready
    end

    local function counts(replicas, ready)
        return {
            observedGeneration = 1,
            replicas = replicas,
            readyReplicas = ready,
            availableReplicas = ready,
        }
    end

    ---The Deployment, its ReplicaSet, and a pod for each { node, state }.
    function make.deployment(namespace, name, placements)
        local size = #placements
        local options = { metadata = REVISION, container = PROBED, spec = { replicas = size } }
        local deployment = created(objects.deployment(namespace, name, options))
        options.metadata = objects.merge(REVISION, objects.owned_by(deployment))
        local replica_set = created(objects.replicaset(namespace, name, options))
        local pods, ready = pods_of(replica_set, placements)
        local progressing = condition("Progressing", "True")
        progressing.reason = ready == size and "NewReplicaSetAvailable" or "ReplicaSetUpdated"
        replica_set.status = objects.merge(counts(size, ready), { fullyLabeledReplicas = size })
        deployment.status = objects.merge(counts(size, ready), {
            updatedReplicas = size,
            conditions = {
                condition("Available", ready == size and "True" or "False"),
                progressing,
            },
        })
        return lists.joined({ deployment, replica_set }, pods)
    end

    ---The StatefulSet, and a pod for each { node, state }.
    function make.stateful_set(namespace, name, placements)
        local size = #placements
        local options = { container = PROBED, spec = { replicas = size } }
        local set = created(objects.statefulset(namespace, name, options))
        local pods, ready = pods_of(set, placements)
        set.status =
            objects.merge(counts(size, ready), { updatedReplicas = size, currentReplicas = size })
        return lists.joined({ set }, pods)
    end

    return make
end

return M
