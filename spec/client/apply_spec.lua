local clients = require("spec.support.clients")
local expect = require("spec.support.expect")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local mime = require("mime")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local webhook = require("spec.support.webhook")

local assert_failure = clients.assert_failure

local function settings(name, data)
    return { apiVersion = "v1", kind = "ConfigMap", metadata = { name = name }, data = data }
end

local function secret(fields)
    return objects.merge({ apiVersion = "v1", kind = "Secret", metadata = { name = "db" } }, fields)
end

local SAVED = [[
# Source: shop/settings.yaml
---
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {greeting: hello}
--- # nothing here
# nor here
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: b
  namespace:
---
]]

live.describe("apply", function(cluster)
    local keep = keeper()
    local client, plane, namespace

    before_each(function()
        client, plane, namespace =
            keep(clients.of_cluster(cluster)), cluster.plane, cluster.namespace
    end)

    local function stored(kind, name)
        return plane:get(kind, namespace, name)
    end

    ---Definitions are cluster-wide, so each spec has a group of its own.
    local function new_crd(kind, options)
        return objects.crd(kind, objects.merge({ group = namespace .. ".example.com" }, options))
    end

    local a, b = settings("a", { greeting = "hello" }), settings("b")
    local bare = { { metadata = a.metadata, data = a.data }, { metadata = b.metadata } }
    for form, given in pairs({
        ["a list of tables #smoke"] = { a, b },
        ["a List"] = { apiVersion = "v1", kind = "List", items = { a, b } },
        ["a list whose items have no kind"] = {
            apiVersion = "v1",
            kind = "ConfigMapList",
            items = bare,
        },
        ["JSON documents"] = json.encode(a) .. "\n" .. json.encode(b),
        ["YAML documents #smoke"] = SAVED,
        ["YAML as Notepad saves it"] = "\239\187\191" .. SAVED:gsub("\n", "\r\n"),
        ["YAML as PowerShell saves it"] = "\255\254" .. SAVED:gsub("\n", "\r\n"):gsub(".", "%0\0"),
    }) do
        it("takes " .. form, function()
            local applied = assert(client:apply(given))
            assert.same({ "a", "b" }, clients.names(applied))
            assert.same(a.data, stored("ConfigMap", "a").data)
            assert.equal(stored("ConfigMap", "b").metadata.uid, applied[2].uid)
        end)
    end

    it("stores what kubectl would", function()
        local crd = new_crd("Sample")
        plane:install_crd(crd)
        local yaml = [[
apiVersion: %s/v1
kind: Sample
metadata: {name: %s}
base: &base {a: 1, b: 2}
spec:
  scalars: [0644, 0o17, 0x1f, 1_000, +1, .5, 1e3, 1.0, 1.5e-3, 9007199254740993, 089, 1:30]
  words: [yes, No, on, OFF, y, ~, "yes", '0644', 2001-12-14, !!str 1, 1.2.3, 12e45678, ""]
  merged: {<<: *base, b: 3}
  empty: [{}, [], null]
  text: "\U0001F600 \t \e / \" é"
  block: |
    one
    two
]]
        local text = '{"apiVersion": "%s/v1", "kind": "Sample", "metadata": {"name": "%s"},'
            .. '"spec": {"a": "\\ud83d\\ude00 \\/", "b": 1E3, "c": 1, "c": 2}}'
        local function spec_of(name)
            local body = plane:request("GET", plane:path(objects.custom(crd, namespace, name))).body
            return assert(body:match('.*("spec":.*)'))
        end
        for index, form in ipairs({ yaml, text }) do
            local arguments = { "apply", "--server-side", "-n", namespace, "-f", "-" }
            local theirs = form:format(crd.spec.group, "theirs" .. index)
            local ran = plane:kubectl(arguments, { stdin = theirs })
            assert.equal(0, ran.code, ran.stderr)
            assert(client:apply(form:format(crd.spec.group, "ours" .. index)))
            assert.equal(spec_of("theirs" .. index), spec_of("ours" .. index))
        end
    end)

    it("prefers the manifest's namespace to the option's, and that to the client's", function()
        local other = plane:namespace()
        local own = objects.merge(settings("own"), { metadata = { namespace = namespace } })
        local applied = assert(client:apply({ own, settings("bare") }, { namespace = other }))
        assert.same({ namespace, other }, { applied[1].namespace, applied[2].namespace })
    end)

    it("sends namespaces and definitions first, and awaits a new kind #smoke", function()
        local crd, name = new_crd("Widget"), namespace .. "-new"
        local space = { apiVersion = "v1", kind = "Namespace", metadata = { name = name } }
        local given = { objects.custom(crd, nil, "w"), settings("c"), crd, space }
        local applied = assert(client:apply(given, { namespace = name }))
        assert.same({ crd.metadata.name, name, "w", "c" }, clients.names(applied))
        assert.is_nil(applied[1].namespace)
        assert.equal(applied[3].uid, plane:get(objects.custom(crd, name, "w")).metadata.uid)
    end)

    it("takes a resource with a version or a field that its definition has just gained", function()
        local spec = { type = "object", properties = { a = { type = "integer" } } }
        local crd =
            new_crd("Grower", { schema = { type = "object", properties = { spec = spec } } })
        local resource = objects.custom(crd, nil, "g", { spec = { a = 1 } })
        assert(client:apply({ crd, resource }))
        for round = 1, 10 do
            spec.properties["f" .. round], resource.spec["f" .. round] = { type = "integer" }, round
            assert(client:apply({ crd, resource }))
        end
        crd.spec.versions[2] = objects.merge(crd.spec.versions[1], { name = "v2", storage = false })
        resource.apiVersion = crd.spec.group .. "/v2"
        assert.equal(resource.apiVersion, assert(client:apply({ crd, resource }))[2].api_version)
    end)

    it("says why a definition is not established", function()
        plane:install_crd(new_crd("Twin"))
        local clash = new_crd("Twin", { plural = "others" })
        local given = { clash, objects.custom(clash, nil, "t") }
        assert_failure("failed", "already in use.*applied before that: custom", client:apply(given))
    end)

    it("sends nothing unless all can be read, and is of a known kind", function()
        local crd = new_crd("Unsent")
        local unserved =
            objects.merge(objects.custom(crd, nil, "u"), { apiVersion = crd.spec.group .. "/v2" })
        local generated = { apiVersion = "v1", kind = "Secret", metadata = { generateName = "x-" } }
        for pattern, bad in pairs({
            ["manifest 3: .*and an apiVersion"] = { kind = "Pod", metadata = { name = "p" } },
            ["manifest 3: the Secret has no metadata.name; only create"] = generated,
            ["metadata.name must be a string"] = settings(12),
            ["not a valid name"] = settings("a/b"),
            ["must be written ConfigMap"] = objects.merge(b, { kind = "configmap" }),
            ["v2, which the definition .* does not serve"] = unserved,
        }) do
            local _, failure = assert_failure("input", pattern, client:apply({ a, crd, bad }))
            assert.same({}, failure.applied)
        end
        local unknown = objects.merge(b, { kind = "Nothing" })
        assert_failure("not_found", "no kind Nothing.*nothing had", client:apply({ a, unknown }))
        expect.refusal("YAML at line 18", client:apply(SAVED .. "a: b\n\tc: d\n"))
        expect.refusal("JSON at byte", client:apply(json.encode(a) .. '{"spec":{"a":{"b" 1}}}'))
        expect.refusal("cut off", client:apply(json.encode(a) .. '{"kind":'))
        expect.refusal("give a manifest", client:apply("shop.yaml"))
        expect.refusal("is empty", client:apply("# nothing\n"))
        expect.refusal("no manifest", client:apply({}))
        assert.is_nil(stored("ConfigMap", "a"))
        assert.is_nil(plane:get(crd))
    end)

    it("gives a wait nothing to pass on from before", function()
        local web = objects.deployment(nil, "web")
        local first = assert(client:apply(web))
        cluster.kubelet:ready(cluster.kubelet:await_pod(stored("Deployment", "web")))
        assert(client:wait(first, { stable_for = 0, timeout = process.PATIENCE }))
        web.spec.template.spec.containers[1].env = { { name = "A", value = "b" } }
        local second = assert(client:apply(web))
        assert.same(
            { first[1].uid, 1, 2 },
            { second[1].uid, first[1].generation, second[1].generation }
        )
        assert_failure("timeout", "deployment/web", client:wait(second, { timeout = "500ms" }))
    end)

    it("gives a wait the image that a webhook has chosen", function()
        keep(webhook.start(cluster, "deployments", function()
            local path = "/spec/template/spec/containers/0/image"
            return {
                allowed = true,
                patch = { { op = "replace", path = path, value = "mirror/a:2" } },
            }
        end))
        local web = objects.deployment(nil, "web", { spec = { replicas = 0 } })
        local applied = process.eventually(function()
            local targets = assert(client:apply(web, { force = true }))
            local image = stored("Deployment", "web").spec.template.spec.containers[1].image
            return image == "mirror/a:2" and targets
        end)
        assert(client:wait(applied, { timeout = process.PATIENCE }))
    end)

    it("names every other manager and its fields, and what it had applied #smoke", function()
        local many, ours = {}, { last = "ours" }
        for index = 1, 60 do
            many[("key-%02d"):format(index)], ours[("key-%02d"):format(index)] = "theirs", "ours"
        end
        assert(client:apply(settings("c", many), { field_manager = "first" }))
        assert(client:apply(settings("c", { last = "theirs" }), { field_manager = "second" }))
        local given = { a, settings("c", ours), b }
        local message, failure =
            assert_failure("conflict", '"first": .data.key%-%d+, .data', client:apply(given))
        assert.matches('and more; conflicts with "second": .data.last %(HTTP 409%)', message)
        assert.matches("force = true; applied before that: configmap/a$", message)
        assert.same({ "a" }, clients.names(failure.applied))
        assert.is_nil(stored("ConfigMap", "b"))
        assert(client:apply(given, { force = true }))
        assert.same(ours, stored("ConfigMap", "c").data)
    end)

    it("removes a field that it no longer gives, and refuses one that the kind lacks", function()
        assert(client:apply(settings("c", { a = "1", b = "2" })))
        assert(client:apply(settings("c", { a = "1", b = ks.null })))
        assert(client:apply(settings("c", { a = "1" })))
        assert.same({ a = "1" }, stored("ConfigMap", "c").data)
        local mistyped = objects.merge(b, { dat = { a = "1" } })
        assert_failure("api", "%.dat: field not declared.*correct the", client:apply(mistyped))
    end)

    it("takes an object that was read, unless that has changed or gone", function()
        assert(client:apply(a))
        local read = assert(client:get("configmap/a"))
        read.data.greeting = "again"
        assert(client:apply(read))
        assert.equal("again", stored("ConfigMap", "a").data.greeting)
        assert.is_table(read.metadata.managedFields)
        assert_failure("conflict", "remove the manifest's resourceVersion", client:apply(read))
        plane:delete(read)
        assert_failure("conflict", "remove its uid", client:apply(read))
    end)

    it("blames neither the server nor a Role for what is wrong with a manifest", function()
        local plain = secret({ data = { password = "not base64" } })
        assert_failure("api", "correct the manifest", client:apply(plain))
        local job = objects.job(nil, "x")
        job.spec.template.spec.volumes = {}
        assert_failure("api", "an empty list is ks.array", client:apply(job))
        local saved = objects.merge(a, { metadata = { resourceVersion = "1" } })
        assert_failure("api", "remove the manifest's resourceVersion", client:create(saved))
        local ending = { name = namespace .. "-ending", finalizers = { "example.com/hold" } }
        assert(client:create({ apiVersion = "v1", kind = "Namespace", metadata = ending }))
        assert(client:delete("namespace/" .. ending.name))
        assert_failure("forbidden", "has gone", client:apply(a, { namespace = ending.name }))
    end)

    it("shows no value of a Secret", function()
        for _, fields in ipairs({
            { stringData = { pin = 31415926 } },
            { stringData = { pin = { "31415926" } } },
            { data = "31415926" },
        }) do
            local message =
                assert_failure("input", "must be a map of strings", client:apply(secret(fields)))
            assert.not_matches("31415926", message)
        end
        keep(webhook.start(cluster, "secrets", function(object)
            local parts, data = {}, object.data
            for index, key in ipairs({ "given", "lines", "plain", "short" }) do
                local value = require("mime").unb64(data[key])
                parts[index] = ("%s %s %q"):format(key, data[key], value):gsub("\\\n", "\\n")
            end
            return { allowed = false, status = { message = table.concat(parts, ", ") } }
        end))
        local given = secret({
            data = { given = mime.b64("encoded-by-the-user") },
            stringData = { lines = 'first "line"\nsecond', plain = "written-plainly", short = "n" },
        })
        local expected = 'given X "X", lines X "X", plain X "X", short X "X" (HTTP 400)'
        process.eventually(function()
            return not client:apply(given)
        end)
        for _, send in ipairs({ client.apply, client.create }) do
            local message = assert_failure("api", "denied the request", send(client, given))
            assert.matches(expected:gsub("X", "[redacted]"), message, 1, true)
        end
    end)
end)

describe("apply, on a mock,", function()
    local keep = keeper()

    it("says what it had applied when the connection breaks", function()
        local answer = objects.merge(settings("a"), { metadata = { uid = "1" } })
        local headers = { ["Content-Type"] = "application/json" }
        local mock = keep(mock_server.start({ { body = answer, headers = headers }, { raw = "" } }))
        local client = keep(clients.of_mock(mock))
        local given = { settings("a"), settings("b") }
        local _, failure =
            assert_failure("transport", "before that: configmap/a$", client:apply(given))
        assert.same(
            { { kind = "ConfigMap", api_version = "v1", name = "a", uid = "1" } },
            failure.applied
        )
    end)

    it("refuses nesting without end, and raises on misuse", function()
        local client = keep(clients.of_mock(keep(mock_server.start({}))))
        expect.refusal("deeper", client:apply(('{"a":'):rep(2000) .. "1" .. ("}"):rep(2000)))
        assert.error_matches(function()
            client:apply(settings("a"), { prune = true })
        end, "unknown option prune")
        assert.error_matches(function()
            client:apply()
        end, "the manifests must be")
    end)
end)
