local live = require("spec.support.live")
local scene_of = require("spec.explain.scene")

live.describe("a pod that is being deleted", function(cluster)
    local scene = scene_of(cluster)

    local function pod_in(state, name)
        local metadata = { labels = { group = "g" }, finalizers = { "example.com/hold" } }
        local pod = scene.create("pod", name, { metadata = metadata })
        return cluster.kubelet[state](cluster.kubelet, pod)
    end

    it("does not count as running", function()
        cluster.plane:delete(pod_in("ready", "old"))
        pod_in("ready", "new")
        local pods = scene.client:wait_pods({ selector = "group=g", phase = "Running" })
        assert.same({ 1, "new" }, { #pods, pods[1].name })
    end)

    for name, target in pairs({
        name = "pod/bad",
        selector = { kind = "pod", selector = "group=g" },
    }) do
        it(("fails a wait by %s if it had failed before the wait began"):format(name), function()
            cluster.plane:delete(pod_in("failed", "bad"))
            pod_in("succeeded", "good")
            local result, _, failure = scene.client:wait(target, { finished = true, timeout = 20 })
            assert.equal("failed", (result or failure).code)
            local bad = failure.targets[1]
            assert.same(
                { "bad", "Failed", "PodFailed", "AppError" },
                { bad.name, bad.status, bad.reason, bad.cause }
            )
        end)
    end
end)
