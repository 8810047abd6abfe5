-- The answers about inputs/, which the Lua API and the command's JSON must both give.
local contract = require("spec.release.contract")
local objects = require("spec.support.objects")

local ABSENT, INTEGER, TEXT = contract.ABSENT, contract.INTEGER, contract.TEXT
local including, merge = contract.including, objects.merge

local M = {}

M.failed_verdict = {
    kind = "Job",
    namespace = "shop",
    name = "migrate",
    uid = "job-migrate",
    status = "Failed",
    reason = "JobFailed",
    message = TEXT,
    final = true,
    available = ABSENT,
    conditions = { { type = "Stalled", status = "True", reason = "JobFailed", message = TEXT } },
}

M.healthy_verdict = {
    kind = "Deployment",
    namespace = "shop",
    name = "web",
    uid = "deploy-web",
    status = "Current",
    reason = ABSENT,
    message = TEXT,
    final = false,
    available = true,
    conditions = {},
    cause = ABSENT,
}

M.oom = merge(M.failed_verdict, {
    cause = "OOM",
    fault = "workload",
    detail = "out of memory",
    hint = TEXT,
    since = INTEGER,
    pod = "migrate-a",
    container = "main",
    exit_code = 137,
    restarts = 0,
    in_job = true,
    evidence = including({
        { kind = "Job", name = "migrate", reason = "BackoffLimitExceeded", message = TEXT },
        { kind = "Pod", name = "migrate-a", reason = "PodFailed", message = TEXT },
        { kind = "Container", name = "main", reason = "OOMKilled", message = TEXT },
    }),
})

M.image_pull = {
    kind = "Deployment",
    name = "api",
    status = "InProgress",
    reason = "ExtraPods",
    final = false,
    conditions = { { type = "Reconciling", status = "True", reason = "ExtraPods" } },
    cause = "ImagePull",
    fault = "configuration",
    detail = "no such tag",
    since = 1768471080,
    pod = "api-2-a",
    container = "main",
    exit_code = ABSENT,
    evidence = including({
        { kind = "ReplicaSet", name = "api-2" },
        { kind = "Event", reason = "Failed", message = "no such tag" },
    }),
}

M.cronjob = {
    kind = "CronJob",
    name = "nightly",
    status = "Current",
    last_job = { name = "nightly-1", status = "Failed", cause = "AppError", exit_code = 3 },
}

M.rare_diagnosis = {
    kind = "Stack",
    namespace = ABSENT,
    status = "InProgress",
    cause = "CrashLoop",
    pod = "db-0",
    pod_namespace = "shop",
    restarts = 9,
    outdated = true,
    previous_run = true,
    missing = including({ "Event" }),
}

M.oom_pod = {
    kind = "Pod",
    namespace = "shop",
    name = "migrate-a",
    uid = "pod-migrate-a",
    node = "node-1",
    phase = "Failed",
    status = "Failed",
    reason = "PodFailed",
    message = TEXT,
    final = true,
    cause = "OOM",
    fault = "workload",
    detail = "out of memory",
    since = INTEGER,
    container = "main",
    exit_code = 137,
    display = "OOMKilled",
    ready_count = 0,
    container_count = 2,
    restarts = 0,
    ready = false,
    created = 1768470600,
    last_restart = ABSENT,
    owner_kind = "Job",
    owner_name = "migrate",
    owner_uid = "job-migrate",
    labels = ABSENT,
}

M.pods = {
    M.oom_pod,
    { name = "seed-a", status = "Current", final = true, display = "Completed", cause = ABSENT },
    { name = "nightly-1-a", cause = "AppError", exit_code = 3 },
    { name = "web-1-a", status = "Current", final = false, ready = true, ready_count = 2 },
    { name = "api-2-a", status = "InProgress", cause = "ImagePull", display = "ImagePullBackOff" },
    { name = "big", reason = "PodNotScheduled", cause = "Unschedulable", fault = "infrastructure" },
}

M.restarted_pod = { name = "db-0", restarts = 9, last_restart = 1768471140 }

M.tally = {
    total = 6,
    by_status = { Current = 2, Failed = 2, InProgress = 2 },
    by_phase = { Failed = 2, Pending = 2, Running = 1, Succeeded = 1 },
    by_cause = { AppError = 1, ImagePull = 1, OOM = 1, Unschedulable = 1 },
}

local function condition(name, reason, time)
    return {
        type = name,
        status = "True",
        reason = reason,
        message = TEXT,
        lastTransitionTime = time,
    }
end

-- Only Korifi's has no time, which a standard definition demands.
local INITIALIZED = condition("Initialized", "job_created", TEXT)
local KORIFI_INITIALIZED = condition("Initialized", "job_created", ABSENT)

---The task migrate, whose container main was OOMKilled, and whose container upload had an Error.
function M.failed_task(reason)
    return {
        INITIALIZED,
        condition("Started", "job_started", "2026-01-15T09:50:00Z"),
        condition("Failed", reason, "2026-01-15T09:55:00Z"),
    }
end

M.unstarted_task = { INITIALIZED, condition("Succeeded", "job_succeeded", "2026-01-15T09:01:00Z") }
M.unstarted_korifi_task = { KORIFI_INITIALIZED }

M.rollup = {
    status = "Updating",
    service_count = 2,
    services = {
        { name = "web", replicas = 1, ready_replicas = 1, image = "proxy:1", status = "OK" },
        { name = "api", replicas = 2, ready_replicas = 1, image = "api:2", status = "Updating" },
    },
}

-- With the container prefix "main", and Spinnaker's rules.
M.spinnaker_rollup = { status = "OK", services = { { image = "web:1" }, { status = "OK" } } }

-- Under policies/gate.yaml.
M.report = {
    format_version = 1,
    now = contract.NOW_SECONDS,
    total = 7,
    by_status = { Current = 2, Failed = 2, InProgress = 3 },
    by_cause = { AppError = 1, ImagePull = 1, OOM = 1, Suspended = 1, Unschedulable = 1 },
    pods = M.tally,
    missing = including({ "StatefulSet", "DaemonSet" }),
    refused = ABSENT,
    items = {
        merge(M.oom, { action = "fail", affected_pods = 1 }),
        merge(M.cronjob, { action = "retry" }),
        { kind = "Pod", namespace = "lab", name = "big", action = "wait", since = 1768471195 },
        merge(M.image_pull, { action = "wait", affected_pods = 1 }),
        { name = "hold", cause = "Suspended", action = "accept", since = 1768467600 },
        { name = "seed", status = "Current", action = ABSENT },
        M.healthy_verdict,
    },
}

return M
