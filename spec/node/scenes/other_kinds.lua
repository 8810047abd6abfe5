-- Objects that run no pods themselves.
local expectation = require("spec.node.expectation")
local flaws = require("spec.node.flaws")
local moments = require("spec.node.moments")
local workloads = require("spec.node.workloads")

local shell, deployment, FOREVER = workloads.shell, workloads.deployment, workloads.FOREVER
local all, some, object = moments.all, moments.some, workloads.object
local doubted = expectation.doubted

local function service(app, target_port)
    return object(
        "v1",
        "Service",
        { spec = { selector = { app = app }, ports = { { port = 80, targetPort = target_port } } } }
    )
end

local function endpoints(count)
    return some("EndpointSlice", function(slice)
        return #(slice.endpoints or {}) == count
    end)
end

local S = {}

S["service-matches-nothing"] = {
    workload = service("apq"),
    beside = { deployment({ shell(FOREVER) }) },
    moment = all(moments.pod_ready, endpoints(0)),
    expect = expectation.stuck("ConfigError", {
        detail = "matches its selector, app=apq",
        field = {
            path = "selector",
            value = "app=apq",
            message = "The nearest labels are app=app, of Deployment app",
        },
    }),
}
local SERVER =
    deployment({ shell(flaws.LISTEN, { ports = { { name = "http", containerPort = 8080 } } }) })
S["service-wrong-port-name"] = {
    workload = service("app", "web"),
    beside = { SERVER },
    moment = all(moments.pod_ready, endpoints(1)),
    expect = expectation.stuck(
        "ConfigError",
        { reason = "NoTargetPort", detail = "port named web" }
    ),
    fail_on = "ConfigError",
}
S["service-named-port"] = {
    workload = service("app", "http"),
    beside = { SERVER },
    moment = all(moments.pod_ready, endpoints(1)),
    expect = { status = "Current", cause = false, warnings = false },
    wait_expect = { status = "Current" },
}
S["service-of-idle-workload"] = {
    workload = service("app"),
    beside = { deployment({ shell(FOREVER) }, { replicas = 0 }) },
    moment = endpoints(0),
    expect = doubted("NoEndpoints", "matches its selector, app=app"),
}
S["service-unready"] = {
    workload = service("app"),
    beside = { deployment({ shell(FOREVER, { readinessProbe = flaws.CLOSED_PORT }) }) },
    moment = all(moments.event("Unhealthy"), moments.restarted(0, "running"), endpoints(1)),
    expect = doubted("NoEndpoints", "ProbeFailed in pod app%-.*Readiness probe failed"),
}
S["cron-fails"] = {
    tags = "#slow",
    workload = object("batch/v1", "CronJob", {
        spec = {
            schedule = "* * * * *",
            concurrencyPolicy = "Forbid",
            jobTemplate = { spec = workloads.job({ shell("exit 5") }).spec },
        },
    }),
    moment = some("Job", function(job)
        return moments.condition_of(job, "Failed")
    end),
    expect = doubted("LastRunFailed", "AppError %(exit code 5%)"),
}
S["autoscaler-mistyped"] = {
    workload = object("autoscaling/v2", "HorizontalPodAutoscaler", {
        spec = {
            maxReplicas = 2,
            scaleTargetRef = { apiVersion = "apps/v1", kind = "Deployment", name = "apq" },
        },
    }),
    moment = moments.condition("AbleToScale", "False"),
    expect = expectation.stuck(
        "ConfigError",
        { detail = '"apq" not found', hint = "scaleTargetRef" }
    ),
}
S["namespace-held"] = {
    tags = "#slow",
    workload = object("v1", "ConfigMap", { metadata = { finalizers = { "example.com/keep" } } }),
    target = "namespace/namespace-held",
    act = function(run)
        run:stop()
    end,
    moment = all(
        moments.overdue("Namespace"),
        some("Namespace", function(namespace)
            return moments.condition_of(namespace, "NamespaceFinalizersRemaining")
        end)
    ),
    expect = {
        status = "Terminating",
        cause = "Finalizer",
        detail = "configmaps",
        hint = "finalizer example.com/keep",
    },
}

return S
