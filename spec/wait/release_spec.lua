local background = require("spec.support.background")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local mime = require("mime")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene_of = require("spec.explain.scene")

local SHOP = { release = "shop" }
local PASSWORD = "value-that-no-output-may-have"
local SETTINGS = {
    apiVersion = "v1",
    kind = "Secret",
    metadata = { name = "settings" },
    stringData = { password = "{{ .Values.password }}" },
}

local VALUED = [[
apiVersion: v1
kind: Pod
metadata: {name: app}
spec: {containers: [{name: main, image: app, args: ["--db-password={{ .Values.pw }}"]}]}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {ports: [{port: {{ .Values.port }} }]}
]]

local function web(tag)
    return objects.deployment(
        nil,
        "web",
        { container = { image = "registry.example/web:" .. tag } }
    )
end

local function migration(delete_policy)
    local job = objects.job(nil, "migrate", { spec = { backoffLimit = 0 } })
    return helm.hook(job, "pre-upgrade", delete_policy)
end

live.describe("a Helm release", function(cluster)
    local scene, keep = scene_of(cluster), keeper()

    local function upgrade(templates, ...)
        local chart = helm.chart(lists.joined({ SETTINGS }, templates))
        local arguments =
            { "upgrade", "--install", "shop", chart, "--set", "password=" .. PASSWORD }
        return keep(helm.spawn(cluster, lists.joined(arguments, { ... })))
    end

    local function next_pod(kind, name)
        return cluster.kubelet:await_pod(process.eventually(function()
            return cluster.plane:get(kind, cluster.namespace, name)
        end))
    end

    local function install()
        assert.equal(0, upgrade({ web(1) }):wait().code)
        cluster.kubelet:ready(next_pod("Deployment", "web"))
        assert(scene.client:wait("deploy/web"))
    end

    local function fail_upgrade(delete_policy)
        install()
        local helm_run = upgrade({ web(2), migration(delete_policy) })
        local pod = cluster.kubelet:failed(next_pod("Job", "migrate"), { exit_code = 3 })
        assert.equal(1, helm_run:wait().code)
        return pod
    end

    local function run(line, options)
        local arguments = lists.joined(lists.words(line), { "-n", cluster.namespace })
        local result =
            cli.run(arguments, objects.merge({ kubeconfig = cluster.plane.kubeconfig }, options))
        assert.not_matches(PASSWORD, result.stdout .. result.stderr, 1, true)
        return result
    end

    it("that is deployed is done when its objects are #smoke", function()
        assert.equal(0, upgrade({ web(1), migration() }):wait().code)
        local waiting = background.wait(cluster, SHOP)
        waiting:await_change({ name = "web", status = "InProgress" })
        cluster.kubelet:ready(next_pod("Deployment", "web"))
        assert.same({ "settings", "web" }, clients.names(assert(waiting:finish()).targets))
        assert.same({ "settings", "web" }, clients.names(assert(scene.client:status(SHOP))))
        assert.same({ "settings", "web" }, clients.names(assert(scene.client:explain(SHOP))))
    end)

    it("says which of its objects is absent", function()
        install()
        cluster.plane:delete(cluster.plane:get("Secret", cluster.namespace, "settings"))
        clients.assert_failure(
            "not_found",
            "^secret/settings was not found",
            scene.client:wait(SHOP, { timeout = 0 })
        )
        assert.equal("NotFound", scene.client:status(SHOP)[1].status)
    end)

    it("shows the log of an init container that holds its hook up", function()
        install()
        local logs, hook = keep(log_server.start(cluster.plane)), migration()
        hook.spec.template.spec.initContainers = { { name = "prepare", image = "i" } }
        upgrade({ web(2), hook })
        local pod = next_pod("Job", "migrate")
        logs:set(pod, "waiting for db\n", { container = "prepare" })
        cluster.kubelet:not_ready(pod, { container = "prepare" })
        local _, _, failure = scene.client:wait(SHOP, { logs = 5, timeout = 0 })
        assert.equal("waiting for db\n", failure.targets[1].logs)
        assert.equal("waiting for db\n", scene.client:explain(SHOP, { logs = 5 })[1].logs)
    end)

    it("that failed in its hook has failed, though the old pods are well", function()
        local logs = keep(log_server.start(cluster.plane))
        logs:set(fail_upgrade(), "relation users exists\n")
        local _, failure = clients.assert_failure(
            "failed",
            "^release/shop failed: AppError in container main of pod migrate%-.*root: job/migrate",
            scene.client:wait(SHOP, { logs = 5 })
        )
        for _, found in ipairs({ failure.targets, scene.client:explain(SHOP, { logs = 5 }) }) do
            local release = found[1]
            assert.same({ 1, "Release", "Failed", true, 3, "relation users exists\n" }, {
                #found,
                release.kind,
                release.status,
                release.final,
                release.exit_code,
                release.logs,
            })
            assert.matches("^Revision 2 is failed: .*pre%-upgrade", release.evidence[1].message)
        end
        assert.equal("Failed", scene.client:status(SHOP)[1].status)
        for _, format in ipairs({ "table", "json", "junit", "html" }) do
            assert.equal(1, run("wait --release shop -o " .. format).code)
        end
    end)

    it("is not excused by a policy that accepts its hook's cause", function()
        fail_upgrade()
        local policy = { { cause = "AppError", action = "accept" } }
        clients.assert_failure(
            "failed",
            "ReconcileFailed",
            scene.client:wait(SHOP, { policy = policy })
        )
    end)

    it("has Helm's own words once the failed hook has gone", function()
        fail_upgrade("hook-failed")
        cluster.plane:await_absence(objects.job(cluster.namespace, "migrate"))
        local _, failure = clients.assert_failure(
            "failed",
            "ReconcileFailed: Revision 2 is failed: .*pre%-upgrade",
            scene.client:wait(SHOP)
        )
        assert.matches("helm rollback shop 1 -n ", failure.targets[1].hint, 1, true)
    end)

    it("leaves manifests that were never applied, and -f says so", function()
        fail_upgrade()
        local piped = { stdin = helm.output(cluster, { "get", "manifest", "shop" }) }
        local WORDS = "InProgress.*The manifest has the image registry.example/web:2, but the live"
        for command, code in pairs({ ["wait --timeout 0"] = 3, status = 0, explain = 0 }) do
            local result = run(command .. " -f -", piped)
            assert.equal(code, result.code)
            assert.matches(WORDS, result.stdout)
        end
        assert.equal(0, run("wait -f - --accept NotApplied --stable-for 0", piped).code)
    end)

    it("that Helm gave up on is explained by its objects", function()
        local helm_run = upgrade({ web(1) }, "--wait", "--timeout", "2s")
        cluster.kubelet:waiting(next_pod("Deployment", "web"), "ImagePullBackOff")
        assert.equal(1, helm_run:wait().code)
        clients.assert_failure("failed", "^release/shop failed: ImagePull", scene.client:wait(SHOP))
    end)

    it("that is pending is awaited, and then its new objects are", function()
        install()
        local helm_run = upgrade({ web(2), migration() })
        local hook = cluster.kubelet:waiting(next_pod("Job", "migrate"), "ImagePullBackOff")
        local waiting = background.wait(cluster, SHOP)
        local pending = waiting:await_change({ kind = "Release", cause = "ImagePull" })
        assert.same({ "InProgress", "migrate" }, { pending.status, pending.root.name })

        cluster.kubelet:succeeded(hook)
        assert.equal(0, helm_run:wait().code)
        waiting:await_change({ name = "web", status = "InProgress" })
        cluster.kubelet:ready(next_pod("Deployment", "web"))
        assert.same({ "settings", "web" }, clients.names(assert(waiting:finish()).targets))
    end)

    it("that fails during the wait ends it", function()
        install()
        upgrade({ web(2), migration() })
        local hook = next_pod("Job", "migrate")
        local waiting = background.wait(cluster, SHOP)
        waiting:await_change({ kind = "Release", status = "InProgress" })
        cluster.kubelet:oom_killed(hook)
        clients.assert_failure("failed", "^release/shop failed: OOM", waiting:finish())
    end)

    it("that has failed is excused by no policy", function()
        fail_upgrade()
        local options = { policy = { { action = "accept" } } }
        clients.assert_failure("failed", "release/shop", scene.client:wait(SHOP, options))
    end)

    it("that is pending is not failed for the pods that it is to replace", function()
        assert.equal(0, upgrade({ web(1) }):wait().code)
        cluster.kubelet:waiting(next_pod("Deployment", "web"), "ImagePullBackOff")
        local hook = objects.pod(nil, "migrate", { spec = { restartPolicy = "Never" } })
        upgrade({ web(2), helm.hook(hook, "pre-upgrade") })
        cluster.kubelet:ready(process.eventually(function()
            return cluster.plane:get("Pod", cluster.namespace, "migrate")
        end))
        local options = { timeout = 1, policy = { { cause = "ImagePull", action = "fail" } } }
        clients.assert_failure("timeout", "pending%-upgrade", scene.client:wait(SHOP, options))
    end)

    for _, side in ipairs({ "--server-side=true", "--server-side=false" }) do
        it("does not repeat a Secret that Helm quotes, with " .. side, function()
            local chart = helm.chart({})
            local template = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
                .. "stringData: {password: {{ .Values.password }}, port: {{ .Values.port }} }\n"
            files.write(chart .. "/templates/secret.yaml", template)
            for code, values in ipairs({ "password=old,port=a", "port=1,password=" .. PASSWORD }) do
                local arguments = { "upgrade", "--install", "shop", chart, side, "--set", values }
                assert.equal(code - 1, keep(helm.spawn(cluster, arguments)):wait().code)
            end
            local _, message, why = scene.client:wait(SHOP)
            assert.equal("failed", why.code)
            assert.not_matches(PASSWORD, message .. json.encode(why), 1, true)
        end)
    end

    for _, side in ipairs({ "--server-side=true", "--server-side=false" }) do
        it("shows only the object, path and kind of a refusal, with " .. side, function()
            local chart = helm.chart({})
            files.write(chart .. "/templates/all.yaml", VALUED)
            local function set(values)
                local arguments = { "upgrade", "--install", "shop", chart, side, "--set", values }
                return keep(helm.spawn(cluster, arguments)):wait()
            end
            assert.equal(0, set("pw=old-" .. PASSWORD .. ",port=80").code)
            for _, case in ipairs({
                {
                    "new-%s,port=80",
                    PASSWORD,
                    "pod/app; spec: Forbidden; pod updates may not change",
                },
                {
                    "old-%s,port=987654",
                    "987654",
                    "service/app; spec.ports[0].port: Invalid value",
                },
            }) do
                assert.matches(case[2], set("pw=" .. case[1]:format(PASSWORD)).stderr, 1, true)
                for _, format in ipairs(require("kubestatus.render").FORMATS) do
                    local result = run("wait --release shop -o " .. format)
                    assert.equal(1, result.code)
                    assert.not_matches(case[2], result.stdout .. result.stderr, 1, true)
                end
                assert.matches(case[3], scene.client:status(SHOP)[1].message, 1, true)
            end
        end)
    end

    it("gives a hook's lines once, though the revision changes under it", function()
        local logs, lines = keep(log_server.start(cluster.plane)), {}
        install()
        upgrade({ web(2), migration() })
        local pod = next_pod("Job", "migrate")
        logs:write(pod, { "migrating" })
        cluster.kubelet:not_ready(pod)
        local waiting = background.wait(cluster, SHOP, {
            on_log = function(line)
                lines[#lines + 1] = line
            end,
        })
        waiting:await(function()
            return lines[1]
        end, "a line")
        logs:finish(pod)
        waiting:goes_on(0.2)
        cluster.kubelet:failed(pod)
        clients.assert_failure("failed", "migrate", waiting:finish())
        assert.same({ "migrating" }, lines)
    end)

    it("keeps a failure that keep_going has gone on from, over a new revision", function()
        local job = objects.job(nil, "seed", { spec = { backoffLimit = 0 } })
        assert.equal(0, upgrade({ web(1), job }):wait().code)
        cluster.kubelet:failed(next_pod("Job", "seed"))
        local waiting = background.wait(cluster, SHOP, { keep_going = true })
        waiting:await_change({ name = "seed", action = "fail" })
        waiting:goes_on(1)
        assert.equal(0, upgrade({ web(1) }):wait().code)
        waiting:goes_on(0.3)
        cluster.kubelet:ready(next_pod("Deployment", "web"))
        clients.assert_failure("failed", "job/seed", waiting:finish())
    end)

    it(
        "that was rolled back after a failure has failed, unless that is named or accepted",
        function()
            fail_upgrade()
            helm.output(cluster, { "rollback", "shop", "1" })
            local WORDS = "Revision 2 failed and was rolled back: revision 3 is a rollback to 1"
            local _, failure = clients.assert_failure("failed", WORDS, scene.client:wait(SHOP))
            for _, found in ipairs({
                failure.targets,
                scene.client:status(SHOP),
                (scene.client:explain(SHOP)),
            }) do
                assert.same({ "shop", "settings", "web" }, clients.names(found))
                assert.same(
                    { "Failed", "RolledBack", true },
                    { found[1].status, found[1].reason, found[1].final }
                )
            end
            for flags, code in pairs({
                [""] = 1,
                ["--accept ReconcileFailed"] = 1,
                ["--accept RolledBack"] = 0,
                ["--revision 3 --strict"] = 0,
                ["--revision 2"] = 1,
                ["--revision 1"] = 0,
                ["--revision 4 --timeout 0"] = 4,
            }) do
                assert.equal(code, run("wait --release shop " .. flags).code, flags)
            end
            local deployment = cluster.plane:get("Deployment", cluster.namespace, "web")
            cluster.kubelet:crash_looping(cluster.kubelet:pods(deployment)[1])
            scene.settled(deployment, { unavailableReplicas = 1 })
            assert.equal(3, run("wait --release shop --accept RolledBack --timeout 0").code)
        end
    )

    it("that is rolled back during the wait has failed, but later has only a warning", function()
        install()
        assert.equal(0, upgrade({ web(2) }):wait().code)
        local waiting = background.wait(cluster, SHOP)
        local named = background.wait(cluster, { release = "shop", revision = 3 })
        waiting:await_change({ name = "web", status = "InProgress" })
        named:await_change({ kind = "Release", status = "NotFound" })
        helm.output(cluster, { "rollback", "shop", "1" })
        local WORDS = "Revision 2 was rolled back: revision 3 is a rollback to 1"
        clients.assert_failure("failed", WORDS, waiting:finish())
        for _, pod in
            ipairs(cluster.kubelet:pods(cluster.plane:get("Deployment", cluster.namespace, "web")))
        do
            -- One that has no node is gone at once.
            local lingers = pod.metadata.deletionTimestamp and pod.spec.nodeName
            if lingers then cluster.kubelet:finish_deletion(pod) end
        end
        assert.same({ "settings", "web" }, clients.names(assert(named:finish()).targets))

        local targets = assert(scene.client:wait(SHOP)).targets
        assert.same({ { reason = "RolledBack", message = "Rollback to 1" } }, targets[1].warnings)
        assert.same(targets[1].warnings, scene.client:status(SHOP)[1].warnings)
        assert.equal(3, run("wait --release shop --strict --timeout 0").code)
    end)

    it("that was upgraded after a failure is done, but not as an earlier revision", function()
        fail_upgrade()
        assert.equal(0, upgrade({ web(1) }):wait().code)
        assert(scene.client:wait(SHOP))
        assert(scene.client:wait({ release = "shop", revision = 3 }))
        local first, policy =
            { release = "shop", revision = 1 }, { { reason = "Replaced", action = "accept" } }
        local WORDS = "Revision 1 has been replaced by revision 3"
        clients.assert_failure("failed", WORDS, scene.client:wait(first, { policy = policy }))
        assert.equal("Replaced", scene.client:status(first)[1].reason)
        assert.equal(4, run("explain --release shop --revision 4").code)
        assert.equal(2, run("wait deploy/web --revision 1").code)
    end)

    it("is in a report while it is failed, and only then is its record fetched", function()
        local report
        local function secrets_read(client)
            local lines = scene.requests(function()
                report = assert(client:report())
            end)
            return #lists.filter(lines, function(line)
                return line:find("^secrets owner=helm,status")
            end)
        end
        fail_upgrade()
        assert.equal(2, secrets_read(scene.client))
        local release = lists.filter(report.items, function(item)
            return item.kind == "Release"
        end)[1]
        assert.same(
            { "Failed", "AppError", "migrate" },
            { release.status, release.cause, release.root.name }
        )
        assert.not_matches(PASSWORD, json.encode(report), 1, true)
        local total = report.total

        local workloads =
            lists.words("deployments statefulsets daemonsets cronjobs jobs replicasets pods events")
        secrets_read(scene.client_with({ { resources = workloads, verbs = { "list" } } }))
        assert.same(
            { total = total - 1 },
            { total = report.total, refused = report.refused, missing = report.missing }
        )

        assert.equal(0, upgrade({ web(1) }):wait().code)
        assert.equal(1, secrets_read(scene.client))
        assert.equal(total - 1, report.total)
    end)

    it("that is absent, or was uninstalled, is not found", function()
        local function assert_absent()
            for line in ("wait --timeout 0,wait --must-exist,status,explain"):gmatch("[^,]+") do
                local result = run(line .. " --release shop")
                assert.equal(4, result.code)
                assert.matches("release/shop was not found in namespace", result.stderr)
            end
        end
        assert_absent()
        assert.equal(0, upgrade({}):wait().code)
        helm.output(cluster, { "uninstall", "shop", "--keep-history" })
        assert_absent()
    end)

    it("is awaited until it is installed", function()
        local waiting = background.wait(cluster, SHOP)
        waiting:await_change({ kind = "Release", status = "NotFound" })
        assert.equal(0, upgrade({}):wait().code)
        assert.same({ "settings" }, clients.names(assert(waiting:finish()).targets))
    end)

    it("needs the right to read Secrets, and says so", function()
        install()
        local client = scene.client_with({
            { resources = { "deployments" }, verbs = { "get", "list", "watch" } },
        })
        local WORDS = "^Helm keeps the release shop in Secrets: cannot list secrets"
        clients.assert_failure("forbidden", WORDS, client:wait(SHOP))
        clients.assert_failure("forbidden", WORDS, client:explain(SHOP))
    end)

    it("is read from a dump too #once", function()
        fail_upgrade()
        local dump =
            cluster.plane:kubectl({ "get", "all,secrets", "-n", cluster.namespace, "-ojson" })
        for command, code in pairs({ wait = 1, explain = 0 }) do
            local result = run(command .. " --release shop --from -", { stdin = dump.stdout })
            assert.equal(code, result.code, result.stderr)
            assert.matches("^release/shop Failed: AppError", result.stdout)
        end
    end)

    describe("whose record is damaged", function()
        local function gzip(text)
            return process.output({ "gzip", "-c", files.temp_file(text) })
        end
        local whole = json.encode({ info = { status = "deployed" }, config = { PASSWORD } })
        for problem, bytes in pairs({
            ["the gzip data is cut off"] = function()
                return gzip(whole):sub(1, -9)
            end,
            ["the gzip data is corrupt: incorrect header"] = function()
                return whole
            end,
            ["it is not JSON"] = function()
                return gzip(whole:sub(1, -2))
            end,
            ["larger than the limit"] = function()
                return gzip((" "):rep(33 * 1024 * 1024))
            end,
        }) do
            it("is refused: " .. problem, function()
                local labels = { owner = "helm", name = "shop", version = "1" }
                cluster.plane:create({
                    kind = "Secret",
                    metadata = { namespace = cluster.namespace, name = "record", labels = labels },
                    stringData = { release = (mime.b64(bytes())) },
                })
                local message = clients.assert_failure("input", problem, scene.client:wait(SHOP))
                assert.not_matches(PASSWORD, message, 1, true)
            end)
        end
    end)

    it("cannot be awaited to go, or be named with a selector's syntax", function()
        clients.assert_failure("input", "manifests", scene.client:wait(SHOP, { deleted = true }))
        clients.assert_failure("input", "not the name", scene.client:wait({ release = "a,b=c" }))
    end)
end)

describe("a rollback in a dump", function()
    local ROLLBACK = { status = "deployed", description = "Rollback to 1" }
    local OWN_WORDS = { status = "deployed", description = PASSWORD, rollback_revision = 1 }
    for name, case in pairs({
        ["with its own description"] = { { status = "failed" }, OWN_WORDS, "Failed" },
        ["after a revision that hung"] = { { status = "pending-upgrade" }, ROLLBACK, "Failed" },
        ["after a failure that is marked superseded"] = {
            { status = "superseded", description = 'Upgrade "shop" failed: timed out' },
            ROLLBACK,
            "Failed",
        },
        ["after a good revision"] = { { status = "superseded" }, OWN_WORDS, "Current" },
        ["that is under way"] = {
            { status = "failed" },
            objects.merge(ROLLBACK, { status = "pending-rollback" }),
            "InProgress",
        },
    }) do
        it(name .. " is " .. case[3], function()
            local text = json.encode({ helm.record("a", 2, case[1]), helm.record("a", 3, case[2]) })
            local verdicts = assert(require("kubestatus").snapshot({ text = text }):status(SHOP))
            assert.equal(case[3], verdicts[1].status)
            assert.not_matches(PASSWORD, json.encode(verdicts), 1, true)
        end)
    end
end)
