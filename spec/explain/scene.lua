-- What the live specs of explain share. Call it inside live.describe.
--   local scene = scene_of(cluster)
--   scene.client                          an admin's client for the spec's namespace
--   scene.client_with(rules)              one with only these rights there
--   scene.requests(function() ... end)    what was asked of the server, one line each
local Exchange = require("kubestatus.source.cluster.exchange")
local assert = require("luassert")
local busted = require("busted")
local clients = require("spec.support.clients")
local keeper = require("spec.support.keeper")
local objects = require("spec.support.objects")

local function summarise(request, namespace)
    local query = request.query or {}
    local selector = query.labelSelector or query.fieldSelector
    local _, scope_end = request.path:find("/namespaces/" .. namespace .. "/", 1, true)
    return request.path:sub((scope_end or 0) + 1) .. (selector and " " .. selector or "")
end

return function(cluster)
    local scene, keep = {}, keeper()

    local function connect(token)
        return keep(clients.of_cluster(cluster, { token = token }))
    end

    busted.before_each(function()
        scene.client = connect(cluster.plane.token)
    end)

    function scene.client_with(rules)
        local token, user = cluster.plane:service_account_token(cluster.namespace, "limited")
        cluster.plane:grant(user, cluster.namespace, rules)
        return connect(token)
    end

    function scene.requests(body)
        local start, lines = Exchange.start, {}
        function Exchange.start(call, request)
            lines[#lines + 1] = summarise(request, cluster.namespace)
            return start(call, request)
        end
        local returned, problem = pcall(body)
        Exchange.start = start
        assert(returned, problem)
        return lines
    end

    ---Creates an object with one of the builders of objects.lua.
    function scene.create(builder, name, options)
        return cluster.plane:create(objects[builder](cluster.namespace, name, options))
    end

    ---Creates a custom resource of explain.example.com, and its definition if need be.
    function scene.create_custom(kind, name, options, definition)
        local crd = objects.crd(kind, objects.merge({ group = "explain.example.com" }, definition))
        cluster.plane:install_crd(crd)
        local namespace = crd.spec.scope == "Namespaced" and cluster.namespace or nil
        return cluster.plane:create(objects.custom(crd, namespace, name, options))
    end

    ---A Job whose only pod has ended in one of the states of kubelet.lua.
    function scene.ended_job(name, state, options, job_options)
        local kubelet = cluster.kubelet
        local job =
            scene.create("job", name, objects.merge({ spec = { backoffLimit = 0 } }, job_options))
        local pod = kubelet[state](kubelet, kubelet:await_pod(job), options)
        return cluster.plane:await_condition(job, state == "succeeded" and "Complete" or "Failed"),
            pod
    end

    ---Waits until the controller has seen the spec, and has counted this many replicas if given.
    function scene.settled(workload, counts)
        return cluster.plane:await(workload, function(current)
            for field, count in pairs(counts or {}) do
                if current.status[field] ~= count then return false end
            end
            return current.status.observedGeneration == current.metadata.generation
        end)
    end

    return scene
end
