---@meta _
---Reading lists and watches.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---What readers raise as they summarise or count pods.
---@class kubestatus.TimesRead
---@field newest integer in any pod, selected or not, or in any record
---@field relied_on integer the latest time by which one was taken to have recovered

---@class kubestatus.ReaderOptions: kubestatus.PodForm
---@field yields "summaries"|"tally"|"records"
---@field now? integer|kubestatus.Time
---@field times? kubestatus.TimesRead
---@field text? boolean|table<string, true> whether records keep their JSON, or of which kinds
---@field kind? string with `api_version`, what a server's records must be
---@field api_version? string
---@field scope? kubestatus.Query of the pods to summarise or count
---@field notes_names? boolean of the pods that are summarised or counted, selected or not
---@field dump? boolean summaries and tallies pass over other kinds, and do not refuse them
---@field needs_names? boolean an object that seems cut off before its name is refused
---@field store? kubestatus.Store takes a dump's records; only the first of each kind is yielded
---@field only_kinds? table<string, true> for a store, which gets only the first of any other kind
---@field only_namespace? string likewise; objects that are in none are kept too
---@field on_captured? fun(item: kubestatus.CaptureItem): kubestatus.Time? gets a capture's own
---    items, and may give the time to judge at from there on
---@field watch? boolean the bytes are a watch's events

---@class kubestatus.ListHead
---@field names? string with `notes_names`, a hash for each pod
---@field kind? string
---@field resource_version? string
---@field next_page? string
---@field remaining? integer
---@field lists integer how many documents were lists
---@field loose_objects integer how many were objects by themselves
---@field is_bare_array boolean the last document was one
---@field has_items boolean it had any, if it was JSON

---What a watch yields.
---@class kubestatus.WatchEvent
---@field change "ADDED"|"MODIFIED"|"DELETED"|"BOOKMARK"|"ERROR"
---@field record kubestatus.Record
---@field status? kubestatus.ApiStatus in place of the record, for ERROR

---What a dump yields among its records, at the end of a list.
---@class kubestatus.ListKind
---@field empty_kind? string the kind of a list with no items
---@field api_version? string

---@class kubestatus.Reader
local Reader = {}

---@param options kubestatus.ReaderOptions
---@return kubestatus.Reader
function core.reader(options) end

---Begins another input.
---@param default_kind? string a built-in one, for objects that nothing else gives a kind
function Reader:start(default_kind) end

---@param names string from the heads of readers, joined
---@return boolean
function core.has_repeat(names) end

---After a failure the reader must not be used again.
---@param bytes string|kubestatus.Piece|kubestatus.DumpInput
---@param tally? kubestatus.Tally
---@return any[] items those that these bytes completed
function Reader:read(bytes, tally) end

---@return integer count of the records of pods that it has given
function Reader:pod_count() end

---@return kubestatus.ListHead
function Reader:finish() end

---The list's continue token, as soon as it has been read.
---@return string?
function Reader:next_page() end

function Reader:close() end

---@class kubestatus.ApiStatus
---@field code? integer
---@field reason? string
---@field message? string
---@field name? string
---@field next_page? string

---The ways to skip JSON that this processor can run, fastest first.
---@return string[]
function core.skip_paths() end

---For this Lua state.
---@param name string
function core.use_skip_path(name) end
