-- Whose fault it is, where the same cause may be the workload's or the cluster's.
local S = require("spec.rules.samples")
local ks = require("kubestatus")

local conditions, owned_by = S.conditions, S.owned_by

local function judged(...)
    local diagnosis = S.explain(...)
    local root = diagnosis.root
    diagnosis.root_name = root and root.kind .. "/" .. root.name
    diagnosis.fast = ks.policy(ks.policy.fail_fast):decide(diagnosis, { age = 60 })
    diagnosis.advice = (diagnosis.hint or ""):match("^%a* ?%a*")
    return diagnosis
end

local function waiting(...)
    local limited = S.main_with({ resources = { limits = { memory = "1Mi" } } })
    return S.pod("p", "Pending", { S.waiting("main", ...) }, limited)
end

local function passing(cause)
    return { cause = cause, fault = "infrastructure", fast = "wait", advice = "Wait or" }
end

describe("a failed pull", function()
    local OURS = { cause = "ImagePull", fault = "configuration", fast = "fail" }
    local TOKEN = "failed to authorize: failed to fetch anonymous token: unexpected status: 503"
    for words, expected in pairs({
        ["pull QPS exceeded"] = passing("ImagePull"),
        ["HEAD request to https://r/v2/app: 429 Too Many Requests"] = passing("ImagePull"),
        ["unexpected response code 502"] = passing("ImagePull"),
        ["unexpected commit size 512, expected 600"] = OURS,
        ["toomanyrequests: retry later"] = passing("ImagePull"),
        ["received unexpected HTTP status: 520 unknown"] = passing("ImagePull"),
        ["dial tcp 192.0.2.1:443: i/o timeout"] = passing("ImagePull"),
        ["rpc error: code = DeadlineExceeded desc = context deadline exceeded"] = passing(
            "ImagePull"
        ),
        [TOKEN] = passing("ImagePull"),
        ["failed to resolve reference: r/status-timeout:503: not found"] = OURS,
        ["status from https://r:5000/v2/app/manifests/503: 401 Unauthorized"] = OURS,
        ["mirror: 503 Service Unavailable; r/app:9: not found"] = OURS,
        ["unexpected status code 408"] = passing("ImagePull"),
        ["(Mirrors also failed: [m: manifest unknown]): r: toomanyrequests"] = passing("ImagePull"),
        ["(Mirrors also failed: [m: i/o timeout]): r: unauthorized"] = OURS,
        ["dial tcp: lookup r.invalid: no such host"] = OURS,
    }) do
        it("has the fault " .. expected.fault .. " after " .. words, function()
            S.expect(expected, judged(waiting("ErrImagePull", words)))
            local pod = waiting("ImagePullBackOff", 'Back-off pulling image "r/app"')
            local event =
                S.event(pod, "Failed", 'Failed to pull image "r/app": ' .. words, 5, "main")
            S.expect(expected, judged(pod, event))
        end)
    end

    it("blames no pull secret for a registry that is down", function()
        local pod = waiting("ErrImagePull", TOKEN)
        local lack = S.event(pod, "FailedToRetrieveImagePullSecret", "Unable to retrieve (login)")
        assert.is_nil(judged(pod, lack, S.event(pod, "Failed", TOKEN)).root)
    end)
end)

describe("a container that does not start", function()
    local creating = waiting("ContainerCreating")
    local SLOW = "failed to sync secret cache: timed out waiting for the condition"
    local KILLED =
        "unable to start container process: container init was OOM-killed (memory limit too low?)"
    local OOM = { cause = "OOM", fault = "workload", advice = "Raise the" }
    local function mount(words)
        return S.event(
            creating,
            "FailedMount",
            'MountVolume.SetUp failed for volume "v" : ' .. words
        )
    end
    S.each(judged, {
        {
            "may wait for the kubelet's cache",
            waiting("CreateContainerConfigError", SLOW),
            passing("ConfigError"),
        },
        { "may wait for it to mount", creating, mount(SLOW), passing("VolumeMount") },
        {
            "may wait for a slow runtime",
            waiting("CreateContainerError", "context deadline exceeded"),
            passing("StartError"),
        },
        {
            "may wait for its name",
            waiting("CreateContainerError", 'failed to reserve container name "x"'),
            passing("StartError"),
        },
        {
            "is at fault for its command",
            waiting("RunContainerError", "executable file not found"),
            { fault = "workload", fast = "fail" },
        },
        { "may lack memory to start", waiting("RunContainerError", KILLED), OOM },
        {
            "may lack it for its sandbox",
            creating,
            S.event(creating, "FailedCreatePodSandBox", KILLED),
            OOM,
        },
        {
            "fails fast for a volume's Secret",
            creating,
            mount('secret "tls" not found'),
            { fast = "fail" },
        },
        {
            "fails fast for a key of it",
            creating,
            mount("references non-existent secret key: crt"),
            { fast = "fail" },
        },
        {
            "does not for a disk that is busy",
            creating,
            S.event(creating, "FailedAttachVolume", "Multi-Attach error"),
            { cause = "VolumeMount", fast = "wait" },
        },
    })
end)

