---The objects of one kind in a dump, as they are read.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

local M = {}

---Only the dump can name a custom kind, so the first that answers to the name is meant.
---@param dump kubestatus.Dump
---@param kind string
---@param query kubestatus.Query
---@param sink kubestatus.Sink of records
function M.stream(dump, kind, query, sink)
    local resources, seen = tables.extend({}, kinds.BUILT_IN), {}
    local wanted, scope
    local function look_up()
        wanted = kinds.find(resources, kind)
        if not wanted then return end
        scope = dump:scope(wanted, query)
        core.check_selector(wanted, scope)
    end
    local function if_wanted(record)
        local key = kinds.key_of(record)
        if not (wanted or seen[key]) then
            resources[#resources + 1], seen[key] = kinds.guess(record), true
            look_up()
        end
        if not (wanted and key == wanted.key) then return record:close() end
        local is_match, problem = record:matches(scope)
        if problem then failure.raise("input", problem) end
        return is_match and record or record:close()
    end
    local function take(records)
        return sink.take(tables.map(records, if_wanted))
    end
    look_up()
    local records = { yields = "records", text = sink.text, take = take }
    input.read(dump.parts, records, { empty_kinds = resources })
    if not kinds.find(resources, kind) then
        kinds.raise_unknown(resources, kind, nil, "the dump")
    end
end

---Whether a folder has an object of the kind twice. Only a store can choose among the copies.
---@param dump kubestatus.Dump
---@param kind string
---@return boolean
function M.has_copies(dump, kind)
    local names, has_copies = {}, false
    local function take(records)
        for _, record in ipairs(records) do
            local name = (record.namespace or "") .. "/" .. (record.name or "")
            has_copies, names[name] = has_copies or names[name] == true, true
            record:close()
        end
        return not has_copies
    end
    M.stream(dump, kind, { all_namespaces = true }, { yields = "records", take = take })
    return has_copies
end

return M
