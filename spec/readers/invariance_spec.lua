local core = require("kubestatus.core")
local ks = require("kubestatus")
local protobuf = require("spec.support.protobuf")
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")

local NOW = { now = samples.NOW }

-- For each file of cases, a call that passes its inputs through `spell`.
local CALLS = {
    kstatus = function(case, spell)
        return ks.status(spell(case.object), NOW)
    end,
    pod_columns = function(case, spell)
        return ks.pod(spell(case.object), { now = samples.NOW, labels = true })
    end,
    armada = function(case, spell)
        return ks.pod_failure(spell(case.object), NOW)
    end,
    explain = function(case, spell)
        return ks.explain(spell(case.object), spell({ items = case.related }), { now = case.now })
    end,
    korifi = function(case, spell)
        return ks.task_conditions(spell(case.job), spell({ items = case.pods }), NOW)
    end,
    spinnaker = function(case, spell)
        return ks.rollup(spell({ items = case.deployments }))
    end,
}

local function read_in_random_pieces(bytes, options, random)
    local reader, items, start = core.reader(options), {}, 1
    while start <= #bytes do
        local size = random(random(2) == 1 and 4 or 600) - 1
        for _, item in ipairs(assert(reader:read(bytes:sub(start, start + size - 1)))) do
            items[#items + 1] = item
        end
        start = start + size
    end
    assert(reader:finish())
    return items
end

describe("key order, whitespace, escapes and unknown fields", function()
    for name, call in pairs(CALLS) do
        it("change no result for the " .. name .. " cases", function()
            local compared = 0
            for seed, case in ipairs(samples.cases(name, 100)) do
                local random, expected = spelling.random(seed), call(case, spelling.json)
                for _ = 1, 3 do
                    local result = call(case, function(value)
                        return spelling.json(value, random)
                    end)
                    assert.same(expected, result, "seed " .. seed)
                end
                compared = compared + (expected and 1 or 0)
            end
            assert.is_true(compared > 20)
        end)
    end

    it("do not change what a list's items are", function()
        local pod = { metadata = { name = "p", ownerReferences = { { uid = "j" } } } }
        pod.status = { phase = "Failed", reason = "Evicted" }
        local job = { kind = "Job", metadata = { name = "j", uid = "j" } }
        local pods = { apiVersion = "v1", kind = "PodList", items = { pod } }
        local foreign = { apiVersion = "example.com/v1", kind = "PodList", items = { pod } }
        assert.equal("Evicted", ks.explain(job, pods).cause)
        assert.is_nil(ks.explain(job, foreign).cause)
        for seed = 1, 30 do
            local random = spelling.random(seed)
            assert.equal("Evicted", ks.explain(job, spelling.json(pods, random)).cause)
            assert.is_nil(ks.explain(job, spelling.json(foreign, random)).cause)
            local dump = assert(ks.snapshot({ text = spelling.json(foreign, random) }))
            assert.equal("example.com/v1", assert(dump:get("pod.example.com/p")).apiVersion)
        end
    end)
end)

describe("chunk boundaries", function()
    local pods, now = samples.pods(20), core.parse_time(samples.NOW)
    local expected = assert(ks.scan(spelling.json(pods), NOW))

    local function compare(encode, options)
        for seed = 1, 25 do
            local random = spelling.random(seed)
            local items = read_in_random_pieces(encode(random), options, random)
            for index, item in ipairs(options.watch and items or {}) do
                assert.equal("MODIFIED", item.change)
                items[index] = core.pod(item.record, now)
            end
            assert.same(expected, items, "seed " .. seed)
        end
    end

    local function events(encode)
        return function(random)
            local frames = {}
            for index, pod in ipairs(pods) do
                frames[index] = encode(pod, random)
            end
            return table.concat(frames)
        end
    end

    after_each(function()
        protobuf.disturb = nil
    end)

    it("change no JSON list", function()
        compare(function(random)
            return spelling.json({ apiVersion = "v1", kind = "PodList", items = pods }, random)
        end, { yields = "summaries", now = now })
    end)

    it("change no protobuf list, nor do field order and unknown fields", function()
        compare(function(random)
            function protobuf.disturb(fields)
                local number = 50 + random(5000)
                local unknown = {
                    protobuf.field(number, spelling.decoy(random)),
                    protobuf.field(number, -random(1000)),
                    protobuf.varint(number * 8 + 1) .. "12345678",
                    protobuf.varint(number * 8 + 5) .. "1234",
                }
                fields[#fields + 1] = unknown[random(#unknown)]
                spelling.shuffle(fields, random)
            end
            return protobuf.pod_list(pods)
        end, { yields = "summaries", now = now })
    end)

    it("change no watch", function()
        local options = { yields = "records", watch = true }
        local function in_json(pod, random)
            return spelling.json({ type = "MODIFIED", object = pod }, random) .. "\n"
        end
        local function in_protobuf(pod)
            return protobuf.event("MODIFIED", pod)
        end
        compare(events(in_json), options)
        compare(events(in_protobuf), options)
    end)
end)
