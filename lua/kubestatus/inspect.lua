---Questions that are asked once about targets: what they are, whether they are done, and why not.
---Any number of targets share one query.
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---What was found for one target.
---@class kubestatus.Found
---@field [integer] kubestatus.Change one for each of its objects
---@field failure? kubestatus.Failure
---@field parts kubestatus.StoreTarget[]

---What a target's objects have been asked, and how their answer is made.
---@class kubestatus.Question
---@field fields table of a `kubestatus.StoreTarget`
---@field answer fun(change: kubestatus.Change, query: kubestatus.SyncedQuery, options: table):
---    table

local M = {}

local RANKS = { ok = 1, warned = 2, busy = 3, stuck = 4, failed = 5 }

---@param query kubestatus.SyncedQuery
---@param target kubestatus.Target
---@param fields table
---@param found kubestatus.Found
local function add(query, target, fields, found)
    local source = query.source
    local resource, err =
        failure.try(source.resolve, source, query.call, target.kind, target.api_version)
    if not err then
        ---@cast resource -?
        local parts = found.parts
        parts[#parts + 1] = query:add(resource, target, tables.merged(fields, { changes = {} }))
    elseif err.kinds and target.selector then
        for _, kind in ipairs(err.kinds) do
            add(query, tables.merged(target, { kind = kind }), fields, found)
        end
    elseif err.code == "not_found" then
        found.failure = err
    else
        error(err)
    end
end

---@param target kubestatus.Target
---@param found kubestatus.Found gains the objects of its parts, or a failure
local function gather(target, found)
    for _, part in ipairs(found.parts) do
        for _, change in ipairs(part.changes) do
            found.failure = found.failure or change.scope and change.scope.failure
            local is_meant = change.record
                and change.record.uid == (target.uid or change.record.uid)
            found[#found + 1] = is_meant and change or nil
        end
        if target.name and not found[1] and not found.failure then
            local name = part.changes[2] and target.name .. " with uid " .. target.uid
                or target.name
            found.failure = Source.not_found(part.kind, part.namespace, name)
        end
    end
end

---Reads the targets, and whatever their purpose needs besides.
---@param query kubestatus.SyncedQuery
---@param targets kubestatus.Target[]
---@param fields table of a `kubestatus.StoreTarget`
---@return kubestatus.Found[] in the order of the targets
function M.find(query, targets, fields)
    local results = {}
    for index, target in ipairs(targets) do
        results[index] = { parts = {} }
        add(query, target, fields, results[index])
    end
    sync.once(query)
    query:poll(function(_, change)
        table.insert(change.target.changes, change)
    end)
    for index, found in ipairs(results) do
        gather(targets[index], found)
    end
    return results
end

---The same for one target, whose failure is raised.
---@param query kubestatus.SyncedQuery
---@param target kubestatus.Target
---@param fields table
---@return kubestatus.Change[]
function M.find_one(query, target, fields)
    local found = M.find(query, { target }, fields)[1]
    return found.failure and error(found.failure) or found
end

---Adds the blamed container's last lines. A failed log fetch is not fatal.
---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param diagnosis kubestatus.Diagnosis
---@param lines? integer
function M.add_logs(source, call, diagnosis, lines)
    diagnosis = diagnosis.last_job or diagnosis
    local has_run = diagnosis.exit_code or diagnosis.cause == "ProbeFailed"
    local namespace = diagnosis.pod_namespace or diagnosis.namespace
    if (lines or 0) == 0 or not (diagnosis.container and namespace and has_run) then return end
    local options =
        { container = diagnosis.container, tail = lines, previous = diagnosis.previous_run }
    local err = failure.of("input", "only a client can read logs") ---@type kubestatus.Failure?
    if source.logs then
        diagnosis.logs, err =
            failure.try(source.logs, source, call, namespace, diagnosis.pod, options)
    end
    diagnosis.logs_error = err and err.message
end

---@param change kubestatus.Change
---@param query kubestatus.SyncedQuery
---@param options {compat: string?}
local function verdict_of(change, query, options)
    local target, record = change.target, change.record
    local terms = target.terms and tables.merged(target, target.terms(record)) or target
    return core.status(record, options.compat, query:now(), terms)
end

---Pods matter only to a failure, which Korifi's rules refuse to describe without them.
---@param change kubestatus.Change
---@param query kubestatus.SyncedQuery
---@param options {compat: string?, container: string?}
local function task_of(change, query, options)
    local job, as_korifi = change.record, options.compat ~= nil
    local function judge(pods)
        return failure.try(
            core.task_conditions,
            job,
            pods,
            options.container,
            as_korifi,
            query:now()
        )
    end
    local conditions, err = judge({})
    if conditions and conditions[#conditions].type ~= "Failed" then return conditions end
    if err and job.kind ~= "Job" then error(err) end
    -- A dump has every pod at hand, whatever its labels.
    local selector = query.source.fetch and job.selector or ""
    local target = { kind = "Pod", namespace = job.namespace, selector = selector }
    local found = query.source:lacks(kinds.of.Pod) and {}
        or M.find(Query.new(query.source, query.call), { target }, { purpose = "records" })[1]
    conditions, err = judge(tables.map(found, function(pod)
        return tables.index_of(pod.record.owner_uids, job.uid) and pod.record
    end))
    if err and found.failure then
        failure.raise("forbidden", err.message .. "; the Job's pods may not be listed")
    end
    return conditions or error(err)
end

---@type table<string, kubestatus.Question>
local QUESTIONS = {
    get = {
        fields = { purpose = "records", text = true, is_judged = false },
        answer = function(change)
            return Source.object(change.record)
        end,
    },
    status = { fields = { purpose = "records" }, answer = verdict_of },
    task_conditions = { fields = { purpose = "records", is_judged = false }, answer = task_of },
    explain = {
        fields = { purpose = "diagnoses" },
        answer = function(change, query, options)
            M.add_logs(query.source, query.call, change.diagnosis, options.logs)
            return change.diagnosis
        end,
    },
}

---A dump may have one name with two uids. The name is then as bad as the worse of them.
---@param answers table[]
---@return table[]
local function worst_of(answers)
    local worst = answers[1]
    for _, answer in ipairs(answers[2] and answers or {}) do
        if RANKS[core.state(answer)] >= RANKS[core.state(worst)] then worst = answer end
    end
    return { worst }
end

---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param question kubestatus.Question
---@param targets kubestatus.Target[] with no release
---@param options table
---@return kubestatus.Answers[]
local function ask_about(source, call, question, targets, options)
    local query = Query.new(source, call)
    query.time = options.now
    local fields = tables.merged(
        question.fields,
        { strict = options.strict, is_judged = options.compat and false }
    )
    local results = M.find(query, targets, fields)
    for index, found in ipairs(results) do
        local answers = tables.map(found.failure and {} or found, function(change)
            return question.answer(change, query, options)
        end)
        results[index] = json.array(targets[index].name and worst_of(answers) or answers)
        results[index].failure = found.failure
    end
    return results
end

---@class kubestatus.Answers
---@field [integer] table one for each object of a target
---@field failure? kubestatus.Failure in place of them, if it was not found or was refused

---@param source kubestatus.AnySource
---@param name "get"|"status"|"explain"|"task_conditions"
---@param targets kubestatus.Target[]
---@param options {now: integer?, strict: boolean?, compat: string?, logs: integer?}
---@return kubestatus.Answers[] in the order of the targets
function M.ask(source, name, targets, options)
    local text = tables.map(targets, function(target)
        return (name == "get" or target.images or target.field_selector or target.release)
            and target
    end)
    return source:run(function(call, opened)
        local function ask(objects)
            return ask_about(opened, call, QUESTIONS[name], objects, options)
        end
        local results = ask(tables.map(targets, function(target)
            return not target.release and target
        end))
        for index, target in ipairs(targets) do
            if target.release then
                local terms = tables.merged(options, { explains = name == "explain" })
                table.insert(
                    results,
                    index,
                    require("kubestatus.helm").inspect(opened, call, target, terms, ask)
                )
            end
        end
        return results
    end, { text = text })
end

---The verdicts of all that a dump has, in its order.
---@param source kubestatus.AnySource
---@param scope kubestatus.Query
---@param options {strict: boolean?, compat: string?}
---@return kubestatus.Verdict[]
function M.status_of_all(source, scope, options)
    core.check_selector({ kind = "any kind" }, scope)
    return source:run(function(call, dump)
        local query, by_position = Query.new(dump, call), {}
        local fields =
            { purpose = "records", strict = options.strict, is_judged = options.compat and false }
        for _, resource in ipairs(dump:kinds(call)) do
            if resource.namespaced or not dump.namespace then query:add(resource, scope, fields) end
        end
        query:poll(function(_, change)
            if change.record then by_position[change.id] = verdict_of(change, query, options) end
        end)
        return tables.sorted_values(by_position)
    end)
end

return M
