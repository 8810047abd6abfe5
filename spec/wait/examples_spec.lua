local cli = require("spec.support.cli")
local files = require("spec.support.files")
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

local HOOK = [[
# Source: chart/templates/hook.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: long-gone
  annotations: { helm.sh/hook: pre-install }
]]

live.describe("the example", function(cluster)
    local function start(name, arguments, stdin)
        local options =
            { script = "examples/" .. name, kubeconfig = cluster.plane.kubeconfig, stdin = stdin }
        local child = cli.spawn(arguments, options)
        finally(function()
            child:stop()
        end)
        return child
    end

    local function next_pod()
        return process.eventually(function()
            for _, pod in ipairs((cluster.plane:list("Pod", cluster.namespace))) do
                if not pod.status.containerStatuses then return pod end
            end
        end, nil, "a new pod")
    end

    local function gate()
        local web = objects.deployment(cluster.namespace, "web")
        cluster.plane:create(web)
        return start(
            "deploy_gate.lua",
            { cluster.namespace },
            "---\n" .. HOOK .. "---\n" .. json.encode(web)
        )
    end

    it("deploy_gate passes a release that turns ready, and leaves hooks out", function()
        local child = gate()
        cluster.kubelet:ready(next_pod())
        assert.equal(0, child:wait().code)
        assert.matches("all 1 objects are ready", child:stdout())
    end)

    it("deploy_gate stops a release that cannot, with the cause and a hint", function()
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

    it("retry_batch runs a Job again after a preemption, but not after its own error", function()
        local child = start("retry_batch.lua", { files.temp_file(JOB), cluster.namespace })
        cluster.kubelet:preempted(next_pod())
        cluster.kubelet:failed(next_pod())
        assert.equal(1, child:wait().code)
        assert.matches(
            "^attempt 1: [^\n]*Preempted[^\n]*\nattempt 2: [^\n]*AppError[^\n]*\n$",
            child:stdout()
        )
    end)

    it("operator keeps a custom resource's status current", function()
        local crd = objects.crd("Shop")
        cluster.plane:install_crd(crd)
        local shop = cluster.plane:create(objects.custom(crd, cluster.namespace, "s"))
        start("operator.lua", { "shop/s", "app=web", cluster.namespace })
        local function await_rollup(status)
            return cluster.plane:await(shop, function(current)
                return current.status and current.status.status == status
            end).status
        end
        assert.equal(0, await_rollup("N/A").service_count)
        cluster.plane:create(objects.deployment(cluster.namespace, "web"))
        await_rollup("Updating")
        cluster.kubelet:ready(next_pod())
        assert.equal(1, await_rollup("OK").services[1].ready_replicas)
    end)
end)
