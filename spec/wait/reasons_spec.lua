-- What a wait holds back beyond a verdict, and rules that name a reason or a warning.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local project = require("spec.support.project")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

local merge = objects.merge

describe("a wait", function()
    local world
    before_each(function()
        world = simulation.new()
    end)

    local function assert_ends(code, time, target, options)
        return world:assert_wait(code, time, target, merge({ timeout = 60 }, options))
    end

    local function rule(reason, action, after)
        return { policy = { { reason = reason, action = action, after = after } } }
    end

    local function delete_at(time, object)
        world:at(time, function()
            world:delete(object)
        end)
    end

    local function succeeded(name, job, ...)
        local pod =
            merge(states.pod(name, "running", job), { metadata = { labels = { set = "a" } } })
        pod.status = { phase = "Succeeded" }
        return merge(pod, ...)
    end

    local function eviction_of(pod)
        return objects.event(
            pod,
            "Evicted",
            "low on storage",
            { metadata = { name = "e", uid = "e" } }
        )
    end

    describe("on a Job that counts a stopped pod", function()
        local job = states.job("etl")
        local complete = merge(states.job("etl", "Complete"), { status = { succeeded = 1 } })
        local labels = { metadata = { labels = { app = "etl" } } }

        it("fails, though the pod has gone by then", function()
            local pod = states.pod("etl", "ready", job)
            local going = { metadata = { deletionTimestamp = simulation.stamp(35) } }
            world:put(job)
            world:put(pod)
            world:put_at(5, merge(pod, going))
            local stopped = merge(succeeded("etl", job, labels), going)
            world:put_at(6, stopped)
            delete_at(7, stopped)
            world:put_at(8, complete)
            assert.equal("Evicted", assert_ends("failed", 8, "job/etl").cause)
        end)

        it("fails, though its events are slow to come", function()
            world:put(job)
            world:put(states.pod("etl", "running", job))
            world.watch_lags.events, world.watch_lags.pods = 20, 20
            world:put_at(5, eviction_of(succeeded("etl", job)))
            world:put_at(6, succeeded("etl", job, labels))
            world:put_at(7, complete)
            local _, _, failure = world:run(function(client)
                return client:wait("job/etl")
            end)
            assert.equal("PodStopped", failure.targets[1].reason)
        end)

        it("passes if that is accepted", function()
            world:put(complete)
            world:put(succeeded("etl", job, labels))
            world:put(eviction_of(succeeded("etl", job)))
            assert_ends("ok", 0, "job/etl", rule("PodStopped", "accept"))
        end)

        it("does not count that pod, though only an event tells", function()
            world:put(succeeded("a"))
            world:put(succeeded("b"))
            world:put(eviction_of(succeeded("b")))
            local _, message, failure = world:run(function(client)
                return client:wait_pods({ selector = "set=a", count = 2, timeout = 5 })
            end)
            assert.same({ "timeout", 1 }, { failure.code, failure.count })
            assert.matches("pod/b: Evicted", message)
        end)
    end)

    describe("with a rule that retries", function()
        local function ending(code, attempt, max_attempts)
            world:put(states.job("x", "Failed"))
            local policy = { { status = "Failed", action = "retry", max_attempts = max_attempts } }
            return assert_ends(code, 0, "job/x", { policy = policy, attempt = attempt })
        end

        it("says how many attempts were made, once they are spent", function()
            local diagnosis, message = ending("failed", 3, 3)
            assert.matches("^job/x failed after 3 attempts: ", message)
            assert.equal(3, diagnosis.attempts)
            assert.matches("^job/x failed after 5 attempts: ", select(2, ending("failed", 5, 3)))
            assert.matches("^job/x failed after 1 attempt: ", select(2, ending("failed", nil, 1)))
        end)

        it("does not while some are left", function()
            local diagnosis, message = ending("retry", 2, 3)
            assert.matches("^job/x should be retried: ", message)
            assert.is_nil(diagnosis.attempts)
        end)

        it("does not if it fails by itself", function()
            world:put(states.job("x", "Failed"))
            local policy = { { cause = "Evicted", action = "retry", max_attempts = 2 } }
            local _, message = assert_ends("failed", 0, "job/x", { policy = policy, attempt = 2 })
            assert.matches("^job/x failed: ", message)
        end)
    end)

    it("shows a rule's when what it holds a target back for", function()
        local seen
        local function when(diagnosis)
            seen = diagnosis
            return diagnosis.waiting_on:find("for 3s$")
        end
        world:put(states.pod("p", "ready"))
        local policy = { { reason = "NotStable", when = when, action = "fail" } }
        assert_ends("failed", 3, "pod/p", { policy = policy, stable_for = 30 })
        assert.equal("InProgress", seen.status)
        assert.equal("It is not yet stable (30s wanted)", seen.message)
    end)

    it("is not swayed by a when that alters its diagnosis", function()
        local function when(diagnosis)
            diagnosis.status, diagnosis.final = "Current", nil
        end
        world:put(states.job("x", "Failed"))
        assert_ends("failed", 0, "job/x", { policy = { { when = when, action = "accept" } } })
    end)

    describe("on a selector", function()
        local JOBS, PODS = { kind = "Job", selector = "" }, { kind = "Pod", selector = "set=a" }

        it("is gone if one of its Jobs is deleted unfinished", function()
            world:put(states.job("a", "Complete"))
            world:put(states.job("b"))
            delete_at(5, states.job("b"))
            local _, message = assert_ends("gone", 5, JOBS)
            assert.equal("job/b was deleted before it finished", message)
        end)

        it("goes on if that is accepted", function()
            world:put(states.job("a"))
            world:put(states.job("b"))
            delete_at(5, states.job("b"))
            world:put_at(9, states.job("a", "Complete"))
            assert_ends("ok", 9, JOBS, rule("Deleted", "accept"))
        end)

        it("ignores a Job that was going when it began", function()
            world:put(states.job("a", "Complete"))
            world:put(states.job("b", nil, { deletionTimestamp = simulation.stamp(0) }))
            assert_ends("ok", 0, JOBS)
        end)

        it("of finished pods lasts until their Job has ended", function()
            world:put(states.job("load"))
            world:put(succeeded("first", states.job("load")))
            world:put_at(20, states.job("load", "Complete"))
            assert_ends("ok", 20, PODS, { finished = true })
        end)

        it("says so at the timeout", function()
            world:put(states.job("load"))
            world:put(succeeded("first", states.job("load")))
            assert.equal(
                "JobNotFinished",
                assert_ends("timeout", 60, PODS, { finished = true }).reason
            )
        end)

        describe("whose Job then", function()
            local first = succeeded("first", states.job("load"))
            local function assert_finishes(code)
                return assert_ends(code, 20, PODS, { finished = true })
            end

            before_each(function()
                world:put(states.job("load"))
                world:put(first)
            end)

            it("fails, has failed", function()
                world:put_at(20, states.job("load", "Failed"))
                assert.equal("JobFailed", assert_finishes("failed").reason)
            end)

            it("is deleted unfinished, is gone", function()
                delete_at(20, states.job("load"))
                assert.matches("Its Job was deleted", assert_finishes("gone").message)
            end)

            it("completes and is cleaned up at once, is done", function()
                delete_at(10, first)
                world:put_at(20, states.job("load", "Complete"))
                delete_at(20, states.job("load", "Complete"))
                assert_finishes("ok")
            end)

            it("may not be read, has a warning", function()
                function world.refuses(request)
                    return request.plural == "jobs" and 403
                end
                local warnings = assert_ends("ok", 0, PODS, { finished = true }).warnings
                assert.equal("Unverified", warnings[1].reason)
            end)
        end)

        it("does not wait for a Job that no longer exists", function()
            world:put(succeeded("first", states.job("load")))
            assert_ends("ok", 0, PODS, { finished = true })
        end)

        it("sees a pod that a Service comes to select", function()
            local service =
                { apiVersion = "v1", kind = "Service", spec = { selector = { app = "web" } } }
            service.metadata = { namespace = "n", name = "web", uid = "service" }
            world:put(service)
            world:put_at(7, states.pod("web", "ready"))
            assert_ends("ok", 7, "service/web")
        end)
    end)

    describe("on a manifest", function()
        local function wait_for(wanted, live, ...)
            local function with_image(image)
                return {
                    spec = {
                        template = { spec = { containers = { { name = "main", image = image } } } },
                    },
                }
            end
            world:put(merge(states.deployment("web", "ready"), with_image(live)))
            local manifest = merge(objects.deployment("n", "web"), with_image(wanted))
            return assert(ks.manifests(json.encode(manifest))), ...
        end
        local DIGEST, OTHER = "@sha256:" .. ("a"):rep(64), "@sha256:" .. ("b"):rep(64)

        for _, row in ipairs({
            { "shop/app:2", "shop/app:1" },
            { "shop/app:2", "shop/app:1" .. DIGEST },
            { "shop/app:2", "other/app:2" },
            { "shop/app:2", "myshop/app:2" },
            { "redis:7", "docker.io/bitnami/redis:7" },
            { "r.example:5000/app", "r.example:5000/app:1" },
            { "shop/app" .. DIGEST, "shop/app" .. OTHER },
            { "shop/app:2" .. DIGEST, "shop/app:2" },
        }) do
            it(("with %s is not done on %s"):format(row[1], row[2]), function()
                assert.equal(
                    "NotApplied",
                    assert_ends("timeout", 60, wait_for(row[1], row[2])).reason
                )
            end)
        end

        for _, row in ipairs({
            { "nginx:1", "mirror.example/hub/library/nginx:1" },
            { "docker.io/library/nginx", "nginx:latest" },
            { "quay.io/shop/app:2", "mirror.example:5000/quay.io/shop/app:2" },
            { "shop/app:2", "shop/app:2" .. DIGEST },
            { "shop/app:2", "index.docker.io/shop/app" .. DIGEST },
            { "shop/app" .. DIGEST, "mirror.example/app" .. DIGEST },
            { " ", "shop/app:2" },
        }) do
            it(("with %s is done on %s"):format(row[1], row[2]), function()
                assert.is_nil(assert_ends("ok", 0, wait_for(row[1], row[2])).warnings)
            end)
        end

        it("whose other image is accepted still lets its pods stay up", function()
            local set = states.replica_set("web")
            local pod =
                merge(states.pod("web", "ready", set), { spec = { restartPolicy = "Always" } })
            pod.status.containerStatuses[1].state.running.startedAt = simulation.stamp(0)
            world:put(set)
            world:put(pod)
            assert_ends("ok", 10, wait_for("app:2", "app:1", rule("NotApplied", "accept")))
        end)
    end)

    describe("with a rule that names a warning", function()
        local function node(is_cordoned, pressure)
            local conditions = {
                { type = "Ready", status = "True" },
                pressure and { type = pressure, status = "True" },
            }
            local built = { apiVersion = "v1", kind = "Node", metadata = { name = "a", uid = "a" } }
            return merge(
                built,
                { spec = { unschedulable = is_cordoned }, status = { conditions = conditions } }
            )
        end

        it("fails what is Current, and says why", function()
            world:put(node(true))
            local diagnosis, message = assert_ends("failed", 0, "node/a", rule("Cordoned", "fail"))
            assert.equal("Cordoned", diagnosis.reason)
            assert.matches("It takes no new pods", message)
        end)

        it("asks no other rule about it", function()
            world:put(node(true))
            local rules = { { reason = "NodePressure", action = "fail" }, { action = "fail" } }
            assert_ends("ok", 0, "node/a", { policy = rules })
        end)

        it("fails it after a time", function()
            world:put(node(true))
            assert_ends("failed", 30, "node/a", rule("Cordoned", "fail", 30))
        end)

        it("passes it if the warning clears by then", function()
            world:put(node(true))
            world:put_at(12, node(false))
            assert_ends("ok", 12, "node/a", rule("Cordoned", "fail", 30))
        end)

        it("under strict excuses only that warning", function()
            world:put(node(true, "DiskPressure"))
            world:put_at(9, node(false, "DiskPressure"))
            assert_ends("ok", 9, "node/a", merge(rule("NodePressure", "accept"), { strict = true }))
        end)
    end)
end)

