local cli = require("spec.support.cli")
local live = require("spec.support.live")
local scene_of = require("spec.explain.scene")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

live.describe("a selector with a min_count of 0", function(cluster)
    local scene = scene_of(cluster)

    local function code_of(kind, timeout, must_exist)
        local options = { min_count = 0, timeout = timeout, must_exist = must_exist }
        local result, _, failure = scene.client:wait({ kind = kind, selector = "app=x" }, options)
        return (result or failure).code
    end

    it("is met by nothing", function()
        assert.equal("ok", code_of("job", 20))
        assert.equal("ok", code_of("job", 20, true))
    end)

    it("still waits for what it matches, and for its kind", function()
        scene.create("job", "x")
        assert.equal("timeout", code_of("job", 0.2))
        assert.equal("not_found", code_of("jbo", 20, true))
    end)
end)

describe("a selector over several kinds", function()
    for line, code in pairs({
        ["deploy,sts -l app=catalog"] = 0,
        ["deploy,sts -l app=catalog --must-exist"] = 0,
        ["deploy,sts -l app=catalog --min-count 2"] = 3,
        ["deploy,deployments -l app=catalog --min-count 2"] = 3,
        ["deploy,stz -l app=catalog"] = 4,
        ["deploy,sts -l app=none"] = 4,
        ["deploy,sts -l app=catalog --deleted"] = 3,
        ["deploy,job -l app=migrate"] = 1,
        ["deploy,sts --all -n typo --min-count 0"] = 0,
    }) do
        it(("exits %d for: %s"):format(code, line), function()
            local arguments = { "wait", "--from", "examples/sample/cluster.json" }
            for word in line:gmatch("%S+") do
                arguments[#arguments + 1] = word
            end
            local result = cli.run(arguments)
            assert.equal(code, result.code, result.stderr)
        end)
    end

    local function ending(targets, options)
        local world, labelled = simulation.new(), { labels = { app = "shop" } }
        world:put(states.deployment("web", "ready", labelled))
        world:at(10, function()
            world:put(states.job("seed", nil, labelled))
        end)
        world:at(20, function()
            world:put(states.job("seed", "Complete", labelled))
        end)
        local result, _, failure = world:run(function(client)
            return client:wait(targets, options)
        end)
        return result or failure
    end

    it("makes up min_count from all of them, as members come", function()
        local result = ending({ kind = "deploy,job", selector = "app=shop" }, { min_count = 2 })
        assert.same({ "ok", 2 }, { result.code, #result.targets })
        assert.same({ "Job", "Current" }, { result.targets[2].kind, result.targets[2].status })
    end)

    it("is not the same as a target for each", function()
        local targets =
            { { kind = "deploy", selector = "app=shop" }, { kind = "job", selector = "app=shop" } }
        assert.equal("timeout", ending(targets, { min_count = 2 }).code)
    end)
end)
