-- Scopes that are shared, and that are joined late or refused while they are followed.
local core = require("kubestatus.core")
local files = require("spec.support.files")
local json = require("spec.support.json")
local process = require("spec.support.process")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("with scopes that change,", function()
    local world

    before_each(function()
        world = simulation.new()
    end)

    local function wait(targets, options)
        local result, _, failure = world:run(function(client)
            return client:wait(targets, options)
        end)
        return (result or failure).code, (result or failure).targets
    end

    describe("a release that is deployed during the wait", function()
        local function release(status)
            local manifest = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: x\n"
            local record = json.encode({ info = { status = status }, manifest = manifest })
            local gzipped = process.output({ "gzip", "-c", files.temp_file(record) })
            local labels = { owner = "helm", name = "shop", version = "2" }
            return {
                apiVersion = "v1",
                kind = "Secret",
                metadata = { namespace = "n", name = "shop.v2", uid = "v2", labels = labels },
                data = { release = core.to_base64(core.to_base64(gzipped)) },
            }
        end

        for name, case in pairs({
            ["takes no success from"] = { old = "Complete", code = "timeout" },
            ["takes no failure from"] = { old = "Failed", new = "Complete", code = "ok" },
        }) do
            it(name .. " a Job that was replaced behind a dead watch", function()
                local old = states.job("x", case.old)
                world:put(old)
                world:put(release("pending-upgrade"))
                world:at(5, function()
                    world:break_watches("silence", "jobs")
                    world:delete(old)
                    world:put(states.job("x", case.new, { uid = "new" }))
                end)
                world:put_at(6, release("deployed"))
                assert.equal(case.code, (wait({ release = "shop" }, { timeout = 20 })))
            end)
        end
    end)

    describe("a wait that loses the list of its many names", function()
        local function wait_for_all(refuses)
            local targets = { "job/j" }
            for index = 1, 7 do
                world:put(states.deployment("d" .. index, "ready"))
                table.insert(targets, "deploy/d" .. index)
            end
            world:put(states.job("j"))
            world:at(5, function()
                world:break_watches("reset", "deployments")
                function world.refuses(request)
                    return request.plural == "deployments" and refuses(request) and 403
                end
            end)
            world:put_at(10, states.job("j", "Complete"))
            return (wait(targets, { timeout = 120 }))
        end

        local function is_wide(request)
            return not (request.name or request.query.fieldSelector)
        end

        it("goes on by name", function()
            assert.equal("ok", wait_for_all(is_wide))
        end)

        it("does not go by what that list last had", function()
            world:put_at(6, states.deployment("d1", "rolling"))
            assert.equal("timeout", wait_for_all(is_wide))
        end)

        it("is refused if the names are too", function()
            assert.equal("forbidden", wait_for_all(next))
        end)
    end)

    it("a target that is refused says so itself", function()
        function world.refuses()
            return 403
        end
        local code, targets = wait("job/j")
        assert.equal("forbidden", code)
        assert.matches("HTTP 403", targets[1].message)
    end)

    it("a cache tells of a kind that it could not read at first", function()
        local told = {}
        world:put(states.deployment("web", "stuck"))
        function world.refuses(request)
            return world.time < 10 and request.plural == "deployments" and 403
        end
        world:run(function(client)
            local function on_change(diagnosis)
                table.insert(told, diagnosis.name .. " " .. diagnosis.status)
            end
            return client:cache(nil, { on_change = on_change }):run({ timeout = 60 })
        end)
        assert.same({ "web Failed" }, told)
    end)

    it("a cache that cannot list again rests, though a diagnosis is due", function()
        local turns = 0
        world:put_at(1, states.pod("orphan", "running", states.replica_set("gone")))
        world:run(function(client)
            local cache = client:cache(nil, { on_change = function() end })
            cache:run({ timeout = 5 })
            function world.refuses()
                return 503
            end
            local function count_turn()
                turns = turns + 1
                return turns > 10000
            end
            assert(cache:run({ timeout = 60, abort = count_turn }))
        end)
        assert.is_true(turns > 0)
    end)
end)
