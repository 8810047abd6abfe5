---Runs the parts of a dump through a reader, once.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local troubleshoot = require("kubestatus.source.dump.troubleshoot")

---@class kubestatus.DumpReading
---@field now? integer
---@field scope? kubestatus.Query of the pods to summarise or count
---@field are_manifests? boolean so less is passed over
---@field empty_kinds? kubestatus.Resource[] gains the kinds of typed lists that have no items

---Items that come before their list's kind wait for it, so that records leave with one, in order.
---@param empty_kinds kubestatus.Resource[]
---@return fun(items: any[]): kubestatus.Record[]
local function kind_filler(empty_kinds)
    local waiting = {}
    return function(items)
        local typed = {}
        for _, item in ipairs(items) do
            if type(item) ~= "table" then
                table.insert(item.kind and not waiting[1] and typed or waiting, item)
            elseif item.late_kind then
                for _, record in ipairs(waiting) do
                    typed[#typed + 1] = record.kind and record
                        or record:as_kind(item.late_kind, item.api_version)
                end
                waiting = {}
            else
                -- With no item to tell by, a custom kind is taken to have namespaces.
                item.kind, item.namespace = item.empty_kind, ""
                table.insert(empty_kinds, kinds.guess(item))
            end
        end
        return typed
    end
end

---@param part kubestatus.DumpPart
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean completed false if the sink has had enough
local function read_part(part, sink, options)
    local reader = core.reader(tables.merged(sink, {
        now = options.now,
        scope = options.scope,
        dump = true,
        needs_names = part.is_in_folder and not options.are_manifests,
        default_kind = part.kind or troubleshoot.kind_of(part),
    }))
    local fill_kinds = sink.yields == "records" and kind_filler(options.empty_kinds or {})
    local completed = input.feed(part, function(piece)
        local items = reader:read(piece, sink.tally)
        return sink.tally ~= nil or sink.take(fill_kinds and fill_kinds(items) or items)
    end, options)
    if completed and not part.is_side_file then reader:finish() end
    reader:close()
    return completed
end

---Summaries and tallies cover the pods and pass over other kinds; records cover everything.
---@param parts kubestatus.DumpParts
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
return function(parts, sink, options)
    for _, part in ipairs(parts) do
        local is_read = part.is_side_file
            or failure.within(part.name, read_part, part, sink, options)
        if not is_read then return end
    end
    if parts.folder then parts.folder:finish() end
end
