---Questions that are asked once about targets: what they are, whether they are done, and why not.
---Any number of targets share one query.
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")
local tails = require("kubestatus.tails")

---What was found for one target.
---@class kubestatus.Found<T>: { [integer]: T } one for each of its objects
---@field failure? kubestatus.Failure in place of them, if it was not found or was refused

---A call that is under way, and the source that it has opened. A query is one too.
---@alias kubestatus.SourceCall {source: kubestatus.AnySource, call: kubestatus.Call}

---@alias kubestatus.Question "get"|"status"|"explain"|"task_conditions"

local M = {}

local RELATIVES = { get = {}, status = {}, task_conditions = { Pod = true } }

---A category, such as `all`, is added once for each of its kinds.
---@param query kubestatus.SyncedQuery
---@param target kubestatus.Target
---@param fields table
---@param added kubestatus.Found<kubestatus.StoreTarget> gains them
---@return kubestatus.Found<kubestatus.StoreTarget> added
local function add(query, target, fields, added)
    local source, call = query.source, query.call
    local resource, err = failure.try(source.resolve, source, call, target.kind, target.api_version)
    if resource then
        table.insert(added, query:add(resource, target, tables.merged(fields, { changes = {} })))
    elseif err and err.kinds and target.selector then
        for _, kind in ipairs(err.kinds) do
            add(query, tables.merged(target, { kind = kind }), fields, added)
        end
    elseif err and err.code == "not_found" then
        added.failure = err
    else
        error(err)
    end
    return added
end

