---kubestatus wait
local Display = require("kubestatus.cli.display")
local flags = require("kubestatus.cli.flags")
local json = require("kubestatus.json")
local output = require("kubestatus.cli.output")
local policy = require("kubestatus.policy")
local policy_files = require("kubestatus.cli.policy_files")
local render = require("kubestatus.render")
local rule = require("kubestatus.policy.rule")
local tables = require("kubestatus.tables")
local tree = require("kubestatus.cli.tree")
local wait = require("kubestatus.wait")

---@type kubestatus.Command
local M = {
    description = "Wait until all targets are done (exit 0), one fails (1), time is up (3), "
        .. "one is not found or gone (4), or the policy says to retry (75).",
    examples = {
        "kubestatus wait job/migrate --timeout 10m --logs 20",
        "helm get manifest app | kubestatus wait -f - --fail-fast",
        "kubestatus wait pods -l app=web --min-count 3 --fail-on Unschedulable:2m",
        "kubestatus wait namespace/old --deleted",
    },
    formats = render.FORMATS,
    takes_targets = true,
}

function M.configure(command)
    flags.duration(command, "--timeout", "Give up after this long (default: 5m; 0 looks once).")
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
    command:mutex(deleted, flags.strict(command))
    command:flag("--must-exist", "Do not wait for a target to be created.")
    flags.integer(command, "--min-count", 0, "How many objects a selector must match (default: 1).")
    flags.duration(command, "--interval", "Poll this often, and do not watch.")
    flags.integer(command, "--logs", 0, "On failure, show the blamed container's last N lines.")
    policy_files.add_flag(command)
    command:flag("--fail-fast", "Fail on pull errors, bad configuration and crash loops after 60s.")
    command
        :option("--fail-on", "Fail on these causes, at once or after a time.")
        :argname("CAUSE[:AFTER],...")
        :count("*")
    command:option("--accept", "Count these causes as done."):argname("CAUSE,..."):count("*")
    flags.integer(command, "--attempt", 1, "Which attempt this is, for a policy's max_attempts.")
end

---The flags' rules come first, then the files', then those of --fail-fast.
---@param session kubestatus.Session
---@return table[]?, string?, kubestatus.Failure?
local function rules_of(session)
    local given, rules = session.flags, {}
    for _, flag in ipairs({
        { "--fail-on", given.fail_on, "fail" },
        { "--accept", given.accept, "accept" },
    }) do
        for item in table.concat(flag[2], ","):gmatch("[^,%s]+") do
            local cause, after = item:match("^([^:]*):(.*)$")
            rules[#rules + 1] = { cause = cause or item, after = after, action = flag[3] }
            local _, problem = rule.compile(rules[#rules])
            if problem then return session.misuse(("%s %s: %s"):format(flag[1], item, problem)) end
        end
    end
    local from_files, message, why = policy_files.rules(given.policy)
    if not from_files then return nil, message, why end
    tables.extend(rules, from_files)
    return tables.extend(rules, given.fail_fast and policy.fail_fast or {})
end

---@param session kubestatus.Session
---@return (string|table)[]?, string?, kubestatus.Failure?
local function targets_of(session)
    local targets, message, why = session:targets(true)
    if not targets or not session.flags.min_count then return targets, message, why end
    for _, target in ipairs(targets) do
        if type(target) == "table" and target.selector then return targets end
    end
    return session.misuse(
        "--min-count counts what -l, --field-selector or --all selects; for pods, see wait-pods"
    )
end

---@param result kubestatus.WaitResult
---@param given table<string, any>
local function print_result(result, given)
    if given.output == "json" then return output.json(result) end
    if given.output ~= "table" then
        local text = assert(render.render(result, given.output))
        return output.write(text, text:find("\n$") and "" or "\n")
    end
    local done, unfinished = {}, {}
    for _, diagnosis in ipairs(result.targets) do
        if diagnosis.reason ~= "NotObserved" then
            table.insert(diagnosis.done and done or unfinished, diagnosis)
        end
    end
    return tree.print(tables.extend(done, unfinished), given.now)
end

function M.run(session)
    local given, rules, source, result = session.flags, nil, nil, nil
    local targets, message, why = targets_of(session)
    if targets then
        rules, message, why = rules_of(session)
    end
    if rules then
        source, message, why = session:source()
    end
    if source then
        local display = Display.new()
        result, message, why = wait.run(source._backend, targets, {
            timeout = given.timeout,
            deleted = given.deleted,
            finished = given.finished,
            stable_for = given.stable_for,
            strict = given.strict,
            must_exist = given.must_exist,
            min_count = given.min_count,
            interval = given.interval,
            logs = given.logs,
            attempt = given.attempt,
            policy = rules,
            abort = display.tick,
            on_change = function(diagnosis)
                display:show_diagnosis(diagnosis)
            end,
        })
    end
    local nothing_judged = { elapsed = 0, targets = json.array() }
    print_result(result or tables.merged(nothing_judged, why), given)
    return result, message, why
end

return M
