local S = require("spec.rules.samples")
local cjson = require("cjson")
local ks = require("kubestatus")
local spelling = require("spec.support.spelling")

local holds, fails, unknown = S.holds, S.fails, S.unknown

local function judge(status, kind, ...)
    local object = S.object(kind or "Widget", "w", { metadata = { generation = 5 } }, ...)
    object.status = status
    local verdict = assert(ks.status(object))
    assert.same(verdict, ks.status(cjson.encode(object)))
    return verdict
end

local function conditions(...)
    return { conditions = { ... } }
end

local function of_generation(generation, condition)
    return S.with(condition, { observedGeneration = generation })
end

local DONE = { status = "Current", basis = "conventions", warnings = S.ABSENT }
local BUSY = { status = "InProgress", basis = "conventions", final = false }
local BROKEN = { status = "Failed", basis = "conventions", final = false }
local SILENT = { status = "Current", basis = "none" }
local UNOBSERVED = { status = "InProgress", reason = "LatestGenerationNotObserved" }

describe("a custom resource's conditions", function()
    local GOALS = "Ready Available Healthy Succeeded Synced Programmed Accepted DatabaseReady"
    for goal in (GOALS .. " UpToDate"):gmatch("%S+") do
        it("must have " .. goal .. " true", function()
            S.expect(DONE, judge(conditions(holds(goal))))
            S.expect(BUSY, judge(conditions(fails(goal, "Creating"))))
            S.expect(BUSY, judge(conditions(unknown(goal, "Error"))))
            S.expect(BROKEN, judge(conditions(fails(goal, "ApplyFailed"))))
        end)
    end

    for failure in ("Degraded Failed NotReady Error ReconcileError ACK.Terminal"):gmatch("%S+") do
        it("must not have " .. failure .. " true", function()
            S.expect(BROKEN, judge(conditions(holds("Ready"), holds(failure))))
            S.expect(DONE, judge(conditions(holds("Ready"), fails(failure))))
            S.expect(SILENT, judge(conditions(fails(failure))))
        end)
    end

    S.each(judge, {
        {
            "give their own words",
            conditions(fails("Ready", "BadPlan_Error", "no such plan")),
            { reason = "BadPlan_Error", message = "no such plan" },
        },
        { "may be booleans", conditions({ type = "Ready", status = false }), BUSY },
        { "may be in lower case", conditions({ type = "ready", status = "true" }), DONE },
        { "may be a map", { conditions = { Available = { status = "False" } } }, BUSY },
        { "may be negated", conditions(holds("NoErrors")), DONE },
        { "may say NotReady of a start", conditions(holds("NotReady", "Creating")), BUSY },
        { "may be complete and have failed", conditions(holds("Completed", "Failed")), BROKEN },
        {
            "tell of work",
            conditions(holds("Available"), holds("Progressing", "RollingOut")),
            BUSY,
        },
        {
            "may go on Progressing once done",
            conditions(holds("Available"), holds("Progressing", "NewReplicaSetAvailable")),
            DONE,
        },
        {
            "may stop Progressing for a failure",
            conditions(holds("Available"), fails("Progressing", "DeadlineExceeded")),
            BROKEN,
        },
        {
            "need no update to be available",
            conditions(holds("Healthy"), fails("UpdateAvailable")),
            DONE,
        },
        {
            "let Ready speak for an optional part",
            conditions(holds("Ready"), fails("CanaryReady")),
            DONE,
        },
        {
            "do not let Ready hide a failed part",
            conditions(holds("Ready"), fails("Synced", "ReconcileError")),
            BROKEN,
        },
        {
            "prefer a failure to Reconciling",
            conditions(holds("Reconciling", "Retrying"), fails("Ready", "BuildFailed")),
            S.with(BROKEN, { reason = "BuildFailed" }),
        },
        {
            "are final when Stalled",
            conditions(holds("Ready"), holds("Stalled")),
            { status = "Failed", final = true },
        },
        {
            "count under a list",
            { listeners = { conditions(holds("Programmed")), conditions(fails("Programmed")) } },
            BUSY,
        },
        {
            "do not count under a history",
            { phase = "Ready", history = { conditions(holds("Failed")) } },
            DONE,
        },
        {
            "go by the latest of a type",
            conditions(holds("Ready", nil, nil, 10), fails("Ready", nil, nil, 90)),
            DONE,
        },
        {
            "go by the last of a type that has no times",
            conditions(holds("Ready"), fails("Ready")),
            BUSY,
        },
        {
            "forget a log's earlier errors",
            conditions(holds("Ready"), holds("Error"), holds("Ready")),
            DONE,
        },
        {
            "keep a log's later errors",
            conditions(holds("Ready"), holds("Ready"), holds("Error")),
            BROKEN,
        },
        {
            "keep a log's last word on the whole",
            conditions(fails("Ready"), holds("Error"), holds("Error"), holds("Available")),
            BUSY,
        },
        {
            "are no log for repeating a warning",
            conditions(holds("Degraded"), holds("Warning"), holds("Warning"), holds("Available")),
            BROKEN,
        },
        { "may leave a start behind", conditions(holds("Initializing"), holds("Ready")), DONE },
        { "may start again", conditions(holds("Ready"), holds("Initializing")), BUSY },
        { "leave no update behind", conditions(holds("Updating"), holds("Ready")), BUSY },
        { "tell of a rollout", conditions(holds("Ready"), holds("RollingUpdate")), BUSY },
        { "end a run", conditions(holds("Running"), holds("Succeeded")), "Backup", DONE },
        { "say nothing with a first step", conditions(holds("Initialized")), SILENT },
        { "do not end a run by taking it on", conditions(holds("Accepted")), "Backup", SILENT },
        { "may not be running yet", conditions(fails("Running", "PodsNotReady")), BUSY },
        {
            "may tell of a reconciliation that is running",
            conditions(holds("Running", "Running", "Running reconciliation")),
            BUSY,
        },
        {
            "do not let Ready speak for what is out of sync",
            conditions(holds("Ready"), fails("ResourceSynced")),
            BUSY,
        },
        {
            "do not let Ready speak for a parent",
            S.with(conditions(holds("Ready")), { parents = { conditions(fails("Accepted")) } }),
            BUSY,
        },
        {
            "fail by the reason of a type that is not understood",
            conditions(holds("Available"), fails("Frobnicated", "RemoteFailed")),
            BROKEN,
        },
        {
            "but not if they deny that anything is failing",
            conditions(holds("Available"), fails("Degraded"), fails("Frobnicated", "RemoteFailed")),
            DONE,
        },
        {
            "are not done on a stale goal, if Ready may be as old",
            conditions(holds("Ready"), of_generation(4, holds("Synced"))),
            UNOBSERVED,
        },
        {
            "are done on one if Ready is new",
            conditions(of_generation(5, holds("Ready")), of_generation(4, holds("Synced"))),
            DONE,
        },
        {
            "ignore a stale failure beside any Ready",
            conditions(holds("Ready"), of_generation(4, holds("Degraded"))),
            DONE,
        },
        {
            "ignore a stale failure",
            conditions(of_generation(5, holds("Ready")), of_generation(4, holds("Degraded"))),
            DONE,
        },
        {
            "are not done on a stale Ready",
            S.with(conditions(of_generation(4, holds("Ready"))), { phase = "Running" }),
            UNOBSERVED,
        },
        {
            "are not done on a stale Available",
            S.with(conditions(of_generation(4, holds("Available"))), { phase = "Running" }),
            UNOBSERVED,
        },
        {
            "are not final on a stale Stalled",
            conditions(of_generation(4, holds("Stalled"))),
            S.with(UNOBSERVED, { final = false }),
        },
        {
            "say nothing if none is known",
            conditions(holds("Frobnicated"), fails("Active")),
            SILENT,
        },
    })
end)

