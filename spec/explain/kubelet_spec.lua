local S = require("spec.rules.samples")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")
local spelling = require("spec.support.spelling")

local ABSENT, holds, conditions, event, explain =
    S.ABSENT, S.holds, S.conditions, S.event, S.explain
local NONE = { cause = ABSENT }
local UNSEEN = { terminated = { exitCode = 137, reason = "ContainerStatusUnknown" } }

local function repeated(times, warning_or_type)
    return { count = times, type = warning_or_type }
end

local function main_with(fields)
    return { spec = { containers = { S.with({ name = "main" }, fields) } } }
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
    local PROBED = main_with({ livenessProbe = { periodSeconds = 5 } })
    local HOOKED = main_with({ lifecycle = { postStart = { sleep = { seconds = 1 } } } })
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
        for _, states in ipairs({ { killed, UNSEEN }, { UNSEEN, killed } }) do
            container.state, container.lastState = states[1], states[2]
            assert.equal(0, explain(evicted).restarts)
        end
    end)

    it("keeps the crash that came before", function()
        local pod = S.pod("p", "Failed", { S.after_exit({ name = "main", state = UNSEEN }, 3) })
        S.expect({ cause = "AppError", exit_code = 3, previous_run = true }, explain(pod))
    end)
end)

describe("a pod that only looks well", function()
    local READY = conditions(holds("Ready"))
    ---Its last run lasted 20 s.
    local function restarted(times, running_for, ...)
        local status = S.after_exit(S.running("main", running_for), ...)
        return S.pod(
            "p",
            "Running",
            { S.with(status, { ready = true, restartCount = times }) },
            READY
        )
    end
    local long_run = restarted(5, 5, 1)
    long_run.status.containerStatuses[1].lastState.terminated.startedAt = S.ago(220)
    local function succeeded(...)
        return S.pod("p", "Succeeded", { S.exited("main", 0) }, ...)
    end
    local function disrupted(reason)
        return succeeded(conditions(holds("DisruptionTarget", reason)))
    end
    local ALWAYS = { spec = { restartPolicy = "Always" } }
    local function exits_zero(times)
        return S.pod(
            "p",
            "Running",
            { S.with(S.exited("main", 0), { restartCount = times }) },
            ALWAYS
        )
    end
    local function resize(reason)
        return S.pod(
            "p",
            "Running",
            nil,
            conditions(holds("Ready"), holds("PodResizePending", reason))
        )
    end
    local WELL = { status = "Current", cause = ABSENT }
    local function stopped(cause)
        return { status = "Failed", reason = "PodStopped", final = true, cause = cause }
    end

    local rows = {
        {
            "is in a loop until it outlasts its last run by 30 s",
            restarted(2, 49, 1),
            { status = "InProgress", cause = "CrashLoop" },
        },
        {
            "has that exit's cause",
            restarted(2, 5, 137, "OOMKilled"),
            { status = "InProgress", cause = "OOM" },
        },
        { "is well after that", restarted(2, 50, 1), WELL },
        { "is well after one restart", restarted(1, 5, 1), WELL },
        { "is well after a run of 2 minutes", long_run, WELL },
        {
            "is well after a restart of all containers",
            restarted(3, 5, 137, "RestartingAllContainers"),
            WELL,
        },
        { "was stopped by a drain", disrupted("EvictionByEvictionAPI"), stopped("Evicted") },
        { "was stopped by preemption", disrupted("PreemptionByScheduler"), stopped("Preempted") },
        { "was stopped if it was to run for ever", succeeded(ALWAYS), stopped("Unknown") },
        {
            "but not if its container was to run once",
            succeeded(ALWAYS, main_with({ restartPolicy = "Never" })),
            WELL,
        },
        { "has no cause when a rollout removes it", succeeded(ALWAYS, S.DELETING), NONE },
        { "loops on exit 0", exits_zero(1), { cause = "CrashLoop", exit_code = 0 } },
        { "but not on the first", exits_zero(0), NONE },
        {
            "cannot be resized",
            resize("Infeasible"),
            { status = "InProgress", cause = "Unschedulable" },
        },
        { "may yet be resized", resize("Deferred"), WELL },
    }
    S.each(explain, rows)

    it("is judged the same in a list", function()
        for _, row in ipairs(rows) do
            S.expect(row[3], ks.scan(spelling.json({ row[2] }), { now = S.NOW })[1])
        end
    end)

    it("is Current to kstatus", function()
        for _, pod in ipairs({ restarted(2, 5, 1), disrupted("Drain"), resize("Infeasible") }) do
            assert.equal("Current", ks.status(pod, { compat = "kstatus", now = S.NOW }).status)
        end
    end)

    it("was stopped if only an event says so", function()
        S.expect(
            stopped("Evicted"),
            explain(succeeded(), event(succeeded(), "Evicted", "low on memory"))
        )
    end)

    for _, kind in ipairs({ "StatefulSet", "ReplicaSet" }) do
        it("holds back its " .. kind, function()
            local counts = { replicas = 1, readyReplicas = 1, availableReplicas = 1 }
            counts.currentReplicas, counts.fullyLabeledReplicas = 1, 1
            local set = S.object(kind, "s", { status = counts })
            local looping = { status = "InProgress", cause = "CrashLoop", pod = "p" }
            S.expect(looping, explain(set, S.with(restarted(2, 5, 1), S.owned_by(set))))
            S.expect(WELL, explain(set, S.with(restarted(2, 50, 1), S.owned_by(set))))
        end)
    end
end)

