local S = require("spec.rules.samples")

local holds, conditions, owned_by = S.holds, S.conditions, S.owned_by

local function warnings(...)
    local diagnosis = S.explain(...)
    assert.equal("Current", diagnosis.status)
    local first = (diagnosis.warnings or {})[1] or {}
    return { reasons = S.warnings(diagnosis), message = first.message }
end

local NONE = { reasons = "" }

describe("Restarting", function()
    local counts = { replicas = 1, readyReplicas = 1, currentReplicas = 1 }
    local db = S.object("StatefulSet", "db", { status = counts })
    local function restarted(count, seconds)
        local status = S.after_exit(S.running("main", seconds), 137, "OOMKilled", seconds)
        return S.pod(
            "p",
            "Running",
            { S.with(status, { ready = true, restartCount = count }) },
            owned_by(db),
            conditions(holds("Ready"))
        )
    end

    S.each(warnings, {
        {
            "is said of a pod",
            restarted(3, 599),
            {
                reasons = "Restarting",
                message = "Container main of pod p has restarted 3 times, "
                    .. "last after exit code 137 (OOMKilled)",
            },
        },
        { "is said of its workload", db, restarted(3, 599), { reasons = "Restarting" } },
        { "takes three restarts", db, restarted(2, 599), NONE },
        { "lasts ten minutes", db, restarted(9, 600), NONE },
    })
end)

describe("NoEndpoints", function()
    local service = S.object("Service", "web", { spec = { selector = { app = "web" } } })
    local function slice(...)
        return S.object(
            "EndpointSlice",
            "web-1",
            S.labelled({ ["kubernetes.io/service-name"] = "web" }),
            { endpoints = { ... } }
        )
    end
    local function pulling(app)
        return S.pulling_pod(
            "p",
            S.object("ReplicaSet", "r"),
            S.labelled({ app = app, tier = "a" })
        )
    end
    local UNREADY = { conditions = { ready = false } }

    S.each(warnings, {
        {
            "says that nothing matches a headless one",
            S.with(service, { spec = { clusterIP = "None" } }),
            slice(),
            pulling("api"),
            {
                reasons = "NoEndpoints",
                message = "No pod that has an address matches its selector, app=web",
            },
        },
        {
            "says why its pods are unready",
            service,
            slice(),
            pulling("web"),
            { message = "None of its pods is ready: ImagePull in pod p" },
        },
        {
            "does without the pods",
            service,
            slice(UNREADY),
            { message = "None of its endpoints is ready" },
        },
        {
            "is not said with one that is ready",
            service,
            slice(UNREADY, { conditions = { ready = true } }),
            NONE,
        },
        {
            "takes an endpoint that does not say for ready",
            service,
            slice({ nodeName = "a" }),
            NONE,
        },
        { "is not said of slices that were not read", service, NONE },
        { "is not said without a selector", S.object("Service", "web"), slice(), NONE },
    })
end)

describe("a CronJob's warnings", function()
    local cron = S.object("CronJob", "nightly")
    local function run(age, outcome)
        return S.object(
            "Job",
            "j" .. age,
            owned_by(cron),
            S.created(age),
            outcome and conditions(holds(outcome))
        )
    end
    local refusal = S.event(cron, "FailedCreate", "jobs are forbidden", 60)

    S.each(warnings, {
        {
            "tell of the last run to end",
            cron,
            run(90, "Failed"),
            run(30),
            S.failed_pod("p", run(90), 5),
            { reasons = "LastRunFailed", message = "Job j90 failed: AppError (exit code 5)" },
        },
        {
            "forget one that has since succeeded",
            cron,
            run(90, "Failed"),
            run(30, "Complete"),
            NONE,
        },
        {
            "tell of a refusal",
            cron,
            run(90, "Complete"),
            refusal,
            { reasons = "CannotRun", message = "jobs are forbidden" },
        },
        { "forget one that a Job has followed", cron, run(30), refusal, NONE },
    })
end)
