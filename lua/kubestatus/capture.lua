---The option `capture`: saves what a call has read, as a dump that gives the same answers.
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---What a call had read at one instant.
---@class kubestatus.Held
---@field store kubestatus.Store
---@field head kubestatus.CaptureItem

---@class kubestatus.Capture
---@field namespace? string the one that a report was about
---@field held? kubestatus.Held to be written in place of the last state
---@field histories kubestatus.History[] whose records are saved in place of that state's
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
    call.capture =
        setmetatable({ path = path, stores = {}, verdicts = {}, histories = {} }, Capture)
    return call.capture
end

---@param query kubestatus.SyncedQuery
function Capture:add(query)
    self.query = self.query or query
    tables.add_once(self.stores, query.store)
end

function Capture:drop()
    if self.held then self.query.call:release(self.held.store) end
    self.held = nil
end

---Keeps the present state. It shares the records, and copies none.
function Capture:hold()
    self:drop()
    local store, head = core.snapshot(self.stores, self.query.polled_at or self.query:judged_at())
    head.namespace = self.namespace
    self.held = {
        store = self.query.call:own(store),
        head = tables.merged(head, OWN, self.query.source.origin),
    }
end

---@param shown kubestatus.Diagnosis
---@return table item
local function log_of(shown)
    local is_previous = shown.logs_run == "previous" or not shown.logs_run and shown.previous_run
    local namespace = shown.pod_namespace or shown.namespace --[[@as string]]
    local name = core.log_name(namespace, shown.pod, shown.container, is_previous)
    local text = shown.logs and shown.logs:sub(-LARGEST_LOG)
    return tables.merged(OWN, { kind = "Log", name = name, text = text, error = shown.logs_error })
end

---@param diagnoses kubestatus.Diagnosis[] whose logs are saved
function Capture:write(diagnoses)
    local is_preserved = self.held ~= nil
    if not is_preserved then self:hold() end
    local own = {}
    for name, terms in pairs(self.verdicts) do
        own[name] = tables.merged(terms, OWN, { kind = "Verdict", name = name })
    end
    for _, diagnosis in ipairs(diagnoses) do
        local shown = diagnosis.last_job or diagnosis
        local log = shown.container and (shown.logs or shown.logs_error) and log_of(shown)
        if log then own[log.name] = log end
    end
    local items =
        tables.map(tables.extend({ self.held.head }, tables.sorted_values(own)), json.encode)
    local file = self.query.call:own(core.capture_file(self.path))
    file:write(table.concat(items, ",\n"), self.held.store, self.histories, is_preserved)
end

return Capture
