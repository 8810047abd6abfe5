local S = require("spec.rules.samples")

local holds, fails, conditions, owned_by = S.holds, S.fails, S.conditions, S.owned_by

local db = S.object("StatefulSet", "db")
local NODE = { kind = "Node", name = "node-a" }

local function in_shop(kind, name)
    return { kind = kind, namespace = "shop", name = name }
end

local function explain(...)
    return S.explain(db, ...)
end

describe("a lost node", function()
    local function node(condition)
        return S.cluster_object("Node", "node-a", conditions(condition))
    end
    local silent, unready =
        node(S.unknown("Ready", "NodeStatusUnknown", "no word", 50)), node(fails("Ready"))
    local pod, looping = S.starting_pod("db-0", db), S.looping_pod("db-0", db)
    local marked = S.event(pod, "NodeNotReady", "Node is not ready", 50)
    local LOST, NONE =
        { cause = "NodeLost", fault = "infrastructure", root = NODE },
        { cause = S.ABSENT, root = S.ABSENT }

    S.each(explain, {
        {
            "is the cause of its pods",
            pod,
            silent,
            S.with(LOST, { detail = "no word", since = S.NOW - 50 }),
        },
        { "is so when it says False", pod, unready, LOST },
        { "outranks what it last said of a pod", looping, silent, LOST },
        {
            "does not hide a crash that its kubelet still reports",
            looping,
            unready,
            { cause = "CrashLoop", root = S.ABSENT },
        },
        { "holds a pod that cannot be stopped", S.with(pod, S.DELETING), silent, LOST },
        { "is not another pod's", S.with(pod, { spec = { nodeName = "node-b" } }), silent, NONE },
        { "is known from the pod's last event", pod, marked, LOST },
        {
            "is so through an eviction",
            pod,
            marked,
            S.event(pod, "TaintManagerEviction", "", 5),
            LOST,
        },
        { "is over after a later event", pod, marked, S.event(pod, "Started", "", 5), NONE },
        {
            "is over once the Node is ready again",
            pod,
            marked,
            node(holds("Ready", nil, nil, 5)),
            NONE,
        },
        {
            "is news to a copy of the Node that lags",
            pod,
            marked,
            node(holds("Ready", nil, nil, 900)),
            LOST,
        },
    })

    it("is evidence, and the hint names it", function()
        local diagnosis = explain(pod, silent, marked)
        assert.equal("StatefulSet/db Pod/db-0 Node/node-a Event/NodeNotReady", S.chain(diagnosis))
        assert.matches("Bring node node-a back", diagnosis.hint, 1, true)
    end)

    it("does not take the blame for a Job that had failed", function()
        local job = S.object("Job", "j", conditions(holds("Failed")))
        S.expect({ cause = "AppError" }, S.explain(job, S.failed_pod("j-1", job, 3), silent))
    end)

    it("is why a Job ran out of time, if it came first", function()
        local function cause_at(seconds_ago)
            local deadline = holds("FailureTarget", "DeadlineExceeded", nil, seconds_ago)
            local job = S.object("Job", "j", conditions(deadline))
            return S.explain(job, S.starting_pod("j-1", job, S.DELETING), silent).cause
        end
        assert.same({ "NodeLost", "DeadlineExceeded" }, { cause_at(10), cause_at(90) })
    end)

    it("holds up a Deployment that must first be rid of its old pods", function()
        local web = S.object("Deployment", "web", { spec = { strategy = { type = "Recreate" } } })
        local old = S.object("ReplicaSet", "web-1", owned_by(web), { spec = { replicas = 0 } })
        S.expect(LOST, S.explain(web, old, S.starting_pod("p", old, S.DELETING), silent))
    end)
end)

