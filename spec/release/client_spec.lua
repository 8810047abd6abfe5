local contract = require("spec.release.contract")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scene = require("spec.release.scene")

local ABSENT, fails, holds, named = contract.ABSENT, contract.fails, contract.holds, contract.named
local keep = keeper()

live.describe("a released client", function(cluster)
    local client
    before_each(function()
        client = keep(scene.connect(cluster))
    end)

    ---Runs the cache until `is_enough` or the spec's patience ends it.
    local function run_until(cache, is_enough)
        holds(
            true,
            cache:run({
                timeout = process.PATIENCE,
                abort = function()
                    if is_enough() then cache:stop() end
                end,
            })
        )
    end

    local function filled(cache)
        run_until(cache, function()
            return cache:version()
        end)
        return cache
    end

    it("and its cache have the read methods", function()
        local _, pod = scene.oom_job(cluster, "x")
        cluster.plane:create(
            objects.deployment(cluster.namespace, "web", { spec = { replicas = 0 } })
        )
        local name, here = pod.metadata.name, { namespace = cluster.namespace }
        local oom = { name = "x", status = "Failed", cause = "OOM", pod = name, exit_code = 137 }
        for _, source in ipairs({ client, filled(client:cache(here)) }) do
            holds({ kind = "Job", spec = { backoffLimit = 0 } }, source:get("job/x", here))
            holds({ { metadata = { name = "x" } } }, source:list("jobs", { selector = "app=x" }))
            holds(
                { { name = name, cause = "OOM", labels = { app = "x" } } },
                source:pods({ labels = true })
            )
            holds({}, source:pods({ field_selector = "status.phase=Running" }))
            holds(1, source:each_pod(here, scene.always))
            holds({ total = 1, by_cause = { OOM = 1 } }, source:tally())
            holds({ status = "Failed", final = true }, source:status("job/x"))
            holds(oom, source:explain("job/x"))
            holds(
                contract.including({ { type = "Failed", reason = "OOMKilled" } }),
                source:task_conditions("job/x")
            )
            holds({ service_count = 1, services = named("web") }, source:rollup())
            holds(
                { format_version = 1, items = { oom } },
                source:report(nil, { kinds = { "jobs" } })
            )
            fails({ code = "not_found", absent = "object" }, source:get("job/absent"))
        end
    end)

    it("reads across namespaces", function()
        scene.pod(cluster, "x", { labels = { of = cluster.namespace } })
        local elsewhere = keep(scene.connect(cluster, { namespace = "default" }))
        local selector = "of=" .. cluster.namespace
        holds({}, elsewhere:pods({ selector = selector }))
        holds(named("x"), elsewhere:pods({ selector = selector, all_namespaces = true }))
    end)

    it("has a cache that takes kinds and max_age, and whose version grows", function()
        local cache = client:cache(nil, { kinds = { "pods" }, max_age = "1h" })
        fails({ code = "stale" }, cache:version())
        fails({ code = "stale" }, cache:pods())
        local first = holds(contract.NUMBER, filled(cache):version())
        fails({ code = "input" }, cache:list("jobs"))
        scene.pod(cluster, "x")
        run_until(cache, function()
            return (cache:pods() or {})[1]
        end)
        assert.is_true(cache:version() > first)
        holds(true, cache:run({ timeout = "10ms" }))
        fails({ code = "aborted" }, cache:run({ abort = scene.always }))
    end)

    it("reads logs, alone or for a diagnosis", function()
        local _, pod = scene.oom_job(cluster, "x", keep(log_server.start(cluster.plane)))
        local name = pod.metadata.name
        holds("one\ntwo\n", client:logs(name))
        holds(
            "two\n",
            client:logs(
                "pod/" .. name,
                { namespace = cluster.namespace, container = "main", tail = 1 }
            )
        )
        holds("earlier\n", client:logs(pod, { previous = true }))
        fails({ code = "not_found" }, client:logs(name, { namespace = "default" }))
        fails({ http_status = 400 }, client:logs(name, { container = "other" }))
        holds({ logs = "two\n", logs_error = ABSENT }, client:explain("job/x", { logs = 1 }))
        fails({ targets = { { logs = "two\n" } } }, client:wait("job/x", { logs = 1 }))

        local reads = { verbs = { "get", "list" }, resources = { "jobs", "pods" } }
        cluster.plane:grant("alice", cluster.namespace, { reads })
        local alice = keep(scene.connect(cluster, { token = cluster.plane.tokens.alice }))
        local missing = contract.including({ "Event" })
        holds(
            { logs = ABSENT, logs_error = contract.TEXT, missing = missing },
            alice:explain("job/x", { logs = 1 })
        )
        holds(
            { refused = contract.including({ "Deployment" }), items = named("x") },
            alice:report()
        )
        fails(
            { code = "forbidden", http_status = 403, reason = "Forbidden" },
            alice:get("deploy/x")
        )
    end)

    it("patches a status, with ks.null and ks.array", function()
        local crd = objects.crd("Release")
        cluster.plane:install_crd(crd)
        local created = cluster.plane:create(objects.custom(crd, cluster.namespace, "x"))
        local options =
            { namespace = cluster.namespace, resource_version = created.metadata.resourceVersion }
        holds(
            { status = { a = 1, b = "x" } },
            client:patch_status("release/x", { a = 1, b = "x" }, options)
        )
        fails(
            { code = "conflict", http_status = 409 },
            client:patch_status("release/x", { a = 2 }, options)
        )
        holds(
            { status = { a = ABSENT, b = "x" } },
            client:patch_status("release/x", { a = ks.null, list = ks.array() })
        )
        assert.matches(
            '"list":[]',
            cluster.plane:request("GET", cluster.plane:path(created)).body,
            1,
            true
        )
    end)

    it("makes any other request", function()
        local pod = scene.pod(cluster, "x")
        local path = cluster.plane:path(pod)
        holds("ok", client:request({ path = "/livez" }))
        assert.matches(
            "\nkind: Pod\n",
            client:request({ path = path, accept = "application/yaml" })
        )
        local labelled = { metadata = { labels = { a = "b" } } }
        holds(
            labelled,
            client:request({
                method = "PATCH",
                path = path,
                query = { dryRun = "All" },
                body = labelled,
            })
        )
        holds({ metadata = { labels = { a = ABSENT } } }, client:request({ path = path }))
        holds(
            labelled,
            client:request({
                method = "PATCH",
                path = path,
                content_type = "application/json-patch+json",
                body = '[{"op":"add","path":"/metadata/labels/a","value":"b"}]',
            })
        )
    end)

    it("watches summaries of pods, and other kinds whole", function()
        local pod, seen = scene.pod(cluster, "x"), {}
        holds(
            true,
            client:watch("pods", { selector = "app=x" }, function(change, summary)
                seen[change] = summary
                if change == "ADDED" then cluster.kubelet:succeeded(pod) end
                if change == "MODIFIED" and cluster.plane:get(pod) then
                    cluster.plane:delete(pod)
                end
                return change ~= "DELETED"
            end, { timeout = process.PATIENCE })
        )
        holds({
            ADDED = { name = "x", status = "InProgress" },
            MODIFIED = { phase = "Succeeded" },
            DELETED = { name = "x" },
        }, seen)

        local first = cluster.plane:create(objects.cronjob(cluster.namespace, "a"))
        cluster.plane:create(objects.cronjob(cluster.namespace, "b"))
        local query = { resource_version = first.metadata.resourceVersion }
        holds(
            true,
            client:watch("cronjobs", query, function(change, object)
                seen = { change, object }
                return false
            end)
        )
        holds({ "ADDED", { kind = "CronJob", metadata = { name = "b" } } }, seen)
        fails({ code = "timeout" }, client:watch("pods", nil, scene.always, { timeout = "50ms" }))
        fails(
            { code = "aborted" },
            client:watch("pods", nil, scene.always, { abort = scene.always })
        )
    end)

    it("tells an absent object from an absent kind", function()
        fails(
            { code = "not_found", absent = "object", http_status = 404, reason = "NotFound" },
            client:get("job/x")
        )
        fails({ code = "not_found", absent = "kind" }, client:get("nosuchkind/x"))
        fails({ code = "input" }, client:pods({ field_selector = "no.such=field" }))
    end)

    it("aborts its calls when it is closed", function()
        fails(
            { code = "aborted" },
            client:wait("job/x", {
                on_change = function()
                    client:close()
                end,
            })
        )
    end)

    if _VERSION == "Lua 5.4" then
        it("is closed by <close>", function()
            assert(load("local client <close> = ..."))(client)
            fails({ code = "aborted" }, client:pods())
        end)
    end
end)
