local core = require("kubestatus.core")
local json = require("kubestatus.json")
local process = require("spec.support.process")
local public = require("kubestatus.util.failure").public
local refusal = require("spec.support.expect").refusal

local to_json = public(core.yaml_to_json)

local function decode(yaml)
    return json.decode(assert(to_json(yaml)))
end

describe("YAML", function()
    it("keeps as text what is no finite number", function()
        local texts = {
            "12e45678",
            "12:30",
            "1.2.3",
            ".inf",
            "2026-01-01",
            "0x",
            "0b2",
            "1e",
            "._5",
            "0x1.8",
        }
        assert.same(texts, decode("- " .. table.concat(texts, "\n- ")))
    end)

    it("reads numbers as kubectl does, but in settings as JSON does", function()
        local yaml = "[0400, 0x3, 010, 0o17, -0b11, 1_000, +1, .5, 1., 089, 00.5, !!int '3']"
        assert.equal("[256,3,8,15,-3,1000,1,0.5,1,89,0.5,3]\n", to_json(yaml))
        assert.equal('["010","0x3",3]\n', to_json("[010, 0x3, 3]", true))
    end)

    it("types plain scalars, and no others", function()
        assert.same(
            { 3, -1.5, 1000, true, false, true },
            decode("[3, -1.5, 1e3, yes, Off, True, ~]")
        )
        assert.same(
            { "3", "yes", "null", "4\n" },
            decode("- '3'\n- \"yes\"\n- !!str null\n- |\n  4\n")
        )
    end)

    it("takes every key as text", function()
        assert.same({ on = 1, ["2"] = 2, null = 3 }, decode("{on: 1, 2: 2, null: 3}"))
        refusal("a key must be text", to_json("[a]: b"))
    end)

    it("passes over empty documents", function()
        assert.equal('{"a":1}\n[]\n', to_json("---\n# c\n---\na: 1\n...\n---\n[]\n---\n"))
    end)

    it("expands aliases, to the latest anchor of a name", function()
        assert.same({ { 1 }, { 1 }, 2, 2 }, decode("[&a [1], *a, &a 2, *a]"))
    end)

    it("lets own keys win over merged ones, and earlier merges over later", function()
        local value = decode("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b, {}]}")
        assert.same({ x = 0, y = 1, z = 2 }, value.c)
    end)

    it("refuses an alias to itself, or into another document", function()
        refusal("names no anchor", to_json("&a [*a]"))
        refusal("line 3, column 4: an alias", to_json("a: &a 1\n---\nb: *a"))
    end)

    it("says where a fault is, and does not quote it", function()
        local message = refusal("line 2, column 8", to_json("a: 1\nb: s3cr: et"))
        assert.not_matches("s3cr", message)
        refusal("line 3, column 4", to_json("a: 1\nb: 2\nc: \1\n"))
        refusal("line 2, column 1: a tab", to_json("a:\n\tb: 1"))
        refusal("only mappings can be merged", to_json("<<: 1"))
    end)

    it("refuses %TAG directives, but not the word", function()
        refusal("line 3, column 1: %TAG", to_json("a: 1\n...\n%TAG ! x\n---\na: 1"))
        local many = {}
        for index = 1, 100000 do
            many[index] = ("%%TAG !t%d! x\n"):format(index)
        end
        refusal("%TAG directives are not read", to_json(table.concat(many)))
        assert.same({ image = "app:%TAG%" }, decode("image: app:%TAG%"))
    end)
end)

describe("YAML in pieces", function()
    local ITEMS = ("- {name: " .. ("x"):rep(1000) .. "}\n"):rep(400)

    local function input_of(text)
        return core.input({ text = text }, {})
    end

    local function convert(text)
        local input = input_of(text)
        return public(input.rest)(input, 10)
    end

    local function count_pieces(text)
        local input, count = input_of(text), 0
        while input:next() do
            count = count + 1
            collectgarbage()
        end
        return count
    end

    it("gives the same JSON, and has no more than a piece of it at a time", function()
        for _, text in ipairs({
            "a: &a {b: é}\n<<: *a\nitems:\n" .. ITEMS .. "- {<<: *a}\nkind: List\n---\n<<: {c: 1}",
            "&top\n" .. ITEMS,
            (ITEMS:gsub("%- ", "---\n")),
        }) do
            for _, first_size in ipairs({ 7, 11, 50000, 128 * 1024 }) do
                local padded = ("\n"):rep(128 * 1024 - first_size) .. text
                assert.equal(to_json(text), convert(padded))
                assert.equal(4, count_pieces(padded))
            end
        end
    end)

    it("keeps a list whole for its alias", function()
        local text = "items: &all\n" .. ITEMS .. "again: *all\n"
        assert.equal(to_json(text), convert(text))
        assert.equal(1, count_pieces(text))
    end)

    it("refuses to merge into what it has already given", function()
        local text = "items:\n" .. ITEMS .. "<<: {kind: List}\n"
        refusal("<< must come before the items", convert(text))
    end)

    it("counts lines across pieces", function()
        refusal("line 401, column 3: control", convert(ITEMS .. "- \1"))
    end)

    it("passes on its source's failure, and does not take it for the end", function()
        local packed = process.output({ "gzip" }, { stdin = ITEMS })
        refusal("the gzip data is cut off", convert(packed:sub(1, -2)))
        refusal("the gzip data is corrupt", convert(packed .. "lost"))
        refusal(
            "cut off within a container's log",
            convert(ITEMS .. "==== START logs for x ====\n")
        )
    end)
end)
