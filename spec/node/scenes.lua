-- Workloads that go wrong on a real node, and what the product must say of each. A scene has:
--   workload     from workloads.lua
--   after, act   once the moment `after` has come, act(run) changes something; optional
--   moment       when the outcome shows, from moments.lua
--   expect       fields of the diagnosis; `hint` and `detail` are patterns, and false means absent
--   wait_expect  what a wait that saw the pods before they were deleted says instead
--   fail_on      the cause on which a wait must fail, having never said ok
--   logs         a pattern for the blamed container's output
--   tags         #smoke for the few that CI runs, and #slow for one that takes minutes to ripen
-- The expectations are model-labelled.
local json = require("spec.support.json")
local machine = require("spec.support.node.machine")
local moments = require("spec.node.moments")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local shell, job, deployment = workloads.shell, workloads.job, workloads.deployment
local all, event, waiting, restarted =
    moments.all, moments.event, moments.waiting, moments.restarted
local FOREVER, FAILED = workloads.FOREVER, moments.condition("Failed")

local HOG = "tail /dev/zero"
local SMALL_MEMORY = { resources = { limits = { memory = "32Mi" } } }
local SMALL_DISK = { emptyDir = { sizeLimit = "5Mi" } }
local FILL_DISK = "dd if=/dev/zero of=/data/x bs=1M count=30; "
local UNTIL_STOPPED = "trap 'exit 0' TERM; sleep 99999 & wait"
local NO_CONFIG_MAP = workloads.with_volume(FOREVER, { configMap = { name = "settings" } })
local NO_SECRET = { shell(FOREVER, { envFrom = { { secretRef = { name = "database" } } } }) }
local WRONG_TAG = { shell(FOREVER, { image = "registry.test/box:2" }) }
local BAD_HOOK = { lifecycle = { postStart = { exec = { command = { "false" } } } } }
local CLOSED_PORT = { tcpSocket = { port = 80 }, periodSeconds = 3, failureThreshold = 2 }
local INDEXED = { completionMode = "Indexed", backoffLimitPerIndex = 0, backoffLimit = 9 }

local function failed(cause, fields)
    return objects.merge({ status = "Failed", cause = cause }, fields)
end

local function stuck(cause, fields)
    return objects.merge({ status = "InProgress", cause = cause }, fields)
end

-- Setting a deadline late makes a scene independent of the node's speed.
local function end_time_of_workload(run)
    run.plane:patch(run.workload, { spec = { activeDeadlineSeconds = 1 } })
end

local function end_time_of_pod(run)
    run.plane:patch(run:list("Pod")[1], { spec = { activeDeadlineSeconds = 1 } })
end

local function evict_running_pods(run)
    for _, pod in ipairs(run:list("Pod")) do
        local eviction = { apiVersion = "policy/v1", kind = "Eviction", metadata = pod.metadata }
        if pod.status.phase == "Running" then
            run.plane:call("POST", run.plane:path(pod) .. "/eviction", eviction)
        end
    end
end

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
    workload = job({ shell(FOREVER, BAD_HOOK) }),
    moment = all(FAILED, event("FailedPostStartHook")),
    expect = failed("StartError"),
}
S["job-liveness"] = {
    workload = job({ shell(FOREVER, { livenessProbe = CLOSED_PORT }) }),
    moment = all(FAILED, event("Unhealthy")),
    expect = failed("ProbeFailed"),
}
S["job-on-failure"] = {
    workload = job({ shell("exit 4"), restartPolicy = "OnFailure" }, { backoffLimit = 1 }),
    moment = all(FAILED, moments.no_pods),
    expect = failed("Unknown"),
    wait_expect = failed("CrashLoop", { exit_code = 4 }),
}
S["job-fills-disk"] = {
    workload = job(workloads.with_volume(FILL_DISK .. FOREVER, SMALL_DISK)),
    moment = FAILED,
    expect = failed("Evicted", { fault = "workload", restarts = 0 }),
}
S["job-deadline"] = {
    workload = job({ shell(FOREVER) }),
    after = all(moments.pod_ready, event("Started")),
    act = end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("DeadlineExceeded"),
}
S["job-deadline-no-config"] = {
    tags = "#smoke",
    workload = job(NO_CONFIG_MAP),
    after = event("FailedMount"),
    act = end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("VolumeMount", { detail = '"settings" not found' }),
}
S["job-deadline-wrong-tag"] = {
    workload = job(WRONG_TAG),
    after = all(event("Failed"), waiting("ImagePullBackOff")),
    act = end_time_of_workload,
    moment = all(FAILED, moments.no_pods),
    expect = failed("ImagePull", { container = "main" }),
}
S["pod-deadline-no-secret"] = {
    workload = job(NO_SECRET),
    after = event("Failed"),
    act = end_time_of_pod,
    moment = FAILED,
    expect = failed("ConfigError", { detail = '"database" not found', exit_code = false }),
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
    act = evict_running_pods,
    moment = FAILED,
    expect = failed("AppError", { fault = "workload", failed_indexes = "0,1" }),
}
S["job-proxy-stays"] = {
    workload = job({ shell("true"), shell(FOREVER, { name = "proxy" }) }),
    moment = all(restarted(0, "terminated"), restarted(0, "running")),
    expect = stuck(false),
}