describe("a pod that is not scheduled", function()
    local function pending(message, age, ...)
        local volumes =
            { { name = "tmp" }, { name = "data", persistentVolumeClaim = { claimName = "data" } } }
        local spec =
            { containers = { { name = "main" } }, schedulerName = "batch", volumes = volumes }
        local pod = S.object(
            "Pod",
            "db-0",
            owned_by(db),
            S.created(age or 90),
            { spec = spec, status = { phase = "Pending" } },
            ...
        )
        return S.with(pod, message and conditions(fails("PodScheduled", "Unschedulable", message)))
    end
    local unbound =
        pending("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.")
    local claim = S.object("PersistentVolumeClaim", "data", { status = { phase = "Pending" } })
    local no_class =
        S.event(claim, "ProvisioningFailed", 'storageclass.storage.k8s.io "fast" not found', 30)
    local no_room = S.event(claim, "ProvisioningFailed", "the pool is full", 30)
    local CLAIM = { cause = "Unschedulable", root = in_shop("PersistentVolumeClaim", "data") }
    local NO_SCHEDULER = {
        cause = "Unschedulable",
        fault = "configuration",
        root = S.ABSENT,
        detail = "No scheduler named batch has looked at the pod",
    }

    S.each(explain, {
        {
            "has its claim's trouble and hint",
            unbound,
            claim,
            no_class,
            S.with(CLAIM, {
                fault = "configuration",
                detail = no_class.message,
                hint = "Create StorageClass fast, "
                    .. "or recreate PersistentVolumeClaim data in namespace shop "
                    .. "with a class that exists.",
            }),
        },
        {
            "has its claim's fault",
            unbound,
            claim,
            no_room,
            S.with(CLAIM, { fault = "infrastructure" }),
        },
        {
            "has its claim's trouble when the scheduler names only the class",
            pending(no_class.message),
            claim,
            no_class,
            S.with(CLAIM, { fault = "configuration" }),
        },
        { "names a claim that cannot be read", unbound, CLAIM },
        {
            "names a claim that is absent",
            pending('persistentvolumeclaim "data" not found'),
            S.with(CLAIM, {
                fault = "configuration",
                hint = "Create PersistentVolumeClaim data in namespace shop.",
            }),
        },
        {
            "names the claim of an ephemeral volume",
            S.with(unbound, {
                spec = {
                    volumes = {
                        {
                            name = "scratch",
                            ephemeral = {
                                volumeClaimTemplate = { spec = { volumeMode = "Block" } },
                            },
                        },
                    },
                },
            }),
            { root = in_shop("PersistentVolumeClaim", "db-0-scratch") },
        },
        {
            "leaves its claim alone when it lacks a node",
            pending("Insufficient cpu"),
            claim,
            no_room,
            { fault = "infrastructure", root = S.ABSENT },
        },
        { "names its scheduler after a minute", pending(), NO_SCHEDULER },
        { "has no cause before that", pending(nil, 59), { cause = S.ABSENT } },
        {
            "names its scheduler while its claim waits for it",
            pending(),
            claim,
            S.event(claim, "WaitForFirstConsumer", ""),
            NO_SCHEDULER,
        },
        { "names the claim that its scheduler waits for", pending(), claim, no_room, CLAIM },
    })

    for _, words in ipairs({
        "had volume node affinity conflict",
        "didn't match PersistentVolume's node affinity",
        "had no available volume zone",
    }) do
        it("needs a node beside its volume when others " .. words, function()
            local diagnosis = explain(pending("1 Insufficient cpu, 2 node(s) " .. words))
            S.expect({ cause = "Unschedulable", fault = "infrastructure" }, diagnosis)
            assert.matches("a node that can reach the volume of claim data,", diagnosis.hint)
        end)
    end
end)

