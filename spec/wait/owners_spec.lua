local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")

live.describe("a wait that ends badly on a custom resource", function(cluster)
    local scene = scene_of(cluster)

    local function with_condition(owner, condition_type, status)
        local condition = { type = condition_type, status = status, reason = "Rolling" }
        return cluster.plane:patch_status(owner, { conditions = { condition } })
    end

    local function create_bad_pod(owner)
        local pod = scene.create("pod", "p", { metadata = objects.owned_by(owner) })
        cluster.kubelet:waiting(pod, "InvalidImageName", "no such image")
    end

    it("names the cause below another custom resource, in time for the policy", function()
        local shop = with_condition(scene.create_custom("Storefront", "shop"), "Ready", "False")
        create_bad_pod(scene.create_custom("Shard", "east", { metadata = objects.owned_by(shop) }))
        local _, message, failure = scene.client:wait("storefront/shop", { timeout = 60 })
        local target = failure.targets[1]
        assert.same(
            { "failed", "InvalidImage", "fail", false },
            { failure.code, target.cause, target.action, target.done }
        )
        assert.matches("storefront/shop failed: InvalidImage in container main of pod p", message)

        local explained = scene.client:explain("storefront/shop")
        local reported = scene.client:report(nil, { kinds = { "storefronts" } }).items[1]
        assert.same({ target.evidence, target.evidence }, { explained.evidence, reported.evidence })
    end)

    it("names the cause below one that is cluster-scoped", function()
        local fleet = scene.create_custom("Flotilla", cluster.namespace, nil, { scope = "Cluster" })
        create_bad_pod(with_condition(fleet, "Stalled", "True"))
        local _, message, failure = scene.client:wait("flotilla/" .. cluster.namespace)
        assert.same({ "failed", "InvalidImage" }, { failure.code, failure.targets[1].cause })
        assert.matches("failed: InvalidImage", message)
    end)

    it("keeps its verdict when it may not look further", function()
        with_condition(scene.create_custom("Storefront", "shop"), "Stalled", "True")
        local client = scene.client_with({ { verbs = { "get" }, resources = { "storefronts" } } })
        local failure = select(3, client:wait("storefront/shop"))
        assert.same({ "failed", "ReconcileFailed" }, { failure.code, failure.targets[1].cause })
    end)
end)

live.describe("a wait on a custom resource", function(cluster)
    local scene = scene_of(cluster)

    ---Gives the object each status in turn, as soon as the wait has told of the one before.
    local function play(object, statuses)
        local told = {}
        local function on_change(diagnosis)
            told[#told + 1] = ("%s %s"):format(
                diagnosis.status,
                diagnosis.cause or diagnosis.reason or diagnosis.basis
            )
            if statuses[#told] then cluster.plane:patch_status(object, statuses[#told]) end
        end
        local result, _, failure =
            scene.client:wait(object, { timeout = 60, on_change = on_change })
        return told, (result or failure).code
    end

    it("goes from no status through progress and failure to success", function()
        local told, code = play(
            scene.create_custom("Warehouse", "w"),
            { { phase = "Provisioning" }, { phase = "Failed" }, { phase = "Ready" } }
        )
        assert.same({
            "InProgress NoStatus",
            "InProgress Provisioning",
            "Failed ReconcileFailed",
            "Current conventions",
        }, told)
        assert.equal("ok", code)
    end)

    it("ends at once when a known run fails", function()
        local function succeeded(status, reason)
            return { conditions = { { type = "Succeeded", status = status, reason = reason } } }
        end
        local run = scene.create_custom("TaskRun", "t", nil, { group = "tekton.dev" })
        local told, code =
            play(run, { succeeded("Unknown", "Running"), succeeded("False", "Failed") })
        assert.same({ "InProgress NoStatus", "InProgress Running", "Failed ReconcileFailed" }, told)
        assert.equal("failed", code)
    end)

    it("waits for what it owns, if it says nothing", function()
        local app = cluster.plane:patch_status(scene.create_custom("Warehouse", "w"), { size = 1 })
        local set = scene.create("statefulset", "db", { metadata = objects.owned_by(app) })
        local pod = cluster.kubelet:await_pod(set)
        local _, message, failure = scene.client:wait(app, { timeout = 0 })
        assert.equal("timeout", failure.code)
        assert.matches("waiting on the scheduling of pod db%-0, for %d+s", message)
        cluster.kubelet:ready(pod)
        assert.equal("NoSignal", assert(scene.client:wait(app)).targets[1].warnings[1].reason)
    end)
end)
