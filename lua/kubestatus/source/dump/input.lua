---The parts of a dump, be it a text, a file, a pipe or a folder, and one reading of them.
local Folder = require("kubestatus.source.dump.folder")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local kinds = require("kubestatus.source.kinds")
local pieces = require("kubestatus.source.dump.pieces")
local side_files = require("kubestatus.source.dump.side_files")
local tables = require("kubestatus.util.tables")

---@class kubestatus.DumpPart
---@field name string for messages
---@field path? string
---@field text? string
---@field file? file* already open
---@field is_pipe? boolean it can be read only once
---@field was_read? boolean
---@field is_in_folder? boolean
---@field may_be_log? boolean its name says only that it is gzip
---@field is_side_file? boolean it was looked into, and holds no objects

---@class kubestatus.DumpParts
---@field [integer] kubestatus.DumpPart
---@field folder? kubestatus.DumpFolder

local M = {}

---@param path string a file, a folder, or "-" for standard input
---@param on_passed_over? fun(paths: string[]) gets the files of a folder that were not read
---@return kubestatus.DumpParts
function M.parts(path, on_passed_over)
    if path == "-" then return { { name = "standard input", file = io.stdin, is_pipe = true } } end
    if path:find("%z") then failure.raise("input", path .. ": a path cannot hold a NUL") end
    local file_type = core.file_type(path)
    if file_type == "folder" then return Folder.parts_of(path, on_passed_over) end
    return { { name = path, path = path, is_pipe = file_type == "other" } }
end

---@class kubestatus.DumpReading
---@field now? kubestatus.Time|integer
---@field times? kubestatus.TimesRead
---@field scope? kubestatus.Query of the pods to summarise or count
---@field names? string[] gains the hashes of the pods' names, for `core.has_repeat`
---@field keep_log? kubestatus.LogKeeper
---@field on_captured? fun(item: kubestatus.CaptureItem): kubestatus.Time?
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

---@param json kubestatus.Pieces or protobuf
---@param reader kubestatus.Reader
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean completed false if the sink has had enough
local function feed(json, reader, sink, options)
    local fill_kinds = sink.yields == "records" and kind_filler(options.empty_kinds or {})
    for piece in json do
        local items = reader:read(piece, sink.tally)
        if fill_kinds then items = fill_kinds(items) end
        if not (sink.tally or sink.take(items)) then return false end
    end
    return true
end

---A folder's side file gives nothing, and is marked.
---@param part kubestatus.DumpPart
---@param bytes kubestatus.Pieces
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean? completed
local function read_bytes(part, bytes, sink, options)
    local head, text = format.text_of(bytes)
    local json = format.json_of(head, text, options.keep_log)
    if part.is_in_folder then
        local wanted = side_files.unless_side_file(part, head, json, options.are_manifests)
        part.is_side_file = not wanted
        if not wanted then return true end
        json = wanted
    end
    local reader = core.reader(tables.merged(sink, {
        now = options.now,
        times = options.times,
        on_captured = options.on_captured,
        scope = options.scope,
        notes_names = options.names ~= nil,
        dump = true,
        needs_names = part.is_in_folder and not options.are_manifests,
        default_kind = side_files.kind_of(part),
    }))
    local completed, err = failure.try(feed, json, reader, sink, options)
    if err and not format.streams(head) then
        -- An offset into the converted text would mean nothing to its author.
        err.message = err.message:gsub("the JSON at byte %d+", "the YAML")
    end
    if err then error(err) end
    local names = completed and reader:finish().names
    if names then table.insert(options.names, names) end
    reader:close()
    return completed
end

---@param part kubestatus.DumpPart
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean? completed
local function read_part(part, sink, options)
    if part.is_pipe and part.was_read then
        failure.raise("input", "a pipe can be read only once; save it to a file first")
    end
    part.was_read = true
    if part.text then return read_bytes(part, pieces.of_text(part.text), sink, options) end
    if part.file then return read_bytes(part, pieces.of_file(part.file), sink, options) end
    part.is_side_file = part.is_side_file or side_files.is_redacted_copy(part)
    if part.is_side_file then return true end
    local file, reason = io.open(part.path, "rb")
    if not file then return pieces.unreadable(tostring(reason):sub(#part.path + #": " + 1)) end
    local completed, err = failure.try(read_bytes, part, pieces.of_file(file), sink, options)
    file:close()
    if err then error(err) end
    return completed
end

---Summaries and tallies cover the pods and pass over other kinds; records cover everything.
---@param parts kubestatus.DumpParts
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
function M.read(parts, sink, options)
    for _, part in ipairs(parts) do
        if not failure.within(part.name, read_part, part, sink, options) then return end
    end
    if parts.folder then parts.folder:finish() end
end

return M
