---kubestatus explain
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local print_tree = require("kubestatus.cli.tree")

---@type kubestatus.Command
local M = {
    description = "Say why objects are not done: the root cause, the evidence and what to do.",
    examples = {
        "kubestatus explain deployment/web -n prod",
        "kubestatus explain job migrate --logs 20",
        "kubestatus explain statefulsets -l app=db --from dump.json",
    },
    operands = flags.TARGETS,
    takes_releases = true,
    flags = {
        { "--logs N", "Show the last N lines of the container that is blamed or awaited." },
        flags.CAPTURE,
        flags.STRICT,
    },
}

function M.run(session)
    local given = session.flags
    local options = { logs = given.logs, strict = given.strict, capture = given.capture }
    session:answer_targets("explain", options, function(diagnoses)
        print_tree(diagnoses, session:now())
        session:tell_time(output.line)
    end)
end

return M
