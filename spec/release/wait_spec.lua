local contract = require("spec.release.contract")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene = require("spec.release.scene")

local ABSENT, NUMBER = contract.ABSENT, contract.NUMBER
local fails, holds, including, named =
    contract.fails, contract.holds, contract.including, contract.named
local keep = keeper()

---A callback that records its argument, and calls `action` the first time.
local function after_first(action)
    local seen = {}
    return function(value)
        seen[#seen + 1] = value
        if #seen == 1 then action() end
    end,
        seen
end

live.describe("a released wait", function(cluster)
    local client
    before_each(function()
        client = keep(scene.connect(cluster))
    end)

    for way, interval in pairs({ watching = false, polling = "50ms" }) do
        it("follows a Job to ok by " .. way, function()
            local job, pod = scene.job(cluster, "x")
            local on_change, seen = after_first(function()
                cluster.kubelet:succeeded(pod)
            end)
            local target = {
                kind = "Job",
                namespace = cluster.namespace,
                name = "x",
                uid = job.metadata.uid,
                status = "Current",
                final = true,
                done = true,
                action = ABSENT,
            }
            holds(
                { code = "ok", elapsed = NUMBER, targets = { target } },
                client:wait(
                    "job/x",
                    { timeout = "2m", interval = interval or nil, on_change = on_change }
                )
            )
            holds({ name = "x", status = "InProgress" }, seen[1])
        end)
    end

    it("ends as the Job and the policy say", function()
        local _, pod = scene.oom_job(cluster, "x")
        local oom = {
            status = "Failed",
            cause = "OOM",
            pod = pod.metadata.name,
            exit_code = 137,
            done = false,
        }
        fails({ code = "failed", elapsed = NUMBER, targets = { oom } }, client:wait("job/x"))
        local retry = { { cause = "OOM", action = "retry", max_attempts = 2 } }
        fails(
            { code = "retry", targets = { { action = "retry" } } },
            client:wait("job/x", { policy = retry })
        )
        fails(
            { code = "failed", targets = { { action = "fail" } } },
            client:wait("job/x", { policy = retry, attempt = 2 })
        )
        local accept = ks.policy({ { cause = "OOM", action = "accept" } })
        holds(
            { code = "ok", targets = { { action = "accept", done = true } } },
            client:wait("job/x", { policy = accept })
        )
    end)

    it("takes an array of targets, namespace, finished and generation", function()
        local job = cluster.plane:create(objects.cronjob(cluster.namespace, "y"))
        cluster.kubelet:ready(scene.pod(cluster, "x"))
        local elsewhere = keep(scene.connect(cluster, { namespace = "default" }))
        holds(
            { targets = { { name = "y" }, { name = "x" } } },
            elsewhere:wait({ job, "pod/x" }, { namespace = cluster.namespace })
        )
        fails(
            { code = "timeout", targets = { { done = false } } },
            client:wait("pod/x", { finished = true, timeout = 0 })
        )
        local later = { kind = "cronjob", name = "y", generation = 2 }
        fails({ code = "timeout" }, client:wait(later, { timeout = 0 }))
    end)

    it("takes selectors and min_count, and tells of a member that left", function()
        local selector = { kind = "pods,cronjobs", selector = "app in (x,y)" }
        holds({ code = "ok", targets = {} }, client:wait(selector, { min_count = 0 }))
        fails({
            code = "not_found",
            targets = including({ { kind = "Pod", selector = contract.TEXT } }),
        }, client:wait(selector, { timeout = 0 }))
        cluster.plane:create(objects.cronjob(cluster.namespace, "y"))
        local pod = scene.pod(cluster, "x")
        local on_change, seen = after_first(function()
            cluster.plane:delete(pod)
        end)
        local waited = client:wait(
            { kind = "pods", selector = "app=x" },
            { min_count = 0, on_change = on_change }
        )
        holds({ code = "ok" }, waited)
        holds(including({ { name = "x", left = true } }), seen)
        holds({ targets = named("y") }, client:wait(selector))
        fails({ code = "timeout" }, client:wait(selector, { min_count = 2, timeout = 0 }))
    end)

    it("takes deleted, must_exist and abort, and says gone", function()
        local job = scene.job(cluster, "x")
        fails({ code = "timeout" }, client:wait("job/x", { deleted = true, timeout = 0 }))
        local on_change = after_first(function()
            cluster.plane:delete(job)
        end)
        fails(
            { code = "gone", targets = { { name = "x", done = false } } },
            client:wait("job/x", { on_change = on_change })
        )
        holds(
            { code = "ok", targets = { { status = "NotFound", done = true } } },
            client:wait("job/x", { deleted = true })
        )
        fails(
            { code = "not_found", targets = { { status = "NotFound" } } },
            client:wait("job/x", { must_exist = true })
        )
        fails(
            { code = "aborted", elapsed = NUMBER },
            client:wait("job/x", { abort = scene.always })
        )
        fails({ code = "input", targets = {} }, client:wait("job/a/b/c"))
    end)

    it("for pods counts a Job's", function()
        local _, pod = scene.job(cluster, "x")
        local on_change, seen = after_first(function()
            cluster.kubelet:succeeded(pod)
        end)
        local summary = { name = pod.metadata.name, phase = "Succeeded", owner_name = "x" }
        holds(
            { summary },
            client:wait_pods({ job = "x", on_change = on_change, interval = "50ms" })
        )
        holds(0, seen[1])
        fails(
            { code = "timeout", count = 1, pods = { summary } },
            client:wait_pods({ job = "x", count = 2, timeout = 0 })
        )
        fails(
            { code = "aborted" },
            client:wait_pods({ job = "x", count = 2, abort = scene.always })
        )
    end)

    it("for pods takes each way to choose them", function()
        local cronjob = cluster.plane:create(objects.cronjob(cluster.namespace, "c"))
        local job = cluster.plane:create(
            objects.job(cluster.namespace, "c-1", { metadata = objects.owned_by(cronjob) })
        )
        local own = cluster.kubelet:await_pod(job).metadata.name
        scene.pod(cluster, "c-10", { labels = { of = cluster.namespace } })
        local elsewhere = keep(scene.connect(cluster, { namespace = "default" }))
        for _, case in ipairs({
            { own, { cronjob = "c" } },
            { own, { job = "c-1" } },
            { own .. " c-10", { job = "c-1", compat = "aws-k8s-tester" } },
            { "c-10", { field_selector = "metadata.name=c-10" } },
        }) do
            local options =
                objects.merge(case[2], { namespace = cluster.namespace, phase = "Pending" })
            holds(named(case[1]), elsewhere:wait_pods(options))
        end
        holds(
            named("c-10"),
            elsewhere:wait_pods({
                selector = "of=" .. cluster.namespace,
                all_namespaces = true,
                phase = "Pending",
            })
        )
    end)
end)
