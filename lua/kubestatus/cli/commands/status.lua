---kubestatus status
local Grid = require("kubestatus.cli.grid")
local account = require("kubestatus.util.account")
local describe = require("kubestatus.util.describe")
local flags = require("kubestatus.cli.flags")
local inspect = require("kubestatus.inspect")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Command
local M = {
    description = "Say whether objects are done. Any verdict exits 0; for a gate, use wait.",
    examples = {
        "kubestatus status job/migrate deployment/web",
        "kubestatus status deployments -l app=shop --compat kstatus",
        "kubestatus status --from dump.json          # every object in the dump",
    },
    operands = flags.TARGETS,
    takes_releases = true,
    flags = {
        { "--compat NAME", "Use the exact rules of", choices = { "kstatus", "helm" } },
        tables.merged(flags.STRICT, { excludes = "--compat" }),
    },
}

---@param verdicts kubestatus.Verdict[]
local function print_table(verdicts)
    Grid.print_objects(verdicts, { "STATUS", "REASON", "MESSAGE" }, function(verdict)
        local message = verdict.message
        for _, warning in ipairs(verdict.status == "Current" and verdict.warnings or {}) do
            message = ("%s; warning %s: %s"):format(message, warning.reason, warning.message)
        end
        return verdict.status, verdict.reason, describe.excerpt(message)
    end)
end

function M.run(session)
    local given = session.flags
    local options = { compat = given.compat, strict = given.strict }
    local function print_dated(verdicts)
        print_table(verdicts)
        local releases = account.releases(verdicts)
        if releases then output.complain(releases) end
        session:tell_time(output.complain)
    end
    local has_targets = given.revision or #given.targets + #given.filename + #given.release > 0
    if has_targets or not given.from then
        return session:answer_targets("status", options, print_dated)
    end
    local verdicts = inspect.status_of_all(session:source_of_answers(), session:query(), options)
    output.answers(given.output, verdicts, print_dated)
end

return M
