---kubestatus rollup
local Grid = require("kubestatus.cli.grid")
local describe = require("kubestatus.util.describe")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")

---@type kubestatus.Command
local M = {
    description = "One status for many Deployments: OK, Updating, Unavailable, Failure or N/A.",
    examples = {
        "kubestatus rollup -l app.kubernetes.io/part-of=shop",
        "kubestatus rollup -n spinnaker --compat spinnaker -o json",
    },
}

function M.configure(command)
    flags.option(
        command,
        "--container-prefix TEXT",
        "Show the image of the first container named like this (default: spin-)."
    )
    flags.choice(command, "--compat", { "spinnaker" }, "Use the exact rules of")
end

function M.run(session)
    local given = session.flags
    local source, message, err = session:source(true)
    if not source then return nil, message, err end
    local options = { compat = given.compat, container_prefix = given.container_prefix }
    local rollup
    rollup, message, err = source:rollup(session:query(), options)
    if not rollup then return nil, message, err end
    if given.output == "json" then return output.json(rollup) end

    local count = rollup.service_count
    output.write(rollup.status, ": ", describe.counted(count, "Deployment"), "\n")
    local grid = Grid.new({ "NAME", "READY", "STATUS", "IMAGE" })
    for _, service in ipairs(rollup.services) do
        local ready = service.ready_replicas .. "/" .. service.replicas
        grid:add({ service.name, ready, service.status, service.image })
    end
    return count == 0 or grid:print()
end

return M
