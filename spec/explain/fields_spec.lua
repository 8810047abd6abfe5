-- The field to fix, and the look-alikes that must have none.
local S = require("spec.rules.samples")

---`told` is the field as "path=value: message".
local function explain(...)
    local diagnosis = S.explain(...)
    local field = diagnosis.field or { path = "" }
    local value, message =
        field.value and "=" .. field.value, field.message and ": " .. field.message
    diagnosis.told = field.path .. (value or "") .. (message or "")
    diagnosis.warned = S.warnings(diagnosis)
    return diagnosis
end

local function told(text, fields)
    return S.with({ told = text }, fields)
end

local function in_main(text, fields)
    return told("containers[main]." .. text, fields)
end

local function none(cause)
    return { told = "", cause = cause }
end

local function waiting(reason, message, container, ...)
    return S.pod(
        "p",
        "Pending",
        { S.waiting("main", reason, message) },
        S.main_with(container),
        ...
    )
end

describe("the field of a container that ended", function()
    local function looping(container, ...)
        return S.pod("p", "Running", { S.looping("main", ...) }, S.main_with(container))
    end
    local LIMITED = { resources = { limits = { memory = "10Mi" } } }
    local ABSENT = 'unable to start container process: exec: "serve": executable file not found'
    local function unstarted(container, words)
        return waiting("RunContainerError", words or ABSENT, S.with({ image = "i" }, container))
    end
    local init = S.pod("p", "Pending", nil, S.init(S.looping("prepare", 137, "OOMKilled")))
    init.spec.initContainers[1].resources = LIMITED.resources
    S.each(explain, {
        {
            "is its memory limit",
            looping(LIMITED, 137, "OOMKilled"),
            in_main("resources.limits.memory=10Mi"),
        },
        {
            "or an init container's",
            init,
            told("initContainers[prepare].resources.limits.memory=10Mi"),
        },
        {
            "or the pod's",
            S.with(looping({}, 137, "OOMKilled"), { spec = LIMITED }),
            told("resources.limits.memory=10Mi"),
        },
        { "is none if it has no limit", looping({}, 137, "OOMKilled"), none("OOM") },
        { "is none for a crash", looping(LIMITED, 1), none("CrashLoop") },
        {
            "is its command, without the value",
            unstarted({ command = { "serve", "--key=1" } }),
            in_main("command: The image has no such program"),
        },
        {
            "is its arguments if the image has no entrypoint",
            unstarted({ args = { "serve" } }),
            in_main("args: The image has no such program"),
        },
        {
            "is otherwise its image",
            unstarted({ args = { "start" } }),
            in_main("image=i: Its entrypoint cannot be run"),
        },
        {
            "is none for a mount that is not found",
            unstarted({ command = { "serve" } }, "error mounting /a: no such file or directory"),
            none("StartError"),
        },
        {
            "is a script in its command",
            looping({ command = { "/bin/sh", "-c", "serve" } }, 127),
            in_main("command: Its shell found no such command"),
        },
        { "but no other script", looping({ command = { "sh", "/run" } }, 127), none("CrashLoop") },
    })
end)

