local S = require("spec.rules.samples")

local ABSENT, holds, fails, conditions, event = S.ABSENT, S.holds, S.fails, S.conditions, S.event
local NONE = { cause = ABSENT, hint = ABSENT, evidence = ABSENT, pod = ABSENT }
local explain = S.explain

local function waiting_with(reason)
    return S.pod("p", "Pending", { S.waiting("main", reason) })
end

local function failed_with(reason, message)
    return S.pod("p", "Failed", nil, { status = { reason = reason, message = message } })
end

-- Its last run began 120 s ago.
local looping = S.pod("p", "Running", { S.looping("main", 137) })
local creating = waiting_with("ContainerCreating")
local unready = S.pod("p", "Running", { S.running("main") })
local silent = S.pod("p", "Pending")

describe("explain, given a pod's events,", function()
    local function kill(message, seconds_ago, container)
        return event(looping, "Killing", message, seconds_ago, container or "main")
    end
    local LIVENESS, LOOP = "Container main failed liveness probe", { cause = "CrashLoop" }
    local mount = event(creating, "FailedMount", "no such secret")
    local sandbox = event(creating, "FailedCreatePodSandBox", "no addresses left")
    local unhealthy = event(unready, "Unhealthy", "HTTP 503", 10, "main")
    local PROBE = { cause = "ProbeFailed", fault = "workload", container = "main" }

    local function scheduled(seconds_ago)
        return S.with(silent, conditions(holds("PodScheduled", nil, nil, seconds_ago)))
    end

    S.each(explain, {
        {
            "blames a liveness probe for a crash loop",
            looping,
            kill(LIVENESS, 120),
            S.with(
                PROBE,
                { detail = LIVENESS, exit_code = 137, restarts = 4, previous_run = true }
            ),
        },
        {
            "blames a startup probe for a failure",
            S.pod("p", "Failed", { S.exited("main", 137) }),
            kill("failed startup probe", 105),
            S.with(PROBE, { previous_run = ABSENT }),
        },
        { "ignores a kill from an earlier run", looping, kill(LIVENESS, 121), LOOP },
        { "ignores the kill of another container", looping, kill(LIVENESS, 105, "proxy"), LOOP },
        { "ignores an ordinary stop", looping, kill("Stopping container main", 105), LOOP },
        {
            "ignores the events of an earlier pod of that name",
            S.with(looping, { metadata = { uid = "later" } }),
            S.with(kill(LIVENESS, 105), { involvedObject = { kind = "Pod", name = "p" } }),
            LOOP,
        },
        {
            "dates an event by its series first",
            looping,
            S.with(kill(LIVENESS, 900), { series = { lastObservedTime = S.ago(105) } }),
            PROBE,
        },
        {
            "reads events.k8s.io",
            looping,
            S.object("Event", "e", {
                apiVersion = "events.k8s.io/v1",
                regarding = kill().involvedObject,
                reason = "Killing",
                note = LIVENESS,
                eventTime = S.ago(105):gsub("Z", ".123456Z") .. "",
            }),
            PROBE,
        },
        {
            "lets an OOM stand",
            S.pod("p", "Running", { S.looping("main", 137, "OOMKilled") }),
            kill(LIVENESS, 105),
            { cause = "OOM" },
        },
        {
            "blames a mount before the sandbox",
            creating,
            sandbox,
            mount,
            { cause = "VolumeMount", fault = "configuration", detail = "no such secret" },
        },
        {
            "blames an attachment",
            creating,
            event(creating, "FailedAttachVolume"),
            { cause = "VolumeMount" },
        },
        {
            "blames the sandbox",
            creating,
            sandbox,
            { cause = "SandboxError", fault = "infrastructure" },
        },
        {
            "forgets a mount once a container runs",
            S.with(creating, S.init(S.running("i"))),
            mount,
            NONE,
        },
        {
            "lets a container's cause stand",
            waiting_with("ErrImagePull"),
            mount,
            { cause = "ImagePull" },
        },
        { "blames a readiness probe", unready, unhealthy, S.with(PROBE, { exit_code = ABSENT }) },
        {
            "forgets the probe of a container that is ready by now",
            S.pod("p", "Running", { S.with(S.running("main"), { ready = true }), S.running("b") }),
            unhealthy,
            NONE,
        },
        { "ignores probes during shutdown", S.with(unready, S.DELETING), unhealthy, NONE },
        {
            "blames a node that is silent for 5 minutes",
            scheduled(300),
            { cause = "NodeSilent", fault = "infrastructure", since = S.NOW - 300 },
        },
        { "counts the silence from scheduling", scheduled(299), NONE },
        { "blames no node if there is none", S.with(silent, { spec = { nodeName = "" } }), NONE },
        { "blames no node that has reported", creating, NONE },
    })

    it("lists the container, then its warnings without echoes, oldest first", function()
        local pod = S.pod("p", "Pending", { S.waiting("main", "ImagePullBackOff", "backing off") })
        local diagnosis = explain(
            pod,
            event(pod, "BackOff", "Back-off pulling image", 10, "main"),
            event(pod, "Failed", "manifest unknown", 30, "main"),
            event(pod, "Failed", "Error: ErrImagePull", 29, "main"),
            event(pod, "Unhealthy", "about another container", 5, "proxy"),
            S.with(event(pod, "Pulling", "routine", 31, "main"), { type = "Normal" })
        )
        assert.same({
            {
                kind = "Pod",
                name = "p",
                reason = "PodPending",
                message = "Pod is in the Pending phase",
            },
            {
                kind = "Container",
                name = "main",
                reason = "ImagePullBackOff",
                message = "backing off",
            },
            { kind = "Event", name = "p.Failed", reason = "Failed", message = "manifest unknown" },
            {
                kind = "Event",
                name = "p.BackOff",
                reason = "BackOff",
                message = "Back-off pulling image",
            },
        }, diagnosis.evidence)
    end)
end)

