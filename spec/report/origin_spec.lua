local cli = require("spec.support.cli")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local outputs = require("spec.render.outputs")

local function origin_of(value)
    return { context = value.context, cluster = value.cluster, server = value.server }
end

live.describe("the cluster that a result names", function(cluster)
    local keep = keeper()

    local function connect(options)
        options.namespace = cluster.namespace
        options.kubeconfig = options.kubeconfig or cluster.plane:write_kubeconfig()
        return keep(assert(ks.connect(options)))
    end

    it("is in a report, and in a wait's result however it ends", function()
        local client = connect({})
        local expected = { context = "spec", cluster = "spec", server = cluster.plane.server }
        local report = assert(client:report())
        assert.same(expected, origin_of(report))
        assert.same(expected, origin_of(assert(client:wait("job/x", { deleted = true }))))
        assert.same(expected, origin_of(select(3, client:wait("job/x", { timeout = 0 }))))
        for _, format in ipairs({ "markdown", "html" }) do
            assert.matches("Cluster spec, context spec", outputs.render(report, format))
        end
        local path = 'string(//property[@name="server"]/@value)'
        assert.equal(expected.server, outputs.xpath(outputs.render(report, "junit"), path))
    end)

    it("has no login, nor the kubeconfig's name for another address", function()
        local server = cluster.plane.server:gsub("://", "://me:hunter2@")
        local _, _, failure = connect({ server = server }):wait("job/x", { timeout = 0 })
        assert.same({ context = "spec", server = cluster.plane.server }, origin_of(failure))
    end)
end)

describe("a result from a dump", function()
    it("names no cluster", function()
        for _, command in ipairs({ { "report", "-A" }, { "wait", "job/migrate" } }) do
            local from = "--from=examples/sample/cluster.json"
            local value = json.decode(cli.run({ command[1], command[2], from, "-ojson" }).stdout)
            assert.is_number(value.now)
            assert.same({}, origin_of(value))
        end
    end)
end)
