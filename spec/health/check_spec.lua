local cjson = require("cjson")
local files = require("spec.support.files")
local health = require("spec.support.health")
local new = require("kubestatus").health
local untimed = require("spec.health.untimed")

local function saying(message)
    return ("return { status = 'Healthy', message = %q }"):format(message)
end

local function scripts_for(keys)
    local scripts = {}
    for _, key in ipairs(keys) do
        scripts[key] = saying(key)
    end
    return scripts
end

local function folder_for(keys, label)
    local contents = {}
    for _, key in ipairs(keys) do
        contents[key .. "/health.lua"] = saying((label or "folder ") .. key)
    end
    return files.temp_dir(contents)
end

local function chosen(options, api_version, kind)
    local result, _, why = assert(new(options)):check({ apiVersion = api_version, kind = kind })
    return result and result.message or why.code
end

describe("the lookup of a health script", function()
    it("goes from a key to a glob to a folder to a wildcard folder", function()
        local function with(keys, folders)
            local options = { scripts = scripts_for(keys), paths = { folder_for(folders) } }
            return chosen(options, "a.example.com/v1", "Widget")
        end
        local key, wild = "a.example.com/Widget", "_.example.com/_"
        assert.equal(key, with({ "*", key }, { wild, key }))
        assert.equal("*", with({ "*" }, { wild, key }))
        assert.equal("folder " .. key, with({}, { wild, key }))
        assert.equal("folder " .. wild, with({}, { wild }))
    end)

    it("ignores the version, and knows the core group by kind alone", function()
        local options = { paths = { folder_for({ "Node", "example.com/Node" }) } }
        assert.equal("folder Node", chosen(options, "v1", "Node"))
        assert.equal("folder example.com/Node", chosen(options, "example.com/v2beta1", "Node"))
        assert.equal("not_found", chosen(options, "other.com/v1", "Node"))
    end)

    it("matches globs", function()
        for glob, matches in pairs({
            ["*Widget"] = true,
            ["*.example.com/*"] = true,
            ["a-?.example.com/Widget"] = true,
            ["a-[a-c].example.com/{Gadget,Widget}"] = true,
            ["a-[!a-c].example.com/*"] = false,
            ["*/{Gadget,Gizmo}"] = false,
            ["*/Widge"] = false,
            ["a...example.com/*"] = false,
            ["*[%"] = false,
        }) do
            local found =
                chosen({ scripts = scripts_for({ glob }) }, "a-b.example.com/v1", "Widget")
            assert.equal(matches and glob or "not_found", found)
        end
    end)

    it("prefers the longest glob", function()
        local options = { scripts = scripts_for({ "*", "*.com/*", "*/*" }) }
        assert.equal("*.com/*", chosen(options, "example.com/v1", "Widget"))
    end)

    it("tries wildcard folders in byte order, and keeps _ from crossing a slash", function()
        local options = { paths = { folder_for({ "_", "_.a-b.io/_", "x.a-b.io/_" }) } }
        assert.equal("folder _.a-b.io/_", chosen(options, "x.a-b.io/v1", "Widget"))
        assert.equal("not_found", chosen(options, "x.a-bxio/v1", "Widget"))
        assert.equal("folder _", chosen(options, "v1", "Node"))
    end)

    it("prefers the first folder, but any exact name to a wildcard", function()
        local first = folder_for({ "a.io/A", "a.io/_" }, "first ")
        local options = { paths = { first, folder_for({ "a.io/A", "a.io/B" }, "second ") } }
        assert.equal("first a.io/A", chosen(options, "a.io/v1", "A"))
        assert.equal("second a.io/B", chosen(options, "a.io/v1", "B"))
    end)

    it("takes no path from an object", function()
        local root = folder_for({ "inside/Node", "outside" })
        assert.equal("not_found", chosen({ paths = { root .. "/inside" } }, "../v1", "outside"))
    end)

    it("says which kind has no script", function()
        assert.same(
            { nil, "there is no health script for example.com/Widget", { code = "not_found" } },
            { new():check(health.widget()) }
        )
    end)

    it("refuses a folder that is missing or holds no script", function()
        local folder = files.temp_dir({ ["health.lua"] = saying("too shallow") })
        for path, expected in pairs({
            [folder] = folder .. " holds no GROUP/KIND/health.lua",
            [folder .. "/absent"] = folder .. "/absent: No such file",
        }) do
            local checker, message, why = new({ paths = { path } })
            assert.same({ nil, { code = "config" } }, { checker, why })
            assert.matches(expected, message, 1, true)
        end
    end)

    it("raises on misuse", function()
        for expected, options in pairs({
            ["unknown option path"] = { path = "x" },
            ["option paths must be"] = { paths = "x" },
            ["option scripts must be"] = { scripts = { "return nil" } },
        }) do
            assert.error_matches(function()
                new(options)
            end, expected)
        end
        assert.error_matches(function()
            new():check(7)
        end, "the object must be")
    end)
end)

