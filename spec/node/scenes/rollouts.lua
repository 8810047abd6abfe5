-- Workloads whose pods must come up and stay up.
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local moments = require("spec.node.moments")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local shell, deployment, FOREVER = workloads.shell, workloads.deployment, workloads.FOREVER
local all, event, waiting = moments.all, moments.event, moments.waiting
local restarted, stuck = moments.restarted, expectation.stuck

local S = {}

S["healthy"] = {
    tags = "#smoke",
    workload = deployment({ shell(FOREVER) }),
    moment = moments.counted("availableReplicas", 1),
    expect = { status = "Current", cause = false, warnings = false },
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
    workload = deployment({ shell(FOREVER, flaws.BAD_HOOK) }),
    moment = all(restarted(1, "waiting"), event("FailedPostStartHook")),
    expect = stuck("StartError"),
}
S["liveness-after-events-are-dropped"] = {
    tags = "#slow",
    workload = deployment({ shell(FOREVER, { livenessProbe = flaws.CLOSED_PORT }) }),
    moment = restarted(7, "waiting"),
    expect = stuck("ProbeFailed"),
}
S["liveness-exits-zero"] = {
    tags = "#slow",
    workload = deployment({ shell(flaws.UNTIL_STOPPED, { livenessProbe = flaws.CLOSED_PORT }) }),
    moment = restarted(7, "waiting"),
    expect = stuck("ProbeFailed", { exit_code = 0 }),
}
-- It is ready at once, so only the wait for its liveness probe keeps the gate from passing.
S["liveness-wrong-port"] = {
    workload = deployment({
        shell(flaws.LISTEN, {
            readinessProbe = flaws.OPEN_PORT,
            livenessProbe = {
                tcpSocket = { port = 9090 },
                initialDelaySeconds = 10,
                periodSeconds = 3,
            },
        }),
    }),
    moment = all(restarted(2, "running"), moments.counted("availableReplicas", 1)),
    expect = stuck("ProbeFailed", { container = "main" }),
    fail_on = "ProbeFailed",
    wait_expect = stuck("ProbeFailed", { detail = "9090" }),
}
S["liveness-passes"] = {
    workload = deployment({
        shell(flaws.LISTEN, {
            readinessProbe = flaws.OPEN_PORT,
            livenessProbe = {
                exec = { command = { "true" } },
                periodSeconds = 3,
                timeoutSeconds = 10,
            },
        }),
    }),
    moment = moments.counted("availableReplicas", 1),
    expect = { status = "Current", cause = false, warnings = false },
}
S["readiness"] = {
    workload = deployment({ shell(FOREVER, { readinessProbe = flaws.CLOSED_PORT }) }),
    moment = all(event("Unhealthy"), restarted(0, "running")),
    expect = stuck("ProbeFailed", { detail = "Readiness probe failed" }),
}
S["wrong-tag"] = {
    workload = deployment(flaws.WRONG_TAG),
    moment = waiting("ImagePullBackOff"),
    expect = stuck("ImagePull", { hint = "box:2" }),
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
local A_MINUTE_OLD = moments.a_minute_after("Pod", function(pod)
    return pod.metadata.creationTimestamp
end)
S["never-fits"] = {
    tags = "#slow",
    workload = deployment({ shell(FOREVER, { resources = { requests = { cpu = "64" } } }) }),
    moment = A_MINUTE_OLD,
    expect = stuck(
        "Unschedulable",
        { fault = "configuration", hint = "Lower the pod's request for cpu" }
    ),
}

local function with_device(source)
    return deployment({
        shell(FOREVER),
        resourceClaims = { objects.merge({ name = "gpu" }, source) },
    })
end
S["no-device-claim"] = {
    tags = "#slow",
    workload = with_device({ resourceClaimName = "gpu" }),
    moment = A_MINUTE_OLD,
    expect = stuck("Unschedulable", {
        fault = "configuration",
        root = expectation.named("ResourceClaim", "no-device-claim", "gpu"),
    }),
}
S["no-device-template"] = {
    workload = with_device({ resourceClaimTemplateName = "gpus" }),
    moment = event("FailedResourceClaimCreation"),
    expect = stuck("Unschedulable", {
        fault = "configuration",
        root = expectation.named("ResourceClaimTemplate", "no-device-template", "gpus"),
    }),
}
S["no-scheduler"] = {
    tags = "#slow",
    workload = deployment({ shell(FOREVER), schedulerName = "absent" }),
    moment = A_MINUTE_OLD,
    expect = stuck("Unschedulable", { fault = "configuration", hint = "scheduler absent" }),
    fail_on = "Unschedulable",
}
S["no-node-matches"] = {
    workload = workloads.daemonset({ shell(FOREVER), nodeSelector = { disk = "tape" } }),
    moment = moments.counted("observedGeneration", 1),
    expect = expectation.doubted("NoPodsWanted", "No node matches"),
}
S["init-hangs"] = {
    workload = deployment({
        shell(FOREVER),
        initContainers = { shell(FOREVER, { name = "prepare" }) },
    }),
    moment = moments.init_running,
    expect = stuck(false, { waiting_on = "init container prepare .* to finish" }),
}
S["readiness-gate"] = {
    tags = "#slow",
    workload = deployment({
        shell(FOREVER),
        readinessGates = { { conditionType = "example.com/in-pool" } },
    }),
    moment = moments.a_minute_after("Pod", function(pod)
        local ready = moments.condition_of(pod, "ContainersReady")
        return ready and ready.lastTransitionTime
    end),
    expect = stuck("ReadinessGate", { fault = "unknown", hint = "example.com/in%-pool" }),
    fail_on = "ReadinessGate",
}
S["rollback-trap"] = {
    workload = workloads.statefulset(flaws.WRONG_TAG),
    after = waiting("ImagePullBackOff"),
    act = function(run)
        local template = workloads.statefulset({ shell(FOREVER) }).spec.template
        run.plane:patch(run.workload, { spec = { template = template } })
    end,
    moment = moments.counted("observedGeneration", 2),
    expect = stuck("ImagePull", { outdated = true, hint = "Delete pod app%-0" }),
}

return S