S["evicted-exits-zero"] = {
    workload = workloads.pod(workloads.with_volume(FILL_DISK .. UNTIL_STOPPED, SMALL_DISK)),
    moment = all(moments.pod_ended, event("Evicted")),
    expect = failed("Evicted", { fault = "workload" }),
}
S["drained-exits-zero"] = {
    workload = objects.merge(
        workloads.pod({ shell(UNTIL_STOPPED), terminationGracePeriodSeconds = 30 }),
        { metadata = { finalizers = { "example.com/keep" } } }
    ),
    after = moments.pod_ready,
    act = evict_running_pods,
    moment = moments.pod_ended,
    expect = { status = "Terminating", cause = "Evicted" },
}
S["container-never-restarts"] = {
    workload = workloads.pod({
        shell("exit 1", { restartPolicy = "Never" }),
        shell(FOREVER, { name = "proxy" }),
        restartPolicy = "Always",
    }),
    moment = all(restarted(0, "terminated"), restarted(0, "running")),
    expect = stuck("AppError"),
}
S["container-restart-rule"] = {
    workload = workloads.pod({
        shell("exit 42", {
            restartPolicy = "Never",
            restartPolicyRules = {
                { action = "Restart", exitCodes = { operator = "In", values = { 42 } } },
            },
        }),
    }),
    moment = restarted(1, "terminated"),
    expect = { cause = "CrashLoop", exit_code = 42 },
}
S["sidecar-startup-probe"] = {
    workload = workloads.pod({
        shell(FOREVER),
        initContainers = {
            shell(FOREVER, {
                name = "proxy",
                restartPolicy = "Always",
                startupProbe = objects.merge(CLOSED_PORT, { failureThreshold = 999 }),
            }),
        },
    }),
    moment = all(
        event("Unhealthy"),
        moments.pod(function(pod)
            return pod.status.initContainerStatuses[1].state.running
        end)
    ),
    expect = stuck("ProbeFailed", { container = "proxy" }),
}
S["resize-infeasible"] = {
    workload = workloads.pod({ shell(FOREVER, { resources = { requests = { memory = "8Mi" } } }) }),
    after = moments.pod_ready,
    act = function(run)
        local pod = run.plane:get(run.workload)
        pod.spec.containers[1].resources.requests.memory = "64Gi"
        run.plane:call("PATCH", run.plane:path(pod) .. "/resize", { spec = pod.spec })
    end,
    moment = moments.condition("PodResizePending"),
    expect = stuck("Unschedulable", { hint = "new size" }),
}

local STATIC_POD = workloads.pod(
    workloads.with_volume(FOREVER, { hostPath = { path = "/absent", type = "Directory" } })
)
STATIC_POD.metadata.name, STATIC_POD.metadata.namespace = "static", "$(NAMESPACE)"
local writer = workloads.with_volume(
    ("echo '%s' >/data/pod.json; trap 'rm /data/pod.json; exit' TERM; sleep 99999 & wait"):format(
        (json.encode(STATIC_POD):gsub("\\/", "/"))
    ),
    { hostPath = { path = "/etc/static-pods" } }
)
writer[1].env =
    { { name = "NAMESPACE", valueFrom = { fieldRef = { fieldPath = "metadata.namespace" } } } }
