---What is broken here, and why: a diagnosis for each top-level object of a source.
local Capture = require("kubestatus.capture")
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local inspect = require("kubestatus.inspect")
local kinds = require("kubestatus.source.kinds")
local policy = require("kubestatus.policy")
local releases = require("kubestatus.report.releases")
local subjects_of = require("kubestatus.report.subjects")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")
local tails = require("kubestatus.tails")

---@class kubestatus.ReportProgress
---@field kind string what is being listed
---@field count integer how many of them have been read

---@class kubestatus.ReportOptions
---@field kinds? string[] what items may be; by default workloads, pods, what has a script,
---    and troubled Services, Ingresses, claims and releases
---@field strict? boolean a warning holds an item back
---@field troubled? boolean leave the healthy items out, though they are still counted
---@field logs? integer lines of the blamed or awaited container to add to each troubled item
---@field capture? string a file to save what was read in
---@field policy? table a policy or a list of rules
---@field now? integer or an RFC 3339 time
---@field on_progress? fun(progress: kubestatus.ReportProgress)

---@class kubestatus.Diagnosis
---@field affected_pods? integer in a report, how many of its pods have its cause
---@field owner_kind? string in a report, for an unfinished pod that stands by itself
---@field owner_name? string

---@class kubestatus.Report
---@field format_version integer
---@field now integer
---@field dump_time? kubestatus.Time of a dump, unless it was given
---@field total integer
---@field by_status table<string, integer>
---@field by_cause table<string, integer>
---@field pods kubestatus.Tally of the items' pods
---@field items kubestatus.Diagnosis[] worst first
---@field incidents kubestatus.Incident[] largest first
---@field warnings? kubestatus.Warning[] about the report as a whole
---@field missing? string[] the kinds that could not be read
---@field refused? string[] those of them that the cluster refused, but for events
---@field has_policy? true

local M = {}

local OPTIONS = {
    kinds = function(value)
        return check.strings(value) and value[1] and value or nil, "a list of one kind or more"
    end,
    policy = policy._checker,
    strict = check.boolean,
    troubled = check.boolean,
    logs = check.integer_from(0),
    capture = check.string,
    now = check.time,
    on_progress = check.callback,
}

local LOG_LIMITS = { count = 50, seconds = 15 }

-- So that a dump keeps the records of releases.
local SECRETS, MAPS = { kind = "Secret", release = "any" }, { kind = "ConfigMap", release = "any" }

---@param item kubestatus.Diagnosis
---@param rules table a policy
---@param now integer
---@return string? action
local function action_for(item, rules, now)
    local _, shown = core.state(item)
    if shown.status ~= "Current" then
        return rules:decide(shown, { age = math.max(0, now - (shown.since or now)) })
    end
    -- A warning has no time, and one that a rule fails must not pass for that.
    local asked = { circumstances = { age = math.huge, attempt = 1 }, only_reasons = true }
    return shown.warnings and rules:_ask(shown, asked).action
end

---@param query kubestatus.SyncedQuery
---@param items kubestatus.Diagnosis[]
---@param awaited table<kubestatus.Diagnosis, kubestatus.ContainerName>
---@param lines integer
local function add_logs(query, items, awaited, lines)
    local troubled = tables.map(items, function(item)
        tails.point_to(item, awaited[item])
        return core.state(item) ~= "ok" and item
    end)
    tails.add(query, troubled, lines, LOG_LIMITS)
end

