-- Builders of small workloads that run busybox on a real node. Each is named "app".
--   workloads.job({ workloads.shell("exit 3") }, { activeDeadlineSeconds = 30 })
-- The first argument is a pod's spec, whose array part holds its containers.
local machine = require("spec.support.node.machine")
local objects = require("spec.support.objects")

local M = {}

M.FOREVER = "sleep 99999"

---A container, named "main" unless `fields` say otherwise.
function M.shell(script, fields)
    local container = { name = "main", image = machine.IMAGE, command = { "sh", "-c", script } }
    return objects.merge(container, fields)
end

---A pod that runs the script with this volume at /data.
function M.with_volume(script, source)
    local mounts = { volumeMounts = { { name = "data", mountPath = "/data" } } }
    return { M.shell(script, mounts), volumes = { objects.merge({ name = "data" }, source) } }
end

local function pod_spec(given)
    local spec = { containers = {}, terminationGracePeriodSeconds = 2 }
    for key, value in pairs(given) do
        local holder = type(key) == "number" and spec.containers or spec
        holder[key] = value
    end
    return spec
end

local function builder(kind, defaults)
    return function(pod, spec)
        local options = { pod_spec = pod_spec(pod), spec = objects.merge(defaults or {}, spec) }
        return objects[kind](nil, "app", options)
    end
end

M.pod = builder("pod")
M.job = builder("job", { backoffLimit = 0 })
-- A scene may wait its turn for longer than the default deadline.
M.deployment = builder("deployment", { progressDeadlineSeconds = 86400 })
M.statefulset = builder("statefulset")
M.daemonset = builder("daemonset")

---An object of a kind that has no pods.
function M.object(api_version, kind, fields)
    local object = { apiVersion = api_version, kind = kind, metadata = { name = "app" } }
    return objects.merge(object, fields)
end

return M
