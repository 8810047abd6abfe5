local S = require("spec.rules.samples")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")
local spelling = require("spec.support.spelling")

local ABSENT, holds, conditions, event, explain =
    S.ABSENT, S.holds, S.conditions, S.event, S.explain
local NONE = { cause = ABSENT }

describe("a pod that only looks well", function()
    local READY = conditions(holds("Ready"))
    ---Its last run lasted 20 s.
    local function restarted(times, running_for, ...)
        local status = S.after_exit(S.running("main", running_for), ...)
        return S.pod(
            "p",
            "Running",
            { S.with(status, { ready = true, restartCount = times }) },
            READY
        )
    end
    local long_run = restarted(5, 5, 1)
    long_run.status.containerStatuses[1].lastState.terminated.startedAt = S.ago(220)
    local function succeeded(...)
        return S.pod("p", "Succeeded", { S.exited("main", 0) }, ...)
    end
    local function disrupted(reason)
        return succeeded(conditions(holds("DisruptionTarget", reason)))
    end
    local ALWAYS = { spec = { restartPolicy = "Always" } }
    local function exits_zero(times)
        return S.pod(
            "p",
            "Running",
            { S.with(S.exited("main", 0), { restartCount = times }) },
            ALWAYS
        )
    end
    local function resize(reason)
        return S.pod(
            "p",
            "Running",
            nil,
            conditions(holds("Ready"), holds("PodResizePending", reason))
        )
    end
    local WELL = { status = "Current", cause = ABSENT }
    local function stopped(cause)
        return { status = "Failed", reason = "PodStopped", final = true, cause = cause }
    end

    local rows = {
        {
            "is in a loop until it outlasts its last run by 30 s",
            restarted(2, 49, 1),
            { status = "InProgress", cause = "CrashLoop" },
        },
        {
            "has that exit's cause",
            restarted(2, 5, 137, "OOMKilled"),
            { status = "InProgress", cause = "OOM" },
        },
        { "is well after that", restarted(2, 50, 1), WELL },
        { "is well after one restart", restarted(1, 5, 1), WELL },
        { "is well after a run of 2 minutes", long_run, WELL },
        {
            "is well after a restart of all containers",
            restarted(3, 5, 137, "RestartingAllContainers"),
            WELL,
        },
        { "was stopped by a drain", disrupted("EvictionByEvictionAPI"), stopped("Evicted") },
        { "was stopped by preemption", disrupted("PreemptionByScheduler"), stopped("Preempted") },
        { "was stopped if it was to run for ever", succeeded(ALWAYS), stopped("Unknown") },
        {
            "but not if its container was to run once",
            succeeded(ALWAYS, S.main_with({ restartPolicy = "Never" })),
            WELL,
        },
        { "has no cause when a rollout removes it", succeeded(ALWAYS, S.DELETING), NONE },
        { "loops on exit 0", exits_zero(1), { cause = "CrashLoop", exit_code = 0 } },
        { "but not on the first", exits_zero(0), NONE },
        {
            "cannot be resized",
            resize("Infeasible"),
            { status = "InProgress", cause = "Unschedulable" },
        },
        {
            "may yet be resized",
            resize("Deferred"),
            { reason = "ResizePending", cause = S.ABSENT },
        },
    }
    S.each(explain, rows)

    it("is judged the same in a list", function()
        for _, row in ipairs(rows) do
            S.expect(row[3], ks.scan(spelling.json({ row[2] }), { now = S.NOW })[1])
        end
    end)

    it("is Current to kstatus", function()
        for _, pod in ipairs({ restarted(2, 5, 1), disrupted("Drain"), resize("Infeasible") }) do
            assert.equal("Current", ks.status(pod, { compat = "kstatus", now = S.NOW }).status)
        end
    end)

    it("was stopped if only an event says so", function()
        S.expect(
            stopped("Evicted"),
            explain(succeeded(), event(succeeded(), "Evicted", "low on memory"))
        )
    end)

    for _, kind in ipairs({ "StatefulSet", "ReplicaSet" }) do
        it("holds back its " .. kind, function()
            local counts = { replicas = 1, readyReplicas = 1, availableReplicas = 1 }
            counts.currentReplicas, counts.fullyLabeledReplicas = 1, 1
            local set = S.object(kind, "s", { status = counts })
            local looping = { status = "InProgress", cause = "CrashLoop", pod = "p" }
            S.expect(looping, explain(set, S.with(restarted(2, 5, 1), S.owned_by(set))))
            S.expect(WELL, explain(set, S.with(restarted(2, 50, 1), S.owned_by(set))))
        end)
    end
end)

describe("a container's own restart policy", function()
    local function rule(operator, ...)
        local codes = { operator = operator, values = { ... } }
        return {
            restartPolicy = "Never",
            restartPolicyRules = { { action = "Restart", exitCodes = codes } },
        }
    end

    for title, case in pairs({
        ["Never overrides Always"] = { "Always", { restartPolicy = "Never" }, "AppError" },
        ["OnFailure overrides Never"] = { "Never", { restartPolicy = "OnFailure" }, "CrashLoop" },
        ["In restarts on its codes"] = { "Never", rule("In", 7, 42), "CrashLoop" },
        ["In restarts on no other"] = { "Always", rule("In", 7), "AppError" },
        ["NotIn spares its codes"] = { "Never", rule("NotIn", 42), "AppError" },
        ["NotIn restarts on any other"] = { "Never", rule("NotIn", 0), "CrashLoop" },
    }) do
        it(title .. ", however the pod is read", function()
            local policy = { spec = { restartPolicy = case[1] } }
            local pod =
                S.pod("p", "Running", { S.exited("main", 42) }, policy, S.main_with(case[2]))
            assert.equal(case[3], explain(pod).cause)
            assert.equal(case[3], ks.pod(pod).cause)
            assert.equal(case[3], ks.scan(spelling.json({ pod }))[1].cause)
            assert.equal(case[3], ks.scan(protobuf.pod_list({ pod }))[1].cause)
        end)
    end

    it("blames nobody for a restart of all containers", function()
        local status = S.after_exit(
            S.waiting("main", "RestartingAllContainers"),
            137,
            "RestartingAllContainers"
        )
        S.expect(NONE, explain(S.pod("p", "Running", { status })))
    end)
end)
