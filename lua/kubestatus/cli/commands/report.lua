---kubestatus report
local clock = require("kubestatus.util.clock")
local copies = require("kubestatus.cli.copies")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local formats = require("kubestatus.cli.formats")
local output = require("kubestatus.cli.output")
local render = require("kubestatus.render")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Command
local M = {
    description = "Say what is broken and why, worst first. With --policy, exit 1 if it says fail, "
        .. "or else 5 if the cluster refused to list a kind that it needs, or else 75 for retry.",
    examples = {
        "kubestatus report -n prod",
        "kubestatus report -A --kinds all --troubled",
        "kubestatus report -A -o html > report.html",
        "kubestatus report --from dump.json --policy gate.yaml -o junit",
    },
    formats = render.FORMATS,
    flags = {
        flags.POLICY,
        {
            "--kinds KIND,...",
            "What to report on, or all (default: workloads, pods and what has a script; "
                .. "and Services, Ingresses, claims and releases in trouble).",
        },
        { "--troubled", "Show only what is not healthy, or has a warning." },
        { "--logs N", "Show the last N lines of each troubled item's container." },
        flags.WRITE,
        flags.CAPTURE,
        flags.STRICT,
    },
}

local REDRAW_SECONDS = 0.1
local MOST_NAMED = 5

---@return fun(progress: kubestatus.ReportProgress)? show nil unless stderr is a terminal
local function progress_display()
    local columns, drawn = output.terminal(output.STDERR), -math.huge
    if not columns then return nil end
    return function(progress)
        if clock.now() - drawn < REDRAW_SECONDS then return end
        drawn = clock.now()
        local line = ("Reading each %s: %d so far"):format(progress.kind, progress.count)
        output.show_progress({ core.printable(line):sub(1, columns - 1) })
    end
end

---@param report kubestatus.Report
local function enforce_policy(report)
    local by_action = tables.groups()
    for _, item in ipairs(report.items) do
        if item.action then table.insert(by_action[item.action], describe.label(item)) end
    end
    local failed, retried = by_action.fail, by_action.retry
    if failed[1] then
        failure.raise("failed", "the policy fails " .. describe.some_of(failed, MOST_NAMED))
    elseif report.refused then
        local message = "the policy cannot be applied in full: the cluster refused to list %s; "
            .. "ask for a Role that allows it, or narrow the report with --kinds"
        failure.raise("forbidden", message:format(table.concat(report.refused, ", ")))
    elseif retried[1] then
        failure.raise("retry", "the policy says to retry " .. describe.some_of(retried, MOST_NAMED))
    end
end

function M.run(session)
    local given = session.flags
    local wanted, misuse = copies.open(given, M.formats)
    if misuse then error(misuse) end
    local kinds = given.kinds and tables.split(given.kinds, "[^,%s]+")
    if kinds and not kinds[1] then failure.raise("input", "--kinds needs a kind, such as jobs") end
    local options = {
        kinds = kinds,
        policy = given.policy[1] and session:policy_rules(),
        strict = given.strict,
        troubled = given.troubled,
        logs = given.logs,
        capture = given.capture,
        on_progress = progress_display(),
    }
    local source = session:source_of_answers()
    local report = require("kubestatus.report").make(source, session:query(), options)

    local unwritten = copies.write(wanted, report)
    formats.print(report, given.output)
    for _, warning in ipairs(given.output ~= "table" and report.warnings or {}) do
        output.complain("warning: " .. warning.message)
    end
    if options.policy then enforce_policy(report) end
    if unwritten then error(unwritten) end
end

return M
