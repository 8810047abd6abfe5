local S = require("spec.rules.samples")
local cjson = require("cjson")
local ks = require("kubestatus")

local function report(objects, options, stream)
    local text = cjson.encode({ kind = "List", apiVersion = "v1", items = objects })
    local dump = assert(ks.snapshot({ text = text, now = S.NOW, stream = stream }))
    return assert(dump:report(nil, options))
end

local function names(items)
    local found = {}
    for index, item in ipairs(items) do
        found[index] = item.name
    end
    return table.concat(found, " ")
end

describe("a report", function()
    local objects =
        { S.cluster_object("Node", "dead", S.conditions(S.unknown("Ready", nil, "no word"))) }
    local function add(workloads, status, ...)
        for name in workloads:gmatch("%S+") do
            local set = S.object("StatefulSet", name)
            objects[#objects + 1] = set
            objects[#objects + 1] = S.pod(name .. "-0", "Pending", { status }, S.owned_by(set), ...)
        end
    end
    add("a b c", S.running("main"), { spec = { nodeName = "dead" } })
    add("d e", S.waiting("main", "CreateContainerConfigError", 'secret "database" not found'))
    add("f g", S.waiting("main", "ErrImagePull", "the registry is down"))
    add("h", S.waiting("main", "ErrImagePull", "no such tag"))
    add("i j", S.looping("main", 1))
    add("slow", S.waiting("main", "ContainerCreating"))
    objects[#objects + 1] = S.object("StatefulSet", "idle", { spec = { replicas = 0 } })
    objects[#objects + 1] = S.object("Job", "done", S.conditions(S.holds("Complete")))
    objects[#objects + 1] = S.object("ConfigMap", "settings", { apiVersion = "v1" })

    for title, stream in pairs({ kept = false, streamed = true }) do
        it(
            "of a "
                .. title
                .. " dump has an incident for each root or shared message, largest first",
            function()
                local found = report(objects, nil, stream)
                assert.equal(3, #found.incidents)
                for index, expected in ipairs({
                    {
                        cause = "NodeLost",
                        fault = "infrastructure",
                        root = { kind = "Node", name = "dead" },
                        detail = "no word",
                        held = "a b c",
                    },
                    {
                        cause = "ConfigError",
                        hint = "Create Secret database in namespace shop.",
                        held = "d e",
                    },
                    {
                        cause = "ImagePull",
                        root = S.ABSENT,
                        detail = "the registry is down",
                        held = "f g",
                    },
                }) do
                    local incident = found.incidents[index]
                    S.expect(expected, S.with(incident, { held = names(incident.items) }))
                end
                assert.equal(13, found.total)
                assert.is_nil(found.refused)
            end
        )
    end

    it(
        "of all kinds has the root among its incident's items, and nothing without a status",
        function()
            local found = report(objects, { kinds = { "all" } })
            assert.equal("dead a b c", names(found.incidents[1].items))
            assert.equal(14, found.total)
        end
    )

    it("leaves out the healthy if asked, but counts them and keeps warnings", function()
        local found = report(objects, { troubled = true })
        assert.same({ 13, 12, 2 }, { found.total, #found.items, found.by_status.Current })
        assert.equal("idle", found.items[12].name)
    end)

    it("applies a rule's after to what has no cause", function()
        local function action(after)
            local found = report(
                objects,
                { policy = { { status = "InProgress", after = after, action = "fail" } } }
            )
            for _, item in ipairs(found.items) do
                if item.name == "slow" then return item.action end
            end
        end
        assert.same({ "fail", "wait" }, { action("59m"), action("61m") })
    end)

    it("writes no incidents as an array", function()
        assert.matches('"incidents":%s*%[%]', ks.render(report({ objects[2] }), "json"))
    end)
end)
