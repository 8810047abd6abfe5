local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, conditions, event, explain =
    S.ABSENT, S.holds, S.conditions, S.event, S.explain
local NONE = { cause = ABSENT }
local UNSEEN = { terminated = { exitCode = 137, reason = "ContainerStatusUnknown" } }

local function repeated(times, warning_or_type)
    return { count = times, type = warning_or_type }
end

describe("a container that the kubelet kills", function()
    local function looping(code, restarts, ...)
        return S.pod(
            "p",
            "Running",
            { S.with(S.looping("main", code), { restartCount = restarts }) },
            ...
        )
    end
    local pod = looping(137, 7)
    -- Its last run lasted from 120 s to 100 s ago.
    local function kill(seconds_ago)
        local killing = event(pod, "Killing", "main failed liveness probe", seconds_ago, "main")
        return S.with(killing, { type = "Normal" })
    end
    local function unhealthy(probe, seconds_ago)
        return event(pod, "Unhealthy", probe .. " probe failed: refused", seconds_ago, "main")
    end
    local function started(seconds_ago)
        return S.with(event(pod, "Started", "", seconds_ago, "main"), repeated(25, "Normal"))
    end
    local backing_off = S.with(event(pod, "BackOff", "restarting", 5, "main"), repeated(40))
    local PROBED = S.main_with({ livenessProbe = { periodSeconds = 5 } })
    local HOOKED = S.main_with({ lifecycle = { postStart = { sleep = { seconds = 1 } } } })
    local PROBE, LOOP = { cause = "ProbeFailed" }, { cause = "CrashLoop" }

    S.each(explain, {
        {
            "stays ProbeFailed once Killing is dropped",
            pod,
            kill(900),
            unhealthy("Liveness", 103),
            PROBE,
        },
        { "and once Unhealthy is too", pod, kill(900), unhealthy("Liveness", 600), PROBE },
        {
            "even if it exits 0 when told to",
            looping(0, 7),
            kill(900),
            unhealthy("Liveness", 103),
            PROBE,
        },
        { "or 1, if no later start is known", looping(1, 7), started(920), kill(900), PROBE },
        { "and once both have expired", looping(137, 40, PROBED), backing_off, PROBE },
        { "is not presumed without a probe", looping(137, 40), backing_off, LOOP },
        { "nor without signs of dropped events", looping(137, 40, PROBED), LOOP },
        { "is not one that has crashed since", looping(1, 7), kill(900), started(120), LOOP },
        {
            "nor one that failed a probe as it crashed",
            looping(1, 3),
            unhealthy("Startup", 103),
            LOOP,
        },
        { "nor one that was only unready", pod, unhealthy("Readiness", 103), LOOP },
        { "nor one whose next run fails a probe", looping(137, 1), unhealthy("Startup", 5), LOOP },
        {
            "is StartError for its postStart hook",
            pod,
            event(pod, "FailedPostStartHook", "PostStartHook failed", 105, "main"),
            { cause = "StartError", detail = "PostStartHook failed", exit_code = 137 },
        },
        {
            "also when that event has expired",
            looping(137, 40, HOOKED),
            backing_off,
            { cause = "StartError" },
        },
    })
end)

describe("a pod that has not started", function()
    local pod = S.pod("p", "Pending", { S.waiting("main", "ContainerCreating") })
    local mount = event(pod, "FailedMount", 'configmap "settings" not found', 100)
    local function has_sandbox(seconds_ago)
        return S.with(pod, conditions(holds("PodReadyToStartContainers", nil, nil, seconds_ago)))
    end

    for reason, cause in pairs({
        FailedMapVolume = "VolumeMount",
        NetworkNotReady = "SandboxError",
        FailedCreatePodContainer = "SandboxError",
        FailedPrepareDynamicResources = "SandboxError",
    }) do
        S.each(explain, {
            {
                ("is %s for %s"):format(cause, reason),
                pod,
                event(pod, reason),
                { cause = cause },
            },
        })
    end

    local mirror =
        S.with(pod, { metadata = { annotations = { ["kubernetes.io/config.mirror"] = "hash" } } })
    local of_original = S.with(mount, { involvedObject = { uid = "hash" } })
    local VOLUME = { cause = "VolumeMount" }

    S.each(explain, {
        { "is past its mounts once it has a sandbox", has_sandbox(50), mount, NONE },
        { "but not past a later failure", has_sandbox(200), mount, VOLUME },
        { "is past them once it pulls", pod, mount, event(pod, "Pulling", "", 50, "main"), NONE },
        {
            "takes the newer trouble",
            pod,
            mount,
            event(pod, "NetworkNotReady", "", 50),
            { cause = "SandboxError" },
        },
        { "whichever that is", pod, mount, event(pod, "NetworkNotReady", "", 150), VOLUME },
        { "finds a static pod's events", mirror, of_original, VOLUME },
    })

    it("shows an event once, though each attempt names a new sandbox", function()
        local function attempt(id, seconds_ago, prefix)
            local message = ('%sfailed to set up sandbox "%s": no addresses'):format(
                prefix or "",
                id
            )
            local one = event(pod, "FailedCreatePodSandBox", message, seconds_ago)
            return S.with(one, { metadata = { uid = id } })
        end
        local combined = attempt("9f3c77e1", 10, "(combined from similar events): ")
        local diagnosis =
            explain(pod, attempt("0a1b2c3d", 30), attempt("77aa01fe", 20), combined, mount)
        assert.equal("Pod/p Event/FailedMount Event/FailedCreatePodSandBox", S.chain(diagnosis))
    end)
end)

