local fixtures = require("spec.support.fixtures")
local files = require("spec.support.files")
local json = require("spec.support.json")
local live = require("spec.support.live")
local meter = require("spec.cost.meter")
local objects = require("spec.support.objects")

local function assert_at_most(most, count, what)
    assert(count <= most, ("%d %s, and not at most %d"):format(count, what, most))
end

live.describe("the cost of a command #once", { controllers = false }, function(cluster)
    describe("among neighbours", function()
        -- A run may take another connection or two, or read once more.
        local SLACK = 40 * 1000

        local function assert_unmoved_by(add_neighbours, arguments, code, words)
            local alone = meter.run(cluster, arguments)
            add_neighbours()
            local among = meter.run(cluster, arguments)
            for _, cost in ipairs({ alone, among }) do
                assert.equal(code, cost.code, cost.stderr)
                assert.matches(words, cost.stdout .. cost.stderr)
            end
            assert_at_most(alone.bytes + SLACK, among.bytes, "bytes")
        end

        local function add_workloads()
            fixtures.deployment(cluster.plane, cluster.namespace, "other", 100)
            fixtures.job(cluster.plane, cluster.namespace, "others", 100)
        end

        local function secret(name, size)
            local metadata = { namespace = cluster.namespace, name = name }
            local data = { key = ("x"):rep(size) }
            cluster.plane:create({ kind = "Secret", metadata = metadata, stringData = data })
        end

        -- Twenty are too many to be asked for one by one.
        for _, count in ipairs({ 2, 20 }) do
            it(("fetches no other Secret's data for a wait on %d"):format(count), function()
                local arguments = { "wait" }
                for index = 1, count do
                    secret("own-" .. index, 10)
                    table.insert(arguments, "secret/own-" .. index)
                end
                assert_unmoved_by(function()
                    secret("other", 500 * 1000)
                end, arguments, 0, "own%-2")
            end)
        end

        it("does not grow for a wait on two Deployments", function()
            fixtures.deployment(cluster.plane, cluster.namespace, "a", 2)
            fixtures.deployment(cluster.plane, cluster.namespace, "b", 2)
            local arguments = { "wait", "deploy/a", "deploy/b", "--timeout=0" }
            assert_unmoved_by(add_workloads, arguments, 3, "Unschedulable")
        end)

        it("does not grow for wait-pods on a Job", function()
            fixtures.job(cluster.plane, cluster.namespace, "own", 2)
            local arguments = { "wait-pods", "--job=own", "--phase=Pending", "--count=2" }
            assert_unmoved_by(add_workloads, arguments, 0, "2")
        end)
    end)

    it("is at most 15 requests to explain 100 stuck Deployments", function()
        for index = 1, 100 do
            fixtures.deployment(cluster.plane, cluster.namespace, "web" .. index, 1)
        end
        local cost = meter.run(cluster, { "explain", "deploy", "--all", "-o", "json" })
        assert.equal(100, select(2, cost.stdout:gsub('"cause": ?"Unschedulable"', "")), cost.stderr)
        assert_at_most(15, cost.requests, "requests")
    end)

    it("is at most 15 requests for explain or status on the manifests of 300", function()
        local items = {}
        for index = 1, 300 do
            fixtures.deployment(cluster.plane, cluster.namespace, "web" .. index, 1)
            items[index] = objects.deployment(cluster.namespace, "web" .. index)
        end
        local list = { apiVersion = "v1", kind = "List", items = items }
        local manifests = files.temp_file(json.encode(list))
        for command, answer in pairs({
            explain = '"cause": ?"Unschedulable"',
            status = '"status": ?"InProgress"',
        }) do
            local cost = meter.run(cluster, { command, "-f", manifests, "-o", "json" })
            assert.equal(300, select(2, cost.stdout:gsub(answer, "")), cost.stderr)
            assert_at_most(15, cost.requests, "requests for " .. command)
        end
    end)

    describe("for 1,000 targets in 100 namespaces", function()
        local manifests

        lazy_setup(function()
            local plane, items = cluster.plane, {}
            for _ = 1, 100 do
                local namespace = plane:namespace()
                for index = 1, 10 do
                    local build = index % 2 == 0 and objects.job or objects.deployment
                    local object = build(namespace, "w" .. index)
                    plane:patch_status(plane:create(object), object.kind == "Deployment" and {
                        observedGeneration = 1,
                    } or { startTime = objects.ago(0) })
                    table.insert(items, object)
                end
            end
            local list = { apiVersion = "v1", kind = "List", items = items }
            manifests = files.temp_file(json.encode(list))
        end)

        local function assert_all_are_read(user)
            local arguments = { "wait", "-f", manifests, "--timeout=0", "-o", "json" }
            local cost = meter.run(cluster, arguments, { descriptors = 256, user = user })
            local result = json.decode(cost.stdout)
            assert.equal("timeout", result.code, cost.stderr:sub(-500))
            assert.equal(1000, #result.targets)
            for _, target in ipairs(result.targets) do
                assert.equal("InProgress", target.status)
            end
            assert_at_most(32, cost.connections, "connections")
        end

        it("is at most 32 connections, within 256 descriptors", function()
            assert_all_are_read("admin")
        end)

        it("is no more for a user who must read each namespace by itself", function()
            local rule = { verbs = { "list", "watch" }, resources = { "*" }, apiGroups = { "*" } }
            for _, item in ipairs(json.decode(files.read(manifests)).items) do
                if item.metadata.name == "w1" then
                    cluster.plane:grant("alice", item.metadata.namespace, { rule })
                end
            end
            assert_all_are_read("alice")
        end)
    end)

    it("is named when it is more descriptors than there are", function()
        fixtures.deployment(cluster.plane, cluster.namespace, "web", 1)
        -- Too few for the wait to begin, and too few for all of its watches.
        for _, descriptors in ipairs({ 5, 9 }) do
            local arguments = { "wait", "deploy/web", "--timeout=0.5s" }
            local cost = meter.run(cluster, arguments, { descriptors = descriptors })
            assert.matches("out of file descriptors; raise the limit", cost.stderr)
        end
    end)
end)
