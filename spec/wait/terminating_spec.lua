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
end)
