local S = require("spec.rules.samples")
local ks = require("kubestatus")
local samples = require("spec.support.samples")

local holds, fails, conditions, owned_by = S.holds, S.fails, S.conditions, S.owned_by

local db, job = S.object("StatefulSet", "db"), S.object("Job", "j")

local function waits_on(text, seconds)
    return { cause = S.ABSENT, waiting_on = text, since = S.NOW - seconds }
end

local function ready(status)
    return S.with(status, { ready = true })
end

describe("waiting_on", function()
    local creating = S.pod(
        "p",
        "Pending",
        { S.waiting("main", "ContainerCreating") },
        owned_by(db),
        S.created(40)
    )
    local pulling = S.event(creating, "Pulling", 'Pulling image "big:1"', 30, "main")
    local unplaced =
        S.object("Pod", "p", owned_by(db), S.created(20), { status = { phase = "Pending" } })
    local leaving =
        { metadata = { deletionTimestamp = S.ago(-20), deletionGracePeriodSeconds = 30 } }

    S.each(S.explain, {
        { "names the scheduling", db, unplaced, waits_on("the scheduling of pod p, for 20s", 20) },
        {
            "names a pull",
            db,
            creating,
            pulling,
            waits_on("the pull of image big:1 for container main of pod p, for 30s", 30),
        },
        {
            "names no pull that is over",
            db,
            creating,
            pulling,
            S.event(creating, "Pulled", "", 5, "main"),
            waits_on("container main of pod p to start, for 40s", 40),
        },
        {
            "names an init container",
            db,
            S.with(creating, S.init(S.exited("first", 0), S.running("wait-for-db", 300))),
            waits_on("init container wait-for-db of pod p to finish, for 5m", 300),
        },
        {
            "names a probe",
            db,
            S.starting_pod("p", db, S.main_with({ startupProbe = { periodSeconds = 1 } })),
            waits_on("container main of pod p to pass its startup probe, for 10m", 600),
        },
        {
            "names a pod that has to go",
            db,
            S.starting_pod("p", db, leaving),
            waits_on("pod p to stop on node node-a, for 10s", 10),
        },
        {
            "names a Job's container",
            job,
            S.pod(
                "p",
                "Running",
                { ready(S.running("main", 90)) },
                owned_by(job),
                conditions(holds("Ready"))
            ),
            waits_on("container main of pod p to finish, for 90s", 90),
        },
        {
            "names the proxy that outlives it",
            job,
            S.pod(
                "p",
                "Running",
                { S.exited("main", 0), ready(S.running("proxy")) },
                owned_by(job),
                S.NEVER_RESTARTED
            ),
            waits_on(
                "container proxy of pod p to exit, now that container main has, for 100s",
                100
            ),
        },
        {
            "names a condition",
            S.object("Widget", "w", conditions(fails("Ready", "Issuing", "asked the CA", 70))),
            waits_on("Widget w (asked the CA), for 70s", 70),
        },
        {
            "dates a rollout from its last sign",
            S.object(
                "Deployment",
                "web",
                conditions(S.with(holds("Progressing"), { lastUpdateTime = S.ago(8) }))
            ),
            waits_on("Deployment web (Replicas: 0/1), for 8s", 8),
        },
    })

    it(
        "or a cause, and since, is in every diagnosis that is unfinished, and in no other",
        function()
            local unfinished = 0
            for _, name in ipairs({ "kstatus", "explain", "kubelet", "cluster" }) do
                for _, case in ipairs(samples.cases(name, 1000)) do
                    local d = ks.explain(case.object, case.related, { now = case.now or S.NOW })
                    local is_open = d ~= nil and d.status ~= "Current"
                    unfinished = unfinished + (is_open and 1 or 0)
                    assert.equal(
                        is_open and not d.cause,
                        d ~= nil and d.waiting_on ~= nil,
                        case.name
                    )
                    assert.equal(is_open, d ~= nil and d.since ~= nil, case.name)
                end
            end
            assert.is_true(unfinished > 300)
        end
    )
end)

describe("what holds up", function()
    S.each(S.explain, {
        {
            "a StatefulSet may be a failed pod that has yet to go",
            db,
            S.failed_pod("db-0", db, 1, 60, S.DELETING, { metadata = { finalizers = { "a/b" } } }),
            { waiting_on = "finalizer a/b of pod db-0, for 5s" },
        },
        {
            "a custom resource is named even if it has no words",
            S.object("App", "app", conditions(S.unknown("Ready", nil, nil, 30))),
            { waiting_on = "condition Ready of App app, for 30s" },
        },
    })
end)

describe("a custom resource that says nothing", function()
    local app = S.object("App", "app")
    local part = S.object("Part", "part", owned_by(app))
    local set = S.with(db, owned_by(app))
    local function run(name, outcome, age)
        return S.object("Job", name, owned_by(app), conditions(holds(outcome)), S.created(age))
    end
    local HELD =
        { status = "InProgress", reason = "WorkloadNotDone", basis = "none", warnings = S.ABSENT }
    local PASSES = { status = "Current", basis = "none" }

    S.each(S.explain, {
        { "waits for a workload", app, set, S.with(HELD, { cause = S.ABSENT }) },
        {
            "takes its cause",
            app,
            set,
            S.pulling_pod("p", db),
            S.with(HELD, { cause = "ImagePull" }),
        },
        { "waits through another", app, part, S.with(db, owned_by(part)), HELD },
        { "waits for its own pod", app, S.starting_pod("p", app), HELD },
        {
            "fails with its pod, but not for good",
            app,
            S.failed_pod("p", app, 3),
            { status = "Failed", final = false, cause = "AppError" },
        },
        {
            "fails with its last run",
            app,
            run("a", "Complete", 90),
            run("b", "Failed", 30),
            { status = "Failed", final = false },
        },
        {
            "forgets an earlier one",
            app,
            run("a-1", "Failed", 90),
            run("a-2", "Complete", 30),
            PASSES,
        },
        {
            "knows a rerun by Kubernetes' random letters",
            app,
            run("db-migrate-xkzpt", "Failed", 90),
            run("db-migrate-b7wqd", "Complete", 30),
            PASSES,
        },
        {
            "does not forget a failure for a later run of something else",
            app,
            run("db-migrate", "Failed", 90),
            run("db-seed", "Complete", 30),
            { status = "Failed", reason = "WorkloadFailed" },
        },
        { "does not wait for what it is deleting", app, S.with(set, S.DELETING), PASSES },
        {
            "is not second-guessed once it speaks",
            S.with(app, conditions(holds("Ready"))),
            set,
            { status = "Current", basis = "conventions" },
        },
    })

    it("has its unfinished children as evidence", function()
        local diagnosis = S.explain(app, part, S.with(db, owned_by(part)), S.starting_pod("p", db))
        assert.equal("App/app Part/part StatefulSet/db", S.chain(diagnosis))
        assert.matches("^container main of pod p", diagnosis.waiting_on)
    end)
end)
