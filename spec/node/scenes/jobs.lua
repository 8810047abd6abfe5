-- Jobs, and the ways in which they end.
local acts = require("spec.node.acts")
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local moments = require("spec.node.moments")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local shell, job, FOREVER = workloads.shell, workloads.job, workloads.FOREVER
local all, event, waiting = moments.all, moments.event, moments.waiting
local restarted, FAILED = moments.restarted, moments.condition("Failed")
local failed, stuck, named = expectation.failed, expectation.stuck, expectation.named

local HOG = "tail /dev/zero"
local SMALL_MEMORY = { resources = { limits = { memory = "32Mi" } } }
local INDEXED = { completionMode = "Indexed", backoffLimitPerIndex = 0, backoffLimit = 9 }

local S = {}

S["job-ok"] = {
    workload = job({ shell("echo done") }),
    moment = moments.condition("Complete"),
    expect = { status = "Current", cause = false },
}
S["job-exit"] = {
    tags = "#smoke",
    workload = job({ shell("echo 'relation users exists' >&2; exit 3") }),
    moment = FAILED,
    expect = failed("AppError", { exit_code = 3, container = "main" }),
    logs = "relation users exists",
}
S["job-oom"] = {
    workload = job({ shell("sleep 2; exec " .. HOG, SMALL_MEMORY) }),
    moment = FAILED,
    expect = failed("OOM", { hint = "32Mi" }),
}
S["job-no-command"] = {
    workload = job({ shell("", { command = { "/migrate" } }) }),
    moment = FAILED,
    expect = failed("StartError", { detail = "no such file" }),
}
S["job-init-fails"] = {
    workload = job({ shell("true"), initContainers = { shell("exit 7", { name = "prepare" }) } }),
    moment = FAILED,
    expect = failed("AppError", { exit_code = 7, container = "prepare" }),
}
S["job-post-start"] = {
    workload = job({ shell(FOREVER, flaws.BAD_HOOK) }),
    moment = all(FAILED, event("FailedPostStartHook")),
    expect = failed("StartError"),
}
S["job-liveness"] = {
    workload = job({ shell(FOREVER, { livenessProbe = flaws.CLOSED_PORT }) }),
    moment = all(FAILED, event("Unhealthy")),
    expect = failed("ProbeFailed"),
}
S["job-on-failure"] = {
    workload = job({ shell("exit 4"), restartPolicy = "OnFailure" }, { backoffLimit = 1 }),
    moment = all(FAILED, moments.no_pods),
    -- The Job may give up before the kubelet has reported a back-off, which would name the cause.
    expect = { status = "Failed", hint = "restartPolicy Never" },
    wait_expect = failed("CrashLoop", { exit_code = 4 }),
}
S["job-fills-disk"] = {
    workload = job(workloads.with_volume(flaws.FILL_DISK .. FOREVER, flaws.SMALL_DISK)),
    moment = FAILED,
    expect = failed("Evicted", { fault = "workload", restarts = 0 }),
}
S["job-evicted-exits-zero"] = {
    -- Only a pod that has ended by the time that the Job's controller looks counts as a success.
    workload = job(
        { shell(flaws.UNTIL_STOPPED), terminationGracePeriodSeconds = 60 },
        { podReplacementPolicy = "Failed" }
    ),
    after = all(moments.pod_ready, event("Started")),
    act = acts.evict_running_pods,
    moment = all(moments.condition("Complete"), moments.no_pods),
    expect = failed("Evicted", { reason = "PodStopped", fault = "infrastructure" }),
}
S["job-deadline"] = {
    workload = job({ shell(FOREVER) }),
    after = all(moments.pod_ready, event("Started")),
    act = acts.end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("DeadlineExceeded"),
}
S["job-deadline-no-config"] = {
    tags = "#smoke",
    workload = job(flaws.NO_CONFIG_MAP),
    after = event("FailedMount"),
    act = acts.end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("VolumeMount", {
        detail = '"settings" not found',
        root = named("ConfigMap", "job-deadline-no-config", "settings"),
    }),
}
S["job-deadline-wrong-tag"] = {
    workload = job(flaws.WRONG_TAG),
    after = all(event("Failed"), waiting("ImagePullBackOff")),
    act = acts.end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("ImagePull", { container = "main", hint = "Correct the tag" }),
}
S["pod-deadline-no-secret"] = {
    workload = job(flaws.NO_SECRET),
    after = event("Failed"),
    act = acts.end_time_of_pod,
    moment = FAILED,
    expect = failed("ConfigError", {
        detail = '"database" not found',
        exit_code = false,
        root = named("Secret", "pod-deadline-no-secret", "database"),
    }),
}
S["job-indexed"] = {
    workload = job(
        { shell("exit $((JOB_COMPLETION_INDEX == 1 ? 9 : 0))") },
        objects.merge(INDEXED, { completions = 3, parallelism = 1 })
    ),
    moment = FAILED,
    expect = failed("AppError", { exit_code = 9, failed_indexes = "1" }),
}
S["job-indexed-bug-and-eviction"] = {
    workload = job(
        { shell("[ $JOB_COMPLETION_INDEX = 0 ] && exit 9; " .. FOREVER) },
        objects.merge(INDEXED, { completions = 2, parallelism = 2 })
    ),
    after = all(moments.counted("failed", 1), moments.counted("ready", 1)),
    act = acts.evict_running_pods,
    moment = FAILED,
    expect = failed("AppError", { fault = "workload", failed_indexes = "0,1" }),
}
S["job-proxy-stays"] = {
    workload = job({ shell("true"), shell(FOREVER, { name = "proxy" }) }),
    moment = all(restarted(0, "terminated"), restarted(0, "running")),
    expect = stuck(false, {
        waiting_on = "container proxy .* to exit, now that container main has",
        hint = "make it a sidecar",
    }),
}

return S
