---What is worth asking the server only once a wait has ended badly. None of it changes the code.
local clock = require("kubestatus.clock")
local explain = require("kubestatus.backend.explain")
local tables = require("kubestatus.tables")

local M = {}

local SECONDS_PER_STEP, MOST_TARGETS = 5, 5

---Visits the first few unfinished diagnoses that are wanted, under one deadline.
---@param call? kubestatus.Call
---@param diagnoses kubestatus.Diagnosis[]
---@param is_wanted fun(diagnosis: kubestatus.Diagnosis): any
---@param visit fun(diagnosis: kubestatus.Diagnosis)
local function for_a_few(call, diagnoses, is_wanted, visit)
    if call then call.deadline = clock.now() + SECONDS_PER_STEP end
    local count = 0
    for _, diagnosis in ipairs(diagnoses) do
        if not diagnosis.done and count < MOST_TARGETS and is_wanted(diagnosis) then
            count = count + 1
            visit(diagnosis)
        end
    end
end

---A wait watches neither other namespaces nor the custom kinds between an owner and its workloads.
---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param account kubestatus.Account
function M.add_causes(backend, call, account)
    local function may_hide_cause(diagnosis)
        local record = account.records[diagnosis]
        return record and record.model:is_custom() and (diagnosis.cause or "Unknown") == "Unknown"
    end
    for_a_few(call, account.diagnoses, may_hide_cause, function(diagnosis)
        local found = explain.explain(backend, call, account.records[diagnosis], {})
        -- Where the wait overruled the verdict, as for an object that is gone, its word stands.
        if not found or found.reason ~= diagnosis.reason then return end
        found.done, found.action = diagnosis.done, diagnosis.action
        for field in pairs(tables.merged(diagnosis, found)) do
            diagnosis[field] = found[field]
        end
    end)
end

---@param backend kubestatus.Backend
---@param call kubestatus.Call
---@param account kubestatus.Account
---@param lines? integer
function M.add_logs(backend, call, account, lines)
    local function blames_container(diagnosis)
        return diagnosis.container
    end
    for_a_few(call, account.diagnoses, blames_container, function(diagnosis)
        explain.add_logs(backend, call, diagnosis, lines)
    end)
end

return M
