local json = require("kubestatus.json")
local ks = require("kubestatus")
local refusal = require("spec.support.expect").refusal

local function round_trip(text)
    return json.encode(assert(json.decode(text)))
end

describe("decoded JSON", function()
    it("is plain tables with no nulls", function()
        local value = json.decode('{"a":null,"b":[1,null,false,{"c":null}],"d":[]}')
        assert.same({ b = { 1, false, {} }, d = {} }, value)
        assert.is_nil(getmetatable(value.d))
    end)

    it("has whole numbers as integers", function()
        assert.equal("3 3 300 0.5", table.concat(json.decode("[3,3.0,3e2,0.5]"), " "))
    end)

    it("keeps empty arrays apart from empty objects", function()
        local text = '{"a":[],"b":{},"c":[[],{}],"d":"[]"}'
        assert.equal(text, round_trip(text))
        assert.equal("[]", round_trip("[ \n ]"))
    end)

    it("keeps long integers as exactly as this Lua can", function()
        local text = math.type and "[9223372036854775807,-9007199254740993]" or "[9007199254740992]"
        assert.equal(text, round_trip(text))
        assert.equal('["9007199254740993"]', round_trip('["9007199254740993"]'))
    end)

    it("keeps fractions", function()
        assert.equal(
            "[0.1,0.30000000000000004,1e+300]",
            round_trip("[0.1,0.30000000000000004,1e300]")
        )
    end)

    it("is refused when malformed", function()
        for _, text in ipairs({ "", "{", "[1,]", '{"a":NaN}', "0x10", '"\\', "{} {}" }) do
            refusal("cannot read the JSON", json.decode(text))
        end
    end)

    it("nests up to 1000 levels", function()
        local text = ("["):rep(1000) .. ("]"):rep(1000)
        assert.equal(text, round_trip(text))
        refusal("limit of 1000 levels", json.decode("[" .. text .. "]"))
    end)
end)

describe("encoded JSON", function()
    it("has sorted keys, marked arrays and nulls", function()
        local value = { b = ks.array({}), a = ks.null, c = {} }
        assert.equal('{"a":null,"b":[],"c":{}}', json.encode(value))
    end)

    it("can be indented", function()
        assert.equal('{\n  "a": [\n    1\n  ]\n}', json.encode({ a = { 1 } }, ""))
    end)

    it("is valid UTF-8 with no control characters", function()
        assert.equal('"\\u0000\\u001b\\n\\"\\\\é\239\191\189"', json.encode('\0\27\n"\\é\255'))
    end)

    it("refuses what JSON cannot hold", function()
        local loop = {}
        loop.a, loop.b = loop, loop
        refusal("limit of 1000 levels", json.encode(loop))
        refusal("not finite", json.encode({ 0 / 0 }))
        refusal("a function", json.encode({ print }))
        refusal("gaps or named keys", json.encode({ 1, a = 2 }))
        refusal("neither an array nor an object", json.encode({ [2] = 1 }))
    end)
end)
