-- What says that it is done while something that was read shows otherwise, and its look-alikes.
local S = require("spec.rules.samples")
local ks = require("kubestatus")
local spelling = require("spec.support.spelling")

local holds, conditions, owned_by = S.holds, S.conditions, S.owned_by

local function judged(...)
    local diagnosis = S.explain(...)
    diagnosis.warned = S.warnings(diagnosis)
    return diagnosis
end

local WELL = { status = "Current", warned = "" }

local function warned(reason)
    return { status = "Current", warned = reason }
end

describe("a Complete Job", function()
    local function job(status, ...)
        return S.object(
            "Job",
            "etl",
            conditions(holds("Complete")),
            { status = S.with({ succeeded = 1 }, status) },
            ...
        )
    end
    local function pod(name, ...)
        return S.pod(
            name,
            "Succeeded",
            { S.exited("main", 0) },
            owned_by(job()),
            S.NEVER_RESTARTED,
            ...
        )
    end
    local evicted =
        pod("a", conditions(holds("DisruptionTarget", "TerminationByKubelet", "low on memory")))
    local function stopped(cause)
        return { status = "Failed", final = true, reason = "PodStopped", cause = cause, pod = "a" }
    end
    local function created(name)
        return S.with(
            S.event(job(), "SuccessfulCreate", "Created pod: " .. name),
            { metadata = { uid = name } }
        )
    end
    local function killed(container)
        local subject = {
            involvedObject = { kind = "Pod", name = "a", fieldPath = container },
            type = "Normal",
        }
        return S.with(S.event(pod("a"), "Killing", "Stopping container main"), subject)
    end
    local KILLED = killed("spec.containers{main}")

    S.each(judged, {
        { "has failed if its pod was evicted", job(), evicted, stopped("Evicted") },
        {
            "has failed if one of its pods was preempted",
            job({ succeeded = 2 }),
            pod("b"),
            pod("a", conditions(holds("DisruptionTarget", "PreemptionByScheduler"))),
            stopped("Preempted"),
        },
        {
            "has failed if only an event tells",
            job(),
            pod("a"),
            S.event(pod("a"), "Evicted", "low on storage"),
            stopped("Evicted"),
        },
        {
            "has failed if its pod was deleted while it ran",
            job(),
            pod("a", S.DELETING, { metadata = { deletionGracePeriodSeconds = 30 } }),
            stopped("Evicted"),
        },
        {
            "has failed if only that pod's events remain",
            job(),
            created("a"),
            KILLED,
            stopped("Evicted"),
        },
        {
            "has failed if that pod took over from one that failed, and both have gone",
            job({ failed = 1 }),
            S.with(created("b"), { lastTimestamp = S.ago(900) }),
            created("a"),
            KILLED,
            stopped("Evicted"),
        },
        {
            "is done if another took over from it",
            job({ failed = 1 }),
            S.with(created("a"), { lastTimestamp = S.ago(900) }),
            created("b"),
            KILLED,
            WELL,
        },
        {
            "is done if a drain came long after its pod had ended",
            job(),
            S.with(
                pod("a", conditions(holds("DisruptionTarget", "EvictionByEvictionAPI", "", 5))),
                { metadata = { deletionTimestamp = S.ago(5), deletionGracePeriodSeconds = 0 } }
            ),
            WELL,
        },
        {
            "is done if its container was stopped and then ran again",
            job(),
            created("a"),
            S.with(KILLED, { lastTimestamp = S.ago(900) }),
            S.with(KILLED, { metadata = { uid = "start" }, reason = "Started", message = "" }),
            WELL,
        },
        { "is done if its pod finished", job(), pod("a"), WELL },
        {
            "is done if that pod is being cleaned up",
            job(),
            pod("a", S.DELETING, { metadata = { deletionGracePeriodSeconds = 0 } }),
            WELL,
        },
        { "is done if that pod has been cleaned up", job(), created("a"), WELL },
        { "is done if another pod did the work", job(), evicted, pod("b"), WELL },
        {
            "is done if another did, and both have gone",
            job(),
            created("a"),
            created("b"),
            KILLED,
            WELL,
        },
        {
            "is done if the stopped pod counts as failed",
            job({ failed = 1 }),
            created("a"),
            KILLED,
            WELL,
        },
        {
            "is done if only a sidecar was stopped",
            job(),
            created("a"),
            killed("spec.initContainers{proxy}"),
            WELL,
        },
        {
            "is done if it stopped the pod itself",
            job(),
            created("a"),
            KILLED,
            S.event(job(), "SuccessfulDelete", "Deleted pod: a"),
            WELL,
        },
    })

    it("is a task that has failed, but not to Korifi", function()
        local done = job({ startTime = S.ago(60), completionTime = S.ago(5) })
        local ours = assert(ks.task_conditions(done, { evicted }))
        assert.same({ 3, "Failed", "Evicted" }, { #ours, ours[3].type, ours[3].reason })
        assert.equal(
            "Succeeded",
            assert(ks.task_conditions(done, { evicted }, { compat = "korifi" }))[3].type
        )
    end)
end)

describe("a pod", function()
    local function ready(...)
        return S.pod("p", "Running", { S.running("main") }, conditions(holds("Ready")), ...)
    end
    local function generations(own, observed)
        return { metadata = { generation = own }, status = { observedGeneration = observed } }
    end
    local function resizing(condition_type)
        return ready(conditions(holds("Ready"), holds(condition_type)))
    end
    local function beside_a_server(status, ...)
        return S.pod("p", "Running", { status, S.running("proxy") }, ...)
    end
    local function busy(reason)
        return { status = "InProgress", reason = reason, final = false }
    end
    local own_policy = S.main_with({ restartPolicy = "Never" })
    local retried = S.main_with({
        restartPolicy = "Never",
        restartPolicyRules = {
            { action = "Restart", exitCodes = { operator = "In", values = { 3 } } },
        },
    })
    local FAILED =
        { status = "Failed", final = true, reason = "ContainerFailed", cause = "AppError" }
    local rows = {
        {
            "waits for its kubelet to see an edit",
            ready(generations(2, 1)),
            busy("LatestGenerationNotObserved"),
        },
        { "is done once it has", ready(generations(2, 2)), { status = "Current" } },
        {
            "is done under a kubelet that does not say",
            ready(generations(2)),
            { status = "Current" },
        },
        {
            "that has ended stays done after an edit",
            S.pod("p", "Succeeded", nil, generations(2, 1)),
            { status = "Current" },
        },
        { "waits for a resize to begin", resizing("PodResizePending"), busy("ResizePending") },
        { "waits for it to end", resizing("PodResizeInProgress"), busy("ResizeInProgress") },
        {
            "waits for it under an older kubelet",
            ready({ status = { resize = "InProgress" } }),
            busy("ResizeInProgress"),
        },
        {
            "has failed once a container has, for good",
            beside_a_server(S.exited("main", 3), S.NEVER_RESTARTED),
            FAILED,
        },
        {
            "has failed while another has yet to start",
            S.pod("p", "Pending", { S.exited("main", 3), S.waiting("b") }, S.NEVER_RESTARTED),
            FAILED,
        },
        {
            "has failed by that container's own policy",
            beside_a_server(S.exited("main", 3), own_policy),
            FAILED,
        },
        {
            "has not if a rule restarts it",
            beside_a_server(S.exited("main", 3), S.NEVER_RESTARTED, retried),
            busy("PodRunningNotReady"),
        },
        {
            "has not under OnFailure",
            beside_a_server(S.exited("main", 3), { spec = { restartPolicy = "OnFailure" } }),
            busy("PodRunningNotReady"),
        },
        {
            "has not if the container succeeded",
            beside_a_server(S.exited("main", 0), S.NEVER_RESTARTED),
            busy("PodRunningNotReady"),
        },
    }
    S.each(judged, rows)

    it("is judged the same in a list", function()
        for _, row in ipairs(rows) do
            S.expect(row[3], ks.scan(spelling.json({ row[2] }), { now = S.NOW })[1])
        end
    end)
end)

describe("a bound claim", function()
    local function claim(requested, capacity, ...)
        local spec = { resources = { requests = { storage = requested } } }
        local status = { phase = "Bound", capacity = { storage = capacity } }
        return S.object("PersistentVolumeClaim", "data", { spec = spec, status = status }, ...)
    end
    local small = claim("50Gi", "20Gi")
    local awaiting = S.with(small, conditions(holds("FileSystemResizePending")))
    local GROWING = { status = "InProgress", reason = "ResizePending", cause = S.ABSENT }
    local STUCK = {
        status = "InProgress",
        reason = "ResizePending",
        cause = "ProvisioningFailed",
        detail = "no room",
    }
    S.each(judged, {
        { "is not done while it is too small", small, GROWING },
        { "is not done for a mere unit", claim("1Gi", "1G"), GROWING },
        { "is not done for a fraction", claim("1.5Ti", "1500Gi"), GROWING },
        {
            "has the cause in an event",
            small,
            S.event(small, "VolumeResizeFailed", "no room"),
            STUCK,
        },
        {
            "has the cause in a condition",
            S.with(small, conditions(holds("ControllerResizeError", nil, "no room"))),
            STUCK,
        },
        {
            "has none once that is past",
            small,
            S.event(small, "VolumeResizeFailed", "no room", 60),
            S.event(small, "FileSystemResizeRequired", "", 5),
            GROWING,
        },
        {
            "has none while it waits for its resizer",
            small,
            S.event(small, "ExternalExpanding", "waiting"),
            GROWING,
        },
        { "is warned of if it only awaits a restart", awaiting, warned("ResizePending") },
        {
            "is not done if the node failed to grow it",
            awaiting,
            S.event(small, "FileSystemResizeFailed", "no room"),
            STUCK,
        },
        { "is done at the same size in other units", claim("1.5Gi", "1536Mi"), WELL },
        { "is done at the same size in bytes", claim("1e9", "1000000000"), WELL },
        { "is done if it got more", claim("1Gi", "8Gi"), WELL },
    })
end)

describe("OldRevision", function()
    local function set(strategy, updated)
        local status = {
            replicas = 3,
            readyReplicas = 3,
            updatedReplicas = updated,
            currentRevision = "a",
            updateRevision = "b",
        }
        return S.object(
            "StatefulSet",
            "db",
            { spec = { replicas = 3, updateStrategy = strategy }, status = status }
        )
    end
    S.each(judged, {
        { "is said under OnDelete", set({ type = "OnDelete" }), warned("OldRevision") },
        {
            "is said below a partition",
            set({ rollingUpdate = { partition = 2 } }, 1),
            warned("OldRevision"),
        },
        { "is not said once all have been replaced", set({ type = "OnDelete" }, 3), WELL },
        {
            "is not said of a partition with nothing to roll",
            set({ rollingUpdate = { partition = 2 } }, 3),
            WELL,
        },
    })
end)

describe("a DaemonSet whose counts are met", function()
    local status = {
        observedGeneration = 1,
        numberMisscheduled = 1,
        numberReady = 1,
        numberAvailable = 1,
        desiredNumberScheduled = 1,
        currentNumberScheduled = 1,
        updatedNumberScheduled = 1,
    }
    local agent = S.object("DaemonSet", "agent", { metadata = { generation = 1 }, status = status })
    local pod = S.starting_pod("p", agent)
    local function node(ready)
        return S.cluster_object("Node", "node-a", conditions(ready))
    end
    S.each(judged, {
        {
            "is warned of a pod on a lost node",
            agent,
            pod,
            node(S.unknown("Ready")),
            warned("NodeLost"),
        },
        {
            "is warned by an event, without Nodes",
            agent,
            pod,
            S.event(pod, "NodeNotReady"),
            warned("NodeLost"),
        },
        { "is not warned of a node that is only tainted", agent, pod, node(holds("Ready")), WELL },
    })
end)

describe("a CronJob whose active Job", function()
    local function cron(policy)
        return S.object("CronJob", "nightly", { spec = { concurrencyPolicy = policy } })
    end
    local job = S.object("Job", "j", owned_by(cron()))
    S.each(judged, {
        {
            "is stuck cannot run under Forbid",
            cron("Forbid"),
            job,
            S.pulling_pod("p", job),
            warned("CannotRun"),
        },
        { "is stuck can under Replace", cron("Replace"), job, S.pulling_pod("p", job), WELL },
        { "only runs long is well", cron("Forbid"), job, S.starting_pod("p", job), WELL },
    })
end)
