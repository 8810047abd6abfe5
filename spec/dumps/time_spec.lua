-- The time that a dump is judged at, when none is given.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lfs = require("lfs")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")
local world = require("spec.report.world")

local MINUTE, WEEK = 60, 7 * 24 * 3600

---It has crashed 40 times, and is up since `age` seconds before world.NOW.
local function restarted(name, age, fields)
    local last = { exitCode = 1, startedAt = world.ago(age + 20), finishedAt = world.ago(age + 10) }
    local container = { name = "main", ready = true, restartCount = 40 }
    container.state = { running = { startedAt = world.ago(age) } }
    container.lastState = { terminated = last }
    local ready = { type = "Ready", status = "True", lastTransitionTime = world.ago(age) }
    local status = { containerStatuses = { container }, conditions = { ready } }
    local own = { metadata = { creationTimestamp = world.ago(2 * WEEK) }, status = status }
    return world.pod(name, "ready", nil, objects.merge(own, fields))
end

local function dated(path, later)
    assert(lfs.touch(path, world.NOW + later, world.NOW + later))
    return path
end

local function saved(items, later)
    return dated(files.temp_file(world.text(items), "dump.json"), later)
end

local function run(line, path, options)
    return cli.run(lists.joined(lists.words(line), { "--from", path }), options)
end