describe("a loop whose events share one burst", function()
    local PROBE = S.main_with({ livenessProbe = { periodSeconds = 5, tcpSocket = { port = 1 } } })
    local function loop(kills, probe)
        local pod = S.pod(
            "p",
            "Running",
            { S.with(S.looping("main", 0), { restartCount = 9 }) },
            probe or PROBE
        )
        pod.status.conditions = { S.fails("Ready", nil, nil, 100) }
        local function event(reason, message, count, seconds_ago, event_type)
            local fields =
                { count = count, firstTimestamp = S.ago(900), type = event_type or "Normal" }
            return S.with(S.event(pod, reason, message, seconds_ago, "main"), fields)
        end
        return judged(
            pod,
            event("Pulled", "", 4, 800),
            event("Created", "", 4, 800),
            event("Started", "", 4, 799),
            event("Killing", "Container main failed liveness probe, will be restarted", kills, 801),
            event("Unhealthy", "Liveness probe failed: refused", 10, 795, "Warning")
        )
    end

    it("keeps the cause that it began with, and that time", function()
        S.expect({ cause = "ProbeFailed", since = S.NOW - 900, fast = "fail" }, loop(3))
    end)

    it("is no loop of kills if only one run was killed", function()
        assert.equal("CrashLoop", loop(1).cause)
    end)

    it("is none if its runs are now too short for the probe", function()
        assert.equal(
            "CrashLoop",
            loop(3, S.main_with({ livenessProbe = { periodSeconds = 60 } })).cause
        )
    end)

    it("is not a readiness probe that fails, which fail_fast leaves", function()
        local pod = S.pod("p", "Running", { S.running("main") })
        local event = S.event(pod, "Unhealthy", "Readiness probe failed", 5, "main")
        S.expect({ cause = "ProbeFailed", fast = "wait" }, judged(pod, event))
    end)
end)

describe("a workload whose new pods nodes refuse", function()
    local set = S.object("ReplicaSet", "web")
    local function refused(name, reason, age, ...)
        local status = { status = { reason = reason, message = "no room" } }
        return S.pod(name, "Failed", nil, owned_by(set), S.created(age), status, ...)
    end
    local new = S.pod("new", "Pending", nil, owned_by(set), S.created(1))
    local db = S.object("StatefulSet", "db", { status = { updateRevision = "b" } })
    S.each(judged, {
        {
            "has the newest one's cause, at its Node",
            set,
            refused("a", "Evicted", 90),
            refused("b", "OutOfcpu", 80),
            { cause = "NodeRejected", pod = "b", root_name = "Node/node-a" },
        },
        {
            "keeps it while the next is on its way",
            set,
            refused("a", "Evicted", 9),
            refused("b", "Evicted", 5),
            new,
            { cause = "Evicted", pod = "b" },
        },
        {
            "has none once an old one is being replaced",
            set,
            refused("a", "Evicted", 9000),
            new,
            { cause = S.ABSENT },
        },
        {
            "has none from an older revision",
            db,
            refused(
                "a",
                "Evicted",
                9,
                owned_by(db),
                S.labelled({ ["controller-revision-hash"] = "a" })
            ),
            { cause = S.ABSENT },
        },
    })
end)