describe("a Job that deleted the pod that kept failing", function()
    local job = S.object("Job", "j", conditions(holds("Failed", "BackoffLimitExceeded", "", 20)))
    local created = event(job, "SuccessfulCreate", "Created pod: j-1", 90)
    local deleted = event(job, "SuccessfulDelete", "Deleted pod: j-1", 21)
    local function told(reason, message)
        local about = { involvedObject = { kind = "Pod", name = "j-1" } }
        return S.with(event(S.pod("j-1", "Running", {}), reason, message, 30, "main"), about)
    end
    local back_off = told("BackOff", "Back-off restarting failed container main")
    local killing = told("Killing", "Container main failed liveness probe, will be restarted")

    S.each(explain, {
        {
            "has the loop that its events show",
            job,
            created,
            back_off,
            { cause = "CrashLoop", pod = "j-1", container = "main", exit_code = ABSENT },
        },
        { "or the probe behind it", job, created, back_off, killing, { cause = "ProbeFailed" } },
        {
            "takes no pull for a restart",
            job,
            created,
            told("BackOff", 'Back-off pulling image "app:2"'),
            { cause = "Unknown" },
        },
        { "takes no other Job's pod", job, back_off, { cause = "Unknown" } },
    })

    it("says how to keep the next one, but not if its pods may only be unread", function()
        assert.matches("restartPolicy Never", explain(job, created, deleted).hint)
        assert.not_matches("restartPolicy", explain(job, created).hint)
    end)
end)

describe("a pod that the kubelet ended before it had started", function()
    local job =
        S.object("Job", "j", conditions(holds("Failed", "DeadlineExceeded", "too long", 20)))
    local ended = S.pod("j-1", "Failed", { { name = "main", state = UNSEEN } }, S.owned_by(job))
    local deleted = S.with(ended, S.DELETING)
    local timed_out = S.with(ended, { status = { reason = "DeadlineExceeded" } })
    local function told(reason, message, seconds_ago, container)
        return S.with(
            event(ended, reason, message, seconds_ago, container),
            { involvedObject = { kind = "Pod", name = "j-1" } }
        )
    end
    local mount = told("FailedMount", 'configmap "settings" not found', 60)
    local forgotten = S.with(
        told("FailedMount", 'object "shop"/"settings" not registered', 5),
        { metadata = { uid = "later" } }
    )
    local pull = told("Failed", 'Failed to pull image "app:2": not found', 60, "main")
    local secret = told("Failed", 'Error: secret "database" not found', 60, "main")
    local created = event(job, "SuccessfulCreate", "Created pod: j-1", 90)
    local no_claim = told("FailedScheduling", 'persistentvolumeclaim "data" not found', 60)
    local VOLUME = { cause = "VolumeMount", detail = mount.message, exit_code = ABSENT }
    local DEADLINE = { cause = "DeadlineExceeded" }

    S.each(explain, {
        { "keeps its Job's VolumeMount", job, deleted, mount, VOLUME },
        { "whatever the kubelet says afterwards", job, deleted, mount, forgotten, VOLUME },
        { "and once only its events remain", job, created, mount, S.with(VOLUME, { pod = "j-1" }) },
        {
            "unless it went on to start",
            job,
            created,
            mount,
            told("Started", "", 50, "main"),
            DEADLINE,
        },
        { "or was not this Job's", job, mount, DEADLINE },
        {
            "keeps Unschedulable, and its root",
            job,
            created,
            no_claim,
            {
                cause = "Unschedulable",
                fault = "configuration",
                root = { kind = "PersistentVolumeClaim", namespace = "shop", name = "data" },
            },
        },
        { "unless a node was found", job, created, no_claim, told("Scheduled", "", 50), DEADLINE },
        {
            "keeps ImagePull",
            job,
            deleted,
            pull,
            told("Pulling", "", 30, "main"),
            { cause = "ImagePull", container = "main" },
        },
        { "unless the image came", job, deleted, pull, told("Pulled", "", 30, "main"), DEADLINE },
        {
            "keeps ConfigError at its own deadline",
            timed_out,
            secret,
            told("Pulled", "", 60, "main"),
            { cause = "ConfigError" },
        },
        { "is not blamed for the made-up exit", job, deleted, DEADLINE },
        { "is NodeLost if nobody stopped it", ended, { cause = "NodeLost", exit_code = ABSENT } },
    })

    it("is not said to have restarted", function()
        local status = { name = "main", state = UNSEEN, lastState = UNSEEN, restartCount = 1 }
        local evicted = S.pod("p", "Failed", { status }, { status = { reason = "Evicted" } })
        assert.same({ 0, 1 }, { explain(evicted).restarts, ks.pod(evicted).restarts })
        local container, killed =
            evicted.status.containerStatuses[1], { terminated = { exitCode = 137 } }
        evicted.spec.restartPolicy = "Never"
        local waiting = { waiting = { reason = "ContainerCreating" } }
        for _, states in ipairs({ { waiting, UNSEEN }, { killed, UNSEEN }, { UNSEEN, killed } }) do
            container.state, container.lastState = states[1], states[2]
            assert.equal(0, explain(evicted).restarts)
        end
        container.state, container.lastState = waiting, killed
        assert.equal(1, explain(evicted).restarts)
    end)

    it("keeps the crash that came before", function()
        local pod = S.pod("p", "Failed", { S.after_exit({ name = "main", state = UNSEEN }, 3) })
        S.expect({ cause = "AppError", exit_code = 3, previous_run = true }, explain(pod))
    end)
end)
