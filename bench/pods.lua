-- Pods as a busy cluster has them: services and batch work with sidecars, probes and mounts, of
-- which about one in seven is in trouble. Pod N is the same on every run. The API server adds its
-- defaults and managedFields, which brings each to over 8 KB.
local M = {}

local PRODUCTS = { "orders", "payments", "inventory", "shipping", "reviews", "accounts", "maps" }
local SIBLINGS = 20
local START, END = "2026-01-10T08:00:00Z", "2026-01-10T08:20:00Z"

local function hex(number, length)
    return (("%08x"):format(number * 2654435761 % 4294967296)):rep(8):sub(1, length)
end

local function container(name, product, is_main)
    local spec = {
        name = name,
        image = ("images.example.org/%s/%s:4.%d.0"):format(product, name, #product),
        resources = {
            requests = { cpu = "200m", memory = "384Mi" },
            limits = { memory = is_main and "768Mi" or "384Mi" },
        },
        volumeMounts = { { name = "settings", mountPath = "/srv/settings", readOnly = true } },
    }
    if not is_main then return spec end
    spec.args = { "serve", "--listen=:9000", '--labels={"zone":"a"}' }
    spec.ports = { { name = "web", containerPort = 9000 } }
    spec.env = { { name = "NODE", valueFrom = { fieldRef = { fieldPath = "spec.nodeName" } } } }
    for _, service in ipairs({ "QUEUE", "CACHE", "TRACES", "DATABASE" }) do
        local address = ("https://%s.platform.svc:8443/?tenant=%s&v=2"):format(
            service:lower(),
            product
        )
        table.insert(spec.env, { name = service .. "_ADDRESS", value = address })
    end
    spec.readinessProbe = { httpGet = { path = "/ready", port = 9000 } }
    spec.livenessProbe = { httpGet = { path = "/alive", port = 9000 } }
    table.insert(spec.volumeMounts, { name = "scratch", mountPath = "/tmp" })
    return spec
end

local function ended(code, reason, id)
    local state =
        { exitCode = code, reason = reason, startedAt = START, finishedAt = END, containerID = id }
    if reason == "Error" then state.message = 'fatal: cannot read "/srv/settings/app.toml"\n' end
    return { terminated = state }
end

local function container_status(spec, fate, number)
    local id = "containerd://" .. hex(number + #spec.name, 64)
    local status = {
        name = spec.name,
        image = spec.image,
        imageID = spec.image:gsub(":.*", "@sha256:" .. hex(#spec.image, 64)),
        containerID = id,
        ready = fate == "running",
        started = fate == "running",
        restartCount = 0,
        resources = spec.resources,
        allocatedResources = spec.resources.requests,
        volumeMounts = { { name = "settings", mountPath = "/srv/settings", readOnly = true } },
        state = ({
            running = { running = { startedAt = START } },
            completed = ended(0, "Completed", id),
            error = ended(1, "Error", id),
            oom = ended(137, "OOMKilled", id),
            looping = { waiting = { reason = "CrashLoopBackOff", message = "back-off 2m40s" } },
            unpulled = { waiting = { reason = "ImagePullBackOff", message = spec.image } },
            unready = { running = { startedAt = START } },
            creating = { waiting = { reason = "ContainerCreating" } },
            misconfigured = {
                waiting = {
                    reason = "CreateContainerConfigError",
                    message = 'secret "database" not found',
                },
            },
        })[fate],
    }
    if fate == "looping" then
        status.lastState, status.restartCount = ended(1, "Error", id), number % 90 + 1
    end
    return status
end

local PHASES = {
    running = "Running",
    unready = "Running",
    creating = "Pending",
    misconfigured = "Pending",
    looping = "Running",
    unpulled = "Pending",
    completed = "Succeeded",
}

local function unscheduled_status()
    local condition = { type = "PodScheduled", status = "False", reason = "Unschedulable" }
    condition.lastTransitionTime = START
    condition.message = "0/500 nodes are available: 500 Insufficient memory."
    return { phase = "Pending", conditions = { condition } }
end

local function pod_status(spec, fate, number)
    if fate == "unscheduled" then return unscheduled_status() end
    local phase, address =
        PHASES[fate] or "Failed", ("10.8.%d.%d"):format(number % 250, number % 199 + 1)
    local status = { phase = phase, startTime = START, conditions = {}, containerStatuses = {} }
    status.hostIP, status.hostIPs = "10.1.0.7", { { ip = "10.1.0.7" } }
    status.podIP, status.podIPs = address, { { ip = address } }
    for name in
        ("PodReadyToStartContainers Initialized Ready ContainersReady PodScheduled"):gmatch("%S+")
    do
        local holds = fate == "running" or not name:find("Ready$")
        local condition =
            { type = name, status = holds and "True" or "False", lastTransitionTime = START }
        condition.reason = not holds and "ContainersNotReady" or nil
        table.insert(status.conditions, condition)
    end
    local bystander = (phase == "Failed" or phase == "Succeeded") and "completed" or "running"
    for index, one in ipairs(spec.containers) do
        status.containerStatuses[index] =
            container_status(one, index == 1 and fate or bystander, number)
    end
    if spec.initContainers then
        status.initContainerStatuses =
            { container_status(spec.initContainers[1], "completed", number) }
    end
    return status
end

local function fate_of(number, is_batch)
    local roll = number * 37 % 100
    if is_batch then
        return roll < 8 and "oom" or roll < 18 and "error" or roll < 40 and "running" or "completed"
    end
    return roll < 8 and "looping" or roll < 13 and "unpulled" or "running"
end

---Whether the pods of that family are a Job's, and not a ReplicaSet's.
function M.is_batch(family)
    return family % 10 < 3
end

---`family` numbers its owner and `fate` is its main container's. Both follow from N by default.
function M.pod(number, family, fate)
    family = family or math.floor(number / SIBLINGS)
    local product, is_batch = PRODUCTS[family % #PRODUCTS + 1], M.is_batch(family)
    local owner = ("%s-%s-%s"):format(
        product,
        is_batch and "import" or "server",
        hex(family + 1, 8)
    )
    local spec = {
        nodeName = fate ~= "unscheduled" and ("pool-general-%s.compute.internal"):format(
            hex(number % 180 + 1, 8)
        ) or nil,
        restartPolicy = is_batch and "Never" or "Always",
        securityContext = { runAsNonRoot = true, fsGroup = 2000 },
        containers = {
            container("app", product, true),
            family % 2 == 0 and container("mesh", product) or nil,
        },
        initContainers = family % 3 == 0 and { container("prepare", product) } or nil,
        volumes = {
            { name = "settings", configMap = { name = product .. "-settings" } },
            { name = "scratch", emptyDir = { sizeLimit = "1Gi" } },
        },
    }
    local reference = {
        apiVersion = is_batch and "batch/v1" or "apps/v1",
        kind = is_batch and "Job" or "ReplicaSet",
        name = owner,
        uid = hex(family + 1, 8) .. "-0000-4000-8000-" .. hex(family + 2, 12),
        controller = true,
        blockOwnerDeletion = true,
    }
    return {
        metadata = {
            name = ("%s-%05d"):format(owner, number),
            generateName = owner .. "-",
            labels = {
                ["app.kubernetes.io/name"] = product,
                ["app.kubernetes.io/instance"] = owner,
                tier = "backend",
            },
            annotations = { ["example.org/settings-digest"] = hex(family + 3, 64) },
            ownerReferences = { reference },
        },
        spec = spec,
        status = pod_status(spec, fate or fate_of(number, is_batch), number),
    }
end

---A Service `web` with no selector, and its slice.
function M.service_and_slice(namespace, count)
    local labels, endpoints = { ["kubernetes.io/service-name"] = "web" }, {}
    for index = 1, count do
        local pod = { kind = "Pod", name = "web-" .. index }
        endpoints[index] = { addresses = { "192.0.2." .. index }, targetRef = pod, nodeName = "a" }
    end
    local metadata = { namespace = namespace, name = "web", labels = labels }
    local spec = { clusterIP = "None", ports = { { port = 80 } } }
    return { apiVersion = "v1", kind = "Service", metadata = metadata, spec = spec }, {
        apiVersion = "discovery.k8s.io/v1",
        kind = "EndpointSlice",
        metadata = metadata,
        addressType = "IPv4",
        ports = spec.ports,
        endpoints = endpoints,
    }
end

return M
