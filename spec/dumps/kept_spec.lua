-- A dump that is read for one call keeps only what that call can need. A snapshot in memory keeps
-- everything, so it gives the plain answer.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local project = require("spec.support.project")
local spelling = require("spec.support.spelling")

local function shuffled(items, seed)
    math.randomseed(seed)
    for last = #items, 2, -1 do
        local other = math.random(last)
        items[last], items[other] = items[other], items[last]
    end
    return items
end

-- A sample is of the namespace shop. Its copy has the same names, and other uids.
local function in_two_namespaces(name)
    local text = files.read(project.path("examples/sample/" .. name .. ".json"))
    local items = json.decode(text).items
    local copy = text:gsub('("namespace": ?)"shop"', '%1"copy"'):gsub('"uid": ?"', "%0copy-")
    for _, item in ipairs(json.decode(copy).items) do
        items[#items + 1] = item.metadata.namespace == "copy" and item or nil
    end
    assert.equal("copy", items[#items].metadata.namespace)
    return items
end

local function outcome(snapshot, method, ...)
    local value, message, failure = snapshot[method](snapshot, ...)
    local timed = value or failure
    timed.elapsed = nil
    return { value, message, failure }
end

local function comparer(items, options)
    options = objects.merge({ text = spelling.json(items) }, options)
    local whole = assert(ks.snapshot(options))
    local streaming = assert(ks.snapshot(objects.merge(options, { stream = true })))
    return function(method, ...)
        local expected = outcome(whole, method, ...)
        assert.same(expected, outcome(streaming, method, ...))
        return expected[1] or expected[3]
    end
end

describe("a dump that is read for one call", function()
    for seed, name in ipairs({ "cluster", "outage" }) do
        it("answers about each object of the sample " .. name .. " as if it kept all", function()
            local items = shuffled(in_two_namespaces(name), seed)
            local compare, causes = comparer(items, { now = "2027-01-01T00:00:00Z" }), 0
            for _, item in ipairs(items) do
                if item.kind ~= "Event" then
                    local meta = item.metadata
                    local target =
                        { kind = item.kind, namespace = meta.namespace, name = meta.name }
                    causes = causes + (compare("explain", target).cause and 1 or 0)
                    compare("status", target)
                    compare("wait", target)
                    if item.kind == "Job" then compare("task_conditions", target) end
                    if item.kind == "Service" then compare("endpoints", target) end
                end
            end
            assert.is_true(causes > 0)
            compare("rollup")
        end)
    end

    local function with_uid(object)
        object.metadata.uid = object.metadata.namespace .. "-" .. object.metadata.name
        return object
    end
    local items = {
        with_uid(objects.pod("a", "one")),
        with_uid(objects.pod("a", "two")),
        with_uid(objects.pod("b", "three")),
        with_uid(objects.pod("c", "four")),
        with_uid(objects.job("a", "migrate")),
    }
    local now = { now = "2027-01-01T00:00:00Z" }

    it("still knows of a kind that only other namespaces have", function()
        local target = { kind = "Job", namespace = "b", name = "migrate" }
        assert.equal("not_found", comparer(items, now)("wait", target).code)
    end)

    it("keeps the namespace of every target", function()
        local targets = {
            { kind = "Pod", namespace = "b", name = "three" },
            { kind = "Pod", namespace = "c", name = "four" },
            { kind = "Pod", namespace = "c", selector = "" },
        }
        local compare = comparer(items, objects.merge(now, { namespace = "a" }))
        assert.equal("c-four", compare("wait", targets).targets[2].uid)
        assert.equal(4, #compare("status", { kind = "Pod", selector = "", all_namespaces = true }))
    end)

    it("keeps the namespace of a selection of several kinds", function()
        local target = { kind = "pods,jobs", namespace = "a", selector = "" }
        assert.equal(3, #comparer(items, now)("wait", target).targets)
    end)

    it("joins by name if an owner lacks a uid, even in another namespace", function()
        local path = project.path("spec/node/recordings/no-config-map.json")
        local recording, target = json.decode(files.read(path)), nil
        for _, item in ipairs(recording.items) do
            local meta = item.metadata
            if item.kind == "Event" then item.involvedObject.uid = nil end
            if item.kind == "Pod" then
                target = { kind = "Pod", namespace = meta.namespace, name = meta.name }
            end
        end
        local stranger = with_uid(objects.pod("elsewhere", "stranger"))
        stranger.metadata.ownerReferences = { { kind = "ReplicaSet", name = "theirs" } }
        table.insert(recording.items, stranger)
        local compare = comparer(recording.items, { now = recording.recordedAt })
        assert.equal("VolumeMount", compare("explain", target).cause)
    end)

    describe("whose custom kind has a built-in one's short name", function()
        local function quota(namespace, name, status)
            local metadata = { namespace = namespace, name = name }
            local object = { apiVersion = "example.com/v1", kind = "Quota", metadata = metadata }
            object.spec, object.status = { seats = 1 }, status
            return with_uid(object)
        end
        -- Only the other namespace shows that this kind gets a status.
        local quotas = { quota("a", "new"), quota("b", "old", { phase = "Ready" }) }

        it("keeps what explains that kind, and its JSON", function()
            local compare = comparer(quotas, objects.merge(now, { namespace = "a" }))
            assert.equal("timeout", compare("wait", "quota/new").code)
            assert.equal(1, compare("get", "quota/new").spec.seats)
            assert.equal("old", compare("status", "quota/old", { namespace = "b" }).name)
        end)

        it("does so from a pipe, which cannot be read again", function()
            local piped = { stdin = spelling.json(quotas) }
            local result = cli.run({ "wait", "quota/new", "-n", "a", "--from", "-" }, piped)
            assert.equal(3, result.code)
            assert.matches("has not written a status", result.stdout)
        end)
    end)

    it("goes by the newest time in what it does not keep", function()
        local late = with_uid(objects.pod("c", "late"))
        late.metadata.creationTimestamp = "2026-03-01T00:00:00Z"
        local path = files.temp_file(spelling.json({ items[1], items[2], late }))
        local snapshot = assert(ks.snapshot({ path = path, stream = true, namespace = "a" }))
        local _, _, failure = snapshot:wait("pod/two")
        assert.equal(1772323200, failure.dump_time.seen_until)
    end)
end)
