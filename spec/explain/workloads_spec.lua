local S = require("spec.rules.samples")

local ABSENT, holds, fails, conditions, event = S.ABSENT, S.holds, S.fails, S.conditions, S.event
local NONE = { cause = ABSENT, pod = ABSENT, evidence = ABSENT }
local QUOTA = 'pods "x" is forbidden: exceeded quota: compute'

local explain, failed = S.explain, S.failed_pod
local looping, pulling, starting = S.looping_pod, S.pulling_pod, S.starting_pod

describe("explain, for a Deployment,", function()
    local function revision(number)
        return { metadata = { annotations = { ["deployment.kubernetes.io/revision"] = number } } }
    end
    local web = S.object("Deployment", "web")
    -- After a rollback, the newest revision is not the last to have been created.
    local old = S.object("ReplicaSet", "old", S.owned_by(web), revision("9"), S.created(100))
    local new = S.object("ReplicaSet", "new", S.owned_by(web), revision("10"), S.created(900))
    local function late(name)
        local message = ('ReplicaSet "%s" has timed out progressing.'):format(name)
        return S.with(web, conditions(fails("Progressing", "ProgressDeadlineExceeded", message)))
    end
    local refused = conditions(holds("ReplicaFailure", "FailedCreate", "the webhook said no", 30))
    local a, b = looping("a", new, S.created(300)), looping("b", new, S.created(200))
    local c = pulling("c", new, S.created(100))

    S.each(explain, {
        {
            "compares revisions as numbers",
            web,
            old,
            new,
            looping("o", old),
            c,
            { pod = "c", in_job = ABSENT },
        },
        {
            "blames the newest pod of the commonest cause",
            web,
            new,
            b,
            c,
            a,
            { cause = "CrashLoop", pod = "b" },
        },
        { "breaks a tie by the newest pod", web, new, c, a, { cause = "ImagePull" } },
        { "ignores finished pods", web, new, failed("f", new, 1), NONE },
        {
            "ignores the pods of a set scaled to zero",
            web,
            S.with(new, { spec = { replicas = 0 } }),
            a,
            NONE,
        },
        {
            "blames no old set while the new one is unseen",
            S.with(web, revision("10")),
            old,
            looping("o", old),
            NONE,
        },
        {
            "puts a refusal before the pods",
            web,
            S.with(new, refused, { spec = { replicas = 2 } }),
            a,
            { cause = "AdmissionDenied", detail = "the webhook said no", since = S.NOW - 30 },
        },
        {
            "reads a refusal without the ReplicaSet",
            S.with(web, refused),
            { cause = "AdmissionDenied" },
        },
        {
            "blames a quota on ReplicaSets",
            S.with(web, conditions(fails("Progressing", "ReplicaSetCreateError", QUOTA))),
            { cause = "QuotaExceeded" },
        },
        {
            "puts a pause first",
            S.with(web, { spec = { paused = true } }),
            new,
            a,
            { cause = "Suspended" },
        },
        {
            "is final past its deadline",
            late("new"),
            new,
            a,
            { status = "Failed", final = true, cause = "CrashLoop" },
        },
        {
            "blames the deadline last",
            late("new"),
            new,
            { final = true, cause = "ProgressDeadline", fault = "unknown" },
        },
        {
            "ignores the deadline of another ReplicaSet",
            late("old"),
            old,
            new,
            a,
            { status = "InProgress", final = false, cause = "CrashLoop" },
        },
    })

    it("gives the chain down to the event", function()
        local diagnosis = explain(web, event(c, "Failed"), c, new, old)
        assert.equal(
            "Deployment/web ReplicaSet/new Pod/c Container/main Event/Failed",
            S.chain(diagnosis)
        )
    end)

    it("explains a ReplicaSet by itself", function()
        assert.equal("ReplicaSet/new Pod/a Container/main", S.chain(explain(new, a)))
    end)

    it("knows a pod from a list, which has no kind", function()
        local gated = S.pod("g", "Pending", nil, S.owned_by(new), { kind = ABSENT })
        local diagnosis =
            explain(web, new, S.with(gated, conditions(fails("PodScheduled", "SchedulingGated"))))
        assert.equal("Deployment/web ReplicaSet/new Pod/g", S.chain(diagnosis))
        assert.matches("scheduling gates", diagnosis.hint)
    end)
end)

describe("explain, for a StatefulSet or DaemonSet,", function()
    local function of(hash, generation)
        return S.labelled({
            ["controller-revision-hash"] = hash,
            ["pod-template-generation"] = generation,
        })
    end
    local db = S.object(
        "StatefulSet",
        "db",
        { spec = { replicas = 3 }, status = { updateRevision = "new" } }
    )
    local agent = S.object("DaemonSet", "agent", { status = { desiredNumberScheduled = 2 } })
    local third = S.with(agent, {
        metadata = { annotations = { ["deprecated.daemonset.template.generation"] = "3" } },
    })
    local older = looping("a", agent, of("old", "1"))
    local CURRENT, OUTDATED = { pod = "a", outdated = ABSENT }, { pod = "a", outdated = true }

    S.each(explain, {
        {
            "puts the newest revision before the commonest cause",
            db,
            pulling("a", db, of("new")),
            looping("b", db, of("old")),
            looping("c", db, of("old")),
            CURRENT,
        },
        {
            "marks an older pod outdated",
            db,
            looping("a", db, of("old")),
            starting("b", db, of("new")),
            OUTDATED,
        },
        {
            "blames a refusal",
            db,
            looping("a", db),
            event(db, "FailedCreate", QUOTA),
            { cause = "QuotaExceeded" },
        },
        {
            "wants a pod on each node",
            agent,
            older,
            event(agent, "FailedCreate"),
            { cause = "AdmissionDenied" },
        },
        {
            "goes by the template's generation",
            third,
            older,
            starting("b", agent, of("new", "3")),
            OUTDATED,
        },
        { "does so before there is a new pod", third, older, OUTDATED },
        {
            "knows a pod that a rollback made current",
            third,
            older,
            starting("b", agent, of("old", "3")),
            CURRENT,
        },
        {
            "believes a DaemonSet that calls every pod updated",
            S.with(third, { status = { updatedNumberScheduled = 1 } }),
            older,
            CURRENT,
        },
        {
            "falls back on the newest pod",
            agent,
            older,
            starting("b", agent, of("new"), S.created(9)),
            OUTDATED,
        },
    })
end)

describe("explain, for a claim,", function()
    local claim = S.object("PersistentVolumeClaim", "data", { status = { phase = "Pending" } })
    local unclaimed = event(claim, "WaitForFirstConsumer", "waiting", 60)
    S.each(explain, {
        {
            "says that no pod uses it yet",
            claim,
            unclaimed,
            { cause = "Unclaimed", fault = "configuration" },
        },
        {
            "goes by the newest event",
            claim,
            unclaimed,
            event(claim, "ProvisioningFailed"),
            { cause = "ProvisioningFailed" },
        },
        {
            "needs it to be pending",
            S.with(claim, { status = { phase = "Lost" } }),
            unclaimed,
            NONE,
        },
    })
end)