describe("what the kubelet or the API server names", function()
    local function unconfigured(message)
        return S.pod(
            "db-0",
            "Pending",
            { S.waiting("main", "CreateContainerConfigError", message) },
            owned_by(db)
        )
    end
    local function refusal(message)
        return S.event(db, "FailedCreate", 'pods "db-0" is forbidden: ' .. message)
    end
    local creating =
        S.pod("db-0", "Pending", { S.waiting("main", "ContainerCreating") }, owned_by(db))
    local function unmounted(message, seconds_ago)
        local event = S.event(creating, "FailedMount", message, seconds_ago)
        return S.with(event, { metadata = { uid = message } })
    end
    local pulling = S.pulling_pod("db-0", db)
    local no_pull_secret = S.event(
        pulling,
        "FailedToRetrieveImagePullSecret",
        "Unable to retrieve some image pull secrets (login, other); the pull may not succeed."
    )
    local DENIED = { cause = "AdmissionDenied", root = S.ABSENT }

    S.each(explain, {
        {
            "is the root: a Secret",
            unconfigured('secret "database" not found'),
            {
                root = in_shop("Secret", "database"),
                hint = "Create Secret database in namespace shop.",
            },
        },
        {
            "is the root: a key",
            unconfigured("couldn't find key url in ConfigMap shop/settings"),
            {
                root = in_shop("ConfigMap", "settings"),
                hint = "Add the key url to ConfigMap settings in namespace shop.",
            },
        },
        {
            "is the root: a volume's source",
            creating,
            S.event(
                creating,
                "FailedMount",
                'SetUp failed for volume "c" : configmap "settings" not found'
            ),
            { cause = "VolumeMount", root = in_shop("ConfigMap", "settings") },
        },
        {
            "stays the root after the kubelet's summary",
            creating,
            unmounted('SetUp failed for volume "c" : secret "tls" not found', 60),
            unmounted("Unable to attach or mount volumes: [c]: timed out waiting", 5),
            { cause = "VolumeMount", root = in_shop("Secret", "tls") },
        },
        {
            "is in the hint: a key of a volume",
            creating,
            unmounted('SetUp failed for volume "c" : references non-existent secret key: tls.crt'),
            { hint = "Add the key tls.crt to the Secret of volume c." },
        },
        {
            "is the root: a pull secret",
            pulling,
            no_pull_secret,
            S.event(pulling, "Failed", "Failed to pull image: 401 Unauthorized", 10, "main"),
            { cause = "ImagePull", root = in_shop("Secret", "login") },
        },
        {
            "is no root if the registry did not ask for it",
            pulling,
            no_pull_secret,
            S.event(pulling, "Failed", "Failed to pull image: not found", 10, "main"),
            { cause = "ImagePull", root = S.ABSENT },
        },
        {
            "is no root if it is no name",
            unconfigured('secret "<b> x" not found'),
            { cause = "ConfigError", root = S.ABSENT },
        },
        {
            "is the root: a quota",
            refusal("exceeded quota: compute, requested: pods=1"),
            { cause = "QuotaExceeded", root = in_shop("ResourceQuota", "compute") },
        },
        {
            "is the root: a quota that wants limits",
            refusal("failed quota: compute: must specify limits.cpu"),
            { cause = "QuotaExceeded", root = in_shop("ResourceQuota", "compute") },
        },
        {
            "is no quota in a name",
            refusal('serviceaccount "quota-reader" not found'),
            { cause = "AdmissionDenied", root = in_shop("ServiceAccount", "quota-reader") },
        },
        {
            "is no quota in a webhook's words",
            refusal('admission webhook "gpu" denied the request: exceeded quota: team, by 1'),
            DENIED,
        },
        {
            "is the root: a priority class",
            refusal("no PriorityClass with name high was found"),
            { root = { kind = "PriorityClass", name = "high" } },
        },
    })
end)

