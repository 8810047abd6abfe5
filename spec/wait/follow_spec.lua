local background = require("spec.support.background")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene_of = require("spec.explain.scene")

live.describe("logs as they come", function(cluster)
    local scene, keep, logs, lines = scene_of(cluster), keeper(), nil, nil

    before_each(function()
        logs, lines = keep(log_server.start(cluster.plane)), {}
    end)

    local function note(line)
        lines[#lines + 1] = line
    end

    local function await_lines(call, count)
        call:await(function()
            return #lines >= count
        end, count .. " lines")
    end

    local function follow(target, options, connection)
        return background.wait(
            cluster,
            target,
            objects.merge({ on_log = note }, options),
            connection
        )
    end

    local function started(owner, first_lines)
        local pod = cluster.kubelet:await_pod(owner)
        logs:write(pod, first_lines)
        return cluster.kubelet:not_ready(pod)
    end

    it("reach the callback during the wait, and to the last #smoke", function()
        local pod = started(scene.create("job", "j"), { "one", "" })
        local origins = {}
        local waiting = follow("job/j", {
            on_log = function(line, origin)
                coroutine.yield()
                origins[#lines + 1] = origin
                note(line)
            end,
        })
        await_lines(waiting, 2)
        logs:write(pod, { "two \27[2J\0\255\r" })
        cluster.kubelet:succeeded(pod)
        assert.is_nil(assert(waiting:finish()).logs_error)
        assert.same({ "one", "", "two \27[2J\0\255" }, lines)
        assert.same(
            { namespace = cluster.namespace, pod = pod.metadata.name, container = "main" },
            origins[1]
        )
    end)

    it("are not repeated after a stream ends, though lines are alike and of one time", function()
        local pod = started(scene.create("job", "j"), { "same", "same" })
        local waiting = follow("job/j")
        for round = 1, 3 do
            await_lines(waiting, 2 * round)
            logs:hang_up(pod)
            logs:write(pod, { "same", "same" })
        end
        cluster.kubelet:succeeded(pod)
        assert(waiting:finish())
        assert.equal(8, #lines)
    end)

    it("go on through a restart, with what was left of the run before", function()
        local pod = started(scene.create("deployment", "web"), { "first run" })
        local waiting = follow("deploy/web")
        await_lines(waiting, 1)
        logs:write(pod, { "dying" })
        logs:restart(pod)
        logs:write(pod, { "second run" })
        cluster.kubelet:ready(pod, { restarts = 1 })
        waiting:without_time(function()
            await_lines(waiting, 3)
        end)
        assert(waiting:finish())
        assert.same({ "first run", "dying", "second run" }, lines)
    end)

    it("go on through a Job's retry, and are there for one that has ended", function()
        local job = scene.create("job", "j")
        local first = started(job, { "try 1" })
        local waiting = follow("job/j")
        await_lines(waiting, 1)
        cluster.kubelet:failed(first)
        cluster.kubelet:succeeded(started(job, { "try 2" }))
        assert(waiting:finish())
        assert.same({ "try 1", "try 2" }, lines)
        lines = {}
        assert(follow("job/j"):finish())
        table.sort(lines)
        assert.same({ "try 1", "try 2" }, lines)
    end)

    it("come from every container, on no more than 16 streams", function()
        local job = scene.create("job", "j", { spec = { parallelism = 20, completions = 20 } })
        local pods = cluster.kubelet:await_pods(job, 20)
        for index, pod in ipairs(pods) do
            logs:write(pod, { "start " .. index })
            cluster.kubelet:not_ready(pod)
        end
        local waiting = follow("job/j")
        await_lines(waiting, 20)
        for index, pod in ipairs(pods) do
            logs:write(pod, { "more " .. index })
        end
        await_lines(waiting, 40)
        local streams = lists.filter(logs:requests(), function(request)
            return request.query.follow
        end)
        assert.same({ 16, 40 }, { #streams, #lines })
        waiting.client:close()
    end)

    it("come on a single connection too, and a line is cut at 64 KiB", function()
        local pod = started(scene.create("job", "j"), { ("x"):rep(1024 * 1024), "next" })
        local waiting = follow("job/j", {}, { max_connections = 1 })
        await_lines(waiting, 2)
        cluster.kubelet:succeeded(pod)
        assert(waiting:finish())
        assert.same({ 2, "next" }, { #lines, lines[2] })
        assert.near(64 * 1024, #lines[1], 40)
    end)

    it("come whole when a poll finds one half written", function()
        local pod = started(scene.create("job", "j"), { "one" })
        local text = files.read(logs:path(pod)) .. os.date("!%Y-%m-%dT%H:%M:%S.5Z migrating... ")
        logs:set(pod, text)
        local waiting = follow("job/j", {}, { max_connections = 1 })
        await_lines(waiting, 1)
        waiting:goes_on(0.3)
        logs:set(pod, text .. "failed\n")
        cluster.kubelet:succeeded(pod)
        assert(waiting:finish())
        assert.same({ "one", "migrating... failed" }, lines)
    end)

    it("are not repeated for a pod that leaves a selector and returns", function()
        local pod = scene.create("pod", "p", { metadata = { labels = { on = "yes" } } })
        logs:write(pod, { "one" })
        cluster.kubelet:crash_looping(pod)
        local waiting = follow({ kind = "pods", selector = "on=yes" })
        await_lines(waiting, 1)
        for _, label in ipairs({ "on=no", "on=yes" }) do
            cluster.plane:kubectl({
                "label",
                "--overwrite",
                "-n",
                cluster.namespace,
                "pod/p",
                label,
            })
            waiting:goes_on(0.5)
        end
        waiting.client:close()
        assert.same({ "one" }, lines)
    end)

    it("are a failure's logs when its pod has gone", function()
        local job = scene.create("job", "j", {
            spec = { backoffLimit = 1 },
            pod_spec = { restartPolicy = "OnFailure" },
        })
        local pod = started(job, { "one", "two", "three" })
        local waiting = follow("job/j", { logs = 2 })
        await_lines(waiting, 3)
        logs:finish(pod)
        cluster.kubelet:crash_looping(pod)
        cluster.plane:await(pod, function(current)
            return current.metadata.deletionTimestamp
        end)
        cluster.kubelet:finish_deletion(pod)
        local _, failure = clients.assert_failure("failed", "CrashLoop", waiting:finish())
        assert.same({ "two\nthree\n" }, { failure.targets[1].logs, failure.targets[1].logs_error })
    end)

    it("that are forbidden leave the verdict as it is", function()
        cluster.kubelet:succeeded(started(scene.create("job", "j"), { "one" }))
        local client =
            scene.client_with({ { resources = { "jobs", "pods" }, verbs = { "list", "watch" } } })
        local result = assert(client:wait("job/j", { on_log = note }))
        assert.matches("cannot get pods/log.*HTTP 403", result.logs_error)
        clients.assert_failure("forbidden", "pods/log", client:logs("job/j", { follow = note }))
    end)

    it("stay text on the command line, and off stdout when that is JSON #once", function()
        local pod = started(scene.create("job", "j"), { "::error::x\t\27[2J", "##[error]y" })
        cluster.kubelet:succeeded(pod)
        local function run(format)
            local arguments = { "wait", "job/j", "--follow", "-n", cluster.namespace, "-o", format }
            return cli.run(arguments, { kubeconfig = cluster.plane.kubeconfig })
        end
        local shown = ("[%s/main] ::error::x    \\u001b[2J\n"):format(pod.metadata.name)
        assert.equal(shown, run("table").stdout:sub(1, #shown))
        local result = run("json")
        assert.equal("ok", json.decode(result.stdout).code)
        assert.matches(shown, result.stderr, 1, true)
        assert.matches("] ##\\u005berror]y\n", result.stderr, 1, true)
    end)

    describe("of client:logs", function()
        local function start(target, options)
            return background.start(cluster, function(client)
                return client:logs(target, objects.merge({ follow = note }, options))
            end)
        end

        it("last until the workload ends, however it does", function()
            local job = scene.create("job", "j", { spec = { backoffLimit = 0 } })
            local pod = started(job, { "old", "one" })
            local reading = start("job/j", { tail = 1 })
            await_lines(reading, 1)
            logs:write(pod, { "two" })
            cluster.kubelet:failed(pod)
            assert.is_true(reading:finish())
            assert.same({ "one", "two" }, lines)
        end)

        it("last until the callback has had enough, or the time is up", function()
            cluster.kubelet:ready(started(scene.create("deployment", "web"), { "one", "two" }))
            local function first_only(line)
                note(line)
                return false
            end
            assert.is_true(start("deploy/web", { follow = first_only }):finish())
            assert.same({ "one" }, lines)
            clients.assert_failure(
                "timeout",
                "timed out",
                start("deploy/web", { timeout = 0.2 }):finish()
            )
            clients.assert_failure("not_found", "not found", start("deploy/absent"):finish())
        end)

        it("begin with a tail only in a pod that was there", function()
            local job = scene.create("job", "j")
            local first = started(job, { "a", "b", "c" })
            local reading = start("job/j", { tail = 2 })
            await_lines(reading, 2)
            reading:goes_on(3)
            cluster.kubelet:failed(first)
            local second = cluster.kubelet:await_pod(job)
            logs:write(second, { "x", "y", "z" })
            cluster.kubelet:succeeded(second)
            assert(reading:finish())
            assert.same({ "b", "c", "x", "y", "z" }, lines)
        end)

        it("fail when lines are missing", function()
            local pod = cluster.kubelet:succeeded(started(scene.create("job", "j"), { "one" }))
            local reading = start("job/j", { container = "typo" })
            clients.assert_failure("not_found", "no container named typo", reading:finish())
            local client = scene.client_with({ { resources = { "pods" }, verbs = { "list" } } })
            local name = pod.metadata.name
            clients.assert_failure("forbidden", "log", client:logs(name, { follow = note }))
            logs.child:stop()
            clients.assert_failure("api", "HTTP 500", start("job/j"):finish())
        end)

        it("end with abort, however much is left to read", function()
            local job = scene.create("job", "j")
            local many = {}
            for index = 1, 3000 do
                many[index] = ("x"):rep(1000)
            end
            cluster.kubelet:succeeded(started(job, many))
            cluster.plane:await_condition(job, "Complete")
            local function has_enough()
                return #lines > 500
            end
            local options = { follow = note, abort = has_enough }
            clients.assert_failure("aborted", "aborted", scene.client:logs("job/j", options))
        end)

        it("are, as text, the newest pod's when none is to blame", function()
            for _, name in ipairs({ "old", "young" }) do
                process.sleep(name == "young" and 1.1 or 0)
                local pod = scene.create("pod", name)
                logs:set(pod, name)
                cluster.kubelet:ready(pod)
            end
            assert.equal("young", scene.client:logs({ kind = "pods", selector = "" }))
        end)

        it("are, as text, those of the container that kubectl takes", function()
            local containers = { { name = "proxy", image = "x" }, { name = "main", image = "x" } }
            for name, wanted in pairs({ marked = "main", plain = false, stale = "gone" }) do
                local annotations = { ["kubectl.kubernetes.io/default-container"] = wanted or nil }
                local pod = scene.create(
                    "pod",
                    name,
                    { metadata = { annotations = annotations }, spec = { containers = containers } }
                )
                for _, container in ipairs(containers) do
                    logs:set(pod, container.name, { container = container.name })
                end
                cluster.kubelet:ready(pod)
                local expected =
                    cluster.plane:kubectl({ "logs", name, "-n", cluster.namespace }).stdout
                assert.equal(wanted == "main" and "main" or "proxy", expected)
                assert.equal(expected, scene.client:logs("pod/" .. name))
                assert.equal(expected, scene.client:logs({ selector = "app=" .. name }))
            end
        end)

        it("are, as text, those of the pod to blame", function()
            local web = scene.create("deployment", "web", { spec = { replicas = 3 } })
            local pods = cluster.kubelet:await_pods(web, 3)
            clients.assert_failure(
                "not_found",
                "no container that has run",
                scene.client:logs("deploy/web")
            )
            for index, pod in ipairs(pods) do
                logs:set(pod, "pod " .. index)
                cluster.kubelet[index == 2 and "crash_looping" or "ready"](cluster.kubelet, pod)
            end
            scene.settled(web)
            assert.equal("pod 2", scene.client:logs("deploy/web"))
            assert.equal("pod 2", scene.client:logs({ kind = "pods", selector = "app=web" }))
        end)
    end)
end)
