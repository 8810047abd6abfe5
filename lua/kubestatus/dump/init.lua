---Runs the parts of a dump through a reader.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")
local input = require("kubestatus.dump.input")
local kinds = require("kubestatus.kinds")
local tables = require("kubestatus.tables")

local M = {}

---Items that come before their list's kind wait for it, so that records leave with one, in order.
---@return fun(records: kubestatus.Record[]): kubestatus.Record[]
local function kind_filler()
    local waiting = {}
    return function(records)
        local typed = {}
        for _, record in ipairs(records) do
            if record.late_kind then
                kinds.fill_in(waiting, record.late_kind, record.api_version)
                tables.extend(typed, waiting)
                waiting = {}
            else
                table.insert(record.kind and not waiting[1] and typed or waiting, record)
            end
        end
        return typed
    end
end

---@param part kubestatus.DumpPart
---@param sink kubestatus.Sink
---@param now? integer
---@return boolean?, string?, kubestatus.Failure?
local function read_part(part, sink, now)
    local reader = core.reader({
        yields = sink.yields,
        labels = sink.labels,
        brief = sink.brief,
        text = sink.text,
        now = now,
        dump = true,
    })
    local fill_kinds = sink.yields == "records" and kind_filler()
    local completed, message, why = input.feed(part, function(piece)
        local items, problem, cause = reader:read(piece, sink.tally)
        if not items then return nil, problem, cause end
        if sink.tally then return true end
        return sink.take(fill_kinds and fill_kinds(items) or items)
    end)
    if completed then
        local head
        head, message, why = reader:finish()
        completed = head and true
    end
    reader:close()
    return completed, message, why
end

---Summaries and tallies cover the pods and pass over other kinds; records cover everything.
---@param parts kubestatus.DumpPart[]
---@param sink kubestatus.Sink
---@param now? integer
---@return true?, string?, kubestatus.Failure?
function M.read(parts, sink, now)
    local empty_parts = 0
    for _, part in ipairs(parts) do
        local completed, message, why = failure.within(part.name, read_part(part, sink, now))
        if completed == false then break end
        -- A chart's template that renders to nothing leaves such a file among the others.
        if why and why.only_comments then empty_parts = empty_parts + 1 end
        if why and (not why.only_comments or empty_parts == #parts) then
            return nil, message, why
        end
    end
    return true
end

return M
