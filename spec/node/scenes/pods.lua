-- Pods that no controller owns.
local acts = require("spec.node.acts")
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local json = require("spec.support.json")
local machine = require("spec.support.node.machine")
local moments = require("spec.node.moments")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local shell, FOREVER = workloads.shell, workloads.FOREVER
local all, event, restarted = moments.all, moments.event, moments.restarted
local failed, stuck = expectation.failed, expectation.stuck

local S = {}

S["evicted-exits-zero"] = {
    workload = workloads.pod(
        workloads.with_volume(flaws.FILL_DISK .. flaws.UNTIL_STOPPED, flaws.SMALL_DISK)
    ),
    moment = all(moments.pod_ended, event("Evicted")),
    expect = failed("Evicted", { fault = "workload" }),
}
S["drained-exits-zero"] = {
    workload = objects.merge(
        workloads.pod({ shell(flaws.UNTIL_STOPPED), terminationGracePeriodSeconds = 30 }),
        { metadata = { finalizers = { "example.com/keep" } } }
    ),
    after = moments.pod_ready,
    act = acts.evict_running_pods,
    moment = moments.pod_ended,
    expect = { status = "Terminating", cause = "Evicted" },
}
S["drained-and-held"] = {
    tags = "#slow",
    workload = S["drained-exits-zero"].workload,
    after = moments.pod_ready,
    act = acts.evict_running_pods,
    moment = all(moments.pod_ended, moments.overdue("Pod")),
    expect = { status = "Terminating", cause = "Finalizer", detail = "example.com/keep" },
}
S["container-never-restarts"] = {
    workload = workloads.pod({
        shell("exit 1", { restartPolicy = "Never" }),
        shell(FOREVER, { name = "proxy" }),
        restartPolicy = "Always",
    }),
    moment = all(restarted(0, "terminated"), restarted(0, "running")),
    expect = expectation.failed("AppError", { final = true }),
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
                startupProbe = objects.merge(flaws.CLOSED_PORT, { failureThreshold = 999 }),
            }),
        },
    }),
    moment = all(event("Unhealthy"), moments.init_running),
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

return S
