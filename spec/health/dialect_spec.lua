local cli = require("spec.support.cli")
local files = require("spec.support.files")
local health = require("spec.support.health")

describe("as in gopher-lua,", function()
    for _, case in ipairs(require("spec.health.dialect_cases")) do
        it(case[1]:sub(1, 70):gsub("[#\n]", " ") .. " is " .. case[2]:sub(1, 30), function()
            assert.equal(case[2], health.evaluate(case[1], case[3]))
        end)
    end
end)

describe("a chain of `..`", function()
    it("is right wherever the stack has to grow", function()
        for locals = 0, 80 do
            local padding = ("local _ = 0 "):rep(locals)
            assert.equal("1 of 2 ready", health.evaluate("1 .. ' of ' .. 2 .. ' ready'", padding))
        end
    end)

    it("survives a __concat that grows the stack", function()
        local script = [[
            local function depth(n) return n > 0 and 1 + depth(n - 1) or 0 end
            t = setmetatable({}, { __concat = function() return depth(3000) end })]]
        assert.equal("3000", health.evaluate("t .. 'a' .. t .. t", script))
    end)
end)

describe("a script's clock", function()
    it("tells the time", function()
        local before = os.time()
        local seen = tonumber(health.evaluate("os.time()"))
        -- The host's `os.time` reads a coarse clock, which turns to a new second a little late.
        assert.is_true(before <= seen and seen <= os.time() + 1)
    end)

    it("refuses a date that lacks a part", function()
        assert.matches("the date's day is missing", health.run("os.time({year=1,month=1})").message)
    end)

    it("is in UTC whatever the host's zone", function()
        local script = files.temp_file([[
            local evaluate = require("spec.support.health").evaluate
            local noon = evaluate("os.time({ year = 1970, month = 1, day = 1 })")
            io.write(evaluate("os.date('%H', 0)"), " ", noon)]])
        assert.equal("00 43200", cli.run({}, { script = script, env = { TZ = "XXX-9" } }).stdout)
    end)
end)
