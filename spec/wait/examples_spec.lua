local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local JOB = [[
apiVersion: batch/v1
kind: Job
metadata:
  generateName: work-
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: registry.example/work:1 }]
]]

live.describe("the example", function(cluster)
    local function start(name, arguments, env)
        local kubeconfig = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
        local child = cli.spawn(
            arguments,
            { script = "examples/" .. name, kubeconfig = kubeconfig, env = env }
        )
        finally(function()
            child:stop()
        end)
        return child
    end

    local function next_pod(seen)
        return process.eventually(function()
            for _, pod in ipairs((cluster.plane:list("Pod", cluster.namespace))) do
                local is_seen = pod.status.containerStatuses or seen and seen[pod.metadata.uid]
                if not is_seen then return pod end
            end
        end, nil, "a new pod")
    end

    local function gate()
        local hook = helm.hook(objects.job(nil, "migrate"), "pre-upgrade")
        helm.output(
            cluster,
            { "install", "shop", helm.chart({ objects.deployment(nil, "web"), hook }) }
        )
        return start("release_gate.lua", { "shop", cluster.namespace })
    end

    it("deploy_gate applies manifests, and passes once they are ready", function()
        local kubeconfig = cluster.plane:write_kubeconfig()
        local stdin = json.encode(objects.deployment(nil, "web"))
        local options =
            { script = "examples/deploy_gate/deploy.lua", kubeconfig = kubeconfig, stdin = stdin }
        local child = cli.spawn({ cluster.namespace }, options)
        cluster.kubelet:ready(next_pod())
        assert.equal(0, child:wait().code)
        assert.matches("Deployment/web: Current\n$", child:stdout())
    end)

    it("release_gate passes a release that turns ready, and leaves hooks out", function()
        local child = gate()
        cluster.kubelet:ready(next_pod())
        assert.equal(0, child:wait().code)
        assert.matches("all 1 objects are ready", child:stdout())
    end)

    it("release_gate stops a release that cannot, with the cause and a hint", function()
        local child = gate()
        cluster.kubelet:waiting(next_pod(), "InvalidImageName")
        assert.equal(1, child:wait().code)
        assert.matches("deployment/web failed: InvalidImage.*\nCorrect the name", child:stderr())
    end)

    it("run_migration prints the failing container's logs", function()
        local logs = log_server.start(cluster.plane)
        local child = start("run_migration.lua", { files.temp_file(JOB), cluster.namespace })
        local pod = next_pod()
        logs:set(pod, "applying 0042\nERROR: column exists\27[2J\n", { container = "main" })
        cluster.kubelet:failed(pod, { exit_code = 2 })
        assert.equal(1, child:wait().code)
        logs:stop()
        assert.matches(
            "(exit code 2)\n  | applying 0042\n  | ERROR: column exists\\u001b[2J\n",
            child:stderr(),
            1,
            true
        )
    end)

    it("retry_batch runs again only what the cluster stopped, and leaves nothing", function()
        local folder = files.temp_dir({ a = JOB, b = JOB })
        local child = start("retry_batch.lua", { folder .. "/a", folder .. "/b" })
        cluster.kubelet:failed(next_pod())
        cluster.kubelet:preempted(next_pod())
        cluster.kubelet:succeeded(next_pod())
        assert.equal(1, child:wait().code)
        local retried = child:stdout():match("/(.), attempt 1: Preempted\n")
        assert.matches(
            "attempt 1: AppError\n.*/" .. retried .. ", attempt 2: succeeded\n$",
            child:stdout()
        )
        assert.same({}, (cluster.plane:list("Job", cluster.namespace)))
    end)

    it("retry_batch leaves nothing when a manifest is bad", function()
        local child =
            start("retry_batch.lua", { files.temp_file(JOB), files.temp_file("kind: Job") })
        assert.equal(1, child:wait().code)
        assert.matches("a kind and an apiVersion", child:stderr())
        assert.same({}, (cluster.plane:list("Job", cluster.namespace)))
    end)

    it("retry_batch gives up on a Job that finds no room, after 3 attempts", function()
        local child = start("retry_batch.lua", { files.temp_file(JOB) }, { ROOM_TIMEOUT = "200ms" })
        local seen = {}
        for _ = 1, 3 do
            local pod = next_pod(seen)
            seen[pod.metadata.uid] = true
            assert.equal(1, #cluster.plane:list("Job", cluster.namespace))
            cluster.kubelet:unschedulable(pod)
        end
        assert.equal(1, child:wait().code)
        assert.matches("attempt 2: Unschedulable\n.*attempt 3: Unschedulable\n$", child:stdout())
        assert.matches(
            "after 3 attempts: Unschedulable[^\n]*Insufficient cpu[^\n]*\n$",
            child:stderr()
        )
        assert.same({}, (cluster.plane:list("Job", cluster.namespace)))
    end)

    it("retry_batch stops a Job that it has given up, while another still runs", function()
        local paths = { files.temp_file(JOB), files.temp_file(JOB) }
        local child = start("retry_batch.lua", paths, { ROOM_TIMEOUT = "200ms" })
        local stuck = cluster.kubelet:unschedulable(next_pod())
        cluster.plane:await_absence(stuck)
        cluster.kubelet:succeeded(next_pod())
        cluster.kubelet:succeeded(next_pod())
        assert.equal(0, child:wait().code)
        assert.matches("attempt 2: succeeded\n$", child:stdout())
    end)
end)
