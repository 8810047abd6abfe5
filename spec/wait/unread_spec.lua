-- What could not be read may be the trouble, so only a real refusal or absence may cost detail.
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

local PAGE = "<html>Sign in</html>"
local FAULTS = {
    ["401"] = 401,
    ["400"] = 400,
    ["404"] = 404,
    ["a proxy's 403"] = { status = 403, body = "Blocked" },
    ["405"] = 405,
    ["a redirect"] = 302,
    ["a web page"] = { status = 200, content_type = "text/html", body = PAGE },
    ["a web page with 403"] = { status = 403, content_type = "text/html", body = PAGE },
    ["{}"] = { status = 200, body = "{}" },
    ["[]"] = { status = 200, body = "[]" },
    ["bare items"] = { status = 200, body = '{"items":[]}' },
    ["a list of another kind"] = { status = 200, body = '{"kind":"WidgetList","items":[]}' },
    ["nothing"] = 200,
}

local function discovery(...)
    local resources = {}
    for index, kind in ipairs({ ... }) do
        resources[index] = { resource = kind:lower() .. "s", responseKind = { kind = kind } }
    end
    return { items = { { versions = { { version = "v1", resources = resources } } } } }
end

describe("with a pod that loops under a Deployment that seems ready,", function()
    local world
    before_each(function()
        world = simulation.new()
        world.discovery = discovery("Pod", "Node", "Event")
        world:put(states.deployment("web", "ready"))
        world:put(states.replica_set("web"))
        local pod = states.pod("web", "looping", states.replica_set("web"))
        world:put(objects.merge(pod, { spec = { nodeName = "a" } }))
    end)

    local function wait(timeout)
        local result, message, failure = world:run(function(client)
            local policy = { { cause = "CrashLoop", action = "fail" } }
            return client:wait("deploy/web", { timeout = timeout, policy = policy })
        end)
        return result or failure, message
    end

    local function call(method, ...)
        local arguments = { ... }
        return world:run(function(client)
            return client[method](client, arguments[1], arguments[2])
        end)
    end

    for name, fault in pairs(FAULTS) do
        it(
            ("a wait is not ok while pods are answered with %s, and says why"):format(name),
            function()
                world.list_refusals.pods = fault
                local ending, message = wait(60)
                assert.not_equal("ok", ending.code)
                assert.is_false(ending.targets[1].done)
                assert.matches("cannot list pods", ending.targets[1].message)
                assert.matches("cannot list pods", message)
            end
        )

        it(("a wait asks again at once when pods are answered with %s"):format(name), function()
            world.list_refusals.pods = fault
            world:at(0.5, function()
                world.list_refusals.pods = nil
            end)
            assert.equal("failed", wait(60).code)
            assert.is_true(world.time < 2)
        end)

        it(("a report and explain fail when a list is answered with %s"):format(name), function()
            for _, plural in ipairs({ "pods", "nodes", "events" }) do
                world.list_refusals = { [plural] = fault }
                assert.matches("cannot list " .. plural, (select(2, call("report"))))
                assert.matches("cannot list " .. plural, (select(2, call("explain", "deploy/web"))))
            end
        end)
    end

    for _, plural in ipairs({ "events", "nodes" }) do
        for _, status in ipairs({ 404, 500 }) do
            it(
                ("a wait still fails if %s are always answered with %d"):format(plural, status),
                function()
                    world.list_refusals[plural] = status
                    assert.equal("failed", wait(60).code)
                end
            )
        end
    end

    it("a wait asks again when pods are once answered with the server's own 400", function()
        local status = '{"kind":"Status","code":400,"reason":"BadRequest"}'
        world.list_refusals.pods = { status = 400, body = status }
        world:at(0.05, function()
            world.list_refusals.pods = nil
        end)
        assert.equal("failed", wait(60).code)
    end)

    it("a discovery that lists nothing does not show that there are no pods", function()
        world.discovery, world.list_refusals.pods = { items = {} }, 404
        assert.equal("timeout", wait(60).code)
    end)

    it("a report and explain ask once more, and do not take a 404 for a missing target", function()
        for method, target in pairs({ report = {}, explain = "deploy/web" }) do
            world.list_refusals.events, world.list_delays.events = 404, 1
            assert.equal("api", select(3, call(method, target)).code)
            world:at(world.time + 1.5, function()
                world.list_refusals.events = nil
            end)
            assert(call(method, target))
        end
    end)

    it("a cache says which list keeps it from being read", function()
        world.list_refusals.events = 404
        local _, message, failure = world:run(function(client)
            local cache = client:cache()
            cache:run({ timeout = 5 })
            return cache:pods()
        end)
        assert.equal("stale", failure.code)
        assert.matches("cannot list events", message)
    end)

    it("a real 403 only costs detail", function()
        world.list_refusals.pods = 403
        assert.same({ "Pod" }, assert(call("wait", "deploy/web")).targets[1].missing)
        assert.same({ "Pod" }, assert(call("report")).refused)
    end)

    it("so does a kind that discovery does not list", function()
        world.discovery, world.list_refusals.events = discovery("Pod", "Node"), 404
        assert.same({ "Event" }, wait(60).targets[1].missing)
        assert.same({ "Event" }, assert(call("report")).missing)
    end)

    for _, plural in ipairs({ "deployments", "pods" }) do
        for _, timeout in ipairs({ 3, 90 }) do
            it(("a timeout of %d s tells of steady 429s for %s"):format(timeout, plural), function()
                world.list_refusals[plural] = { status = 429, retry_after = 1 }
                local ending, message = wait(timeout)
                assert.equal("timeout", ending.code)
                assert.matches("cannot list " .. plural .. ".*HTTP 429", message)
            end)
        end
    end

    it("the timeouts of wait_pods and of a watch tell of them too", function()
        world.list_refusals.pods = { status = 429, retry_after = 1 }
        assert.matches("HTTP 429", (select(2, call("wait_pods", { selector = "", timeout = 3 }))))
        local _, message = world:run(function(client)
            return client:watch("pods", nil, print, { timeout = 3 })
        end)
        assert.matches("HTTP 429", message)
    end)
end)
