local health = require("spec.support.health")
local untimed = require("spec.health.untimed")

local HEALTHY = "\nreturn { status = 'Healthy' }"

local function run_untimed(source)
    return untimed(function(own_health, own_source)
        return own_health.run(own_source)
    end, source)
end

local function assert_stopped(limit, source, run)
    local result = (run or health.run)(source .. HEALTHY)
    assert.equal("Unknown", result.status)
    assert.matches("^example%.com/Widget:%d+: stopped at the limit of " .. limit, result.message)
end

describe("the sandbox", function()
    it("names the script and the line of an endless loop", function()
        assert.same({
            status = "Unknown",
            message = "example.com/Widget:3: stopped at the limit of 10000000 instructions",
        }, run_untimed("local n = 0\n\nwhile true do n = n + 1 end"))
    end)

    it("names the script and the line of a memory bomb", function()
        assert.same({
            status = "Unknown",
            message = "example.com/Widget:2: stopped at the limit of 64 MiB of memory",
        }, run_untimed("local s = 'x'\nwhile true do s = s .. s end"))
    end)

    it("lets a script work hard within the limits", function()
        -- Twice the memory limit in garbage.
        local churn = [[local piece, n = ('x'):rep(2 ^ 14), 0
            for i = 1, 250 do n = n + #(piece .. i):rep(32):sub(1, 2) end]]
        local answer = " return { status = 'Healthy', message = tostring(n) }"
        assert.equal("500", run_untimed(churn .. answer).message)
        assert.equal(
            "200000",
            run_untimed("local n = 0 for i = 1, 2e5 do n = i end" .. answer).message
        )
    end)

    local spin = "local function spin() while true do end end "
    for _, case in ipairs({
        { "a loop that LuaJIT would compile", "local n = 0 for i = 1, 1e15 do n = n + i end" },
        { "tail calls", "local function f() return f() end f()" },
        { "a loop around pcall", spin .. "while true do pcall(spin) end" },
        { "a loop in an xpcall handler", spin .. "xpcall(error, spin)" },
        { "a handler that waits for the limit", spin .. "xpcall(spin, spin)" },
        { "a loop in a coroutine", spin .. "coroutine.resume(coroutine.create(spin))" },
        {
            "a tree of short coroutines",
            [[local function f(n)
                if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end
              end
              f(60)]],
        },
        { "a loop in a comparison", spin .. "table.sort({ 1, 2, 3 }, spin)" },
        { "a loop in a metamethod", spin .. "tostring(setmetatable({}, { __tostring = spin }))" },
        {
            "a result that shares its tables",
            "local t = {} for i = 1, 60 do t = { a = t, b = t } end do return t end",
        },
    }) do
        it("stops " .. case[1], function()
            -- Which of the limits on work comes first depends on the machine.
            assert_stopped("%d+ [is]", case[2])
        end)
    end

    if _VERSION == "Lua 5.4" then
        it("stops a loop in __close", function()
            local body = "local x <close> = setmetatable({}, { __close = spin }) spin()"
            assert_stopped("%d+ [is]", spin .. "coroutine.wrap(function() " .. body .. " end)()")
        end)
    end

    it("does not walk the whole length of a sparse list", function()
        local items = {}
        for power = 30, 0, -1 do
            items[#items + 1] = ("[%d] = 1"):format(2 ^ power)
        end
        local list = "local t = { " .. table.concat(items, ", ") .. " } "
        assert_stopped("%d+ [is]", list .. "while true do table.insert(t, 1, 0) end")
        assert_stopped("%d+ [is]", list .. "while true do pcall(table.sort, t, rawequal) end")
    end)

    it("stops few instructions that each take long #once", function()
        assert_stopped("2 s", "local s = ('x'):rep(2 ^ 22) while true do s:upper() end")
    end)

    for _, case in ipairs({
        { "one large string", "local s = ('x'):rep(2 ^ 30)" },
        {
            "a growing table",
            "local t, s = {}, ('x'):rep(999) for i = 1, 1e9 do t[i] = s .. i end",
        },
        { "a bomb under pcall", "pcall(string.rep, 'x', 2 ^ 30)" },
    }) do
        it("stops " .. case[1], function()
            assert_stopped("64 MiB", case[2], run_untimed)
        end)
    end

    it("repeats an empty string at once", function()
        assert.equal("", health.evaluate("string.rep('', 2 ^ 62)"))
    end)

    for _, case in ipairs({
        { "functions", "local function f() return 1 + f() end f()" },
        { "gsub", "local function f() return (('x'):gsub('.', f)) end f()" },
        { "coroutines", "local function f() coroutine.wrap(f)() end f()" },
        { "tostring", "tostring(setmetatable({}, { __tostring = tostring }))" },
        { "parentheses", "local n = " .. ("("):rep(100000) },
    }) do
        it("survives endless nesting of " .. case[1], function()
            local result = health.run(case[2] .. HEALTHY)
            assert.equal("Unknown", result.status)
            assert.matches("^example%.com/Widget:", result.message)
        end)
    end

    it("never runs a finalizer", function()
        local script = [[
            local ran = false
            local meta = { __gc = function() ran = true while true do end end }
            for i = 1, 50000 do setmetatable({}, meta) end
            kept = setmetatable({}, meta)]]
        assert.equal(
            "false function",
            health.evaluate("tostring(ran) .. ' ' .. type(meta.__gc)", script)
        )
    end)

    it("keeps a protected metatable", function()
        local script = "local t = setmetatable({}, { __metatable = 1 })"
        assert.equal("false", health.evaluate("(pcall(setmetatable, t, {}))", script))
    end)

    it("offers no more than the documented globals", function()
        local script = [[local function names(t)
            local keys = {}
            for key in pairs(t) do keys[#keys + 1] = key end
            table.sort(keys)
            return table.concat(keys, " ")
        end]]
        for library, expected in pairs({
            _G = "_G actionParams assert collectgarbage coroutine error getmetatable ipairs math "
                .. "next obj os pairs pcall print rawequal rawget rawset require select "
                .. "setmetatable string table tonumber tostring type unpack xpcall",
            ["require('os')"] = "date difftime time",
            ["getmetatable('').__index"] = "byte char find format gmatch gsub len lower match rep "
                .. "reverse sub upper",
            coroutine = "create resume running status wrap yield",
            table = "concat getn insert maxn remove sort",
        }) do
            assert.equal(expected, health.evaluate("names(" .. library .. ")", script))
        end
    end)

    it("loads no other module", function()
        for _, name in ipairs({ "io", "debug", "package", "ffi", "jit", "kubestatus.core" }) do
            assert.equal(
                ("example.com/Widget:1: module '%s' is not available to scripts"):format(name),
                health.run(("require(%q)"):format(name)).message
            )
        end
    end)

    it("refuses bytecode", function()
        local bytecode = string.dump(function()
            return { status = "Healthy" }
        end)
        assert.same(
            { status = "Unknown", message = "example.com/Widget: bytecode is not accepted" },
            health.run(bytecode)
        )
        assert.equal("Unknown", health.run("#!lua\n" .. bytecode).status)
    end)

    it("gives each call its own globals, libraries and object", function()
        local checker = health.checker([[
            local seen = tostring(calls) .. " " .. ("a"):upper() .. " " .. obj.spec.items[1]
            calls, string.upper, obj.spec.items[1] = 1, nil, "changed"
            return { status = "Healthy", message = seen }]])
        local widget = health.widget({ spec = { items = { "first" } } })
        assert.equal("nil A first", checker:check(widget).message)
        assert.equal("nil A first", checker:check(widget).message)
        assert.same({ "first" }, widget.spec.items)
    end)

    it("starts each run of one script afresh, however the last one ended", function()
        local checker = require("kubestatus").health({
            scripts = {
                ["example.com/Widget"] = [[
                    local was_fresh = not (seen or string.seen) and ("a"):upper() == "A"
                    seen, string.seen, string.upper = {}, true, nil
                    for index = 1, 5000 do seen["key " .. index] = {} end
                    while obj.spec.ending == "limit" do obj.kind = obj.kind .. obj.kind end
                    if obj.spec.ending == "error" then error("raised") end
                    return { status = was_fresh and "Healthy" or "Degraded" }]],
            },
        })
        local function status(ending)
            local object = { apiVersion = "example.com/v1", kind = "Widget" }
            object.spec = { ending = ending }
            return checker:check(object).status
        end
        for _, ending in ipairs({ "return", "error", "limit" }) do
            assert.equal(ending == "return" and "Healthy" or "Unknown", status(ending))
            assert.equal("Healthy", status("return"))
        end
    end)

    it("works on after a limit, and from a coroutine", function()
        local checker = health.checker("if obj.spec then ('x'):rep(2 ^ 30) end" .. HEALTHY)
        coroutine.wrap(function()
            assert.equal("Unknown", checker:check(health.widget({ spec = {} })).status)
            assert.equal("Healthy", checker:check(health.widget()).status)
        end)()
    end)
end)
