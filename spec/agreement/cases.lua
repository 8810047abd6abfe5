-- What the commands must agree on. A case has a name, its `objects`, the `subject` among them, the
-- Unix time `now`, and perhaps the status and cause to `expect`.
local S = require("spec.rules.samples")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local project = require("spec.support.project")
local samples = require("spec.support.samples")
local scenery = require("spec.agreement.scenery")
local scenes = require("spec.node.scenes")
local stage = require("spec.node.stage")

local M = { NOW = 1800000000 }

local function unix_time(stamp)
    local year, month, day, hour, minute, second =
        stamp:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)Z$")
    -- os.time takes local time. These years begin in March, so that a leap day comes last.
    year, month = tonumber(year) - (tonumber(month) < 3 and 1 or 0), (tonumber(month) + 9) % 12
    local leap_days = math.floor(year / 4) - math.floor(year / 100) + math.floor(year / 400)
    local days = 365 * year + leap_days + math.floor((153 * month + 2) / 5) + tonumber(day) - 719469
    return ((days * 24 + tonumber(hour)) * 60 + tonumber(minute)) * 60 + tonumber(second)
end

function M.recorded()
    local cases = {}
    for index, name in ipairs(stage.names()) do
        local path = project.path("spec/node/recordings/" .. name .. ".json")
        local list = json.decode(files.read(path))
        local dump = assert(ks.snapshot({ path = path, namespace = name }))
        local uid = assert(dump:get(stage.target_of(scenes[name]))).metadata.uid
        local subject = lists.filter(list.items, function(object)
            return object.metadata.uid == uid
        end)[1]
        cases[index] = {
            name = name,
            objects = list.items,
            subject = subject,
            now = unix_time(list.recordedAt),
        }
    end
    return cases
end

