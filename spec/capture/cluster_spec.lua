-- A capture of a real API server gives the answers that the server gave.
local Capture = require("kubestatus.capture")
local background = require("spec.support.background")
local captures = require("spec.support.captures")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local inspect = require("kubestatus.inspect")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")

live.describe("a capture of a cluster #smoke", function(cluster)
    local keep, path, client = keeper(), nil, nil

    before_each(function()
        path, client = captures.path(), assert(clients.of_cluster(cluster))
    end)

    local function create(build, name, options)
        return cluster.plane:create(build(cluster.namespace, name, options))
    end

    local function failing_job(name, logs)
        local job = create(objects.job, name, { spec = { backoffLimit = 0 } })
        local pod = cluster.kubelet:await_pod(job)
        if logs then logs:set(pod, "one\ntwo\nthree\n") end
        cluster.kubelet:oom_killed(pod)
        return cluster.plane:await_condition(job, "Failed"), pod
    end

    ---Its exit code and its JSON.
    local function replay(...)
        local result = cli.run({ ... })
        return result.code, result.stdout ~= "" and json.decode(result.stdout) or result.stderr
    end

    local function assert_same_report(report, options)
        local again = captures.undated(assert(captures.open(path):report(nil, options)))
        assert.same(report, again)
    end

    it("explains the same, with the logs and with why there are none", function()
        local logs = keep(log_server.start(cluster.plane))
        failing_job("logged", logs)
        local _, pod = failing_job("lost", logs)
        logs:lose(pod)
        local jobs = { kind = "Job", selector = "" }
        local diagnoses = assert(client:explain(jobs, { logs = 2, capture = path }))
        assert.equal("two\nthree\n", diagnoses[1].logs)
        assert.is_string(diagnoses[2].logs_error)
        local capture = captures.open(path)
        assert.same(diagnoses, capture:explain(jobs, { logs = 2 }))
        assert.equal("three\n", capture:explain("job/logged", { logs = 1 }).logs)
        assert.is_nil(capture:explain("job/logged").logs)

        assert_same_report(assert(client:report(nil, { logs = 2, capture = path })), { logs = 2 })
    end)

    it("reads the settings of pods that came as protobuf", function()
        local source = { secretKeyRef = { name = "db", key = "password" } }
        local container = { env = { { name = "PASSWORD", valueFrom = source } } }
        local web = create(objects.deployment, "web", { container = container })
        local pod = cluster.kubelet:await_pod(web)
        cluster.kubelet:waiting(pod, "CreateContainerConfigError", 'secret "db" not found')
        local diagnosis = assert(client:explain("deploy/web", { capture = path }))
        assert.equal(
            "containers[main].env[PASSWORD].valueFrom.secretKeyRef.name",
            diagnosis.field.path
        )
        assert.same(diagnosis, captures.open(path):explain("deploy/web"))
    end)

    it("knows a custom kind by its names", function()
        local names = { group = "captures.example.com", plural = "mice", short_names = { "ms" } }
        local crd = objects.crd("Mouse", names)
        cluster.plane:install_crd(crd)
        local mouse = cluster.plane:create(objects.custom(crd, cluster.namespace, "m"))
        cluster.plane:patch_status(mouse, { phase = "Failed" })
        local diagnosis = assert(client:explain("ms/m", { capture = path }))
        assert.same(diagnosis, captures.open(path):explain("ms/m"))
        assert.same(diagnosis, captures.open(path):explain("mice/m"))
    end)

    it("tells an empty namespace from one that does not exist", function()
        local report = assert(client:report(nil, { capture = path }))
        assert.same({ total = 0 }, { total = report.total, report.missing, report.warnings })
        assert_same_report(report)
        report = assert(client:report({ namespace = "mistyped" }, { capture = path }))
        assert.equal(1, #report.warnings)
        assert_same_report(report)
    end)

    it("still says what was refused, so a policy does not pass", function()
        failing_job("x")
        local token, user = cluster.plane:service_account_token(cluster.namespace, "narrow")
        cluster.plane:grant(
            user,
            cluster.namespace,
            { { resources = { "jobs" }, verbs = { "get", "list" } } }
        )
        local narrow = assert(clients.of_cluster(cluster, { token = token }))
        local diagnosis = assert(narrow:explain("job/x", { capture = path }))
        assert.same({ "Pod", "Event" }, diagnosis.missing)
        assert.same(diagnosis, captures.open(path):explain("job/x"))

        local report = assert(narrow:report(nil, { capture = path }))
        assert.equal("Deployment", report.refused[1])
        assert_same_report(report)
        clients.assert_failure(
            "forbidden",
            "cannot list",
            captures.open(path):explain("deploy/web")
        )
    end)

    it("takes an absence for evidence only where it has looked", function()
        local service = { apiVersion = "v1", kind = "Service" }
        service.metadata = { namespace = cluster.namespace, name = "web" }
        service.spec = { selector = { app = "web" }, ports = { { port = 80 } } }
        cluster.plane:create(service)
        local diagnosis = assert(client:explain("svc/web", { capture = path }))
        assert.equal("NoPodsSelected", diagnosis.reason)
        assert.same(diagnosis, captures.open(path):explain("svc/web"))

        -- This one has the Service, and only the pods of something else.
        create(objects.pod, "web")
        failing_job("x")
        client._source:run(function(call, source)
            local capture, within =
                assert(Capture.new(call, path)), { call = call, source = source }
            inspect.find(within, { kind = "Job", name = "x" }, { purpose = "diagnoses" })
            inspect.find(within, { kind = "Service", name = "web" })
            capture:write({})
        end)
        diagnosis = assert(captures.open(path):explain("svc/web"))
        assert.same({ "Current" }, { diagnosis.status, diagnosis.warnings })
    end)

    it("keeps the cause and the followed log of a Job whose pod was deleted", function()
        local logs, lines = keep(log_server.start(cluster.plane)), 0
        local options = { pod_spec = { restartPolicy = "OnFailure" }, spec = { backoffLimit = 3 } }
        local pod = cluster.kubelet:await_pod(create(objects.job, "x", options))
        logs:write(pod, { "starting", "no such table" })
        cluster.kubelet:ready(pod)
        local function count()
            lines = lines + 1
        end
        local waiting =
            background.wait(cluster, "job/x", { capture = path, logs = 5, on_log = count })
        waiting:await(function()
            return lines == 2
        end, "the lines")
        logs:finish(pod)
        cluster.kubelet:crash_looping(pod, { restarts = 1, exit_code = 3 })
        waiting:await_change({ exit_code = 3 })
        cluster.plane:delete(pod, { gracePeriodSeconds = 0 })
        cluster.plane:await_absence(pod)
        cluster.plane:patch(
            cluster.plane:get("Job", cluster.namespace, "x"),
            { spec = { backoffLimit = 0 } }
        )
        local _, _, failure = waiting:finish()
        local diagnosis = failure.targets[1]
        assert.same(
            { "failed", 3, pod.metadata.name },
            { failure.code, diagnosis.exit_code, diagnosis.pod }
        )
        assert.equal("starting\nno such table\n", diagnosis.logs)

        local code, result = replay("wait", "job/x", "--logs", "5", "-o", "json", "--from", path)
        assert.equal(1, code)
        assert.same(json.decode(json.encode(diagnosis)), result.targets[1])
        for _, stream in ipairs({ true, false }) do
            for _, summary in ipairs(assert(captures.open(path, { stream = stream }):pods())) do
                assert.not_equal(pod.metadata.name, summary.name)
            end
        end
    end)

    it("is written however a wait ends", function()
        local job = create(objects.job, "x")
        local pod, has_changed = cluster.kubelet:await_pod(job), false
        local function ends(options)
            path = captures.path()
            local result, _, failure =
                client:wait("job/x", objects.merge({ capture = path }, options))
            return {
                (result or failure).code,
                (replay("wait", "job/x", "-o", "json", "--from", path)),
            }
        end
        assert.same({ "timeout", 3 }, ends({ timeout = 0.5 }))
        local aborting = {}
        function aborting.on_change()
            has_changed = true
        end
        function aborting.abort()
            return has_changed
        end
        assert.same({ "aborted", 3 }, ends(aborting))
        cluster.kubelet:succeeded(pod)
        assert.same({ "ok", 0 }, ends())
    end)

    it("can be made from a cache", function()
        failing_job("x")
        local cache, running = background.cache(cluster)
        local report = assert(cache:report(nil, { capture = path }))
        assert.equal("OOM", report.items[1].cause)
        assert_same_report(report)
        assert.same(
            cache:explain("job/x", { capture = path }),
            captures.open(path):explain("job/x")
        )
        cache:stop()
        running:finish()
    end)

    it("can be of an earlier instant", function()
        local job = failing_job("x")
        client._source:run(function(call, source)
            local capture, within =
                assert(Capture.new(call, path)), { call = call, source = source }
            inspect.find(within, { kind = "Job", name = "x" }, { purpose = "diagnoses" })
            capture:hold()
            cluster.plane:patch(job, { metadata = { labels = { late = "yes" } } })
            assert(inspect.find(within, { kind = "Job", selector = "late" })[1])
            capture:write({})
        end)
        assert.equal("OOM", captures.open(path):explain("job/x").cause)
        assert.same({}, captures.open(path):explain({ kind = "Job", selector = "late" }))
    end)
end)
