---Runs a report's lists, one for each kind, into a survey.
local Survey = require("kubestatus.report.survey")
local failure = require("kubestatus.failure")
local kinds = require("kubestatus.kinds")
local read = require("kubestatus.backend.read")
local related = require("kubestatus.backend.related")
local selector = require("kubestatus.selector")
local subjects = require("kubestatus.report.subjects")
local tables = require("kubestatus.tables")

local M = {}

local K = kinds.of

local TAKERS = { [K.Pod.key] = Survey.take_pod, [K.Event.key] = Survey.take_event }

---@class kubestatus.ReportLists
---@field backend kubestatus.Backend
---@field call kubestatus.Call
---@field scope kubestatus.Query
---@field selectors kubestatus.Query
---@field survey kubestatus.Survey
---@field on_progress? fun(progress: kubestatus.ReportProgress)
---@field matchers table<string, kubestatus.Matcher> by key, for the kinds that items are of
---@field listed table<string, true> by key
---@field needed kubestatus.Resource[] the kinds that can explain the objects seen so far
---@field needs_pods? boolean
---@field missing string[]
---@field refused string[]
---@field has_read? boolean whether any kind that items are of could be read
---@field refusal? [string, kubestatus.Failure] the first of such a kind
local Lists = {}
Lists.__index = Lists

---@param why kubestatus.Failure
---@return boolean
local function is_refusal(why)
    return why.code == "forbidden" or why.code == "not_found" or why.http_status == 405
end

---@param resource kubestatus.Resource
---@return table sink with the `haul`, and an `example` of its records
function Lists:sink(resource)
    local matcher, take = self.matchers[resource.key], TAKERS[resource.key] or Survey.take_object
    local is_scripted = self.backend.health and resource.key ~= K.Pod.key
    local sink = { yields = "records" }
    sink.text = matcher ~= nil and (is_scripted or self.selectors.field_selector ~= nil)
    function sink.restart()
        sink.haul, sink.count = Survey.new_haul(), 0
    end
    function sink.take(records)
        for _, record in ipairs(records) do
            local matches, message, why
            if matcher then
                matches, message, why = matcher(record)
            end
            if not why then
                message, why = select(2, take(self.survey, sink.haul, record, matches))
            end
            if why then return nil, message, why end
            self.survey.step()
        end
        sink.example, sink.count = sink.example or records[1], sink.count + #records
        if self.on_progress then self.on_progress({ kind = resource.kind, count = sink.count }) end
        return true
    end
    sink.restart()
    return sink
end

---Lists a kind, unless that has been done. Selectors are applied here and not by the server,
---because an object that they pass over still explains its owner, or accounts for what it owns.
---@param resource kubestatus.Resource
---@return true?, string?, kubestatus.Failure?
function Lists:list(resource)
    if self.listed[resource.key] then return true end
    self.listed[resource.key] = true
    local backend, sink, scope = self.backend, self:sink(resource), self.scope
    local message, why
    if not backend:lacks(resource) then
        message, why = select(2, read.scan(backend, self.call, resource, scope, sink))
    end
    if why and not is_refusal(why) then return nil, message, why end
    local is_subject = self.matchers[resource.key] ~= nil
    if why or backend:lacks(resource) then
        self.missing[#self.missing + 1] = resource.kind
        self.refusal = self.refusal or (is_subject and why and { message, why } or nil)
        -- Events only add to what pods say, and a kind that nobody can list hides nothing.
        if why and why.http_status ~= 405 and resource.key ~= K.Event.key then
            self.refused[#self.refused + 1] = resource.kind
        end
        return true
    end
    self.survey:keep(sink.haul)
    self.has_read = self.has_read or is_subject
    if is_subject and sink.example then
        tables.extend(self.needed, (related.needs(sink.example)))
    end
    return true
end

---Lists those of the kinds that can be owners. Pods and events must wait until those are placed.
---@param resources kubestatus.Resource[]
---@return true?, string?, kubestatus.Failure?
function Lists:list_owners(resources)
    for _, resource in ipairs(resources) do
        if resource.key == K.Pod.key then self.needs_pods = true end
        if not TAKERS[resource.key] then
            local listed, message, why = self:list(resource)
            if not listed then return nil, message, why end
        end
    end
    return true
end

---@param resources? kubestatus.Resource[] kinds that items are of
---@param message? string
---@param why? kubestatus.Failure
---@return true?, string?, kubestatus.Failure?
function Lists:list_subjects(resources, message, why)
    if not resources then return nil, message, why end
    for _, resource in ipairs(resources) do
        if resource.key == K.Event.key then
            return failure.new("input", "events explain a report's items, and cannot be among them")
        end
        self.matchers[resource.key], message, why = selector.matcher(resource.kind, self.selectors)
        if why then return nil, message, why end
    end
    return self:list_owners(resources)
end

---@param names? string[]
---@return true?, string?, kubestatus.Failure?
function Lists:list_all_subjects(names)
    local backend, call = self.backend, self.call
    if names then return self:list_subjects(subjects.named(backend, call, names)) end
    local listed, message, why = self:list_subjects(subjects.WORKLOADS)
    if not listed then return nil, message, why end
    local is_cluster_wide = not read.scope(backend, K.Pod, self.scope).namespace
    return self:list_subjects(subjects.scripted(backend, call, is_cluster_wide))
end

---Whether the source is a dump of no objects at all, as an empty namespace gives.
---@return boolean
function Lists:is_source_empty()
    local resources = not self.refusal and self.backend:kinds(self.call)
    if not resources then return false end
    for _, resource in ipairs(resources) do
        if not self.backend:lacks(resource) then return false end
    end
    return true
end

---@return nil, string, kubestatus.Failure
function Lists:nothing_read()
    if self.refusal then return nil, self.refusal[1], self.refusal[2] end
    local message = "there is nothing to report on: the source has none of the kinds %s"
    return failure.new("input", message:format(table.concat(self.missing, ", ")))
end

---@param survey kubestatus.Survey
---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param query kubestatus.Query
---@param options kubestatus.ReportOptions
---@return {missing: string[], refused: string[]}? unread kinds
---@return string? message
---@return kubestatus.Failure? failure
function M.into(survey, backend, call, query, options)
    local lists = setmetatable({
        backend = backend,
        call = call,
        survey = survey,
        on_progress = options.on_progress,
        scope = {
            namespace = query.namespace,
            all_namespaces = query.all_namespaces,
            resource_version = query.resource_version,
        },
        selectors = { selector = query.selector, field_selector = query.field_selector },
        matchers = {},
        listed = {},
        needed = {},
        missing = {},
        refused = {},
    }, Lists)
    local listed, message, why = lists:list_all_subjects(options.kinds)
    if listed then
        listed, message, why = lists:list_owners(lists.needed)
    end
    if not listed then return nil, message, why end

    survey:place_objects()
    survey.lacks_events = backend:lacks(K.Event)
    if lists.needs_pods then
        listed, message, why = lists:list(K.Pod)
    end
    if not listed then return nil, message, why end
    if not (lists.has_read or lists:is_source_empty()) then return lists:nothing_read() end
    listed, message, why = lists:list(K.Event)
    return listed and { missing = lists.missing, refused = lists.refused }, message, why
end

return M
