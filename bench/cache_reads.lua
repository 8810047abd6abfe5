-- What a shared cache costs an nginx worker that does not watch: loading it, and each read.
local nginx = require("spec.support.nginx")
local pods = require("bench.pods")

local MOST_MICROSECONDS, ENDPOINTS = 200, 20
local LABEL = "app.kubernetes.io/instance"

local INIT = [[
    local client = assert(ks.connect(settings.connect))
    function app.new_cache()
        local kinds = { "pods", "services", "endpointslices" }
        return client:cache(nil, { kinds = kinds, max_age = "10m", shared = ngx.shared.kube })
    end
    function app.time(rounds, read, ...)
        local began, result = os.clock(), nil
        for _ = 1, rounds do result = assert(read(...)) end
        return { microseconds = (os.clock() - began) / rounds * 1e6, count = #result }
    end
]]

local SERVER = [[
    location = /reads { content_by_lua_block {
        local kube, cache = ngx.shared.kube, app.new_cache()
        local free, found = kube:free_space(), {}
        assert(app.new_cache():sync({ timeout = 300 }))
        found.megabytes = (free - kube:free_space()) / 2 ^ 20
        found.load = app.time(1, function() return cache:version() and {} end)
        found.first = app.time(1, cache.pods, cache, settings.query)
        found.selector = app.time(2000, cache.pods, cache, settings.query)
        found.name = app.time(2000, cache.status, cache, cache:pods(settings.query)[1])
        found.endpoints = app.time(2000, cache.endpoints, cache, "svc/web")
        answer(found)
    } }
]]

return function(context)
    local plane, namespace = context.plane, context.namespace
    local service, slice = pods.service_and_slice(namespace, ENDPOINTS)
    service, slice = plane:create(service), plane:create(slice)
    local selector = ("tier=backend,%s=%s"):format(LABEL, pods.pod(1).metadata.labels[LABEL])
    local query = { namespace = namespace, selector = selector }
    local server = nginx.start({
        settings = {
            connect = { kubeconfig = plane.kubeconfig, namespace = namespace },
            query = query,
        },
        init = INIT,
        http = "lua_shared_dict kube 100m;",
        server = SERVER,
    })
    local found = assert(server:get("/reads").json, server:log()).result
    server:stop()
    plane:delete(service)
    plane:delete(slice)

    local prefix = ("a shared cache of %d pods: "):format(context.count)
    context.report(prefix .. "its journal", ("%.1f MB"):format(found.megabytes))
    context.report(prefix .. "loading that", ("%.0f ms"):format(found.load.microseconds / 1000))
    context.report(prefix .. "first selector", ("%.1f ms"):format(found.first.microseconds / 1000))
    for _, read in ipairs({
        { ("%d pods by selector"):format(found.selector.count), found.selector },
        { "a status by name", found.name },
        { ("%d endpoints"):format(found.endpoints.count), found.endpoints },
    }) do
        context.at_most(prefix .. read[1], read[2].microseconds, MOST_MICROSECONDS, " µs")
    end
end
