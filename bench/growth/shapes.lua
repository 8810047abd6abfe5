-- Clusters that are large in one way each. A shape gives `add` the objects for a size.
local helm = require("spec.support.helm")
local objects = require("bench.growth.objects")

local M = {}

local function at(name, labels, owner)
    return { namespace = "n", name = name, labels = labels, owner = owner }
end

local function every(nth, number, rare, usual)
    return number % nth == 0 and rare or usual
end

-- A chart's labels: only one of them tells its applications apart.
local function chart_labels(name)
    return { ["app.kubernetes.io/instance"] = "shop", ["app.kubernetes.io/name"] = name }
end

local function add_application(add, namespace, name, status)
    local place = { namespace = namespace, name = name, labels = chart_labels(name) }
    local ready = status == objects.READY and 1 or 0
    place.owner = add(objects.workload("Deployment", place, 1, ready))
    place.owner = add(objects.workload("ReplicaSet", place, 1, ready))
    add(objects.pod(place, status))
    place.owner = nil
    local service = add(objects.service(place, place.labels))
    if ready > 0 then add(objects.slice(service, 1, 1)) end
end

function M.one_namespace(add, size)
    for number = 1, size do
        add_application(add, "n", "a" .. number, every(5, number, objects.CRASHING, objects.READY))
    end
end

function M.namespaces(add, size)
    for number = 1, size do
        add_application(add, "n" .. number, "a", every(5, number, objects.CRASHING, objects.READY))
    end
end

---Each label is shared by many, and only the two together tell one apart.
function M.crossed_selectors(add, size)
    local side = math.floor(math.sqrt(size))
    for number = 1, size do
        local labels = { row = "r" .. math.floor(number / side), column = "c" .. number % side }
        add(objects.slice(add(objects.service(at("s" .. number), labels)), 1, 1))
        add(objects.pod(at("p" .. number, labels), objects.READY))
    end
end

function M.shared_selector(add, size)
    for number = 1, size do
        add(objects.slice(add(objects.service(at("s" .. number), { app = "big" })), 1, 1))
        add(objects.pod(at("p" .. number, { app = "big" }), objects.READY))
    end
end

---As a StatefulSet has when each of its pods can be reached by itself.
function M.service_for_each_pod(add, size)
    local set = add(objects.workload("StatefulSet", at("big", { app = "big" }), size, size))
    for number = 1, size do
        local labels = { app = "big", ["statefulset.kubernetes.io/pod-name"] = "big-" .. number }
        add(objects.slice(add(objects.service(at("s" .. number), labels)), 1, 1))
        add(objects.pod(at("big-" .. number, labels, set), objects.READY))
    end
end

function M.misspelt_selectors(add, size)
    for number = 1, size do
        add(objects.workload("Deployment", at("a" .. number, chart_labels("a" .. number)), 0, 0))
        add(objects.pod(at("a" .. number, chart_labels("a" .. number)), objects.READY))
        add(objects.service(at("s" .. number), chart_labels("b" .. number)))
    end
end

local function add_pods(add, owner, size, rare, usual)
    for number = 1, size do
        local labels =
            { app = "big", ["controller-revision-hash"] = every(3, number, "old", "new") }
        labels["pod-template-generation"] = every(3, number, "1", "2")
        labels["batch.kubernetes.io/job-completion-index"] = tostring(number - 1)
        local status = every(2, number, rare, usual)
        local pod = add(objects.pod(at("big-" .. number, labels, owner), status, "n" .. number))
        if status == rare then add(objects.event(pod, 1, "BackOff", "Back-off restarting")) end
    end
end

local function add_big(add, kind, size, owner)
    return add(
        objects.workload(kind, at("big", { app = "big" }, owner), size, math.floor(size / 2))
    )
end

function M.deployment(add, size)
    local set = add_big(add, "ReplicaSet", size, add_big(add, "Deployment", size))
    add_pods(add, set, size, objects.CRASHING, objects.READY)
    local service = add(objects.service(at("big"), { app = "big" }))
    for number = 1, math.floor(size / 100) do
        add(objects.slice(service, number, 100))
    end
end

function M.stateful_set(add, size)
    add_pods(add, add_big(add, "StatefulSet", size), size, objects.CRASHING, objects.READY)
end

function M.daemon_set(add, size)
    add_pods(add, add_big(add, "DaemonSet", size), size, objects.CRASHING, objects.READY)
    for number = 1, size do
        add(objects.node("n" .. number))
    end
end

function M.indexed_job(add, size)
    local job, failed = objects.job(at("big", { app = "big" }), size, "Failed"), {}
    for index = 1, math.floor(size / 2) do
        failed[index] = 2 * index - 1
    end
    job.spec.completionMode, job.status.failedIndexes = "Indexed", table.concat(failed, ",")
    add_pods(add, add(job), size, objects.FAILED, objects.SUCCEEDED)
end

function M.revisions(add, size)
    local deployment = add_big(add, "Deployment", 2)
    for number = 1, size do
        local place = at("r" .. number, { app = "big" }, deployment)
        local set = objects.workload("ReplicaSet", place, 1, 0)
        set.metadata.annotations["deployment.kubernetes.io/revision"] = tostring(number)
        add(objects.pod(at("p" .. number, { app = "big" }, add(set)), objects.CRASHING))
    end
    deployment.metadata.annotations["deployment.kubernetes.io/revision"] = tostring(size)
