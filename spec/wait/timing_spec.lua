local ks = require("kubestatus")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("a wait on a simulated clock", function()
    local world
    before_each(function()
        world = simulation.new()
    end)

    local function assert_ends(code, time, targets, options)
        local result, message, failure = world:run(function(client)
            return client:wait(targets, options)
        end)
        assert.equal(code, (result or failure).code, message)
        assert.near(time, world.time, 0.3)
        return (result or failure).targets[1]
    end

    local function web_pod(state)
        return states.pod("web", state, states.replica_set("web"))
    end

    local function rolling_web(state)
        world:put(states.deployment("web", "rolling"))
        world:put(states.replica_set("web"))
        world:put(web_pod(state))
    end

    local FAIL_FAST = { policy = ks.policy.fail_fast }

    it("gives what may recover the whole five minutes", function()
        rolling_web("ImagePullBackOff")
        assert.equal("ImagePull", assert_ends("timeout", 300, "deploy/web").cause)
    end)

    it("ends a grace period on a timer, counted from when the cause was first seen", function()
        rolling_web("ContainerCreating")
        world:put_at(20, web_pod("ErrImagePull"))
        world:put_at(40, web_pod("ImagePullBackOff"))
        assert_ends("failed", 80, "deploy/web", FAIL_FAST)
    end)

    it("starts the count again when a cause clears and returns", function()
        rolling_web("ErrImagePull")
        world:put_at(50, web_pod("ContainerCreating"))
        world:put_at(55, web_pod("ErrImagePull"))
        assert_ends("failed", 115, "deploy/web", FAIL_FAST)
    end)

    it("does not let a crash loop's restarts and changes of cause reset its age", function()
        rolling_web("CrashLoopBackOff")
        world:put_at(20, web_pod("running"))
        world:put_at(25, web_pod("OOMKilled"))
        world:put_at(45, web_pod("running"))
        world:put_at(50, web_pod("RunContainerError"))
        assert.equal("StartError", assert_ends("failed", 60, "deploy/web", FAIL_FAST).cause)
    end)

    it("takes a crash long after the last for a new loop", function()
        rolling_web("CrashLoopBackOff")
        world:put_at(10, web_pod("running"))
        world:put_at(100, web_pod("CrashLoopBackOff"))
        assert_ends("failed", 160, "deploy/web", FAIL_FAST)
    end)

    it("leaves a Job its own retries under fail_fast", function()
        world:put(states.job("x"))
        world:put(states.pod("x", "OOMKilled", states.job("x")))
        assert.equal("OOM", assert_ends("timeout", 300, "job/x", FAIL_FAST).cause)
    end)

    it("notices the end of the scheduling window, which no event marks", function()
        world:put(states.pod("p", "unschedulable"))
        assert_ends("failed", 15, "pod/p", { policy = { { status = "Failed", action = "fail" } } })
    end)

    it("asks a rule's function again as time passes", function()
        world:put(states.job("x"))
        local function is_overdue(_, circumstances)
            return circumstances.age >= 6.5
        end
        assert_ends("retry", 7, "job/x", { policy = { { when = is_overdue, action = "retry" } } })
    end)

    it("acts on a missed progress deadline once it has stood for a second", function()
        world:put(states.deployment("web", "rolling"))
        world:put_at(10, states.deployment("web", "stuck"))
        world:put_at(10.5, states.deployment("web", "rolling"))
        world:put_at(20, states.deployment("web", "stuck"))
        assert.equal("ProgressDeadline", assert_ends("failed", 21, "deploy/web").cause)
    end)

    for has_status, time in pairs({ [true] = 10, [false] = 0 }) do
        for _, skew in ipairs({ 0, 12, -600 }) do
            local title = "gives a new custom resource %d s for a status, with a clock %d s ahead"
            it(title:format(time, skew), function()
                world.discovery, world.skew = states.discovery(has_status), skew
                world:put(states.widget("w", "blank"))
                assert_ends("ok", time, "widget/w")
            end)
        end
    end

    it("notices a silently dead connection when its watch should have ended", function()
        world:put(states.job("x"))
        world:at(5, function()
            world:break_watches("silence")
        end)
        world:put_at(6, states.job("x", "Complete"))
        assert_ends("ok", 32, "job/x")
    end)

    it("reads once more before it reports a timeout", function()
        world:put(states.job("x"))
        world:at(5, function()
            world:break_watches("silence")
        end)
        world:put_at(6, states.job("x", "Complete"))
        assert_ends("ok", 10, "job/x", { timeout = 10 })
    end)

    it("does not fail on what a dead watch last said", function()
        rolling_web("ErrImagePull")
        world:at(59, function()
            world:break_watches("silence")
            world:put(web_pod("ContainerCreating"))
        end)
        world:put_at(70, states.deployment("web", "ready"))
        assert_ends("ok", 70, "deploy/web", FAIL_FAST)
    end)

    it("says that its state may be out of date when the server stays away", function()
        world:put(states.job("x"))
        world:at(5, function()
            world.is_down = true
            world:break_watches("reset")
        end)
        local _, message, failure = world:run(function(client)
            return client:wait("job/x", { timeout = 60 })
        end)
        assert.equal("timeout", failure.code)
        assert.matches("may be out of date: cannot connect", message)
        assert.is_true(#world.requests < 80)
    end)

    it("uses one stream for each kind, however many targets there are", function()
        local targets = {}
        for index = 1, 50 do
            targets[index] = "job/j" .. index
            world:put(states.job("j" .. index))
            world:put_at(index / 10, states.job("j" .. index, "Complete"))
        end
        assert_ends("ok", 5, targets)
        table.sort(world.requests)
        -- The pods are read again, in case a Job has counted one that was stopped.
        local lists = "list events, list jobs, list pods, list pods, "
        assert.equal(
            lists .. "watch events, watch jobs, watch pods",
            table.concat(world.requests, ", ")
        )
    end)

    it("prefers failed to retry when both come at once", function()
        world:put(states.job("a", "Failed"))
        world:put(states.job("b", "Failed"))
        assert_ends(
            "failed",
            0,
            { "job/a", "job/b" },
            { policy = { { name = "a", action = "retry" } } }
        )
    end)

    it("refuses no targets, and misuse", function()
        world:run(function(client)
            assert.equal("input", select(3, client:wait({})).code)
            assert.equal("input", select(3, client:wait("job/a/b")).code)
            assert.equal(
                "input",
                select(3, client:wait({ kind = "pods", selector = "a in b" })).code
            )
            for text, options in pairs({
                ["unknown option timout"] = { timout = 1 },
                ["option timeout"] = { timeout = "soon" },
                ["exclude each other"] = { deleted = true, finished = true },
                ["rule 1: action is missing"] = { policy = { { cause = "OOM" } } },
            }) do
                assert.error_matches(function()
                    client:wait("job/x", options)
                end, text)
            end
        end)
    end)
end)
