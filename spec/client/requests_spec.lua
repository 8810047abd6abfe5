local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local clock = require("kubestatus.util.clock")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local relay = require("spec.support.relay")

local assert_failure = clients.assert_failure

live.describe("a client #smoke", function(cluster)
    local keep = keeper()
    local client, plane, namespace

    before_each(function()
        client, plane, namespace =
            keep(clients.of_cluster(cluster)), cluster.plane, cluster.namespace
    end)

    it("gets and lists whole objects, as the server has them", function()
        local created = plane:create(objects.cronjob(namespace, "nightly"))
        assert.same(created, client:get("cj/nightly"))
        assert.same({ created }, client:list("CronJob"))
        assert.same({}, client:list("cronjobs", { namespace = "absent" }))
        assert.equal(namespace, client:get({ kind = "ns", name = namespace }).metadata.name)
    end)

    it("escapes names, and refuses those that escaping cannot make safe", function()
        local name = "a:b c?d#e"
        plane:create({ kind = "Role", metadata = { namespace = namespace, name = name } })
        assert.equal(name, assert(client:get("role/" .. name)).metadata.name)
        for _, bad in ipairs({ "", ".", "..", "p/status", "p%2Fstatus", "p\r\n" }) do
            assert_failure("input", "not a valid name", client:get({ kind = "pod", name = bad }))
            assert_failure("input", "not a valid namespace", client:pods({ namespace = bad }))
        end
    end)

    it("never has a selector dropped", function()
        plane:create(objects.pod(namespace, "web"))
        for _, selector in ipairs({ "app=a;b", "app=%zz", "app=a&labelSelector=" }) do
            assert_failure("input", "HTTP 400", client:pods({ selector = selector }))
        end
        assert_failure("input", "not supported", client:pods({ field_selector = "metadata.uid=x" }))
        assert.equal(1, #client:pods({ selector = "app in (web, db),!other" }))
    end)

    it("makes any other request", function()
        local path = "/api/v1/namespaces/" .. namespace .. "/configmaps"
        local body = { metadata = { name = "c" }, data = { a = "1", b = "2" } }
        local post = { method = "post", path = path, body = body }
        assert.same(body.data, assert(client:request(post)).data)
        assert_failure("conflict", "^cannot POST /api/v1/.*already exists", client:request(post))

        local patch = { method = "PATCH", path = path .. "/c", body = { data = { a = ks.null } } }
        assert.same({ b = "2" }, assert(client:request(patch)).data)
        patch.body, patch.content_type =
            '[{"op":"remove","path":"/data"}]', "application/json-patch+json"
        assert.is_nil(assert(client:request(patch)).data)

        local query = { fieldSelector = "metadata.name=c", limit = 5.0, watch = false }
        assert.equal(
            1,
            #assert(client:request({ path = path .. "?pretty=1", query = query })).items
        )
        assert.equal(
            "Success",
            assert(client:request({ method = "DELETE", path = path .. "/c" })).status
        )
        assert.equal("ok", client:request({ path = "/livez" }))
        assert.equal("", client:request({ method = "HEAD", path = "/livez" }))
    end)

    it("refuses a request that could reach somewhere else", function()
        local paths = { "", "api", "@other/", "/api/../x", "/a b", "/a\r\nX: y", "/a#b" }
        for _, path in ipairs(paths) do
            assert_failure("input", "not a valid path", client:request({ path = path }))
        end
        assert_failure("input", "method", client:request({ path = "/", method = "GET /x" }))
        assert_failure("input", "control", client:request({ path = "/", accept = "a\r\nX: y" }))
        assert_failure("input", "JSON", client:request({ path = "/", body = { print } }))
        assert_failure(
            "api",
            "HTTP 400",
            client:request({ path = "/api/v1/pods", query = { limit = 1e300 } })
        )
    end)

    it("patches a status strictly, and on a condition", function()
        local fields = { type = "object", properties = { ready = { type = "integer" } } }
        local schema = { type = "object", properties = { spec = fields, status = fields } }
        local crd = objects.crd("Gauge", { group = "client.example.com", schema = schema })
        local bare = objects.crd("Dial", { group = "client.example.com", status = false })
        for _, definition in ipairs({ crd, bare }) do
            plane:install_crd(definition)
            plane:create(objects.custom(definition, namespace, "one"))
        end
        local stale =
            { resource_version = plane:get("Gauge", namespace, "one").metadata.resourceVersion }
        assert.same(
            { ready = 1 },
            assert(client:patch_status("gauge/one", { ready = 1 }, stale)).status
        )
        assert_failure("conflict", "again", client:patch_status("gauge/one", { ready = 2 }, stale))
        assert_failure("api", "unknown field", client:patch_status("gauge/one", { redy = 2 }))
        assert_failure(
            "api",
            "no status subresource",
            client:patch_status("dial/one", { ready = 2 })
        )
    end)

    it("patches no status of a namesake, with no more than the right to patch", function()
        local crd = objects.crd("Meter", { group = "client.example.com" })
        plane:install_crd(crd)
        plane:grant("carol", namespace, { { verbs = { "patch" }, resources = { "*/status" } } })
        local carol = keep(clients.of_cluster(cluster, { token = plane.tokens.carol }))
        local status = { conditions = { { type = "Seen", status = "True" } } }
        for _, manifest in ipairs({
            objects.custom(crd, namespace, "m"),
            objects.pod(namespace, "p"),
        }) do
            local first = plane:create(manifest)
            plane:patch(first, { metadata = { labels = { changed = "since" } } })
            assert.equal(
                "Seen",
                assert(carol:patch_status(first, status)).status.conditions[1].type
            )
            local stale = { resource_version = first.metadata.resourceVersion }
            assert_failure("conflict", "again", carol:patch_status(first, status, stale))
            plane:delete(first)
            plane:await_absence(first)
            assert_failure("not_found", "not found", carol:patch_status(first, status))
            local second = plane:create(manifest)
            assert_failure("not_found", "with uid", carol:patch_status(first, status))
            assert_failure("not_found", "with uid", carol:patch_status(first, status, stale))
            assert.same(second, plane:get(second))
        end
    end)

    it("sleeps through its host's runtime, until it is closed", function()
        local turns, sleeper = 0, nil
        sleeper = keep(clients.of_cluster(cluster, {
            runtime = function()
                turns = turns + 1
                if turns == 3 then sleeper:close() end
            end,
        }))
        assert_failure("aborted", "closed", sleeper:sleep("1h"))
        local started = clock.now()
        assert.is_true(client:sleep("20ms"))
        assert.is_true(clock.now() - started >= 0.02)
    end)

    it("reads logs as bytes", function()
        local pod = plane:create(objects.pod(namespace, "talker"))
        assert.equal("", client:logs("talker"))
        keep(log_server.start(plane)):set(pod, "one\n\0\255two\n")
        assert.equal("\0\255two\n", client:logs("talker", { tail = 1 }))
        assert_failure("api", "previous terminated", client:logs("talker", { previous = true }))
    end)

    it("leaves no descriptor to a program that its host runs", function()
        local script = files.temp_file([[
            local function inherited() return io.popen("ls /proc/self/fd"):read("*a") end
            local before, client = inherited(), assert(require("kubestatus").connect())
            assert(client:pods())
            io.write(before == inherited() and "same" or inherited())]])
        local options = { script = script, kubeconfig = plane.kubeconfig }
        assert.equal("same", cli.run({}, options).stdout)
    end)

    it("reuses its connection, outlives its loss, and refuses calls once closed", function()
        local link = keep(relay.start(plane.server))
        local relayed = keep(clients.of_cluster(cluster, { server = link.url }))
        assert(
            relayed:pods() and relayed:tally() and not relayed:get("job/none") and relayed:pods()
        )
        assert.equal(1, link:connections())
        link:drop()
        assert.same({}, relayed:pods())
        relayed:close()
        assert_failure("aborted", "closed", relayed:pods())
    end)
end)

live.describe("a selector that the server rejects", function(cluster)
    local keep = keeper()

    it("is bad input, wherever it is sent", function()
        local client, query = keep(clients.of_cluster(cluster)), { selector = "a=(b" }
        local _, failure = assert_failure("input", "HTTP 400", client:list("jobs", query))
        assert.equal(400, failure.http_status)
        assert_failure("input", "HTTP 400", client:wait_pods(query))
        assert_failure("input", "HTTP 400", client:watch("pods", { field_selector = "a=b" }, error))
    end)
end)

live.describe("a long message from the server", function(cluster)
    local keep = keeper()

    it("loses its middle, and keeps the reason at its end", function()
        local container = { args = { ("é"):rep(2000) } }
        cluster.plane:create(
            objects.deployment(cluster.namespace, "web", { container = container })
        )
        local client = keep(clients.of_cluster(cluster))
        local _, message = client:patch_status("deploy/web", { foo = 1 })
        assert.matches(' %.%.%. .*unknown field "status.foo"', message)
        assert.is_true(#message < 1000)
    end)
end)
