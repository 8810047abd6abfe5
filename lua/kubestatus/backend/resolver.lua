---Diagnoses objects, and lists whatever the graph says that it needs for them, once.
local Scheduler = require("kubestatus.source.cluster.scheduler")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local scope = require("kubestatus.backend.scope")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Resolver
---@field graph kubestatus.Graph
---@field package backend kubestatus.Backend
---@field package call? kubestatus.Call
---@field package now? integer
---@field package is_readable table<string, boolean> by scope key, for what has been asked for
---@field package is_refused table<string, true> by scope key, for lists that were wider than needed
---@field package resources table<string, kubestatus.Resource|false> by kind and version
---@field package message? string
---@field package failure? kubestatus.Failure the first that was more than a lack of rights
local Resolver = {}
Resolver.__index = Resolver

---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param now? integer
---@param graph? kubestatus.Graph to fill, and not the backend's own
---@return kubestatus.Resolver
function Resolver.new(backend, call, now, graph)
    return setmetatable({
        backend = backend,
        call = call,
        now = now,
        graph = graph or backend.graph or core.graph(),
        is_readable = {},
        is_refused = {},
        resources = {},
    }, Resolver)
end

---Says that a kind has been dealt with, in every namespace.
---@param resource kubestatus.Resource
---@param is_readable boolean
function Resolver:assume(resource, is_readable)
    self.is_readable[scope.new(resource).key] = is_readable
end

---Keeps the first failure that a verdict cannot do without.
---@package
---@param message? string
---@param err? kubestatus.Failure
function Resolver:note(message, err)
    if not err or failure.is_tolerable(err) then return end
    self.message, self.failure = self.message or message, self.failure or err
end

---@package
---@param need kubestatus.GraphNeed
---@return kubestatus.Resource|false
function Resolver:resource_of(need)
    local key = kinds.key_of(need)
    if kinds.by_key[key] then return kinds.by_key[key] end
    if self.resources[key] == nil then
        local found, message, err = self.backend:resolve(self.call, need.kind, need.api_version)
        self.resources[key] = found or false
        self:note(message, err)
    end
    return self.resources[key]
end

---@package
---@param need kubestatus.Need
---@return boolean? is_readable nil if it has yet to be asked for
function Resolver:answer_to(need)
    local resource, known = need.resource, self.is_readable
    if self.graph == self.backend.graph then return not self.backend:lacks(resource) end
    local everywhere = known[scope.new(resource).key]
    if everywhere ~= nil then return everywhere end
    local in_namespace = known[scope.new(resource, need.namespace).key]
    if in_namespace ~= nil then return in_namespace end
    return known[scope.of(need).key]
end

---@package
---@param needs kubestatus.GraphNeed[]
---@param open kubestatus.Need[] gains those that have yet to be asked for
---@param missing string[] gains the kinds that could not be read
function Resolver:check(needs, open, missing)
    for _, wanted in ipairs(needs) do
        local resource = self:resource_of(wanted)
        local is_readable = false ---@type boolean?
        if resource then
            local need = tables.merged(wanted, { resource = resource })
            if not resource.namespaced then need.namespace = nil end
            -- A dump is read whole for any list.
            if not self.call then need = { resource = resource } end
            is_readable = self:answer_to(need)
            if is_readable == nil then open[#open + 1] = need end
        end
        if is_readable == false and not wanted.is_minor then
            tables.add_once(missing, wanted.kind)
        end
    end
end

---@package
---@param needs kubestatus.Need[]
function Resolver:fetch(needs)
    local backend, is_readable, lists, is_own = self.backend, self.is_readable, {}, {}
    local scopes = scope.choose(needs, {}, function(wider)
        return not self.is_refused[wider.key]
    end)
    for index, chosen in ipairs(scopes) do
        if is_own[chosen.key] == nil then lists[#lists + 1] = chosen end
        is_own[chosen.key] = is_own[chosen.key] or chosen.namespace == needs[index].namespace
    end
    local function list(call, one)
        if self.failure then return end
        local query = tables.merged(one, { all_namespaces = not one.namespace })
        local sink = read.collector({ yields = "records" })
        local completed, message, err =
            read.scan_for_verdict(backend, call, one.resource, query, sink)
        local records = completed and sink.items
        self:note(message, err)
        for _, record in ipairs(records or {}) do
            self.graph:put(record.model)
        end
        if records or is_own[one.key] then
            is_readable[one.key] = records ~= nil and not backend:lacks(one.resource)
            if is_readable[one.key] then
                self.graph:note_read(one.resource.kind, one.resource.api_version)
            end
        else
            -- A Role may allow in each namespace what is refused for the cluster.
            self.is_refused[one.key] = true
        end
    end
    self:note(select(2, failure.public(Scheduler.for_each)(self.call, lists, list)))
end

---Lists what some needs ask for, unless it has been.
---@param needs kubestatus.GraphNeed[]
---@return true?, string?, kubestatus.Failure?
function Resolver:supply(needs)
    repeat
        local open = {}
        self:check(needs, open, {})
        if open[1] and not self.failure then self:fetch(open) end
    until self.failure or not open[1]
    return not self.failure or nil, self.message, self.failure
end

---Kinds that could not be read are not named for a `Current` object, unless they would have told
---of its last Job, or it has nothing else to be judged by.
---@param diagnosis kubestatus.Diagnosis
---@param missing string[]
---@param model kubestatus.Model
---@return string[]?
local function missing_of(diagnosis, missing, model)
    if not missing[1] then return nil end
    local is_open = diagnosis.status ~= "Current" or diagnosis.basis == "none"
    return (is_open or model:facts().reports_last_job) and missing or nil
end

---@param subjects {model: kubestatus.Model, terms: kubestatus.Terms?}[]
---@return kubestatus.Diagnosis[]?, string?, kubestatus.Failure?
function Resolver:diagnose(subjects)
    local diagnoses = {}
    repeat
        local open = {}
        for index, subject in ipairs(subjects) do
            if not diagnoses[index] then
                local now, missing, before = self.now or self.backend:time(), {}, #open
                local diagnosis, outlook, err = failure.public(self.graph.explain)(
                    self.graph,
                    subject.model,
                    now,
                    subject.terms
                )
                if not diagnosis then return nil, tostring(outlook), err end
                ---@cast outlook kubestatus.Outlook
                self:check(outlook.objects, open, missing)
                if #open == before then
                    self:check(outlook.events, open, missing)
                    self:check(outlook.references, open, missing)
                end
                diagnosis.missing = missing_of(diagnosis, missing, subject.model)
                diagnoses[index] = #open == before and diagnosis or nil
                read.give_turn(self.call)
            end
        end
        if open[1] and not self.failure then self:fetch(open) end
        if self.failure then return nil, self.message, self.failure end
    until not open[1]
    return diagnoses
end

return Resolver
