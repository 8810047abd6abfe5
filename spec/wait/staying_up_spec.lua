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
            metadata = { creationTimestamp = simulation.stamp(math.min(started, 0)) },
            spec = { restartPolicy = "Always" },
            status = { containerStatuses = { container } },
        })
    end

    local function assert_ends(code, time, options, target)
        return (world:assert_wait(code, time, target or "deploy/web", options))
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
        world:put_at(4, objects.merge(pod(0), { status = crashed.status }))
        assert.equal("ContainerExited", assert_ends("timeout", 30, { timeout = 30 }).reason)
    end)

    it("one that has crashed once does not pass because the time is up", function()
        local restarted = pod(0, 1)
        local crash =
            { exitCode = 1, startedAt = simulation.stamp(-2), finishedAt = simulation.stamp(-1) }
        restarted.status.containerStatuses[1].lastState = { terminated = crash }
        world:put(restarted)
        assert.equal("JustStarted", assert_ends("timeout", 3, { timeout = 3 }).reason)
    end)

    it("a start that is seen late is not taken for 10 s of running", function()
        local crashed = states.pod("web", "OOMKilled", replica_set)
        world.watch_lags.pods = 11
        world:put_at(1, pod(1))
        world:put_at(2, objects.merge(pod(1), { status = crashed.status }))
        assert_ends("timeout", 60, { timeout = 60 }, "pod/web")
    end)

    it("pods are polled if only their watch is refused", function()
        world:put(pod(0))
        world.refusal = 400
        world:put_at(3, states.pod("web", "looping", replica_set))
        assert.equal("PodRestarting", assert_ends("timeout", 25, { timeout = 25 }).reason)
    end)

    it("on a node whose clock is behind, the 10 s start when its pod was created", function()
        world:put(
            objects.merge(pod(-300), { metadata = { creationTimestamp = simulation.stamp(-2) } })
        )
        assert_ends("ok", 8)
    end)

    it("or when the wait saw it start", function()
        local old = { metadata = { creationTimestamp = simulation.stamp(-400) } }
        world:put(objects.merge(states.pod("web", "ContainerCreating", replica_set), old))
        world:put_at(20, objects.merge(pod(-280), old))
        assert_ends("ok", 30, {}, "pod/web")
    end)

    describe("a workload whose pods may not be listed", function()
        before_each(function()
            world.list_refusals.pods = 403
        end)

        it("must stay done for 10 s, and is unverified", function()
            local diagnosis = assert_ends("ok", 10)
            assert.same({ "Pod" }, diagnosis.missing)
            assert.equal("Unverified", diagnosis.warnings[1].reason)
        end)

        it("does not pass if its counts drop meanwhile", function()
            world:put_at(6, states.deployment("web", "rolling"))
            assert_ends("timeout", 30, { timeout = 30 })
        end)

        it("has that warning once, if the timeout comes first", function()
            assert.equal(1, #assert_ends("ok", 3, { timeout = 3 }).warnings)
        end)

        it("never passes under strict", function()
            assert.equal(
                "Unverified",
                assert_ends("timeout", 30, { timeout = 30, strict = true }).reason
            )
        end)

        it("passes at once if that is accepted", function()
            assert_ends("ok", 0, { policy = { { reason = "Unverified", action = "accept" } } })
        end)
    end)

    describe("a liveness probe", function()
        local READINESS = { httpGet = { path = "/ready", port = "http" } }
        local WRONG_PORT = { httpGet = { path = "/ready", port = 9090 } }

        local function put(started, liveness, changes)
            local main = { name = "main", readinessProbe = READINESS, livenessProbe = liveness }
            main.ports = { { name = "http", containerPort = 8080 } }
            local spec = { containers = { objects.merge(main, changes) } }
            world:put(objects.merge(pod(started), { spec = spec }))
        end

        local function fail_at(time, first, fields)
            world:put_at(
                time,
                objects.event(
                    pod(0),
                    "Unhealthy",
                    "Liveness probe failed: refused",
                    objects.merge({
                        metadata = { name = "e", uid = "e" },
                        involvedObject = { fieldPath = "spec.containers{main}" },
                        firstTimestamp = simulation.stamp(first or time),
                        lastTimestamp = simulation.stamp(time),
                    }, fields)
                )
            )
        end

        for title, row in pairs({
            ["gets its first turn"] = { WRONG_PORT, 12 },
            ["gets it after its delay"] = {
                objects.merge(WRONG_PORT, { initialDelaySeconds = 20, periodSeconds = 5 }),
                27,
            },
            ["gets at most 60 s"] = { objects.merge(WRONG_PORT, { initialDelaySeconds = 90 }), 60 },
            ["needs none if readiness is the same check"] = { READINESS, 0 },
            ["needs none if only the port's spelling differs"] = {
                { httpGet = { path = "/ready", port = 8080, scheme = "HTTP" } },
                0,
            },
            ["needs none to connect to a port that has answered"] = {
                { tcpSocket = { port = 8080 } },
                0,
            },
            ["needs one on another path"] = { { httpGet = { path = "/live", port = "http" } }, 12 },
        }) do
            it(title, function()
                put(0, row[1])
                assert.is_nil(assert_ends("ok", row[2]).warnings)
            end)
        end

        it("needs none if the startup probe is the same check", function()
            put(0, WRONG_PORT, { startupProbe = WRONG_PORT })
            assert_ends("ok", 0)
        end)

        it("costs an old container no time, and no events", function()
            put(-600, WRONG_PORT)
            assert_ends("ok", 0)
            assert.not_matches("events", table.concat(world.requests, " "))
        end)

        it("gets the time to kill if events may not be listed", function()
            world.list_refusals.events = 403
            put(0, WRONG_PORT)
            assert_ends("ok", 33)
        end)

        it("that has yet to run causes no timeout", function()
            put(0, WRONG_PORT)
            assert.equal("JustStarted", assert_ends("ok", 5, { timeout = 5 }).warnings[1].reason)
        end)

        it("that fails holds the workload back, with that cause", function()
            put(0, WRONG_PORT)
            fail_at(8)
            local diagnosis = assert_ends("timeout", 25, { timeout = 25 })
            assert.same(
                { "LivenessFailing", "ProbeFailed", "main" },
                { diagnosis.reason, diagnosis.cause, diagnosis.container }
            )
        end)

        it("that failed once holds it only until it could have killed", function()
            put(0, WRONG_PORT)
            fail_at(8)
            assert_ends("ok", 39)
        end)

        it("that fails and never kills holds it for 60 s", function()
            put(0, objects.merge(WRONG_PORT, { failureThreshold = 1000 }))
            fail_at(1)
            assert_ends("ok", 61)
        end)

        it("that goes on failing holds it until it could have killed", function()
            put(0, objects.merge(WRONG_PORT, { periodSeconds = 40 }))
            for time = 10, 90, 40 do
                fail_at(time, 10)
            end
            assert.equal("LivenessFailing", assert_ends("timeout", 120, { timeout = 120 }).reason)
        end)

        it("that fails after a long delay counts", function()
            put(-70, objects.merge(WRONG_PORT, { initialDelaySeconds = 65 }))
            fail_at(0, -2)
            assert_ends("ok", 31)
        end)

        it("that has killed holds it while the container stops", function()
            put(0, WRONG_PORT)
            fail_at(5)
            fail_at(25, nil, {
                metadata = { name = "kill", uid = "kill" },
                reason = "Killing",
                message = "Container main failed liveness probe, will be restarted",
            })
            assert.equal("ProbeFailed", assert_ends("timeout", 200, { timeout = 200 }).cause)
        end)

        it("that failed in an earlier run does not count", function()
            put(0, WRONG_PORT)
            fail_at(0, -20, { lastTimestamp = simulation.stamp(-5) })
            assert_ends("ok", 12)
        end)

        it("is replaced by stable_for", function()
            put(0, WRONG_PORT)
            fail_at(1)
            assert_ends("ok", 3, { stable_for = 3 })
        end)
    end)

    it("the policy is not asked about the 10 s", function()
        world:put(pod(0))
        assert_ends("ok", 10, { policy = { { status = "InProgress", action = "fail" } } })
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
            world:put_at(20, objects.merge(pod(20, 1), PROBED))
            assert_ends("ok", 50, { stable_for = 30 })
        end)

        it("starts again when the target is briefly not done", function()
            world:put_at(20, states.deployment("web", "rolling"))
            world:put_at(21, states.deployment("web", "ready"))
            assert_ends("ok", 51, { stable_for = 30 })
        end)

        it("starts again when a selector loses a member", function()
            local other = objects.merge(pod(-60), { metadata = { name = "b", uid = "b" } })
            world:put(other)
            world:at(28, function()
                world:delete(other)
            end)
            assert_ends("ok", 58, { stable_for = 30 }, { kind = "Pod", selector = "app=web" })
        end)

        it("does not count what a dead watch missed", function()
            world:at(1, function()
                world:break_watches("silence")
            end)
            world:put_at(5, states.deployment("web", "rolling"))
            world:put_at(19, states.deployment("web", "ready"))
            assert_ends("ok", 41, { stable_for = 20 })
        end)

        it("sees from a condition's time what happened between two polls", function()
            local function widget(ready_since)
                local built = states.widget("x", "ready")
                local condition = { lastTransitionTime = simulation.stamp(ready_since) }
                built.status.conditions[1] = objects.merge(built.status.conditions[1], condition)
                return built
            end
            world.discovery = states.discovery(true)
            world:put(widget(0))
            world:put_at(12, widget(12))
            assert_ends("ok", 35, { stable_for = 20, interval = 5 }, "widget/x")
        end)

        it("does not go with deleted", function()
            assert.error_matches(function()
                assert_ends("ok", 0, { stable_for = 30, deleted = true })
            end, "exclude each other")
        end)

        it("is a timeout when time is too short", function()
            local options = { stable_for = 30, timeout = 10 }
            assert.equal("NotStable", assert_ends("timeout", 10, options).reason)
        end)
    end)
end)
