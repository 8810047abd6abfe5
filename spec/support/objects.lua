-- The smallest valid object of each kind, ready for plane:create.
--   objects.job(namespace, "migrate", { spec = { backoffLimit = 0 }, container = { image = "x" } })
-- Options are merged over the defaults: metadata, spec, and for what has pods, pod_spec and
-- container. Pods have one container, "main", and the label app=NAME.
local M = {}

---A copy of `base` with `changes` merged in. Maps merge; arrays and scalars replace.
function M.merge(base, changes)
    local merged = {}
    for key, value in pairs(base) do
        merged[key] = value
    end
    for key, value in pairs(changes or {}) do
        local both_maps = type(value) == "table" and type(base[key]) == "table" and not value[1]
        merged[key] = both_maps and M.merge(base[key], value) or value
    end
    return merged
end

---The RFC 3339 time `seconds` ago.
function M.ago(seconds)
    return os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - seconds)
end

local function pod_template(name, options, restart_policy)
    local container =
        M.merge({ name = "main", image = "registry.example/app:1" }, options.container)
    local spec = { containers = { container }, restartPolicy = restart_policy }
    return { metadata = { labels = { app = name } }, spec = M.merge(spec, options.pod_spec) }
end

local function builder(api_version, kind, default_fields)
    return function(namespace, name, options)
        options = options or {}
        local metadata = { namespace = namespace, name = name, labels = { app = name } }
        return {
            apiVersion = api_version,
            kind = kind,
            metadata = M.merge(metadata, options.metadata),
            spec = M.merge(default_fields(name, options), options.spec),
        }
    end
end

local function job_spec(name, options)
    return { template = pod_template(name, options, "Never") }
end

-- With a probe, a wait need not give each new pod 10 s to crash.
local function service_spec(name, options)
    options = M.merge({ container = { readinessProbe = { tcpSocket = { port = 80 } } } }, options)
    return { selector = { matchLabels = { app = name } }, template = pod_template(name, options) }
end

M.job = builder("batch/v1", "Job", job_spec)
M.deployment = builder("apps/v1", "Deployment", service_spec)
M.replicaset = builder("apps/v1", "ReplicaSet", service_spec)
M.statefulset = builder("apps/v1", "StatefulSet", service_spec)
M.daemonset = builder("apps/v1", "DaemonSet", service_spec)

M.pod = builder("v1", "Pod", function(name, options)
    return pod_template(name, options, "Never").spec
end)

-- Leap days only, so that it starts no Job by itself.
M.cronjob = builder("batch/v1", "CronJob", function(name, options)
    return { schedule = "0 0 29 2 *", jobTemplate = { spec = job_spec(name, options) } }
end)

M.quota = builder("v1", "ResourceQuota", function()
    return { hard = { pods = "0" } }
end)

---The metadata option that makes a created object the controller of a new one.
function M.owned_by(owner)
    local reference = {
        apiVersion = owner.apiVersion,
        kind = owner.kind,
        name = owner.metadata.name,
        uid = owner.metadata.uid,
        controller = true,
    }
    return { ownerReferences = { reference } }
end

---A warning about a created object. `fields` are merged over the whole event.
function M.event(subject, reason, message, fields)
    local metadata = subject.metadata
    return M.merge({
        apiVersion = "v1",
        kind = "Event",
        metadata = { namespace = metadata.namespace or "default", generateName = "event-" },
        involvedObject = {
            apiVersion = subject.apiVersion,
            kind = subject.kind,
            namespace = metadata.namespace,
            name = metadata.name,
            uid = metadata.uid,
        },
        type = "Warning",
        reason = reason,
        message = message,
        count = 1,
        firstTimestamp = M.ago(0),
        lastTimestamp = M.ago(0),
    }, fields)
end

---Defines KIND in example.com/v1, with any fields and a status subresource.
---Options: group, plural, short_names, scope, schema, and status = false for no subresource.
function M.crd(kind, options)
    options = options or {}
    local group, plural = options.group or "example.com", options.plural or kind:lower() .. "s"
    local any_fields = { type = "object", ["x-kubernetes-preserve-unknown-fields"] = true }
    local version = {
        name = "v1",
        served = true,
        storage = true,
        schema = { openAPIV3Schema = options.schema or any_fields },
        additionalPrinterColumns = options.columns,
        subresources = options.status ~= false and { status = {} } or nil,
    }
    return {
        apiVersion = "apiextensions.k8s.io/v1",
        kind = "CustomResourceDefinition",
        metadata = { name = plural .. "." .. group },
        spec = {
            group = group,
            scope = options.scope or "Namespaced",
            names = { kind = kind, plural = plural, shortNames = options.short_names },
            versions = { version },
        },
    }
end

---An instance of a definition from crd.
function M.custom(crd, namespace, name, options)
    local api_version = crd.spec.group .. "/" .. crd.spec.versions[1].name
    return builder(api_version, crd.spec.names.kind, function()
        return {}
    end)(namespace, name, options)
end

return M
