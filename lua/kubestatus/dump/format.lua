---Tells what a file or text is, and turns the forms that people save into JSON.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")

local M = {}

local HOW_TO_DUMP = "save objects with kubectl get KIND -o json (or -o yaml)"

-- The first pattern that matches the start of the bytes says what they are instead of a dump.
local IMPOSTORS = {
    { "^\31\139", "gzip-compressed data; unpack it first, as with gunzip" },
    { "^PK\3\4", "a zip archive; unpack it first, as with unzip" },
    { "^\40\181\47\253", "zstd-compressed data; unpack it first, as with unzstd" },
    { "^\2537zXZ", "xz-compressed data; unpack it first, as with unxz" },
    { "^BZh%d1AY", "bzip2-compressed data; unpack it first, as with bunzip2" },
    { "^%s*<[!?%a]", "an HTML or XML page, perhaps an error from a proxy; " .. HOW_TO_DUMP },
    { "^%s*NAME%u*  ", "kubectl's table output; " .. HOW_TO_DUMP },
    { "^%s*LAST SEEN  ", "kubectl's table output; " .. HOW_TO_DUMP },
    { "^%s*Name:   ", "the output of kubectl describe; " .. HOW_TO_DUMP },
    { "^%s*No resources found", "kubectl's notice that it found nothing; " .. HOW_TO_DUMP },
    { "^%s*Error from server", "an error from kubectl; mend that, then " .. HOW_TO_DUMP },
    { "^%s*error: ", "an error from kubectl; mend that, then " .. HOW_TO_DUMP },
    {
        "^%s*The connection to the server",
        "an error from kubectl; mend that, then " .. HOW_TO_DUMP,
    },
}

local BYTE_ORDER_MARK = "\239\187\191"

---Whether bytes that start like this can go to a reader as they are.
---@param head string
---@return boolean
function M.streams(head)
    if head:sub(1, 4) == "k8s\0" then return true end
    local start = head:sub(1, 3) == BYTE_ORDER_MARK and 4 or 1
    -- A brace or bracket also opens YAML's flow style, but there a bare word follows.
    local after = head:match("^%s*[%[{][%s%[{]*()", start)
    return after ~= nil and (not head:find("^[%a#'%z]", after) or head:find("^null", after) ~= nil)
end

---Decodes UTF-16, which PowerShell writes, and drops a byte order mark.
---@param bytes string
---@return string? text
---@return string? message
---@return kubestatus.Failure? failure
function M.to_utf8(bytes)
    local mark = bytes:sub(1, 2)
    if mark == "\255\254" or mark == "\254\255" then
        return core.from_utf16(bytes:sub(3), mark == "\254\255")
    end
    if bytes:find("^[^%z]%z[^%z]%z") or bytes:find("^%z[^%z]%z[^%z]") then
        return core.from_utf16(bytes, bytes:byte(1) == 0)
    end
    return bytes:sub(1, 3) == BYTE_ORDER_MARK and bytes:sub(4) or bytes
end

---@param what string
---@return nil, string, kubestatus.Failure
local function refuse(what)
    return failure.new("input", "this looks like " .. what)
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
    for _, impostor in ipairs(IMPOSTORS) do
        if text:find(impostor[1]) then return refuse(impostor[2]) end
    end
    if text:sub(1, 1024):find("%z") then return refuse("binary data; " .. HOW_TO_DUMP) end
    if ("k8s"):sub(1, #text) == text and text ~= "" then return text end

    local lines
    lines, message, why = core.yaml_to_json(text)
    if not lines then return nil, message, why end
    if lines == "" then return failure.new("input", "the input is empty; " .. HOW_TO_DUMP) end
    if ("\n" .. lines):find("\n[^%[{]") then return refuse("plain text; " .. HOW_TO_DUMP) end
    return lines
end

return M