---Every way to ask about the pod `app` gives this cause, or none.
local function assert_cause(cause, settings)
    for _, stream in ipairs({ false, true }) do
        local dump, seen = assert(ks.snapshot(objects.merge(settings, { stream = stream }))), {}
        local query = { field_selector = "metadata.name=app" }
        assert(dump:each_pod(query, function(pod)
            seen[#seen + 1] = pod
        end))
        assert.equal(1, #seen)
        assert.equal(cause, seen[1].cause)
        assert.equal(cause, dump:pods(query)[1].cause)
        assert.equal(cause, (next(dump:tally(query).by_cause)))
        assert.equal(cause, dump:explain("pod/app").cause)
        assert.equal(cause, dump:report(query).items[1].cause)
        assert.equal(cause, (next(dump:report(query).pods.by_cause)))
        assert.equal(cause == nil, dump:status("pod/app").status == "Current")
    end
    if settings.path then
        assert.equal(cause == nil, run("wait pod/app", settings.path).code == 0)
    end
end

describe("a dump with no time given", function()
    local LOOP, RECOVERED = restarted("app", 5), restarted("app", WEEK)

    for _, later in ipairs({ 0, 3 * MINUTE, WEEK }) do
        it(("keeps a loop a loop, in a file dated %d s later"):format(later), function()
            assert_cause("CrashLoop", { path = saved({ LOOP }, later) })
        end)
    end

    it("keeps it one as text, and under its owner", function()
        assert_cause("CrashLoop", { text = world.text({ LOOP }) })
        local set = world.object(objects.replicaset, "set", nil, { status = { replicas = 1 } })
        local pod = objects.merge(LOOP, { metadata = objects.owned_by(set) })
        local dump = assert(ks.snapshot({ path = saved({ set, pod }, WEEK) }))
        assert.equal("CrashLoop", dump:explain("rs/set").cause)
    end)

    local heartbeat = { type = "Ready", status = "True", lastHeartbeatTime = world.ago(0) }
    local beating = { conditions = { heartbeat } }
    for what, activity in pairs({
        pod = world.pod("other", "ready"),
        event = world.event(world.job("other"), "Completed", "Job completed"),
        node = { kind = "Node", metadata = { name = "n" }, status = beating },
    }) do
        it("lets an old restart pass, given a later time in some " .. what, function()
            assert_cause(nil, { path = saved({ RECOVERED, activity }, WEEK) })
        end)
    end

    it("takes no deadline, and no time after the file's, for its newest", function()
        local leaving = { metadata = { deletionTimestamp = world.ago(-3600) } }
        local ahead = { metadata = { creationTimestamp = world.ago(-2 * WEEK) } }
        local items =
            { LOOP, world.pod("a", "ready", nil, leaving), world.job("b", nil, nil, ahead) }
        assert_cause("CrashLoop", { path = saved(items, WEEK) })
    end)

    it("gives each pod once, when one that is in doubt comes after many", function()
        local items, names = {}, {}
        for index = 1, 1000 do
            items[index] = index == 900 and LOOP or world.pod("p" .. index, "ready")
        end
        local dump = assert(ks.snapshot({ path = saved(items, WEEK), stream = true }))
        assert(dump:each_pod({}, function(pod)
            names[#names + 1] = pod.name .. (pod.cause or "")
        end))
        assert.same({ 1000, "p899", "appCrashLoop" }, { #names, names[899], names[900] })
    end)

    it("streams once when its pods leave no doubt", function()
        local path = saved({ RECOVERED, world.pod("other", "ready") }, WEEK)
        local reader = spy.on(require("kubestatus.core"), "reader")
        assert(ks.snapshot({ path = path, stream = true }):tally())
        reader:revert()
        assert.equal(1, #reader.calls)
    end)

    it("yields to a time that is given, and is of the present in a pipe", function()
        local path = saved({ LOOP }, 0)
        assert_cause(nil, { text = world.text({ LOOP }), now = world.NOW + WEEK })
        local report = ks.snapshot({ path = path }):report({}, { now = world.NOW + WEEK })
        assert.same({ Current = 1 }, report.by_status)
        assert.is_nil(report.dump_time)
        local piped = run("wait pod/app", "-", { stdin = files.read(path) })
        assert.equal(0, piped.code)
        assert.matches("Judged at %S+, the present\n", piped.stdout)
    end)

    it("runs ages to the file's time, and says so to people", function()
        local path = saved({ LOOP, world.pod("other", "pulling") }, 5 * MINUTE)
        local NOTE = "Judged at 2026-01-15T10:05:00Z, when the dump was modified"
        for _, format in ipairs({ "table", "markdown", "html" }) do
            assert.matches(NOTE, run("report -o " .. format, path).stdout, 1, true)
            assert.matches(NOTE, run("wait pod/app -o " .. format, path).stdout, 1, true)
        end
        local explained = run("explain pod/app", path).stdout
        assert.matches(
            NOTE .. "; nothing counts as recovered after 2026-01-15T09:59:55Z",
            explained,
            1,
            true
        )
        local pods = run("pods", path)
        assert.matches("\nprod +other [^\n]* 20m +ImagePull\n$", pods.stdout)
        assert.matches(NOTE, pods.stderr, 1, true)
        assert.matches(NOTE, run("status", path).stderr, 1, true)
        assert.equal("", run("pods -o name", path).stderr)
        local report = run("report -o json", path).stdout
        assert.equal(world.NOW + 5 * MINUTE, json.decode(report).now)
        assert.matches(NOTE, ks.render(report), 1, true)
    end)

    it("does not count a container as having stayed up unseen", function()
        local started = { containerStatuses = { { name = "main", ready = true } } }
        started.containerStatuses[1].state = { running = { startedAt = world.ago(2) } }
        local pod = world.pod("app", "ready", nil, { status = started })
        pod.spec.restartPolicy = "Always"
        local result = run("wait pod/app --timeout 0", saved({ pod }, WEEK))
        assert.matches("JustStarted", result.stdout)
        result =
            run("wait pod/app --timeout 0", saved({ pod, world.event(pod, "A", "b", -60) }, WEEK))
        assert.not_matches("JustStarted", result.stdout)
    end)

    it("in a folder goes by the newest file that is read", function()
        local text = world.text({ LOOP })
        local folder =
            files.temp_dir({ ["a.json"] = text, ["b.json"] = text, ["notes.json"] = "{}" })
        dated(folder .. "/a.json", MINUTE)
        dated(folder .. "/b.json", 0)
        assert.equal(world.NOW + MINUTE, ks.snapshot({ path = folder }):report().now)
        assert_cause("CrashLoop", { path = folder })
    end)

    it("goes by the times that must-gather records", function()
        local function gathered(pod)
            return files.temp_dir({
                ["timestamp"] = "2026-01-15 11:00:00.25 +0100 CET m=+0.1\n"
                    .. "2026-01-15 11:04:00.5 +0100 CET m=+240.3\n",
                ["image/namespaces/prod/core/pods.json"] = world.text({ pod }),
            })
        end
        assert_cause("CrashLoop", { path = gathered(LOOP) })
        assert_cause(nil, { path = gathered(RECOVERED) })
        local result = run("report", gathered(RECOVERED))
        assert.matches(
            "Judged at 2026-01-15T10:04:00Z, which the dump records",
            result.stdout,
            1,
            true
        )
        assert.equal("", result.stderr)
    end)
end)

describe("a namespace of which a dump holds nothing", function()
    local EMPTY = { apiVersion = "v1", kind = "Namespace", metadata = { name = "empty" } }
    local JOB = world.job("a", "Complete")

    for _, items in ipairs({ { JOB }, { JOB, EMPTY } }) do
        it("proves no deletion, and passes no gate", function()
            local path, gate = saved(items, 0), files.temp_file("- {action: fail}", "gate.yaml")
            for _, line in ipairs({
                "wait job/b --deleted",
                "wait jobs -l app=b --deleted",
                "report --policy " .. gate,
            }) do
                local result = run(line .. " -n prdo", path)
                assert.equal(4, result.code)
                assert.matches("holds nothing of the namespace prdo", result.stderr)
                assert.equal(0, run(line .. " -n prod", path).code)
                assert.equal(items[2] and 0 or 4, run(line .. " -n empty", path).code)
            end
            assert.equal(0, run("report -n prdo", path).code)
        end)
    end
end)
