-- Workloads whose pods must come up and stay up.
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local moments = require("spec.node.moments")
local workloads = require("spec.node.workloads")

local shell, deployment, FOREVER = workloads.shell, workloads.deployment, workloads.FOREVER
local all, event, waiting = moments.all, moments.event, moments.waiting
local restarted, stuck = moments.restarted, expectation.stuck

local S = {}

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
S["no-secret"] = {
    workload = deployment(flaws.NO_SECRET),
    moment = waiting("CreateContainerConfigError"),
    expect = stuck("ConfigError", { detail = '"database" not found' }),
}
S["no-config-map"] = {
    workload = deployment(flaws.NO_CONFIG_MAP),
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
