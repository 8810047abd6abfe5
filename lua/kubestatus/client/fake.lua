---ks.fake: a whole client for the specs of a script, with no server and no real time.
local Dump = require("kubestatus.source.dump")
local Fake = require("kubestatus.source.fake")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local client = require("kubestatus.client")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local target = require("kubestatus.target")

---@class kubestatus.FakeOptions
---@field path? string a dump to start with
---@field text? string the same
---@field objects? table|string the same
---@field now? number|string when it starts
---@field namespace? string the default
---@field health? kubestatus.HealthScripts
---@field script? {after: number|string|nil, apply: table|string|nil, delete: table|string|nil}[]

local OPTIONS = {
    path = check.string,
    text = check.string,
    objects = check.table_or_text,
    now = check.time,
    namespace = check.string,
    health = check.table,
    script = check.list,
}
local STEP = { after = check.duration, apply = check.table_or_text, delete = check.table_or_text }

---@param given table|string|nil an object, a list of them, or the text of either
---@return string
local function as_text(given)
    if type(given) == "string" then return given end
    return given and next(given) and json.encode(given) or "[]"
end

---@param name string
---@param given table
---@return kubestatus.FakeStep
local function read_step(name, given)
    local step = check.options("fake: " .. name, given, STEP)
    if not (step.apply or step.delete) then
        check.misuse("fake", name .. " has no apply or delete")
    end
    local sink = Source.collector({ yields = "records", text = true })
    input.read({ { name = name, text = as_text(step.apply) } }, sink, {})
    local delete = step.delete and failure.within(name, target.parse_all, "fake", step.delete)
    if tables.any(delete or {}, function(one)
        return not one.name
    end) then
        check.misuse("fake", name .. " must name each object to delete")
    end
    local apply = tables.map(sink.items, Source.object)
    return { name = name, after = step.after or 0, apply = apply, delete = delete or {} }
end

---Makes the namespaces exist that are used, unless a step brings them.
---@param steps kubestatus.FakeStep[]
---@param default? string
---@return string default the given one, or else the only one that is used
local function add_namespaces(steps, default)
    local is_used, is_given = {}, {}
    for _, step in ipairs(steps) do
        for _, object in ipairs(step.apply) do
            local metadata = object.metadata or {}
            if metadata.namespace then is_used[metadata.namespace] = true end
            if object.kind == "Namespace" then is_given[metadata.name or ""] = true end
        end
    end
    local used = tables.sorted_keys(is_used)
    default = default or #used == 1 and used[1] or "default"
    tables.add_once(used, default)
    tables.add_once(used, "default")
    for _, name in ipairs(used) do
        local namespace = { apiVersion = "v1", kind = "Namespace", metadata = { name = name } }
        if not is_given[name] then table.insert(steps[1].apply, namespace) end
    end
    return default
end

---@param options? kubestatus.FakeOptions
---@return kubestatus.Client
return function(options)
    local given = check.options("fake", options, OPTIONS)
    check.exclusive("fake", given, "path", "text")
    check.exclusive("fake", given, "objects", given.path and "path" or "text")
    given.text = not given.path and as_text(given.text or given.objects) or nil
    local dump = Dump.new(given):load({ text = true }, { logs = Fake.MOST_LOG_LINES })
    local steps = { { name = "the objects", after = 0, apply = {}, delete = {} } }
    for _, resource in ipairs(dump.resources) do
        local records = dump.store:select(dump.store:scope(resource))
        local objects = tables.map(records, Source.object)
        -- An object that was written by hand may just have left its namespace out.
        local is_saved = tables.dig(objects[1], "metadata", "resourceVersion")
        if not (is_saved or kinds.by_key[resource.key]) then resource.namespaced = true end
        tables.extend(steps[1].apply, objects)
    end
    dump.store:close()
    for index, step in ipairs(given.script or {}) do
        steps[index + 1] = read_step(("step %d of the script"):format(index), step)
    end
    local fake = Fake.new(dump, add_namespaces(steps, given.namespace), steps)
    return client.over(fake, { server = "fake", writes = fake.writes })
end
