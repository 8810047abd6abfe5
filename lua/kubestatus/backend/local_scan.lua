---Does for records at hand what the API server and a reader do for a client's list.
local failure = require("kubestatus.util.failure")
local core = require("kubestatus.core")
local selector = require("kubestatus.selector")

---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@param now? integer
---@return (fun(records: kubestatus.Record[]): boolean?, string?, kubestatus.Failure?)? take
---@return string? message
---@return kubestatus.Failure? failure
return function(resource, query, sink, now)
    local matches, problem, cause = selector.matcher(resource.kind, query)
    if not matches then return nil, problem, cause end
    return function(records)
        local batch = {}
        for _, record in ipairs(records) do
            local item, message, err = matches(record)
            if item and sink.yields == "summaries" then
                batch[#batch + 1], message, err =
                    failure.public(core.pod)(record.model, now, sink.labels, sink.brief)
            elseif item and sink.yields == "tally" then
                message, err = select(2, failure.public(core.tally)(record.model, now, sink.tally))
            elseif item then
                batch[#batch + 1] = record
            end
            if err then return nil, message, err end
        end
        if sink.tally then return true end
        return sink.take(batch)
    end
end
