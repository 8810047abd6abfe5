---kubestatus explain
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local tree = require("kubestatus.cli.tree")

---@type kubestatus.Command
local M = {
    description = "Say why objects are not done: the root cause, the evidence and what to do.",
    examples = {
        "kubestatus explain deployment/web -n prod",
        "kubestatus explain job migrate --logs 20",
        "kubestatus explain statefulsets -l app=db --from dump.json",
    },
    takes_targets = true,
    takes_releases = true,
}

function M.configure(command)
    flags.integer(command, "--logs", 0, "Show the blamed container's last N lines.")
    flags.strict(command)
end

function M.run(session)
    local diagnoses, message, err = session:ask_about_targets(function(source, target)
        return source:explain(target, { logs = session.flags.logs, strict = session.flags.strict })
    end)
    if not diagnoses then return nil, message, err end
    output.answers(session.flags.output, diagnoses, function()
        tree.print(diagnoses, session:now())
    end)
    return diagnoses, message, err
end

return M
