-- An answer depends on the objects that bear on it: not on the command, the source, or what else
-- was read.
local cases = require("spec.agreement.cases")
local files = require("spec.support.files")
local ways = require("spec.agreement.ways")

local function check(case)
    local on_dump = ways.on_dump(case)
    local diagnosis = on_dump["kept dump: explain"]
    for field, value in pairs(case.expect or {}) do
        assert.equal(value, diagnosis[field])
    end
    local gist, crowded = ways.gist(diagnosis), cases.among_neighbours(case, diagnosis.status)
    ways.assert_agree(gist, on_dump, ways.on_simulation(case))
    ways.assert_agree(gist, ways.on_dump(crowded), ways.on_simulation(crowded))
    return gist, crowded
end

describe("explain, wait, report and a cache agree, alone and among neighbours,", function()
    for origin, all in pairs({
        ["the recording"] = cases.recorded(),
        ["the explain case"] = cases.conformance("explain"),
        ["the kubelet case"] = cases.conformance("kubelet"),
        ["the cluster case"] = cases.conformance("cluster"),
    }) do
        for _, case in ipairs(all) do
            it(("on %s %s #once"):format(origin, case.name), function()
                check(case)
            end)

            for _, other in ipairs(cases.about_relatives(case)) do
                local label = other.subject.kind .. "/" .. other.subject.metadata.name
                it(("on %s in %s %s #once"):format(label, origin, case.name), function()
                    check(other)
                end)
            end
        end
    end

    for _, case in ipairs(cases.custom()) do
        it("on a custom resource " .. case.name, function()
            check(case)
        end)
    end

    for _, case in ipairs(cases.on_lost_nodes()) do
        it("on a lost Node with " .. case.name, function()
            local gist, crowded = check(case)
            local path = files.temp_file(ways.dump_of(crowded))
            ways.assert_agree(
                gist,
                ways.by_command(crowded, { "--from", path, "--now", tostring(case.now) })
            )
        end)
    end
end)
