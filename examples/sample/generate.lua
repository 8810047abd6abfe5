-- Stages a shop in trouble on a throwaway control plane, and prints it as a dump.
-- Its argument names the sample: `cluster` (the default) or `outage`. README.md has the command.
local control_plane = require("spec.support.control_plane")
local core = require("kubestatus.core")
local json = require("kubestatus.json")
local kubelet = require("spec.support.kubelet")
local objects = require("spec.support.objects")

local NAMESPACE = "shop"
local KINDS = "Deployment,ReplicaSet,StatefulSet,DaemonSet,CronJob,Job,Pod,Event"
local DUMPED_AT = core.parse_time("2026-01-15T10:00:00Z")

local started = os.time()
local plane = control_plane.start()
local node_agent = kubelet.new(plane)

local function create(builder, name, version, options)
    local container = {
        name = name,
        image = ("registry.example/shop/%s:%s"):format(name, version),
        resources = { limits = { memory = "256Mi" } },
    }
    local defaults = { container = container, pod_spec = { automountServiceAccountToken = false } }
    return plane:create(builder(NAMESPACE, name, objects.merge(defaults, options)))
end

---Schedules a workload's new pods, and gives each to `step`.
local function run(workload, count, step)
    for index, pod in ipairs(node_agent:await_pods(workload, count)) do
        step(node_agent, node_agent:bind(pod, "node-" .. index % 2 + 1))
    end
    core.sleep(2)
end

local function warn(pod, reason, message)
    local container = ("spec.containers{%s}"):format(pod.spec.containers[1].name)
    plane:create(objects.event(pod, reason, message, {
        metadata = { generateName = pod.metadata.name .. "." },
        involvedObject = { fieldPath = pod.spec.nodeName and container },
    }))
end

local function replicas(count)
    return { spec = { replicas = count } }
end

local function stage_healthy_workloads()
    run(create(objects.statefulset, "postgres", "16.4"), 1, node_agent.ready)
    run(create(objects.deployment, "storefront", "5.2.0", replicas(3)), 3, node_agent.ready)
    run(create(objects.deployment, "catalog", "3.0.1", replicas(2)), 2, node_agent.ready)
    local log_agent = create(objects.daemonset, "log-agent", "0.9.4")
    for _, pod in ipairs(node_agent:await_pods(log_agent, 2)) do
        node_agent:ready(pod)
    end
    local backup = create(objects.cronjob, "backup", "1.1.0")
    plane:kubectl({ "create", "job", "backup-manual", "--from=cronjob/backup", "-n", NAMESPACE })
    run(backup, 1, node_agent.succeeded)
end

local function stage_quota_block()
    local gpu = "nvidia.com/gpu"
    local quota = objects.quota(NAMESPACE, "gpus")
    quota.spec.hard = { ["requests." .. gpu] = "1" }
    plane:await(plane:create(quota), function(current)
        return current.status and current.status.used
    end)
    local options =
        objects.merge(replicas(2), { container = { resources = { limits = { [gpu] = "1" } } } })
    run(create(objects.deployment, "recommender", "0.7.2", options), 1, node_agent.ready)
end

local function stage_unschedulable_pod()
    local options = { container = { resources = { limits = { memory = "64Gi" } } } }
    local pod = create(objects.pod, "reindex", "3.0.1", options)
    local message = "0/2 nodes are available: 2 Insufficient memory."
    warn(node_agent:unschedulable(pod, message), "FailedScheduling", message)
end

local function stage_crash_loop()
    run(create(objects.deployment, "payments", "4.1.0", replicas(3)), 3, function(_, pod)
        local message = "cannot connect to ledger.shop:5432: connection refused"
        node_agent:crash_looping(pod, { restarts = 7, message = message })
        warn(pod, "BackOff", "Back-off restarting failed container payments")
    end)
end

local function stage_bad_image()
    local checkout = create(objects.deployment, "checkout", "2.3.9", replicas(2))
    run(checkout, 2, node_agent.ready)
    plane:await_condition(checkout, "Available")
    local image = "registry.example/shop/checkout:2.4.O"
    plane:kubectl({ "set", "image", "deployment/checkout", "checkout=" .. image, "-n", NAMESPACE })
    run(checkout, 1, function(_, pod)
        node_agent:waiting(pod, "ImagePullBackOff", ('Back-off pulling image "%s"'):format(image))
        warn(pod, "Failed", ('Failed to pull image "%s": manifest unknown'):format(image))
    end)
