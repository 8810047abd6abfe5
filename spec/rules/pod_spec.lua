local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, fails, conditions = S.ABSENT, S.holds, S.fails, S.conditions
local waiting, running, exited, looping = S.waiting, S.running, S.exited, S.looping
local NONE = { cause = ABSENT, fault = ABSENT, since = ABSENT, container = ABSENT }

local function summary(phase, statuses, ...)
    return ks.pod(S.pod("p", phase, statuses, ...), { now = S.NOW })
end

local function blames(cause, container, exit_code)
    return { cause = cause, container = container or ABSENT, exit_code = exit_code or ABSENT }
end

local function because(reason, message)
    return { status = { reason = reason, message = message } }
end

describe("a pod's cause", function()
    local killed = { exited("main", 137, "OOMKilled") }

    for reason, row in pairs({
        Evicted = { "Evicted", "infrastructure" },
        DeadlineExceeded = { "DeadlineExceeded", "workload" },
        Preempting = { "Preempted", "infrastructure" },
        NodeLost = { "NodeLost", "infrastructure" },
        NodeShutdown = { "NodeLost", "infrastructure" },
        Shutdown = { "NodeLost", "infrastructure" },
        Terminated = { "NodeLost", "infrastructure" },
        UnexpectedAdmissionError = { "NodeRejected", "infrastructure" },
    }) do
        it(
            ("is %s for the reason %s, whatever its containers say"):format(row[1], reason),
            function()
                local wanted = S.with(blames(row[1]), { fault = row[2], detail = "words" })
                S.expect(wanted, summary("Failed", killed, because(reason, "words")))
                S.expect(NONE, summary("Succeeded", killed, because(reason)))
            end
        )
    end

    for reason, cause in pairs({
        PreemptionByScheduler = "Preempted",
        DeletionByPodGC = "NodeLost",
        DeletionByTaintManager = "NodeLost",
        EvictionByEvictionAPI = "Evicted",
        SomethingNew = "Evicted",
    }) do
        it(("is %s for the disruption %s, once it takes place"):format(cause, reason), function()
            local disrupted = conditions(holds("DisruptionTarget", reason, "words"))
            S.expect({ cause = cause, detail = "words" }, summary("Failed", killed, disrupted))
            S.expect(blames(cause), summary("Running", nil, disrupted, S.DELETING))
            S.expect(NONE, summary("Running", nil, disrupted))
        end)
    end

    for reason, row in pairs({
        InvalidImageName = { "InvalidImage", "configuration" },
        ErrImageNeverPull = { "InvalidImage", "configuration" },
        ErrImagePull = { "ImagePull", "configuration" },
        ImagePullBackOff = { "ImagePull", "configuration" },
        ImageInspectError = { "ImagePull", "configuration" },
        RegistryUnavailable = { "ImagePull", "infrastructure" },
        SignatureValidationFailed = { "ImagePull", "configuration" },
        CreateContainerConfigError = { "ConfigError", "configuration" },
        CreateContainerError = { "StartError", "workload" },
        RunContainerError = { "StartError", "workload" },
        PostStartHookError = { "StartError", "workload" },
        CrashLoopBackOff = { "CrashLoop", "workload" },
    }) do
        it(("is %s while a container waits with %s"):format(row[1], reason), function()
            local status = waiting("main", reason, "words")
            local wanted = S.with(blames(row[1], "main"), { fault = row[2], detail = "words" })
            S.expect(wanted, summary("Pending", { status }))
            local after_oom = summary("Running", { S.after_exit(status, 137, "OOMKilled") })
            assert.equal(row[2] ~= "workload" and row[1] or "OOM", after_oom.cause)
        end)
    end

    local loop = { looping("main", 1) }
    local gated = conditions(fails("PodScheduled", "SchedulingGated"))
    local homeless = conditions(fails("PodScheduled", "Unschedulable", "0/3 nodes", 50))

    S.each(summary, {
        { "is NodeLost in phase Unknown", "Unknown", loop, blames("NodeLost") },
        { "is not NodeRejected before it fails", "Pending", {}, because("OutOfcpu"), NONE },
        { "is none while it is being deleted", "Running", loop, S.DELETING, NONE },
        {
            "is none while it is ready",
            "Running",
            { running("main") },
            conditions(holds("Ready")),
            NONE,
        },
        { "is none while it starts", "Pending", { waiting("main", "ContainerCreating") }, NONE },
        {
            "is Suspended behind a gate",
            "Pending",
            {},
            gated,
            { cause = "Suspended", fault = "configuration" },
        },
        {
            "is Unknown if nothing says why it failed",
            "Failed",
            {},
            { cause = "Unknown", fault = "unknown" },
        },
        {
            "is the workload's fault if it was evicted for its own limit",
            "Failed",
            {},
            because("Evicted", "Container main exceeded its local ephemeral storage limit"),
            { fault = "workload" },
        },
        {
            "is the node's fault if `limit` comes before `exceed`",
            "Failed",
            {},
            because("Evicted", "The node is at its limit; usage exceeds the request"),
            { fault = "infrastructure" },
        },
        {
            "dates from scheduling when there is no Ready condition",
            "Pending",
            {},
            homeless,
            {
                cause = "Unschedulable",
                fault = "infrastructure",
                detail = "0/3 nodes",
                since = S.NOW - 50,
            },
        },
        {
            "dates from creation when there is no condition",
            "Running",
            loop,
            { since = S.NOW - 3600 },
        },
    })

    describe("from an exit", function()
        local died, ready = { exited("main", 2) }, S.with(loop[1], { ready = true })
        local on_failure = { spec = { restartPolicy = "OnFailure" } }
        S.each(summary, {
            {
                "is CrashLoop if it will restart",
                "Running",
                died,
                on_failure,
                blames("CrashLoop", "main", 2),
            },
            {
                "is AppError if it will not",
                "Running",
                died,
                S.NEVER_RESTARTED,
                blames("AppError", "main", 2),
            },
            {
                "is AppError in a finished pod",
                "Failed",
                died,
                on_failure,
                blames("AppError", "main", 2),
            },
            {
                "is not OOM for a bare 137",
                "Failed",
                { exited("main", 137) },
                blames("AppError", "main", 137),
            },
            {
                "is StartError behind a back-off",
                "Running",
                { looping("main", 127, "ContainerCannotRun") },
                blames("StartError", "main", 127),
            },
            {
                "is CrashLoop for a loop of clean exits",
                "Running",
                { looping("main", 0) },
                blames("CrashLoop", "main", 0),
            },
            {
                "stands 29 s into the next run",
                "Running",
                { S.after_exit(running("main", 29), 1) },
                blames("CrashLoop", "main", 1),
            },
            {
                "is forgiven after 30 s",
                "Running",
                { S.with(S.after_exit(running("main", 30), 1), { restartCount = 1 }) },
                NONE,
            },
            { "is none for a ready container", "Running", { ready }, NONE },
            {
                "is none after a clean end",
                "Running",
                { S.after_exit(exited("main", 0), 1) },
                NONE,
            },
        })
    end)

    describe("among containers", function()
        local early, late = exited("early", 1, nil, 200), exited("late", 2, nil, 100)
        local pulling, unborn = waiting("pull", "ErrImagePull"), waiting("main", "PodInitializing")
        local sidecar = S.init(exited("sidecar", 143))
        S.each(summary, {
            { "is the earliest exit", "Failed", { late, early }, blames("AppError", "early", 1) },
            { "is an OOM before that", "Failed", { early, killed[1] }, blames("OOM", "main", 137) },
            { "is an exit before a wait", "Running", { pulling, late }, { container = "late" } },
            {
                "is otherwise the first",
                "Failed",
                { exited("b", 1), exited("a", 1) },
                { container = "b" },
            },
            {
                "is the first init container",
                "Failed",
                killed,
                S.init(late, early),
                { container = "late" },
            },
            {
                "is a regular one before a sidecar",
                "Running",
                loop,
                sidecar,
                { container = "main" },
            },
            {
                "is a sidecar that restarts under any policy",
                "Running",
                { running("main") },
                sidecar,
                S.NEVER_RESTARTED,
                blames("CrashLoop", "sidecar", 143),
            },
            {
                "is no sidecar at shutdown",
                "Failed",
                { exited("main", 0) },
                sidecar,
                blames("Unknown"),
            },
            {
                "is a sidecar if nothing else ran",
                "Failed",
                { unborn },
                sidecar,
                { container = "sidecar" },
            },
        })
    end)
end)

describe("a pod's summary", function()
    it("names the controller, and no other owner", function()
        local pod =
            S.pod("p", "Running", nil, S.owned_by(S.object("Job", "a"), S.object("Job", "b")))
        S.expect({ owner_kind = "Job", owner_name = "a", owner_uid = "Job-a" }, ks.pod(pod))
        pod.metadata.ownerReferences[1].controller = false
        S.expect({ owner_kind = ABSENT, owner_name = ABSENT, owner_uid = ABSENT }, ks.pod(pod))
    end)
end)