describe("a custom resource's other fields", function()
    for expected, words in pairs({
        [DONE] = "Running|READY|green|Succeeded|UpgradeComplete|"
            .. "Streaming|Cluster in healthy state|up-to-date",
        [BUSY] = "Pending|CREATE_IN_PROGRESS|yellow|NotReady|OutOfSync|"
            .. "Rebalancing|WaitingForReady|PartiallyReady",
        [BROKEN] = "Failed|CREATE_FAILED|red|Degraded|NotFound|TimedOut|ROLLED_BACK|"
            .. "Error: no space|PartiallyFailed",
        [SILENT] = "Purple|3|",
    }) do
        for word in words:gmatch("[^|]+") do
            it(("read the word %s"):format(word), function()
                S.expect(expected, judge({ phase = word }))
                S.expect(expected, judge({ clusterState = word }))
                S.expect(expected, judge({ health = { status = word } }))
                S.expect(expected, judge(word))
            end)
        end
    end

    S.each(judge, {
        {
            "quote the message beside a word",
            { state = "Error", message = "disk full" },
            { reason = "Error", message = "disk full" },
        },
        {
            "let a bad word outweigh Ready",
            S.with(conditions(holds("Ready")), { health = "red" }),
            BROKEN,
        },
        {
            "pass over what is past or wanted",
            { phase = "Ready", lastState = "Failed", desiredState = "Stopped" },
            DONE,
        },
        {
            "take the last attempt if that is all",
            { lastOperation = { state = "Failed" } },
            BROKEN,
        },
        {
            "take an error's text",
            { errorMessage = "no route" },
            S.with(BROKEN, { message = "no route" }),
        },
        { "take an empty error for none", { errorMessage = "" }, SILENT },
        { "take the reason for a state that is a number", { state = 2, reason = "no" }, BUSY },
        { "take a flag", { ready = false }, BUSY },
        { "take a flag in a string", { phase = "Running", ready = "False" }, BUSY },
        { "take a fraction", { phase = "Running", ready = "2/3" }, BUSY },
        { "take a whole fraction", { ready = "3/3" }, DONE },
        { "take a count against a size", { phase = "Running", ready = 0, size = 3 }, BUSY },
        { "take a plain failure under any key", { state = "Up", robustness = "degraded" }, BROKEN },
        { "take no other word there", { state = "Up", logLevel = "error" }, DONE },
        {
            "take the last attempt if only parts are well",
            S.with(conditions(holds("APIAvailable")), { lastOperation = { state = "Failed" } }),
            BROKEN,
        },
        {
            "let a feature of what is ready be stopped",
            S.with(conditions(holds("Ready")), { streamStatus = "stopped" }),
            DONE,
        },
        {
            "count the replicas of a part",
            { phase = "Running", instances = { { replicas = 3, readyReplicas = 1 } } },
            S.with(BUSY, { message = "Ready: 1/3" }),
        },
        {
            "are not done for a part's replicas",
            { proxy = { replicas = 1, readyReplicas = 1 } },
            SILENT,
        },
        {
            "count replicas",
            { readyReplicas = 2 },
            "Widget",
            { spec = { replicas = 3 } },
            S.with(BUSY, { message = "Ready: 2/3" }),
        },
        {
            "count updated replicas",
            { replicas = 2, readyReplicas = 2, updatedReplicas = 1 },
            BUSY,
        },
        { "take an omitted count for zero", { replicas = 2, updatedReplicas = 2 }, BUSY },
        { "are done with all replicas", { replicas = 2, readyReplicas = 2 }, DONE },
        { "say nothing with only a scale", { replicas = 2 }, SILENT },
        {
            "read a generation in a string",
            { phase = "Ready", observedGeneration = "4" },
            UNOBSERVED,
        },
        { "keep a run going while it runs", { phase = "Running" }, "NightlyBackup", BUSY },
        {
            "end a run that failed and says when",
            { phase = "Failed", completionTime = S.ago(5) },
            "Backup",
            { status = "Failed", final = true },
        },
        {
            "end no run for a part that failed",
            { phase = "Completed", completionTime = S.ago(5), notice = { state = "Failed" } },
            "Backup",
            BROKEN,
        },
        { "end no run on a word alone", { phase = "Failed" }, "Backup", BROKEN },
        {
            "end nothing that is scheduled",
            { phase = "Failed", completionTime = S.ago(5) },
            "ScheduledBackup",
            BROKEN,
        },
    })

    it("need not be available when scaled to zero, which is worth a warning", function()
        local status = S.with(conditions(fails("Available")), { readyReplicas = 0 })
        local verdict = judge(status, nil, { spec = { replicas = 0 } })
        assert.same({ "Current", "NoPodsWanted" }, { verdict.status, S.warnings(verdict) })
    end)

    it("warn of a pause in what is well, and are held up by one otherwise", function()
        assert.equal(
            "Suspended",
            S.warnings(judge(conditions(holds("Ready")), nil, { spec = { suspend = true } }))
        )
        assert.equal("Suspended", S.warnings(judge(conditions(holds("Ready"), holds("Paused")))))
        local paused = S.object(
            "Widget",
            "w",
            { status = { phase = "Paused" } },
            S.conditions(holds("Available"))
        )
        S.expect({ status = "InProgress", cause = "Suspended" }, S.explain(paused))
    end)
end)

