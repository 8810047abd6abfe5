---ks.snapshot: the read methods over a saved dump.
local Dump = require("kubestatus.source.dump")
local Reads = require("kubestatus.reads")
local check = require("kubestatus.util.check")

---@class kubestatus.SnapshotOptions
---@field path? string a file, a folder, or "-" for standard input
---@field text? string
---@field now? number|string
---@field namespace? string the default; without it, every namespace is in scope
---@field health? kubestatus.HealthScripts
---@field stream? boolean keep nothing in memory, and read the dump again for each call
---@field logs? integer lines to keep of each log in a text or pipe, which cannot be read again
---@field on_passed_over? fun(paths: string[]) gets the files of a folder that were not read

local M = {}

local OPTIONS = {
    path = check.string,
    text = check.string,
    now = check.time,
    namespace = check.string,
    health = check.table,
    stream = check.boolean,
    logs = check.integer_from(0),
    on_passed_over = check.callback,
}

local Snapshot = { __index = Reads }

---@param options kubestatus.SnapshotOptions
---@return kubestatus.Source
function M.open(options)
    local given = check.options("snapshot", options, OPTIONS)
    if (given.path == nil) == (given.text == nil) then
        check.misuse("snapshot", "give either the option path or the option text")
    end
    local dump = Dump.new(given)
    local source = given.stream and dump or dump:load(true, { logs = given.logs })
    return (setmetatable({ _source = source }, Snapshot))
end

return M
