-- What a custom resource's own word is checked against: its work, its delegates and its kind.
local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, fails, conditions = S.ABSENT, S.holds, S.fails, S.conditions
local owned_by = S.owned_by
local READY = conditions(holds("Ready"))
local WELL = { status = "Current", cause = ABSENT, warnings = ABSENT }
local HELD = { status = "InProgress", reason = "WorkloadNotDone", cause = "CrashLoop" }
local NO_PODS = { spec = { replicas = 0 } }

local function of(group, kind, name, ...)
    return S.object(kind, name, { apiVersion = group .. "/v1" }, ...)
end

local function explain(...)
    local diagnosis = S.explain(...)
    diagnosis.warned = S.warnings(diagnosis)
    return diagnosis
end

local app = S.object("App", "app", READY)

---A StatefulSet that is not done, and its looping pod.
local function broken(owner, ...)
    local set = S.object("StatefulSet", "db", owned_by(owner), ...)
    return set, S.looping_pod("db-0", set)
end

describe("a custom resource that says it is ready", function()
    local db, pod = broken(app)

    it("is held back by a workload with a cause, on the basis that it had", function()
        local part = S.object("Part", "part", owned_by(app), READY)
        local diagnosis = explain(app, part, broken(part))
        S.expect(S.with(HELD, { basis = "conventions", final = false }), diagnosis)
        assert.equal("StatefulSet db is not done", diagnosis.message)
        assert.equal("App/app Part/part StatefulSet/db Pod/db-0 Container/main", S.chain(diagnosis))
        local kafka = of("kafka.strimzi.io", "Kafka", "bus", READY)
        S.expect(S.with(HELD, { basis = "rule" }), explain(kafka, broken(kafka)))
    end)

    local run = of("tekton.dev", "TaskRun", "t", conditions(holds("Succeeded")))
    local backup =
        S.object("Backup", "b", { status = { phase = "Completed", completionTime = S.ago(9) } })
    local class = of("tekton.dev", "Task", "t")
    local evicted = S.pod("p", "Failed", nil, owned_by(app), { status = { reason = "Evicted" } })

    -- stylua: ignore
    S.each(explain, {
        { "is held back by a pod of its own", app, S.looping_pod("p", app), HELD },
        { "is held back by its only pod, evicted",
            app, evicted, S.with(HELD, { cause = "Evicted" }) },
        { "is done once that has been replaced",
            app, evicted, S.starting_pod("q", app, S.created(5)), WELL },
        { "is done over a workload with no cause", app, db, S.starting_pod("db-0", db), WELL },
        { "is done over a pod that is starting", app, S.starting_pod("p", app), WELL },
        { "is done over a workload that wants no pods",
            app, S.with(db, NO_PODS, { status = { replicas = 1 } }), pod, WELL },
        { "is done over a workload that is being deleted", app, S.with(db, S.DELETING), pod, WELL },
        { "is done over a pod that is being deleted",
            app, S.looping_pod("p", app, S.DELETING), WELL },
        { "is done over a task", app, S.pulling_pod("p", app, S.NEVER_RESTARTED), WELL },
        { "is done if it is a run that has ended", run, S.looping_pod("p", run), WELL },
        { "is done if it is like one", backup, S.looping_pod("p", backup), WELL },
        { "is done if its kind has no status", class, S.looping_pod("p", class), WELL },
    })

    describe("with revisions", function()
        local old = S.object("Revision", "app-1", owned_by(app), READY)
        local new = S.object("Revision", "app-2", owned_by(app), READY, S.created(60))

        it("goes by the newest", function()
            S.expect(WELL, explain(app, old, new, broken(old)))
            S.expect(HELD, explain(app, old, new, broken(new)))
            S.expect(HELD, explain(old, broken(old)))
        end)

        it("goes by an older one that has been made active", function()
            local active = S.with(old, { spec = { desiredState = "Active" } })
            S.expect(HELD, explain(app, active, new, broken(old)))
        end)
    end)

    describe("warns", function()
        local function job(name, outcome, ...)
            return S.object("Job", name, owned_by(app), conditions(holds(outcome)), ...)
        end

        local function autoscaler(...)
            return S.object("HorizontalPodAutoscaler", "h", owned_by(app), conditions(...))
        end

        local failed, cron = job("sync-1", "Failed"), S.object("CronJob", "c", owned_by(app))
        local LAST_RUN = { status = "Current", warned = "LastRunFailed" }

        it("of an autoscaler with no metric, in its words", function()
            local blind = autoscaler(fails("ScalingActive", "FailedGetExternalMetric", "no queue"))
            local warnings = { { reason = "NoMetrics", message = "no queue" } }
            S.expect({ status = "Current", warnings = warnings }, explain(app, blind))
        end)

        -- stylua: ignore
        S.each(explain, {
            { "of a Job that failed", app, failed, LAST_RUN },
            { "of a task that keeps failing",
                app, S.looping_pod("p", app, { spec = { restartPolicy = "OnFailure" } }),
                LAST_RUN },
            { "of a CronJob's", app, cron, S.with(failed, owned_by(cron)), LAST_RUN },
            { "of none that was run again",
                app, failed, job("sync-2", "Complete", S.created(60)), WELL },
            { "of no autoscaler whose workload is at zero",
                app, autoscaler(fails("ScalingActive", "ScalingDisabled")), WELL },
            { "of no autoscaler that is new", app, autoscaler(), WELL },
        })
    end)
end)

