---Tells what a file or text is, and turns the forms that people save into JSON.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")

---@class kubestatus.Failure
---@field only_comments? true the input is YAML, but no document of it holds anything

local M = {}

local HOW_TO_DUMP = "save objects with kubectl get KIND -o json (or -o yaml)"
local KUBECTL_ERROR = "an error from kubectl; mend that, then " .. HOW_TO_DUMP
local KUBECTL_STDERR = "kubectl's standard error; save its output again without 2>&1"
local TELLING_SIZE = 1024

-- The first pattern that matches the start of the bytes says what they are instead of a dump.
local IMPOSTORS = {
    { "^\31\139", "gzip-compressed data; unpack it first, as with gunzip" },
    { "^PK\3\4", "a zip archive; unpack it first, as with unzip" },
    { "^\40\181\47\253", "zstd-compressed data; unpack it first, as with unzstd" },
    { "^\2537zXZ", "xz-compressed data; unpack it first, as with unxz" },
    { "^BZh%d1AY", "bzip2-compressed data; unpack it first, as with bunzip2" },
    { "^" .. ("."):rep(257) .. "ustar[%z ]", "a tar archive; unpack it first, as with tar xf" },
    { "^%s*<[!?%a]", "an HTML or XML page, perhaps an error from a proxy; " .. HOW_TO_DUMP },
    { "^%s*```", "Markdown; remove the lines of backticks" },
    { "^%s*NAME%u*  ", "kubectl's table output; " .. HOW_TO_DUMP },
    { "^%s*LAST SEEN  ", "kubectl's table output; " .. HOW_TO_DUMP },
    { "^%s*Name:   ", "the output of kubectl describe; " .. HOW_TO_DUMP },
    { "^%s*No resources found", "kubectl's notice that it found nothing; " .. HOW_TO_DUMP },
    { "^%s*Error from server", KUBECTL_ERROR },
    { "^%s*error: ", KUBECTL_ERROR },
    { "^%s*The connection to the server", KUBECTL_ERROR },
    { "^%s*Unable to connect to the server", KUBECTL_ERROR },
    { "^%s*Warning: ", KUBECTL_STDERR },
    { "^[IWE]%d%d%d%d %d%d:", KUBECTL_STDERR },
    { "^%s*NAME: ", "Helm's release notes; helm get manifest RELEASE prints its manifests" },
    { "^[^%z]*%z", "binary data; " .. HOW_TO_DUMP },
}

local BYTE_ORDER_MARK = "\239\187\191"

---@param head string
---@return boolean
function M.is_protobuf(head)
    return head:sub(1, 4) == "k8s\0"
end

---@param bytes string
---@return string
function M.without_mark(bytes)
    return bytes:sub(1, #BYTE_ORDER_MARK) == BYTE_ORDER_MARK and bytes:sub(#BYTE_ORDER_MARK + 1)
        or bytes
end

---Whether bytes that start like this can go to a reader as they are.
---@param head string
---@return boolean
function M.streams(head)
    if M.is_protobuf(head) then return true end
    local start = head:sub(1, 3) == BYTE_ORDER_MARK and 4 or 1
    -- A brace or bracket also opens YAML's flow style, but there a bare word follows.
    local after = head:match("^%s*[%[{][%s%[{]*()", start)
    return after ~= nil and (not head:find("^[%a#'%z]", after) or head:find("^null", after) ~= nil)
end

---@param bytes string
---@return boolean? is_big_endian nil unless the bytes are UTF-16
---@return integer? mark_size
local function utf16_order(bytes)
    local mark = bytes:sub(1, 2)
    if mark == "\255\254" or mark == "\254\255" then return mark == "\254\255", 2 end
    if bytes:find("^[\t-~]%z[\t-~]%z") then return false, 0 end
    if bytes:find("^%z[\t-~]%z[\t-~]") then return true, 0 end
    return nil
end

---Decodes UTF-16, which PowerShell writes, and drops a byte order mark.
---@param bytes string
---@return string? text
---@return string? message
---@return kubestatus.Failure? failure
function M.to_utf8(bytes)
    local is_big_endian, mark_size = utf16_order(bytes)
    if is_big_endian ~= nil then return core.from_utf16(bytes:sub(mark_size + 1), is_big_endian) end
    return M.without_mark(bytes)
end

---@param message string of a failure from here
---@param advice string for input that was not meant as a dump, in place of how to save one
---@return string
function M.with_advice(message, advice)
    if message:sub(-#HOW_TO_DUMP) ~= HOW_TO_DUMP then return message end
    return message:sub(1, -#HOW_TO_DUMP - 1) .. advice
end

---@param what string
---@return nil, string, kubestatus.Failure
local function refuse(what)
    return failure.new("input", "this looks like " .. what)
end

---Refuses what its first bytes show to be no dump, so that the rest need not be read.
---@param bytes string that do not stream
---@return true?, string?, kubestatus.Failure?
function M.check_start(bytes)
    local head = bytes:sub(1, TELLING_SIZE)
    if utf16_order(head) ~= nil then return true end
    for _, impostor in ipairs(IMPOSTORS) do
        if head:find(impostor[1]) then return refuse(impostor[2]) end
    end
    return true
end

---@param text string
---@return string? lines of JSON
---@return string? message
---@return kubestatus.Failure? failure
local function from_yaml(text)
    local lines, message, why = core.yaml_to_json(text)
    if not lines then return nil, message, why end
    if lines == "" then
        local details = { only_comments = text:find("%S") and true }
        return failure.new("input", "the input is empty; " .. HOW_TO_DUMP, details)
    end
    if not lines:find("^[%[{]") then return refuse("plain text; " .. HOW_TO_DUMP) end
    if not lines:find("\n[^%[{]") then return lines end
    return failure.new("input", "one of the YAML documents is plain text, and not an object")
end

---@param bytes string JSON, protobuf or YAML, in UTF-8 or UTF-16
---@return string? readable JSON or protobuf
---@return string? message
---@return kubestatus.Failure? failure
function M.readable(bytes)
    if M.streams(bytes) then return bytes end
    local text, message, why = M.to_utf8(bytes)
    if not text then return nil, message, why end
    if M.streams(text) then return text end
    if ("k8s"):sub(1, #text) == text and text ~= "" then return text end
    message, why = select(2, M.check_start(text))
    if why then return nil, message, why end
    return from_yaml(text)
end

return M
