-- What a store keeps to answer quickly must give the plain answer, whatever it has been through.
local S = require("spec.rules.samples")
local crowd_of = require("spec.agreement.crowd")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local spelling = require("spec.support.spelling")

local SEEDS = 12

local function snapshot_of(objects)
    local text = spelling.json({ kind = "List", items = objects })
    return assert(ks.snapshot({ text = text, now = S.NOW }))
end

local function several(count, make)
    local made = {}
    for number = 1, count do
        made[number] = make(number)
    end
    return made
end

local function has_labels(object, wanted)
    for key, value in pairs(wanted or {}) do
        if object.metadata.labels[key] ~= value then return false end
    end
    return true
end

describe("a snapshot that is read again and again", function()
    local function pods_of(crowd)
        return several(40, function(number)
            return S.with(crowd.pod(), {
                metadata = { name = "p" .. 100 - number, uid = "p" .. number },
                spec = { nodeName = crowd.pick({ "x", "y" }) },
            }, { metadata = { namespace = crowd.pick({ "m", "n" }) } })
        end)
    end

    it("gives the pods that match, in the dump's order", function()
        local crowd = crowd_of(1)
        local pods = pods_of(crowd)
        local snapshot = snapshot_of(pods)
        for _ = 1, 100 do
            local namespace, node = crowd.pick({ "m", "n", "o", false }), crowd.pick({ "x", "y" })
            local relation, apps = crowd.pick({ "=", "!=" }), crowd.pick({ "a", "b", "b,a" })
            local query = { namespace = namespace or nil, selector = ("app in (%s)"):format(apps) }
            query.field_selector = "spec.nodeName" .. relation .. node
            local wanted = lists.filter(pods, function(pod)
                return pod.metadata.namespace == (namespace or pod.metadata.namespace)
                    and (pod.spec.nodeName == node) == (relation == "=")
                    and apps:find(pod.metadata.labels.app or "none")
            end)
            local found = assert(snapshot:pods(query))
            assert.equal(#wanted, #found)
            for index, pod in ipairs(wanted) do
                assert.equal(pod.metadata.name, found[index].name)
            end
        end
    end)

    it("goes on refusing to select among malformed labels", function()
        local pods = pods_of(crowd_of(1))
        pods[20].metadata.labels = { app = 1 }
        local snapshot = snapshot_of(pods)
        for _ = 1, 10 do
            assert.matches("must be a map", select(2, snapshot:pods({ selector = "app=a" })))
        end
    end)

    it("counts only a namespace's pods in its report", function()
        local pods = pods_of(crowd_of(1))
        local snapshot = snapshot_of(pods)
        local wanted = lists.filter(pods, function(pod)
            return pod.metadata.namespace == "m"
        end)
        for _ = 1, 10 do
            assert.equal(#wanted, snapshot:report({ namespace = "m" }).pods.total)
        end
    end)
end)

describe("among many", function()
    it("a Service selects nothing only if no pod has all of its labels", function()
        local outcomes = {}
        for seed = 1, 5 * SEEDS do
            local crowd = crowd_of(seed)
            local pods, service = several(3, crowd.pod), crowd.service()
            service.spec.selector.app = "a"
            local related = lists.joined(pods, several(4, crowd.service))
            local has_none = not lists.any(pods, function(pod)
                return has_labels(pod, service.spec.selector)
            end)
            local reason = ks.explain(service, related, { now = S.NOW }).reason
            assert.equal(has_none, reason == "NoPodsSelected", "seed " .. seed)
            outcomes[has_none] = true
        end
        assert.same({ [true] = true, [false] = true }, outcomes)
    end)

    it("a pod is told the most that any node it may use has", function()
        for seed = 1, SEEDS do
            local crowd = crowd_of(seed)
            local nodes = several(60, function(number)
                return crowd.node("n" .. 100 + number)
            end)
            local pods = several(8, function(number)
                return crowd.pending_pod("p" .. number, crowd.FULL)
            end)
            local snapshot = snapshot_of(lists.joined(nodes, pods))
            for _, pod in ipairs(pods) do
                local most, largest = nil, 0
                for _, node in ipairs(nodes) do
                    local offer = node.status.allocatable.cpu
                    local is_usable = not node.spec.taints
                        and has_labels(node, pod.spec.nodeSelector)
                    if is_usable and (tonumber(offer) or 2) >= largest then
                        most, largest = offer, tonumber(offer) or 2
                    end
                end
                local message = snapshot:explain(pod).field.message
                assert.equal(most, message:match("^The most .* is (%w+)$"), "seed " .. seed)
            end
        end
    end)
end)

describe("after many changes", function()
    local TARGETS = { "svc", "sts", "pvc" }

    ---Each step replaces or deletes one object. Also returns what there is after each.
    local function history_of(crowd)
        local script, states, present = {}, {}, {}
        for second = 1, 60 do
            local object = crowd.any()
            local key, step = object.kind .. "/" .. object.metadata.name, { after = second }
            object.metadata.uid = key .. second
            if present[key] and crowd.pick({ true, false, false }) then
                step.delete, present[key] = key, nil
            else
                step.apply, present[key] = object, object
            end
            script[second], states[second] = step, lists.joined(crowd.FIXED)
            for _, name in ipairs(lists.sorted_keys(present)) do
                table.insert(states[second], present[name])
            end
        end
        return assert(ks.fake({ objects = crowd.FIXED, script = script, now = S.NOW })), states
    end

    local function gist(diagnoses)
        local by_name = {}
        for _, d in ipairs(diagnoses) do
            local facts = { d.status, d.reason, d.cause, d.pod, d.hint, d.outdated, d.serving }
            by_name[d.kind .. d.name] = { facts, d.field, d.warnings }
        end
        return by_name
    end

    local function explained(source, kind)
        return assert(source:explain({ kind = kind, selector = "" }, { now = S.NOW }))
    end

    -- A fake has every kind, and a dump only those of its objects.
    local function afresh(objects)
        return assert(ks.fake({ objects = objects, now = S.NOW }))
    end

    it("a store explains as one that has seen only the last state", function()
        for seed = 1, SEEDS / 4 do
            local client, states = history_of(crowd_of(seed))
            for second, objects in ipairs(states) do
                client:sleep(1)
                local fresh, place = afresh(objects), ("seed %d, step %d"):format(seed, second)
                for _, kind in ipairs(TARGETS) do
                    assert.same(gist(explained(fresh, kind)), gist(explained(client, kind)), place)
                end
            end
        end
    end)

    it("a wait has heard of all that bears on its targets", function()
        for seed = 1, SEEDS do
            local client, states = history_of(crowd_of(seed))
            local targets = { { kind = "svc,sts", selector = "" } }
            local _, _, followed = client:wait(targets, { timeout = 61 })
            local _, _, fresh = afresh(states[#states]):wait(targets, { timeout = 61 })
            for _, d in ipairs(lists.joined(followed.targets, fresh.targets)) do
                -- Advice that weighs all labels or Nodes is not renewed for a change to one.
                d.field, d.hint = nil, nil
            end
            assert.same(gist(fresh.targets), gist(followed.targets), "seed " .. seed)
        end
    end)

    it("a set counts the older pods that still serve", function()
        for seed = 1, SEEDS do
            local client, states = history_of(crowd_of(seed))
            for _, objects in ipairs(states) do
                client:sleep(1)
                local serving = lists.filter(objects, function(object)
                    local is_old = object.kind == "Pod"
                        and has_labels(object, { ["controller-revision-hash"] = "old" })
                    return is_old and (object.status.conditions or { {} })[1].type == "Ready"
                end)
                assert.equal(#serving, client:explain("sts/set").serving or 0, "seed " .. seed)
            end
        end
    end)
end)
