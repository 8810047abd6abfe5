-- A report keeps little of what it reads, and a streamed one reads pods before their owners.
-- Neither may change an answer.
local core = require("kubestatus.core")
local files = require("spec.support.files")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local spelling = require("spec.support.spelling")
local world = require("spec.report.world")

local POD_STATES = { "ready", "succeeded", "unready", "error", "oom", "looping", "creating" }
local EVENTS = { "Evicted", "FailedMount", "Unhealthy", "Scheduled" }
local OUTCOMES = { "Complete", "Failed" }

local function node(name, ready)
    local status = { conditions = { { type = "Ready", status = ready } } }
    return {
        apiVersion = "v1",
        kind = "Node",
        metadata = { name = name, uid = name },
        status = status,
    }
end

local function deployment(name, ready)
    local status = { replicas = 3, updatedReplicas = 3, readyReplicas = ready }
    status.availableReplicas, status.conditions = ready, { { type = "Available", status = "True" } }
    local fields = { spec = { replicas = 3 }, status = status }
    local top = world.object(objects.deployment, name, nil, fields)
    return top, world.object(objects.replicaset, name, top, fields)
end

-- Returns the objects, and the uids of those that nothing in the dump owns.
local function random_cluster(random)
    local all, tops, pod_count = { node("up", "True"), node("lost", "Unknown") }, {}, 0
    for family = 1, 12 do
        local name, shape = "w" .. family, random(4)
        local top, owner
        if shape == 1 then
            top, owner = deployment(name, random(3))
            table.insert(all, owner)
        elseif shape < 4 then
            owner = world.job(name, OUTCOMES[random(3)])
            top = shape == 2 and owner or nil
        end
        all[#all + 1], tops[#tops + 1] = top, top and top.metadata.uid
        for number = 1, random(6) do
            local state = POD_STATES[random(random(2) == 1 and 2 or #POD_STATES)]
            -- The node controller marks the pods of a lost node unready.
            local is_lost = state ~= "ready" and random(6) == 1
            local pod = world.pod(name .. "-" .. number, state, owner, {
                metadata = { creationTimestamp = world.ago(400 + random(3)) },
                spec = { nodeName = is_lost and "lost" or "up" },
            })
            all[#all + 1], pod_count = pod, pod_count + 1
            if not top then table.insert(tops, pod.metadata.uid) end
            if random(3) == 1 then table.insert(all, world.event(pod, EVENTS[random(4)], "why")) end
        end
    end
    table.sort(tops)
    return all, tops, pod_count
end

describe("a report", function()
    it("has the same items in any order of a dump, and they are what explain says", function()
        local causes = {}
        for seed = 1, 60 do
            local random = spelling.random(seed)
            local all, tops, pod_count = random_cluster(random)
            local kept = assert(ks.snapshot({ text = world.text(all), now = world.NOW }))
            local report, uids = assert(kept:report()), {}
            spelling.shuffle(all, random)
            assert.same(report, world.report(all, nil, nil, { stream = true }), "seed " .. seed)

            for index, item in ipairs(report.items) do
                uids[index], causes[item.cause or "none"] = item.uid, true
                local explained = assert(kept:explain(item))
                item.affected_pods, item.owner_kind, item.owner_name = nil, nil, nil
                explained.missing = nil
                assert.same(explained, item, "seed " .. seed)
            end
            table.sort(uids)
            assert.same(tops, uids, "seed " .. seed)
            assert.equal(pod_count, report.pods.total, "seed " .. seed)
        end
        assert.is_true(causes.NodeLost and causes.Evicted and causes.OOM and causes.none)
    end)

    it("sorts many items by name, whatever their lengths", function()
        local pods, names = {}, {}
        for number = 1, 700 do
            names[number] = "p" .. number * 7919 % 1009
            pods[number] = world.pod(names[number], number % 3 == 0 and "succeeded" or "ready")
        end
        table.sort(names)
        for index, item in ipairs(assert(world.report(pods)).items) do
            assert.equal(names[index], item.name)
        end
    end)

    it("reads a streamed dump once", function()
        local function passes_over(all)
            local path, opener = files.temp_file(world.text(all)), spy.on(core, "input")
            local report = ks.snapshot({ path = path, now = world.NOW, stream = true }):report()
            opener:revert()
            local expected = { "Pod/task Failed Evicted", "Deployment/web InProgress NodeLost" }
            assert.same(expected, world.lines(report))
            return #opener.calls
        end
        local top, owner = deployment("web", 2)
        local pod = world.pod("web-1", "unready", owner, { spec = { nodeName = "lost" } })
        local task = world.pod("task", "succeeded")
        local events =
            { world.event(pod, "Scheduled", "to lost"), world.event(task, "Evicted", "x") }
        local all = { events[1], events[2], pod, task, top, owner, node("lost", "Unknown") }
        assert.equal(1, passes_over(all))
    end)
end)
