---What a capture's own items tell the source that reads it.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")

---@class kubestatus.Captured
---@field cluster_namespace? string that a report on a cluster was about
---@field refusals table<string, kubestatus.Failure> by kind
---@field verdicts table<string, kubestatus.CaptureItem> by the `state_key` of their records
---@field scripted table<string, true> the kinds that a health script has judged

local M = {}

---Of several captures, the latest counts. A time that was given stays.
---@param time kubestatus.Time
---@param item kubestatus.CaptureItem
---@return kubestatus.Time time
function M.date(time, item)
    if item.now and time.from and (time.from ~= "capture" or item.now > time.now) then
        time.now, time.seen_until, time.from = item.now, item.seen_until or item.now, "capture"
    end
    return time
end

---@param list kubestatus.CapturedList
---@return kubestatus.Resource
local function resource_of(list)
    local version, plural = list.api_version or "", list.plural or core.guess_plural(list.kind)
    local names = list.names or {}
    local own = kinds.describe(version, list.kind, plural, not list.cluster_scoped, names)
    own.has_status = not list.lacks_status
    return kinds.by_key[kinds.key_of(list)] or own
end

---@param memory kubestatus.Memory
---@param item kubestatus.CaptureItem
function M.restore(memory, item)
    memory.captured = memory.captured or { refusals = {}, verdicts = {}, scripted = {} }
    local captured = memory.captured --[[@as kubestatus.Captured]]
    if item.kind == "Log" then memory.saved_logs.captured[item.name] = item end
    if item.kind == "Verdict" then captured.verdicts[item.name] = item end
    if item.status then captured.scripted[item.name:match("^[^/]*")] = true end
    if item.kind ~= "Capture" then return end
    M.date(memory.time, item)
    memory.origin = { context = item.context, cluster = item.cluster, server = item.server }
    captured.cluster_namespace = item.source == "cluster" and item.namespace or nil
    memory.namespace, memory.is_partial = memory.namespace or item.namespace, item.partial
    for index, part in ipairs(core.restore(memory.store, item)) do
        local list = item.lists[index]
        local whole, details = memory:hold(resource_of(list)), { http_status = list.http_status }
        local code = list.absent and "not_found" or "forbidden"
        details.absent, part.resource = list.absent and "kind", whole.resource
        part.failure = list.refusal and failure.of(code, list.refusal, details)
        captured.refusals[list.kind] = captured.refusals[list.kind] or part.failure
        whole.failure = not whole.is_listed and captured.refusals[list.kind] or nil
    end
end

return M
