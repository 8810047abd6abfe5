-- A workload that served, and then got one mistake. Its old pods go on serving.
local expectation = require("spec.node.expectation")
local moments = require("spec.node.moments")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local all, waiting = moments.all, moments.waiting

local SCRIPT = 'test "$DB_HOST" = db || exit 3; '
    .. "dd if=/dev/zero of=/dev/null bs=24M count=1 && exec httpd -f -p 8080 -h /etc"
local SERVER = workloads.shell(SCRIPT, {
    env = { { name = "DB_HOST", value = "db" } },
    ports = { { name = "http", containerPort = 8080 } },
    resources = { limits = { memory = "64Mi" }, requests = { cpu = "5m", memory = "6Mi" } },
    readinessProbe = {
        httpGet = { path = "/hosts", port = 8080 },
        periodSeconds = 3,
        timeoutSeconds = 10,
    },
})

-- An event may come before the pod's status says that it runs.
local function unhealthy(words)
    local told = moments.some("Event", function(one)
        return one.reason == "Unhealthy" and one.message:find(words, 1, true)
    end)
    local runs_unready = moments.container(function(container)
        return container.state.running and not container.ready
    end)
    return all(told, runs_unready)
end

local UNSCHEDULED = moments.pod(function(pod)
    return moments.condition_of(pod, "PodScheduled", "False")
end)

local function pods_served(count)
    return function(seen)
        local status = seen.workload.status
        return (status.readyReplicas or status.numberReady) == count
    end
end

---The mistake is in `container`, or else in `pod`. Its `change` has a path, and may have the rest.
local function upgrade(scene)
    local build, replicas = scene.build or workloads.deployment, scene.replicas
    local pod = objects.merge(scene.pod or {}, {})
    pod[1] = objects.merge(SERVER, scene.container or {})
    local path = (scene.container and "containers[main]." or "") .. scene.change.path
    local field = scene.field
        and objects.merge({ path = path, value = scene.change.to }, scene.field)
    return {
        workload = build({ SERVER }, { replicas = replicas }),
        after = pods_served(replicas or 1),
        act = function(run)
            run.plane:patch(run.workload, { spec = { template = build(pod).spec.template } })
        end,
        moment = all(moments.counted("observedGeneration", 2), scene.moment),
        expect = expectation.stuck(scene.cause, {
            field = field or false,
            changes = { objects.merge(scene.change, { path = path }) },
            revision = 2,
            previous_revision = 1,
            serving = scene.serving or replicas or 1,
        }),
    }
end

local function probe(request)
    return { readinessProbe = { httpGet = request } }
end

local S = {}

S["memory-lowered"] = upgrade({
    replicas = 2,
    container = { resources = { limits = { memory = "16Mi" } } },
    moment = all(
        waiting("CrashLoopBackOff"),
        moments.container(function(container)
            return (container.lastState.terminated or {}).reason == "OOMKilled"
        end)
    ),
    cause = "OOM",
    change = { path = "resources.limits.memory", from = "64Mi", to = "16Mi" },
    field = {},
})
S["variable-changed"] = upgrade({
    container = { env = { { name = "DB_HOST", value = "db-prod" } } },
    moment = moments.restarted(2, "terminated"),
    cause = "CrashLoop",
    change = { path = "env[DB_HOST]" },
})
S["command-changed"] = upgrade({
    container = { command = { "/server" } },
    moment = moments.restarted(1, "waiting"),
    cause = "StartError",
    change = { path = "command" },
    field = { message = "The image has no such program" },
})
S["probe-port-changed"] = upgrade({
    container = probe({ port = 9090 }),
    moment = unhealthy(":9090"),
    cause = "ProbeFailed",
    change = { path = "readinessProbe.httpGet.port", from = "8080", to = "9090" },
    field = { message = "The container declares 8080 (http)" },
})
S["probe-path-changed"] = upgrade({
    container = probe({ path = "/ready" }),
    moment = unhealthy("404"),
    cause = "ProbeFailed",
    change = { path = "readinessProbe.httpGet.path", from = "/hosts", to = "/ready" },
    field = { message = "The container answers it with 404" },
})
S["probe-scheme-changed"] = upgrade({
    container = probe({ scheme = "HTTPS" }),
    moment = unhealthy("HTTPS client"),
    cause = "ProbeFailed",
    change = { path = "readinessProbe.httpGet.scheme", from = "HTTP", to = "HTTPS" },
    field = { message = "The container answers in plain HTTP" },
})
local WRONG_TAG = {
    container = { image = "registry.test/box:2" },
    moment = waiting("ImagePullBackOff"),
    cause = "ImagePull",
    change = { path = "image", from = SERVER.image, to = "registry.test/box:2" },
    field = { message = "The registry has no such tag" },
}
S["tag-changed"] = upgrade(WRONG_TAG)
S["tag-of-stateful-set-changed"] =
    upgrade(objects.merge(WRONG_TAG, { build = workloads.statefulset, replicas = 2, serving = 1 }))
S["tag-of-daemon-set-changed"] =
    upgrade(objects.merge(WRONG_TAG, { build = workloads.daemonset, serving = 0 }))
S["secret-added"] = upgrade({
    container = { envFrom = { { secretRef = { name = "smtp" } } } },
    moment = waiting("CreateContainerConfigError"),
    cause = "ConfigError",
    change = { path = "envFrom[0].secretRef.name", to = "smtp", added = true },
    field = { message = "There is no such Secret" },
})
S["non-root-added"] = upgrade({
    container = { securityContext = { runAsNonRoot = true } },
    moment = waiting("CreateContainerConfigError"),
    cause = "ConfigError",
    change = { path = "securityContext.runAsNonRoot", to = "true", added = true },
    field = { message = "The image runs as root" },
})
S["priority-added"] = upgrade({
    pod = { priorityClassName = "urgent" },
    moment = moments.condition("ReplicaFailure"),
    cause = "AdmissionDenied",
    change = { path = "priorityClassName", to = "urgent", added = true },
    field = { message = "There is no such PriorityClass" },
})
S["request-raised"] = upgrade({
    container = { resources = { requests = { cpu = "64" } } },
    moment = UNSCHEDULED,
    cause = "Unschedulable",
    change = { path = "resources.requests.cpu", from = "5m", to = "64" },
    field = { message = "The most that any node has is 1" },
})
S["selector-added"] = upgrade({
    pod = { nodeSelector = { ["kubernetes.io/os"] = "windows" } },
    moment = UNSCHEDULED,
    cause = "Unschedulable",
    change = { path = "nodeSelector.kubernetes.io/os", to = "windows", added = true },
    field = { message = "Nodes have kubernetes.io/os=linux" },
})

return S