---@param builder kubestatus.ReportBuilder
---@param query kubestatus.SyncedQuery
---@param scope kubestatus.Query
---@param options kubestatus.ReportOptions
---@return table<kubestatus.Diagnosis, kubestatus.ContainerName> awaited if logs are wanted
local function add_items(builder, query, scope, options)
    local extras, secrets, awaited = {}, {}, {}
    local function add(item, missing)
        item.missing = nil
        if options.policy then
            item.action = action_for(item, options.policy, query.time.now)
            -- A policy's own functions may take any time.
            query.call:give_turn()
        end
        builder:add(item, missing)
    end
    query:poll(function(_, change)
        local item = change.diagnosis
        if not item then return table.insert(secrets, change.record) end
        awaited[item] = options.logs and change.awaited
        if not change.only_troubled then return add(item, item.missing) end
        builder:note_root(item)
        extras[#extras + 1] = item
    end)
    for _, item in ipairs(tables.extend(extras, releases.troubled(query, secrets, scope))) do
        if not builder:is_told(item) then add(item) end
    end
    return awaited
end

---A dump of no objects at all is a report of none, as an empty namespace gives.
---@param query kubestatus.SyncedQuery
---@param unread string[]
local function raise_unless_empty(query, unread)
    local has_objects = tables.any(query.source:kinds(query.call), function(resource)
        return not query.source:lacks(resource)
    end)
    local lack = unread[1] and "none of the kinds " .. table.concat(unread, ", ")
    local message = "there is nothing to report on: the source has "
    if has_objects then failure.raise("input", message .. (lack or "no kind that has a status")) end
end

---A list in a namespace that does not exist is merely empty.
---@param query kubestatus.SyncedQuery
---@param name? string
---@return kubestatus.Warning?
local function namespace_warning(query, name)
    local source = query.source
    if name and source.is_dump and name ~= (source.captured or {}).cluster_namespace then
        local is_unknown = not query.store:has_namespace(name)
        return is_unknown and describe.no_namespace(name, true) or nil
    end
    if not name or source:lacks(kinds.of.Namespace) then return nil end
    local err = inspect.find(query, { kind = "Namespace", name = name }).failure
    return err and err.absent == "object" and describe.no_namespace(name) or nil
end

---What a default report shows only when it is troubled, and does without if it cannot be read.
---@param query kubestatus.SyncedQuery
---@param scope kubestatus.Query
---@param fields table
local function add_extras(query, scope, fields)
    local source = query.source
    fields = tables.merged(fields, { only_troubled = true })
    for _, resource in ipairs(kinds.BUILT_IN) do
        -- A cache holds every claim, whatever its selector.
        local is_unchosen = source.is_partial and resource.is_referred_to
        if resource.is_shown_if_troubled and not (source:lacks(resource) or is_unchosen) then
            query:add(resource, scope, fields).demanded.is_optional = true
        end
    end
    releases.add_to(query, scope)
end

---Lists all of the report's kinds. Its selectors are applied by the store and not by the server,
---because an object that they pass over still explains its owner, or speaks for what it owns.
---@param query kubestatus.SyncedQuery
---@param scope kubestatus.Query
---@param namespace? string
---@param options kubestatus.ReportOptions
---@return string[] unread
---@return table<string, kubestatus.Failure> failures by kind
---@return boolean is_all_unread
local function read_subjects(query, scope, namespace, options)
    local source, targets = query.source, {}
    local failures = tables.merged(source.captured and source.captured.refusals)
    local subjects = subjects_of(source, query.call, options.kinds, not namespace)
    local fields = { purpose = "items", is_judged = true, strict = options.strict }
    fields.text = scope.field_selector ~= nil
    for _, resource in ipairs(subjects) do
        core.check_selector(resource, scope)
        targets[resource] = not source:lacks(resource) and query:add(resource, scope, fields)
    end
    if not options.kinds then add_extras(query, scope, fields) end
    for _, resource in ipairs(options.on_progress and not source.fetch and subjects or {}) do
        local count = targets[resource] and #query.store:select(targets[resource].demanded) or 0
        if count > 0 then options.on_progress({ kind = resource.kind, count = count }) end
    end
    for _, asked in ipairs(sync.once(query, options.on_progress)) do
        failures[asked.kind] = failures[asked.kind] or asked.failure
    end
    local unread = tables.map(subjects, function(resource)
        local listed = targets[resource] and query.store:serving(targets[resource].demanded)
        return not (listed and listed.is_listed) and resource.kind
    end)
    local err = #unread == #subjects and failures[unread[1] or ""]
    if err then error(err) end
    return unread, failures, #unread == #subjects
end

---@param query kubestatus.SyncedQuery
---@param scope kubestatus.Query
---@param options kubestatus.ReportOptions
---@return kubestatus.Report
local function make(query, scope, options)
    local namespace = Source.scope(query.source, kinds.of.Pod, scope).namespace
    local events = query.store:scope({ kind = "Event", api_version = "v1", namespace = namespace })
    query.time = options.now and { now = options.now } or query.source.time
    local unread, failures, is_all_unread = read_subjects(query, scope, namespace, options)
    local time = query.time or { now = query.source:now() }
    query.time = time

    local builder, lines = core.report(options.troubled), tails.lines(options)
    local awaited = add_items(builder, query, scope, options)
    local report = builder:finish(unread, failures, query.store:serving(events).is_missing)
    query.call:give_turn()
    if report.total == 0 and is_all_unread then raise_unless_empty(query, unread) end
    if lines then add_logs(query, report.items, awaited, lines) end
    report.now, report.dump_time = time.now, time.from and tables.merged(time)
    report.pods = Source.counter().tally
    while query.core:tally(report.pods, time) do
        query.call:give_turn()
    end

    local warning = report.total == 0 and namespace_warning(query, namespace) or nil
    if warning and (options.strict or options.policy) then
        failure.raise("not_found", warning.message, { absent = "object" })
    end
    report.warnings, report.has_policy = warning and { warning }, options.policy and true
    return tables.merged(report, query.source.origin)
end

---@param source kubestatus.AnySource
---@param scope kubestatus.Query
---@param options? kubestatus.ReportOptions
---@return kubestatus.Report
function M.make(source, scope, options)
    local given = check.options("report", options, OPTIONS)
    local reading = { is_long = true, targets = { scope, SECRETS, MAPS } }
    reading.on_progress, reading.logs = given.on_progress, given.logs
    return source:run(function(call, opened)
        local capture = Capture.new(call, given.capture)
        local report = make(Query.new(opened, call), scope, given)
        if not capture then return report end
        capture.namespace = Source.scope(opened, kinds.of.Pod, scope).namespace
        capture:write(report.items)
        return report
    end, reading)
end

return M
