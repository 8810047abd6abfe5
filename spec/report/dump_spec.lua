local ks = require("kubestatus")
local objects = require("spec.support.objects")
local project = require("spec.support.project")
local world = require("spec.report.world")

local SAMPLE, lines = project.path("examples/sample/cluster.json"), world.lines

for name, stream in pairs({ kept = false, streamed = true }) do
    local function report(items, query, options, health)
        return world.report(items, query, options, { stream = stream, health = health })
    end
    local function sample(query, options)
        local dump = assert(ks.snapshot({ path = SAMPLE, now = world.NOW, stream = stream }))
        return dump:report(query, options)
    end

    describe("a report on a " .. name .. " dump", function()
        it("has each top-level workload, worst first, with counts", function()
            local result = assert(sample())
            assert.same({
                "Job/migrate Failed OOM",
                "Pod/reindex Failed Unschedulable",
                "Deployment/checkout InProgress ImagePull",
                "Deployment/payments InProgress CrashLoop",
                "Deployment/recommender InProgress QuotaExceeded",
                "CronJob/backup Current",
                "Deployment/catalog Current",
                "DaemonSet/log-agent Current",
                "StatefulSet/postgres Current",
                "Deployment/storefront Current",
            }, lines(result))
            assert.same({ 1, world.NOW, 10 }, { result.format_version, result.now, result.total })
            assert.same({ Failed = 2, InProgress = 3, Current = 5 }, result.by_status)
            assert.equal(1, result.by_cause.CrashLoop)
            assert.equal(3, result.items[4].affected_pods)
            assert.same(ks.snapshot({ path = SAMPLE, now = world.NOW }):tally(), result.pods)
            assert.is_nil(result.missing)
        end)

        it("lets a pod or ReplicaSet whose owner is absent stand by itself", function()
            local set = world.object(objects.replicaset, "web-1", world.widget("absent"))
            local result = report({
                world.pod("a", "ready", world.job("absent")),
                world.pod("b", "oom", world.job("absent")),
                world.pod("c", "pulling", set),
                set,
            })
            assert.same(
                { "Pod/b Failed OOM", "ReplicaSet/web-1 InProgress ImagePull", "Pod/a Current" },
                lines(result)
            )
            assert.equal("absent", result.items[1].owner_name)
            assert.same(
                { "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Event" },
                result.missing
            )
        end)

        it("refines a pod's cause by its events", function()
            local pod = world.pod("p", "creating")
            local result = report({ world.event(pod, "FailedMount", "no such secret"), pod })
            assert.same({ "Pod/p InProgress VolumeMount" }, lines(result))
        end)

        it("selects workloads, and keeps their pods whatever those are labelled", function()
            local chosen, other = world.job("chosen", "Failed"), world.job("other", "Failed")
            local items = {
                chosen,
                other,
                world.pod("unlike-its-job", "oom", chosen),
                world.pod("chosen", "error", other),
            }
            for _, query in ipairs({
                { selector = "app=chosen" },
                { field_selector = "metadata.name=chosen" },
            }) do
                local result = report(items, query)
                assert.same({ "Job/chosen Failed OOM" }, lines(result))
                assert.same({ OOM = 1 }, result.pods.by_cause)
            end
            assert.matches("not a label selector", select(2, report(items, { selector = "a=(" })))
        end)

        it("keeps to a namespace, and orders by namespace and name", function()
            local function pod(namespace, pod_name)
                return world.pod(pod_name, "oom", nil, { metadata = { namespace = namespace } })
            end
            local items = { pod("y", "b"), pod("x", "d"), pod("y", "a"), pod("x", "c") }
            local names = table.concat(lines(report(items))):gsub("Pod/(%a) Failed OOM", "%1")
            assert.equal("cdab", names)
            assert.equal(2, report(items, { namespace = "y" }).total)
        end)

        it("takes items only from `kinds`", function()
            assert.same(
                { "Job/migrate Failed OOM", "Job/backup-manual Current" },
                lines(sample({}, { kinds = { "jobs", "job" } }))
            )
            assert.equal(19, sample({}, { kinds = { "po" } }).total)
            assert.equal("ImagePull", sample({}, { kinds = { "deploy" } }).items[1].cause)
            assert.matches("did you mean jobs", select(2, sample({}, { kinds = { "jbos" } })))
            assert.equal("input", select(3, sample({}, { kinds = { "events" } })).code)
        end)

        it("ranks, counts and judges a CronJob by its last Job", function()
            local nightly = world.object(objects.cronjob, "nightly")
            local old = { metadata = { creationTimestamp = world.ago(9000) } }
            local last = world.job("nightly-2", "Failed", nightly)
            local items = {
                world.pod("a", "pulling"),
                nightly,
                world.job("nightly-1", "Complete", nightly, old),
                last,
                world.pod("nightly-2-x", "oom", last),
            }
            local policy = { { name = "nightly", cause = "OOM", action = "fail" } }
            local result = report(items, {}, { policy = policy })
            assert.same(
                { "CronJob/nightly Current fail", "Pod/a InProgress ImagePull wait" },
                lines(result)
            )
            assert.same({ Failed = 1, InProgress = 1 }, result.by_status)
            assert.equal("OOM", result.items[1].last_job.cause)
        end)

        it("gives a policy each unfinished item, with the age of its cause", function()
            local function actions(after)
                local policy =
                    ks.policy({ { cause = "ImagePull", after = after, action = "fail" } })
                local items = { world.pod("a", "pulling"), world.pod("b", "ready") }
                return lines(report(items, {}, { policy = policy }))
            end
            assert.same({ "Pod/a InProgress ImagePull fail", "Pod/b Current" }, actions(300))
            assert.same({ "Pod/a InProgress ImagePull wait", "Pod/b Current" }, actions(301))
        end)

        it("includes the kinds that have a health script, as the script judges them", function()
            local script = 'return { status = obj.status.verdict, message = "by script" }'
            local health =
                require("kubestatus.health").new({ scripts = { ["example.com/Widget"] = script } })
            local widget = world.widget("w", { verdict = "Degraded" })
            local job = world.job("j", "Failed", widget)
            local items = { widget, job, world.pod("p", "oom", job) }
            assert.same({ "Widget/w Failed OOM" }, lines(report(items, {}, {}, health)))
            assert.same({ "Job/j Failed OOM" }, lines(report(items)))
        end)

        it("does not let a custom resource that says nothing hide a failure", function()
            local widget = world.widget("w")
            local items =
                { widget, world.job("a", "Failed", widget), world.job("b", "Complete", widget) }
            assert.same(
                { "Job/a Failed Unknown", "Widget/w Failed Unknown" },
                lines(report(items, { selector = "app=w" }, { kinds = { "widgets", "jobs" } }))
            )
        end)

        it("keeps a failure that such a resource has put behind it", function()
            local widget = world.widget("w")
            local later = { metadata = { creationTimestamp = "2099-01-01T00:00:00Z" } }
            local first = { metadata = { creationTimestamp = "2020-01-01T00:00:00Z" } }
            local items = {
                widget,
                world.job("run-1", "Failed", widget, first),
                world.job("run-2", "Complete", widget, later),
            }
            local found = report(items, {}, { kinds = { "widgets", "jobs" } })
            assert.same({ Current = 1, Failed = 1 }, found.by_status)
        end)

        it("explains by the later of two troubled copies of a pod, or of an event", function()
            local job = world.job("j")
            local pods = { job, world.pod("p", "pulling", job), world.pod("p", "looping", job) }
            assert.same({ "Job/j InProgress CrashLoop" }, lines(report(pods)))

            local pod = world.pod("p", "creating")
            local all = { pod, world.event(pod, "Scheduled", "to a node") }
            all[3] = world.event(pod, "FailedMount", "earlier")
            all[4] = world.event(pod, "FailedMount", "later")
            assert.equal("later", report(all).items[1].detail)
        end)

        it("goes by the higher version of a pod that is there twice, or else the later", function()
            local job = world.job("j")
            local healthy, troubled = world.pod("p", "ready", job), world.pod("p", "looping", job)
            assert.same({ "Job/j InProgress CrashLoop" }, lines(report({ job, healthy, troubled })))
            assert.same({ "Job/j InProgress" }, lines(report({ job, troubled, healthy })))
            healthy.metadata.resourceVersion, troubled.metadata.resourceVersion = "9", "10"
            local found = report({ job, troubled, healthy })
            assert.same({ "Job/j InProgress CrashLoop" }, lines(found))
            assert.equal(1, found.pods.total)
        end)

        it("shows objects that own each other", function()
            local a = world.job("a", "Failed", world.job("b"))
            assert.equal(2, report({ a, world.job("b", nil, a) }).total)
        end)

        it("fails when there is nothing to read, or an object is unsound", function()
            local result, message, failure = report({ world.object(objects.quota, "q") })
            assert.same({ nil, "input" }, { result, failure.code })
            assert.matches("nothing to report on", message)
            message = select(2, report({ world.job("j", nil, nil, { status = { failed = "x" } }) }))
            assert.matches("Job j: status.failed", message)
        end)

        it("tells of its progress", function()
            local counts = {}
            assert(sample({}, {
                on_progress = function(progress)
                    counts[progress.kind] = progress.count
                end,
            }))
            assert.same({ 19, 5 }, { counts.Pod, counts.Deployment })
        end)
    end)
