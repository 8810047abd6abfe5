local background = require("spec.support.background")
local clients = require("spec.support.clients")
local core = require("kubestatus.core")
local discovery = require("kubestatus.source.cluster.discovery")
local keeper = require("spec.support.keeper")
local kinds = require("kubestatus.source.kinds")
local ks = require("kubestatus")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local server = require("spec.support.servers.http")
local try = require("kubestatus.util.failure").try

local assert_failure = clients.assert_failure

---Passes requests on without their Accept header, so that the server answers as old ones do.
local function serve_legacy(access)
    local api = require("spec.support.api").new(access)
    require("spec.support.servers.http").run(function(request)
        local response = api:request("GET", request.target)
        return { status = response.status, body = response.body }
    end)
end

local function path_of(resource, namespace)
    return core.request("list", resource, namespace).path
end

local function discovered(client)
    return assert(client._source:run(discovery.discover))
end

live.describe("discovery #once", { controllers = false }, function(cluster)
    local keep = keeper()

    lazy_setup(function()
        local plane = cluster.plane
        local versioned = objects.crd("Widget", { group = "b.example.com", short_names = { "wd" } })
        versioned.spec.versions[2] =
            objects.merge(versioned.spec.versions[1], { name = "v2", storage = false })
        for _, crd in ipairs({
            objects.crd("Gadget", { group = "a.example.com", short_names = { "widget", "po" } }),
            versioned,
            objects.crd("Job", { group = "batch.example.com" }),
            objects.crd("Mouse", { plural = "mice", scope = "Cluster", status = false }),
        }) do
            plane:install_crd(crd)
        end
        local spec = { group = "dead.example.com", version = "v1", insecureSkipTLSVerify = true }
        spec.groupPriorityMinimum, spec.versionPriority = 100, 1
        spec.service = { namespace = "default", name = "absent" }
        local dead = { apiVersion = "apiregistration.k8s.io/v1", kind = "APIService", spec = spec }
        plane:create(objects.merge(dead, { metadata = { name = "v1.dead.example.com" } }))
        process.eventually(function()
            local client = assert(clients.of_cluster(cluster))
            local found = discovered(client)
            client:close()
            return found.unavailable[1]
                and plane:request("GET", "/apis/dead.example.com/v1").status == 503
        end)
    end)

    local function legacy_client()
        local plane = cluster.plane
        local access = { server = plane.server, token = plane.token, ca_file = plane.ca_file }
        local front = keep(process.spawn_function(serve_legacy, access))
        return keep(ks.connect({ server = "http://127.0.0.1:" .. server.port(front) }))
    end

    -- stylua: ignore
    for _, spelling in ipairs({
        "po", "POD", "pods.v1.", "ev", "events.events.k8s.io", "deploy.apps", "Deployment.v1.apps",
        "deploy.app", "hpa", "horizontalpodautoscalers.v1.autoscaling", "endpoints", "sc", "job",
        "jobs.batch", "job.batch.example.com", "jobs.batch.ex", "widget", "wd", "WIDGETS",
        "widgets.v1.b.example.com", "gadget", "mice", "Mouse", "mouses", "pods.v1", "pods.apps",
        "widgets.v3.b.example.com", "deployments.", "deployments.v1.",
    }) do
        it("resolves " .. spelling .. " as kubectl does", function()
            local arguments = { "get", spelling, "-n", "scope", "-v=6" }
            local log = cluster.plane:kubectl(arguments).stderr
            local expected = log:match("127%.0%.0%.1:%d+(/[^%s?]*)%?limit=500")
            assert.truthy(expected or log:find("doesn't have a resource type"), log)

            local api = keep(clients.of_cluster(cluster))._source
            local resource = try(api.run, api, function(call)
                return api:resolve(call, spelling)
            end)
            local namespace = resource and resource.namespaced and "scope" or nil
            assert.equal(expected, resource and path_of(resource, namespace))
        end)
    end

    it("agrees with the built-in kinds", function()
        local resources = discovered(keep(clients.of_cluster(cluster))).resources
        for _, known in ipairs(kinds.BUILT_IN) do
            for _, name in ipairs(known.names) do
                local served = kinds.find(resources, name)
                assert.equal(path_of(served), path_of(known))
                assert.same({ served.kind, served.namespaced }, { known.kind, known.namespaced })
            end
        end
    end)

    it("finds the same in the legacy form", function()
        local function by_path(client)
            local found, paths = discovered(client), {}
            for _, resource in ipairs(found.resources) do
                local preferred = kinds.find(found.resources, resource.plural).api_version
                paths[path_of(resource)] = { resource, preferred }
            end
            return { paths, found.unavailable }
        end
        assert.same(by_path(keep(clients.of_cluster(cluster))), by_path(legacy_client()))
    end)

    it("carries on past a dead aggregated API, and does not call its kinds absent", function()
        for _, client in ipairs({ keep(clients.of_cluster(cluster)), legacy_client() }) do
            assert.same({}, client:list("mice"))
            for _, kind in ipairs({ "things.dead.example.com", "things.v1.dead.example.com" }) do
                assert_failure("api", "dead.example.com/v1 is unavailable", client:list(kind))
            end
            local manifest = { kind = "Thing", api_version = "dead.example.com/v1", name = "x" }
            assert_failure("api", "is unavailable", client:get(manifest))
            assert_failure(
                "not_found",
                "did not answer.*did you mean gadgets",
                client:list("gadgtes")
            )
        end
    end)

    it("lets no wait take a dead API's objects for deleted", function()
        local client = keep(clients.of_cluster(cluster))
        local thing = { kind = "Thing", api_version = "dead.example.com/v1", name = "x" }
        assert_failure(
            "timeout",
            "unavailable",
            background.wait(cluster, thing, { deleted = true, timeout = 1 }):finish()
        )
        thing.api_version = "a.example.com/v1"
        assert.equal("ok", assert(client:wait(thing, { deleted = true })).code)
    end)

    it("finds a kind that was defined after it last looked", function()
        local client, crd = keep(clients.of_cluster(cluster)), objects.crd("Latecomer")
        assert_failure("not_found", "no kind latecomers", client:list("latecomers"))
        cluster.plane:install_crd(crd)
        local created = cluster.plane:create(objects.custom(crd, cluster.namespace, "one"))
        assert.same({ created }, client:list("latecomers"))
    end)
end)

describe("legacy discovery that breaks down", function()
    local keep = keeper()

    local function listing(core_group)
        local mock = keep(mock_server.start({
            { match = "^/api$", body = { versions = { "v1" } } },
            { match = "^/apis$", body = { kind = "APIGroupList" } },
            objects.merge({ match = "^/api/v1$" }, core_group),
        }))
        return keep(clients.of_mock(mock)):list("widgets")
    end

    it("is not taken for a missing kind", function()
        assert_failure("transport", "cut off", listing({ body = '{"resources":[]}', cut = 3 }))
        assert_failure("unauthorized", "HTTP 401", listing({ status = 401 }))
        local no_api = keep(clients.of_mock(keep(mock_server.start({}))))
        assert_failure("api", "discover the kinds at /api.*HTTP 404", no_api:list("widgets"))
    end)

    it("passes over entries of the wrong type", function()
        local body = '{"resources":[1,null,{"name":5},{"name":"widgets","kind":[]}]}'
        assert_failure("not_found", "no kind widgets", listing({ body = body }))
    end)
end)