describe("a custom resource with no status", function()
    local widget = S.object("Widget", "w")
    local SILENT = { status = "Current", warned = "NoSignal", hint = ABSENT }
    local AWAITED = { status = "InProgress", reason = "NoStatus", cause = ABSENT }

    local function definition(group, path)
        local version = { name = "v1", additionalPrinterColumns = { { jsonPath = path } } }
        return S.cluster_object("CustomResourceDefinition", "widgets." .. group, {
            apiVersion = "apiextensions.k8s.io/v1",
            spec = { group = group, names = { kind = "Widget" }, versions = { version } },
        })
    end

    local function istio(name, status)
        return of("networking.istio.io", "ServiceEntry", name, { status = status })
    end

    local peer = S.object("Widget", "other", { status = { url = "http://other" } })

    -- stylua: ignore
    S.each(explain, {
        { "awaits one that a column prints",
            widget, definition("example.com", ".status.phase"), AWAITED },
        { "awaits one that another object has", widget, peer, AWAITED },
        { "awaits none for a column of the spec",
            widget, definition("example.com", ".spec.status"), SILENT },
        { "awaits none for another group's column",
            widget, definition("other.example", ".status.phase"), SILENT },
        { "awaits none beside others that have none", widget, S.object("Widget", "x"), SILENT },
        { "awaits one that an object in another namespace has",
            widget, S.with(peer, { metadata = { namespace = "lab" } }), AWAITED },
        { "awaits none in Istio, beside messages",
            istio("a"), istio("b", { validationMessages = { { level = "WARNING" } } }), SILENT },
        { "awaits none in Istio, beside a waypoint's",
            istio("a"), istio("b", { conditions = { holds("istio.io/WaypointBound") } }), SILENT },
    })

    it("hints at its operator, known or not", function()
        assert.matches("operator for example.com may not be running", explain(widget, peer).hint)
        assert.matches("may not be running", explain(of("kafka.strimzi.io", "Kafka", "bus")).hint)
    end)

    it("goes by its DaemonSet, if it is a PrometheusAgent in that mode", function()
        local mode = { spec = { mode = "DaemonSet" } }
        local agent = of("monitoring.coreos.com", "PrometheusAgent", "a", mode)
        S.expect(SILENT, explain(agent))
        local set = S.object("DaemonSet", "a", owned_by(agent))
        S.expect({ status = "InProgress", reason = "WorkloadNotDone" }, explain(agent, set))
    end)
end)

describe("an OLM Subscription", function()
    local status = { state = "AtLatestKnown", installedCSV = "op.v2" }
    local subscription = of("operators.coreos.com", "Subscription", "op", { status = status })

    local function csv(name, phase, message)
        local fields = { status = { phase = phase, message = message } }
        return of("operators.coreos.com", "ClusterServiceVersion", name, fields)
    end

    it("is as its installed CSV", function()
        local failed = csv("op.v2", "Failed", "install timeout")
        for _, state in ipairs({ "AtLatestKnown", "UpgradePending" }) do
            S.expect({
                status = "Failed",
                final = false,
                reason = "WorkloadFailed",
                message = "ClusterServiceVersion op.v2 has failed: install timeout",
                cause = "ReconcileFailed",
                root = { kind = "ClusterServiceVersion", namespace = "shop", name = "op.v2" },
            }, explain(S.with(subscription, { status = { state = state } }), failed))
        end
        local installed = csv("op.v2", "Succeeded")
        S.expect(HELD, explain(subscription, installed, broken(installed)))
    end)

    local WAITS = { status = "InProgress", reason = "WorkloadNotDone", cause = ABSENT }

    -- stylua: ignore
    S.each(explain, {
        { "waits for it", subscription, csv("op.v2", "Installing"), WAITS },
        { "waits if it is gone", subscription, csv("other.v1", "Succeeded"), WAITS },
        { "goes by no other",
            subscription, csv("op.v2", "Succeeded"), csv("op.v1", "Failed"), WELL },
        { "goes by itself if none was read", subscription, WELL },
    })
end)

