---Runs the parts of a dump through a reader.
local Copies = require("kubestatus.source.dump.copies")
local Spool = require("kubestatus.source.dump.spool")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")
local troubleshoot = require("kubestatus.source.dump.troubleshoot")

---@class kubestatus.DumpReading
---@field now? integer
---@field are_manifests? boolean so every copy counts, and less is passed over
---@field key? string a kind's; files that are known to lack it need not be read
---@field spool? kubestatus.Spool for a caller that may make several passes
---@field kinds? table<string, true> by name; of other built-in kinds, records may be left out
---@field deferred? kubestatus.DumpPart in the spool, which gets most objects of its `kind`
---@field namespace? string the only one that a sink's survey is to get
---@field empty_kinds? kubestatus.Resource[] gains the kinds of typed lists that have no items

local M = {}

---Items that come before their list's kind wait for it, so that records leave with one, in order.
---@param empty_kinds? kubestatus.Resource[]
---@return fun(records: kubestatus.Record[]): kubestatus.Record[]
local function kind_filler(empty_kinds)
    local waiting = {}
    return function(records)
        local typed = {}
        for _, record in ipairs(records) do
            if record.late_kind then
                kinds.fill_in(waiting, record.late_kind, record.api_version)
                tables.extend(typed, waiting)
                waiting = {}
            elseif not record.empty_kind then
                table.insert(record.kind and not waiting[1] and typed or waiting, record)
            elseif empty_kinds then
                -- With no item to tell by, a custom kind is taken to have namespaces.
                record.kind, record.namespace = record.empty_kind, ""
                empty_kinds[#empty_kinds + 1] = kinds.guess(record)
            end
        end
        return typed
    end
end

---@param part kubestatus.DumpPart
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean?, string?, kubestatus.Failure?
local function read_part(part, sink, options)
    local reader = core.reader({
        yields = sink.yields,
        labels = sink.labels,
        brief = sink.brief,
        text = sink.text,
        survey = sink.survey,
        namespace = options.namespace,
        kinds = options.kinds,
        now = options.now,
        dump = true,
        needs_names = part.is_in_folder and not options.are_manifests,
        deferred_kind = options.deferred and options.deferred.kind,
        default_kind = part.kind or troubleshoot.kind_of(part),
    })
    local fill_kinds = sink.yields == "records" and kind_filler(options.empty_kinds)
    local completed, message, err = failure.public(input.feed)(part, function(piece)
        local items = reader:read(piece, sink.tally)
        if sink.tally then return true end
        if items.deferred then options.spool:append(options.deferred, items.deferred) end
        return failure.unwrap(sink.take(fill_kinds and fill_kinds(items) or items))
    end, options)
    if completed and not part.is_side_file then
        local head
        head, message, err = failure.public(reader.finish)(reader)
        completed = head and true
    end
    reader:close()
    return completed, message, err
end

---@param parts kubestatus.DumpParts
---@param sink_for fun(part: kubestatus.DumpPart): kubestatus.Sink
---@param options kubestatus.DumpReading
---@return true?, string?, kubestatus.Failure?
local function read_parts(parts, sink_for, options)
    for _, part in ipairs(parts) do
        local lacks_kind = parts.copies and options.key and not part.keys[options.key]
        if not part.is_side_file and not lacks_kind then
            local completed, message, err =
                failure.within_returned(part.name, read_part(part, sink_for(part), options))
            if err then return nil, message, err end
            if not completed then return true end
        end
    end
    if not parts.folder then return true end
    local _, message, err = failure.public(parts.folder.finish)(parts.folder)
    return not err or nil, message, err
end

---@param parts kubestatus.DumpParts
---@return boolean
function M.needs_index(parts)
    return parts.folder ~= nil and #parts > 1 and not parts.copies
end

---A pass over a folder that learns what each file holds, and which copies are the newest.
---@param parts kubestatus.DumpParts
---@param options kubestatus.DumpReading
---@param take? fun(records: kubestatus.Record[], part: kubestatus.DumpPart) gets every copy
---@param with_text? boolean
---@return true?, string?, kubestatus.Failure?
function M.index(parts, options, take, with_text)
    local copies = Copies.new()
    local completed, message, err = read_parts(parts, function(part)
        part.keys = {}
        local function note(records)
            for _, record in ipairs(records) do
                part.keys[kinds.key_of(record)] = true
                copies:note(part, record)
            end
            if take then take(records, part) end
            return true
        end
        return { yields = "records", text = with_text, take = note }
    end, options)
    copies:finish()
    parts.copies = completed and copies
    return completed, message, err
end

---Summaries and tallies cover the pods and pass over other kinds; records cover everything. Only
---records can leave out a folder's older copies.
---@param parts kubestatus.DumpParts
---@param sink kubestatus.Sink
---@param options? kubestatus.DumpReading
---@return true?, string?, kubestatus.Failure?
function M.read(parts, sink, options)
    options = options or {}
    if M.needs_index(parts) and not options.are_manifests then
        local spooling = tables.merged(options, { spool = Spool.new() })
        local completed, message, err = M.index(parts, spooling)
        if completed then
            completed, message, err = M.read(parts, sink, spooling)
        end
        spooling.spool:close()
        return completed, message, err
    end
    local copies = sink.yields == "records" and parts.copies
    return read_parts(parts, function(part)
        if not (copies and copies:has_any()) then return sink end
        local function take(records)
            return sink.take(copies:newest(part, records))
        end
        return { yields = "records", text = sink.text, take = take }
    end, options)
end

---Every record, with its text, in one pass.
---@param parts kubestatus.DumpParts
---@param options kubestatus.DumpReading
---@return kubestatus.Record[]?, string?, kubestatus.Failure?
function M.load(parts, options)
    local all, batches = {}, {}
    local completed, message, err
    if M.needs_index(parts) then
        completed, message, err = M.index(parts, options, function(records, part)
            batches[#batches + 1] = { records = records, part = part }
        end, true)
    else
        local function take(records)
            return tables.extend(all, records) and true
        end
        local sink = { yields = "records", text = true, take = take }
        completed, message, err = M.read(parts, sink, options)
    end
    if not completed then return nil, message, err end
    for _, batch in ipairs(batches) do
        tables.extend(all, parts.copies:newest(batch.part, batch.records))
    end
    return all
end

return M
