local files = require("spec.support.files")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local OOM = {
    kind = "Deployment",
    namespace = "shop",
    name = "web",
    status = "InProgress",
    message = "Available: 0/1",
    cause = "OOM",
    fault = "workload",
    detail = "out of memory",
    container = "main",
    exit_code = 137,
    restarts = 3,
}

local function action(rules, changes, circumstances)
    return (ks.policy(rules):decide(objects.merge(OOM, changes), circumstances))
end

describe("a policy", function()
    for key, values in pairs({
        cause = { { "AppError", "OOM" }, "AppError" },
        fault = { "workload", "infrastructure" },
        status = { "InProgress", "Failed" },
        kind = { "deploy", "Job" },
        namespace = { { "shop" }, { "sho", "shops" } },
        name = { "web", "we" },
        container = { "main", "sidecar" },
        exit_code = { { 137.0, 143 }, 1 },
        message = { "^out of %a+$", "^memory" },
        min_restarts = { 3, 4 },
        outdated = { false, true },
        after = { "1m30s", 91 },
        when = { type, rawequal },
    }) do
        it("matches on " .. key, function()
            assert.equal(
                "fail",
                action({ { [key] = values[1], action = "fail" } }, {}, { age = 90 })
            )
            assert.equal(
                "wait",
                action({ { [key] = values[2], action = "fail" } }, {}, { age = 90 })
            )
        end)
    end

    it("lets the first rule that matches decide, and returns it", function()
        local rules = {
            { cause = "AppError", action = "fail" },
            { cause = "OOM", action = "accept" },
            { action = "fail" },
        }
        local chosen, rule = ks.policy(rules):decide(OOM)
        assert.equal("accept", chosen)
        assert.equal(rules[2], rule)
    end)

    it("calls each when once and in order, and lets it yield", function()
        local function rule(name, action_name)
            local function when(diagnosis, circumstances)
                return coroutine.yield(name, diagnosis, circumstances)
            end
            return { when = when, action = action_name }
        end
        local policy = ks.policy({ rule("first", "accept"), rule("second", "fail") })
        local decide = coroutine.wrap(policy.decide)
        local name, diagnosis, circumstances = decide(policy, OOM, { age = 5 })
        assert.same({ "first", { age = 5, attempt = 1 } }, { name, circumstances })
        assert.equal(OOM, diagnosis)
        assert.equal("second", (decide(nil)))
        assert.same({ "fail", policy.rules[2], 1 }, { decide("yes") })
    end)

    it("is not changed by what becomes of the tables that it was made from", function()
        local rule = { name = {}, action = "fail" }
        for index = 1, 5000 do
            rule.name[index] = "web-" .. index
        end
        local policy = ks.policy({ rule })
        rule.name, rule.action = nil, "accept"
        collectgarbage()
        assert.equal("fail", (policy:decide({ name = "web-4321" })))
        assert.equal("wait", (policy:decide({ name = "web-5001" })))
    end)

    it("turns retry into fail when the attempts are spent", function()
        local rules = { { action = "retry", max_attempts = 3 } }
        assert.equal("retry", action(rules, {}, { attempt = 2 }))
        assert.equal("fail", action(rules, {}, { attempt = 3 }))
    end)

    it("by default fails only an invalid image, after the user's rules", function()
        assert.equal("wait", action({}, {}, { age = 1e6 }))
        assert.equal("accept", action({}, { cause = "Unclaimed" }))
        assert.equal("fail", action({}, { cause = "InvalidImage" }))
        assert.equal("wait", action({}, { cause = "InvalidImage", outdated = true }))
        assert.equal("wait", action({ { action = "wait" } }, { cause = "InvalidImage" }))
    end)

    it(
        "with fail_fast fails after a minute, but not a Job's crashes nor an older revision",
        function()
            for cause in
                ("ImagePull ConfigError AdmissionDenied CrashLoop OOM StartError"):gmatch("%S+")
            do
                assert.equal("wait", action(ks.policy.fail_fast, { cause = cause }, { age = 59 }))
                assert.equal(
                    "fail",
                    action({ ks.policy.fail_fast }, { cause = cause }, { age = "1m" })
                )
                assert.equal(
                    "wait",
                    action(ks.policy.fail_fast, { cause = cause, outdated = true }, { age = 60 })
                )
            end
            assert.equal("wait", action(ks.policy.fail_fast, { kind = "Job" }, { age = 60 }))
            assert.equal(
                "fail",
                action(ks.policy.fail_fast, { kind = "Job", cause = "ImagePull" }, { age = 60 })
            )
        end
    )

    for text, rule in pairs({
        ["rule 2: unknown key casue; did you mean cause?"] = { casue = "OOM", action = "fail" },
        ["rule 2: cause must be a known value, not OOMM; did you mean OOM?"] = {
            cause = "OOMM",
            action = "fail",
        },
        ["rule 2: action is missing"] = { cause = "OOM" },
        ["rule 2: action must be one of"] = { action = "explode" },
        ["rule 2: after must be seconds"] = { after = "10 minutes", action = "fail" },
        ["rule 2: exit_code must be a whole number"] = { exit_code = "137", action = "fail" },
        ["rule 2: name must be a value or a list that is not empty"] = {
            name = {},
            action = "fail",
        },
        ["rule 2: max_attempts goes only with"] = { max_attempts = 2, action = "fail" },
        ["rule 2: a rule must be a table"] = "fail",
    }) do
        it("refuses at load: " .. text, function()
            assert.error_matches(function()
                ks.policy({ { action = "wait" }, rule })
            end, text, 1, true)
        end)
    end

    it("refuses exactly the patterns that Lua would raise on", function()
        for pattern in ("x[a x% x( x) x%b( x%fa x%1 x[%] x[^]"):gmatch("%S+") do
            assert.is_false(pcall(string.match, "x", pattern), pattern)
            assert.is_false(pcall(ks.policy, { { message = pattern, action = "fail" } }), pattern)
        end
        for _, pattern in ipairs({ "[]]", "[^%]]+", "(a)%1", "%b()", "%f[%w]x", "%(%.", "()" }) do
            assert.is_table(ks.policy({ { message = pattern, action = "fail" } }))
        end
    end)

    local YAML = "# ours\n- cause: [OOM, Evicted]\n  exit_code: 137\n  after: 1m\n  action: retry\n"
    for name, text in pairs({
        ["p.yaml"] = YAML,
        ["windows.yml"] = "\239\187\191---\r\n" .. YAML:gsub("\n", "\r\n"),
        ["utf16.yaml"] = "\255\254" .. YAML:gsub(".", "%0\0"),
        ["p.json"] = '[{"cause": ["OOM"], "exit_code": 137, "after": 60, "action": "retry"}]',
        ["p.lua"] = [[
            local ks = require "kubestatus"
            return { { cause = "OOM", after = "60s", action = "retry" }, ks.policy.fail_fast }]],
        ["bare.lua"] = '{ { when = function() return 1 end, after = 60, action = "retry" } }',
    }) do
        it("loads from " .. name .. ", as a file and as text", function()
            local path = files.temp_dir() .. "/" .. name
            files.write(path, text)
            for _, policy in ipairs({ assert(ks.policy.load(path)), assert(ks.policy(text)) }) do
                assert.equal("wait", (policy:decide(OOM, { age = 59 })))
                assert.equal("retry", (policy:decide(OOM, { age = 60 })))
            end
        end)
    end

    for text, problem in pairs({
        ["- cause:\n  action: accept"] = "rule 1: cause has no value",
        ["cause: OOM\naction: fail"] = "must be a list of rules",
        ["- action: fail\n---\n- action: wait"] = "several YAML documents",
        ['// gate\n[{"action": "fail"}]'] = "JSON cannot have comments",
        ["- {action: fail"] = "line 2",
        [""] = "it is empty",
        ["return os.exit(0)"] = "os",
        ["return {"] = "policy:1:",
    }) do
        it("fails as input on a file with: " .. problem, function()
            local policy, message, failure = ks.policy.load(files.temp_file(text))
            assert.is_nil(policy)
            assert.equal("input", failure.code)
            assert.matches(problem, message, 1, true)
        end)
    end
end)