describe("a container's own restart policy", function()
    local function rule(operator, ...)
        local codes = { operator = operator, values = { ... } }
        return {
            restartPolicy = "Never",
            restartPolicyRules = { { action = "Restart", exitCodes = codes } },
        }
    end

    for title, case in pairs({
        ["Never overrides Always"] = { "Always", { restartPolicy = "Never" }, "AppError" },
        ["OnFailure overrides Never"] = { "Never", { restartPolicy = "OnFailure" }, "CrashLoop" },
        ["In restarts on its codes"] = { "Never", rule("In", 7, 42), "CrashLoop" },
        ["In restarts on no other"] = { "Always", rule("In", 7), "AppError" },
        ["NotIn spares its codes"] = { "Never", rule("NotIn", 42), "AppError" },
        ["NotIn restarts on any other"] = { "Never", rule("NotIn", 0), "CrashLoop" },
    }) do
        it(title .. ", however the pod is read", function()
            local policy = { spec = { restartPolicy = case[1] } }
            local pod = S.pod("p", "Running", { S.exited("main", 42) }, policy, main_with(case[2]))
            assert.equal(case[3], explain(pod).cause)
            assert.equal(case[3], ks.pod(pod).cause)
            assert.equal(case[3], ks.scan(spelling.json({ pod }))[1].cause)
            assert.equal(case[3], ks.scan(protobuf.pod_list({ pod }))[1].cause)
        end)
    end

    it("blames nobody for a restart of all containers", function()
        local status = S.after_exit(
            S.waiting("main", "RestartingAllContainers"),
            137,
            "RestartingAllContainers"
        )
        S.expect(NONE, explain(S.pod("p", "Running", { status })))
    end)
end)

describe("an Indexed Job that failed", function()
    local function job_with(indexes)
        return S.object(
            "Job",
            "j",
            conditions(holds("Failed", "FailedIndexes")),
            { status = indexes }
        )
    end
    local job = job_with({ failedIndexes = "0,2-4" })
    local function pod(index, seconds_ago, ...)
        local annotations = { ["batch.kubernetes.io/job-completion-index"] = tostring(index) }
        return S.failed_pod(
            "j-" .. index,
            job,
            1,
            seconds_ago,
            { metadata = { annotations = annotations } },
            ...
        )
    end
    local EVICTED = { status = { reason = "Evicted" } }

    S.each(explain, {
        {
            "blames only a failed index",
            job,
            pod(3, 90),
            pod(1, 10),
            pod(5, 10),
            { pod = "j-3", failed_indexes = "0,2-4" },
        },
        {
            "puts a bug before a later eviction",
            job,
            pod(0, 90),
            pod(4, 10, EVICTED),
            { cause = "AppError" },
        },
        {
            "but not another index's bug",
            job,
            pod(1, 10),
            pod(4, 90, EVICTED),
            { cause = "Evicted" },
        },
        {
            "passes over an index that went on to succeed",
            job_with({ completedIndexes = "1" }),
            pod(0, 90),
            pod(1, 10),
            { pod = "j-0" },
        },
    })
end)

describe("an unready pod of an abandoned revision", function()
    local set = S.object(
        "StatefulSet",
        "db",
        { status = { currentRevision = "good", updateRevision = "good" } }
    )
    local function hint_for(changes, make_pod, hash)
        local pod = make_pod("db-0", set, S.labelled({ ["controller-revision-hash"] = hash }))
        return explain(S.with(set, changes), pod).hint or ""
    end

    it("is to be deleted, with a cause or without", function()
        assert.matches("^Delete pod db%-0", hint_for(nil, S.pulling_pod, "bad"))
        assert.matches("^Delete pod db%-0", hint_for(nil, S.starting_pod, "bad"))
    end)

    it("is not if the controller will replace it, or means to keep it", function()
        local parallel = { spec = { podManagementPolicy = "Parallel" } }
        local partition = {
            spec = { updateStrategy = { rollingUpdate = { partition = 1 } } },
            status = { updateRevision = "next" },
        }
        assert.matches("^Check that", hint_for(parallel, S.pulling_pod, "bad"))
        assert.matches("^Check that", hint_for(partition, S.pulling_pod, "good"))
        assert.matches("^Check that", hint_for(nil, S.pulling_pod, "good"))
    end)
end)
