---Runs a report's lists, one for each kind, into a survey.
local Resolver = require("kubestatus.backend.resolver")
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local selector = require("kubestatus.selector")
local subjects = require("kubestatus.report.subjects")
local tables = require("kubestatus.util.tables")

local K = kinds.of

---@alias kubestatus.ListOutcome {message: string?, err: kubestatus.Failure?}

---@class kubestatus.ReportLists
---@field now? integer fixed once the survey has been opened
---@field survey? kubestatus.Survey
---@field pods kubestatus.Tally
---@field missing string[]
---@field refused string[]
---@field package backend kubestatus.Backend
---@field package call? kubestatus.Call
---@field package query kubestatus.Query
---@field package options kubestatus.ReportOptions
---@field package graph kubestatus.Graph
---@field package matchers table<string, kubestatus.Matcher> by key, for the kinds that items are of
---@field package listed table<string, kubestatus.Resource> by key
---@field package needed kubestatus.Resource[] the kinds that can explain the objects seen so far
---@field package pod_outcome? kubestatus.ListOutcome
---@field package has_read? boolean whether any kind that items are of could be read
---@field package refusal? kubestatus.ListOutcome the first of such a kind
local Lists = {}
Lists.__index = Lists

---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param query kubestatus.Query
---@param options kubestatus.ReportOptions
---@return kubestatus.ReportLists
function Lists.new(backend, call, query, options)
    local lists = { backend = backend, call = call, query = query, options = options }
    lists.graph, lists.pods = core.graph(), read.counter().tally
    lists.matchers, lists.listed, lists.needed, lists.missing, lists.refused = {}, {}, {}, {}, {}
    return setmetatable(lists, Lists)
end

---Not before it is needed, since a cluster tells its time with its first answer.
---@package
---@return kubestatus.Survey
function Lists:open_survey()
    if not self.survey then
        local now = self.options.now or self.backend:time() or math.floor(clock.unix())
        self.now = now --[[@as integer]]
        self.survey = core.survey(self.graph, self.now, self.options.strict)
    end
    return self.survey
end

---Selectors are applied here and not by the server, because an object that they pass over still
---explains its owner, or accounts for what it owns.
---@package
---@param call? kubestatus.Call
---@param resource kubestatus.Resource
---@param sink kubestatus.Sink
---@return kubestatus.ListOutcome
function Lists:scan(call, resource, sink)
    if self.backend:lacks(resource) then return {} end
    local query, is_scripted = self.query, self.backend.health and resource.takes_scripts
    sink.text = self.matchers[resource.key] and (is_scripted or query.field_selector) and true
    local _, message, err = read.scan_for_verdict(self.backend, call, resource, {
        namespace = query.namespace,
        all_namespaces = query.all_namespaces,
        resource_version = query.resource_version,
    }, sink)
    return { message = message, err = err }
end