function M.conformance(file)
    local cases = {}
    for _, case in ipairs(samples.cases(file)) do
        -- Its namespace had no pods, which a cluster can say and a dump cannot.
        cases[#cases + 1] = case.name ~= "selector-typo"
                and {
                    name = case.name,
                    objects = samples.family(case),
                    subject = case.object,
                    now = unix_time(case.now),
                    expect = { status = case.expect.status, cause = case.expect.cause },
                }
            or nil
    end
    return cases
end

---Pods on a lost Node, whose own status does not show that.
function M.on_lost_nodes()
    local make, cases = scenery.at(M.NOW), {}
    local nodes =
        { make.node("n1", "healthy"), make.node("n2", "lost"), make.node("n3", "healthy") }
    local function add(name, family, status, cause)
        table.insert(cases, {
            name = name,
            objects = lists.joined(family, nodes),
            subject = family[1],
            now = M.NOW,
            expect = { status = status, cause = cause },
        })
    end
    for kind, build in pairs({ Deployment = make.deployment, StatefulSet = make.stateful_set }) do
        local function workload(first, second, third)
            return build("shop", "web", { { "n1", first }, { "n2", second }, { "n3", third } })
        end
        local name = "a " .. kind .. " whose pod there is "
        add(name .. "unready", workload("ready", "unready", "ready"), "InProgress", "NodeLost")
        add(
            name .. "ready, while another is not",
            workload("ready", "ready", "unready"),
            "InProgress",
            "NodeLost"
        )
        add(
            name .. "ready, while another cannot pull",
            workload("pulling", "ready", "ready"),
            "InProgress",
            "NodeLost"
        )
        add(name .. "ready, like the others", workload("ready", "ready", "ready"), "Current")
    end
    add("an unready pod", { make.pod("shop", "web", "n2", "unready") }, "InProgress", "NodeLost")
    add("a ready pod", { make.pod("shop", "web", "n2", "ready") }, "Current")
    return cases
end

---Custom resources whose own word is not the last.
function M.custom()
    local make, cases = scenery.at(M.NOW), {}
    local READY = S.conditions(S.holds("Ready"))
    local function add(name, subject, others, status, cause)
        table.insert(cases, {
            name = name,
            objects = lists.joined({ subject, make.node("n1", "healthy") }, others),
            subject = subject,
            now = M.NOW,
            expect = { status = status, cause = cause },
        })
    end
    local function owned_by(owner)
        local ownership = S.owned_by(owner)
        ownership.metadata.ownerReferences[1].apiVersion = owner.apiVersion
        return ownership
    end
    local function deployment(owner, state)
        local family = make.deployment("shop", "web", { { "n1", "ready" }, { "n1", state } })
        family[1] = S.with(family[1], owned_by(owner))
        return family
    end
    local app = S.object("App", "app", READY)
    local part = S.object("Part", "part", READY, owned_by(app))
    local through_part = lists.joined({ part }, deployment(part, "pulling"))
    add("over a broken workload", app, through_part, "InProgress", "ImagePull")
    add("over a healthy workload", app, deployment(app, "ready"), "Current")
    local on_lost = S.with(make.pod("shop", "own", "n2", "ready"), owned_by(app))
    add("whose ready pod is on a lost Node", app, { on_lost, make.node("n2", "lost") }, "Current")
    add("that awaits a status", S.object("App", "new"), { app }, "InProgress")
    return cases
end

-- These have no status.
local ONLY_EXPLAIN = { Event = true, EndpointSlice = true }

---A wait takes such a pod as Failed, where the rules alone say Terminating.
local function has_failed_while_deleted(object)
    return object.kind == "Pod"
        and object.metadata.deletionTimestamp
        and object.status.phase == "Failed"
end

---The same case about each of its other objects.
function M.about_relatives(case)
    local cases = {}
    for _, object in ipairs(case.objects) do
        if
            object ~= case.subject
            and not ONLY_EXPLAIN[object.kind]
            and not has_failed_while_deleted(object)
        then
            table.insert(cases, { objects = case.objects, subject = object, now = case.now })
        end
    end
    return cases
end

---The Nodes that the case's pods name and that it does not have.
local function absent_nodes(case)
    local names = {}
    for _, object in ipairs(case.objects) do
        if object.kind == "Pod" and (object.spec or {}).nodeName then
            names[object.spec.nodeName] = true
        end
    end
    for _, object in ipairs(case.objects) do
        if object.kind == "Node" then names[object.metadata.name] = nil end
    end
    return lists.sorted_keys(names)
end

-- The status of these is that of their own pods, and once it is Current no Node bears on it.
local IGNORES_NODES = { Deployment = true, StatefulSet = true, Job = true, Pod = true }

---The case among objects that must not change its answer. `others` are more targets for a wait.
function M.among_neighbours(case, status)
    local make, metadata = scenery.at(case.now), case.subject.metadata
    local namespace = metadata.namespace or "nearby"
    local placements = { { "far-lost", "unready" }, { "far-healthy", "pulling" } }
    local nodes = { make.node("far-lost", "lost"), make.node("far-healthy", "healthy") }
    if status == "Current" and IGNORES_NODES[case.subject.kind] then
        for _, name in ipairs(absent_nodes(case)) do
            table.insert(nodes, make.node(name, "lost"))
        end
    end
    -- Whoever explains this neighbour has to read every Node.
    for _, object in ipairs(lists.joined(case.objects, { nodes[3], nodes[4] })) do
        if object.kind == "Node" then
            table.insert(placements, { object.metadata.name, "unready" })
        end
    end
    local beside = make.deployment(namespace, "neighbour", placements)
    local healthy = make.deployment(namespace, "quiet", { { "far-lost", "ready" } })
    local namesake = make.deployment("elsewhere", metadata.name, placements)
    local events = {
        make.event(beside[3], "NodeNotReady", "Node is not ready"),
        make.event(beside[2], "FailedCreate", 'pods "x" is forbidden: exceeded quota: all'),
        make.event(namesake[1], "FailedCreate", 'pods "x" is forbidden: exceeded quota: all'),
    }
    local pods = {} -- with the names and labels of its own
    for _, object in ipairs(case.objects) do
        if object.kind == "Pod" then
            local pod = make.pod("yonder", object.metadata.name, "far-lost", "oom")
            pod.metadata.labels, pod.metadata.uid = object.metadata.labels, "namesake-" .. #pods
            pods[#pods + 1], events[#events + 1] =
                pod, make.event(pod, "Evicted", "The node was low on memory.")
        end
    end
    return {
        objects = lists.joined(beside, nodes, case.objects, healthy, namesake, pods, events),
        subject = case.subject,
        now = case.now,
        others = { beside[1], nodes[1], healthy[1], namesake[1] },
    }
end

return M
