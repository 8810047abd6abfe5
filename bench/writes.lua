-- The client's CPU for each kind of write, on a real API server with TLS.
local control_plane = require("spec.support.control_plane")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local ROUNDS, CALLS = 7, 40

local function writes(client, namespace)
    local jobs = ("/apis/batch/v1/namespaces/%s/jobs"):format(namespace)
    local function job(name)
        return objects.job(namespace, name)
    end
    return {
        {
            "create",
            function(name)
                return assert(client:create(job(name))).metadata.name == name
            end,
        },
        {
            "patch_status",
            function(name)
                return assert(client:patch_status("job/" .. name, { active = 1 })).status.active
                    == 1
            end,
        },
        {
            "apply",
            function(name)
                return assert(client:apply(job("applied-" .. name)))[1].uid ~= nil
            end,
        },
        {
            "request, a POST",
            function(name)
                local post = { method = "POST", path = jobs, body = job("posted-" .. name) }
                return assert(client:request(post)).metadata.uid ~= nil
            end,
        },
        {
            "delete",
            function(name)
                return assert(client:delete("job/" .. name))
            end,
        },
    }
end

return function(context)
    local plane = control_plane.start({ controllers = false })
    local namespace = plane:namespace()
    local client = assert(ks.connect({ kubeconfig = plane.kubeconfig, namespace = namespace }))
    local all, samples = writes(client, namespace), {}
    for round = 1, ROUNDS do
        for _, write in ipairs(all) do
            local name, started = write[1], os.clock()
            for call = 1, CALLS do
                assert(write[2](("j%d-%d"):format(round, call)), name)
            end
            samples[name] = samples[name] or {}
            samples[name][round] = (os.clock() - started) / CALLS
        end
    end
    assert(#client:list("jobs") == 2 * ROUNDS * CALLS)
    local patch = context.median(samples.patch_status)
    for _, write in ipairs(all) do
        local name, seconds = write[1], context.median(samples[write[1]])
        context.report(name, ("CPU %.0f us"):format(seconds * 1e6))
        if name ~= "patch_status" then
            context.at_most("  over patch_status", seconds / patch, 1.5, "x")
        end
    end
    client:close()
    plane:stop()
end