describe("a custom resource's overall state", function()
    local function outcome(status, kind)
        local verdict = judge(status, kind)
        return { is = verdict.status == "Current" and S.warnings(verdict) or verdict.status }
    end
    local WELL, WARNED = { is = "" }, { is = "Outweighed" }
    local HELD, FAILED = { is = "InProgress" }, { is = "Failed" }

    local function in_phase(phase, ...)
        return { phase = phase, conditions = { ... } }
    end

    local function at(seconds_ago, condition)
        return S.with(condition, { lastTransitionTime = S.ago(seconds_ago) })
    end

    local function ready(fields)
        return S.with(conditions(holds("Ready")), fields)
    end

    local since = at(10, holds("Ready"))

    -- stylua: ignore
    S.each(outcome, {
        { "outweighs a failure from before it", conditions(at(90, holds("Error")), since), WARNED },
        { "but not a later one", conditions(at(5, holds("Error")), since), FAILED },
        { "nor one that is kept up",
            conditions(of_generation(5, at(90, holds("Error"))), since), FAILED },
        { "nor Degraded", conditions(at(90, holds("Degraded")), since), FAILED },
        { "nor a spec that is not applied",
            conditions(at(90, fails("Synced", "ApplyFailed")), since), FAILED },
        { "outweighs a failed side task",
            in_phase("Running", fails("BackupSucceeded", "Failed")), WARNED },
        { "unless that is its job",
            in_phase("Active", fails("BackupSucceeded", "Failed")), "BackupPlan", FAILED },
        { "outweighs a guess", in_phase("Ready", fails("Frobnicated", "RemoteFailed")), WARNED },
        { "but none about its spec", in_phase("Ready", fails("Upgrade", "UpgradeFailed")), FAILED },
        { "outweighs an unready part", in_phase("Ready", fails("CanaryReady")), WELL },
        { "but not by only running", in_phase("Running", fails("PodsReady")), HELD },
        { "outweighs a start that is over",
            in_phase("Running", holds("Creating"), holds("Running")), WELL },
        { "but not one that is the last word", in_phase("Running", holds("Creating")), HELD },
        { "outweighs work from before it",
            in_phase("Ready", at(90, holds("Updating")), since), WELL },
        { "but no rollout",
            in_phase("Running", at(90, holds("Progressing")), at(10, holds("Available"))), HELD },
        { "is not held by what is turned off",
            conditions(holds("Available"), fails("TLSReady", "NotEnabled")), WELL },
        { "is not held by advice",
            conditions(holds("Available"), fails("Upgradeable", "MissingAck")), WELL },
        { "is not held by a part that is unknown", ready({ proxy = { state = "Unknown" } }), WELL },
        { "is not held by a part that is disabled",
            { phase = "Running", tls = { enabled = false, state = "Pending" } }, WELL },
        { "warns of an error that may be old", ready({ syncError = "timeout" }), WARNED },
        { "warns of a last attempt", ready({ lastOperation = { state = "Failed" } }), WARNED },
        { "is needed to outweigh errors", { errors = { "no route" } }, FAILED },
        { "is needed to outweigh the last error", { lastError = "no route" }, FAILED },
        { "takes a failure with no status", conditions({ type = "SpecError" }), FAILED },

        { "yields to a failed entry",
            ready({ clusters = { { state = "Ready" }, { state = "Failed" } } }), FAILED },
        { "yields to a pending entry", ready({ clusters = { { phase = "Pending" } } }), HELD },
        { "yields to an entry's flag", ready({ clusters = { { applied = false } } }), HELD },
        { "yields to an entry's error", ready({ parents = { { syncError = "denied" } } }), FAILED },
        { "yields to an entry of a map", ready({ members = { a = { healthy = false } } }), HELD },
        { "yields to a map of states", ready({ components = { api = "Error" } }), FAILED },
        { "yields to a list of the failed", ready({ failedClusters = { "east" } }), FAILED },
        { "yields to a list in a list",
            ready({ clusters = { { items = { conditions(holds("Degraded")) } } } }), FAILED },
        { "stands beside healthy entries",
            ready({ nodes = { { state = "Leading" }, { state = "Stopped" } } }), WELL },
        { "stands beside conditions under another key",
            ready({ checks = { fails("Degraded"), holds("Ready") } }), WELL },
        { "stands beside past runs", ready({ recentRuns = { { phase = "Failed" } } }), WELL },
        { "stands beside an entry that has ended",
            ready({ tasks = { { phase = "Failed", finishedAt = S.ago(5) } } }), WELL },
        { "stands beside a log",
            ready({ changes = { { state = "Failed", time = S.ago(5) } } }), WELL },
        { "is not made by entries", { clusters = { { state = "Ready" } } }, { is = "NoSignal" } },
    })
end)

