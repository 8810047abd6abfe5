local contract = require("spec.release.contract")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local scene = require("spec.release.scene")

local holds, including = contract.holds, contract.including
local keep = keeper()

live.describe("the released command, on a cluster, #once", function(cluster)
    local function kubeconfig(options)
        return cluster.plane:write_kubeconfig(
            objects.merge({ namespace = cluster.namespace }, options)
        )
    end

    local function answer(code, line, options)
        return json.decode(
            contract.exits(code, line .. " -o json", { kubeconfig = kubeconfig(options) })
        )
    end

    it("takes --kubeconfig and --context in each command", function()
        scene.job(cluster, "x")
        local flags = " --kubeconfig " .. kubeconfig() .. " --request-timeout 2m --context "
        for line, code in pairs({
            ["pods"] = 0,
            ["status job/x"] = 0,
            ["explain job/x"] = 0,
            ["wait job/x --timeout 0"] = 3,
            ["wait-pods --job x --count 0"] = 0,
            ["task job/x"] = 0,
            ["rollup"] = 0,
            ["report"] = 0,
            ["health job/x --scripts inputs/health"] = 4,
        }) do
            contract.exits(code, line .. flags .. "spec")
            contract.exits(2, line .. flags .. "absent")
        end
    end)

    it("takes --logs and --must-exist, and finds the cluster through KUBECONFIG", function()
        scene.oom_job(cluster, "x", keep(log_server.start(cluster.plane)))
        local oom = { cause = "OOM", logs = "two\n" }
        holds({ oom }, answer(0, "explain job/x --logs 1"))
        holds({ code = "failed", targets = { oom } }, answer(1, "wait job/x --logs 1"))
        holds({ code = "not_found" }, answer(4, "wait job/absent --must-exist"))
    end)

    it("exits 130 when interrupted, and 4 when its target goes", function()
        local job = scene.job(cluster, "x")
        local function waiting()
            local child = contract.spawn("wait job/x -o json", { kubeconfig = kubeconfig() })
            child:await_output("InProgress")
            return child
        end
        local child = waiting()
        child:signal("INT")
        assert.equal(130, child:wait().code)

        child = waiting()
        cluster.plane:delete(job)
        assert.equal(4, child:wait().code)
        holds({ code = "gone" }, json.decode(child:stdout()))
    end)

    it("exits 5 when it is refused, if only a kind that a gate needs", function()
        holds({ code = "unauthorized" }, answer(5, "wait job/x", { user = { token = "wrong" } }))
        holds({ code = "forbidden" }, answer(5, "wait job/x", { user = "bob" }))
        cluster.plane:grant(
            "bob",
            cluster.namespace,
            { { verbs = { "list" }, resources = { "pods" } } }
        )
        local refused = { refused = including({ "Job" }) }
        holds(refused, answer(0, "report", { user = "bob" }))
        holds(refused, answer(5, "report --policy policies/gate.yaml", { user = "bob" }))
    end)

    it("exits 3 after --request-timeout, and 5 once the server is down", function()
        local mock = keep(mock_server.start({ { raw = "", hang = true } }))
        local line = "pods --kubeconfig " .. kubeconfig({ cluster = { server = mock.url } })
        contract.exits(3, line .. " --request-timeout 50ms")
        mock:stop()
        contract.exits(5, line)
    end)
end)
