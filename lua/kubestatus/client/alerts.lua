---Calls a cache's `on_event` for each change, and its `on_change` for each workload whose status or
---cause has changed.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")

---@alias kubestatus.CacheListener
---| fun(diagnosis: kubestatus.Diagnosis, previous: {status: string, cause: string?}?)

---@param query kubestatus.SyncedQuery that follows the cache
---@param source kubestatus.CacheSource
---@param resources kubestatus.Resource[] of which those with a status count for `on_change`
---@param options kubestatus.CacheOptions
---@return fun() call_back for all that is due. An error or a stop leaves the rest for the next time
return function(query, source, resources, options)
    local state = source.state
    -- These left before this query began, so it will never see them.
    local departed = options.on_change and state:departed() or {}
    for _, resource in ipairs(options.on_change and resources or {}) do
        if core.has_status(resource.kind, resource.api_version) ~= false then
            query:add(resource, {}, { purpose = "items", is_judged = true })
        end
    end
    -- Others learn of a call only after it, so a worker that dies in one loses nothing.
    local function tell(callback, ...)
        callback(...)
        if source.shared then source.shared:publish(nil, query.call) end
        query.call:check_abort()
        query.call:give_turn()
    end
    local function alert(record, diagnosis)
        diagnosis = diagnosis or describe.left(record, "Deleted, or no longer selected")
        local is_news, previous = state:alert(record, diagnosis)
        if is_news then options.on_change(diagnosis, previous) end
    end
    local function visit(change)
        local diagnosis = change.diagnosis and select(2, core.state(change.diagnosis))
        -- A Job may fail and be cleaned up within one batch of changes.
        local counts = diagnosis and (diagnosis.final or not change.is_deleted)
        if counts then alert(change.record, diagnosis) end
        if change.is_deleted then alert(change.record) end
    end
    return function()
        for change, record in state.next_event, state do
            tell(options.on_event, change, Source.object(record, source.fields))
        end
        while departed[1] do
            tell(alert, table.remove(departed))
        end
        query:poll(tell, visit, 1)
    end
end
