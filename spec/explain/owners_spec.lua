local S = require("spec.rules.samples")
local cjson = require("cjson")
local ks = require("kubestatus")

local ABSENT, holds, conditions, owned_by = S.ABSENT, S.holds, S.conditions, S.owned_by
local NONE = { cause = ABSENT, evidence = ABSENT }
local UNREADY = conditions(S.fails("Ready"))

local function dump_of(objects, options)
    local text = cjson.encode({ kind = "List", items = objects })
    return assert(ks.snapshot(S.with({ text = text, now = S.NOW }, options)))
end

---Also checks that both kinds of snapshot find the same.
local function explain(object, ...)
    local objects = { object, ... }
    local diagnosis = assert(ks.explain(object, objects, { now = S.NOW }))
    for _, stream in ipairs({ false, true }) do
        local from_dump = assert(dump_of(objects, { stream = stream }):explain(object))
        from_dump.missing = nil
        assert.same(diagnosis, from_dump)
    end
    return diagnosis
end

local function looping(owner)
    return S.looping_pod("p", owner)
end

local app = S.object("App", "app", UNREADY)
local stalled = S.with(app, conditions(holds("Stalled", "BadSpec", "no such plan")))

describe("explain, for a custom resource,", function()
    local db = S.object("StatefulSet", "db", owned_by(app))
    local job = S.object("Job", "j", owned_by(app), conditions(holds("Failed")))
    local claim =
        S.object("PersistentVolumeClaim", "c", owned_by(app), { status = { phase = "Pending" } })
    local scaled, refusal =
        S.with(app, { spec = { replicas = 2 } }),
        S.event(app, "FailedCreate", "exceeded quota: compute")
    local old_pod = S.with(looping(db), S.labelled({ ["controller-revision-hash"] = "old" }))

    S.each(explain, {
        { "blames its own pod", app, looping(app), { status = "InProgress", cause = "CrashLoop" } },
        {
            "blames no task of its own while it is ready",
            S.with(app, conditions(holds("Ready"))),
            S.with(looping(app), { spec = { restartPolicy = "OnFailure" } }),
            NONE,
        },
        { "ignores its finished pods", app, S.pod("p", "Failed", nil, owned_by(app)), NONE },
        {
            "says ReconcileFailed in its own words",
            stalled,
            { cause = "ReconcileFailed", fault = "unknown", detail = "no such plan", final = true },
        },
        {
            "prefers a known cause to a worse status",
            app,
            job,
            db,
            looping(db),
            { cause = "CrashLoop" },
        },
        {
            "passes on `outdated`",
            app,
            S.with(db, { status = { updateRevision = "new" } }),
            old_pod,
            { outdated = true },
        },
        {
            "is not excused by an unused claim",
            app,
            claim,
            S.event(claim, "WaitForFirstConsumer"),
            NONE,
        },
        {
            "blames a refusal of the pods that it wants",
            scaled,
            refusal,
            { cause = "QuotaExceeded" },
        },
        { "takes no other FailedCreate for one", app, refusal, NONE },
        {
            "leaves refusals to the workload that it owns",
            scaled,
            refusal,
            db,
            { cause = S.ABSENT },
        },
    })

    for title, status in pairs({ ["is unready"] = UNREADY, ["reports nothing"] = {} }) do
        it("goes through a resource that " .. title, function()
            local part = S.object("Part", "part", owned_by(app), status)
            local diagnosis = explain(app, part, S.with(db, owned_by(part)), looping(db))
            assert.equal(
                "App/app Part/part StatefulSet/db Pod/p Container/main",
                S.chain(diagnosis)
            )
        end)
    end

    describe("with a health script", function()
        S.each(function(status, ...)
            local health = {}
            function health.check()
                return { status = status, message = "the script's words" }
            end
            return dump_of({ stalled, ... }, { health = health }):explain(stalled)
        end, {
            {
                "takes Healthy for Current",
                "Healthy",
                looping(app),
                { status = "Current", cause = ABSENT },
            },
            {
                "takes Degraded for a failure that may pass",
                "Degraded",
                { status = "Failed", final = false },
            },
            {
                "looks below Progressing",
                "Progressing",
                looping(app),
                { status = "InProgress", cause = "CrashLoop" },
            },
            { "passes on Suspended", "Suspended", { status = "InProgress", cause = "Suspended" } },
            { "falls back on the rules for an empty status", "", { reason = "BadSpec" } },
        })
    end)
end)

describe("explain, when ownership", function()
    local a, b = S.object("Part", "a", UNREADY), S.object("Part", "b", UNREADY)

    it("points at the object itself, names it once", function()
        assert.equal("App/app", S.chain(explain(S.with(stalled, owned_by(app)))))
    end)

    it("runs in a circle through the target, finds the cause", function()
        local diagnosis =
            explain(S.with(stalled, owned_by(a)), S.with(a, owned_by(app)), looping(a))
        assert.equal("App/app Part/a Pod/p Container/main", S.chain(diagnosis))
    end)

    it("runs in a circle further down, does not go round it", function()
        local db = S.object("StatefulSet", "db", owned_by(a))
        local diagnosis =
            explain(app, S.with(a, owned_by(app, b)), S.with(b, owned_by(a)), db, looping(db))
        assert.equal("App/app Part/a StatefulSet/db Pod/p Container/main", S.chain(diagnosis))
    end)

    it("runs in a circle of built-in kinds, ends", function()
        local cron = S.object("CronJob", "c")
        local job = S.object("Job", "j", owned_by(cron))
        local pod = looping(job)
        S.expect(
            { cause = "CrashLoop" },
            explain(S.with(cron, owned_by(job, pod)), job, pod).last_job
        )
    end)

    it("joins everything to everything, ends", function()
        local parts = { app }
        for index = 2, 40 do
            parts[index] = S.object("Part", "part-" .. index, UNREADY)
        end
        local everyone = owned_by((table.unpack or unpack)(parts))
        for index, part in ipairs(parts) do
            parts[index] = S.with(part, everyone)
        end
        parts[#parts + 1] = looping(parts[40])
        S.expect({ cause = "CrashLoop" }, ks.explain(parts[1], parts))
    end)

    it("is 32 levels deep, finds the cause, and looks no deeper", function()
        local chain = { [0] = app }
        for depth = 1, 5000 do
            chain[depth] = S.object("Part", "part-" .. depth, owned_by(chain[depth - 1]))
        end
        chain[0], chain[5001] = nil, looping(chain[32])
        S.expect({ cause = "CrashLoop" }, ks.explain(app, chain))
        chain[5001] = looping(chain[33])
        S.expect(NONE, ks.explain(app, chain))
    end)
end)

describe("explain, from a dump,", function()
    it("lists the kinds that the dump lacks", function()
        local web = S.object("Deployment", "web")
        local dump = dump_of({ web, S.object("ReplicaSet", "r") })
        assert.same({ "Pod", "Event" }, dump:explain("deploy/web").missing)
    end)

    it("has no logs if the dump has none", function()
        local diagnosis = dump_of({ looping(app) }):explain("pod/p", { logs = 5 })
        S.expect({ logs = ABSENT, logs_error = ABSENT }, diagnosis)
    end)
end)
