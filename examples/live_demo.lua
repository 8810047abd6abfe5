-- Usage: make demo-live
-- Starts a real control plane, plays the kubelet, and shows `kubestatus wait` following a rollout
-- that recovers and then a Job that runs out of memory. Nothing is left running.
package.path = "./?.lua;" .. package.path
local control_plane = require("spec.support.control_plane")
local objects = require("spec.support.objects")

local problem = control_plane.unavailable()
if problem then
    io.stderr:write(problem, "\n")
    os.exit(1)
end

print("Starting etcd, kube-apiserver and kube-controller-manager...")
local plane = control_plane.start()
local namespace = plane:namespace()

local function show_wait(target)
    print("\n$ kubestatus wait " .. target)
    io.stdout:flush()
    local command = "bin/kubestatus wait %s --timeout 1m -n %s --kubeconfig '%s'"
    local _, _, code = os.execute(command:format(target, namespace, plane.kubeconfig))
    print("exit code " .. code)
    return code
end

plane:meanwhile(function(api, web)
    local kubelet = require("spec.support.kubelet").new(api)
    local sleep = require("spec.support.process").sleep
    local pods = kubelet:await_pods(web, 2)
    sleep(1)
    kubelet:ready(pods[1])
    sleep(1)
    kubelet:waiting(pods[2], "ErrImagePull", "the registry did not answer")
    sleep(2)
    kubelet:ready(pods[2])
end, plane:create(objects.deployment(namespace, "web", { spec = { replicas = 2 } })))
local rollout = show_wait("deployment/web")

local small = { resources = { limits = { memory = "128Mi" } } }
local job = objects.job(namespace, "migrate", { spec = { backoffLimit = 0 }, container = small })
plane:meanwhile(function(api, created)
    local kubelet = require("spec.support.kubelet").new(api)
    local pod = kubelet:ready(kubelet:await_pod(created))
    require("spec.support.process").sleep(2)
    kubelet:oom_killed(pod)
end, plane:create(job))
local migration = show_wait("job/migrate")

plane:stop()
os.exit(rollout == 0 and migration == 1)