describe("the object that a script sees", function()
    local text = [[{"apiVersion": "example.com/v1", "kind": "Widget", "status": null,
        "spec": {"size": 3.0, "ratio": 0.5, "on": false, "items": [null, "a", null, "b\u0000"]}}]]

    it("has no nulls, and whole numbers, from text or a table", function()
        local checker = health.checker(
            [[
            local spec = obj.spec
            local seen = { type(obj.status), spec.size, spec.ratio, tostring(spec.on), #spec.items }
            local message = table.concat(seen, " ") .. table.concat(spec.items)
            return { status = "Healthy", message = message .. ("x"):gsub("x", spec.size) }]]
        )
        for _, object in ipairs({ text, cjson.decode(text), "\239\187\191" .. text }) do
            assert.equal("nil 3 0.5 false 2ab\0" .. "3", checker:check(object).message)
        end
    end)

    it("comes with empty actionParams", function()
        assert.equal("nil", health.evaluate("next(actionParams)"))
    end)

    it("must be an object", function()
        local cycle = {}
        cycle.again = cycle
        for _, case in ipairs({
            { '{"kind": ', "cannot read the JSON" },
            { "[1]", "has no kind" },
            { {}, "has no kind" },
            { health.widget({ spec = cycle }), "1000 levels" },
            { health.widget({ spec = print }), "holds a function" },
            { health.widget({ spec = { 1, a = 2 } }), "neither an array nor an object" },
        }) do
            local result, message, why = health.checker(saying("")):check(case[1])
            assert.same({ nil, { code = "input" } }, { result, why })
            assert.matches(case[2], message, 1, true)
        end
    end)

    it("must fit the script's memory once its shared tables are copied", function()
        local refusal = untimed(function(own_health)
            local shared = {}
            for _ = 1, 40 do
                shared = { shared, shared }
            end
            local _, message, why =
                own_health.checker(""):check(own_health.widget({ spec = shared }))
            return why.code .. ": " .. message
        end)
        assert.matches("^input: .*64 MiB", refusal)
    end)

    it("is not shown to the script while it is being deleted, unless it is a hook", function()
        local metadata = { deletionTimestamp = "2024-01-01T00:00:00Z", finalizers = { "other" } }
        assert.same(
            { status = "Progressing", message = "Pending deletion" },
            health.run(saying("ran"), { metadata = metadata })
        )
        metadata.finalizers[2] = "argocd.argoproj.io/hook-finalizer"
        assert.equal("ran", health.run(saying("ran"), { metadata = metadata }).message)
        local living = { metadata = { deletionTimestamp = cjson.null } }
        assert.equal("ran", health.run(saying("ran"), living).message)
        living.metadata.deletionTimestamp = ""
        assert.equal("ran", health.run(saying("ran"), living).message)
    end)
end)

describe("the answer of a script", function()
    it("may be any of the six statuses", function()
        for status in ("Healthy Suspended Progressing Missing Degraded Unknown"):gmatch("%a+") do
            local source = ("return { status = %q, more = { 1, { a = true } } }"):format(status)
            assert.same({ status = status, message = "" }, health.run(source))
        end
    end)

    local invalid = "Lua returned an invalid health status"
    for _, case in ipairs({
        { "", "", "" },
        { "return nil", "", "" },
        { "return {}", "", "" },
        { "return { 'Healthy' }", "", "" },
        { "return { status = 1 }", "", "" },
        { "return { status = 'Healthy', message = 1 }", "", "" },
        { "return { status = 'Healthy' }, nil", "", "" },
        { "return 1, { status = 'Degraded', message = 'last' }", "Degraded", "last" },
        { "return 'Healthy'", "Unknown", "expect table output from Lua script, not string" },
        { "return false", "Unknown", "expect table output from Lua script, not boolean" },
        { "return { message = 'x' }", "Unknown", invalid },
        { "return { status = 'healthy' }", "Unknown", invalid },
        { "return { status = '' }", "Unknown", invalid },
    }) do
        it(("is read from `%s`"):format(case[1]), function()
            assert.same({ status = case[2], message = case[3] }, health.run(case[1]))
        end)
    end

    it("must fit JSON", function()
        for _, extra in ipairs({ "type", "0 / 0", "{ 1, a = 2 }", "{ [2] = 1 }", "hs" }) do
            local result =
                health.run("hs = { status = 'Healthy' } hs.x = " .. extra .. " return hs")
            assert.equal("Unknown", result.status)
            assert.matches("the result cannot be written as JSON", result.message)
        end
    end)

    it("is Unknown after an error, with the script's whole path and the line", function()
        local key = ("long."):rep(20) .. "io/Widget"
        for source, expected in pairs({
            ["\nreturn obj.status.phase"] = ":2: attempt to index",
            ["\n\nreturn 'a' .. obj.status"] = ":3: attempt to concatenate a nil value",
            ["\nif then"] = ":2: unexpected symbol",
            ["\nerror('no', 0)"] = ":2: no",
            ["\nerror({})"] = ":2: raised a table value",
            ["\nstring.format('%f', {})"] = ":2: bad argument",
        }) do
            local folder = files.temp_dir({ [key .. "/health.lua"] = source })
            local object = { apiVersion = key:gsub("Widget", "v1"), kind = "Widget" }
            local result = new({ paths = { folder .. "/" } }):check(object)
            local start = folder .. "/" .. key .. "/health.lua" .. expected
            assert.same({ "Unknown", start }, { result.status, result.message:sub(1, #start) })
        end
    end)
end)