describe("a custom resource with any type in any field", function()
    local KEYS = "conditions parents listeners phase state health status type reason "
        .. "message ready error replicas readyReplicas "
        .. "observedGeneration lastTransitionTime x"
    local LEAVES = { "Ready", "True", "Failed", "", 3, -1, 0.5, true, false, cjson.null }
    local KINDS = {
        { kind = "Widget" },
        { kind = "HTTPRoute", apiVersion = "gateway.networking.k8s.io/v1" },
        { kind = "Rollout", apiVersion = "argoproj.io/v1alpha1" },
    }

    local function any_value(random, depth)
        local shape, value = depth == 0 and 1 or random(4), {}
        if shape == 1 then return LEAVES[random(#LEAVES)] end
        for key in KEYS:gmatch("%S+") do
            if random(6) == 1 then
                value[shape == 2 and #value + 1 or key] = any_value(random, depth - 1)
            end
        end
        return value
    end

    it("is judged, and alike as a table and as text", function()
        local seen = {}
        for seed = 1, 1500 do
            local random = spelling.random(seed)
            local object = S.object("Widget", "w", KINDS[random(#KINDS)])
            object.spec, object.status = any_value(random, 2), any_value(random, 4)
            local diagnosis = S.explain(object)
            assert.same(diagnosis, S.explain(cjson.encode(object)), "seed " .. seed)
            seen[diagnosis.status] = true
        end
        assert.same({ Current = true, InProgress = true, Failed = true }, seen)
    end)

    it("is refused if its tables unfold without end", function()
        local status = {}
        for index = 1, 50 do
            status["key" .. index] = status
        end
        local verdict, message = ks.status({ kind = "Widget", status = status })
        assert.is_nil(verdict)
        assert.matches("limit of 1000000 values", message)
    end)
end)