---@package
---@param resource kubestatus.Resource
---@param outcome kubestatus.ListOutcome
---@return boolean? was_read nil if the report fails
---@return string? message
---@return kubestatus.Failure? failure
function Lists:account_for(resource, outcome)
    local err, is_subject = outcome.err, self.matchers[resource.key] ~= nil
    local is_unlistable = err and err.http_status == 405 and resource.is_listable == false
    if err and not (failure.is_tolerable(err) or is_unlistable) then
        return nil, outcome.message, err
    end
    if not err and not self.backend:lacks(resource) then
        self.has_read = self.has_read or is_subject
        self.graph:note_read(resource.kind, resource.api_version)
        return true
    end
    self.missing[#self.missing + 1] = resource.kind
    if err and is_subject then self.refusal = self.refusal or outcome end
    -- Events only add to what pods say, and a kind that nobody can list hides nothing.
    if err and not is_unlistable and resource ~= K.Event then
        self.refused[#self.refused + 1] = resource.kind
    end
    return false
end

---@package
---@param resource kubestatus.Resource
---@param count integer
function Lists:report_progress(resource, count)
    local on_progress = self.options.on_progress
    if on_progress and count > 0 then on_progress({ kind = resource.kind, count = count }) end
end

---@package
---@param resource kubestatus.Resource
---@param records kubestatus.Record[]
---@param take fun(record: kubestatus.Record, is_selected: boolean?):
---    true?, string?, kubestatus.Failure?
---@return true?, string?, kubestatus.Failure?
function Lists:select_each(resource, records, take)
    local matcher = self.matchers[resource.key]
    for _, record in ipairs(records) do
        local is_selected, message, err
        if matcher then
            is_selected, message, err = matcher(record)
        end
        if not err then
            message, err = select(2, take(record, is_selected))
        end
        if err then return nil, message, err end
        read.give_turn(self.call)
    end
    return true
end

---Pods and events are too many to hold, so the survey takes each as it comes.
---@package
---@param resource kubestatus.Resource
---@param read_ahead? kubestatus.Resource[]
---@return kubestatus.ListOutcome
function Lists:stream(resource, read_ahead)
    local is_subject = self.matchers[resource.key] ~= nil
    local needs_matching = is_subject and (self.query.selector or self.query.field_selector)
    local sink = { yields = "records", read_ahead = read_ahead }
    function sink.restart()
        local survey = self:open_survey()
        survey:expect(resource.kind, is_subject)
        sink.survey = not needs_matching and survey or nil
    end
    function sink.take(records)
        local survey = self:open_survey()
        local taken, message, err = self:select_each(
            resource,
            records,
            function(record, is_selected)
                return failure.public(survey.take)(survey, record.model, is_selected)
            end
        )
        self:report_progress(resource, survey:count())
        return taken, message, err
    end
    sink.on_answer = sink.restart
    if not self.backend.is_remote then sink.restart() end
    return self:scan(self.call, resource, sink)
end

---@package
---@param resource kubestatus.Resource
---@param records kubestatus.Record[]
---@return true?, string?, kubestatus.Failure?
function Lists:take_owners(resource, records)
    self:report_progress(resource, #records)
    local example = self.matchers[resource.key] and records[1]
    for _, kind in ipairs(example and example.model:owned_kinds() or {}) do
        table.insert(self.needed, K[kind])
    end
    return self:select_each(resource, records, function(record, is_selected)
        self.graph:put(record.model)
        if is_selected == nil then return true end
        local terms = read.terms(self.backend, record, resource, self.options.strict)
        local survey = self:open_survey()
        return failure.public(survey.add)(
            survey,
            { model = record.model, terms = terms },
            is_selected
        )
    end)
end

---Lists, side by side, all of the kinds but pods.
---@package
---@param resources kubestatus.Resource[]
---@return true?, string?, kubestatus.Failure?
function Lists:list_owners(resources)
    local lists = {}
    for _, resource in ipairs(resources) do
        if not self.listed[resource.key] and resource.key ~= K.Pod.key then
            lists[#lists + 1] =
                { resource = resource, sink = read.collector({ yields = "records" }) }
        end
        self.listed[resource.key] = resource
    end
    local _, message, err = failure.public(Scheduler.for_each)(
        self.call,
        lists,
        function(call, list)
            list.outcome = self:scan(call, list.resource, list.sink)
        end
    )
    for index, list in ipairs(err and {} or lists) do
        local was_read
        was_read, message, err = self:account_for(list.resource, list.outcome)
        if was_read then
            message, err = select(2, self:take_owners(list.resource, list.sink.items))
        end
        if err then break end
        lists[index] = false
    end
    return not err or nil, message, err
end

---A dump that is read again for each list gives its pods and what is around them in one pass.
---@package
---@param resources kubestatus.Resource[]
---@return true?, string?, kubestatus.Failure?
function Lists:read_pods_first(resources)
    local wants_pods = tables.any(resources, function(resource)
        return resource.is_workload
    end)
    if self.pod_outcome or not (wants_pods and self.backend.is_streamed) then return true end
    local around = tables.extend({ K.Event }, resources)
    for _, resource in ipairs(kinds.BUILT_IN) do
        if resource.is_workload or resource.is_referred_to then around[#around + 1] = resource end
    end
    self.pod_outcome = self:stream(K.Pod, around)
    return not self.pod_outcome.err or nil, self.pod_outcome.message, self.pod_outcome.err
end

---@package
---@param resources? kubestatus.Resource[] kinds that items are of
---@param message? string
---@param err? kubestatus.Failure
---@return true?, string?, kubestatus.Failure?
function Lists:list_subjects(resources, message, err)
    if not resources then return nil, message, err end
    local selectors = { selector = self.query.selector, field_selector = self.query.field_selector }
    for _, resource in ipairs(resources) do
        if resource.key == K.Event.key then
            return failure.new("input", "events explain a report's items, and cannot be among them")
        end
        self.matchers[resource.key], message, err = selector.matcher(resource.kind, selectors)
        if err then return nil, message, err end
    end
    message, err = select(2, self:read_pods_first(resources))
    if err then return nil, message, err end
    return self:list_owners(resources)
end

---@package
---@return true?, string?, kubestatus.Failure?
function Lists:list_all_subjects()
    local backend, call, names = self.backend, self.call, self.options.kinds
    local is_cluster_wide = not read.scope(backend, K.Pod, self.query).namespace
    if names then
        return self:list_subjects(subjects.named(backend, call, names, is_cluster_wide))
    end
    local listed, message, err = self:list_subjects(kinds.WORKLOADS)
    if not listed then return nil, message, err end
    return self:list_subjects(subjects.scripted(backend, call, is_cluster_wide))
end

---@package
---@return true?, string?, kubestatus.Failure?
function Lists:list_pods()
    local was_read, message, err
    if self.listed[K.Pod.key] then
        was_read, message, err = self:account_for(K.Pod, self.pod_outcome or self:stream(K.Pod))
    end
    if err then return nil, message, err end
    local survey = self:open_survey()
    if not was_read then survey:expect(K.Pod.kind) end
    while not survey:place(self.pods, not self.backend:lacks(K.Event)) do
        read.give_turn(self.call)
    end
    return true
end

---The nodes and claims of the pods in trouble, a Service's endpoints, and the kinds through which a
---custom resource owns its pods. The report can do without any of them.
---@package
---@return true?, string?, kubestatus.Failure?
function Lists:list_relatives()
    local references, open_ended = self:open_survey():needs()
    local resolver = Resolver.new(self.backend, self.call, self.now, self.graph)
    for _, resource in pairs(self.listed) do
        resolver:assume(resource, true)
    end
    resolver:assume(K.Event, true)
    resolver:supply(references)
    local diagnoses, message, err = resolver:diagnose(open_ended)
    for _, diagnosis in ipairs(diagnoses or {}) do
        for _, kind in ipairs(diagnosis.missing or {}) do
            tables.add_once(self.missing, kind)
        end
    end
    return diagnoses and true, message, err
end

---Fails unless a kind of the report was read, or the source is a dump of no objects at all, as an
---empty namespace gives.
---@package
---@return true?, string?, kubestatus.Failure?
function Lists:check_something_read()
    if self.has_read then return true end
    if self.refusal then return nil, self.refusal.message, self.refusal.err end
    local resources = self.backend:kinds(self.call)
    local has_objects = not resources
        or tables.any(resources, function(resource)
            return not self.backend:lacks(resource)
        end)
    if not has_objects then return true end
    local lack = self.missing[1] and "none of the kinds " .. table.concat(self.missing, ", ")
    local message = "there is nothing to report on: the source has %s"
    return failure.new("input", message:format(lack or "no kind that has a status"))
end

---@return true?, string?, kubestatus.Failure?
function Lists:run()
    local stages = {
        self.list_all_subjects,
        function()
            return self:list_owners(self.needed)
        end,
        self.list_pods,
        self.list_relatives,
        self.check_something_read,
        function()
            return self:account_for(K.Event, self:stream(K.Event))
        end,
    }
    for _, stage in ipairs(stages) do
        local _, message, err = stage(self)
        if err then return nil, message, err end
    end
    return true
end

return Lists
