---kubestatus health
local Grid = require("kubestatus.cli.grid")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Command
local M = {
    description = "Say what Argo CD health scripts make of objects, or test the scripts. "
        .. "It exits 0 whatever the health; for a gate, use wait --scripts.",
    examples = {
        "kubestatus health database/orders --scripts health",
        "kubestatus health databases --from dump.yaml --scripts health -o json",
        "kubestatus health --test health",
    },
    takes_targets = true,
}

function M.configure(command)
    flags.option(
        command,
        "--test DIR",
        "Run a folder's health_test.yaml files, and exit 1 if a test fails."
    )
end

---@param scripts kubestatus.HealthScripts
---@param object table
---@return table?, string?, kubestatus.Failure?
local function health_of(scripts, object)
    local health, message, err = scripts:check(object)
    if not health then return nil, message, err end
    return tables.merged(health, {
        kind = object.kind,
        namespace = tables.dig(object, "metadata", "namespace"),
        name = tables.dig(object, "metadata", "name"),
    })
end

---@param session kubestatus.Session
---@return table[]?, string?, kubestatus.Failure?
local function check_targets(session)
    local scripts, problem, cause = session:health()
    if cause then return nil, problem, cause end
    if not scripts then return session.misuse("give --scripts DIR and a target, or --test DIR") end
    return session:ask_about_targets(function(source, target)
        local found, message, err = source:get(target)
        if not found then return nil, message, err end
        if found.kind then return health_of(scripts, found) end
        local answers = {}
        for index, object in ipairs(found) do
            answers[index], message, err = health_of(scripts, object)
            if err then return nil, message, err end
        end
        return answers
    end)
end

---@param answers table[]
local function print_table(answers)
    Grid.print_objects(answers, { "STATUS", "MESSAGE" }, function(answer)
        return { answer.status ~= "" and answer.status or nil, describe.excerpt(answer.message) }
    end)
end

---@param health kubestatus.Health
---@return string
local function spell(health)
    return ('%s "%s"'):format(health.status == "" and "no status" or health.status, health.message)
end

---@param tests kubestatus.HealthTest[]
local function print_tests(tests)
    local paint = output.painter(output.STDOUT)
    for _, test in ipairs(tests) do
        local mark = test.passed and paint("PASS", "green") or paint("FAIL", "red")
        output.write(mark, "  ", core.printable(test.input), "\n")
        if not test.passed then
            output.write("      expected  ", core.printable(spell(test.expected)), "\n")
            output.write("      got       ", core.printable(test.error or spell(test.actual)), "\n")
        end
    end
end

---@param session kubestatus.Session
---@return true?, string?, kubestatus.Failure?
local function run_tests(session)
    local given = session.flags
    if #given.targets + #given.filename + #given.scripts > 0 or given.from then
        return session.misuse("--test goes alone: its folder holds the scripts and the objects")
    end
    local tests, message, err = require("kubestatus.health.tests").run(given.test)
    if not tests then return nil, message, err end
    output.answers(given.output, tests, print_tests)
    local failed = 0
    for _, test in ipairs(tests) do
        failed = failed + (test.passed and 0 or 1)
    end
    if failed == 0 then return true end
    return failure.new("failed", ("%d of %d tests failed"):format(failed, #tests))
end

function M.run(session)
    if session.flags.test then return run_tests(session) end
    local answers, message, err = check_targets(session)
    if answers then output.answers(session.flags.output, answers, print_table) end
    return answers, message, err
end

return M
