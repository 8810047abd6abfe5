---The commands, each of which is a module here that is loaded only when it is named.
local argparse = require("argparse")
local flags = require("kubestatus.cli.flags")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Command
---@field description string
---@field examples string[]
---@field formats? string[] for -o; table and json by default
---@field flags kubestatus.Flag[] its own
---@field operands? kubestatus.Operands
---@field usage_end? string what may follow the flags
---@field takes_releases? boolean among its targets
---@field has_no_source? boolean so of the common flags it takes only -o
---@field run? fun(session: kubestatus.Session)

local M = {}

M.ALL = {
    { "pods", "List pods with kubectl's columns, plus the cause." },
    { "status", "Say whether objects are done." },
    { "explain", "Say why they are not: the root cause, the evidence and a hint." },
    { "wait", "Wait until objects are done, have failed, or cannot succeed." },
    { "wait-pods", "Wait until enough pods are in a phase." },
    { "task", "Show a Job as a task: Initialized, Started, Succeeded, Failed." },
    { "rollup", "One status for a service made of Deployments." },
    { "report", "What is broken here, and why?" },
    { "render", "Show a saved report, or a wait's result, in another format." },
    { "health", "Run Argo CD health scripts." },
}

M.NAMES = tables.map(M.ALL, function(entry)
    return entry[1]
end)

---@return table parser of argparse
function M.new_parser()
    return argparse("kubestatus"):help_max_width(100):help_description_margin(30)
end

---@param parser table
---@param name string
---@param arguments? string[] that it will parse
---@return table command
---@return kubestatus.Command module
function M.add(parser, name, arguments)
    local module = require("kubestatus.cli.commands." .. name:gsub("%-", "_"))
    local command = parser:command(name, module.description)
    local operands = module.operands and module.operands.usage .. " " or ""
    command:usage(
        ("Usage: kubestatus %s %s[FLAGS]%s"):format(name, operands, module.usage_end or "")
    )
    command:epilog("Examples:\n  " .. table.concat(module.examples, "\n  "))
    flags.add(command, module, arguments)
    return command, module
end

return M
