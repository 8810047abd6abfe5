local core = require("kubestatus.core")
require("kubestatus.util.failure") -- so that a failure has its message as its text
local spelling = require("spec.support.spelling")

local PODS = { kind = "Pod", api_version = "v1" }

local function pod(name, labels)
    local owner = { kind = "Job", name = "job", uid = "job", controller = true }
    return {
        apiVersion = "v1",
        kind = "Pod",
        metadata = { name = name, uid = name, labels = labels, ownerReferences = { owner } },
    }
end

local function records_of(...)
    local reader = core.reader({ yields = "records" })
    local records = reader:read(spelling.json({ kind = "List", items = { ... } }))
    reader:close()
    return records
end

local function store_of(...)
    local store = core.store({ closed_world = true })
    store:replace(store:scope(PODS), records_of(...))
    return store
end

local function query_of(store, follows, fields)
    local query = core.query(store, follows)
    fields.kind, fields.api_version, fields.purpose = PODS.kind, PODS.api_version, "diagnoses"
    query:add(fields)
    return query
end

local function refuses(words, method, ...)
    local succeeded, message = pcall(method, ...)
    assert.is_false(succeeded)
    assert.matches(words, tostring(message), 1, true)
end

describe("a record", function()
    it("keeps what it shares with a sibling that has been closed", function()
        local labels =
            { { a = "1", b = "2" }, { a = "1", b = "2" }, { a = "1", b = "3" }, { a = "1" } }
        local records = records_of(
            pod("a", labels[1]),
            pod("b", labels[2]),
            pod("c", labels[3]),
            pod("d", labels[4])
        )
        records[1]:close()
        for index = 2, #labels do
            assert.same(labels[index], records[index].labels)
            assert.is_true(records[index]:matches({ owner_uid = "job" }))
            assert.is_false(records[index]:matches({ owner_uid = "another" }))
        end
    end)
end)

describe("a store", function()
    it("may be closed before its query", function()
        local store = store_of(pod("a"))
        local query = query_of(store, true, {})
        assert.is_table(query:poll(0))
        store:close()
        refuses("the store is closed", query.poll, query, 0)
        query:close()
    end)

    it("keeps its follower until that is closed", function()
        local store = store_of(pod("a"))
        query_of(store, true, {})
        collectgarbage()
        refuses("followed already", core.query, store, true)
    end)

    it("answers no more once a change has been cut short", function()
        local store = store_of(pod("a"))
        local scope, query = store:scope(PODS), query_of(store, true, { selector = "a=1" })
        query:poll(0)
        refuses("must be a map", store.replace, store, scope, records_of(pod("b", { a = 1 })))
        refuses("cut a change", store.select, store, scope)
        refuses("cut a change", query.poll, query, 0)
    end)
end)

describe("a query whose terms", function()
    for name, case in pairs({
        ["close it"] = { "was closed", "query", "close" },
        ["close its store"] = { "the store is closed", "store", "close" },
        ["poll it"] = { "is running", "query", "poll" },
        ["change its store"] = { "store changed", "store", "replace" },
    }) do
        it(name .. " raises, and gives no answer later", function()
            local held = { store = store_of(pod("a"), pod("b")) }
            local function terms()
                local subject = held[case[2]]
                subject[case[3]](subject, case[2] == "store" and held.store:scope(PODS) or 0, {})
            end
            held.query = query_of(held.store, true, { terms = terms })
            refuses(case[1], held.query.poll, held.query, 0)
            assert.is_false((pcall(held.query.poll, held.query, 0)))
        end)
    end
end)
