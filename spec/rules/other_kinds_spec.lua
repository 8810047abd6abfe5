local S = require("spec.rules.samples")
local cjson = require("cjson")
local ks = require("kubestatus")

local holds, fails, conditions = S.holds, S.fails, S.conditions

---The diagnosis, with the reasons of its warnings as `warned`.
local function judge(kind, ...)
    local object = S.object(kind, "x", ...)
    local diagnosis, verdict = S.explain(object), assert(ks.status(object, { now = S.NOW }))
    assert.same({ "rule", diagnosis.status }, { verdict.basis, verdict.status })
    assert.same(verdict.warnings, diagnosis.warnings)
    diagnosis.warned = S.warnings(diagnosis)
    return diagnosis
end

local function warned(reasons)
    return { status = "Current", warned = reasons }
end

local function phase(name)
    return { status = { phase = name } }
end

local WELL, BUSY = warned(""), { status = "InProgress", cause = S.ABSENT }
local HPA = "HorizontalPodAutoscaler"

local function annotated(...)
    local annotations = { ["autoscaling.alpha.kubernetes.io/conditions"] = cjson.encode({ ... }) }
    return { apiVersion = "autoscaling/v1", metadata = { annotations = annotations } }
end

local NO_TARGET = fails("AbleToScale", "FailedGetScale", "not found", 90)
local MISTYPED =
    { status = "InProgress", cause = "ConfigError", detail = "not found", since = S.NOW - 90 }
local OBSERVED = { metadata = { generation = 1 }, status = { observedGeneration = 1 } }
local SET = {
    spec = { replicas = 1, minReadySeconds = 30 },
    status = { replicas = 1, readyReplicas = 1, currentReplicas = 1 },
}
local OLD_PODS = S.with(OBSERVED, {
    status = {
        desiredNumberScheduled = 1,
        currentNumberScheduled = 1,
        numberAvailable = 1,
        numberReady = 1,
    },
})
local ON_DELETE = { spec = { updateStrategy = { type = "OnDelete" } } }

describe("the rule of", function()
    S.each(judge, {
        { "a ready Node", "Node", conditions(holds("Ready"), fails("DiskPressure")), WELL },
        { "a Node that has not reported", "Node", BUSY },
        {
            "a silent Node",
            "Node",
            conditions(S.unknown("Ready", "NodeStatusUnknown", "gone")),
            { status = "InProgress", cause = "NodeLost", detail = "gone", root = S.ABSENT },
        },
        {
            "an unready Node",
            "Node",
            conditions(fails("Ready")),
            { status = "InProgress", cause = "NodeLost" },
        },
        {
            "a Node in difficulty",
            "Node",
            conditions(holds("Ready"), holds("DiskPressure")),
            { spec = { unschedulable = true } },
            warned("NodePressure Cordoned"),
        },
        { "a Namespace", "Namespace", phase("Active"), WELL },
        {
            "a Namespace that is going",
            "Namespace",
            phase("Terminating"),
            { status = "Terminating" },
        },
        { "an APIService", "APIService", conditions(holds("Available")), WELL },
        { "a new APIService", "APIService", BUSY },
        {
            "an APIService that is down",
            "APIService",
            conditions(fails("Available", "MissingEndpoints", "none")),
            { spec = { service = { namespace = "kube", name = "stats" } } },
            {
                status = "InProgress",
                reason = "MissingEndpoints",
                detail = "none",
                root = { kind = "Service", namespace = "kube", name = "stats" },
            },
        },
        { "an autoscaler", HPA, conditions(holds("AbleToScale"), holds("ScalingActive")), WELL },
        { "an autoscaler with no target", HPA, conditions(NO_TARGET), MISTYPED },
        { "an autoscaler of v1 with no target", HPA, annotated(NO_TARGET), MISTYPED },
        {
            "an autoscaler that backs off",
            HPA,
            conditions(fails("AbleToScale", "BackoffBoth")),
            WELL,
        },
        {
            "an autoscaler with no metrics",
            HPA,
            annotated(fails("ScalingActive", "FailedGetResourceMetric")),
            warned("NoMetrics"),
        },
        {
            "an autoscaler that is turned off",
            HPA,
            conditions(fails("ScalingActive", "ScalingDisabled")),
            WELL,
        },
        { "an autoscaler that nothing has looked at", HPA, warned("NoMetrics") },
        { "a free volume", "PersistentVolume", phase("Available"), WELL },
        { "a pending volume", "PersistentVolume", phase("Pending"), BUSY },
        {
            "a failed volume",
            "PersistentVolume",
            { status = { phase = "Failed", message = "busy" } },
            { status = "Failed", detail = "busy" },
        },
        {
            "an Ingress",
            "Ingress",
            { status = { loadBalancer = { ingress = { { hostname = "a" } } } } },
            WELL,
        },
        { "an Ingress with no address", "Ingress", warned("NoAddress") },
        {
            "a request that is only approved",
            "CertificateSigningRequest",
            conditions(holds("Approved")),
            BUSY,
        },
        {
            "a request that is denied",
            "CertificateSigningRequest",
            conditions(holds("Denied")),
            { status = "Failed", final = true },
        },
        {
            "a request that is granted",
            "CertificateSigningRequest",
            { status = { certificate = "AA==" } },
            WELL,
        },
        {
            "a ReplicationController",
            "ReplicationController",
            { status = { replicas = 1, fullyLabeledReplicas = 1 } },
            { reason = "LessAvailable" },
        },
        {
            "an empty ReplicationController",
            "ReplicationController",
            { spec = { replicas = 0 } },
            warned("NoPodsWanted"),
        },
        {
            "an empty Deployment",
            "Deployment",
            { spec = { replicas = 0 } },
            conditions(holds("Available")),
            warned("NoPodsWanted"),
        },
        {
            "an empty StatefulSet",
            "StatefulSet",
            { spec = { replicas = 0 } },
            warned("NoPodsWanted"),
        },
        {
            "an empty DaemonSet",
            "DaemonSet",
            OBSERVED,
            { status = { desiredNumberScheduled = 0 } },
            warned("NoPodsWanted"),
        },
        {
            "an earlier revision",
            "ReplicaSet",
            { spec = { replicas = 0 } },
            S.owned_by(S.object("Deployment", "web")),
            WELL,
        },
        {
            "a StatefulSet before minReadySeconds",
            "StatefulSet",
            SET,
            { reason = "LessAvailable" },
        },
        {
            "a StatefulSet after them",
            "StatefulSet",
            SET,
            { status = { availableReplicas = 1 } },
            WELL,
        },
        { "a DaemonSet that rolls", "DaemonSet", OLD_PODS, { reason = "LessUpdated" } },
        { "a DaemonSet under OnDelete", "DaemonSet", OLD_PODS, ON_DELETE, warned("OldRevision") },
        { "a suspended CronJob", "CronJob", { spec = { suspend = true } }, warned("Suspended") },
        {
            "a kind with no status",
            "ClusterRole",
            { apiVersion = "rbac.authorization.k8s.io/v1" },
            WELL,
        },
    })

    it("each of these is left out under compat", function()
        for _, object in ipairs({
            S.object("Node", "x"),
            S.object("APIService", "x", conditions(fails("Available"))),
            S.object("StatefulSet", "x", SET),
            S.object("Ingress", "x"),
            S.object("Widget", "x", phase("Failed")),
        }) do
            local expected = { status = "Current", basis = S.ABSENT, warnings = S.ABSENT }
            S.expect(expected, ks.status(object, { compat = "kstatus" }))
        end
        S.expect(
            { reason = "LessUpdated" },
            ks.status(S.object("DaemonSet", "x", OLD_PODS, ON_DELETE), { compat = "helm" })
        )
    end)
end)

