local S = require("spec.rules.samples")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")

live.describe("a custom resource on a cluster", function(cluster)
    local scene = scene_of(cluster)

    local function ready(kind, name, owner)
        local object =
            scene.create_custom(kind, name, { metadata = owner and objects.owned_by(owner) })
        return cluster.plane:patch_status(object, S.conditions(S.holds("Ready")).status)
    end

    it("is held back by a workload that it owns through another kind", function()
        local site = ready("Site", "shop")
        local metadata = objects.owned_by(ready("Tier", "front", site))
        local web = scene.create("deployment", "web", { metadata = metadata })
        cluster.kubelet:waiting(cluster.kubelet:await_pod(web), "InvalidImageName", "no such image")
        scene.settled(web, { replicas = 1 })
        local HELD = { status = "InProgress", reason = "WorkloadNotDone", cause = "InvalidImage" }
        S.expect(HELD, scene.client:explain("site/shop"))
        local failure = select(3, scene.client:wait("site/shop", { timeout = 60 }))
        assert.equal("failed", failure.code)
        S.expect(HELD, failure.targets[1])
    end)

    it("reads no Node or event while its pods are up", function()
        local pod = scene.create("pod", "p", {
            metadata = objects.owned_by(ready("Site", "shop")),
            spec = { restartPolicy = "Always" },
        })
        cluster.kubelet:ready(pod)
        local requests = scene.requests(function()
            S.expect({ status = "Current" }, scene.client:explain("site/shop"))
        end)
        assert.matches("pods", table.concat(requests, " "))
        assert.not_matches("nodes", table.concat(requests, " "))
        assert.not_matches("events", table.concat(requests, " "))
    end)

    it("warns of its autoscaler", function()
        local metadata = objects.owned_by(ready("Site", "shop"))
        local target = { apiVersion = "apps/v1", kind = "Deployment", name = "web" }
        local autoscaler = cluster.plane:create({
            apiVersion = "autoscaling/v2",
            kind = "HorizontalPodAutoscaler",
            metadata = objects.merge(metadata, { namespace = cluster.namespace, name = "h" }),
            spec = { scaleTargetRef = target, maxReplicas = 2 },
        })
        local blind = S.conditions(S.fails("ScalingActive", "FailedGetExternalMetric", "no queue"))
        cluster.plane:patch_status(autoscaler, S.with(blind.status, { desiredReplicas = 1 }))
        assert.equal("NoMetrics", S.warnings(scene.client:explain("site/shop")))
    end)

    it("awaits the status that its definition prints, whatever its plural", function()
        local columns = { { name = "Phase", type = "string", jsonPath = ".status.phase" } }
        scene.create_custom("Cactus", "c", nil, { plural = "cacti", columns = columns })
        S.expect({ status = "InProgress", reason = "NoStatus" }, scene.client:explain("cactus/c"))
        local failure = select(3, scene.client:wait("cactus/c", { timeout = 0 }))
        assert.matches("may not be running", failure.targets[1].hint)
    end)

    it("awaits the status that another object has", function()
        scene.create_custom("Kiosk", "new")
        S.expect({ status = "Current" }, scene.client:explain("kiosk/new"))
        ready("Kiosk", "old")
        S.expect({ status = "InProgress", reason = "NoStatus" }, scene.client:explain("kiosk/new"))
    end)

    it("follows the CSV that a Subscription names", function()
        local OLM = { group = "operators.coreos.com" }
        local subscription = scene.create_custom("Subscription", "op", nil, OLM)
        local csv = scene.create_custom("ClusterServiceVersion", "op.v1", nil, OLM)
        cluster.plane:patch_status(
            subscription,
            { state = "AtLatestKnown", installedCSV = "op.v1" }
        )
        cluster.plane:patch_status(csv, { phase = "Failed" })
        local told = {}
        local function on_change(diagnosis)
            told[#told + 1] = diagnosis.reason or diagnosis.status
            if diagnosis.cause then cluster.plane:patch_status(csv, { phase = "Succeeded" }) end
        end
        assert(scene.client:wait(subscription, { timeout = 60, on_change = on_change }))
        assert.same({ "WorkloadFailed", "Current" }, told)

        local rule = { verbs = { "get" }, resources = { "subscriptions" } }
        assert.equal("Unverified", S.warnings(scene.client_with({ rule }):explain(subscription)))
    end)
end)
