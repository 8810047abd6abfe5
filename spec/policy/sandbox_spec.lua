local cli = require("spec.support.cli")
local files = require("spec.support.files")
local ks = require("kubestatus")
local refusal = require("spec.support.expect").refusal
local world = require("spec.report.world")

local LOOP = { kind = "Deployment", cause = "CrashLoop" }
local NESTED = "local function when() return ('x'):rep(1e9) end "
    .. "ks.policy({ { action = 'fail', when = when } }):decide({})"

local function with_when(body)
    local source = 'return { { action = "fail", when = function(found) %s end } }'
    return source:format(body)
end

describe("a Lua policy file", function()
    it("changes only its own copies", function()
        local policy = assert(ks.policy([[
            local rules = ks.policy.fail_fast
            string.upper, table.insert, math.floor, ks.policy.load = nil
            rules[1].after, rules[2].cause[1] = 0, "Evicted"
            return { { action = "fail", when = function(found) found.cause = nil end } }]]))
        assert.equal("wait", (policy:decide(LOOP)))
        assert.same({ "A", "CrashLoop" }, { ("a"):upper(), LOOP.cause })
        assert.is_function(table.insert and math.floor and ks.policy.load)
        assert.equal(60, ks.policy.fail_fast[1].after)
        assert.not_equal("Evicted", ks.policy.fail_fast[2].cause[1])
    end)

    it("has the host's Lua, and keeps its variables between calls", function()
        local policy = assert(ks.policy(with_when(([[
            calls = (calls or 0) + 1
            return calls == 2 and tostring(4 / 2) == %q and ("a"):rep(2, ",") == "a,a"
                and table.concat(table.move({ 1, 2 }, 1, 2, 2)) == "112" and not (io or os or load)
        ]]):format(tostring(4 / 2)))))
        collectgarbage()
        assert.same({ "wait", "fail" }, { policy:decide(LOOP), (policy:decide(LOOP)) })
    end)

    it("can load, ask and join other policies", function()
        local base = files.temp_file(with_when('return found.name == "a"'), "base.lua")
        local policy = assert(ks.policy(([[
            local base = assert(ks.policy.load(%q))
            local own = ks.policy({ { when = type, action = "retry" } })
            assert(#base.rules == 1 and base:decide({ name = "a" }) == "fail")
            assert(select(3, ks.policy("- {}")).code == "input" and own:decide({ 1 }) == "retry")
            return { base, ks.policy(ks.policy.fail_fast), ks.policy({}) }]]):format(base)))
        collectgarbage()
        assert.equal("fail", (policy:decide({ name = "a" })))
        assert.equal("fail", (policy:decide(LOOP, { age = 60 })))
        assert.equal("wait", (policy:decide({ kind = "Job", cause = "CrashLoop" }, { age = 60 })))
    end)

    it("may not load itself", function()
        local path = files.temp_dir() .. "/self.lua"
        files.write(path, ("return assert(ks.policy.load(%q))"):format(path))
        refusal("it loads itself", ks.policy.load(path))
        assert(ks.policy("return {}"))
    end)

    it("is given a diagnosis that refers to itself", function()
        local odd = { file = io.stdout }
        odd.self = odd
        assert.equal("fail", (ks.policy(with_when("return found.self == found")):decide(odd)))
    end)

    for code, limit in pairs({
        ["while true do end"] = "stopped at the limit of",
        ["local s = 'x' while true do s = s .. s end"] = "limit of 64 MiB",
        ["local s = (''):rep(2 ^ 31 - 1)"] = "limit of 10000000 instructions",
        ["table.move({}, 1, 2 ^ 30, 2)"] = "limit of 10000000 instructions",
        [NESTED] = "limit of 64 MiB",
    }) do
        it("is stopped, when it loads or decides, in " .. code, function()
            refusal(limit, ks.policy("local _ " .. code))
            local policy = assert(ks.policy(with_when(code)))
            for _ = 1, 2 do
                assert.error_matches(function()
                    policy:decide(LOOP)
                end, limit, 1, true)
            end
        end)
    end

    it("has the limits anew for each decision", function()
        local policy = assert(ks.policy(with_when("return (''):rep(4e6)")))
        for _ = 1, 4 do
            assert.equal("fail", (policy:decide(LOOP)))
        end
    end)

    it("that spins ends the command, which names it", function()
        local path = files.temp_file(with_when("while true do end"), "gate.lua")
        local dump = { stdin = world.text({ world.job("x") }) }
        local result = cli.run({ "wait", "job/x", "--from", "-", "--policy", path }, dump)
        assert.equal(2, result.code)
        assert.matches(
            "^kubestatus: cannot use the policy .*gate.lua: policy:1: stopped",
            result.stderr
        )
    end)
end)
