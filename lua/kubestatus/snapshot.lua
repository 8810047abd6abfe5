---A saved dump as a source.
local Memory = require("kubestatus.backend.memory")
local Source = require("kubestatus.reads")
local Stream = require("kubestatus.backend.stream")
local check = require("kubestatus.util.check")
local dump = require("kubestatus.source.dump")
local input = require("kubestatus.source.dump.input")

---@class kubestatus.SnapshotOptions
---@field path? string a file, a folder, or "-" for standard input
---@field text? string
---@field now? number|string
---@field namespace? string the default; without it, every namespace is in scope
---@field health? kubestatus.HealthScripts
---@field stream? boolean keep nothing in memory, and read the dump again for each list
---@field on_passed_over? fun(paths: string[]) gets the files of a folder that were not read

local M = {}

local OPTIONS = {
    path = check.string,
    text = check.string,
    now = check.time,
    namespace = check.string,
    health = check.table,
    stream = check.boolean,
    on_passed_over = check.callback,
}

local Snapshot = { __index = Source }

---@param backend kubestatus.Backend
---@return kubestatus.Source
local function source_of(backend)
    return setmetatable({ _backend = backend }, Snapshot)
end

---@param options kubestatus.SnapshotOptions
---@return kubestatus.Source?, string?, kubestatus.Failure?
function M.open(options)
    local given = check.options("snapshot", options, OPTIONS)
    if (given.path == nil) == (given.text == nil) then
        check.misuse("snapshot", "give either the option path or the option text")
    end
    ---@type kubestatus.DumpParts?, string?, kubestatus.Failure?
    local parts, message, err = { { name = "the dump", text = given.text } }, nil, nil
    if given.path then
        parts, message, err = input.parts(given.path, given.on_passed_over)
    end
    if not parts then return nil, message, err end

    local settings = { now = given.now, namespace = given.namespace, health = given.health }
    if given.stream then return (source_of(Stream.new(parts, settings))) end
    local empty_kinds = {}
    local records
    records, message, err = dump.load(parts, { empty_kinds = empty_kinds })
    if not records then return nil, message, err end
    local memory = Memory.new(settings)
    for _, record in ipairs(records) do
        memory:append(record)
    end
    -- Last, since an object says more of its kind than an empty list does.
    for _, resource in ipairs(empty_kinds) do
        memory:collection_for(resource)
    end
    return (source_of(memory))
end

return M
