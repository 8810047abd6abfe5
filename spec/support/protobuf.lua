-- Writes pods in Kubernetes' protobuf, with field numbers from its generated.proto files.
--   protobuf.pod_list(pods, { continue = "token" })      protobuf.event("ADDED", pod)
-- Set protobuf.disturb to a function that may reorder or add to each message's encoded fields.
local lists = require("spec.support.lists")

local M = {}

function M.varint(number)
    if number < 0 then
        -- Two's complement, without the bit operators that LuaJIT lacks.
        local rest, bytes = -number - 1, {}
        for index = 1, 9 do
            bytes[index], rest = string.char(255 - rest % 128), math.floor(rest / 128)
        end
        return table.concat(bytes) .. "\1"
    end
    if number < 128 then return string.char(number) end
    return string.char(128 + number % 128) .. M.varint(math.floor(number / 128))
end

---A string is length-delimited, and a number or boolean is a varint.
function M.field(number, value)
    if type(value) == "string" then return M.varint(number * 8 + 2) .. M.varint(#value) .. value end
    return M.varint(number * 8) .. M.varint(tonumber(value) or (value and 1 or 0))
end

local function time(text)
    local year, month, day, hour, minute, second =
        text:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)Z$")
    local months = year * 12 + month - 3 -- from March, so that the leap day comes last
    year, month = math.floor(months / 12), months % 12
    local leap_days = math.floor(year / 4) - math.floor(year / 100) + math.floor(year / 400)
    local days = year * 365 + leap_days + math.floor((153 * month + 2) / 5) + day - 719469
    return M.field(1, math.floor(((days * 24 + hour) * 60 + minute) * 60 + second))
end

local function encode_field(value, number, encode, repetition)
    local entries = {}
    if repetition == "map" then
        for index, key in ipairs(lists.sorted_keys(value)) do
            entries[index] = M.field(number, M.field(1, key) .. M.field(2, encode(value[key])))
        end
    else
        for index, item in ipairs(repetition == "list" and value or { value }) do
            entries[index] = M.field(number, encode and encode(item) or item)
        end
    end
    return table.concat(entries)
end

-- A shape maps each name to its number, or to { number, encoder, "list" or "map" }.
local function message(shape)
    local names = lists.sorted_keys(shape)
    return function(object)
        local fields = {}
        for _, name in ipairs(names) do
            local rule = type(shape[name]) == "table" and shape[name] or { shape[name] }
            if object[name] ~= nil then
                fields[#fields + 1] = encode_field(object[name], rule[1], rule[2], rule[3])
            end
        end
        if M.disturb then M.disturb(fields) end
        return table.concat(fields)
    end
end

local function quantity(text)
    return M.field(1, text)
end

local owner = message({ kind = 1, name = 3, uid = 4, apiVersion = 5, controller = 6 })
local metadata = message({
    name = 1,
    namespace = 3,
    uid = 5,
    resourceVersion = 6,
    generation = 7,
    creationTimestamp = { 8, time },
    deletionTimestamp = { 9, time },
    labels = { 11, tostring, "map" },
    annotations = { 12, tostring, "map" },
    ownerReferences = { 13, owner, "list" },
})
local container = message({
    name = 1,
    image = 2,
    resources = { 8, message({ limits = { 1, quantity, "map" } }) },
    restartPolicy = 24,
    restartPolicyRules = {
        25,
        message({
            action = 1,
            exitCodes = { 2, message({ operator = 1, values = { 2, tonumber, "list" } }) },
        }),
        "list",
    },
})
local spec = message({
    containers = { 2, container, "list" },
    restartPolicy = 3,
    activeDeadlineSeconds = 5,
    nodeName = 10,
    initContainers = { 20, container, "list" },
})
local terminated = message({
    exitCode = 1,
    signal = 2,
    reason = 3,
    message = 4,
    startedAt = { 5, time },
    finishedAt = { 6, time },
})
local state = message({
    waiting = { 1, message({ reason = 1, message = 2 }) },
    running = { 2, message({ startedAt = { 1, time } }) },
    terminated = { 3, terminated },
})
local container_status = message({
    name = 1,
    state = { 2, state },
    lastState = { 3, state },
    ready = 4,
    restartCount = 5,
    started = 9,
})
local condition = message({
    type = 1,
    status = 2,
    lastTransitionTime = { 4, time },
    reason = 5,
    message = 6,
    observedGeneration = 7,
})
local status = message({
    phase = 1,
    conditions = { 2, condition, "list" },
    message = 3,
    reason = 4,
    containerStatuses = { 8, container_status, "list" },
    initContainerStatuses = { 10, container_status, "list" },
    observedGeneration = 17,
})
local pod = message({ metadata = { 1, metadata }, spec = { 2, spec }, status = { 3, status } })
local pod_list = message({
    metadata = { 1, message({ resourceVersion = 2, continue = 3, remainingItemCount = 4 }) },
    items = { 2, pod, "list" },
})
local api_status = message({ message = 3, reason = 4, code = 6 })

function M.envelope(kind, content)
    return "k8s\0" .. M.field(1, M.field(1, "v1") .. M.field(2, kind)) .. M.field(2, content)
end

function M.pod(object)
    return M.envelope("Pod", pod(object))
end

function M.pod_list(pods, list_metadata)
    return M.envelope("PodList", pod_list({ items = pods, metadata = list_metadata }))
end

---A watch's frame. For ERROR the object is a Status.
function M.event(change, object)
    local bytes = change == "ERROR" and M.envelope("Status", api_status(object)) or M.pod(object)
    local event = M.field(1, change) .. M.field(2, M.field(1, bytes))
    return string.char(0, 0, math.floor(#event / 256), #event % 256) .. event
end

return M