describe("the field of a failing probe", function()
    local HTTP = { { name = "http", containerPort = 8080 } }
    local REFUSED = "dial tcp 10.0.0.1:9090: connect: connection refused"
    local function probed(handler, words, ports, sidecar)
        local pod = S.pod("p", "Running", { S.running("main") })
        pod.spec.containers =
            { { name = "main", ports = ports, readinessProbe = handler }, sidecar }
        return explain(
            pod,
            S.event(pod, "Unhealthy", "Readiness probe failed: " .. words, 5, "main")
        )
    end
    local function get(port, path)
        return { httpGet = { port = port, path = path or "/", scheme = "HTTPS" } }
    end
    local function wrong(text)
        return in_main("readinessProbe." .. text)
    end
    local DECLARED, NONE = ": The container declares 8080 (http)", none("ProbeFailed")
    local EXPORTER = { name = "exporter", ports = { { containerPort = 9090 } } }
    S.each(probed, {
        { "is an odd port", get(9090), REFUSED, HTTP, wrong("httpGet.port=9090" .. DECLARED) },
        { "or a name", get("web"), "no port", HTTP, wrong("httpGet.port=web" .. DECLARED) },
        { "is none for a declared port", get(8080), REFUSED, HTTP, NONE },
        { "or a declared name", get("http"), REFUSED, HTTP, NONE },
        { "or another container's port", get(9090), REFUSED, HTTP, EXPORTER, NONE },
        { "or if none is declared", get(9090), REFUSED, {}, NONE },
        { "or for a timeout", get(9090), "context deadline exceeded", HTTP, NONE },
        { "or for an error of the program", get(9090), "statuscode: 503", HTTP, NONE },
        {
            "is its path, without the query",
            get(8080, "/up?token=1"),
            "HTTP probe failed with statuscode: 404",
            wrong("httpGet.path=/up?...: The container answers it with 404"),
        },
        {
            "is its scheme",
            get(8080),
            "http: server gave HTTP response to HTTPS client",
            wrong("httpGet.scheme=HTTPS: The container answers in plain HTTP"),
        },
        {
            "is its handler",
            get(8080),
            'transport connection broken: malformed HTTP response "\\x00"',
            wrong("httpGet: The container answers in another protocol"),
        },
    })

    it("is that of the probe that killed", function()
        local probes = { ports = HTTP, livenessProbe = { tcpSocket = { port = 9090 } } }
        local pod = S.pod("p", "Running", { S.looping("main", 137) }, S.main_with(probes))
        local diagnosis = explain(
            pod,
            S.event(pod, "Unhealthy", "Liveness probe failed: " .. REFUSED, 103, "main"),
            S.event(pod, "Killing", "Container main failed liveness probe", 102, "main")
        )
        S.expect(in_main("livenessProbe.tcpSocket.port=9090" .. DECLARED), diagnosis)
    end)
end)

describe("a pull", function()
    local function pulling(words)
        return waiting("ErrImagePull", words, { image = "r.example/a:1" })
    end
    for words, row in pairs({
        ["r.example/a:1: not found"] = { "no such tag", "Correct the tag" },
        ["name unknown: no repository"] = { "no such name", "Correct the name" },
        ["[a:1: not found, failed to authorize: 401 Unauthorized]"] = { "no such tag", "the tag" },
        ["fetch anonymous token: unexpected status: 403 Forbidden"] = { "or refuses", "private" },
        ["failed to extract layer: permission denied: unknown"] = { "cannot unpack", "disk" },
        ["failed to authorize: 401 Unauthorized"] = { "refuses the credentials", "with a login" },
        ["pull access denied, repository does not exist or may require authorization"] = {
            "no such name, or refuses",
            "if it is private",
        },
        ["dial tcp: lookup r.example: no such host"] = { "host is unknown", "registry's host" },
        ["no match for platform in manifest: not found"] = { "platform", "architecture" },
    }) do
        it("points to the image, and says why: " .. row[1], function()
            local pod = pulling('Back-off pulling image "r.example/a:1"')
            local event = S.event(pod, "Failed", "Failed to pull image: " .. words, 5, "main")
            for _, diagnosis in ipairs({ explain(pulling(words)), explain(pod, event) }) do
                assert.matches(
                    "^containers%[main%].image=r.example/a:1: .*" .. row[1],
                    diagnosis.told
                )
                assert.matches(row[2], diagnosis.hint)
            end
        end)
    end

    it("is shown without a login in the image's name", function()
        local pod = waiting("InvalidImageName", nil, { image = "bob:hunter2@r.example/a@sha256:0" })
        local diagnosis = explain(pod)
        assert.equal("...@r.example/a@sha256:0", diagnosis.field.value)
        assert.not_matches("hunter2", diagnosis.hint)
    end)

    it("that is throttled has no field", function()
        S.expect(none("ImagePull"), explain(pulling("429 Too Many Requests")))
    end)
end)