describe("a hint", function()
    local oom = S.pod("p", "Failed", { S.exited("main", 137, "OOMKilled") })
    local limits = { limits = { memory = "256Mi" } }
    local limited = { { name = "other" }, { name = "main", resources = limits } }
    local words = "0/3 nodes are available: 3 Insufficient cpu."
    local init = S.init(S.waiting("i", "ErrImagePull"))
    init.spec.initContainers[1].image = "tools:2"

    for _, row in ipairs({
        { "container main (now 256Mi)", S.with(oom, { spec = { containers = limited } }) },
        { "the pod's memory limit (now 256Mi)", S.with(oom, { spec = { resources = limits } }) },
        { "has no memory limit", oom },
        { "image registry.example/app:7 exists", waiting_with("ErrImagePull") },
        { "image registry.example/app:7, which can never", waiting_with("InvalidImageName") },
        { "image tools:2", S.with(creating, init) },
        { "Add nodes", S.with(silent, conditions(fails("PodScheduled", "Unschedulable", words))) },
        {
            "scheduling gates",
            S.with(silent, conditions(fails("PodScheduled", "SchedulingGated"))),
        },
        { "kubectl logs p -n shop -c main --previous", looping },
        { "code 127, which a shell", S.pod("p", "Failed", { S.exited("main", 127) }) },
        { "the setting of container main", waiting_with("CreateContainerConfigError") },
        { "hooks of container main", waiting_with("RunContainerError") },
        { "probes of main", unready, event(unready, "Unhealthy", "", 10, "main") },
        { "attached to node node-a", creating, event(creating, "FailedMount") },
        { "runtime on node node-a", creating, event(creating, "FailedCreatePodSandBox") },
        { "kubelet on node node-a", silent },
        { "check node node-a", failed_with("Evicted") },
        { "storage limit", failed_with("Evicted", "usage exceeds the limit") },
        { "priority class", failed_with("Preempting") },
        { "why node node-a shut down", failed_with("Terminated") },
        { "why node node-a had no room", failed_with("OutOfcpu") },
        {
            "(now 60)",
            S.with(failed_with("DeadlineExceeded"), { spec = { activeDeadlineSeconds = 60 } }),
        },
        { "nothing else names a cause", failed_with() },
    }) do
        it("says: " .. row[1], function()
            assert.matches(row[1], explain(row[2], row[3]).hint, 1, true)
        end)
    end
end)
