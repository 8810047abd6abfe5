-- Services and Ingresses that lead nowhere, and the healthy ones that look like them.
local S = require("spec.rules.samples")

local function judged(...)
    local diagnosis = S.explain(...)
    diagnosis.warned = S.warnings(diagnosis)
    diagnosis.root_name = (diagnosis.root or {}).name
    return diagnosis
end

local WELL = { status = "Current", warned = "" }
local IDLE = { status = "Current", warned = "NoEndpoints" }

local function wrong(reason, fields)
    return S.with({ status = "InProgress", cause = "ConfigError", reason = reason }, fields)
end

local function service(spec, ...)
    local usual = { selector = { app = "web" }, clusterIP = "10.0.0.1", ports = { { port = 80 } } }
    return S.object("Service", "web", { spec = S.with(usual, spec) }, ...)
end

local function slice(...)
    local label = S.labelled({ ["kubernetes.io/service-name"] = "web" })
    return S.object("EndpointSlice", "web-1", label, { endpoints = { ... } })
end

local READY = slice({ conditions = { ready = true } })

local function pod(name, app, port_name, ...)
    local ports = S.main_with({ ports = { { name = port_name, containerPort = 8080 } } })
    local ready = S.conditions(S.holds("Ready"))
    return S.pod(name, "Running", nil, S.labelled({ app = app }), ports, ready, ...)
end

local function template(app)
    return { spec = { template = S.labelled({ app = app }) } }
end

describe("a Service that selects no pod", function()
    local other, deployment = pod("p", "api"), S.object("Deployment", "web", template("web"))
    local old_set = S.object("ReplicaSet", "old", template("web"))
    local pod_name = "statefulset.kubernetes.io/pod-name"
    S.each(judged, {
        {
            "is not done",
            service(),
            slice(),
            other,
            wrong("NoPodsSelected", { fault = "configuration" }),
        },
        { "is not done in a dump that has no slices", service(), other, wrong("NoPodsSelected") },
        {
            "is not done beside another's workload",
            service(),
            slice(),
            S.object("Deployment", "api", template("api")),
            wrong("NoPodsSelected"),
        },
        {
            "needs every label",
            service({ selector = { tier = "a" } }),
            slice(),
            pod("p", "web"),
            wrong("NoPodsSelected"),
        },
        {
            "is not helped by another namespace",
            service(),
            slice(),
            pod("p", "web", nil, { metadata = { namespace = "far" } }),
            wrong("NoPodsSelected"),
        },
        {
            "is not helped by an old revision",
            service(),
            slice(),
            other,
            S.with(old_set, S.owned_by(deployment)),
            wrong("NoPodsSelected"),
        },
        { "may be of a workload at zero", service(), slice(), other, deployment, IDLE },
        {
            "may be of a Rollout at zero",
            service(),
            slice(),
            other,
            S.with(old_set, S.owned_by(S.object("Rollout", "web"))),
            IDLE,
        },
        {
            "may be of a CronJob",
            service(),
            slice(),
            other,
            S.object("CronJob", "c", { spec = { jobTemplate = template("web") } }),
            IDLE,
        },
        {
            "may be of one pod of a StatefulSet at zero",
            service({ selector = { [pod_name] = "web-0" } }),
            slice(),
            other,
            S.object("StatefulSet", "web", template("web")),
            IDLE,
        },
        { "may be headless", service({ clusterIP = "None" }), slice(), other, IDLE },
        {
            "may have a controller",
            service({}, S.owned_by(S.object("Database", "db"))),
            slice(),
            other,
            IDLE,
        },
        { "may be an ExternalName", service({ type = "ExternalName" }), other, WELL },
        { "may have endpoints all the same", service(), READY, other, WELL },
        { "may only seem to, where no pod was read", service(), slice(), IDLE },
    })
end)

