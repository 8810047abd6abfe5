---kubestatus task
local Grid = require("kubestatus.cli.grid")
local failure = require("kubestatus.util.failure")
local inspect = require("kubestatus.inspect")
local output = require("kubestatus.cli.output")
local target = require("kubestatus.target")

---@type kubestatus.Command
local M = {
    description = "Show one Job as a task, with the conditions that Korifi uses.",
    examples = {
        "kubestatus task job/migrate",
        "kubestatus task job/migrate --container main -o json",
    },
    operands = {
        usage = "JOB",
        help = "job/NAME, or job NAME.",
        flags = { { "-f --filename FILE*", "Take the Job from a manifest: a file or -." } },
    },
    flags = {
        {
            "--container NAME",
            "The container whose exit to report (default: workload, else the one to blame).",
        },
        { "--compat NAME", "Use the exact rules of", choices = { "korifi" } },
    },
}

function M.run(session)
    local given = session.flags
    given.hooks = true -- the one Job in a manifest is meant, even if it is a hook of Helm's
    local targets = session:targets()
    if #targets ~= 1 or targets[1].selector then
        failure.raise("input", "name one Job, such as job/migrate")
    end
    local options = { container = given.container, compat = given.compat }
    local source, job = session:source(), target.parse("task_conditions", targets[1])
    local conditions = inspect.ask_one(source, "task_conditions", job, options)
    if given.output == "json" then return output.json(conditions) end
    Grid.print_rows(conditions, { "TYPE", "TIME", "REASON", "MESSAGE" }, function(condition)
        return { condition.type, condition.lastTransitionTime, condition.reason, condition.message }
    end)
end

return M