end

describe("a report", function()
    it("fails on a streamed dump that is cut off", function()
        local text = world.text({ world.pod("a", "ready"), world.pod("b", "oom") })
        local dump = ks.snapshot({ text = text:sub(1, -200), stream = true })
        assert.equal("input", select(3, dump:report()).code)
    end)

    it("orders any number of items by name", function()
        for count = 1, 40 do
            local pods, expected = {}, {}
            for index = 1, count do
                pods[index] = world.pod("p" .. index * 37 % 41, "ready")
                expected[index] = ("Pod/%s Current"):format(pods[index].metadata.name)
            end
            table.sort(expected)
            assert.same(expected, lines(world.report(pods)))
        end
    end)

    it("names an option that is misused", function()
        for name, value in pairs({ kinds = {}, policy = { { action = "x" } }, polcy = {} }) do
            assert.error_matches(function()
                world.report({ world.pod("a", "ready") }, {}, { [name] = value })
            end, "option " .. name)
        end
    end)

    it("says what explain says, though it keeps one of many healthy pods", function()
        local seed = 7
        local function pick(choices)
            seed = seed * 16807 % 2147483647
            return choices[seed % #choices + 1]
        end
        local states = { "ready", "ready", "ready", "succeeded", "unready", "error", "oom" }
        states[8], states[9], states[10] = "looping", "pulling", "creating"
        local items, builders = {}, { "replicaset", "statefulset", "daemonset", "job" }
        for index = 1, 300 do
            local wanted, builder = pick({ 1, 3, 5 }), pick(builders)
            local owner = world.object(objects[builder], "w" .. index, nil, {
                metadata = { generation = 1 },
                spec = { replicas = wanted, parallelism = wanted },
                status = { observedGeneration = 1, desiredNumberScheduled = wanted },
            })
            if builder == "job" and pick({ true, false }) then
                local reason = pick({ "DeadlineExceeded", "BackoffLimitExceeded" })
                owner.status.conditions = { { type = "Failed", status = "True", reason = reason } }
            end
            items[#items + 1] = owner
            items[#items + 1] =
                world.event(owner, "FailedCreate", "exceeded quota", pick({ 50, 250, 999 }))
            for number = 1, pick({ 0, 2, 4, 6 }) do
                local pod = world.pod(("w%d-%d"):format(index, number), pick(states), owner, {
                    metadata = {
                        creationTimestamp = world.ago(pick({ 100, 200, 300 })),
                        labels = { ["controller-revision-hash"] = pick({ "a", "b" }) },
                    },
                })
                items[#items + 1] = pod
                items[#items + 1] = world.event(pod, pick({ "Unhealthy", "FailedMount" }), "no")
            end
        end
        local dump = assert(ks.snapshot({ text = world.text(items), now = world.NOW }))
        local result = assert(dump:report())
        assert.equal(300, result.total)
        assert.is_true(result.by_cause.QuotaExceeded > 10 and result.by_cause.ProbeFailed > 0)
        for _, item in ipairs(result.items) do
            item.affected_pods = nil
            assert.same(dump:explain(item), item)
        end
    end)
end)