describe("a kind that only makes other objects", function()
    local healthy = { health = { status = "Healthy" }, sync = { status = "Synced" } }
    -- stylua: ignore
    for _, row in ipairs({
        { "argoproj.io", "ApplicationSet", "ResourcesUpToDate", "Application",
            healthy, { health = { status = "Degraded" } } },
        { "external-secrets.io", "ClusterExternalSecret", "Ready", "ExternalSecret",
            READY.status, conditions(fails("Ready", "SecretSyncedError")).status },
        { "cluster.x-k8s.io", "Cluster", "Ready", "Machine",
            { phase = "Running" }, { phase = "Failed" } },
    }) do
        it("is as the worst of them, for " .. row[2], function()
            local owner = of(row[1], row[2], "all", conditions(holds(row[3])))
            local function child(name, status, ...)
                return of(row[1], row[4], name, owned_by(owner), { status = status }, ...)
            end
            local good = child("a", row[5])
            S.expect(WELL, explain(owner, good, child("b", row[6], S.DELETING)))
            S.expect({ reason = "WorkloadNotDone" }, explain(owner, good, child("b")))
            S.expect(
                { status = "Failed", reason = "WorkloadFailed", cause = "ReconcileFailed" },
                explain(owner, good, child("b"), child("c", row[6]))
            )
        end)
    end
end)

describe("a custom resource whose controller", function()
    local UNOBSERVED = { status = "InProgress", reason = "LatestGenerationNotObserved" }
    local WAITS = { status = "InProgress", cause = ABSENT }
    local SECOND = { metadata = { generation = 2 } }

    local function flux(generation, ...)
        local status = S.with(conditions(...), { status = { observedGeneration = 1 } })
        for _, condition in ipairs(status.status.conditions) do
            condition.observedGeneration = generation
        end
        return of("kustomize.toolkit.fluxcd.io", "Kustomization", "k", SECOND, status)
    end

    local function secret(synced, spec)
        local fields = { spec = spec, status = { syncedResourceVersion = synced } }
        return of("external-secrets.io", "ExternalSecret", "s", SECOND, READY, fields)
    end

    local function application(compared)
        local sync = { status = "Synced", comparedTo = { source = { targetRevision = compared } } }
        return of("argoproj.io", "Application", "a", {
            spec = { source = { targetRevision = "v2" } },
            status = { health = { status = "Healthy" }, sync = sync },
        })
    end

    local rollout = of("argoproj.io", "Rollout", "r", {
        spec = { workloadRef = { kind = "Deployment", name = "web" } },
        status = { phase = "Healthy", workloadObservedGeneration = "1" },
    })
    local web = S.object("Deployment", "web", NO_PODS, { metadata = { generation = 1 } })
    local scaled = of("keda.sh", "ScaledObject", "s")

    it("lags, has a failure with no generation quoted", function()
        local diagnosis = explain(flux(nil, fails("Ready", "BuildFailed", "bad yaml")))
        S.expect(S.with(UNOBSERVED, WAITS), diagnosis)
        assert.matches("is 1; its status says: bad yaml$", diagnosis.message)
    end)

    it("gives no time, has its trouble dated from now", function()
        S.expect({ since = S.NOW }, explain(S.with(app, conditions(fails("Ready", "Error")))))
        S.expect({ since = S.NOW }, explain(S.with(app, conditions(fails("Ready")))))
        local dated = conditions(fails("Ready", "Error", nil, 30))
        S.expect({ since = S.NOW - 30 }, explain(S.with(app, dated)))
    end)

    it("lags, is judged as ever by kstatus's rules", function()
        local object = flux(2, fails("Ready", "BuildFailed"))
        S.expect(UNOBSERVED, ks.status(object, { compat = "kstatus" }))
    end)

    -- stylua: ignore
    S.each(explain, {
        { "lags, fails on a condition of this generation",
            flux(2, holds("Reconciling"), fails("Ready", "BuildFailed", "bad yaml")),
            { status = "Failed", final = false, detail = "bad yaml" } },
        { "lags, does not on an earlier one", flux(1, fails("Ready", "BuildFailed")), UNOBSERVED },
        { "lags, is not done on a good one", flux(2, holds("Ready")), UNOBSERVED },
        { "waits for an artifact, is in progress",
            flux(2, holds("Reconciling"), fails("Ready", "ArtifactFailed", "artifact not found")),
            S.with(WAITS, { message = "artifact not found" }) },
        { "waits for a dependency, is in progress",
            flux(2, fails("Ready", "DependencyNotReady")), WAITS },
        { "finds no path in the artifact, fails",
            flux(2, fails("Ready", "ArtifactFailed", "path not found")), { status = "Failed" } },
        { "waits for metrics, is in progress",
            S.with(scaled, conditions(fails("Ready", "HPAMetricsUnavailable"))), WAITS },
        { "cannot scale, fails",
            S.with(scaled, conditions(fails("Ready", "ScaledObjectCheckFailed"))),
            { status = "Failed" } },
        { "synced an earlier spec, waits", secret("1-ab"), UNOBSERVED },
        { "synced this spec, is done", secret("2-ab"), WELL },
        { "syncs only once, is done", secret("1-ab", { refreshInterval = "0s" }), WELL },
        { "removed its Secret, waits",
            S.with(secret("2-ab"), conditions(holds("Ready", "SecretDeleted"))), WAITS },
        { "compared another revision, waits", application("v1"), UNOBSERVED },
        { "compared this revision, is done", application("v2"), WELL },
        { "has not seen its workload's edit, waits", rollout, S.with(web, SECOND), UNOBSERVED },
        { "has seen it, is done", rollout, web, WELL },
    })
end)