end

function M.cron_job(add, size)
    local cron_job = add(objects.new("CronJob", at("big"), { concurrencyPolicy = "Forbid" }))
    for number = 1, size do
        local job = add(objects.job(at("j" .. number, nil, cron_job), 1, "Failed"))
        add(objects.pod(at("p" .. number, nil, job), objects.FAILED))
    end
end

function M.events(add, size)
    local job = add(objects.job(at("big"), 1))
    local pod = add(objects.pod(at("big", nil, job), objects.CRASHING))
    for number = 1, size do
        add(objects.event(pod, number, "Unhealthy", "Liveness probe failed: try " .. number))
        add(objects.event(job, size + number, "SuccessfulCreate", "Created pod: p" .. number))
    end
end

function M.ingresses(add, size)
    local paths = {}
    for number = 1, size do
        local backend = { service = { name = "s" .. number, port = { number = 80 } } }
        paths[number] = { backend = backend }
        add(objects.new("Ingress", at("i" .. number), { defaultBackend = backend }))
        if number % 5 > 0 then add(objects.service(at("s" .. number))) end
        local spec = { scaleTargetRef = { kind = "Deployment", name = "a" .. number } }
        add(objects.new("HorizontalPodAutoscaler", at("h" .. number), spec))
    end
    add(objects.new("Ingress", at("big"), { rules = { { http = { paths = paths } } } }))
end

---No volume is large enough for any claim.
function M.claims(add, size)
    local unbound = objects.unschedulable("pod has unbound immediate PersistentVolumeClaims.")
    for number = 1, size do
        local name, spec = "c" .. number, { resources = { requests = { storage = "2Gi" } } }
        local claim =
            add(objects.new("PersistentVolumeClaim", at(name), spec, { phase = "Pending" }))
        add(objects.event(claim, 1, "FailedBinding", "no storage class is set"))
        local pod = add(objects.pod(at(name), unbound))
        pod.spec.volumes = { { name = "data", persistentVolumeClaim = { claimName = name } } }
        if number % 10 == 0 then
            spec = { capacity = { storage = "1Gi" } }
            add(objects.new("PersistentVolume", { name = name }, spec, { phase = "Available" }))
        end
    end
end

---No node is large enough for any pod.
function M.unschedulable(add, size)
    for number = 1, size do
        local pod = add(objects.pod(at("p" .. number), objects.PENDING))
        add(objects.event(pod, 1, "FailedScheduling", objects.PENDING.conditions[1].message))
        if number % 10 == 0 then add(objects.node("n" .. number)) end
    end
end

function M.job_pods(add, size)
    for number = 1, size do
        local job = add(objects.job(at("j" .. number, { app = "j" .. number }), 1, "Complete"))
        add(objects.pod(at("p" .. number, job.metadata.labels, job), objects.SUCCEEDED))
    end
end

function M.labels(add, size)
    local labels = {}
    for number = 1, size do
        labels["label" .. number] = "value" .. number
    end
    add(objects.service(at("big"), labels))
    local set = add(objects.workload("StatefulSet", at("big", labels), 1, 0))
    add(objects.pod(at("big-0", labels, set), objects.CRASHING))
end

function M.containers(add, size)
    local pod = add(objects.pod(at("big"), { phase = "Running", containerStatuses = {} }))
    for number = 1, size do
        local status = objects.CRASHING.containerStatuses[1]
        pod.spec.containers[number] = { name = "c" .. number, image = "app:1" }
        pod.status.containerStatuses[number] =
            { name = "c" .. number, state = status.state, lastState = status.lastState }
    end
end

function M.operator(add, size)
    local status = { conditions = { objects.condition("Ready", "False", "Reconciling") } }
    local top = add(objects.new("Widget", at("big"), {}, status))
    for number = 1, size do
        local name = "w" .. number
        local widget = add(objects.new("Widget", at(name, nil, top), {}, status))
        local set = add(objects.workload("StatefulSet", at(name, { app = name }, widget), 1, 0))
        add(objects.pod(at(name .. "-0", { app = name }, set), objects.CRASHING))
    end
end

function M.custom_kinds(add, size)
    for number = 1, size do
        local widget = add(objects.new("Widget", at("w"), {}, { phase = "Ready" }))
        widget.kind, widget.metadata.uid = "Widget" .. number, "w" .. number
    end
end

local function add_release(add, size, info)
    local manifests = {}
    M.one_namespace(function(object)
        local is_in_chart = object.kind == "Deployment" or object.kind == "Service"
        if is_in_chart then manifests[#manifests + 1] = object end
        return add(object)
    end, size)
    add(helm.record("n", 1, info, manifests))
end

function M.release(add, size)
    add_release(add, size, { status = "deployed" })
end

function M.failed_release(add, size)
    add_release(add, size, { status = "failed", description = "context deadline exceeded" })
end

function M.release_history(add, size)
    local text = helm.record("n", 1, { status = "superseded" }).data
    for number = 1, size do
        local labels = { owner = "helm", name = "shop", version = tostring(number) }
        labels.status = "superseded"
        add(objects.new("Secret", at("sh.helm.release.v1.shop.v" .. number, labels))).data = text
    end
    local job = add(objects.job(at("big"), 1, "Failed"))
    add(helm.record("n", size + 1, { status = "deployed" }, { job }))
end

function M.nothing() end

return M
