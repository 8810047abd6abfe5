local contract = require("spec.release.contract")
local files = require("spec.support.files")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")

local holds, merge = contract.holds, objects.merge

---A case is the action, the diagnosis's fields, and perhaps the circumstances.
local function assert_decides(policy, cases)
    for index, case in ipairs(cases) do
        local diagnosis = merge({ kind = "Job", status = "InProgress" }, case[2])
        assert.equal(case[1], (policy:decide(diagnosis, case[3])), "case " .. index)
    end
end

local LOST = { fault = "infrastructure", status = "Failed" }
local UPLOAD = { name = "warm", container = "upload", exit_code = 75 }

local EVERY_KEY = {
    { "wait", {} },
    { "accept", { cause = "Suspended" } },
    { "fail", { cause = "ImagePull" }, { age = 120 } },
    { "fail", { cause = "QuotaExceeded" }, { age = "2m" } },
    { "wait", { cause = "ImagePull" }, { age = 119 } },
    { "retry", LOST },
    { "retry", LOST, { attempt = 2 } },
    { "fail", LOST, { attempt = 3 } },
    { "wait", merge(LOST, { fault = "workload" }) },
    { "wait", merge(LOST, { status = "InProgress" }) },
    { "accept", { kind = "Deployment", namespace = "lab" } },
    { "accept", { kind = "Database", namespace = "lab" } },
    { "wait", { kind = "Job", namespace = "lab" } },
    { "wait", { kind = "Deployment", namespace = "shop" } },
    { "retry", UPLOAD, { attempt = 100 } },
    { "wait", merge(UPLOAD, { name = "migrate" }) },
    { "wait", merge(UPLOAD, { container = "main" }) },
    { "wait", merge(UPLOAD, { exit_code = 1 }) },
    { "accept", { cause = "InvalidImage", outdated = true } },
    { "fail", { cause = "InvalidImage" } },
    { "fail", { message = "its disk 12 is full" } },
    { "fail", { detail = "disk 3 is full" } },
    { "wait", { message = "disk a is full" } },
    { "fail", { restarts = 5 }, { age = 30 } },
    { "wait", { restarts = 5 }, { age = 29 } },
    { "wait", { restarts = 4 }, { age = 30 } },
    { "wait", { cause = "Unclaimed" } },
}

local VOCABULARY = {
    status = "Current InProgress Failed Terminating",
    fault = "workload configuration infrastructure unknown",
    cause = [[OOM AppError CrashLoop StartError ProbeFailed DeadlineExceeded InvalidImage ImagePull
        ConfigError VolumeMount QuotaExceeded AdmissionDenied Suspended Unclaimed Evicted Preempted
        NodeLost NodeRejected Unschedulable SandboxError NodeSilent ProgressDeadline Unknown]],
}

describe("a released policy", function()
    for name, extension in pairs({
        ["every_key.yaml"] = "yml",
        ["every_key.json"] = "JSON",
        ["every_key.rules"] = "lua",
    }) do
        it("in " .. name .. " decides the same, from its file, a renamed one or text", function()
            local text = contract.read("policies/" .. name)
            for _, policy in ipairs({
                (assert(ks.policy.load(contract.path("policies/" .. name)))),
                (assert(ks.policy.load(files.temp_file(text, "policy." .. extension)))),
                (assert(ks.policy(text))),
            }) do
                assert.equal(9, #policy.rules)
                assert_decides(policy, EVERY_KEY)
            end
        end)
    end

    it("in code.lua decides the same", function()
        local seed = { name = "seed", pod = "seed-a" }
        local cases = {
            { "retry", seed, { age = 2, attempt = 2 } },
            { "wait", seed, { age = 2 } },
            { "wait", seed, { attempt = 2 } },
            { "accept", { cause = "Suspended" } },
            { "fail", { cause = "ImagePull" }, { age = 60 } },
        }
        assert_decides(assert(ks.policy.load(contract.path("policies/code.lua"))), cases)
        assert_decides(assert(ks.policy(contract.read("policies/code.lua"))), cases)
    end)

    for key, words in pairs(VOCABULARY) do
        it("matches on each " .. key, function()
            for _, word in ipairs(lists.words(words)) do
                local policy = ks.policy({ { [key] = word, action = "retry" } })
                assert_decides(
                    policy,
                    { { "retry", { [key] = word } }, { "wait", { [key] = "other" } } }
                )
            end
        end)
    end

    it("takes each form of a duration", function()
        for after, seconds in pairs({
            ["500ms"] = 0.5,
            ["90s"] = 90,
            ["1h30m"] = 5400,
            ["2d"] = 172800,
            [1.5] = 1.5,
        }) do
            assert_decides(ks.policy({ { after = after, action = "fail" } }), {
                { "fail", {}, { age = seconds } },
                { "wait", {}, { age = seconds - 0.1 } },
            })
        end
    end)

    it("that is empty has the defaults, which are not among its rules", function()
        for _, policy in ipairs({ ks.policy(), ks.policy({}), (assert(ks.policy("[]"))) }) do
            holds({}, policy.rules)
            assert_decides(policy, {
                { "fail", { cause = "InvalidImage" } },
                { "wait", { cause = "InvalidImage", outdated = true } },
                { "accept", { cause = "Unclaimed" } },
                { "wait", { cause = "ImagePull" }, { age = 3600 } },
            })
        end
    end)

    it("fail_fast fails its causes after 60 s", function()
        for causes, in_a_job in pairs({
            ["ImagePull ConfigError AdmissionDenied"] = "fail",
            ["CrashLoop OOM StartError"] = "wait",
        }) do
            for _, cause in ipairs(lists.words(causes)) do
                local stuck = { kind = "Deployment", cause = cause }
                assert_decides(ks.policy(ks.policy.fail_fast), {
                    { "fail", stuck, { age = 60 } },
                    { "wait", stuck, { age = 59 } },
                    { "wait", merge(stuck, { outdated = true }), { age = 60 } },
                    { in_a_job, { kind = "Job", cause = cause }, { age = 60 } },
                    { in_a_job, { kind = "Pod", cause = cause, in_job = true }, { age = 60 } },
                })
            end
        end
    end)

    it("gives the first rule that matches, or when to ask again", function()
        local rule = { cause = "OOM", after = "1m", action = "retry" }
        local policy = ks.policy({ rule, { after = "1m", action = "fail" } })
        local diagnosis = { kind = "Job", status = "Failed", cause = "OOM" }
        holds(rule, policy.rules[1])
        holds({ "retry", rule }, { policy:decide(diagnosis, { age = 60 }) })
        assert.same({ "wait", nil, 40 }, { policy:decide(diagnosis, { age = 20 }) })
    end)

    it("that is unsound raises as a table, and fails as text or a file", function()
        assert.has_error(function()
            ks.policy({ { cause = "NoSuchCause", action = "fail" } })
        end)
        for _, text in ipairs({
            "- {no_such_key: 1, action: fail}",
            "- {cause: null, action: fail}",
            "- {cause: OOM}",
        }) do
            contract.fails({ code = "input" }, ks.policy(text))
        end
        contract.fails({ code = "input" }, ks.policy.load(contract.path("absent.yaml")))
    end)
end)
