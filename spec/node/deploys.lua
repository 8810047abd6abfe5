-- Specs of a wait beside a real helm, on a real kubelet. live.lua calls this once its node is up.
-- Each runs with every version of Helm, side by side.
local assert = require("luassert")
local busted = require("busted")
local helm = require("spec.support.helm")
local lists = require("spec.support.lists")
local machine = require("spec.support.node.machine")
local objects = require("spec.support.objects")
local workloads = require("spec.node.workloads")

local shell, FOREVER = workloads.shell, workloads.FOREVER

-- For Helm to give up, once the emulated node has had the time to show why.
local HELM_TIMEOUT = "--timeout=90s"

local function app(script, memory)
    local limits = { resources = { limits = { memory = memory or "64Mi" } } }
    return workloads.deployment({ shell(script or FOREVER, limits) })
end

local function hook(event, pod)
    local job = workloads.job(pod)
    job.metadata.name = "migrate"
    return helm.hook(job, event, "before-hook-creation,hook-failed")
end

local FAILING = { shell("echo migrating; echo relation users exists; exit 3") }
local CRASHING = "echo cannot reach the database; exit 7"

return function(current_plane, only_first)
    local clusters

    busted.before_each(function()
        local plane = current_plane()
        clusters = {}
        for index, version in ipairs(helm.VERSIONS) do
            clusters[index] = { plane = plane, namespace = plane:namespace(), helm = version }
        end
    end)

    busted.after_each(function()
        for _, cluster in ipairs(clusters) do
            if cluster.gate then cluster.gate:stop() end
            cluster.plane:delete({ kind = "Namespace", metadata = { name = cluster.namespace } })
        end
    end)

    local function start(arguments_for)
        for _, cluster in ipairs(clusters) do
            cluster.gate = helm.gate(cluster, arguments_for(cluster.helm), { "--timeout=10m" })
        end
    end

    local function expect(exit_code, check)
        for _, cluster in ipairs(clusters) do
            local result = helm.outcome(cluster.gate, exit_code, 2 * machine.PATIENCE)
            if check then check(result.culprit, result, cluster) end
        end
    end

    local function upgrade(templates, ...)
        local arguments = helm.upgrade(templates, ...)
        start(function()
            return arguments
        end)
    end

    local function assert_gone(cluster)
        assert.is_nil(cluster.plane:get("Job", cluster.namespace, "migrate"))
    end

    busted.it("keeps the cause and the log of a hook that Helm deletes", function()
        upgrade({ hook("pre-install", FAILING) })
        expect(1, function(culprit, result, cluster)
            assert_gone(cluster)
            assert.same({ "AppError", "workload", 3, "migrate", 1 }, {
                culprit.cause,
                culprit.fault,
                culprit.exit_code,
                culprit.root.name,
                result.revision,
            })
            assert.equal("migrating\nrelation users exists\n", culprit.logs)
        end)
    end)

    if only_first then return end

    busted.it("does so for a hook that is a pod, which Helm deletes the moment it fails", function()
        upgrade({
            helm.hook(
                workloads.pod(objects.merge(FAILING, { restartPolicy = "Never" })),
                "pre-install",
                "hook-failed"
            ),
        })
        expect(1, function(culprit)
            assert.same({ "AppError", "Pod" }, { culprit.cause, culprit.root.kind })
            assert.equal("migrating\nrelation users exists\n", culprit.logs)
        end)
    end)

    busted.it("names the sidecar that keeps a hook from ending", function()
        local proxy = shell("echo proxy is listening; " .. FOREVER, { name = "proxy" })
        upgrade({ hook("pre-install", { shell("echo migrated"), proxy }) }, HELM_TIMEOUT)
        expect(1, function(culprit, _, cluster)
            assert_gone(cluster)
            assert.same({ "DeadlineExceeded", "proxy" }, { culprit.cause, culprit.container })
            assert.matches(
                "container proxy .* to exit, now that container main has",
                culprit.detail
            )
            assert.matches("make it a sidecar", culprit.hint)
            assert.equal("proxy is listening\n", culprit.logs)
        end)
    end)

    busted.it("fails on a rollback's hook, which leaves the release pending", function()
        for _ = 1, 2 do
            upgrade({ hook("pre-rollback", FAILING) })
            expect(0)
        end
        start(function()
            return { "rollback", "shop", "1" }
        end)
        expect(1, function(culprit, result)
            assert.same({ "AppError", 3 }, { culprit.cause, result.revision })
            assert.matches("relation users exists\n$", culprit.logs)
            assert.matches(
                "pending%-rollback.* run helm rollback shop 2",
                culprit.warnings[1].message
            )
        end)
    end)

    busted.it("explains the revision that Helm has rolled back", function()
        upgrade({ app() })
        expect(0)
        local broken = app(CRASHING, "48Mi")
        broken.spec.template.spec.containers[1].readinessProbe =
            { exec = { command = { "false" } } }
        start(function(version)
            return helm.upgrade({ broken }, version.atomic, HELM_TIMEOUT)
        end)
        expect(1, function(culprit, result)
            assert.same(
                { "RolledBack", 7, 2 },
                { culprit.reason, culprit.exit_code, result.revision }
            )
            assert.is_true(culprit.cause == "CrashLoop" or culprit.cause == "AppError")
            assert.matches("cannot reach the database\n$", culprit.logs)
            assert.matches("Revision 2 failed and was rolled back", result.message)
            local limit = lists.filter(culprit.changes, function(change)
                return change.path == "containers[main].resources.limits.memory"
            end)[1]
            assert.same({ "64Mi", "48Mi" }, { limit.from, limit.to })
        end)
    end)

    busted.it("blames a refusal, and not the old pods that crash", function()
        local crashing = helm.upgrade({ app(CRASHING) })
        for _, cluster in ipairs(clusters) do
            cluster.gate = helm.gate(cluster, crashing, { "--fail-on=CrashLoop", "--timeout=10m" })
        end
        expect(1, function(culprit)
            assert.same({ "Deployment", "CrashLoop" }, { culprit.kind, culprit.cause })
        end)
        local refused = app()
        refused.spec.replicas = -1
        upgrade({ refused })
        expect(1, function(culprit)
            assert.same({ "AdmissionDenied", "app" }, { culprit.cause, culprit.root.name })
            assert.matches("spec.replicas: Invalid value", culprit.detail, 1, true)
            assert.is_nil(culprit.logs)
        end)
    end)

    busted.it("passes SIGTERM on, and tells what that has left", function()
        upgrade({ hook("pre-install", { shell("echo step one; " .. FOREVER) }) })
        for _, cluster in ipairs(clusters) do
            cluster.gate:await_output("container main of pod %S+ to finish", machine.PATIENCE)
            cluster.gate:signal("TERM")
        end
        expect(143, function(culprit, result)
            assert.same({ "aborted", "Failed" }, { result.code, culprit.status })
            assert.matches("context canceled", culprit.message)
            assert.equal("step one\n", culprit.logs)
        end)
    end)
end