describe("a readiness gate", function()
    local function gated(seconds, ...)
        local ready = S.with(S.running("main"), { ready = true })
        local spec = { readinessGates = { { conditionType = "example.com/lb" } } }
        return S.pod(
            "db-0",
            "Running",
            { ready },
            owned_by(db),
            { spec = spec },
            conditions(holds("ContainersReady", nil, nil, seconds), fails("Ready"), ...)
        )
    end

    S.each(explain, {
        {
            "is awaited for a minute",
            gated(59),
            { cause = S.ABSENT, waiting_on = "readiness gate example.com/lb of pod db-0, for 59s" },
        },
        {
            "is then the cause",
            gated(60, fails("example.com/lb", nil, "draining")),
            {
                cause = "ReadinessGate",
                fault = "unknown",
                detail = "Readiness gate example.com/lb is not true: draining",
            },
        },
        { "is none once it is true", gated(60, holds("example.com/lb")), { cause = S.ABSENT } },
    })
end)

describe("what is being deleted", function()
    local function deleted(kind, seconds, finalizers, ...)
        return S.object(
            kind,
            "x",
            { metadata = { deletionTimestamp = S.ago(seconds), finalizers = finalizers } },
            ...
        )
    end
    local HELD = { status = "Terminating", cause = "Finalizer", since = S.NOW - 60 }

    S.each(S.explain, {
        {
            "waits on its finalizers for a minute",
            deleted("Widget", 59, { "a/b" }),
            { cause = S.ABSENT, waiting_on = "finalizer a/b of Widget x, for 59s" },
        },
        {
            "is then held by them",
            deleted("Widget", 60, { "a/b", "c/d" }),
            S.with(HELD, { detail = "Held by finalizer a/b, c/d" }),
        },
        {
            "is so whatever else ails it",
            deleted("Deployment", 60, { "a/b" }, { spec = { paused = true } }),
            HELD,
        },
        { "is not held without any", deleted("Widget", 60), { cause = S.ABSENT } },
        {
            "says what remains of a namespace",
            deleted(
                "Namespace",
                60,
                nil,
                conditions(
                    holds("NamespaceContentRemaining", nil, "2 widgets"),
                    fails("NamespaceDeletionContentFailure", nil, "none")
                )
            ),
            S.with(HELD, { detail = "2 widgets" }),
        },
    })
end)

describe("what a controller provisions", function()
    local claim = S.object("PersistentVolumeClaim", "data", { status = { phase = "Pending" } })
    local service =
        S.object("Service", "web", { spec = { type = "LoadBalancer", clusterIP = "10.0.0.1" } })
    local function normal(...)
        return S.with(S.event(...), { type = "Normal" })
    end
    local FAILED = { status = "InProgress", cause = "ProvisioningFailed", detail = "no" }

    S.each(S.explain, {
        { "fails by an event of any type", claim, normal(claim, "FailedBinding", "no"), FAILED },
        {
            "stays so while it is retried",
            claim,
            S.event(claim, "ProvisioningFailed", "no", 30),
            normal(claim, "Provisioning", "again"),
            FAILED,
        },
        {
            "is mended by a success",
            claim,
            S.event(claim, "ProvisioningFailed", "no", 30),
            normal(claim, "ProvisioningSucceeded", "yes"),
            { cause = S.ABSENT },
        },
        {
            "has its class once a provisioner begins",
            claim,
            S.event(claim, "ProvisioningFailed", 'storageclass.storage.k8s.io "x" not found', 30),
            normal(claim, "Provisioning", "at last"),
            { cause = S.ABSENT },
        },
        {
            "is awaited until then",
            claim,
            normal(claim, "ExternalProvisioning", "by csi"),
            { waiting_on = "a volume for claim data (by csi), for 60m" },
        },
        {
            "may be a load balancer",
            service,
            S.event(service, "SyncLoadBalancerFailed", "no"),
            FAILED,
        },
        {
            "is not failed by its endpoints",
            service,
            S.event(service, "FailedToUpdateEndpointSlices", "no"),
            S.event(service, "TopologyAwareHintsDisabled", "no"),
            { cause = S.ABSENT },
        },
    })
end)
