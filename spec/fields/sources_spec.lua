-- The option `fields` and `source:each`, on every source.
local background = require("spec.support.background")
local captures = require("spec.support.captures")
local clients = require("spec.support.clients")
local expect = require("spec.support.expect")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local protobuf = require("spec.support.protobuf")
local spelling = require("spec.support.spelling")

local POD_FIELDS = { ip = ".status.podIP", images = ".spec.containers[*].image" }
local IMAGES = { "registry.example/app:1" }

---What a method that streams has passed to its callback, which comes after the other arguments.
local function visited(source, method, ...)
    local arguments, items = { ... }, {}
    table.insert(arguments, function(item)
        table.insert(items, item)
    end)
    local count, message, failure = source[method](source, arguments[1], arguments[2], arguments[3])
    if not count then return nil, message, failure end
    assert.equal(#items, count)
    return items
end

local function fields_by_name(items)
    local found = {}
    for _, item in ipairs(items) do
        assert.is_nil(found[item.name])
        found[item.name] = item.fields
    end
    return found
end

describe("fields in a dump", function()
    local function pod(namespace, name, ip, version)
        local object = objects.pod(namespace, name, { metadata = { resourceVersion = version } })
        return objects.merge(object, { status = { phase = "Running", podIP = ip } })
    end
    local function widget(group, name, size)
        local crd = objects.crd("Widget", { group = group })
        return objects.custom(crd, "prod", name, { spec = { size = size } })
    end
    local ITEMS = {
        pod("prod", "a", "10.0.0.1", "5"),
        objects.deployment("prod", "web", { spec = { replicas = 3 } }),
        widget("example.com", "w", 1),
        widget("other.io", "o", 2),
        { apiVersion = "v1", kind = "Node", metadata = { name = "n" }, spec = { podCIDR = "c" } },
        pod("test", "b"),
    }
    local LIST = { apiVersion = "v1", kind = "List", items = ITEMS }
    local PODS = { a = { ip = "10.0.0.1", images = IMAGES }, b = { images = IMAGES } }

    local function folder_of(extra)
        local contents = { ["0.json"] = extra and json.encode(extra) }
        for index, item in ipairs(ITEMS) do
            contents[index .. ".json"] = json.encode(item)
        end
        return files.temp_dir(contents)
    end

    for form, options_of in pairs({
        ["that is kept"] = function()
            return { text = json.encode(LIST) }
        end,
        ["that streams"] = function()
            return { path = files.temp_file(json.encode(LIST)), stream = true }
        end,
        ["of YAML"] = function()
            return { text = spelling.yaml(LIST), stream = true }
        end,
        ["in a folder"] = function()
            return { path = folder_of(), stream = true }
        end,
        ["in a folder with an older copy"] = function()
            return { path = folder_of(pod("prod", "a", "10.9.9.9", "4")), stream = true }
        end,
    }) do
        describe(form, function()
            local dump
            setup(function()
                dump = assert(ks.snapshot(options_of()))
            end)

            local function sizes(kind, query)
                query = objects.merge({ fields = { size = ".spec.size" } }, query)
                return visited(dump, "each", kind, query)
            end

            it("come with pods", function()
                local query = { fields = POD_FIELDS }
                assert.same(PODS, fields_by_name(assert(dump:pods(query))))
                assert.same(PODS, fields_by_name(assert(visited(dump, "each_pod", query))))
                assert.same(PODS, fields_by_name(assert(visited(dump, "each", "po", query))))
            end)

            it("come with any kind", function()
                local query = { fields = { replicas = ".spec.replicas", cidr = ".spec.podCIDR" } }
                local web = { namespace = "prod", name = "web", fields = { replicas = 3 } }
                assert.same({ web }, visited(dump, "each", "deploy", query))
                assert.same({ web }, dump:list("deploy", query))
                query.namespace = "prod"
                local node = { name = "n", fields = { cidr = "c" } }
                assert.same({ node }, visited(dump, "each", "nodes", query))
                assert.same({ w = { size = 1 } }, fields_by_name(sizes("widgets")))
                assert.same({ o = { size = 2 } }, fields_by_name(sizes("widget.other.io")))
            end)

            it("give way to whole objects", function()
                for _, kind in ipairs({ "pods", "deployments", "widgets", "jobs" }) do
                    assert.same(assert(dump:list(kind)), visited(dump, "each", kind, {}))
                end
            end)

            it("follow the query", function()
                for _, query in ipairs({
                    { namespace = "test" },
                    { selector = "app=b" },
                    { field_selector = "status.podIP!=10.0.0.1" },
                }) do
                    assert.same({ b = {} }, fields_by_name(sizes("pods", query)))
                end
                expect.refusal("spec.x", sizes("widgets", { field_selector = "spec.x=1" }))
                clients.assert_failure("not_found", "no kind widgts.*widgets", sizes("widgts"))
            end)

            it("stop when the callback returns false", function()
                assert.equal(
                    1,
                    dump:each("pods", nil, function()
                        return false
                    end)
                )
            end)
        end)
    end

    it("come with items whose list gives their kind last, or that it has none of", function()
        local text = '{"apiVersion":"x.io/v1","items":[%s],"kind":"WidgetList"}'
        local query = { fields = { kind = ".kind", version = ".apiVersion" } }
        for items, expected in pairs({
            ['{"metadata":{"name":"w"}}'] = { w = { kind = "Widget", version = "x.io/v1" } },
            [""] = {},
        }) do
            local dump = assert(ks.snapshot({ text = text:format(items), stream = true }))
            assert.same(expected, fields_by_name(visited(dump, "each", "widgets", query)))
        end
    end)

    it("are refused for a capture and for protobuf", function()
        local capture, query = captures.path(), { fields = POD_FIELDS }
        assert(assert(ks.snapshot({ text = json.encode(LIST) })):report(nil, { capture = capture }))
        for _, path in ipairs({ capture, files.temp_file(protobuf.pod_list({ ITEMS[1] })) }) do
            for _, stream in ipairs({ true, false }) do
                local dump = assert(ks.snapshot({ path = path, stream = stream }))
                expect.refusal("no whole objects", dump:pods(query))
                expect.refusal("no whole objects", visited(dump, "each_pod", query))
                expect.refusal("no whole objects", visited(dump, "each", "pods", query))
                local selective = { field_selector = "spec.serviceAccountName=x" }
                expect.refusal("nor can a capture", visited(dump, "each", "pods", selective))
            end
        end
    end)
end)

live.describe("fields in a cluster", function(cluster)
    local function create_pod(name, ip)
        local pod = cluster.plane:create(objects.pod(cluster.namespace, name))
        return ip and cluster.plane:patch_status(pod, { podIP = ip }) or pod
    end

    local function create_secret()
        local metadata = { namespace = cluster.namespace, name = "s" }
        return cluster.plane:create({
            kind = "Secret",
            metadata = metadata,
            data = { key = "eA==" },
        })
    end

    local PODS = { a = { ip = "10.0.0.1", images = IMAGES }, b = { images = IMAGES } }
    local SECRET_QUERY = { fields = { kind = ".kind", key = ".data.key" } }
    local SECRETS = { s = { kind = "Secret", key = "eA==" } }

    it("come with lists of any kind #smoke", function()
        create_pod("a", "10.0.0.1")
        create_pod("b")
        create_secret()
        local client, query = assert(clients.of_cluster(cluster)), { fields = POD_FIELDS }
        assert.same(PODS, fields_by_name(assert(client:pods(query))))
        assert.same(PODS, fields_by_name(assert(visited(client, "each_pod", query))))
        assert.same(PODS, fields_by_name(assert(visited(client, "each", "pods", query))))
        assert.same(
            SECRETS,
            fields_by_name(assert(visited(client, "each", "secret", SECRET_QUERY)))
        )
        assert.same({ assert(client:get("secret/s")) }, visited(client, "each", "secrets", {}))
    end)

    it("come with a pod watch, though one that has none came first", function()
        local pod = create_pod("a")
        local watching = background.start(cluster, function(client, record)
            local has_begun = false
            local plain = coroutine.wrap(function()
                return client:watch("pods", nil, function()
                    has_begun = true
                end)
            end)
            local with_fields = coroutine.wrap(function()
                return client:watch("pods", { fields = POD_FIELDS }, function(change, summary)
                    record({ change = change, phase = summary.phase, ip = summary.fields.ip })
                    return change ~= "DELETED"
                end)
            end)
            repeat
                coroutine.yield(plain())
            until has_begun and with_fields()
            return true
        end)
        assert.is_nil(watching:await_change({ change = "ADDED", phase = "Pending" }).ip)
        cluster.plane:patch_status(pod, { podIP = "10.0.0.7" })
        watching:await_change({ change = "MODIFIED", ip = "10.0.0.7" })
        cluster.plane:delete(pod)
        watching:await_change({ change = "DELETED", ip = "10.0.0.7" })
        assert.is_true(watching:finish())
    end)

    it("come with a watch of another kind", function()
        create_secret()
        local seen = {}
        assert(assert(clients.of_cluster(cluster)):watch("secrets", SECRET_QUERY, function(_, item)
            seen[1] = item
            return false
        end, { timeout = 60 }))
        assert.same({ { namespace = cluster.namespace, name = "s", fields = SECRETS.s } }, seen)
    end)

    it("come with a cache's reads, by default those of its query", function()
        create_pod("a", "10.0.0.1")
        create_pod("b")
        create_secret()
        local cache
        local running = background.start(cluster, function()
            return cache:run()
        end)
        cache = running.client:cache({ fields = POD_FIELDS }, { kinds = { "pods", "secrets" } })
        running:await(function()
            return cache:version()
        end, "the first list")
        assert.same(PODS, fields_by_name(assert(cache:pods())))
        assert.same(PODS, fields_by_name(assert(visited(cache, "each", "pods", {}))))
        assert.same(SECRETS, fields_by_name(assert(visited(cache, "each", "secret", SECRET_QUERY))))
        assert.equal("eA==", assert(cache:list("secrets", { fields = false }))[1].data.key)
        assert.is_nil(assert(cache:pods({ fields = false }))[1].fields)
        cache:stop()
        assert(running:finish())
    end)

    it("are refused at once if a path is wrong", function()
        local client, query = assert(clients.of_cluster(cluster)), { fields = { ip = ".a[" } }
        local words = "field ip: cannot use the JSONPath .a[: at position 4"
        expect.refusal(words, client:pods(query))
        expect.refusal(words, client:cache(query))
        expect.refusal(words, client:watch("pods", query, error))
    end)
end)
