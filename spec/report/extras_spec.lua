-- What a default report shows beside workloads, and only when it is troubled.
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local world = require("spec.report.world")

local function object(kind, name, fields)
    local api_version = kind == "Ingress" and "networking.k8s.io/v1" or "v1"
    local metadata = { namespace = "prod", name = name, uid = kind .. name }
    return objects.merge({ apiVersion = api_version, kind = kind, metadata = metadata }, fields)
end

local function claim(name, phase)
    return object("PersistentVolumeClaim", name, { status = { phase = phase } })
end

local function ingress(name, service)
    local backend = { service = { name = service, port = { number = 80 } } }
    return object("Ingress", name, { spec = { defaultBackend = backend } })
end

local function release(version, status, age)
    local secret = helm.record("prod", version, { status = status })
    secret.metadata.creationTimestamp = world.ago(age or 3600)
    return secret
end

local JOB = world.job("b-job", "Complete")
local BALANCER =
    object("Service", "lb", { spec = { type = "LoadBalancer", clusterIP = "10.0.0.1" } })
local SERVICE = object("Service", "plain", { spec = { clusterIP = "10.0.0.2" } })

local function lines(items, ...)
    return world.lines(world.report(items, ...))
end

describe("a default report", function()
    it("has the Services, Ingresses and claims that are troubled, in order of name", function()
        local items =
            { JOB, world.job("k", nil), BALANCER, claim("data", "Pending"), ingress("a", "no") }
        assert.same({
            "Ingress/a InProgress ConfigError",
            "PersistentVolumeClaim/data InProgress",
            "Job/k InProgress",
            "Service/lb InProgress",
            "Job/b-job Current",
        }, lines(items))
        assert.equal(2, #lines(items, {}, { kinds = { "jobs" } }))
        assert.equal(0, #lines(items, { selector = "app=other" }))
        assert.same({ "Service/lb InProgress" }, lines({ BALANCER }))
    end)

    it("neither shows nor counts the others, and does not miss them", function()
        local unclaimed = claim("later", "Pending")
        local event = world.event(unclaimed, "WaitForFirstConsumer", "waiting for first consumer")
        local others = { SERVICE, ingress("a", "plain"), claim("data", "Bound"), unclaimed }
        local report = world.report({
            JOB,
            event,
            release(1, "deployed"),
            others[1],
            others[2],
            others[3],
            others[4],
        })
        assert.same(world.report({ JOB, event }), report)
    end)

    it("leaves out a claim that is an item's root", function()
        local data = claim("data", "Pending")
        local volumes = { { name = "data", persistentVolumeClaim = { claimName = "data" } } }
        local pod = world.pod("db", "creating", nil, { spec = { volumes = volumes } })
        local message = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."
        local unscheduled =
            { type = "PodScheduled", status = "False", reason = "Unschedulable", message = message }
        pod.status = { phase = "Pending", conditions = { unscheduled } }
        local report =
            world.report({ pod, data, world.event(data, "ProvisioningFailed", "no disk") })
        assert.same({ 1, "data" }, { report.total, report.items[1].root.name })
    end)

    it("lets no Service speak for what it owns", function()
        assert.same(
            { "Job/j Failed" },
            { (lines({ SERVICE, world.job("j", "Failed", SERVICE) })[1]:match("^%S+ %S+")) }
        )
    end)

    it("has a release whose newest revision is failed or long pending", function()
        local function first(...)
            return lines({ JOB, ... })[1]
        end
        local FAILED, NONE = "Release/shop Failed ReconcileFailed", "Job/b-job Current"
        assert.equal(FAILED, first(release(1, "deployed"), release(2, "failed")))
        assert.equal(NONE, first(release(9, "failed"), release(10, "deployed")))
        assert.equal("Release/shop InProgress", first(release(2, "pending-upgrade")))
        assert.equal(NONE, first(release(1, "failed"), release(2, "pending-upgrade", 60)))
        assert.equal(NONE, first(release(2, "uninstalled")))
        local redacted = objects.merge(release(2, "failed"), { data = { release = "***" } })
        assert.equal(FAILED, first(redacted))
    end)
end)

describe("a report's gate", function()
    it("exits 75 if the worst action is retry", function()
        local gate = files.temp_file(
            "[{cause: OOM, action: fail}, {status: Failed, action: retry}]",
            "gate.yaml"
        )
        local function code(...)
            return cli.run(
                { "report", "--from", "-", "--policy", gate },
                { stdin = world.text({ ... }) }
            ).code
        end
        local retried, failed = world.pod("a", "error"), world.pod("b", "oom")
        assert.same({ 0, 75, 1 }, { code(JOB), code(JOB, retried), code(retried, failed) })
    end)
end)

live.describe("on a cluster,", function(cluster)
    local keep = keeper()

    it("a client and its cache report a load balancer with no address", function()
        local client = keep(clients.of_cluster(cluster))
        for name, type in pairs({ lb = "LoadBalancer", plain = "ClusterIP" }) do
            local metadata = { namespace = cluster.namespace, name = name }
            local spec = { type = type, ports = { { port = 80 } } }
            cluster.plane:create({ kind = "Service", metadata = metadata, spec = spec })
        end
        assert.same({ "Service/lb InProgress" }, world.lines(client:report()))
        local cache = assert(client:cache())
        cache:run({
            abort = function()
                return cache:version() ~= nil
            end,
        })
        assert.same({ "Service/lb InProgress" }, world.lines(cache:report()))
    end)

    it("a gate fails on a namespace that does not exist, and passes an empty one", function()
        local client, options =
            keep(clients.of_cluster(cluster)), { policy = { { action = "fail" } } }
        assert.equal(0, assert(client:report({}, options)).total)
        clients.assert_failure(
            "not_found",
            "does not exist",
            client:report({ namespace = "none" }, options)
        )
    end)
end)
