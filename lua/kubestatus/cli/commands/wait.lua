---kubestatus wait
local Deploy = require("kubestatus.cli.deploy")
local Display = require("kubestatus.cli.display")
local account = require("kubestatus.util.account")
local copies = require("kubestatus.cli.copies")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local formats = require("kubestatus.cli.formats")
local json = require("kubestatus.util.json")
local output = require("kubestatus.cli.output")
local policy = require("kubestatus.policy")
local tables = require("kubestatus.util.tables")
local wait = require("kubestatus.wait")

-- These formats are read beside stderr, which need not repeat them. The others go to a file.
local IS_FOR_THE_LOG = { table = true, github = true }

---@type kubestatus.Command
local M = {
    description = "Wait until all targets are done (exit 0), one fails (1), time is up (3), "
        .. "one is not found or gone (4), or the policy says to retry (75). "
        .. "A COMMAND is run once they are watched, and what it deploys is judged.",
    examples = {
        "kubestatus wait job/migrate --timeout 10m --logs 20",
        "kubestatus wait --release shop --logs 20 -- helm upgrade --install shop ./chart",
        "kubestatus wait -f k8s/ -- kubectl apply -f k8s/",
        "kubestatus wait pods -l app=web --for condition=Ready --follow",
        "kubestatus wait pods -l app=web --min-count 3 --fail-on Unschedulable:2m",
        "kubestatus wait namespace/old --deleted",
    },
    formats = formats.OF_WAIT,
    operands = flags.TARGETS,
    takes_releases = true,
    usage_end = " [-- COMMAND...]",
    flags = {
        { "--timeout D", "Give up after this long (default: 5m; 0 looks once).", negative = "7d" },
        {
            "--for WHAT*",
            "As in kubectl: condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE], create or delete.",
        },
        { "--keep-going", "Do not end at the first failure: give every target's outcome." },
        { "--follow", "Show the logs of the targets' containers as they come." },
        { "--deleted", "Wait for the targets to be absent." },
        {
            "--finished",
            "A pod must run to its end, and not only be ready.",
            excludes = "--deleted",
        },
        {
            "--stable-for D",
            "All must stay done this long, with no pod restarting "
                .. "(default: 10s for a container with no probe).",
            excludes = "--deleted",
        },
        flags.STRICT,
        { "--must-exist", "Do not wait for a target to be created." },
        { "--min-count N", "How many objects a selector must match (default: 1)." },
        { "--min-ready N|P%", "A workload is done once so many of its new pods are ready." },
        flags.INTERVAL,
        { "--logs N", "On failure, show the last N lines of the container to blame." },
        flags.WRITE,
        flags.CAPTURE,
        flags.POLICY,
        { "--fail-fast", "Fail on pull errors, bad configuration and crash loops after 60s." },
        {
            "--fail-on CAUSE[:AFTER],...*",
            "Fail on these causes, reasons or warnings, at once or after a time.",
        },
        { "--accept CAUSE,...*", "Count these causes, reasons or warnings as done." },
        { "--attempt N", "Which attempt this is, for a policy's max_attempts.", least = 1 },
    },
}

---The flags' rules come first, then the files', then those of --fail-fast.
---@param session kubestatus.Session
---@return table[]
local function rules_of(session)
    local given, rules = session.flags, {}
    local function add(flag, values, action)
        for _, item in ipairs(tables.split(table.concat(values, ","), "[^,%s]+")) do
            local word, after = item:match("^([^:]*):(.*)$")
            local place, fields = flag .. " " .. item, { after = after, action = action }
            tables.extend(rules, failure.within(place, policy._for_word, word or item, fields))
        end
    end
    add("--fail-on", given.fail_on, "fail")
    add("--accept", given.accept, "accept")
    tables.extend(rules, session:policy_rules())
    return tables.extend(rules, given.fail_fast and policy.fail_fast or {})
end

---@param session kubestatus.Session
---@return kubestatus.WaitOptions
local function options_of(session)
    local given, options = session.flags, session:options(wait.OPTIONS)
    for _, text in ipairs(given["for"]) do
        local word, operand = text:match("^(%a*)(.*)$")
        word = word:lower()
        if (word == "condition" or word == "jsonpath") and operand:find("^=") then
            options[word] = tables.extend(options[word] or {}, { operand:sub(2) })
        elseif (word == "create" or word == "delete") and operand == "" then
            options[word .. "d"] = true
        else
            local expected = "condition=TYPE, jsonpath={PATH}, create or delete"
            failure.raise("input", ("--for takes %s, not '%s'"):format(expected, text))
        end
    end
    for _, name in ipairs(options.deleted and wait.NOT_WITH_DELETED or {}) do
        if options[name] then
            failure.raise("input", "a wait for deletion can demand nothing else of its targets")
        end
    end
    if options.min_ready and given["for"][1] then
        failure.raise("input", "--min-ready and --for each say when a target is done; give one")
    end
    if given.follow and given.from then failure.raise("input", "a dump has no logs to follow") end
    options.policy = rules_of(session)
    return options
end

---@param target string|table
---@return boolean
local function is_selection(target)
    return type(target) == "table" and target.selector ~= nil
end

---@param session kubestatus.Session
---@return kubestatus.WaitResult
local function wait_with_progress(session)
    local given, targets = session.flags, session:targets(true)
    if given.min_count and not tables.any(targets, is_selection) then
        local message = "--min-count counts what -l, --field-selector or --all selects"
        failure.raise("input", message .. "; for pods, see wait-pods")
    end
    local deploy = Deploy.of(given)
    local options, source, display =
        options_of(session), session:source_of_answers(), Display.new(deploy ~= nil)
    options.abort = display.tick
    function options.on_change(diagnosis)
        display:show_diagnosis(diagnosis)
    end
    -- Any other format is for a program, which must find nothing else on stdout.
    local fd = given.output == "table" and output.STDOUT or output.STDERR
    local function show_log(lines, origin)
        display:show_log(lines, origin, fd)
    end
    local own = { command = deploy, on_lines = given.follow and show_log }
    if not deploy then return wait.run(source, targets, options, own) end
    return deploy:conclude(failure.try(wait.run, source, targets, options, own))
end

---A result is printed however the wait ends, even if it could not start.
function M.run(session)
    local wanted, err = copies.open(session.flags, M.formats)
    local result
    if not err then
        result, err = failure.try(wait_with_progress, session)
    end
    result = result or tables.merged({ elapsed = 0, targets = json.array() }, err)
    local unwritten = copies.write(wanted, result)
    formats.print(result, session.flags.output, nil, true)
    if result.logs_error then output.complain("logs may be missing: " .. result.logs_error) end
    err = err or unwritten
    if not err then return end
    for _, diagnosis in ipairs(IS_FOR_THE_LOG[session.flags.output] and result.targets or {}) do
        err.message = account.abridged(err.message, diagnosis)
    end
    error(err)
end

return M
