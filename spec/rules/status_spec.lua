local S = require("spec.rules.samples")
local ks = require("kubestatus")

local ABSENT, holds, fails, conditions = S.ABSENT, S.holds, S.fails, S.conditions

local function verdict(status, reason, final)
    return { status = status, reason = reason or ABSENT, final = final or false }
end

local function job(...)
    return S.object("Job", "j", ...)
end

local function widget(condition, observed)
    condition.observedGeneration = observed
    return S.object("Widget", "w", { metadata = { generation = 5 } }, conditions(condition))
end

local function on_delete(status)
    local spec = { replicas = 2, updateStrategy = { type = "OnDelete" } }
    return S.object("StatefulSet", "s", { spec = spec, status = status })
end

local function balancer(ingress)
    local spec = { type = "LoadBalancer", clusterIP = "10.0.0.1" }
    return S.object(
        "Service",
        "s",
        { spec = spec, status = { loadBalancer = { ingress = ingress } } }
    )
end

local BEHIND = verdict("InProgress", "LatestGenerationNotObserved")
local CURRENT = verdict("Current")
local UNOBSERVED = { metadata = { generation = 2 }, status = { observedGeneration = 1 } }
local READY_POD = S.pod("p", "Running", nil, conditions(holds("Ready")))

describe("status", function()
    -- A title, the object, and its verdict by default and under Helm's rules.
    local corrections = {
        {
            "an unfinished Job that is being deleted",
            job(S.DELETING),
            verdict("Terminating"),
            verdict("InProgress", "JobInProgress"),
        },
        {
            "a failed pod",
            S.pod("p", "Failed"),
            verdict("Failed", "PodFailed", true),
            verdict("Current", nil, true),
        },
        { "a pod that is ahead of its kubelet", S.with(READY_POD, UNOBSERVED), BEHIND, BEHIND },
        { "an old Ready", widget(holds("Ready"), 4), BEHIND, CURRENT },
        {
            "an old Ready=False",
            widget(fails("Ready", "X"), 4),
            BEHIND,
            verdict("InProgress", "X"),
        },
        {
            "an old Reconciling",
            widget(holds("Reconciling", "X"), 4),
            BEHIND,
            verdict("InProgress", "X"),
        },
        {
            "an old Stalled",
            widget(holds("Stalled", "X"), 4),
            BEHIND,
            verdict("Failed", "X", true),
        },
        {
            "OnDelete with too few pods",
            on_delete({ replicas = 1, readyReplicas = 1 }),
            verdict("InProgress", "LessReplicas"),
            CURRENT,
        },
        {
            "OnDelete with too many pods",
            on_delete({ replicas = 3, readyReplicas = 3 }),
            verdict("InProgress", "ExtraPods"),
            CURRENT,
        },
        {
            "a load balancer with no address",
            balancer({}),
            verdict("InProgress", "NoIngress"),
            CURRENT,
        },
        {
            "a Job with no apiVersion",
            job({ apiVersion = ks.null }),
            verdict("InProgress", "JobInProgress"),
            CURRENT,
        },
    }
    for _, row in ipairs(corrections) do
        it("corrects the verdict on " .. row[1], function()
            S.expect(row[3], ks.status(row[2]))
            S.expect(row[4], ks.status(row[2], { compat = "helm" }))
        end)
    end

    S.each(function(object)
        return ks.status(object, { now = S.NOW })
    end, {
        {
            "keeps the verdict of a failed Job that is being deleted",
            job(S.DELETING, conditions(holds("Failed"))),
            verdict("Failed", "JobFailed", true),
        },
        {
            "takes a suspended Job for unfinished",
            job({ spec = { suspend = true } }, conditions(holds("Suspended"))),
            verdict("InProgress", "JobInProgress"),
        },
        {
            "takes a Job of another group for a custom resource",
            job({ apiVersion = "batch.volcano.sh/v1alpha1" }),
            CURRENT,
        },
        { "waits for any unknown phase", S.pod("p", "Odd"), verdict("InProgress", "PodUnknown") },
        { "calls a finished pod final", S.pod("p", "Succeeded"), verdict("Current", nil, true) },
        {
            "does not call a crash loop final",
            S.pod("p", "Running", { S.looping("main", 1) }),
            verdict("Failed", "ContainerCrashLooping"),
        },
        {
            "gives the scheduler 15 s, and no more",
            S.pod(
                "p",
                "Pending",
                nil,
                S.created(15),
                conditions(fails("PodScheduled", "Unschedulable"))
            ),
            verdict("Failed", "PodUnschedulable"),
        },
        {
            "calls a refused definition final",
            S.object(
                "CustomResourceDefinition",
                "d",
                { apiVersion = "apiextensions.k8s.io/v1" },
                conditions(fails("NamesAccepted", "KindConflict"))
            ),
            verdict("Failed", "KindConflict", true),
        },
        { "trusts a condition of this generation", widget(holds("Ready"), 5), CURRENT },
        { "ignores a condition's generation that is text", widget(holds("Ready"), "4"), CURRENT },
        { "ignores the age of a condition that does not decide", widget(holds("X"), 4), CURRENT },
        {
            "ignores a fractional observedGeneration",
            S.object("Widget", "w", UNOBSERVED, { status = { observedGeneration = 1.5 } }),
            CURRENT,
        },
        {
            "takes nulls for absent",
            S.object(
                "Widget",
                "w",
                { metadata = { deletionTimestamp = ks.null, generation = ks.null } },
                conditions(ks.null, fails("Ready", "X", ks.null))
            ),
            verdict("InProgress", "X"),
        },
        {
            "compares no revisions under OnDelete",
            on_delete({
                replicas = 2,
                readyReplicas = 2,
                currentRevision = "a",
                updateRevision = "b",
            }),
            CURRENT,
        },
        { "accepts a load balancer's host name", balancer({ { hostname = "lb" } }), CURRENT },
        {
            "says that a Deployment is unavailable",
            S.object("Deployment", "d"),
            { available = false },
        },
        {
            "gives no other kind `available`",
            job(conditions(holds("Available"))),
            { available = ABSENT },
        },
        { "judges a resource whose kind ends in List", S.object("AllowList", "a"), CURRENT },
    })

    it("refuses an unknown phase under kstatus's rules", function()
        local result, message, failure = ks.status(S.pod("p", "Unknown"), { compat = "kstatus" })
        assert.same({ nil, "unknown phase Unknown", "input" }, { result, message, failure.code })
    end)
end)
