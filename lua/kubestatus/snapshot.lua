---ks.snapshot: the read methods and waits over a saved dump.
local Dump = require("kubestatus.source.dump")
local Reads = require("kubestatus.reads")
local check = require("kubestatus.util.check")
local wait = require("kubestatus.wait")
local wait_pods = require("kubestatus.wait.pods")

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

---@class kubestatus.Snapshot: kubestatus.Source
local Snapshot = setmetatable({}, { __index = Reads })
Snapshot.__index = Snapshot

---A dump does not change, so the whole timeout passes at once.
---@param targets string|table one target or an array of them
---@param options? kubestatus.WaitOptions
---@return kubestatus.WaitResult?, string?, kubestatus.WaitResult?
function Snapshot:wait(targets, options)
    return wait.run(self._source, targets, options)
end

---@param options kubestatus.WaitPodsOptions
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function Snapshot:wait_pods(options)
    return wait_pods.run(self._source, options)
end

check.guard_methods(Snapshot, "snapshot")

---@param options kubestatus.SnapshotOptions
---@return kubestatus.Snapshot
function M.open(options)
    local given = check.options("snapshot", options, OPTIONS)
    if (given.path == nil) == (given.text == nil) then
        check.misuse("snapshot", "give either the option path or the option text")
    end
    local dump = Dump.new(given)
    local source = given.stream and dump or dump:load({ text = true }, { logs = given.logs })
    return (setmetatable({ _source = source }, Snapshot))
end

return M