describe("an unschedulable pod", function()
    local function pod(reasons, age, requests)
        local message = "0/3 nodes are available: "
            .. reasons
            .. ". preemption: 0/3 nodes are available: 3 No victims."
        local unscheduled = conditions(S.fails("PodScheduled", "Unschedulable", message, age or 90))
        local built = S.pod(
            "p",
            "Pending",
            nil,
            unscheduled,
            S.main_with({ resources = { requests = requests } })
        )
        built.spec.nodeName = nil
        return built
    end
    local function node(allocatable, taint)
        return S.cluster_object("Node", "n", {
            spec = { taints = { taint and { key = taint } } },
            status = { allocatable = allocatable },
        })
    end
    local small, huge = node({ cpu = "3920m" }), pod("3 Insufficient cpu", 90, { cpu = "4" })
    local GPU, NO_MATCH = "example.com/gpu", "2 node(s) didn't match Pod's node affinity/selector"
    local NEVER = { cause = "Unschedulable", fault = "configuration" }
    local FULL = { cause = "Unschedulable", fault = "infrastructure", advice = "Add nodes" }
    local EARLY = S.with(FULL, { advice = "Lower the" })
    local COMING = { fault = "infrastructure", advice = "Wait for" }
    local function absent(root)
        return {
            cause = "Unschedulable",
            fault = "configuration",
            root_name = root,
            advice = "Create " .. root:match("%a+"),
        }
    end
    S.each(judged, {
        { "is at fault if it asks for more than any node has", huge, small, NEVER },
        {
            "is at fault if no node has its device",
            pod("3 Insufficient " .. GPU, 90, { [GPU] = "1" }),
            small,
            NEVER,
        },
        {
            "is at fault if no node matches",
            pod("1 node(s) had untolerated taint {example.com/role: db}, " .. NO_MATCH),
            NEVER,
        },
        {
            "is at fault for a taint that is not named",
            pod("3 node(s) had untolerated taint(s)"),
            node({}, "dedicated"),
            NEVER,
        },
        {
            "is at fault if the autoscaler has no such node",
            huge,
            small,
            S.event(huge, "NotTriggerScaleUp", "1 Insufficient cpu"),
            NEVER,
        },
        {
            "is at fault if only a node that it does not tolerate is large enough",
            pod("1 node(s) had untolerated taint {big: }, 2 Insufficient cpu", 90, { cpu = "4" }),
            small,
            S.with(node({ cpu = "8" }, "big"), { metadata = { name = "big", uid = "big" } }),
            NEVER,
        },
        {
            "is not if the autoscaler is at its limit",
            huge,
            small,
            S.event(huge, "NotTriggerScaleUp", "1 max cluster cpu limit reached"),
            FULL,
        },
        {
            "is not if Karpenter is",
            huge,
            small,
            S.event(huge, "FailedScheduling", "Failed to schedule pod, all types exceed limits"),
            FULL,
        },
        {
            "is not in its first minute",
            pod("3 Insufficient cpu", 59, { cpu = "4" }),
            small,
            EARLY,
        },
        {
            "is not if nodes are only full",
            pod("3 Insufficient cpu", 90, { cpu = "3920m" }),
            small,
            FULL,
        },
        { "is not if Nodes were not read", huge, FULL },
        {
            "is not if a device's plugin is down",
            pod("3 Insufficient " .. GPU, 90, { [GPU] = "1" }),
            node({ [GPU] = "0" }),
            FULL,
        },
        { "is not if a node is cordoned", pod("1 node(s) were unschedulable, " .. NO_MATCH), FULL },
        {
            "is not if a node is down",
            pod("1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }, " .. NO_MATCH),
            FULL,
        },
        {
            "is not if that taint is not named",
            pod("3 node(s) had untolerated taint(s)"),
            node({}, "node.kubernetes.io/not-ready"),
            FULL,
        },
        {
            "is not if the autoscaler is at its limit",
            huge,
            small,
            S.event(huge, "NotTriggerScaleUp", "1 max node group size reached"),
            FULL,
        },
        {
            "waits for a node that is coming",
            huge,
            small,
            S.event(huge, "TriggeredScaleUp", "3->4"),
            COMING,
        },
        {
            "waits for one that Karpenter has named",
            huge,
            small,
            S.event(huge, "Nominated", "nodeclaim/a"),
            COMING,
        },
        {
            "does not once that has failed",
            huge,
            small,
            S.event(huge, "TriggeredScaleUp", "", 80),
            S.event(huge, "FailedScaleUp", "no stock"),
            FULL,
        },
        {
            "may lack its ResourceClaim",
            pod('could not find ResourceClaim "shop/gpu"', 5),
            absent("ResourceClaim/gpu"),
        },
        {
            "may lack a DeviceClass",
            pod("request gpu: device class gpu.example.com does not exist", 5),
            absent("DeviceClass/gpu.example.com"),
        },
    })
end)

describe("what a queue holds", function()
    local QUEUED = S.labelled({ ["kueue.x-k8s.io/queue-name"] = "research" })
    local job = S.object("Job", "train", QUEUED, { spec = { suspend = true } })
    local pod = S.pod(
        "p",
        "Pending",
        nil,
        QUEUED,
        conditions(S.fails("PodScheduled", "SchedulingGated", "gated"))
    )
    local function workload(owner, condition)
        return S.object(
            "Workload",
            "w",
            { apiVersion = "kueue.x-k8s.io/v1beta2" },
            owned_by(owner),
            conditions(condition)
        )
    end
    local NO_QUOTA = S.fails("QuotaReserved", "Pending", "insufficient quota for cpu")
    local QUOTED = { cause = "Suspended", detail = "insufficient quota for cpu" }
    S.each(judged, {
        { "quotes why a Job has no quota", job, workload(job, NO_QUOTA), QUOTED },
        { "quotes why a pod has none", pod, workload(pod, NO_QUOTA), QUOTED },
        {
            "quotes nothing once it has",
            pod,
            workload(pod, S.holds("QuotaReserved", "", "reserved")),
            { detail = "gated" },
        },
    })
end)

describe("a rollout of one replica", function()
    local function message(available)
        local status = { replicas = 2, updatedReplicas = 1, availableReplicas = available }
        return assert(ks.status(S.object("Deployment", "web", { status = status }))).message
    end

    it("speaks of the new pod until that is available", function()
        assert.equal("New pods available: 0/1", message(1))
        assert.equal("Pending termination: 1", message(2))
    end)
end)
