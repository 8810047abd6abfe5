---kubestatus health
local Grid = require("kubestatus.cli.grid")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local health = require("kubestatus.health")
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
    operands = flags.TARGETS,
    flags = {
        { "--test DIR", "Run a folder's health_test.yaml files, and exit 1 if a test fails." },
    },
}

---@param answers table[]
local function print_table(answers)
    Grid.print_objects(answers, { "STATUS", "MESSAGE" }, function(answer)
        return answer.status ~= "" and answer.status or nil, describe.excerpt(answer.message)
    end)
end

---@param session kubestatus.Session
local function check_targets(session)
    local scripts = session:health()
    if not scripts then
        return failure.raise("input", "give --scripts DIR and a target, or --test DIR")
    end
    local function health_of(object)
        local answer = health.judge(scripts, object, { heeds_deletion = true })
        local metadata = type(object.metadata) == "table" and object.metadata or {}
        local named = { kind = object.kind, namespace = metadata.namespace, name = metadata.name }
        return tables.merged(answer, named)
    end
    session:answer_targets("get", {}, print_table, health_of)
end

---@param answer kubestatus.Health
---@return string
local function spell(answer)
    return ('%s "%s"'):format(answer.status == "" and "no status" or answer.status, answer.message)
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
local function run_tests(session)
    local given = session.flags
    if #given.targets + #given.filename + #given.scripts > 0 or given.from then
        failure.raise("input", "--test goes alone: its folder holds the scripts and the objects")
    end
    local tests = require("kubestatus.health.tests").run(given.test)
    output.answers(given.output, tests, print_tests)
    local failed = 0
    for _, test in ipairs(tests) do
        failed = failed + (test.passed and 0 or 1)
    end
    if failed > 0 then failure.raise("failed", ("%d of %d tests failed"):format(failed, #tests)) end
end

function M.run(session)
    if session.flags.test then return run_tests(session) end
    check_targets(session)
end

return M
