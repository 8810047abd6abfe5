---kubestatus wait
local Display = require("kubestatus.cli.display")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local flags = require("kubestatus.cli.flags")
local json = require("kubestatus.json")
local output = require("kubestatus.cli.output")
local policy = require("kubestatus.policy")
local policy_files = require("kubestatus.cli.policy_files")
local render = require("kubestatus.render")
local rule = require("kubestatus.policy.rule")
local tables = require("kubestatus.util.tables")
local tree = require("kubestatus.cli.tree")
local wait = require("kubestatus.wait")

---@type kubestatus.Command
local M = {
    description = "Wait until all targets are done (exit 0), one fails (1), time is up (3), "
        .. "one is not found or gone (4), or the policy says to retry (75).",
    examples = {
        "kubestatus wait job/migrate --timeout 10m --logs 20",
        "kubestatus wait --release shop --fail-fast",
        "kubestatus wait pods -l app=web --for condition=Ready --follow",
        "kubestatus wait pods -l app=web --min-count 3 --fail-on Unschedulable:2m",
        "kubestatus wait namespace/old --deleted",
    },
    formats = tables.extend({ tables.unpack(render.FORMATS) }, { "name" }),
    takes_targets = true,
    takes_releases = true,
}

-- Flags that are passed on as the options of the same name.
local SAME_NAMES = {
    "timeout",
    "deleted",
    "finished",
    "stable_for",
    "strict",
    "must_exist",
    "min_count",
    "interval",
    "logs",
    "attempt",
    "keep_going",
}

function M.configure(command)
    flags.timeout(command, "Give up after this long (default: 5m; 0 looks once).")
    flags.option(
        command,
        "--for WHAT*",
        "As in kubectl: condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE], create or delete."
    )
    command:flag("--keep-going", "Do not end at the first failure: give every target's outcome.")
    command:flag("--follow", "Show the logs of the targets' containers as they come.")
    local deleted = command:flag("--deleted", "Wait for the targets to be absent.")
    command:mutex(
        deleted,
        command:flag("--finished", "A pod must run to its end, and not only be ready.")
    )
    local stable_for = flags.duration(
        command,
        "--stable-for",
        "All must stay done this long, with no pod restarting "
            .. "(default: 10s for a container with no probe)."
    )
    command:mutex(deleted, stable_for)
    flags.strict(command)
    command:flag("--must-exist", "Do not wait for a target to be created.")
    flags.integer(command, "--min-count", 0, "How many objects a selector must match (default: 1).")
    flags.duration(command, "--interval", "Poll this often, and do not watch.")
    flags.integer(command, "--logs", 0, "On failure, show the blamed container's last N lines.")
    policy_files.add_flag(command)
    command:flag("--fail-fast", "Fail on pull errors, bad configuration and crash loops after 60s.")
    flags.option(
        command,
        "--fail-on CAUSE[:AFTER],...*",
        "Fail on these causes, at once or after a time."
    )
    flags.option(command, "--accept CAUSE,...*", "Count these causes as done.")
    flags.integer(command, "--attempt", 1, "Which attempt this is, for a policy's max_attempts.")
end

---The flags' rules come first, then the files', then those of --fail-fast.
---@param session kubestatus.Session
---@return table[]?, string?, kubestatus.Failure?
local function rules_of(session)
    local given, rules = session.flags, {}
    local lists = { { "--fail-on", given.fail_on, "fail" }, { "--accept", given.accept, "accept" } }
    for _, flag in ipairs(lists) do
        for item in table.concat(flag[2], ","):gmatch("[^,%s]+") do
            local cause, after = item:match("^([^:]*):(.*)$")
            rules[#rules + 1] = { cause = cause or item, after = after, action = flag[3] }
            local _, problem = rule.compile(rules[#rules])
            if problem then return session.misuse(("%s %s: %s"):format(flag[1], item, problem)) end
        end
    end
    local from_files, message, err = policy_files.rules(given.policy)
    if not from_files then return nil, message, err end
    tables.extend(rules, from_files)
    return tables.extend(rules, given.fail_fast and policy.fail_fast or {})
end

---@param session kubestatus.Session
---@return (string|table)[]?, string?, kubestatus.Failure?
local function targets_of(session)
    local targets, message, err = session:targets(true)
    if not targets or not session.flags.min_count then return targets, message, err end
    for _, target in ipairs(targets) do
        if type(target) == "table" and target.selector then return targets end
    end
    return session.misuse(
        "--min-count counts what -l, --field-selector or --all selects; for pods, see wait-pods"
    )
end

---@param session kubestatus.Session
---@return kubestatus.WaitOptions?, string?, kubestatus.Failure?
local function options_of(session)
    local given, options = session.flags, {}
    for _, name in ipairs(SAME_NAMES) do
        options[name] = given[name]
    end
    for _, text in ipairs(given["for"]) do
        local word, operand = text:match("^(%a*)(.*)$")
        word = word:lower()
        if (word == "condition" or word == "jsonpath") and operand:find("^=") then
            options[word] = tables.extend(options[word] or {}, { operand:sub(2) })
        elseif (word == "create" or word == "delete") and operand == "" then
            options[word .. "d"] = true
        else
            local message =
                "--for takes condition=TYPE, jsonpath={PATH}, create or delete, not '%s'"
            return session.misuse(message:format(text))
        end
    end
    for _, name in ipairs(options.deleted and wait.NOT_WITH_DELETED or {}) do
        if options[name] then
            return session.misuse("a wait for deletion can demand nothing else of its targets")
        end
    end
    if given.follow and given.from then return session.misuse("a dump has no logs to follow") end
    local rules, message, err = rules_of(session)
    options.policy = rules
    return rules and options, message, err
end

---@param result kubestatus.WaitResult
---@param session kubestatus.Session
local function print_result(result, session)
    local given = session.flags
    if given.output == "json" then return output.json(result) end
    if given.output ~= "table" and given.output ~= "name" then
        local text = assert(render.render(result, given.output))
        return output.write(text, text:find("\n$") and "" or "\n")
    end
    local done, unfinished = {}, {}
    for _, diagnosis in ipairs(result.targets) do
        if diagnosis.reason ~= "NotObserved" then
            table.insert(diagnosis.done and done or unfinished, diagnosis)
        end
    end
    if given.output == "table" then
        return tree.print(tables.extend(done, unfinished), session:now())
    end
    for _, diagnosis in ipairs(done) do
        if diagnosis.name then output.write(core.printable(describe.label(diagnosis)), "\n") end
    end
end

---@param source kubestatus.Source
---@param targets (string|table)[]
---@param options kubestatus.WaitOptions
---@param given table<string, any>
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
local function wait_with_progress(source, targets, options, given)
    local display = Display.new()
    options.abort = display.tick
    function options.on_change(diagnosis)
        display:show_diagnosis(diagnosis)
    end
    -- Any other format is for a program, which must find nothing else on stdout.
    local fd = given.output == "table" and output.STDOUT or output.STDERR
    options.on_log = given.follow
        and function(line, origin)
            display:show_log(line, origin, fd)
        end
    return wait.run(source._backend, targets, options)
end

function M.run(session)
    local options, source, result
    local targets, message, err = targets_of(session)
    if targets then
        options, message, err = options_of(session)
    end
    if options then
        source, message, err = session:source()
    end
    if targets and options and source then
        result, message, err = wait_with_progress(source, targets, options, session.flags)
    end
    local ending = result
        or tables.merged({ elapsed = 0, targets = json.array(), message = message }, err)
    print_result(ending, session)
    if ending.logs_error then output.complain("logs may be missing: " .. ending.logs_error) end
    return result, message, err
end

return M