---@param target kubestatus.Target
---@param added kubestatus.Found<kubestatus.StoreTarget>
---@return kubestatus.Found<kubestatus.Change>
local function members_of(target, added)
    local found = { failure = added.failure }
    for _, part in ipairs(added) do
        for _, change in ipairs(part.changes) do
            if change.scope then
                found.failure = found.failure or change.scope.failure
            elseif core.target_means(target, change.record) then
                found[#found + 1] = change
            end
        end
        if target.name and not (found[1] or found.failure) then
            local namesake = target.uid and part.changes[2] and " with uid " .. target.uid or ""
            found.failure = Source.not_found(part.kind, part.namespace, target.name .. namesake)
        end
    end
    return found
end

---Reads the targets, and whatever their purpose needs besides.
---@param query kubestatus.SyncedQuery
---@param targets kubestatus.Target[]
---@param fields table of a `kubestatus.StoreTarget`
---@return kubestatus.Found<kubestatus.Change>[] in the order of the targets
local function find_all(query, targets, fields)
    ---@type table[]
    local results = tables.map(targets, function(target)
        return add(query, target, fields, {})
    end)
    sync.once(query)
    query:poll(function(_, change)
        table.insert(change.target.changes, change)
    end)
    for index, target in ipairs(targets) do
        results[index] = members_of(target, results[index])
    end
    return results
end

---The same for one target, in a query of its own.
---@param within kubestatus.SourceCall
---@param target kubestatus.Target
---@param fields? table by default, only records are read
---@return kubestatus.Found<kubestatus.Change>
function M.find(within, target, fields)
    local query = Query.new(within.source, within.call)
    return find_all(query, { target }, fields or { purpose = "records" })[1]
end

---@alias kubestatus.Answerer
---| fun(change: kubestatus.Change, query: kubestatus.SyncedQuery, options: table): table

---@type table<kubestatus.Question, kubestatus.Answerer>
local ANSWERS = {}

function ANSWERS.get(change)
    return Source.object(change.record)
end

function ANSWERS.status(change, query, options)
    local target, record = change.target, change.record
    local terms = target.terms and tables.merged(target, target.terms(record)) or target
    return core.status(record, options.compat, query:judged_at(), terms)
end

function ANSWERS.explain(change, _, options)
    if tails.lines(options) then tails.point_to(change.diagnosis, change.awaited) end
    return change.diagnosis
end

---Pods matter only once it has ended. Korifi's rules refuse to describe a failure without them.
function ANSWERS.task_conditions(change, query, options)
    local job, as_korifi = change.record, options.compat ~= nil
    local function judge(pods)
        return core.task_conditions(job, pods, options.container, as_korifi, query:judged_at())
    end
    local conditions, err = failure.try(judge, {})
    local last = conditions and conditions[#conditions].type
    local needs_pods = last == "Failed" or last == "Succeeded" and not as_korifi
    if conditions and not needs_pods then return conditions end
    if err and job.kind ~= "Job" then error(err) end
    -- A dump has every pod at hand, whatever its labels.
    local selector = query.source.fetch and job.selector or ""
    local target = { kind = "Pod", namespace = job.namespace, selector = selector }
    local fields = { purpose = "records", owner_uid = job.uid }
    local found = job.uid and not query.source:lacks(kinds.of.Pod) and M.find(query, target, fields)
        or {}
    local pods = tables.map(found, function(pod)
        return pod.record
    end)
    if not found.failure then return judge(pods) end
    conditions, err = failure.try(judge, pods)
    if err then failure.raise("forbidden", err.message .. "; the Job's pods may not be listed") end
    return conditions --[[@as table]]
end

---@param question kubestatus.Question
---@param options {strict: boolean?, compat: string?}
---@return table fields of a `kubestatus.StoreTarget`
local function fields_for(question, options)
    local purpose = question == "explain" and "diagnoses" or "records"
    local fields = { purpose = purpose, text = question == "get", strict = options.strict }
    fields.is_judged = question == "explain" or question == "status" and not options.compat
    return fields
end

---A dump may have one name with two uids. The name is then as bad as the worse of them.
---@param changes kubestatus.Change[]
---@param query kubestatus.SyncedQuery
---@return kubestatus.Change?
local function worst_of(changes, query)
    if not changes[2] then return changes[1] end
    return changes[core.worst(tables.map(changes, function(change)
        return change.diagnosis or ANSWERS.status(change, query, {})
    end))]
end

---@param within kubestatus.SourceCall
---@param question kubestatus.Question
---@param targets kubestatus.Target[] with no release
---@param options table
---@return kubestatus.Found<table>[]
local function ask_about_objects(within, question, targets, options)
    local query = Query.new(within.source, within.call)
    query.time = options.now and { now = options.now }
    local results = find_all(query, targets, fields_for(question, options))
    for index, found in ipairs(results) do
        local changes = found.failure and {} or found
        if targets[index].name then changes = { worst_of(changes, query) } end
        results[index] = json.array(tables.map(changes, function(change)
            query.call:give_turn()
            return ANSWERS[question](change, query, options)
        end))
        results[index].failure = found.failure
    end
    return results
end

---A target's records. A failure is raised.
---@param within kubestatus.SourceCall
---@param target kubestatus.Target
---@param fields? table
---@return kubestatus.Record[]
function M.records(within, target, fields)
    local found = M.find(within, target, fields)
    if found.failure then error(found.failure) end
    return tables.map(found, function(change)
        return change.record
    end)
end

---@param within kubestatus.SourceCall
---@param revision kubestatus.Revision
---@param options table
---@return kubestatus.Diagnosis[] its own, and those of further parts that have a cause
local function explain_revision(within, revision, options)
    local query, seen = Query.new(within.source, within.call), {}
    query.time = options.now and { now = options.now }
    -- An absent object is no failure, and neither is a refusal that could only hide a cause.
    local results = find_all(query, revision.suspects, fields_for("explain", options))
    for index, found in ipairs(results) do
        local change = worst_of(found, query)
        if change then
            change.diagnosis.done =
                require("kubestatus.policy")._accepts_by_default(change.diagnosis)
            seen[revision.suspects[index].key] = { diagnosis = change.diagnosis, change = change }
        end
    end
    local diagnosis, blamed, others = core.explain_release(revision, function(target)
        return seen[target.key]
    end, options.now or within.source:now(), options.strict)
    if blamed and tails.lines(options) then tails.point_to(diagnosis, blamed.change.suspect) end
    return tables.extend(
        { diagnosis },
        tables.map(others, function(other)
            other.diagnosis.done = nil
            return other.diagnosis
        end)
    )
end

---@param within kubestatus.SourceCall
---@param question kubestatus.Question
---@param revision kubestatus.Revision
---@param options table
---@return kubestatus.Found<table> answers for its objects if it is deployed, and else for itself
function M.ask_about_revision(within, question, revision, options)
    local answers = {}
    for index, found in ipairs(ask_about_objects(within, question, revision.parts, options)) do
        local part, err = revision.parts[index], found.failure
        if err and not (err.absent == "object" or failure.is_absent_kind(err)) then error(err) end
        if part.expires and not found[1] then
            local about = require("kubestatus.helm").events_of(part)
            local events = failure.try(M.records, within, about) or {}
            found[1] = core.explain_expired(part, events, within.source:now(), options.strict)
        end
        for _, answer in ipairs(found[1] and found or { describe.absent(part) }) do
            answers[#answers + 1], answer.in_release = answer, part.in_release
        end
    end
    if revision.is_hidden then return answers end
    local own = question == "explain" and explain_revision(within, revision, options)
        or { core.release_status(revision, options.now or within.source:now(), options.strict) }
    return tables.extend(own, answers)
end

---@param within kubestatus.SourceCall
---@param question kubestatus.Question
---@param target kubestatus.Target
---@param options table
---@return kubestatus.Found<table>
local function ask_about_release(within, question, target, options)
    local helm = require("kubestatus.helm")
    if target.revision == "next" then
        failure.raise("input", "only a wait can see the next revision")
    end
    local records, purpose = helm.target_of(within.source, target)
    local stored = failure.within(purpose, M.records, within, records, helm.READING)
    local history, capture = core.release_of(stored, target.revision), within.call.capture
    if capture then table.insert(capture.histories, history) end
    local revision = history:revision()
    if revision then return M.ask_about_revision(within, question, revision, options) end
    local name = target.release
        .. (target.revision and (" at revision %d"):format(target.revision) or "")
    local namespace = target.namespace or within.source.namespace
    return { failure = Source.not_found(helm.RESOURCE.kind, namespace, name) }
end

---@param source kubestatus.AnySource
---@param question kubestatus.Question
---@param targets kubestatus.Target[]
---@param options {now: integer?, strict: boolean?, compat: string?, logs: integer?,
---    capture: string?}
---@return kubestatus.Found<table>[] in the order of the targets
function M.ask(source, question, targets, options)
    local objects = tables.map(targets, function(target)
        return not target.release and target
    end)
    local reading = { targets = targets, text = question == "get", relatives = RELATIVES[question] }
    reading.logs, reading.capture = options.logs, options.capture
    return source:run(function(call, opened)
        local within = { source = opened, call = call }
        local capture = options.capture and require("kubestatus.capture").new(call, options.capture)
        local results = ask_about_objects(within, question, objects, options)
        for index, target in ipairs(targets) do
            if target.release then
                table.insert(results, index, ask_about_release(within, question, target, options))
            end
        end
        local lines, answers = tails.lines(options), {}
        for _, found in ipairs(lines and results or {}) do
            tables.extend(answers, found)
        end
        if lines then tails.add(within, answers, lines, {}) end
        if capture then capture:write(answers) end
        return results
    end, reading)
end

---The same for one target, whose failure is raised.
---@param source kubestatus.AnySource
---@param question kubestatus.Question
---@param target kubestatus.Target
---@param options table
---@return table answer for a name, and otherwise an array of them
function M.ask_one(source, question, target, options)
    local answers = M.ask(source, question, { target }, options)[1]
    if answers.failure then error(answers.failure) end
    return target.name and answers[1] or answers
end

---The verdicts of all that a dump has, in its order.
---@param source kubestatus.AnySource
---@param scope kubestatus.Query
---@param options {strict: boolean?, compat: string?}
---@return kubestatus.Verdict[]
function M.status_of_all(source, scope, options)
    core.check_selector({ kind = "any kind" }, scope)
    return source:run(function(call, dump)
        local query, fields, verdicts = Query.new(dump, call), fields_for("status", options), {}
        for _, resource in ipairs(dump:kinds(call)) do
            if resource.namespaced or not dump.namespace then query:add(resource, scope, fields) end
        end
        query:poll(function(_, change)
            if change.record then verdicts[change.id] = ANSWERS.status(change, query, options) end
        end)
        return tables.sorted_values(verdicts)
    end)
end

return M