describe("the field of what the kubelet lacks", function()
    local ENV = {
        envFrom = { { configMapRef = { name = "db" } }, { secretRef = { name = "mail" } } },
        env = {
            { name = "USER", valueFrom = { secretKeyRef = { name = "db", key = "user" } } },
            { name = "URL", valueFrom = { secretKeyRef = { name = "db", key = "url" } } },
        },
    }
    local function lacking(words, ...)
        return waiting("CreateContainerConfigError", words, ...)
    end
    local mounting = waiting("ContainerCreating", nil, {}, {
        spec = {
            volumes = {
                { name = "a", secret = { secretName = "tls" } },
                { name = "b", projected = { sources = { {}, { secret = { name = "tls" } } } } },
            },
        },
    })
    local function mount(volume, words)
        local message = ('MountVolume.SetUp failed for volume "%s" : %s'):format(volume, words)
        return S.event(mounting, "FailedMount", message)
    end
    local NO_SECRET, ROOT =
        ": There is no such Secret", "container has runAsNonRoot and image will run as root"
    local NON_ROOT = { securityContext = { runAsNonRoot = true } }
    S.each(explain, {
        {
            "is the reference to a Secret",
            lacking('secret "mail" not found', ENV),
            in_main("envFrom[1].secretRef.name=mail" .. NO_SECRET),
        },
        {
            "and not that to a ConfigMap of its name",
            lacking('secret "db" not found', ENV),
            in_main("env[USER].valueFrom.secretKeyRef.name=db" .. NO_SECRET),
        },
        {
            "is the variable of a key",
            lacking("couldn't find key url in Secret shop/db", ENV),
            in_main("env[URL].valueFrom.secretKeyRef.key=url: Secret db has no such key"),
        },
        {
            "is the volume that the event names",
            mounting,
            mount("b", 'secret "tls" not found'),
            told("volumes[b].projected.sources[1].secret.name=tls" .. NO_SECRET),
        },
        {
            "or its items",
            mounting,
            mount("a", "references non-existent secret key: crt"),
            told("volumes[a].secret.items=crt: There is no such key"),
        },
        { "is none for another failure", mounting, mount("a", "timed out"), none("VolumeMount") },
        {
            "is the container's runAsNonRoot",
            lacking(ROOT, NON_ROOT),
            in_main("securityContext.runAsNonRoot=true: The image runs as root"),
        },
        {
            "or the pod's",
            lacking(ROOT, {}, { spec = NON_ROOT }),
            told("securityContext.runAsNonRoot=true: The image runs as root"),
        },
    })
end)

describe("the field of a pod that is refused", function()
    it("is the account that is absent", function()
        local words = 'pods "p-" is forbidden: serviceaccount "deployer" not found'
        local refusal = S.conditions(S.holds("ReplicaFailure", "FailedCreate", words))
        S.expect(
            told("serviceAccountName=deployer: There is no such ServiceAccount"),
            explain(S.object("ReplicaSet", "web", refusal))
        )
    end)
end)