describe("a Service's named targetPort", function()
    local named = service({ ports = { { port = 80, targetPort = "http" } } })
    local function init(policy)
        local proxy = { name = "proxy", restartPolicy = policy, ports = { { name = "http" } } }
        return pod("p", "web", nil, { spec = { initContainers = { proxy } } })
    end
    local WRONG = wrong("NoTargetPort", { detail = "None of its pods has a port named http" })
    S.each(judged, {
        { "must be a pod's", named, READY, pod("p", "web", "web"), WRONG },
        {
            "must not be only a pod's that is going",
            named,
            READY,
            pod("p", "web", "web"),
            pod("old", "web", "http", S.DELETING),
            WRONG,
        },
        {
            "must not be only a stranger's",
            named,
            READY,
            pod("p", "web"),
            pod("q", "api", "http"),
            WRONG,
        },
        { "may be one pod's", named, READY, pod("p", "web"), pod("q", "web", "http"), WELL },
        { "may be a sidecar's", named, READY, init("Always"), WELL },
        { "must not be only an init container's", named, READY, init(), WRONG },
        { "is not judged without pods", named, READY, WELL },
        {
            "is no number, which proves nothing",
            service({ ports = { { port = 80, targetPort = 9 } } }),
            READY,
            pod("p", "web"),
            { status = "Current", warned = "PortMismatch" },
        },
    })
end)

describe("an Ingress's backend", function()
    local function backend(name, port)
        return { service = { name = name, port = port or { number = 80 } } }
    end
    local function ingress(...)
        local rules = {
            { host = "a" },
            { http = { paths = { { backend = backend("web") }, { backend = backend(...) } } } },
        }
        local status = { loadBalancer = { ingress = { { ip = "192.0.2.1" } } } }
        return S.object("Ingress", "web", { spec = { rules = rules }, status = status })
    end
    S.each(judged, {
        { "must exist", ingress("shop"), service(), wrong("NoBackend", { root_name = "shop" }) },
        {
            "must exist if it is the default",
            S.with(ingress("web"), { spec = { defaultBackend = backend("shop") } }),
            service(),
            wrong("NoBackend", { root_name = "shop" }),
        },
        {
            "must have the port",
            ingress("web", { name = "https" }),
            service(),
            wrong("NoBackend", { detail = "Its backend Service web has no port https" }),
        },
        { "passes if it does", ingress("web"), service(), WELL },
        {
            "may be an action in an annotation",
            ingress("redirect", { name = "use-annotation" }),
            service(),
            WELL,
        },
        { "is not judged where no Service was read", ingress("shop"), WELL },
    })
end)

for kind, object in pairs({
    Service = S.object(
        "Service",
        "edge",
        { spec = { type = "LoadBalancer", clusterIP = "10.0.0.1" } }
    ),
    Ingress = S.object("Ingress", "edge"),
}) do
    describe("a " .. kind .. " that keeps its address", function()
        local edge =
            S.with(object, { status = { loadBalancer = { ingress = { { ip = "192.0.2.1" } } } } })
        local function normal(...)
            return S.with(S.event(edge, ...), { type = "Normal" })
        end
        local function refusal(seconds_ago, first)
            local event = S.event(edge, "FailedDeployModel", "no such certificate", seconds_ago)
            return S.with(event, { firstTimestamp = first and S.ago(first) })
        end
        local REFUSED = {
            status = "InProgress",
            reason = "UpdateRefused",
            cause = "ProvisioningFailed",
            detail = "no such certificate",
        }
        S.each(judged, {
            { "is not done while its update is refused", edge, refusal(30), REFUSED },
            {
                "is not done while that is tried again",
                edge,
                refusal(30),
                normal("EnsuringLoadBalancer", "", 5),
                REFUSED,
            },
            {
                "is not done after work on something else",
                edge,
                refusal(30),
                normal("UpdatedLoadBalancer", "Updated load balancer with new hosts", 5),
                normal("CreateCertificate", "Successfully created Certificate", 5),
                REFUSED,
            },
            { "is done beside a policy's error", edge, S.event(edge, "PolicyError", "no"), WELL },
            { "is not done in a long back-off", edge, refusal(900, 3000), REFUSED },
            {
                "is done after a success",
                edge,
                refusal(30),
                normal("SuccessfullyReconciled", "", 5),
                WELL,
            },
            { "is done once the refusals have stopped", edge, refusal(900), WELL },
            {
                "is done beside a mere warning",
                edge,
                S.event(edge, "DeprecatedAnnotation", "old"),
                WELL,
            },
            {
                "is done beside trouble with its endpoints",
                edge,
                S.event(edge, "FailedToUpdateEndpoint", "conflict"),
                WELL,
            },
        })
    end)
end
