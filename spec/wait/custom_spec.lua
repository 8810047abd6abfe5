-- Waits on a custom resource whose own word is not the last, on the simulated clock.
local S = require("spec.rules.samples")
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

describe("a wait on a custom resource", function()
    local world

    local function assert_ends(code, time, options)
        return (world:assert_wait(code, time, "widget/w", options))
    end

    describe("that says it is ready", function()
        local widget, replica_set = states.widget("w", "ready"), states.replica_set("web")

        local function deployment(state)
            return states.deployment("web", state, objects.owned_by(widget))
        end

        local function running_since(time)
            local running = { running = { startedAt = simulation.stamp(time) } }
            return objects.merge(states.pod("web", "ready", replica_set), {
                metadata = { creationTimestamp = simulation.stamp(time) },
                spec = { restartPolicy = "Always" },
                status = {
                    containerStatuses = { { name = "main", ready = true, state = running } },
                },
            })
        end

        local function start(state, pod)
            world = simulation.of({ widget, deployment(state), replica_set, pod }, simulation.EPOCH)
        end

        it("times out with its workload's cause, unless that reason is accepted", function()
            start("rolling", states.pod("web", "OOMKilled", replica_set))
            local target = assert_ends("timeout", 30, { timeout = 30 })
            S.expect({ reason = "WorkloadNotDone", cause = "OOM" }, target)
            local policy = { { reason = "WorkloadNotDone", action = "accept" } }
            assert_ends("ok", 30, { policy = policy, stable_for = 0 })
        end)

        it("ends once that has recovered and stayed up", function()
            start("rolling", states.pod("web", "OOMKilled", replica_set))
            world:put_at(20, running_since(20))
            world:put_at(20, deployment("ready"))
            assert_ends("ok", 30)
        end)

        it("does not pass a new container that crashes", function()
            start("ready", running_since(0))
            local crashed = states.pod("web", "OOMKilled", replica_set)
            world:put_at(5, objects.merge(crashed, { spec = { restartPolicy = "Always" } }))
            world:put_at(6, deployment("rolling"))
            assert.equal("OOM", assert_ends("timeout", 30, { timeout = 30 }).cause)
        end)

        it("takes no time over pods that have long been up", function()
            start("ready", running_since(-60))
            assert.is_nil(assert_ends("ok", 0).warnings)
        end)

        it("gives a pod that has yet to start the time to", function()
            start("rolling", states.pod("web", "pending", replica_set))
            world:put_at(90, running_since(90))
            world:put_at(90, deployment("ready"))
            assert_ends("ok", 100)
        end)

        it("has only a warning if that takes all the time, and has no cause", function()
            start("rolling", states.pod("web", "pending", replica_set))
            assert.equal("JustStarted", S.warnings(assert_ends("ok", 30, { timeout = 30 })))
        end)

        for _, plural in ipairs({ "pods", "replicasets" }) do
            it("goes by its workload's counts if " .. plural .. " may not be listed", function()
                start("rolling", running_since(-60))
                world.list_refusals[plural] = 403
                assert.equal("WorkloadNotDone", assert_ends("timeout", 30, { timeout = 30 }).reason)
                world:put_at(40, deployment("ready"))
                assert.equal("Unverified", S.warnings(assert_ends("ok", 50)))
            end)
        end
    end)

    describe("with no status", function()
        local function start(...)
            world = simulation.of({ states.widget("w", "blank"), ... }, simulation.EPOCH)
        end

        local function definition(path)
            local crd = objects.crd("Widget", { columns = { { jsonPath = path } } })
            return objects.merge(crd, { metadata = { uid = "uid-crd" } })
        end

        it("goes on until it has the one that a column prints", function()
            start(definition(".status.phase"))
            local target = assert_ends("timeout", 60, { timeout = 60 })
            assert.equal("NoStatus", target.reason)
            assert.matches("may not be running", target.hint)
            world:put_at(90, states.widget("w", "ready"))
            assert_ends("ok", 90)
        end)

        it("goes on once another object has got one, and while that is there", function()
            start(states.widget("other", "blank"))
            world:put_at(3, states.widget("other", "ready"))
            world:at(40, function()
                world:delete(states.widget("other", "ready"))
            end)
            assert_ends("ok", 40)
        end)

        it("passes if its kind gets none", function()
            start(definition(".spec.size"), states.widget("other", "blank"))
            assert.equal("NoSignal", S.warnings(assert_ends("ok", 10)))
        end)

        it("loses nothing else if definitions may not be read", function()
            start(definition(".status.phase"))
            function world.refuses(request)
                return request.plural == "customresourcedefinitions" and 403 or nil
            end
            assert.is_nil(assert_ends("ok", 10).missing)
        end)
    end)
end)
