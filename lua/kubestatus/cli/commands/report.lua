---kubestatus report
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local policy_files = require("kubestatus.cli.policy_files")
local render = require("kubestatus.render")

---@type kubestatus.Command
local M = {
    description = "Say what is broken and why, worst first. With --policy, exit 1 if it says fail, "
        .. "or else 5 if the cluster refused to list a kind that it needs.",
    examples = {
        "kubestatus report -n prod",
        "kubestatus report -A --kinds all --troubled",
        "kubestatus report -A -o html > report.html",
        "kubestatus report --from dump.json --policy gate.yaml -o junit",
    },
    formats = render.FORMATS,
}

function M.configure(command)
    policy_files.add_flag(command)
    local kinds_help = "What to report on, or all (default: workloads, pods and what has a script)."
    flags.option(command, "--kinds KIND,...", kinds_help)
    command:flag("--troubled", "Show only what is not healthy, or has a warning.")
    flags.strict(command)
end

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

---@param session kubestatus.Session
---@return kubestatus.ReportOptions?, string?, kubestatus.Failure?
local function options_of(session)
    local given = session.flags
    local options =
        { on_progress = progress_display(), strict = given.strict, troubled = given.troubled }
    if given.kinds then
        options.kinds = {}
        for kind in given.kinds:gmatch("[^,%s]+") do
            table.insert(options.kinds, kind)
        end
        if #options.kinds == 0 then return session.misuse("--kinds needs a kind, such as jobs") end
    end
    if not given.policy[1] then return options end
    local rules, message, err = policy_files.rules(given.policy)
    options.policy = rules
    return rules and options, message, err
end

---@param report kubestatus.Report
---@return true?, string?, kubestatus.Failure?
local function gate(report)
    local failed = {}
    for _, item in ipairs(report.items) do
        if item.action == "fail" then failed[#failed + 1] = describe.label(item) end
    end
    if failed[1] then
        return failure.new("failed", "the policy fails " .. describe.some_of(failed, MOST_NAMED))
    end
    if not report.refused then return true end
    local message = "the policy cannot be applied in full: the cluster refused to list %s; "
        .. "ask for a Role that allows it, or narrow the report with --kinds"
    return failure.new("forbidden", message:format(table.concat(report.refused, ", ")))
end

function M.run(session)
    local source, report
    local options, message, err = options_of(session)
    if options then
        -- A streamed dump may be read more than once, which a pipe does not allow.
        local from = session.flags.from
        source, message, err =
            session:source(from and from ~= "-" and core.file_type(from) ~= "other")
    end
    if source then
        report, message, err = source:report(session:query(), options)
    end
    if not report then return nil, message, err end

    local screen =
        { width = output.terminal(output.STDOUT), color = output.has_color(output.STDOUT) }
    render.write(report, session.flags.output, screen, output.write)
    for _, warning in ipairs(session.flags.output ~= "table" and report.warnings or {}) do
        output.complain("warning: " .. warning.message)
    end
    if not session.flags.policy[1] then return true end
    return gate(report)
end

return M