end

local function stage_oom_kill()
    local migrate = create(objects.job, "migrate", "2.4.0", { spec = { backoffLimit = 1 } })
    run(migrate, 1, node_agent.oom_killed)
    run(migrate, 1, node_agent.oom_killed)
    plane:await_condition(migrate, "Failed")
end

local function stage_missing_secret()
    local options = { container = { envFrom = { { secretRef = { name = "smtp" } } } } }
    for _, name in ipairs({ "mailer", "invoices" }) do
        local pod = node_agent:bind(
            node_agent:await_pod(create(objects.deployment, name, "1.8.0", options)),
            "node-1"
        )
        node_agent:waiting(pod, "CreateContainerConfigError", 'secret "smtp" not found')
        warn(pod, "Failed", 'Error: secret "smtp" not found')
    end
    core.sleep(4)
end

---Does what the node controller does when a node falls silent.
local function stage_lost_node()
    local pods = {}
    for index, workload in ipairs({
        create(objects.statefulset, "postgres", "16.4"),
        create(objects.deployment, "cart", "2.2.0"),
        create(objects.deployment, "search", "1.4.3"),
    }) do
        pods[index] = node_agent:ready(node_agent:bind(node_agent:await_pod(workload), "node-2"))
    end
    core.sleep(3)
    local now = objects.ago(0)
    local silent = { type = "Ready", status = "Unknown", lastTransitionTime = now }
    silent.reason, silent.message = "NodeStatusUnknown", "Kubelet stopped posting node status."
    plane:patch_status(plane:get("Node", nil, "node-2"), { conditions = { silent } })
    for _, pod in ipairs(pods) do
        local conditions = pod.status.conditions
        for _, condition in ipairs(conditions) do
            if condition.type == "Ready" then
                condition.status, condition.lastTransitionTime = "False", now
            end
        end
        plane:patch_status(pod, { conditions = conditions })
        plane:create(objects.event(pod, "NodeNotReady", "Node is not ready"))
    end
    core.sleep(1)
end

local function stage_bystanders()
    create(objects.cronjob, "backup", "1.1.0", { spec = { suspend = true } })
    local storefront = create(objects.deployment, "storefront", "5.2.0")
    node_agent:ready(node_agent:bind(node_agent:await_pod(storefront), "node-1"))
end

local SAMPLES = {
    cluster = {
        kinds = KINDS,
        stage_healthy_workloads,
        stage_quota_block,
        stage_unschedulable_pod,
        stage_crash_loop,
        stage_bad_image,
        stage_oom_kill,
    },
    outage = { kinds = KINDS .. ",Node", stage_bystanders, stage_missing_secret, stage_lost_node },
}

local NOISE = { "managedFields", "resourceVersion", "tolerations", "securityContext" }

---Drops what no reader needs, and turns each second of the staging into a minute.
local function trim(value, ended)
    local time = type(value) == "string" and core.parse_time(value)
    if time then
        -- The scripted kubelet dates exits 11 minutes back, to spare the Job's retry delay.
        time = time < started and time + 660 or time
        return os.date("!%Y-%m-%dT%H:%M:%SZ", DUMPED_AT - (ended - time) * 60)
    end
    if type(value) ~= "table" then return value end
    for _, key in ipairs(NOISE) do
        value[key] = nil
    end
    for key, field in pairs(value) do
        value[key] = trim(field, ended)
    end
    return value
end

plane:create({ apiVersion = "v1", kind = "Namespace", metadata = { name = NAMESPACE } })
node_agent:create_node("node-1")
node_agent:create_node("node-2")
local sample = SAMPLES[arg[1] or "cluster"]
for _, stage in ipairs(sample) do
    stage()
end

local listed = plane:kubectl({ "get", sample.kinds, "-n", NAMESPACE, "-o", "json" }).stdout
local lines, ended = {}, os.time() + 2
for index, object in ipairs(assert(json.decode(listed)).items) do
    lines[index] = assert(json.encode(trim(object, ended)))
end
plane:stop()
print('{"apiVersion":"v1","kind":"List","items":[\n' .. table.concat(lines, ",\n") .. "\n]}")
