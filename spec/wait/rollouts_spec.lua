local background = require("spec.support.background")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")

live.describe("waiting for a rollout", function(cluster)
    local function create(kind, name, options)
        return cluster.plane:create(objects[kind](cluster.namespace, name, options))
    end

    local function set_image(deployment, image)
        local template = { spec = { containers = { { name = "main", image = image } } } }
        return cluster.plane:patch(deployment, { spec = { template = template } })
    end

    local function serving(spec)
        local web = create("deployment", "web", { spec = spec })
        cluster.kubelet:ready(cluster.kubelet:await_pod(web))
        assert(background.wait(cluster, "deploy/web"):finish())
        return web
    end

    local function times_out_with(target, cause, options)
        local waiting = background.wait(cluster, target, options)
        waiting:await_change({ cause = cause })
        local _, message, failure =
            background.wait(cluster, target, objects.merge({ timeout = 0.2 }, options)):finish()
        assert.same({ "timeout", cause }, { failure.code, failure.targets[1].cause })
        assert.matches(cause, message)
        waiting.client:close()
        assert.equal("aborted", select(3, waiting:finish()).code)
    end

    it("is never ok for a bad image while the old pods serve", function()
        local web = serving()
        local waiting = background.wait(
            cluster,
            "deploy/web",
            { policy = { { cause = "ImagePull", after = 0.2, action = "fail" } } }
        )
        set_image(web, "registry.example/app:none")
        assert.is_true(waiting:goes_on())
        cluster.kubelet:waiting(cluster.kubelet:await_pod(web), "ImagePullBackOff", "not found")
        local _, _, failure = waiting:finish()
        local diagnosis = failure.targets[1]
        assert.same(
            { "failed", "ImagePull", true },
            { failure.code, diagnosis.cause, diagnosis.available }
        )
        times_out_with("deploy/web", "ImagePull")
    end)

    it("is ok when a pull error clears", function()
        local pod = cluster.kubelet:await_pod(create("deployment", "web"))
        local waiting = background.wait(cluster, "deploy/web", { policy = ks.policy.fail_fast })
        cluster.kubelet:waiting(pod, "ErrImagePull", "timeout")
        waiting:await_change({ cause = "ImagePull" })
        cluster.kubelet:ready(pod)
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("is ok while a broken old revision is being replaced", function()
        local web = create("deployment", "web")
        cluster.kubelet:waiting(cluster.kubelet:await_pod(web), "InvalidImageName")
        set_image(web, "registry.example/app:2")
        local waiting = background.wait(cluster, "deploy/web")
        assert.is_true(waiting:goes_on())
        cluster.kubelet:ready(cluster.kubelet:await_pod(web))
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("times out on a quota, with that cause", function()
        cluster.plane:forbid_pods(cluster.namespace)
        create("deployment", "web")
        times_out_with("deploy/web", "QuotaExceeded")
    end)

    it("times out on a paused Deployment, with that cause", function()
        create("deployment", "web", { spec = { paused = true } })
        times_out_with("deploy/web", "Suspended")
    end)

    it("times out on a crashing OnDelete StatefulSet, with that cause", function()
        local set =
            create("statefulset", "db", { spec = { updateStrategy = { type = "OnDelete" } } })
        cluster.kubelet:crash_looping(cluster.kubelet:await_pod(set))
        times_out_with("sts/db", "CrashLoop")
    end)

    it("fails past the progress deadline, and is ok for the rollback that follows", function()
        local web = serving({ strategy = { type = "Recreate" } })
        set_image(web, "registry.example/app:none")
        cluster.kubelet:waiting(cluster.kubelet:await_pod(web), "ImagePullBackOff")
        cluster.plane:patch(web, { spec = { progressDeadlineSeconds = 1 } })
        local _, _, failure = background.wait(cluster, "deploy/web"):finish()
        assert.same(
            { "failed", "ProgressDeadlineExceeded", "ImagePull" },
            { failure.code, failure.targets[1].reason, failure.targets[1].cause }
        )

        local template =
            { spec = { containers = { { name = "main", image = "registry.example/app:1" } } } }
        cluster.plane:patch(web, { spec = { progressDeadlineSeconds = 600, template = template } })
        local waiting = background.wait(cluster, "deploy/web")
        waiting:without_time(function()
            repeat
                local reason = waiting:await_change({}).reason
            until reason ~= "LatestGenerationNotObserved" and reason ~= "ProgressDeadlineExceeded"
        end)
        assert.is_true(waiting:goes_on(1.5))
        cluster.kubelet:ready(cluster.kubelet:await_pod(web))
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("waits for the generation that a target gives", function()
        local web = serving()
        local waiting = background.wait(cluster, { kind = "deploy", name = "web", generation = 2 })
        waiting:await_change({ reason = "LatestGenerationNotObserved" })
        cluster.plane:patch(web, { spec = { minReadySeconds = 0, revisionHistoryLimit = 3 } })
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("takes a ready bare pod for done, unless it must finish", function()
        local pod = cluster.kubelet:ready(create("pod", "p"))
        assert.equal("ok", assert(background.wait(cluster, "pod/p"):finish()).code)
        local waiting = background.wait(cluster, "pod/p", { finished = true })
        waiting:await_change({ reason = "PodNotFinished" })
        cluster.kubelet:failed(pod, { exit_code = 3 })
        local _, _, failure = waiting:finish()
        assert.same(
            { "failed", "AppError", 3 },
            { failure.code, failure.targets[1].cause, failure.targets[1].exit_code }
        )
    end)

    it("does not take a pod that exits 0 because it was deleted for finished", function()
        local pod = cluster.kubelet:ready(cluster.kubelet:bind(create("pod", "p"), "some-node"))
        local waiting = background.wait(cluster, "pod/p", { finished = true })
        waiting:await_change({})
        cluster.plane:delete(pod)
        cluster.kubelet:succeeded(pod)
        cluster.kubelet:finish_deletion(pod)
        assert.equal("gone", select(3, waiting:finish()).code)
    end)

    for _, how in ipairs({ "deleted", "evicted" }) do
        it(("is ok when a selected pod is %s and replaced, and not before"):format(how), function()
            local web = create("replicaset", "web", { spec = { replicas = 2 } })
            local pods = cluster.kubelet:await_pods(web, 2)
            cluster.kubelet:ready(pods[1])
            local waiting = background.wait(cluster, { kind = "pods", selector = "app=web" })
            waiting:await_change({ name = pods[2].metadata.name })
            if how == "deleted" then
                cluster.plane:delete(pods[2])
            else
                cluster.kubelet:evicted(pods[2])
            end
            waiting:await_change({ left = true })
            assert.is_true(waiting:goes_on())
            local replacement = cluster.kubelet:await_pod(web)
            waiting:without_time(function()
                waiting:await(function()
                    return waiting:has_seen({ name = replacement.metadata.name })
                end, "the replacement")
            end)
            cluster.kubelet:ready(replacement)
            assert.equal(2, #assert(waiting:finish()).targets)
        end)
    end

    it("wants min_count members of a selector", function()
        cluster.kubelet:ready(create("pod", "p"))
        local selection = { kind = "pods", selector = "app in (p,q)" }
        local _, message, failure =
            background.wait(cluster, selection, { min_count = 2, timeout = 0.1 }):finish()
        assert.equal("timeout", failure.code)
        assert.matches("1 of at least 2 match", message)
        local waiting = background.wait(cluster, selection, { min_count = 2 })
        cluster.kubelet:ready(create("pod", "q"))
        assert.equal(2, #assert(waiting:finish()).targets)
        local nothing = { kind = "pods", selector = "app=none" }
        assert.equal(
            "not_found",
            select(3, background.wait(cluster, nothing, { timeout = 0.1 }):finish()).code
        )
    end)

    it("waits for deletion, through a finalizer", function()
        local pod = create("pod", "p", { metadata = { finalizers = { "example.com/hold" } } })
        local waiting = background.wait(cluster, { "pod/p", "job/never-was" }, { deleted = true })
        cluster.plane:delete(pod)
        waiting:await_change({ status = "Terminating" })
        assert.is_true(waiting:goes_on())
        cluster.plane:patch(pod, { metadata = { finalizers = json.null } })
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("does not take a mistyped kind for a deleted one", function()
        local _, message, failure =
            background.wait(cluster, "deplyoment/web", { deleted = true }):finish()
        assert.equal("not_found", failure.code)
        assert.matches("did you mean deployment?", message, 1, true)
    end)

    it("takes manifests of mixed kinds, among them a kind that does not exist yet", function()
        local crd = objects.crd("Late" .. cluster.namespace:gsub("%W", ""))
        local manifests = {
            objects.custom(crd, cluster.namespace, "c"),
            { apiVersion = "v1", kind = "Namespace", metadata = { name = cluster.namespace } },
            objects.deployment(cluster.namespace, "web", { spec = { replicas = 0 } }),
        }
        local waiting = background.wait(cluster, assert(ks.manifests(json.encode(manifests))))
        waiting:await_change({ name = "c", status = "NotFound" })
        cluster.plane:install_crd(crd)
        local custom = cluster.plane:create(manifests[1])
        cluster.plane:create(manifests[3])
        waiting:await_change({ name = "c", reason = "NoStatus" })
        cluster.plane:patch_status(custom, { conditions = { { type = "Ready", status = "True" } } })
        assert.equal(3, #assert(waiting:finish()).targets)
    end)

    it("explains a custom resource through what it owns", function()
        local crd = objects.crd("Stack")
        cluster.plane:install_crd(crd)
        local stack = cluster.plane:create(objects.custom(crd, cluster.namespace, "s"))
        cluster.plane:patch_status(stack, { conditions = { { type = "Ready", status = "False" } } })
        local web = create("deployment", "web", { metadata = objects.owned_by(stack) })
        cluster.kubelet:waiting(cluster.kubelet:await_pod(web), "ErrImagePull")
        times_out_with("stack/s", "ImagePull")
    end)

    it("can be aborted, and leaves a callback's error to the caller", function()
        local stop = false
        local waiting = background.wait(cluster, "job/x", {
            abort = function()
                return stop
            end,
        })
        waiting:await_change({})
        stop = true
        assert.equal("aborted", select(3, waiting:finish()).code)
        local client = assert(ks.connect({ kubeconfig = cluster.plane.kubeconfig }))
        assert.error_matches(function()
            client:wait("job/x", {
                on_change = function()
                    error("the caller's own")
                end,
            })
        end, "the caller's own")
    end)
end)
