-- The pod list in memory, against lua-cjson and simdjson.
local cjson = require("cjson")
local core = require("kubestatus.core")
local files = require("spec.support.files")
local ks = require("kubestatus")
local process = require("spec.support.process")
local Source = require("kubestatus.source")
local tables = require("kubestatus.util.tables")

local RUNS, PASSES = 5, 3

local function counts_text(by_phase)
    local parts = {}
    for index, phase in ipairs(tables.sorted_keys(by_phase)) do
        parts[index] = phase .. "=" .. by_phase[phase]
    end
    return table.concat(parts, " ")
end

local function count_phases(pods, phase_of)
    local by_phase = {}
    for _, pod in ipairs(pods) do
        local phase = phase_of(pod)
        if phase then by_phase[phase] = (by_phase[phase] or 0) + 1 end
    end
    return counts_text(by_phase)
end

-- Each contender returns its CPU seconds, and the pods that it found in each phase.
local function timed(work, count)
    return function()
        local seconds, result
        for _ = 1, PASSES do
            result = nil -- luacheck: ignore 311
            collectgarbage()
            local started = os.clock()
            result = work()
            seconds = os.clock() - started
        end
        return seconds, count(result)
    end
end

local function contenders(text, path)
    local function tally()
        local counts = Source.counter().tally
        return assert(core.reader({ yields = "tally" }):read(text, counts))
    end
    local function tally_on(skip_path)
        return timed(function()
            core.use_skip_path(skip_path)
            local counts = tally()
            core.use_skip_path(core.skip_paths()[1])
            return counts
        end, function(counts)
            return counts_text(counts.by_phase)
        end)
    end
    local all = {
        {
            "lua-cjson, decoding only",
            timed(function()
                return cjson.decode(text)
            end, function(list)
                return count_phases(list.items, function(pod)
                    return pod.status.phase
                end)
            end),
        },
        {
            "ks.scan, full summaries",
            timed(function()
                return assert(ks.scan(text))
            end, function(pods)
                return count_phases(pods, function(pod)
                    return pod.phase
                end)
            end),
        },
        {
            "simdjson On-Demand, the same fields",
            function()
                local lines =
                    process.output({ "build/bench/simdjson_peer", path, tostring(PASSES) })
                local seconds, counts = lines:match("(%S+) ([^\n]*)\n?$")
                return tonumber(seconds), counts
            end,
        },
    }
    for _, skip_path in ipairs(core.skip_paths()) do
        all[#all + 1] =
            { "reading and classifying with no tables, " .. skip_path, tally_on(skip_path) }
    end
    return all
end

return function(context)
    local text = files.read(context.input)
    local all, expected = contenders(text, context.input), nil
    for run = 1, RUNS do
        for _, contender in ipairs(all) do
            local seconds, counts = contender[2]()
            expected = expected or counts
            assert(
                counts == expected,
                ("%s found %s, not %s"):format(contender[1], counts, expected)
            )
            contender.samples = contender.samples or {}
            contender.samples[run] = seconds
        end
    end
    local ratios = {}
    for run = 1, RUNS do
        ratios[run] = all[1].samples[run] / all[2].samples[run]
    end
    context.report(("%d pods, %.0f MB of JSON"):format(context.count, #text / 1e6), expected)
    for _, contender in ipairs(all) do
        contender.median = context.median(contender.samples)
        context.report(contender[1], ("%.1f ms"):format(contender.median * 1000))
    end
    context.at_least(
        "ks.scan against lua-cjson, the median of five runs",
        context.median(ratios),
        30,
        20
    )
    context.at_least("with no tables against simdjson", all[3].median / all[4].median, 1)
end
