---kubestatus status
local failure = require("kubestatus.util.failure")
local Grid = require("kubestatus.cli.grid")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")

---@type kubestatus.Command
local M = {
    description = "Say whether objects are done. Any verdict exits 0; for a gate, use wait.",
    examples = {
        "kubestatus status job/migrate deployment/web",
        "kubestatus status deployments -l app=shop --compat kstatus",
        "kubestatus status --from dump.json          # every object in the dump",
    },
    takes_targets = true,
    takes_releases = true,
}

function M.configure(command)
    local compat =
        flags.choice(command, "--compat", { "kstatus", "helm" }, "Use the exact rules of")
    command:mutex(compat, flags.strict(command))
end

---@param session kubestatus.Session
---@return kubestatus.Verdict[]?, string?, kubestatus.Failure?
local function judge_whole_dump(session)
    local read, given = require("kubestatus.backend.read"), session.flags
    local scope = session:query()
    scope.namespace = given.namespace
    local matches, message, err = require("kubestatus.selector").matcher("any kind", scope)
    local scripts, parts
    if not err then
        scripts, message, err = session:health()
    end
    if not err then
        local on_passed_over = require("kubestatus.cli.passed_over")(given.from)
        parts, message, err =
            require("kubestatus.source.dump.input").parts(given.from, on_passed_over)
    end
    if not parts or not matches then return nil, message, err end
    local backend = require("kubestatus.backend.memory").new({ health = scripts, now = given.now })
    local sink = read.collector({ yields = "records", text = scripts ~= nil }, function(record)
        local matched, problem, cause = matches(record)
        if not matched then return nil, problem, cause end
        return failure.public(core.status)(
            record.model,
            given.compat,
            given.now,
            not given.compat and read.terms(backend, record, nil, given.strict)
        )
    end)
    message, err = select(2, require("kubestatus.source.dump").read(parts, sink))
    return not err and sink.items or nil, message, err
end

---@param session kubestatus.Session
---@return kubestatus.Verdict[]?, string?, kubestatus.Failure?
local function judge(session)
    local given = session.flags
    if given.from and #given.targets == 0 and #given.filename + #given.release == 0 then
        return judge_whole_dump(session)
    end
    return session:ask_about_targets(function(source, target)
        return source:status(target, { compat = given.compat, strict = given.strict })
    end)
end

---@param verdicts kubestatus.Verdict[]
local function print_table(verdicts)
    Grid.print_objects(verdicts, { "STATUS", "REASON", "MESSAGE" }, function(verdict)
        local message = verdict.message
        for _, warning in ipairs(verdict.status == "Current" and verdict.warnings or {}) do
            message = ("%s; warning %s: %s"):format(message, warning.reason, warning.message)
        end
        return { verdict.status, verdict.reason, describe.excerpt(message) }
    end)
end

function M.run(session)
    local verdicts, message, err = judge(session)
    if verdicts then output.answers(session.flags.output, verdicts, print_table) end
    return verdicts, message, err
end

return M
