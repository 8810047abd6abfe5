---A subscription to a dump. It gives each object once, and then nothing ever changes.
local Mirror = require("kubestatus.hub.mirror")
local history = require("kubestatus.hub.history")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Replay: kubestatus.Subscription
local Replay = {}
Replay.__index = Replay

---@param backend kubestatus.Backend
---@return kubestatus.Replay
function Replay.new(backend)
    return setmetatable({ backend = backend, changes = {}, answers = {}, answered = {} }, Replay)
end

function Replay:look_up(kind, api_version)
    local resource, message, err = self.backend:resolve(nil, kind, api_version)
    if err and err.kinds then return { problem = message, kinds = err.kinds } end
    if not resource then return { problem = message, is_absent = true, is_unrecorded = true } end
    if not self.backend:lacks(resource) then return { resource = resource } end
    message = "the dump holds no " .. resource.plural
    return { resource = resource, problem = message, is_unrecorded = true }
end

---@package
---@param need kubestatus.Interest
---@return kubestatus.Record[]?, string?, kubestatus.Failure?
function Replay:read(need)
    -- Relatives are all in the dump's own graph.
    if need.is_detail and self.backend.graph then return {} end
    if need.name then
        local record, message, err =
            self.backend:fetch(nil, need.resource, need.namespace, need.name)
        return { record }, message, err
    end
    local query = tables.merged(need, { all_namespaces = not need.namespace })
    return read.records(self.backend, nil, need.resource, query)
end

function Replay:follow(need, listener)
    local view = { need = need, listener = listener, records = {} }
    local records, message, err = self:read(need)
    if err and err.code ~= "not_found" then
        self.message, self.failure = message, err
    end
    for _, record in ipairs(records or {}) do
        if not view.records[Mirror.identify(record)] then
            view.records[record.uid] = record
            history.note(record)
            table.insert(self.changes, { type = "ADDED", view = view, record = record })
        end
    end
    table.insert(self.answers, view)
    return view
end

function Replay.release(_, view)
    view.is_released = true
end

function Replay:next_changes()
    if self.failure then return nil, self.message, self.failure end
    local changes = self.changes
    self.changes, self.answered, self.answers = {}, self.answers, {}
    for _, view in ipairs(self.answered) do
        view.is_missing = view.need.is_optional and self.backend:lacks(view.need.resource)
        view.is_listed, view.has_synced = not view.is_missing, true
    end
    return changes
end

function Replay:is_settled()
    return not self.answers[1]
end

function Replay.is_confirmed()
    return true
end

function Replay.problem_of()
    return nil
end

Replay.any_problem = Replay.problem_of

return Replay