describe("the field of a pod that no node takes", function()
    local function pod(reasons, spec)
        local message = "0/2 nodes are available: " .. reasons .. ". preemption: not helpful."
        local refused = S.conditions(S.fails("PodScheduled", "Unschedulable", message, 100))
        local made = S.pod("p", "Pending", nil, refused, { spec = spec })
        made.spec.nodeName = nil
        return made
    end
    local function node(name, cpu, labels, taint)
        return S.cluster_object("Node", name, S.labelled(labels), {
            spec = { taints = { taint and { key = taint, value = "x", effect = "NoSchedule" } } },
            status = { allocatable = { cpu = cpu } },
        })
    end
    local function asking(cpu)
        local side = { name = "side", resources = { requests = { cpu = "1m" } } }
        local main = { name = "main", resources = { requests = { cpu = cpu } } }
        return { containers = { side, main } }
    end
    local function requesting(requests)
        return S.main_with({ resources = { requests = requests } }).spec
    end
    local function affinity(...)
        local required = { nodeSelectorTerms = { { matchExpressions = { ... } } } }
        return {
            affinity = {
                nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution = required },
            },
        }
    end
    local ssd, hdd = node("a", "2", { disk = "ssd" }), node("b", "4", { disk = "hdd", zone = "z" })
    local gpu = node("c", "96", { disk = "nvme" }, "gpu")
    local MISMATCH = "2 node(s) didn't match Pod's node affinity/selector"
    local TAINTED, SHORT = "1 node(s) had untolerated taint {gpu: x}", "2 Insufficient cpu"
    local NVME = { nodeSelector = { disk = "nvme" } }
    local TERM = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
        .. ".nodeSelectorTerms[0].matchExpressions[1]"
    S.each(explain, {
        {
            "is the key of its selector that none has",
            pod(MISMATCH, { nodeSelector = { disk = "nvme", zone = "z" } }),
            ssd,
            hdd,
            told("nodeSelector.disk=nvme: Nodes have disk=ssd, disk=hdd"),
        },
        {
            "or all of it",
            pod(MISMATCH, { nodeSelector = { disk = "ssd", zone = "z" } }),
            ssd,
            hdd,
            told("nodeSelector: No node has all of these labels"),
        },
        {
            "is its only key if Nodes are unread",
            pod(MISMATCH, NVME),
            told("nodeSelector.disk=nvme"),
        },
        {
            "is the term of its affinity",
            pod(
                MISMATCH,
                affinity(
                    { key = "disk", operator = "Exists" },
                    { key = "rack", operator = "In", values = { "1", "2" } }
                )
            ),
            ssd,
            told(TERM .. "=rack In (1, 2): No node has the label rack"),
        },
        {
            "is its tolerations if it selects a tainted node",
            pod(TAINTED .. ", " .. MISMATCH, NVME),
            ssd,
            gpu,
            told("tolerations: It does not tolerate the taint gpu=x:NoSchedule"),
        },
        {
            "is none if Nodes could tell",
            pod(TAINTED .. ", " .. MISMATCH, NVME),
            none("Unschedulable"),
        },
        {
            "is none for a taint that passes",
            pod("1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }"),
            node("a", "2", {}, "node.kubernetes.io/not-ready"),
            none("Unschedulable"),
        },
        {
            "is its largest request",
            pod(SHORT, asking("64")),
            ssd,
            hdd,
            in_main("resources.requests.cpu=64: The most that any node has is 4", {
                hint = "Lower the pod's request for cpu, or add a node that has that much.",
            }),
        },
        {
            "whatever a node has that it may not use",
            pod(TAINTED .. ", " .. SHORT, asking("64")),
            ssd,
            gpu,
            in_main("resources.requests.cpu=64: The most that any node that it may use has is 2"),
        },
        {
            "and with its sidecars",
            pod(
                SHORT,
                S.with(asking("3"), {
                    initContainers = {
                        S.with(asking("2").containers[2], { name = "s", restartPolicy = "Always" }),
                    },
                })
            ),
            hdd,
            in_main("resources.requests.cpu=3: The most that any node has is 4"),
        },
        {
            "is that for the scarcest resource",
            pod(SHORT .. ", 2 Insufficient memory", requesting({ cpu = "5m", memory = "15Gi" })),
            S.with(ssd, { status = { allocatable = { memory = "16069156Ki" } } }),
            in_main(
                "resources.requests.memory=15Gi: The most that any node has is 15.3Gi, "
                    .. "and other pods hold too much of that"
            ),
        },
        {
            "is its tolerations if only a tainted node has its device",
            pod("1 Insufficient a.io/gpu, " .. TAINTED, requesting({ ["a.io/gpu"] = "1" })),
            ssd,
            S.with(gpu, { status = { allocatable = { ["a.io/gpu"] = "4" } } }),
            told("tolerations: It does not tolerate the taint gpu=x:NoSchedule"),
        },
        {
            "says if the nodes are only full",
            pod(SHORT, asking("1")),
            ssd,
            in_main(
                "resources.requests.cpu=1: The most that any node has is 2, "
                    .. "and other pods hold too much of that"
            ),
        },
        { "but is none for a small request", pod(SHORT, asking("5m")), ssd, none("Unschedulable") },
        {
            "is none if a node with room refused it for another reason",
            pod("1 Insufficient cpu, 1 node(s) didn't match pod anti-affinity rules", asking("1")),
            ssd,
            hdd,
            none("Unschedulable"),
        },
        {
            "is the name of a claim that is absent",
            pod('persistentvolumeclaim "data" not found', {
                volumes = { { name = "v", persistentVolumeClaim = { claimName = "data" } } },
            }),
            told("volumes[v].persistentVolumeClaim.claimName=data: There is no such claim"),
        },
    })