describe("strict", function()
    local node = S.object(
        "Node",
        "x",
        conditions(holds("Ready"), holds("PIDPressure")),
        { spec = { unschedulable = true } }
    )

    it("holds back what has a warning, with the first one's reason", function()
        local held =
            { status = "InProgress", reason = "NodePressure", final = false, basis = "rule" }
        S.expect(held, ks.status(node, { strict = true }))
        local diagnosis = assert(ks.explain(node, {}, { strict = true, now = S.NOW }))
        S.expect(held, diagnosis)
        assert.equal("NodePressure Cordoned", S.warnings(diagnosis))
        assert.matches("PIDPressure", diagnosis.waiting_on)
        S.expect(
            { status = "InProgress", reason = "NoSignal", basis = "none" },
            ks.status(S.object("Widget", "x"), { strict = true })
        )
    end)

    it("changes nothing else", function()
        for _, object in ipairs({ S.object("Namespace", "x"), S.object("Node", "x") }) do
            assert.same(ks.status(object), ks.status(object, { strict = true }))
        end
    end)

    it("cannot go with compat, which has no warnings", function()
        assert.error_matches(function()
            ks.status(node, { strict = true, compat = "helm" })
        end, "compat and strict exclude each other")
    end)
end)

describe("a health script", function()
    local function judge_by(script, object)
        local health = assert(ks.health({ scripts = { ["*"] = script } }))
        return assert(
            assert(ks.snapshot({ text = cjson.encode(object), health = health })):explain(object)
        )
    end
    local HEALTHY = 'return { status = "Healthy" }'

    for _, kind in ipairs({
        "Node",
        "Ingress",
        "APIService",
        HPA,
        "PersistentVolume",
        "ReplicationController",
        "Widget",
    }) do
        it("wins for " .. kind .. ", but not over a generation that is behind", function()
            local object = S.object(
                kind,
                "x",
                conditions(fails("Ready"), fails("AbleToScale")),
                { metadata = { generation = 5 } }
            )
            if kind == "Node" or kind == "APIService" or kind == "PersistentVolume" then
                object.metadata.namespace = nil
            end
            S.expect(
                { status = "Current", basis = "script", warnings = S.ABSENT },
                judge_by(HEALTHY, object)
            )
            object.status.observedGeneration = 4
            S.expect(
                { status = "InProgress", reason = "LatestGenerationNotObserved" },
                judge_by(HEALTHY, object)
            )
        end)
    end

    it("that says Degraded gives ReconcileFailed", function()
        local degraded =
            judge_by('return { status = "Degraded", message = "full" }', S.object("Widget", "x"))
        S.expect(
            { status = "Failed", final = false, cause = "ReconcileFailed", detail = "full" },
            degraded
        )
    end)
end)
