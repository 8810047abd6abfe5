---The parts of a dump, be it a text, a file, a pipe or a folder, and one reading of them.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Failure
---@field only_comments? true the input is YAML, but no document of it holds anything

local M = {}

---@param path string a file, a folder, or "-" for standard input
---@param on_passed_over? fun(paths: string[]) gets the files of a folder that were not read
---@return kubestatus.DumpParts
function M.parts(path, on_passed_over)
    if path == "-" then return { { name = "standard input", is_pipe = true } } end
    local parts = core.dump_parts(path)
    parts.on_passed_over = on_passed_over
    return parts
end

---@class kubestatus.DumpReading: kubestatus.InputOptions
---@field now? kubestatus.Time|integer
---@field times? kubestatus.TimesRead
---@field scope? kubestatus.Query of the pods to summarise or count
---@field names? string[] gains the hashes of the pods' names, for `core.has_repeat`
---@field on_captured? fun(item: kubestatus.CaptureItem): kubestatus.Time?
---@field empty_kinds? kubestatus.Resource[] gains the kinds of typed lists that have no items

---@param items any[] records, and the kinds of lists
---@param empty_kinds kubestatus.Resource[]
---@return kubestatus.Record[]
local function without_lists(items, empty_kinds)
    return tables.map(items, function(item)
        if type(item) ~= "table" then return item end
        -- With no item to tell by, a custom kind is taken to have namespaces.
        item.kind, item.namespace = item.empty_kind, ""
        table.insert(empty_kinds, kinds.guess(item))
    end)
end

---@param input kubestatus.DumpInput
---@param reader kubestatus.Reader
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean completed false if the sink has had enough
local function feed(input, reader, sink, options)
    while input:next() do
        local items = reader:read(input, sink.tally)
        if sink.yields == "records" and items[1] then
            items = without_lists(items, options.empty_kinds or {})
        end
        if not (sink.tally or sink.take(items, reader:pod_count())) then return false end
    end
    return true
end

---A folder's side file gives nothing, and is marked.
---@param part kubestatus.DumpPart
---@param reader kubestatus.Reader
---@param settings table the reader's
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
---@return boolean completed
local function read_part(part, reader, settings, sink, options)
    if part.was_read then
        failure.raise("input", "a pipe can be read only once; save it to a file first")
    end
    if part.is_side_file then return true end
    local input, is_yaml, default_kind = core.input(part, options)
    part.was_read, part.is_side_file = part.is_pipe or nil, not input or nil
    if not input then return true end
    -- A capture changes the time for the rest of its file only.
    settings.now = options.now
    reader:start(default_kind)
    local completed, err = failure.try(feed, input, reader, sink, options)
    input:close()
    -- An offset into the converted text would mean nothing to its author.
    if err and is_yaml then err.message = err.message:gsub("the JSON at byte %d+", "the YAML") end
    if err then error(err) end
    local names = completed and reader:finish().names
    if names then table.insert(options.names, names) end
    return completed == true
end

---For when every file has been looked into. It tells of those passed over only once.
---@param parts kubestatus.DumpParts
---@param folder kubestatus.DumpFolder
local function finish_folder(parts, folder)
    local paths, tell = {}, parts.on_passed_over
    for _, part in ipairs(parts) do
        paths[#paths + 1] = part.is_side_file and part.path or nil
    end
    if #paths == #parts then
        failure.raise("input", folder.path .. " holds no Kubernetes objects" .. folder.advice)
    end
    parts.on_passed_over = nil
    if tell and tables.extend(paths, folder.others)[1] then tell(paths) end
end

---Summaries and tallies cover the pods and pass over other kinds; records cover everything.
---@param parts kubestatus.DumpParts
---@param sink kubestatus.Sink
---@param options kubestatus.DumpReading
function M.read(parts, sink, options)
    local settings = tables.merged(sink, {
        times = options.times,
        on_captured = options.on_captured,
        scope = options.scope,
        notes_names = options.names ~= nil,
        dump = true,
        needs_names = parts.folder and not options.are_manifests,
    })
    local reader, completed = core.reader(settings), true
    for _, part in ipairs(parts) do
        completed = completed
            and failure.within(part.name, read_part, part, reader, settings, sink, options)
    end
    reader:close()
    if completed and parts.folder then finish_folder(parts, parts.folder) end
end

return M
