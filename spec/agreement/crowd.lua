-- Random objects, few enough that their names and labels keep meeting.
--   local crowd = require("spec.agreement.crowd")(seed)
--   crowd.any(), crowd.pod(), crowd.service(), crowd.node(), crowd.volume(), crowd.FIXED
local S = require("spec.rules.samples")
local spelling = require("spec.support.spelling")

local KEYS = { "app", "tier", "statefulset.kubernetes.io/pod-name" }
local FULL = "0/3 nodes are available: 3 Insufficient cpu."
local REFUSALS = {
    FULL,
    "0/3 nodes are available: 3 node(s) had untolerated taint(s).",
    "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector.",
}

local SET = S.object("StatefulSet", "set", {
    metadata = { generation = 2 },
    spec = { replicas = 1 },
    status = { observedGeneration = 2, updateRevision = "new" },
})
local CLAIM = S.object("PersistentVolumeClaim", "data", {
    spec = { resources = { requests = { storage = "2Gi" } } },
    status = { phase = "Pending" },
})
local PICKY_CLAIM = S.with(CLAIM, {
    metadata = { name = "picky", uid = "picky" },
    spec = { selector = { matchLabels = { app = "a" } } },
})
local NO_CLASS = "no storage class is set"

return function(seed)
    local random, M = spelling.random(seed), { FULL = FULL }
    M.FIXED = { SET, CLAIM, PICKY_CLAIM }
    M.FIXED[4] = S.event(CLAIM, "FailedBinding", NO_CLASS)
    M.FIXED[5] = S.event(PICKY_CLAIM, "FailedBinding", NO_CLASS)

    function M.pick(choices)
        return choices[random(#choices)]
    end

    ---At least one.
    function M.labels()
        local labels = {}
        for _ = 1, random(3) do
            labels[M.pick(KEYS)] = M.pick({ "a", "b" })
        end
        return labels
    end

    function M.pending_pod(name, refusal)
        local unschedulable = S.fails("PodScheduled", "Unschedulable", refusal, 600)
        local requests = S.main_with({ resources = { requests = { cpu = "8" } } })
        local pod = S.pod(name, "Pending", nil, S.conditions(unschedulable), requests)
        pod.spec.nodeName, pod.spec.nodeSelector = nil, random(2) == 1 and M.labels() or nil
        return pod
    end

    function M.pod()
        local name, labels = "set-" .. random(8), M.labels()
        labels["controller-revision-hash"] = M.pick({ "old", "new" })
        local pod = M.pick({
            S.pod(name, "Running", { S.running("main") }, S.conditions(S.holds("Ready"))),
            S.pod(name, "Running", { S.running("main") }),
            S.pod(name, "Running", { S.looping("main", 1) }),
            S.pod(name, "Succeeded"),
            M.pending_pod(name, M.pick(REFUSALS)),
        })
        return S.with(pod, S.labelled(labels), S.owned_by(SET), S.created(1000 + random(3)))
    end

    function M.service()
        local spec = { selector = M.labels(), clusterIP = "10.0.0.1" }
        return S.object("Service", "s" .. random(4), { spec = spec })
    end

    function M.deployment()
        local spec = { replicas = 0, template = S.labelled({ app = M.pick({ "a", "b" }) }) }
        return S.object("Deployment", "d" .. random(2), { spec = spec })
    end

    function M.node(name)
        local taint = { key = M.pick({ "gpu", "edge" }), effect = "NoSchedule" }
        return S.cluster_object("Node", name or "n" .. random(12), S.labelled(M.labels()), {
            spec = { taints = random(3) == 1 and { taint } or nil, podCIDR = "10.0.0.0/24" },
            status = { allocatable = { cpu = M.pick({ "2", "2000m", "4", "6" }) } },
        })
    end

    function M.volume()
        return S.cluster_object("PersistentVolume", "v" .. random(6), S.labelled(M.labels()), {
            spec = { capacity = { storage = M.pick({ "1Gi", "1500Mi", "1Gi", "2Gi" }) } },
            status = { phase = M.pick({ "Available", "Available", "Bound" }) },
        })
    end

    function M.any()
        return M.pick({ M.pod, M.pod, M.pod, M.service, M.deployment, M.node, M.volume })()
    end

    return M
end