describe("a reason", function()
    local function run(command)
        local idle = merge(states.deployment("web", "ready"), { spec = { replicas = 0 } })
        idle.status = { conditions = idle.status.conditions }
        local arguments = { "--from", files.temp_file(json.encode(idle)) }
        for index, word in ipairs(command) do
            table.insert(arguments, index, word)
        end
        return cli.run(arguments)
    end

    it("goes with the flags", function()
        assert.equal(1, run({ "wait", "deploy/web", "--fail-on", "OOM,NoPodsWanted" }).code)
        assert.equal(0, run({ "wait", "deploy/web", "--strict", "--accept", "NoPodsWanted" }).code)
        assert.matches(
            "did you mean NoPodsWanted?",
            run({ "wait", "deploy/web", "--accept", "NoPodWanted" }).stderr,
            1,
            true
        )
    end)

    it("fails a report on a warning", function()
        local policy = files.temp_file("[{reason: NoPodsWanted, after: 1m, action: fail}]")
        local result = run({ "report", "--policy", policy })
        assert.equal(1, result.code, result.stderr)
        assert.matches("1 failed", result.stdout)
    end)

    it("may be an operator's own, but no slip and no cause", function()
        local function problem(reason)
            return select(2, ks.policy(("[{reason: %s, action: fail}]"):format(reason)))
        end
        assert.is_nil(problem("GitOperationFailed"))
        assert.matches("did you mean NoEndpoints?", problem("NoEndpoint"), 1, true)
        assert.matches("write cause: OOM", problem("OOM"))
    end)

    it("is known to the flags if the manual lists it", function()
        local manual, count = files.read(project.path("docs/status.md")), 0
        local warnings = manual:match("\n## Warnings(.-)\n## ")
        for reason in warnings:gmatch("\n| `(%a+)` |") do
            count = count + 1
            if reason ~= "NoNamespace" then
                local rules = ks.policy._for_word(reason, { action = "fail" })
                assert.equal(reason, rules[#rules].reason)
            end
        end
        assert.is_true(count > 10)
    end)
end)
