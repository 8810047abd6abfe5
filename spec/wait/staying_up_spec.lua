local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("staying up:", function()
    local PROBED = { spec = { containers = { { name = "main", readinessProbe = { exec = {} } } } } }
    local world, replica_set
    before_each(function()
        world, replica_set = simulation.new(), states.replica_set("web")
        world:put(states.deployment("web", "ready"))
        world:put(replica_set)
    end)

    local function pod(started, restarts)
        local running = { running = { startedAt = simulation.stamp(started) } }
        local container = { name = "main", ready = true, state = running, restartCount = restarts }
        return objects.merge(states.pod("web", "ready", replica_set), {
            spec = { restartPolicy = "Always" },
            status = { containerStatuses = { container } },
        })
    end

    local function put_at(time, object)
        world:at(time, function()
            world:put(object)
        end)
    end

    local function assert_ends(code, time, options)
        local result, message, failure = world:run(function(client)
            return client:wait("deploy/web", options)
        end)
        assert.equal(code, (result or failure).code, message)
        assert.near(time, world.time, 1.1)
        return (result or failure).targets[1]
    end

    for _, skew in ipairs({ 0, 12, -12 }) do
        it(
            ("a container with no probe must run for 10 s, with %d s of skew"):format(skew),
            function()
                world.skew = skew
                world:put(pod(-3))
                assert.is_nil(assert_ends("ok", 7).warnings)
            end
        )
    end

    it("one that has long been running costs no time", function()
        world:put(pod(-60))
        assert_ends("ok", 0)
    end)

    it("a probe vouches for a new one", function()
        world:put(objects.merge(pod(0), PROBED))
        assert_ends("ok", 0)
    end)

    it("a node whose clock is ahead costs no more than 10 s", function()
        world:put(pod(3600))
        assert_ends("ok", 10)
    end)

    it("one that exits meanwhile is never ok, although its Deployment has not noticed", function()
        world:put(pod(0))
        local crashed = states.pod("web", "OOMKilled", replica_set)
        put_at(4, objects.merge(pod(0), { status = crashed.status }))
        assert.equal("ContainerExited", assert_ends("timeout", 30, { timeout = 30 }).reason)
    end)

    it("a timeout that comes first leaves it ok, with a warning", function()
        world:put(pod(0))
        assert.equal("JustStarted", assert_ends("ok", 3, { timeout = 3 }).warnings[1].reason)
    end)

    it("stable_for = 0 turns it off", function()
        world:put(pod(0))
        assert_ends("ok", 0, { stable_for = 0 })
    end)

    describe("stable_for", function()
        before_each(function()
            world:put(objects.merge(pod(-60), PROBED))
        end)

        it("is waited out even by an old container with a probe", function()
            assert_ends("ok", 30, { stable_for = "30s" })
        end)

        it("starts again when a container restarts", function()
            put_at(20, objects.merge(pod(20, 1), PROBED))
            assert_ends("ok", 50, { stable_for = 30 })
        end)

        it("starts again when the target is briefly not done", function()
            put_at(20, states.deployment("web", "rolling"))
            put_at(21, states.deployment("web", "ready"))
            assert_ends("ok", 51, { stable_for = 30 })
        end)

        it("is a timeout when time is too short", function()
            local options = { stable_for = 30, timeout = 10 }
            assert.equal("NotStable", assert_ends("timeout", 10, options).reason)
        end)
    end)
end)