S["static-pod"] = {
    workload = workloads.pod(writer),
    target = "pod/static-" .. machine.NAME,
    moment = all(
        event("FailedMount"),
        moments.pod(function(pod)
            return pod.metadata.name ~= "app" and pod.status.containerStatuses
        end)
    ),
    expect = stuck("VolumeMount", { detail = "/absent" }),
}

S["healthy"] = {
    tags = "#smoke",
    workload = deployment({ shell(FOREVER) }),
    moment = moments.counted("availableReplicas", 1),
    expect = { status = "Current", cause = false },
}
S["crash-at-once"] = {
    tags = "#smoke",
    workload = deployment({ shell("echo 'panic: no DATABASE_URL' >&2; exit 2") }),
    moment = restarted(2, "terminated"),
    expect = stuck("CrashLoop", { exit_code = 2 }),
    fail_on = "CrashLoop",
    logs = "panic: no DATABASE_URL",
}
S["ready-between-crashes"] = {
    tags = "#slow",
    workload = deployment({ shell("sleep 20; exit 1") }),
    moment = all(restarted(2, "running"), moments.counted("availableReplicas", 1)),
    expect = stuck("CrashLoop", { reason = "PodRestarting", exit_code = 1 }),
}
S["exits-zero"] = {
    workload = deployment({ shell("true") }),
    moment = restarted(2, "terminated"),
    expect = stuck("CrashLoop", { exit_code = 0, hint = "must keep running" }),
    fail_on = "CrashLoop",
}
S["post-start"] = {
    tags = "#smoke",
    workload = deployment({ shell(FOREVER, BAD_HOOK) }),
    moment = all(restarted(1, "waiting"), event("FailedPostStartHook")),
    expect = stuck("StartError"),
}
S["liveness-after-events-are-dropped"] = {
    tags = "#slow",
    workload = deployment({ shell(FOREVER, { livenessProbe = CLOSED_PORT }) }),
    moment = restarted(7, "waiting"),
    expect = stuck("ProbeFailed"),
}
S["liveness-exits-zero"] = {
    tags = "#slow",
    workload = deployment({ shell(UNTIL_STOPPED, { livenessProbe = CLOSED_PORT }) }),
    moment = restarted(7, "waiting"),
    expect = stuck("ProbeFailed", { exit_code = 0 }),
}
S["readiness"] = {
    workload = deployment({ shell(FOREVER, { readinessProbe = CLOSED_PORT }) }),
    moment = all(event("Unhealthy"), restarted(0, "running")),
    expect = stuck("ProbeFailed", { detail = "Readiness probe failed" }),
}
S["wrong-tag"] = {
    workload = deployment(WRONG_TAG),
    moment = waiting("ImagePullBackOff"),
    expect = stuck("ImagePull", { hint = "box:2" }),
}
S["no-secret"] = {
    workload = deployment(NO_SECRET),
    moment = waiting("CreateContainerConfigError"),
    expect = stuck("ConfigError", { detail = '"database" not found' }),
}
S["no-config-map"] = {
    workload = deployment(NO_CONFIG_MAP),
    moment = event("FailedMount"),
    expect = stuck("VolumeMount", { detail = '"settings" not found' }),
}
S["runs-as-root"] = {
    workload = deployment({ shell(FOREVER, { securityContext = { runAsNonRoot = true } }) }),
    moment = waiting("CreateContainerConfigError"),
    expect = stuck("ConfigError", { detail = "runAsNonRoot" }),
}
S["too-big"] = {
    workload = deployment({ shell(FOREVER, { resources = { limits = { memory = "64Gi" } } }) }),
    moment = event("FailedScheduling"),
    expect = { cause = "Unschedulable", detail = "Insufficient memory" },
}
S["rollback-trap"] = {
    workload = workloads.statefulset(WRONG_TAG),
    after = waiting("ImagePullBackOff"),
    act = function(run)
        local template = workloads.statefulset({ shell(FOREVER) }).spec.template
        run.plane:patch(run.workload, { spec = { template = template } })
    end,
    moment = moments.counted("observedGeneration", 2),
    expect = stuck("ImagePull", { outdated = true, hint = "Delete pod app%-0" }),
}

return S
