---What is broken here, and why: a diagnosis for each top-level object of a source.
local Lists = require("kubestatus.report.lists")
local check = require("kubestatus.util.check")
local document = require("kubestatus.report.document")
local failure = require("kubestatus.util.failure")
local incidents = require("kubestatus.report.incidents")
local json = require("kubestatus.json")
local kinds = require("kubestatus.source.kinds")
local policy = require("kubestatus.policy")
local read = require("kubestatus.backend.read")
local standing = require("kubestatus.report.standing")
local tables = require("kubestatus.util.tables")

---@class kubestatus.ReportProgress
---@field kind string what is being listed
---@field count integer how many of them have been read

---@class kubestatus.ReportOptions
---@field kinds? string[] what items may be; by default workloads, pods and what has a script
---@field strict? boolean a warning holds an item back
---@field troubled? boolean leave the healthy items out, though they are still counted
---@field policy? table a policy or a list of rules
---@field now? number|string
---@field on_progress? fun(progress: kubestatus.ReportProgress)

---@class kubestatus.Diagnosis
---@field affected_pods? integer in a report, how many of its pods have its cause
---@field owner_kind? string in a report, for an unfinished pod that stands by itself
---@field owner_name? string

---@class kubestatus.Report
---@field format_version integer
---@field now integer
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
    now = check.time,
    on_progress = check.callback,
}

---A list in a namespace that does not exist is merely empty.
---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param query kubestatus.Query
---@return kubestatus.Warning?, string?, kubestatus.Failure?
local function namespace_warning(backend, call, query)
    local name = read.scope(backend, kinds.of.Pod, query).namespace
    if not name then return nil end
    if backend:lacks(kinds.of.Namespace) then return nil end
    local _, message, err = backend:fetch(call, kinds.of.Namespace, nil, name)
    if not err or failure.is_tolerable(err) then return nil end
    if err.absent == "object" then return read.no_namespace(name) end
    return nil, message, err
end

---Counts an item, and gives it its action.
---@param report kubestatus.Report
---@param item kubestatus.Diagnosis
---@param options kubestatus.ReportOptions
---@return integer? rank nil if it is not to be shown
local function take_item(report, item, options)
    local state = standing.of(item)
    local status, cause, now = state.status, state.cause, report.now
    report.by_status[status] = (report.by_status[status] or 0) + 1
    if cause then report.by_cause[cause] = (report.by_cause[cause] or 0) + 1 end
    if options.policy and status ~= "Current" then
        item.action =
            options.policy:decide(state, { age = math.max(0, now - (state.since or now)) })
    end
    if options.troubled and status == "Current" and not state.warnings then return nil end
    return standing.rank(state, item.action)
end

---@param report kubestatus.Report
---@param survey kubestatus.Survey
---@param call? kubestatus.Call
---@param options kubestatus.ReportOptions
---@return true?, string?, kubestatus.Failure?
local function fill_items(report, survey, call, options)
    local no_conditions, by_rank = json.array(), {}
    repeat
        local items, message, err = failure.public(survey.next_items)(survey, no_conditions)
        if err then return nil, message, err end
        for _, item in ipairs(items or {}) do
            local rank = take_item(report, item, options)
            if rank then
                local ranked = by_rank[rank] or {}
                by_rank[rank], ranked[#ranked + 1] = ranked, item
            end
            -- A policy's own functions may take any time.
            if options.policy then read.give_turn(call) end
        end
        report.total = report.total + #(items or {})
        read.give_turn(call)
    until not items
    for _, ranked in ipairs(tables.sorted_values(by_rank)) do
        tables.extend(report.items, ranked)
    end
    return true
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param query kubestatus.Query
---@param options kubestatus.ReportOptions
---@return kubestatus.Report?, string?, kubestatus.Failure?
local function make(backend, call, query, options)
    local lists = Lists.new(backend, call, query, options)
    local report = { format_version = document.FORMAT_VERSION, items = json.array() }
    report.total, report.by_status, report.by_cause = 0, {}, {}
    local is_whole, message, err = lists:run()
    if is_whole then
        report.now, report.pods = lists.now, lists.pods
        is_whole, message, err = fill_items(report, lists.survey, call, options)
    end
    if lists.survey then lists.survey:close() end
    if not is_whole then return nil, message, err end

    local warning
    if report.total == 0 then
        warning, message, err = namespace_warning(backend, call, query)
    end
    if err then return nil, message, err end
    if warning and options.strict then
        return failure.new("not_found", warning.message, { absent = "object" })
    end
    report.incidents, report.warnings = incidents.among(report.items, call), warning and { warning }
    report.missing = lists.missing[1] and lists.missing
    report.refused = lists.refused[1] and lists.refused
    report.has_policy = options.policy and true
    return report
end

---@param backend kubestatus.Backend
---@param query kubestatus.Query
---@param options? kubestatus.ReportOptions
---@return kubestatus.Report?, string?, kubestatus.Failure?
function M.make(backend, query, options)
    local given = check.options("report", options, OPTIONS)
    return backend:run(function(call)
        return make(backend, call, query, given)
    end)
end

return M
