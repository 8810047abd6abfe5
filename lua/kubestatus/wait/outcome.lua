---Says in one line how a wait ended, root cause first.
local describe = require("kubestatus.util.describe")
local duration = require("kubestatus.util.duration")
local tables = require("kubestatus.util.tables")

local M = {}

local MOST_NAMED = 5

local VERBS = {
    failed = "failed",
    retry = "should be retried",
    gone = "was deleted before it finished",
    not_found = "was not found",
}

---@param diagnosis kubestatus.Diagnosis
---@param code? string
---@return string
function M.sentence(diagnosis, code)
    local subject = describe.label(diagnosis)
    if not code then return subject .. ": " .. describe.state(diagnosis) end
    local text = subject .. " " .. VERBS[code]
    if code == "not_found" and diagnosis.namespace then
        text = text .. " in namespace " .. diagnosis.namespace
    end
    local says_nothing_new = not diagnosis.cause
        and (code == "gone" or diagnosis.message == "Not found")
    local state = code == "not_found" and describe.progress or describe.state
    return says_nothing_new and text or text .. ": " .. state(diagnosis)
end

---@param code string
---@param diagnoses kubestatus.Diagnosis[]
---@param codes table<kubestatus.Diagnosis, string>
---@param names_all? boolean
---@return kubestatus.Diagnosis[]
local function to_blame(code, diagnoses, codes, names_all)
    local ranks = { {}, {}, {} }
    for _, diagnosis in ipairs(diagnoses) do
        if codes[diagnosis] == code then
            table.insert(ranks[1], diagnosis)
        elseif not diagnosis.done and (names_all or code == "timeout" or code == "not_found") then
            table.insert(ranks[diagnosis.cause and 2 or 3], diagnosis)
        end
    end
    return tables.extend(tables.extend(ranks[1], ranks[2]), ranks[3])
end

---@param code string anything but ok
---@param diagnoses kubestatus.Diagnosis[]
---@param codes table<kubestatus.Diagnosis, string>
---@param names_all? boolean also those that did not give the wait its code
---@return string
function M.sentences(code, diagnoses, codes, names_all)
    local blamed, sentences = to_blame(code, diagnoses, codes, names_all), {}
    for index = 1, math.min(#blamed, MOST_NAMED) do
        sentences[index] = M.sentence(blamed[index], codes[blamed[index]])
    end
    if #blamed > MOST_NAMED then
        sentences[#sentences + 1] = ("and %d more"):format(#blamed - MOST_NAMED)
    end
    return table.concat(sentences, "; ")
end

---@param code string anything but ok
---@param diagnoses kubestatus.Diagnosis[]
---@param codes table<kubestatus.Diagnosis, string>
---@param options {timeout: number, keep_going: boolean?}
---@return string
function M.message(code, diagnoses, codes, options)
    local text = M.sentences(code, diagnoses, codes, options.keep_going)
    if code ~= "timeout" then return text end
    local elapsed = duration.format(options.timeout)
    return "timed out after " .. elapsed .. (text == "" and "" or ": " .. text)
end

return M
