-- What a command costs the API server and the network.
--   local cost = meter.run(cluster, { "wait", "job/x" })
--   cost.code, cost.stdout, cost.stderr, cost.requests, cost.bytes, cost.connections
local cli = require("spec.support.cli")
local relay = require("spec.support.relay")

local M = {}

-- The controllers are admins too, so the plane must have none.
function M.requests_so_far(plane)
    local metrics = plane:request("GET", "/metrics").body
    return tonumber(metrics:match('\nauthenticated_user_requests{username="admin"} (%d+)'))
end

---Options are those of cli.run, and `user`. Only the admin's requests are counted.
function M.run(cluster, arguments, options)
    local plane, link = cluster.plane, relay.start(cluster.plane.server)
    options = options or {}
    options.kubeconfig = plane:write_kubeconfig({
        cluster = { server = link.url },
        namespace = cluster.namespace,
        user = options.user,
    })
    local before = M.requests_so_far(plane)
    local cost = cli.run(arguments, options)
    -- One of the two requests for the count is in the difference.
    cost.requests = M.requests_so_far(plane) - before - 1
    cost.bytes, cost.connections = link:bytes(), link:most_connections()
    link:stop()
    return cost
end

return M
