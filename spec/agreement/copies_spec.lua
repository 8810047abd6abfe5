-- A dump, unlike a cluster, can hold one name more than once.
local cases = require("spec.agreement.cases")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local objects = require("spec.support.objects")
local scenery = require("spec.agreement.scenery")
local ways = require("spec.agreement.ways")

local make = scenery.at(cases.NOW)
local GISTS = { ready = "Current", oom = "Failed OOM" }

local function copy(state, version, uid)
    local pod = make.pod("shop", "web", "n1", state)
    pod.metadata.resourceVersion, pod.metadata.uid = version, uid
    return pod
end

local function list_of(...)
    return json.encode({ apiVersion = "v1", kind = "List", items = { ... } })
end

local LAYOUTS = {
    ["one file"] = function(first, second)
        return files.temp_file(list_of(first, second))
    end,
    ["two files"] = function(first, second)
        return files.temp_dir({ ["a.json"] = list_of(first), ["b.json"] = list_of(second) })
    end,
}

local function gists(diagnoses)
    local all = {}
    for index, diagnosis in ipairs(diagnoses) do
        all[index] = ways.gist(diagnosis)
    end
    table.sort(all)
    return all
end

---Every command tells of exactly these. For a name, `explain` gives only the last: the worst.
local function assert_all_tell(expected, code, path)
    local function run(words)
        local source = { "--from", path, "--now", tostring(cases.NOW), "-n", "shop", "-o", "json" }
        local result = cli.run(lists.joined(lists.words(words), source))
        assert(result.stdout ~= "", result.stderr)
        return json.decode(result.stdout), result.code
    end
    local told, wanted = {}, {}
    local worst = { expected[#expected] }
    local function tell(way, diagnoses, only)
        told[way], wanted[way] = gists(diagnoses), only or expected
    end
    for _, target in ipairs({ "pod/web", "pods --all" }) do
        local result, exit_code = run("wait " .. target)
        told["exit of wait " .. target], wanted["exit of wait " .. target] = exit_code, code
        tell("wait " .. target, result.targets)
    end
    tell("explain pod/web", run("explain pod/web"), worst)
    tell("explain pods --all", (run("explain pods --all")))
    tell("report", run("report").items)
    tell("pods", (run("pods")))
    told.count, wanted.count = run("pods --count").total, #expected
    told.failed = run("pods --count --field-selector status.phase=Failed").total
    wanted.failed = worst[1] == GISTS.oom and 1 or 0
    told.chosen, wanted.chosen = run("pods --count --failed").total, wanted.failed
    local lines = select(2, cli.run({ "pods", "--from", path }).stdout:gsub("\n", ""))
    told.rows, wanted.rows = lines - 1, #expected
    for name, stream in pairs({ kept = false, streamed = true }) do
        local dump = assert(ks.snapshot({ path = path, now = cases.NOW, stream = stream }))
        tell(name .. " report", assert(dump:report()).items)
        tell(name .. " pods", assert(dump:pods()))
        tell(name .. " explain", { assert(dump:explain("pod/web")) }, worst)
    end
    assert.same(wanted, told)
end

describe("the commands agree on a dump", function()
    for layout, save in pairs(LAYOUTS) do
        for _, order in ipairs({ { "ready", "oom" }, { "oom", "ready" } }) do
            local first, second = order[1], order[2]
            local situation = ("in %s, %s and then %s"):format(layout, first, second)

            local function assert_counts(state, ...)
                assert_all_tell({ GISTS[state] }, state == "ready" and 0 or 1, save(...))
            end

            it("that the later of two equal versions counts: " .. situation, function()
                assert_counts(second, copy(first, "7", "u"), copy(second, "7", "u"))
            end)

            it("that the higher version counts: " .. situation, function()
                assert_counts(first, copy(first, "10", "u"), copy(second, "9", "u"))
                assert_counts(second, copy(first, "9", "u"), copy(second, "10", "u"))
            end)

            it("that copies with no uid are one object: " .. situation, function()
                assert_counts(first, copy(first, "10"), copy(second, "9"))
            end)

            it("that a name with two uids must hold for each: " .. situation, function()
                local path = save(copy(first, "10", "u"), copy(second, "9", "v"))
                assert_all_tell({ GISTS.ready, GISTS.oom }, 1, path)
                local dump = assert(ks.snapshot({ path = path }))
                local name = dump:list("pods")[1].metadata.name
                assert.equal("Failed", dump:get("pod/" .. name).status.phase)
            end)
        end
    end

    for name, versions in pairs({ equal = { "7", "7" }, different = { "9", "10" } }) do
        it(("about a Deployment whose pod it has twice, with %s versions"):format(name), function()
            local family = make.deployment("shop", "web", { { "n1", "pulling" } })
            local pulling =
                objects.merge(family[3], { metadata = { resourceVersion = versions[1] } })
            local moved = make.pod("shop", pulling.metadata.name, "n2", "unready", family[2])
            moved.metadata.resourceVersion = versions[2]
            local copies = name == "equal" and { pulling, moved } or { moved, pulling }
            local all = lists.joined({ family[1], family[2], make.node("n2", "lost") }, copies)
            local case = { objects = all, subject = family[1], now = cases.NOW }
            ways.assert_agree("InProgress NodeLost at Node//n2", ways.on_dump(case))
        end)
    end
end)
