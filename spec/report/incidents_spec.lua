local S = require("spec.rules.samples")
local cjson = require("cjson")
local clients = require("spec.support.clients")
local ks = require("kubestatus")
local lists = require("spec.support.lists")

local function report(objects, options, stream)
    local text = cjson.encode({ kind = "List", apiVersion = "v1", items = objects })
    local dump = assert(ks.snapshot({ text = text, now = S.NOW, stream = stream }))
    return assert(dump:report(nil, options))
end

local function names(items)
    return table.concat(clients.names(items), " ")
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

    it("joins claims that lack one class, though each is its own workload's", function()
        local found = {}
        for name in ("a b"):gmatch("%S+") do
            local set = S.object("StatefulSet", name)
            local claim =
                S.object("PersistentVolumeClaim", name, { status = { phase = "Pending" } })
            local volume = { name = "data", persistentVolumeClaim = { claimName = name } }
            local unbound =
                S.fails("PodScheduled", "Unschedulable", "unbound PersistentVolumeClaims")
            local pod = S.object("Pod", name .. "-0", S.owned_by(set), S.conditions(unbound), {
                spec = { volumes = { volume } },
                status = { phase = "Pending" },
            })
            local words = 'storageclass.storage.k8s.io "fast" not found'
            found = lists.joined(
                found,
                { set, pod, claim, S.event(claim, "ProvisioningFailed", words) }
            )
        end
        local incidents = report(found).incidents
        assert.same({ 1, "a b" }, { #incidents, names(incidents[1].items) })
        assert.is_nil(incidents[1].root)
    end)

    it("reads the events of a pod that its Job has deleted", function()
        local job = S.object("Job", "j", S.conditions(S.holds("Failed", "BackoffLimitExceeded")))
        local back_off = S.with(
            S.event(S.pod("j-1"), "BackOff", "Back-off restarting failed container", 30, "main"),
            { involvedObject = { kind = "Pod", name = "j-1" } }
        )
        local created = S.event(job, "SuccessfulCreate", "Created pod: j-1")
        local item = report({ back_off, created, job }, nil, true).items[1]
        S.expect({ cause = "CrashLoop", pod = "j-1" }, item)
    end)

    it("says so if no kind has a status", function()
        local dump = assert(ks.snapshot({ text = cjson.encode(objects[#objects]) }))
        local message = select(2, dump:report(nil, { kinds = { "all" } }))
        assert.matches("has no kind that has a status$", message)
    end)

    it("writes no incidents as an array", function()
        assert.matches('"incidents":%s*%[%]', ks.render(report({ objects[2] }), "json"))
    end)
end)
