---The option `capture`: saves what a call has read, as a dump that gives the same answers.
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---What a call had read at one instant. Closing its store frees the records.
---@class kubestatus.Held
---@field store kubestatus.Store
---@field head kubestatus.CaptureItem

---@class kubestatus.Capture
---@field namespace? string the one that a report was about
---@field stand_in? fun(record: kubestatus.Record): table? gives an object to write in place of a
---    Secret or ConfigMap that has its text. Otherwise only the metadata is written
---@field verdicts table<string, kubestatus.Terms> by the `state_key` of their records
---@field package path string
---@field package stores kubestatus.Store[]
---@field package query kubestatus.SyncedQuery the call's first
local Capture = {}
Capture.__index = Capture

local OWN, LARGEST_LOG = { apiVersion = "kubestatus/v1" }, 1024 * 1024

---To be called before the call's first query. Raises if the path cannot be written.
---@param call kubestatus.Call
---@param path? string
---@return kubestatus.Capture? capture nil without a path
function Capture.new(call, path)
    if not path then return nil end
    core.capture_file(path):close()
    call.capture = setmetatable({ path = path, stores = {}, verdicts = {} }, Capture)
    return call.capture
end

---@param query kubestatus.SyncedQuery
function Capture:add(query)
    self.query = self.query or query
    tables.add_once(self.stores, query.store)
end

---It shares the records, and copies none.
---@return kubestatus.Held
function Capture:snapshot()
    local store, head = core.snapshot(self.stores, self.query.polled_at or self.query:judged_at())
    head.namespace = self.namespace
    return { store = store, head = tables.merged(head, OWN) }
end

---@param shown kubestatus.Diagnosis
---@return table item
local function log_of(shown)
    local is_previous = shown.logs_run == "previous" or not shown.logs_run and shown.previous_run
    local container = shown.container .. (is_previous and "-previous" or "")
    local name = ("%s/%s/%s"):format(shown.pod_namespace or shown.namespace, shown.pod, container)
    local text = shown.logs and shown.logs:sub(-LARGEST_LOG)
    return tables.merged(OWN, { kind = "Log", name = name, text = text, error = shown.logs_error })
end

---@param diagnoses kubestatus.Diagnosis[] whose logs are saved
---@param held? kubestatus.Held to write in place of the present state. The call closes it
function Capture:write(diagnoses, held)
    held = held or self:snapshot()
    local call, own = self.query.call, {}
    for name, terms in pairs(self.verdicts) do
        own[name] = tables.merged(terms, OWN, { kind = "Verdict", name = name })
    end
    for _, diagnosis in ipairs(diagnoses) do
        local shown = diagnosis.last_job or diagnosis
        local log = shown.container and (shown.logs or shown.logs_error) and log_of(shown)
        if log then own[log.name] = log end
    end
    local items = tables.map(tables.extend({ held.head }, tables.sorted_values(own)), json.encode)
    local store, file = call:own(held.store), call:own(core.capture_file(self.path))
    file:write(table.concat(items, ",\n"), store, function(record)
        local object = self.stand_in and self.stand_in(record)
        return object and json.encode(tables.merged(object, { kubestatus = { stand_in = true } }))
    end)
end

return Capture
