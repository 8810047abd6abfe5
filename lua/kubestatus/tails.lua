---The option `logs`: the last lines of the container that each diagnosis points to.
local Scheduler = require("kubestatus.source.cluster.scheduler")
local clock = require("kubestatus.util.clock")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")

---One log to read. Several diagnoses may point to it.
---@class kubestatus.Tail: kubestatus.ContainerName
---@field tail integer how many lines
---@field previous? boolean
---@field found table the fields that those diagnoses gain

local M = {}

---@param diagnosis kubestatus.Diagnosis
---@return any truthy if no container has failed, and a rollout's deadline at most has passed
local function only_waits(diagnosis)
    return diagnosis.waiting_on or diagnosis.cause == "ProgressDeadline"
end

---Names the init container that a diagnosis waits on, so that its log is read. A policy's rules
---match on `container`, so this comes after them.
---@param diagnosis kubestatus.Diagnosis
---@param awaited? kubestatus.ContainerName
function M.point_to(diagnosis, awaited)
    local shown = diagnosis.last_job or diagnosis
    if not (awaited and only_waits(shown)) then return end
    shown.pod, shown.container = awaited.pod, awaited.container
    shown.pod_namespace = awaited.namespace ~= shown.namespace and awaited.namespace or nil
end

---If the run to blame is lost, the other one most likely failed alike.
---@param call kubestatus.Call
---@param source kubestatus.AnySource
---@param tail kubestatus.Tail
local function read(call, source, tail)
    local logs, err = failure.try(source.logs, source, call, tail.namespace, tail.pod, tail)
    tail.found = { logs = logs, logs_error = err and err.message }
    if logs or (err and err.absent ~= "log") then return end
    tail.previous = not tail.previous
    logs, err = failure.try(source.logs, source, call, tail.namespace, tail.pod, tail)
    tail.found.logs_error = tail.found.logs_error or err and err.message
    if logs and logs ~= "" then
        tail.found = { logs = logs, logs_run = tail.previous and "previous" or "current" }
    end
end

---@param within kubestatus.SourceCall
---@param tails kubestatus.Tail[]
---@param limits {count: integer?, seconds: number?}
local function read_from_cluster(within, tails, limits)
    local deadline = clock.now() + (limits.seconds or math.huge)
    for index = #tails, (limits.count or #tails) + 1, -1 do
        local message = ("only the logs of the first %d containers are read"):format(limits.count)
        table.remove(tails, index).found.logs_error = message
    end
    local _, err = failure.try(Scheduler.for_each, within.call, tails, function(call, tail)
        call.deadline = deadline
        read(call, within.source, tail)
    end, function() end)
    for _, tail in ipairs(tails) do
        if err and not next(tail.found) then tail.found.logs_error = err.message end
    end
end

---Gives the diagnoses `logs`, or else `logs_error`: a log that cannot be read is not fatal.
---@param within kubestatus.SourceCall
---@param diagnoses kubestatus.Diagnosis[] the most important first
---@param lines integer
---@param limits {count: integer?, seconds: number?} on what is asked of a cluster
function M.add(within, diagnoses, lines, limits)
    local tails, by_key, by_diagnosis = {}, {}, {}
    for _, diagnosis in ipairs(diagnoses) do
        local shown = diagnosis.last_job or diagnosis
        local has_run = shown.exit_code or shown.cause == "ProbeFailed" or only_waits(shown)
        local namespace, previous = shown.pod_namespace or shown.namespace, shown.previous_run
        if has_run and namespace and shown.pod and shown.container then
            local key =
                table.concat({ namespace, shown.pod, shown.container, tostring(previous) }, "/")
            if not by_key[key] then
                local tail = { namespace = namespace, pod = shown.pod, container = shown.container }
                tail.tail, tail.previous, tail.found = lines, previous, {}
                by_key[key], tails[#tails + 1] = tail, tail
            end
            by_diagnosis[shown] = by_key[key]
        end
    end
    if within.call.connection then
        read_from_cluster(within, tails, limits)
    else
        for _, tail in ipairs(tails) do
            read(within.call, within.source, tail)
        end
    end
    for diagnosis, tail in pairs(by_diagnosis) do
        tables.update(diagnosis, tail.found)
    end
end

---@param options {logs: integer?}
---@return integer? lines nil if none are asked for
function M.lines(options)
    return options.logs ~= 0 and options.logs or nil
end

return M
