local background = require("spec.support.background")
local clients = require("spec.support.clients")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")

live.describe("wait_pods", function(cluster)
    local function create_job(name, count, metadata)
        local spec = { parallelism = count, completions = count, backoffLimit = 0 }
        local job = cluster.plane:create(
            objects.job(cluster.namespace, name, { spec = spec, metadata = metadata })
        )
        return job, cluster.kubelet:await_pods(job, count)
    end

    local function succeed(pods)
        for _, pod in ipairs(pods) do
            cluster.kubelet:succeeded(pod)
        end
    end

    it("returns every pod when it overshoots its count", function()
        succeed(select(2, create_job("load", 3)))
        local pods = assert(background.wait_pods(cluster, { job = "load", count = 2 }):finish())
        assert.equal(3, #pods)
        assert.same({ "Succeeded", "load" }, { pods[1].phase, pods[1].owner_name })
    end)

    it("times out with the count when it never reaches it, whatever a neighbour does", function()
        succeed(select(2, create_job("load-10", 2)))
        succeed({ select(2, create_job("load-1", 2))[1] })
        local result, message, failure =
            background.wait_pods(cluster, { job = "load-1", count = 2, timeout = 0.3 }):finish()
        assert.is_nil(result)
        assert.same({ "timeout", 1, 1 }, { failure.code, failure.count, #failure.pods })
        assert.matches("1 of 2 pods are Succeeded", message)
        local by_prefix = { job = "load-1", count = 2, compat = "aws-k8s-tester" }
        assert.equal(3, #assert(background.wait_pods(cluster, by_prefix):finish()))
    end)

    for name, interval in pairs({ watching = false, polling = 0.05 }) do
        it("reports each count when " .. name, function()
            local _, pods = create_job("load", 2)
            local waiting = background.wait_pods(
                cluster,
                { job = "load", count = 2, interval = interval or nil }
            )
            for index, pod in ipairs(pods) do
                waiting:await_change(index - 1)
                cluster.kubelet:succeeded(pod)
            end
            assert.equal(2, #assert(waiting:finish()))
            assert.same({ 0, 1, 2 }, waiting.changes)
        end)
    end

    it("fails early, with the cause, when the Job has failed", function()
        local _, pods = create_job("load", 2)
        local waiting = background.wait_pods(cluster, { job = "load", count = 2 })
        waiting:await_change(0)
        cluster.kubelet:oom_killed(pods[1])
        local _, message, failure = waiting:finish()
        assert.same({ "failed", 0 }, { failure.code, failure.count })
        assert.matches("^job/load failed: OOM .*; 0 of 2 pods are Succeeded$", message)
    end)

    it("does not count the pods of an earlier Job of the same name", function()
        local older, pods = create_job("load", 1)
        succeed(pods)
        cluster.plane:await_condition(older, "Complete")
        cluster.plane:delete(older, { propagationPolicy = "Orphan" })
        cluster.plane:await_absence(older)
        create_job("load", 1)
        assert.equal(
            0,
            select(3, background.wait_pods(cluster, { job = "load", timeout = 0.2 }):finish()).count
        )
    end)

    it("counts the pods of all of a CronJob's Jobs, pruned ones included", function()
        local owned =
            objects.owned_by(cluster.plane:create(objects.cronjob(cluster.namespace, "nightly")))
        succeed(select(2, create_job("nightly-but-not-its", 1)))
        local waiting = background.wait_pods(cluster, { cronjob = "nightly", count = 2 })
        local first, pods = create_job("nightly-1", 1, owned)
        succeed(pods)
        waiting:await_change(1)
        cluster.plane:delete(first)
        cluster.plane:await_absence(pods[1])
        assert.is_true(waiting:goes_on())
        succeed(select(2, create_job("nightly-2", 1, owned)))
        assert.equal(2, #assert(waiting:finish()))
    end)

    it("counts by label and field selectors, and uncounts a running pod that is deleted", function()
        local function running(name, node)
            local options =
                { metadata = { labels = { app = "web" } }, pod_spec = { nodeName = node } }
            return cluster.kubelet:ready(
                cluster.plane:create(objects.pod(cluster.namespace, name, options))
            )
        end
        local first = running("a", "here")
        running("b", "elsewhere")
        local options = {
            selector = "app=web",
            field_selector = "spec.nodeName=here",
            phase = "Running",
            count = 2,
        }
        local waiting = background.wait_pods(cluster, options)
        waiting:await_change(1)
        cluster.kubelet:finish_deletion(first)
        waiting:await_change(0)
        running("c", "here")
        running("d", "here")
        local pods = assert(waiting:finish())
        assert.same({ "c", "d" }, { pods[1].name, pods[2].name })
    end)

    local function timeout_message(options)
        options.timeout = 0.3
        local _, message, failure = background.wait_pods(cluster, options):finish()
        assert.equal("timeout", failure.code)
        return message
    end

    it("says at a timeout what holds up the other pods of a selector, causes first", function()
        local pods = {}
        for _, name in ipairs({ "a", "b", "c" }) do
            local options = { metadata = { labels = { app = "web" } } }
            pods[name] = cluster.plane:create(objects.pod(cluster.namespace, name, options))
        end
        cluster.kubelet:ready(pods.a)
        cluster.kubelet:waiting(pods.c, "ImagePullBackOff", "no such tag")
        assert.matches(
            "1 of 3 pods are Running; pod/c: ImagePull .*no such tag; pod/b: .*waiting on ",
            timeout_message({ selector = "app=web", phase = "Running", count = 3 })
        )
    end)

    it("says at a timeout that there are too few pods", function()
        succeed(select(2, create_job("load", 1)))
        assert.matches("; no pod matches$", timeout_message({ selector = "job-name=other" }))
        assert.matches(
            "; no other pod matches$",
            timeout_message({ selector = "job-name=load", count = 2 })
        )
    end)

    it("blames only its own pods when a CronJob's count times out", function()
        local cron_job = cluster.plane:create(objects.cronjob(cluster.namespace, "nightly"))
        local _, own = create_job("nightly-1", 1, objects.owned_by(cron_job))
        local _, others = create_job("neighbour", 1)
        cluster.kubelet:unschedulable(own[1])
        cluster.kubelet:unschedulable(others[1])
        local message = timeout_message({ cronjob = "nightly" })
        assert.matches("; pod/nightly%-1%-%w+: Unschedulable", message)
        assert.not_matches("neighbour", message)
    end)

    it("can be aborted, and refuses misuse", function()
        local waiting = background.wait_pods(cluster, { job = "load", abort = os.time })
        assert.equal("aborted", select(3, waiting:finish()).code)
        assert.error_matches(function()
            waiting.client:wait_pods({ count = 1 })
        end, "job, cronjob and selector")
        assert.error_matches(function()
            waiting.client:wait_pods({ job = "x", phase = "Done" })
        end, "option phase")
    end)
end)

live.describe("wait_pods, at its timeout,", function(cluster)
    local function ending(options)
        options.timeout = 0.1
        local _, message, failure = background.wait_pods(cluster, options):finish()
        return failure.code, message, failure.count
    end

    it("says that a Job or CronJob never appeared", function()
        local message = "job/nope was not found in namespace " .. cluster.namespace
        assert.same({ "not_found", message, 0 }, { ending({ job = "nope" }) })
        assert.same({ "not_found", "cron" .. message, 0 }, { ending({ cronjob = "nope" }) })
    end)

    it("needs no Job under the rule that goes by a pod's name", function()
        assert.equal("timeout", (ending({ job = "nope", compat = "aws-k8s-tester" })))
    end)
end)

describe("wait_pods, given an empty namespace,", function()
    it("refuses it, and does not count the pods of all namespaces", function()
        local pod = objects.pod("other", "web", { metadata = { labels = { app = "web" } } })
        pod.status = { phase = "Succeeded" }
        local client = assert(ks.fake({ script = { { apply = pod } } }))
        assert(client:wait_pods({ selector = "app=web", namespace = "other" }))
        clients.assert_failure(
            "input",
            '^"" is not a valid namespace',
            client:wait_pods({ selector = "app=web", namespace = "" })
        )
    end)
end)
