---kubestatus status
local Grid = require("kubestatus.cli.grid")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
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

---@param session kubestatus.Session
---@return kubestatus.Verdict[]
local function judge_whole_dump(session)
    local read, given = require("kubestatus.backend.read"), session.flags
    local scope = session:query()
    scope.namespace = given.namespace
    local matches = failure.unwrap(require("kubestatus.selector").matcher("any kind", scope))
    local scripts, input = session:health(), require("kubestatus.source.dump.input")
    local parts = input.parts(given.from, output.passed_over(given.from))
    local backend = require("kubestatus.backend.memory").new({ health = scripts, now = given.now })
    local sink = read.collector({ yields = "records", text = scripts ~= nil }, function(record)
        local matched, message, err = matches(record)
        if not matched then return nil, message, err end
        return failure.public(core.status)(
            record.model,
            given.compat,
            given.now,
            not given.compat and read.terms(backend, record, nil, given.strict)
        )
    end)
    failure.unwrap(require("kubestatus.source.dump").read(parts, sink))
    return sink.items
end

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
    if given.from and #given.targets + #given.filename + #given.release == 0 then
        return output.answers(given.output, judge_whole_dump(session), print_table)
    end
    local options = { compat = given.compat, strict = given.strict }
    session:answer_targets(function(source, target)
        return failure.unwrap(source:status(target, options))
    end, print_table)
end

return M
