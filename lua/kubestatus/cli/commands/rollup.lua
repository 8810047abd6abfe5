---kubestatus rollup
local Grid = require("kubestatus.cli.grid")
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local output = require("kubestatus.cli.output")

---@type kubestatus.Command
local M = {
    description = "One status for many Deployments: OK, Updating, Unavailable, Failure or N/A.",
    examples = {
        "kubestatus rollup -l app.kubernetes.io/part-of=shop",
        "kubestatus rollup -n spinnaker --compat spinnaker -o json",
    },
    flags = {
        {
            "--container-prefix TEXT",
            "Show the image of the first container named like this (default: spin-).",
        },
        { "--compat NAME", "Use the exact rules of", choices = { "spinnaker" } },
    },
}

function M.run(session)
    local given, sink = session.flags, Source.collector({ yields = "records" })
    local found = session:source():read("deployments", session:query(), sink)
    local rollup = core.rollup(found.items, given.container_prefix, given.compat ~= nil)
    if given.output == "json" then return output.json(rollup) end

    output.line(rollup.status .. ": " .. describe.counted(rollup.service_count, "Deployment"))
    if rollup.service_count == 0 then return end
    Grid.print_rows(rollup.services, { "NAME", "READY", "STATUS", "IMAGE" }, function(service)
        local ready = service.ready_replicas .. "/" .. service.replicas
        return { service.name, ready, service.status, service.image }
    end)
end

return M
