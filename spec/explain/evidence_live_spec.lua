-- The evidence that a verdict needs is fetched from a real API server, in whatever form that sends.
local S = require("spec.rules.samples")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene_of = require("spec.explain.scene")

live.describe("evidence on a cluster", function(cluster)
    local scene = scene_of(cluster)

    local function create(api_version, kind, name, spec, metadata)
        metadata = objects.merge({ namespace = cluster.namespace, name = name }, metadata)
        return cluster.plane:create({
            apiVersion = api_version,
            kind = kind,
            metadata = metadata,
            spec = spec,
        })
    end

    local function service(name, app, target_port)
        local ports = { { port = 80, targetPort = target_port } }
        return create("v1", "Service", name, { selector = { app = app }, ports = ports })
    end

    local function expect(target, wanted, client)
        process.eventually(function()
            S.expect(wanted, (client or scene.client):explain(target))
            return true
        end, nil, "the diagnosis of " .. target)
    end

    local function ready_server(name, container)
        local ports = { ports = { { name = "http", containerPort = 8080 } } }
        local options =
            { container = objects.merge(ports, container), spec = { restartPolicy = "Always" } }
        return cluster.kubelet:ready(scene.create("pod", name, options))
    end

    it("finds a Service's pods, their ports, and workloads at zero", function()
        ready_server("web")
        scene.create("statefulset", "idle", { spec = { replicas = 0 } })
        service("right", "web", "http")
        service("port", "web", "htp")
        service("typo", "wbe")
        service("idle", "idle")
        expect("svc/right", { status = "Current" })
        expect("svc/port", { reason = "NoTargetPort" })
        expect("svc/typo", { reason = "NoPodsSelected" })
        expect("svc/idle", { status = "Current" })
    end)

    it("holds an Ingress until its backend is created, unless Services may not be read", function()
        local backend = { service = { name = "shop", port = { number = 80 } } }
        create("networking.k8s.io/v1", "Ingress", "web", { defaultBackend = backend })
        local root = { kind = "Service", namespace = cluster.namespace, name = "shop" }
        expect("ingress/web", { reason = "NoBackend", root = root })
        local confined = scene.client_with({ { verbs = { "get" }, resources = { "ingresses" } } })
        expect("ingress/web", { status = "Current" }, confined)

        local reasons = {}
        local function on_change(diagnosis)
            reasons[#reasons + 1] = diagnosis.reason or diagnosis.status
            if #reasons == 1 then service("shop", "web") end
        end
        assert(scene.client:wait("ingress/web", { timeout = 30, on_change = on_change }))
        assert.same({ "NoBackend", "Current" }, reasons)
    end)

    it("does not take what a cache's selector left out for absent", function()
        ready_server("web")
        local spec = { selector = { app = "web" }, ports = { { port = 80 } } }
        create("v1", "Service", "web", spec, { labels = { team = "a" } })
        local cache = scene.client:cache({ selector = "team=a" }, { kinds = { "svc", "pods" } })
        assert(cache:sync())
        S.expect({ status = "Current" }, cache:explain("svc/web"))
    end)

    it("fails a Job whose controller has counted an evicted pod", function()
        local _, pod = scene.ended_job("etl", "succeeded")
        expect("job/etl", { status = "Current" })
        cluster.plane:create(objects.event(pod, "Evicted", "The node was low on resource: memory."))
        expect("job/etl", { status = "Failed", cause = "Evicted" })
        local _, _, failure = scene.client:wait_pods({ job = "etl", timeout = 30 })
        assert.same({ "failed", 0 }, { failure.code, failure.count })
    end)

    it("compares probes, and hears a liveness probe fail", function()
        local READY = { httpGet = { path = "/", port = "http" } }
        local function warning_of(name, liveness)
            ready_server(name, { readinessProbe = READY, livenessProbe = liveness })
            local result = assert(scene.client:wait("pod/" .. name, { timeout = 0 }))
            return S.warnings(result.targets[1])
        end
        assert.equal("", warning_of("same", { httpGet = { port = 8080 } }))
        assert.equal(
            "JustStarted",
            warning_of("path", { httpGet = { path = "/live", port = 8080 } })
        )
        assert.equal("JustStarted", warning_of("grpc", { grpc = { port = 8080 } }))
        assert.equal("JustStarted", warning_of("port", { tcpSocket = { port = 9090 } }))

        local pod = cluster.plane:get("Pod", cluster.namespace, "port")
        cluster.plane:create(objects.event(pod, "Unhealthy", "Liveness probe failed: refused"))
        local _, _, failure = scene.client:wait("pod/port", { timeout = 0 })
        S.expect({ reason = "LivenessFailing", cause = "ProbeFailed" }, failure.targets[1])
    end)

    it("quotes a Kueue Workload, in whichever version is served", function()
        local labels = { ["kueue.x-k8s.io/queue-name"] = "research" }
        local job = scene.create(
            "job",
            "train",
            { spec = { suspend = true }, metadata = { labels = labels } }
        )
        local crd = objects.crd("Workload", { group = "kueue.x-k8s.io" })
        cluster.plane:install_crd(crd)
        local workload = cluster.plane:create(
            objects.custom(crd, cluster.namespace, "w", { metadata = objects.owned_by(job) })
        )
        cluster.plane:patch_status(
            workload,
            { conditions = { S.fails("QuotaReserved", "Pending", "no quota") } }
        )
        expect("job/train", { cause = "Suspended", detail = "no quota" })
        local _, _, failure = scene.client:wait("job/train", { timeout = 0 })
        assert.equal("no quota", failure.targets[1].detail)
    end)
end)