end)

describe("the field of a claim that fits no volume", function()
    local USUAL = { storageClassName = "local", accessModes = { "ReadWriteOnce" } }
    local function claim(size, spec)
        return S.object("PersistentVolumeClaim", "data", { spec = USUAL }, {
            spec = S.with({ resources = { requests = { storage = size } } }, spec),
            status = { phase = "Pending" },
        })
    end
    local function volume(name, size, ...)
        local fields =
            { spec = { capacity = { storage = size } }, status = { phase = "Available" } }
        return S.cluster_object("PersistentVolume", name, { spec = USUAL }, fields, ...)
    end
    local function unbound(one, ...)
        local words = ('storageclass.storage.k8s.io "%s" not found'):format(
            one.spec.storageClassName
        )
        return explain(one, S.event(one, "ProvisioningFailed", words), ...)
    end
    local small, NEAREST = volume("small", "1Gi"), ": The nearest free volume, small, has "
    local NO_CLASS = told("storageClassName=local: There is no such StorageClass")
    S.each(unbound, {
        {
            "is its size",
            claim("2Gi"),
            volume("less", "1Mi"),
            small,
            volume("taken", "9Gi", { status = { phase = "Bound" } }),
            told("resources.requests.storage=2Gi" .. NEAREST .. "1Gi"),
        },
        {
            "its access mode",
            claim("1Gi", { accessModes = { "ReadWriteMany" } }),
            small,
            told("accessModes=ReadWriteMany" .. NEAREST .. "ReadWriteOnce"),
        },
        {
            "its selector",
            claim("1Gi", { selector = { matchLabels = { tier = "gold" } } }),
            small,
            told("selector=tier=gold" .. NEAREST .. "no labels"),
        },
        {
            "or its class",
            claim("1Gi", { storageClassName = "locl" }),
            small,
            told(
                "storageClassName=locl: There is no such StorageClass. "
                    .. "The nearest free volume, small, has the class local"
            ),
        },
        { "is a class that is absent, if no volume is near", claim("1Gi"), NO_CLASS },
        {
            "or the only one is another claim's",
            claim("2Gi"),
            volume("small", "1Gi", { spec = { claimRef = { name = "other" } } }),
            NO_CLASS,
        },
    })

    it("is none while a provisioner fails", function()
        local failure = S.event(claim("2Gi"), "ProvisioningFailed", "quota exceeded")
        S.expect(none("ProvisioningFailed"), explain(claim("2Gi"), failure, small))
    end)

    it("becomes that of its pod", function()
        local words =
            "0/1 nodes are available: 1 node(s) didn't find available persistent volumes to bind."
        local pod = S.pod(
            "p",
            "Pending",
            nil,
            S.conditions(S.fails("PodScheduled", "Unschedulable", words))
        )
        pod.spec = { volumes = { { name = "v", persistentVolumeClaim = { claimName = "data" } } } }
        local event = S.event(claim("2Gi"), "WaitForFirstConsumer", "waiting")
        local diagnosis = explain(pod, claim("2Gi"), event, small)
        assert.equal("resources.requests.storage=2Gi" .. NEAREST .. "1Gi", diagnosis.told)
        assert.equal("data", diagnosis.root.name)
    end)
end)

