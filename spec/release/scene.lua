-- What the live specs arrange, in the spec's namespace. `cluster` is that of support/live.lua.
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local M = {}

function M.connect(cluster, options)
    local access = { kubeconfig = cluster.plane.kubeconfig, namespace = cluster.namespace }
    return (assert(ks.connect(objects.merge(access, options))))
end

---A Job that will not retry, and its pod.
function M.job(cluster, name)
    local job = objects.job(cluster.namespace, name, { spec = { backoffLimit = 0 } })
    job = cluster.plane:create(job)
    return job, cluster.kubelet:await_pod(job)
end

---A Job that has failed for lack of memory, and its pod. `logs` is a log server.
function M.oom_job(cluster, name, logs)
    local job, pod = M.job(cluster, name)
    if logs then
        logs:set(pod, "one\ntwo\n")
        logs:set(pod, "earlier\n", { previous = true })
    end
    cluster.kubelet:oom_killed(pod)
    return cluster.plane:await_condition(job, "Failed"), pod
end

---A pod with no owner, which has a readiness probe.
function M.pod(cluster, name, metadata)
    local container = { readinessProbe = { tcpSocket = { port = 80 } } }
    local options = { container = container, metadata = metadata }
    return cluster.plane:create(objects.pod(cluster.namespace, name, options))
end

function M.always()
    return true
end

return M
