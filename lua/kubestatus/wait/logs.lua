---The logs in a wait's result: from the server, or else the lines that were followed.
local clock = require("kubestatus.util.clock")
local failure = require("kubestatus.util.failure")
local tables = require("kubestatus.util.tables")
local tails = require("kubestatus.tails")

local M = {}

local SECONDS_FOR_LOGS, MOST_LOGS = 5, 5
local OLD_POD_SECONDS, OLD_POD_LINES = 60, 10

---Of a server that was running long before the wait, only the last lines are of interest.
---@param state kubestatus.StartedContainer
---@param age number
---@return integer?
function M.tail_for(state, age)
    return state.keeps_running and age > OLD_POD_SECONDS and OLD_POD_LINES or nil
end

---@param on_log fun(line: string, origin: kubestatus.LogOrigin)
---@return kubestatus.OnLines
function M.line_by_line(on_log)
    return function(lines, origin)
        for index = 1, #lines do
            on_log(lines[index], origin)
        end
    end
end

---@param judge kubestatus.Judge
---@param diagnoses kubestatus.Diagnosis[]
---@param lines integer
function M.add(judge, diagnoses, lines)
    local query = judge.query
    if not query.subscription.is_static then query.call:release(query.subscription) end
    for _, subject in ipairs(judge.core:subjects()) do
        for _, seen in ipairs(tables.extend({ subject.goal and subject }, subject.others or {})) do
            local diagnosis, change = seen.diagnosis, seen.change
            if diagnosis then tails.point_to(diagnosis, change.awaited) end
            if (seen.is_past or change.is_past) and change.suspect and judge.follower then
                judge.follower:fill_in_logs(diagnosis, change.suspect.uid)
            end
        end
    end
    local unfinished = tables.map(diagnoses, function(diagnosis)
        return not (diagnosis.done or diagnosis.logs) and diagnosis or nil
    end)
    tails.add(query, unfinished, lines, { count = MOST_LOGS, seconds = SECONDS_FOR_LOGS })
    for _, diagnosis in ipairs(judge.follower and unfinished or {}) do
        judge.follower:fill_in_logs(diagnosis)
    end
end

---@param judge kubestatus.Judge
---@param options table
---@param deadline number
---@return string? message why lines may be missing
function M.finish(judge, options, deadline)
    local follower = judge.follower
    if not follower then return nil end
    deadline = math.max(deadline, clock.now() + SECONDS_FOR_LOGS)
    local _, err = failure.try(follower.finish, follower, SECONDS_FOR_LOGS, deadline)
    if err and options.needs_logs then error(err) end
    return options.on_lines and err and err.message
end

return M
