-- The reader remembers keys and strings from earlier pods. No answer may depend on them.
local ks = require("kubestatus")
local refusal = require("spec.support.expect").refusal

-- Keys are guessed only where this much more follows.
local PADDING = (" "):rep(100)

local function list_of(items)
    return '{"kind":"PodList","items":[' .. table.concat(items, ",") .. "]}" .. PADDING
end

local function last_of(items)
    return table.remove((assert(ks.scan(list_of(items)))))
end

describe("what earlier pods have taught the reader", function()
    local usual = '{"metadata":{"name":"a","uid":"u"},"status":{"phase":"Running"}}'

    it("does not excuse a missing or a surplus comma", function()
        local members = { '"name":"a""uid":"u"', ',"uid":"u"', '"name":"a""name":"a"' }
        for _, metadata in ipairs(members) do
            local malformed = '{"metadata":{' .. metadata .. "}}"
            refusal("cannot read the JSON", ks.scan(list_of({ usual, usual, malformed })))
        end
    end)

    it("does not let a value of another type pass", function()
        local odd = usual:gsub('"Running"', "7")
        refusal("status.phase must be a string", ks.scan(list_of({ usual, usual, odd })))
    end)

    it("tells keys apart however late they differ", function()
        for indent = 0, 80 do
            local pod = '{"status":{' .. (" "):rep(indent) .. '"%s":"Failed"}}'
            local known, unknown = pod:format("phase"), pod:format("phasE")
            assert.is_nil(last_of({ known, known, unknown }).phase)
            assert.equal("Failed", last_of({ unknown, unknown, known }).phase)
        end
    end)

    it("holds for more keys and strings than it can keep", function()
        local items = {}
        for index = 1, 5000 do
            items[index] = ('{"spec":{"k%d":"x","nodeName":"n%d"}}'):format(index, index % 3000)
        end
        for index, pod in ipairs(assert(ks.scan(list_of(items)))) do
            assert.equal("n" .. index % 3000, pod.node)
        end
    end)
end)
