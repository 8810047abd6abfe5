-- A describe block, tagged #live, whose specs run on a real control plane.
--   live.describe("waiting", function(cluster)
--       it("works", function() cluster.plane:create(objects.job(cluster.namespace, "x")) end)
--   end)
-- `cluster` has plane, kubelet and a new namespace for each spec. Options may come second:
-- { private = true } gives the block its own plane, and so does { controllers = false }.
-- Without the programs the block is skipped, or fails when CI=true.
local busted = require("busted")
local control_plane = require("spec.support.control_plane")
local kubelet = require("spec.support.kubelet")

local M = {}

local function report_unavailable(problem)
    if os.getenv("CI") ~= "true" then return busted.pending(problem) end
    busted.it("has a control plane", function()
        error(problem, 0)
    end)
end

function M.describe(name, options, body)
    if not body then
        options, body = {}, options
    end
    local private = options.private or options.controllers == false

    busted.describe(name .. " #live", function()
        local problem = control_plane.unavailable()
        if problem then return report_unavailable(problem) end

        local cluster = {}
        busted.lazy_setup(function()
            cluster.plane = private and control_plane.start(options) or control_plane.shared()
            cluster.kubelet = kubelet.new(cluster.plane)
        end)
        busted.before_each(function()
            cluster.namespace = cluster.plane:namespace()
        end)
        busted.lazy_teardown(function()
            if private and cluster.plane then cluster.plane:stop() end
        end)
        body(cluster)
    end)
end

return M
