---The flag --policy, whose files join in order.
local flags = require("kubestatus.cli.flags")
local policy = require("kubestatus.policy")
local tables = require("kubestatus.util.tables")

local M = {}

---@param command table an argparse command
function M.add_flag(command)
    flags.option(command, "--policy FILE*", "A policy in Lua, YAML or JSON. Several join in order.")
end

---@param paths string[]
---@return kubestatus.Rule[]?, string?, kubestatus.Failure?
function M.rules(paths)
    local rules = {}
    for _, path in ipairs(paths) do
        local loaded, message, err = policy.load(path)
        if not loaded then return nil, message, err end
        tables.extend(rules, loaded.rules)
    end
    return rules
end

return M
