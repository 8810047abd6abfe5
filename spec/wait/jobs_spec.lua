local background = require("spec.support.background")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")

live.describe("waiting for a Job #smoke", function(cluster)
    local function create_job(name, spec, pod_spec)
        local options = { spec = objects.merge({ backoffLimit = 0 }, spec), pod_spec = pod_spec }
        return cluster.plane:create(objects.job(cluster.namespace, name, options))
    end

    local function started(targets, options)
        local waiting = background.wait(cluster, targets, options)
        waiting:await_change({})
        return waiting
    end

    it("fails at once on OOM, naming the pod, the container and the exit code", function()
        local pod = cluster.kubelet:await_pod(create_job("x"))
        local waiting = started("job/x")
        cluster.kubelet:oom_killed(pod)
        local result, message, failure = waiting:finish()
        assert.is_nil(result)
        assert.equal("failed", failure.code)
        assert.equal(
            ("job/x failed: OOM in container main of pod %s (exit code 137)"):format(
                pod.metadata.name
            ),
            message
        )
        local diagnosis = failure.targets[1]
        assert.same(
            { "Failed", "OOM", 137, false },
            { diagnosis.status, diagnosis.cause, diagnosis.exit_code, diagnosis.done }
        )
        for _, change in ipairs(waiting.changes) do
            assert.not_equal("Unknown", change.cause)
        end
    end)

    it("is ok when it fails once and then succeeds", function()
        local job = create_job("x", { backoffLimit = 2 })
        local waiting = started("job/x")
        cluster.kubelet:failed(cluster.kubelet:await_pod(job))
        local second = cluster.kubelet:await_pod(job)
        assert.is_true(waiting:goes_on())
        cluster.kubelet:succeeded(second)
        local result = assert(waiting:finish())
        assert.same(
            { "ok", "Current", true },
            { result.code, result.targets[1].status, result.targets[1].done }
        )
        assert.is_nil(result.targets[1].cause)
        assert.is_true(result.elapsed > 0)
    end)

    it("says retry for a preempted pod, until the attempts are spent", function()
        local policy = ks.policy({
            { fault = "infrastructure", status = "Failed", action = "retry", max_attempts = 2 },
        })
        local pod = cluster.kubelet:await_pod(create_job("x"))
        local waiting = started("job/x", { policy = policy })
        cluster.kubelet:preempted(pod)
        local _, message, failure = waiting:finish()
        assert.same({ "retry", "Preempted" }, { failure.code, failure.targets[1].cause })
        assert.matches("should be retried: Preempted", message)
        local last = background.wait(cluster, "job/x", { policy = policy, attempt = 2 })
        assert.equal("failed", select(3, last:finish()).code)
    end)

    it("waits for one that is created later", function()
        local waiting = background.wait(cluster, "job/x")
        waiting:await_change({ status = "NotFound" })
        cluster.kubelet:succeeded(cluster.kubelet:await_pod(create_job("x")))
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("says not_found when it never appears, and at once with must_exist", function()
        local _, message, failure = background.wait(cluster, "job/x", { timeout = 0.2 }):finish()
        assert.equal("not_found", failure.code)
        assert.equal("job/x was not found in namespace " .. cluster.namespace, message)
        assert.equal(
            "not_found",
            select(
                3,
                background.wait(cluster, "job/x", { timeout = 3600, must_exist = true }):finish()
            ).code
        )
    end)

    for state, code in pairs({ succeeded = "ok", oom_killed = "failed" }) do
        it(("is %s when its TTL removes it beside a slower Deployment"):format(code), function()
            local job = create_job("x", { ttlSecondsAfterFinished = 0 })
            local web = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
            local waiting = started({ "job/x", "deploy/web" })
            cluster.kubelet[state](cluster.kubelet, cluster.kubelet:await_pod(job))
            cluster.plane:await_absence(job)
            assert.equal(code == "ok", waiting:goes_on(code == "ok" and 0.5 or 60))
            cluster.kubelet:ready(cluster.kubelet:await_pod(web))
            local result, _, failure = waiting:finish()
            assert.equal(code, (result or failure).code)
            assert.equal(code == "failed" and "OOM" or nil, (result or failure).targets[1].cause)
        end)
    end

    it("is gone when it is deleted while it runs", function()
        local job = create_job("x")
        cluster.kubelet:ready(cluster.kubelet:await_pod(job))
        local waiting = started("job/x")
        cluster.plane:delete(job)
        local _, message, failure = waiting:finish()
        assert.equal("gone", failure.code)
        assert.matches("^job/x was deleted before it finished", message)
    end)

    it("still names OOM when the controller has deleted the restarting pod", function()
        local job = create_job("x", { backoffLimit = 1 }, { restartPolicy = "OnFailure" })
        local pod = cluster.kubelet:await_pod(job)
        local waiting = started("job/x")
        cluster.kubelet:crash_looping(pod, { exit_code = 137, reason = "OOMKilled", restarts = 2 })
        cluster.plane:await_absence(pod)
        local _, _, failure = waiting:finish()
        local diagnosis = failure.targets[1]
        assert.same(
            { "failed", "OOM", pod.metadata.name },
            { failure.code, diagnosis.cause, diagnosis.pod }
        )
    end)

    it("ignores the pods of a Job with a longer name, and of an older namesake", function()
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(create_job("x-full")))
        local older = create_job("x")
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(older))
        cluster.plane:await_condition(older, "Failed")
        cluster.plane:delete(older, { propagationPolicy = "Orphan" })
        cluster.plane:await_absence(older)

        local pod = cluster.kubelet:await_pod(create_job("x"))
        local waiting = started("job/x", { policy = { { cause = "OOM", action = "fail" } } })
        assert.is_true(waiting:goes_on())
        cluster.kubelet:succeeded(pod)
        assert.equal("ok", assert(waiting:finish()).code)
    end)

    it("does not take a finished namesake for the uid that was asked for", function()
        local job = create_job("x")
        cluster.kubelet:succeeded(cluster.kubelet:await_pod(job))
        cluster.plane:await_condition(job, "Complete")
        assert.equal("ok", assert(background.wait(cluster, job):finish()).code)
        local other = { kind = "Job", name = "x", uid = "another" }
        assert.equal(
            "not_found",
            select(3, background.wait(cluster, other, { timeout = 0.1 }):finish()).code
        )
    end)

    it("times out on a suspended one, with that cause", function()
        cluster.plane:await_condition(create_job("x", { suspend = true }), "Suspended")
        local _, message, failure = background.wait(cluster, "job/x", { timeout = 0.3 }):finish()
        assert.same({ "timeout", "Suspended" }, { failure.code, failure.targets[1].cause })
        assert.matches("^timed out after 0.3s: job/x: Suspended", message)
        local accepting = { policy = { { cause = "Suspended", action = "accept" } } }
        assert.equal("ok", assert(background.wait(cluster, "job/x", accepting):finish()).code)
    end)

    it("fails at once on an image name that can never be pulled", function()
        cluster.kubelet:waiting(
            cluster.kubelet:await_pod(create_job("x")),
            "InvalidImageName",
            "bad name"
        )
        local _, message, failure = background.wait(cluster, "job/x"):finish()
        assert.equal("failed", failure.code)
        assert.matches("InvalidImage in container main of pod x%-%w+; check .*: bad name", message)
    end)
end)
