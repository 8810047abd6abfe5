---@meta _
---Captures: their own items, and writing one.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---A list that was asked for. docs/captures.md has the meaning of these two classes' fields.
---@class kubestatus.CapturedList
---@field kind string
---@field api_version? string
---@field namespace? string
---@field name? string
---@field selector? string
---@field field_selector? string
---@field listed? boolean
---@field refusal? string
---@field http_status? integer
---@field absent? boolean
---@field plural? string
---@field names? string[]
---@field cluster_scoped? boolean
---@field lacks_status? boolean

---@class kubestatus.CaptureItem
---@field kind "Capture"|"Log"|"Verdict"
---@field format_version? integer
---@field now? integer
---@field seen_until? integer
---@field source? "cluster"|"cache"|"dump"
---@field namespace? string
---@field context? string
---@field cluster? string
---@field server? string
---@field partial? boolean
---@field lists? kubestatus.CapturedList[]
---@field name? string
---@field text? string
---@field error? string
---@field status? string
---@field message? string
---@field unapplied? string

---@param stores kubestatus.Store[] of one source
---@param now integer|kubestatus.Time
---@return kubestatus.Store store which shares the records that their diagnoses would see
---@return kubestatus.CaptureItem head with each scope's `failure` and `resource` in its list
function core.snapshot(stores, now) end

---Tells a closed world what a capture says that it has read.
---@param store kubestatus.Store
---@param head kubestatus.CaptureItem
---@return kubestatus.Scope[] scopes one for each of its lists
function core.restore(store, head) end

---@class kubestatus.CaptureFile
local CaptureFile = {}

---Starts a file beside the path. Raises an `input` failure if it cannot.
---@param path string
---@return kubestatus.CaptureFile
function core.capture_file(path) end

---Writes all of it, and puts it at its path.
---@param items string the JSON of its own items, with commas between
---@param store kubestatus.Store whose objects are written from their models, with no secrets
---@param histories kubestatus.History[] whose records take the place of the store's
---@param is_preserved? boolean the store is as it was before those
function CaptureFile:write(items, store, histories, is_preserved) end

---Removes it, unless it has been written.
function CaptureFile:close() end
