local clients = require("spec.support.clients")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local meter = require("spec.cost.meter")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local relay = require("spec.support.relay")

live.describe("the cost of writes #once", { controllers = false }, function(cluster)
    local keep = keeper()

    local function connect()
        local link = keep(relay.start(cluster.plane.server))
        return keep(clients.of_cluster(cluster, { server = link.url })), link
    end

    local function unnamed_job()
        local job = objects.job(cluster.namespace, "x")
        job.metadata.name, job.metadata.generateName = nil, "work-"
        return job
    end

    it("is one request each, and one connection for all", function()
        local client, link = connect()
        local before, rounds = meter.requests_so_far(cluster.plane), 10
        for _ = 1, rounds do
            local name = assert(client:create(unnamed_job())).metadata.name
            assert(client:patch_status("job/" .. name, { active = 0 }))
            assert(client:apply(objects.job(cluster.namespace, "applied-" .. name)))
            assert(clients.user_of(client))
            assert(client:delete("job/" .. name))
        end
        assert.equal(5 * rounds, meter.requests_so_far(cluster.plane) - before - 1)
        assert.equal(1, link:connections())
    end)

    it("is a new connection, and no error, after the idle one has closed", function()
        local client, link = connect()
        assert(client:create(unnamed_job()))
        link:drop()
        process.eventually(function()
            return link:open_connections() == 0
        end)
        assert(client:create(unnamed_job()))
        assert.same({ 2, 2 }, { #client:list("jobs"), link:connections() })
    end)

    it("is one object when the answer is lost", function()
        local client, link = connect()
        assert(client:create(unnamed_job()))
        link:cut_after(1)
        clients.assert_failure("transport", "may have taken effect", client:create(unnamed_job()))
        assert.equal(1, link:connections())
        link:cut_after(nil)
        assert.equal(2, #client:list("jobs"))
    end)
end)
