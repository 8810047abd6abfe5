---A query on a store, with the source that fills it.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.HealthScripts
---@field check fun(self, object: table|string): kubestatus.Health?, string?, kubestatus.Failure?
---@field _consult? fun(self, object: table, now: integer?):
---    kubestatus.Health?, string?, kubestatus.Failure?

---@class kubestatus.SyncedQuery
---@field source kubestatus.AnySource
---@field call kubestatus.Call
---@field store kubestatus.Store
---@field core kubestatus.StoreQuery
---@field subscription kubestatus.Subscription if it follows its source
---@field time? kubestatus.Time a fixed one to judge at
---@field polled_at? kubestatus.Time|integer what its latest diagnoses were judged at
---@field late? table<kubestatus.StoreTarget, number> when each was added, until it is listed anew
---@field due? integer when time alone could next change a diagnosis
local Query = {}
Query.__index = Query

---@param source kubestatus.AnySource
---@param call kubestatus.Call which closes it
---@param follows? boolean the store's changes, and remembers what deleted pods last said
---@return kubestatus.SyncedQuery
function Query.new(source, call, follows)
    local store = source:open_store(call, follows)
    local self = { source = source, call = call, store = store }
    self.core = call:own(core.query(store, follows))
    if call.capture then call.capture:add(self) end
    return setmetatable(self, Query)
end

---A query for `sync.follow`.
---@param source kubestatus.AnySource
---@param call kubestatus.Call which closes it
---@param options {interval: number?, abort: function?}
---@return kubestatus.SyncedQuery
function Query.following(source, call, options)
    local self = Query.new(source, call, true)
    self.subscription, call.abort = source:subscribe(call, options), options.abort
    self.late = {}
    return self
end

---@return kubestatus.Time|integer
function Query:judged_at()
    return self.time or self.source.time or self.source:now()
end

---What the user's health script says of a record, if one applies.
---@param source kubestatus.AnySource
---@param record kubestatus.Record
---@return kubestatus.Health?
local function health_of(source, record)
    local scripts = source.health
    if not (scripts and record.takes_scripts) then return nil end
    local object, unreadable = failure.try(Source.object, record)
    -- A script that could not be run must not leave the verdict to the generic rules.
    if unreadable then return { status = "Unknown", message = unreadable.message } end
    ---@cast object -?
    local health, message, err = (scripts._consult or scripts.check)(scripts, object, source:now())
    if health or (err and err.code == "not_found") then return health end
    return { status = "Unknown", message = message }
end

---These take the whole object, so a capture keeps what they have said.
---@param source kubestatus.AnySource
---@param capture? kubestatus.Capture
---@param wanted? table<string, string> the images of the target's manifest
---@return fun(record: kubestatus.Record): kubestatus.Terms
local function terms_from(source, capture, wanted)
    return function(record)
        local saved = source.captured and source.captured.verdicts[record.state_key]
        local health = saved or health_of(source, record) or {}
        local terms = { status = health.status, message = health.message }
        terms.unapplied = wanted and saved and saved.unapplied
        if wanted and record.text then terms.unapplied = core.image_difference(wanted, record) end
        if capture and (source.health or wanted or saved) then
            capture.verdicts[record.state_key] = terms
        end
        return terms
    end
end

---@param resource kubestatus.Resource
---@param target kubestatus.Target|kubestatus.Query
---@param fields table of a `kubestatus.StoreTarget`, such as its purpose
---@return kubestatus.StoreTarget
function Query:add(resource, target, fields)
    local source = self.source
    local added = tables.merged(source:scope(resource, target), fields)
    added.kind, added.api_version = resource.kind, resource.api_version
    added.plural = resource.plural
    added.lacks_status_subresource = resource.has_status == false
    added.spans_cluster = resource.namespaced and not added.namespace
    -- Only the server knows all the fields that it can select by.
    added.is_exact = added.is_exact or added.field_selector and added.purpose ~= "items"
    local is_scripted = resource.takes_scripts and (source.health or source.captured)
    if added.is_judged and (is_scripted or target.images) then
        added.text, added.terms = true, terms_from(source, self.call.capture, target.images)
    end
    -- A watch may lag or be dead, and a target must not start from a state that had already ended.
    added.demanded = self.late and self.store:scope(added)
    if self.late and self.store:serving(added.demanded).view then
        self.late[added] = source.clock.now()
    else
        self.core:add(added)
    end
    added.demanded.resource, added.demanded.resource_version = resource, added.resource_version
    return added
end

---@param target kubestatus.StoreTarget
function Query:remove(target)
    if not self.late[target] then self.core:remove(target) end
    self.late[target] = nil
end

---Calls `visit(context, change)` for all that has changed since the last time.
---@param visit fun(context: any, change: kubestatus.Change)
---@param context? any
---@param most? integer how many to take from the store at once
function Query:poll(visit, context, most)
    for target, added in pairs(self.late or {}) do
        if sync.is_confirmed(self.store:serving(target.demanded), added) then
            self.late[target] = nil
            self.core:add(target)
        end
    end
    repeat
        local changes
        self.polled_at = self:judged_at()
        changes, self.due = self.core:poll(self.polled_at, most)
        for _, change in ipairs(changes or {}) do
            visit(context, change)
        end
        self.call:give_turn()
    until not changes
end

return Query
