local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, fails, conditions, exited = S.ABSENT, S.holds, S.fails, S.conditions, S.exited

describe("pod_failure by default", function()
    local pulling = S.pod("p", "Pending", { S.waiting("main", "ErrImagePull", "not found") })
    S.each(ks.pod_failure, {
        {
            "falls back on the summary's words",
            pulling,
            { cause = "ImagePull", message = "not found", unstable = true, containers = {} },
        },
        {
            "has no cause for a healthy pod",
            S.pod("p", "Running"),
            { cause = ABSENT, message = "" },
        },
    })

    it("blames a container that exits with 0 only for an OOM", function()
        local statuses = { exited("a", 0), exited("b", 0, "OOMKilled"), exited("c", 4) }
        local failure = ks.pod_failure(S.pod("p", "Failed", statuses), { cluster_id = "east" })
        S.expect(
            { cause = ABSENT, executor_id = "east", namespace = "shop" },
            failure.containers[1]
        )
        S.expect({ cause = "OOM" }, failure.containers[2])
        S.expect({ cause = "AppError" }, failure.containers[3])
        assert.equal("Container c failed with exit code 4 because Error: \n", failure.message)
    end)
end)

describe("task_conditions by default", function()
    local job = S.object("Job", "j", { status = { startTime = S.ago(500) } })
    local failed = S.with(job, conditions(holds("Failed", "BackoffLimitExceeded", "gave up", 50)))
    local OF_THE_JOB = { type = "Failed", reason = "BackoffLimitExceeded", message = "gave up" }

    local function attempt(name, ...)
        return S.pod(name, "Failed", { ... }, S.owned_by(job))
    end
    local function code(number)
        return { type = "Failed", message = "Failed with exit code: " .. number }
    end
    local both = { attempt("p", exited("proxy", 1, nil, 200), exited("workload", 2)) }
    local eviction = { status = { reason = "Evicted", message = "The node was low on memory" } }
    local evicted = S.with(attempt("p", exited("workload", 137)), eviction)
    local late = S.with(job, conditions(holds("Failed", "DeadlineExceeded", "too long", 50)))

    S.each(function(...)
        local all = assert(ks.task_conditions(...))
        return all[#all]
    end, {
        {
            "succeeds on Complete, without the counter",
            S.with(job, conditions(holds("Complete")), { status = { completionTime = S.ago(9) } }),
            { type = "Succeeded", status = "True", lastTransitionTime = S.ago(9) },
        },
        {
            "does not go by the counters",
            S.with(job, conditions(fails("Failed")), {
                status = { succeeded = 1, failed = 1, completionTime = S.ago(9) },
            }),
            { type = "Started", lastTransitionTime = S.ago(500) },
        },
        { "prefers the container `workload`", failed, both, code(2) },
        { "prefers the container that is named", failed, both, { container = "proxy" }, code(1) },
        { "falls back on the one to blame", failed, both, { container = "absent" }, code(1) },
        {
            "passes over a named container that ended well",
            failed,
            { attempt("p", exited("workload", 0), exited("upload", 5)) },
            code(5),
        },
        {
            "reads an init container",
            failed,
            {
                S.with(
                    attempt("p", S.waiting("workload", "PodInitializing")),
                    S.init(exited("i", 6))
                ),
            },
            code(6),
        },
        {
            "gives the cause, where the container says only Error",
            failed,
            { evicted },
            {
                reason = "Evicted",
                message = "Failed with exit code: 137; The node was low on memory",
            },
        },
        {
            "keeps to the container under compat",
            S.with(failed, { status = { failed = 1 } }),
            { evicted },
            { compat = "korifi" },
            { reason = "Error", message = "Failed with exit code: 137" },
        },
        {
            "gives the cause if no container ran",
            failed,
            { S.with(attempt("p"), { status = { reason = "OutOfcpu", message = "no room" } }) },
            { reason = "NodeRejected", message = "no room" },
        },
        {
            "blames a deadline, and not an attempt before it",
            late,
            { evicted },
            { reason = "DeadlineExceeded", message = "too long" },
        },
        {
            "blames what held a pod up until the deadline",
            late,
            {
                S.pod(
                    "p",
                    "Pending",
                    { S.waiting("workload", "ImagePullBackOff") },
                    S.owned_by(job)
                ),
            },
            { reason = "ImagePull" },
        },
        {
            "uses the Job's words if no pod shows why",
            failed,
            { attempt("p") },
            S.with(OF_THE_JOB, { lastTransitionTime = S.ago(50) }),
        },
        {
            "ignores the pods of an earlier Job of that name",
            S.with(failed, { metadata = { uid = "later" } }),
            both,
            OF_THE_JOB,
        },
    })
end)

describe("rollup by default", function()
    local function deployment(updated, ...)
        local status =
            { replicas = 1, readyReplicas = 1, availableReplicas = 1, updatedReplicas = updated }
        return S.object("Deployment", "d", { status = status }, conditions(...))
    end
    local ok, updating = deployment(1, holds("Available")), deployment(0, holds("Available"))
    local refused = deployment(1, holds("Available"), holds("ReplicaFailure"))
    local late = deployment(0, holds("Available"), fails("Progressing", "ProgressDeadlineExceeded"))

    S.each(ks.rollup, {
        { "is N/A for nothing", {}, { status = "N/A", service_count = 0, services = {} } },
        { "is OK when all are", { ok, ok }, { status = "OK", service_count = 2 } },
        { "is Updating while old pods serve", { updating, ok }, { status = "Updating" } },
        {
            "is Updating when not available",
            { deployment(1, fails("Available")) },
            { status = "Updating" },
        },
        {
            "is Unavailable before Updating",
            { deployment(1), updating },
            { status = "Unavailable" },
        },
        { "is Failure for a refused pod", { refused, deployment(1) }, { status = "Failure" } },
        { "is Failure past the deadline", { late }, { status = "Failure" } },
        {
            "goes by the last of a repeated condition",
            { deployment(1, holds("Available"), holds("ReplicaFailure"), fails("ReplicaFailure")) },
            { status = "OK" },
        },
    })

    it("takes the image of the container with the prefix, else the first", function()
        local containers = { { name = "proxy", image = "a" }, { name = "app-web", image = "b" } }
        local list =
            { S.with(ok, { spec = { template = { spec = { containers = containers } } } }), ok }
        assert.equal("a", ks.rollup(list).services[1].image)
        local services = ks.rollup(list, { container_prefix = "app-" }).services
        assert.same({ "b", "" }, { services[1].image, services[2].image })
    end)
end)

describe("count_pods by default", function()
    local label = S.labelled({ ["job-name"] = "j" })
    for title, row in pairs({
        ["counts a pod that the Job controls"] = { 1, S.owned_by(S.object("Job", "j")) },
        ["counts an orphan by its label"] = { 1, label },
        ["counts an orphan by its prefixed label"] = {
            1,
            S.labelled({ ["batch.kubernetes.io/job-name"] = "j" }),
        },
        ["skips another Job's pod"] = {
            0,
            label,
            S.owned_by(S.object("Job", "k")),
        },
        ["skips a ReplicaSet's pod"] = { 0, label, S.owned_by(S.object("ReplicaSet", "j")) },
        ["skips a pod in another phase"] = { 0, label, { status = { phase = "Failed" } } },
    }) do
        it(title, function()
            local pod = S.pod("j-1", "Succeeded", nil, row[2], row[3])
            assert.equal(row[1], ks.count_pods({ pod }, { job = "j", phase = "Succeeded" }))
        end)
    end
end)
