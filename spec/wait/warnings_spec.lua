local S = require("spec.rules.samples")
local cli = require("spec.support.cli")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene_of = require("spec.explain.scene")

live.describe("a warning #once", { private = true }, function(cluster)
    local scene = scene_of(cluster)

    local function create(api_version, kind, spec)
        local metadata = { namespace = cluster.namespace, name = "x" }
        return cluster.plane:create({
            apiVersion = api_version,
            kind = kind,
            metadata = metadata,
            spec = spec,
        })
    end

    local function create_service()
        return create("v1", "Service", { selector = { app = "x" }, ports = { { port = 80 } } })
    end

    local function create_node(condition, spec)
        local name = cluster.kubelet:create_node(cluster.namespace)
        local node = cluster.plane:patch(cluster.plane:get("Node", nil, name), { spec = spec })
        return cluster.plane:patch_status(node, { conditions = { S.holds("Ready"), condition } })
    end

    -- By reason: what makes an object that has it, and words of its message.
    local SCENES = {
        NoSignal = {
            "no status that says",
            function()
                return cluster.plane:patch_status(scene.create_custom("Gadget", "x"), { size = 3 })
            end,
        },
        NoPodsWanted = {
            "scaled to zero",
            function()
                return scene.create("deployment", "x", { spec = { replicas = 0 } })
            end,
        },
        Restarting = {
            "restarted 3 times",
            function()
                local set = scene.create("replicaset", "x")
                cluster.kubelet:ready(cluster.kubelet:await_pod(set), { restarts = 3 })
                return set
            end,
        },
        NoEndpoints = {
            "None of its pods is ready: ImagePull",
            function()
                cluster.kubelet:waiting(scene.create("pod", "x"), "ImagePullBackOff")
                return create_service()
            end,
        },
        NoAddress = {
            "address",
            function()
                create_service()
                local backend = { service = { name = "x", port = { number = 80 } } }
                return create("networking.k8s.io/v1", "Ingress", { defaultBackend = backend })
            end,
        },
        NoMetrics = {
            "unable to compute",
            function()
                scene.create("deployment", "x")
                local target = { apiVersion = "apps/v1", kind = "Deployment", name = "x" }
                local autoscaler = create(
                    "autoscaling/v2",
                    "HorizontalPodAutoscaler",
                    { maxReplicas = 3, scaleTargetRef = target }
                )
                return cluster.plane:await_condition(autoscaler, "AbleToScale")
            end,
        },
        LastRunFailed = {
            "Job x%-1 failed: OOM",
            function()
                local cron = scene.create("cronjob", "x")
                scene.ended_job("x-1", "oom_killed", nil, { metadata = objects.owned_by(cron) })
                return cron
            end,
        },
        CannotRun = {
            "forbidden",
            function()
                local cron = scene.create("cronjob", "x")
                cluster.plane:create(objects.event(cron, "FailedCreate", "jobs.batch is forbidden"))
                return cron
            end,
        },
        Suspended = {
            "suspended",
            function()
                return scene.create("cronjob", "x", { spec = { suspend = true } })
            end,
        },
        NodePressure = {
            "DiskPressure",
            function()
                return create_node(S.holds("DiskPressure"), { unschedulable = false })
            end,
        },
        Cordoned = {
            "no new pods",
            function()
                return create_node(nil, { unschedulable = true })
            end,
        },
    }

    for reason, row in pairs(SCENES) do
        it(reason .. " passes a gate aloud, and holds a strict one", function()
            local object = row[2]()
            local label = object.kind:lower() .. "/" .. object.metadata.name
            local function run(...)
                return cli.run(
                    { "wait", label, "-n", cluster.namespace, ... },
                    { kubeconfig = cluster.plane.kubeconfig }
                )
            end
            local passed = run()
            assert.equal(0, passed.code, passed.stderr)
            assert.matches("Warning: " .. reason .. ": .*" .. row[1], passed.stdout)
            assert.equal(3, run("--strict", "--timeout", "0").code)

            local explained = assert(scene.client:explain(label, { strict = true }))
            local report =
                assert(scene.client:report(nil, { kinds = { object.kind }, strict = true }))
            local reported = lists.filter(report.items, function(item)
                return item.uid == object.metadata.uid
            end)
            assert.same({ "InProgress", reason }, { explained.status, explained.reason })
            assert.same(explained.warnings, reported[1].warnings)
        end)
    end

    it("holds a strict wait on a new Service until it has an endpoint", function()
        local node, reasons = cluster.kubelet:create_node(cluster.namespace), {}
        local pod = cluster.kubelet:bind(scene.create("pod", "x"), node)
        local function on_change(diagnosis)
            reasons[#reasons + 1] = diagnosis.reason
            if #reasons > 1 then return end
            cluster.kubelet:ready(pod)
            cluster.plane:patch_status(
                pod,
                { podIP = "10.1.0.1", podIPs = { { ip = "10.1.0.1" } } }
            )
        end
        local result = assert(
            scene.client:wait(
                create_service(),
                { strict = true, timeout = 60, on_change = on_change }
            )
        )
        assert.equal("NoEndpoints", reasons[1])
        assert.is_nil(result.targets[1].warnings)
    end)

    it("is not guessed from endpoints that may not be read", function()
        scene.create("pod", "x")
        create_service()
        process.eventually(function()
            return scene.client:explain("service/x").warnings
        end)
        local client =
            scene.client_with({ { verbs = { "get", "list" }, resources = { "services" } } })
        assert.is_nil(assert(client:wait("service/x", { strict = true })).targets[1].warnings)
        local report = assert(client:report(nil, { kinds = { "services" } }))
        S.expect({ refused = S.ABSENT, by_status = { Current = 1 } }, report)
    end)

    it("is not given for a kind that can have no status", function()
        scene.create_custom("Setting", "x", nil, { status = false })
        local expected = { status = "Current", basis = "none", warnings = S.ABSENT }
        S.expect(expected, scene.client:status("setting/x", { strict = true }))
        S.expect(expected, assert(scene.client:wait("setting/x", { strict = true })).targets[1])
    end)
end)
