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

local Snapshot = { __index = Reads }

---@param options kubestatus.SnapshotOptions
---@return kubestatus.Source
function M.open(options)
    local given = check.options("snapshot", options, OPTIONS)
    if (given.path == nil) == (given.text == nil) then
        check.misuse("snapshot", "give either the option path or the option text")
    end
    local dump = Dump.new(given)
    return (setmetatable({ _source = given.stream and dump or dump:load(true, {}) }, Snapshot))
end

return M
