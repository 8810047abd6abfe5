local cjson = require("cjson")
local ks = require("kubestatus")
local project = require("spec.support.project")

---The JSON text of each array or object at the top level of a case, exactly as it was recorded.
local function texts_of(line)
    local function blank(text)
        return ("_"):rep(#text)
    end
    local skeleton = line:gsub("\\.", "__"):gsub('"[^"]*"', blank)
    local texts, from = {}, 2
    while true do
        local first = skeleton:find("[%[{]", from)
        if not first then return texts end
        local _, last = skeleton:find(line:sub(first, first) == "{" and "%b{}" or "%b[]", first)
        local key = line:sub(from, first - 1):match('"([%w_]+)"%s*:%s*$')
        texts[key], from = line:sub(first, last), last + 1
    end
end

---`result` without the fields of its records that `expected` does not mention.
local function trimmed(result, expected)
    if type(result) ~= "table" or type(expected) ~= "table" then return result end
    local is_record = next(expected) ~= nil and expected[1] == nil
    local kept = {}
    for key, value in pairs(result) do
        if expected[key] ~= nil or not is_record then
            kept[key] = key == "exit_codes" and value or trimmed(value, expected[key])
        end
    end
    return kept
end

local function without_nulls(value)
    if value == cjson.null then return nil end
    if type(value) ~= "table" then return value end
    local copy = {}
    for key, item in pairs(value) do
        copy[key] = without_nulls(item)
    end
    return copy
end

local function has_float(value)
    for _, item in pairs(type(value) == "table" and value or {}) do
        if has_float(item) then return true end
    end
    return math.type ~= nil and math.type(value) == "float"
end

local function status_as(compat)
    return function(input)
        return ks.status(input.object, { compat = compat })
    end
end

-- Each gives its answer in the shape that the file records.
local FILES = { kstatus = status_as("kstatus"), helm_job = status_as("helm") }

function FILES.korifi(input)
    local conditions, message = ks.task_conditions(input.job, input.pods, { compat = "korifi" })
    return conditions and { conditions = conditions }, message
end

function FILES.armada(input)
    local options = { compat = "armada", cluster_id = "cluster-1" }
    local failure, message = ks.pod_failure(input.object, options)
    if not failure then return nil, message end
    failure.failed_reason, failure.container_errors = failure.message, failure.containers
    return failure
end

function FILES.spinnaker(input)
    return ks.rollup(input.deployments, { compat = "spinnaker" })
end

function FILES.wait_count(input, case)
    local options = { compat = "aws-k8s-tester", job = case.job_name, phase = case.phase }
    local count, message = ks.count_pods(input.pods, options)
    return count and { count = count }, message
end

function FILES.pod_columns(input)
    local pod = assert(ks.pod(input.object))
    if type(input.object) == "string" then
        assert.same({ pod }, ks.scan('{"kind":"PodList","items":[' .. input.object .. "]}"))
    end
    local ready = ("%d/%d"):format(pod.ready_count, pod.container_count)
    return { ready = ready, status = pod.display, restarts = pod.restarts }
end

function FILES.defaults(input, case)
    local result, _, failure
    if input.pods then
        result, _, failure = ks[case.call](input.object, input.pods, case.options)
    else
        result, _, failure = ks[case.call](input.object, case.options)
    end
    if failure then return { failure = failure.code } end
    return case.call == "count_pods" and { count = result } or result
end

function FILES.explain(input, case)
    return ks.explain(input.object, input.related, { now = case.now })
end

FILES.kubelet, FILES.cluster = FILES.explain, FILES.explain

local function check(case, result, message)
    if case.name:find("^malformed") then
        assert.is_truthy(result or type(message) == "string", case.name)
    elseif case.expect.error then
        assert.same({ [2] = case.expect.error }, { result, message }, case.name)
    else
        assert.is_table(result, case.name .. ": " .. tostring(message))
        assert.same(without_nulls(case.expect), trimmed(result, case.expect), case.name)
        assert.is_false(has_float(result), case.name .. " has a float")
        for field, text in pairs(case.says or {}) do
            local said = field == "anywhere" and cjson.encode(result):gsub("\\/", "/")
                or result[field]
            assert.matches(text:lower(), tostring(said):lower(), 1, true, case.name)
        end
    end
end

describe("the conformance cases", function()
    for file, answer in pairs(FILES) do
        for form, inputs_of in pairs({ tables = cjson.decode, text = texts_of }) do
            it(("of %s pass as %s"):format(file, form), function()
                local count = 0
                for line in io.lines(project.path("spec/conformance/" .. file .. ".jsonl")) do
                    local case = cjson.decode(line)
                    check(case, answer(inputs_of(line), case))
                    count = count + 1
                end
                assert.is_true(count > 0)
            end)
        end
    end
end)