describe("fail_fast, given a field,", function()
    local PORT = "containers[a].readinessProbe.httpGet.port"
    local PATH = "containers[a].readinessProbe.httpGet.path"
    for _, row in ipairs({
        {
            "a selector that no node meets",
            "Unschedulable",
            "configuration",
            "nodeSelector.a",
            "fail",
        },
        {
            "a request on a full cluster",
            "Unschedulable",
            "infrastructure",
            "requests.cpu",
            "wait",
        },
        {
            "a class that is absent",
            "ProvisioningFailed",
            "configuration",
            "storageClassName",
            "fail",
        },
        { "a port's name", "ProbeFailed", "workload", PORT, "fail", value = "web" },
        { "a port's number", "ProbeFailed", "workload", PORT, "wait", value = "90" },
        {
            "a number that changed",
            "ProbeFailed",
            "workload",
            PORT,
            "fail",
            value = "90",
            changed = PORT,
        },
        { "a path", "ProbeFailed", "workload", PATH, "wait", changed = "containers[a].image" },
        { "a path that changed", "ProbeFailed", "workload", PATH, "fail", changed = PATH },
    }) do
        it(("says %s to %s"):format(row[5], row[1]), function()
            local diagnosis =
                { kind = "Deployment", status = "InProgress", cause = row[2], fault = row[3] }
            diagnosis.field = { path = row[4], value = row.value }
            diagnosis.changes = row.changed and { { path = row.changed } }
            local policy = ks.policy(ks.policy.fail_fast)
            assert.equal("wait", policy:decide(diagnosis, { age = 59 }))
            assert.equal(row[5], policy:decide(diagnosis, { age = 60 }))
        end)
    end
end)