describe("the field of a Service", function()
    local function service(port, spec)
        local usual =
            { selector = { app = "web" }, ports = { S.with({ name = "http", port = 80 }, port) } }
        return S.object("Service", "web", { spec = S.with(usual, spec) })
    end
    local function pod(app, ...)
        local ready = S.conditions(S.holds("Ready"))
        return S.pod(app .. "-1", "Running", nil, S.labelled({ app = app }), ready, {
            spec = { containers = { ... } },
        })
    end
    local function workload(name, labels)
        return S.object("Deployment", name, { spec = { template = S.labelled(labels) } })
    end
    local NAMED = S.labelled({ ["kubernetes.io/service-name"] = "web" })
    local ready =
        S.object("EndpointSlice", "s", NAMED, { endpoints = { { conditions = { ready = true } } } })
    local MAIN = { name = "main", ports = { { name = "web", containerPort = 8080 } } }
    local MESH = { name = "istio-proxy", ports = { { containerPort = 15090 } } }
    local web, DECLARED = pod("web", MAIN), ": Its pods declare 8080 (web)"
    local WELL, ODD =
        told("", { status = "Current", warned = "" }),
        { status = "Current", warned = "PortMismatch" }
    local BROKEN = { status = "InProgress", reason = "NoTargetPort" }
    S.each(explain, {
        {
            "is its selector, with the nearest template's labels",
            service({}, { selector = { app = "wbe" } }),
            workload("api", { app = "api" }),
            workload("web", { app = "web", tier = "front" }),
            pod("api", MAIN),
            told("selector=app=wbe: The nearest labels are app=web, of Deployment web"),
        },
        {
            "or pod's",
            service(),
            S.with(pod("x", MAIN), { metadata = { labels = { name = "web" } } }),
            pod("api", MAIN),
            told("selector=app=web: The nearest labels are app=x,name=web, of Pod x-1"),
        },
        {
            "but not another namespace's",
            service(),
            S.with(pod("web2", MAIN), { metadata = { namespace = "other" } }),
            S.object("EndpointSlice", "s", NAMED),
            S.pod("unlabelled", "Running"),
            told("selector=app=web"),
        },
        {
            "is a port's name",
            service({ targetPort = "http" }),
            ready,
            web,
            told("ports[http].targetPort=http" .. DECLARED, BROKEN),
        },
        {
            "or its protocol",
            service({ targetPort = "web", protocol = "UDP" }),
            ready,
            web,
            told("ports[http].protocol=UDP" .. DECLARED, BROKEN),
        },
        {
            "is a number, with only a warning",
            service(),
            ready,
            web,
            told("ports[http].targetPort=80" .. DECLARED, ODD),
        },
        { "is none if that is declared", service({ targetPort = 8080 }), ready, web, WELL },
        {
            "or if a container declares none",
            service(),
            ready,
            pod("web", MESH, { name = "main" }),
            WELL,
        },
        {
            "or if a probe asks it",
            service(),
            ready,
            pod("web", S.with(MAIN, { readinessProbe = { tcpSocket = { port = 80 } } })),
            WELL,
        },
        { "or if the Service is headless", service({}, { clusterIP = "None" }), ready, web, WELL },
    })

    it("with ready pods and no EndpointSlice says just that", function()
        local others = S.object("EndpointSlice", "other")
        local warnings = explain(service({ targetPort = 8080 }), web, others).warnings
        assert.equal("It has ready pods, but no EndpointSlice", warnings[1].message)
    end)
end)

describe("a hint to read logs", function()
    local function hint(name, status)
        return explain(S.pod(name, "Running", { status })).hint
    end

    it("is the command for the run that failed", function()
        assert.matches(": kubectl logs p %-n shop %-c main$", hint("p", S.exited("main", 1)))
        assert.matches(" %-c main %-%-previous$", hint("p", S.looping("main", 1)))
    end)

    it("is left out if a name is not safe in a shell", function()
        assert.equal("Container main exited with code 1.", hint("p;id", S.looping("main", 1)))
    end)
end)
