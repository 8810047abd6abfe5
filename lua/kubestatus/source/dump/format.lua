---Tells what a file or text is, and turns the forms that people save into JSON.
local core = require("kubestatus.core")
local encoding = require("kubestatus.util.encoding")
local failure = require("kubestatus.util.failure")
local logs = require("kubestatus.source.dump.logs")
local pieces = require("kubestatus.source.dump.pieces")
local transcript = require("kubestatus.source.dump.transcript")

---@class kubestatus.Failure
---@field only_comments? true the input is YAML, but no document of it holds anything

local M = {}

local HOW_TO_DUMP = "save objects with kubectl get KIND -o json (or -o yaml)"
local KUBECTL_ERROR = "an error from kubectl; fix that, then " .. HOW_TO_DUMP
local KUBECTL_STDERR = "kubectl's standard error; save its output again without 2>&1"
local PASTED_COMMAND = "a paste that starts with a shell prompt; keep only what kubectl printed"
local SNIFFED_SIZE = 1024

local GZIP = "^\31\139"

-- The first pattern that matches the start of the bytes says what they are instead of a dump.
local ARCHIVES = {
    { GZIP, "gzip-compressed data; unpack it first, as with gunzip" },
    { "^PK\3\4", "a zip archive; unpack it first, as with unzip" },
    { "^%(\181\47\253", "zstd-compressed data; unpack it first, as with unzstd" },
    { "^\2537zXZ", "xz-compressed data; unpack it first, as with unxz" },
    { "^BZh%d1AY", "bzip2-compressed data; unpack it first, as with bunzip2" },
    { "^" .. ("."):rep(257) .. "ustar[%z ]", "a tar archive; unpack it first, as with tar xf" },
}
local OTHER_FORMATS = {
    { "^%s*<[!?%a]", "an HTML or XML page, perhaps an error from a proxy; " .. HOW_TO_DUMP },
    { "^%s*/[/*]", "JSON with a comment; remove it" },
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
    { '^%s*[^%s#"][^\n"]-kubectl [^\n]*%-o ?[jy][sa][om][nl]', PASTED_COMMAND },
    { "^[^%z]*%z", "binary data; " .. HOW_TO_DUMP },
}

---@param head string
---@return boolean
function M.is_protobuf(head)
    return head:sub(1, 4) == "k8s\0"
end

---Whether bytes that start like this can go to a reader as they are.
---@param head string
---@return boolean
function M.streams(head)
    if M.is_protobuf(head) then return true end
    local start = encoding.without_mark(head:sub(1, 3)) == "" and 4 or 1
    -- A brace or bracket also opens YAML's flow style, but there a bare word follows.
    local after = head:match("^%s*[%[{][%s%[{]*()", start)
    return after ~= nil and (not head:find("^[%a#'%z]", after) or head:find("^null", after) ~= nil)
end

---Calls a function on input that was not meant as a dump.
---@generic T
---@param advice string for its failure, in place of how to save one
---@param work fun(...): T
---@return T
function M.advising(advice, work, ...)
    local result, err = failure.try(work, ...)
    if not err then return result end
    local start, ending = err.message:sub(1, -#HOW_TO_DUMP - 1), err.message:sub(-#HOW_TO_DUMP)
    if ending == HOW_TO_DUMP then err.message = start .. advice end
    error(err)
end

---@param what string
local function refuse(what)
    failure.raise("input", "this looks like " .. what)
end

---@param head string
---@param forms string[][]
---@return string? what it is, and what to do
local function recognise(head, forms)
    local start = encoding.without_mark(head:sub(1, SNIFFED_SIZE))
    for _, form in ipairs(forms) do
        if start:find(form[1]) then return form[2] end
    end
end

---Whether it is an archive or compressed, and so may hold anything.
---@param head string
---@return boolean
function M.is_packed(head)
    return recognise(head, ARCHIVES) ~= nil
end

---Undoes what saving did to a dump: gzip, UTF-16, and a terminal's lines around it.
---@param bytes kubestatus.Pieces
---@return string head
---@return kubestatus.Pieces text or protobuf
function M.text_of(bytes)
    local head, all, err = pieces.peek(bytes)
    if head:find(GZIP) then
        head, all, err = pieces.peek(pieces.inflated(all))
    end
    local decoder = encoding.utf16_decoder(head)
    if decoder then
        head, all, err = pieces.peek(pieces.filtered(all, decoder))
    end
    if not M.is_protobuf(head) and transcript.is_transcript(head) then
        head, all, err = pieces.peek(pieces.filtered(all, transcript.filter()))
    end
    if err then error(err) end
    return head, all
end

---@param lines string of JSON
---@param starts_line boolean
---@return boolean
local function has_scalar_line(lines, starts_line)
    local at = starts_line and 0 or lines:find("\n", 1, true)
    while at and at < #lines do
        if not lines:find("^[%[{]", at + 1) then return true end
        at = lines:find("\n", at + 1, true)
    end
    return false
end

---@param head string
---@param yaml kubestatus.Pieces
---@return kubestatus.Pieces
local function from_yaml(head, yaml)
    local converter, is_first, starts_line = core.yaml_converter(), true, true
    return function()
        local lines = converter:read(yaml)
        if is_first and not lines then
            local details = { only_comments = encoding.without_mark(head):find("%S") and true }
            failure.raise("input", "the input is empty; " .. HOW_TO_DUMP, details)
        end
        if not lines then return nil end
        if is_first and not lines:find("^[%[{]") then refuse("plain text; " .. HOW_TO_DUMP) end
        if has_scalar_line(lines, starts_line) then
            failure.raise("input", "one of the YAML documents is plain text, and not an object")
        end
        is_first, starts_line = false, lines:sub(-1) == "\n"
        return lines
    end
end

-- Messages give places in the input as it was saved: by byte in JSON, and by line in YAML.
local function as_spaces(log)
    return (" "):rep(#log)
end

local function as_line_breaks(log)
    return (log:gsub("[^\n]+", ""))
end

---@param head string
---@param text kubestatus.Pieces both from `text_of`
---@param keep? kubestatus.LogKeeper
---@return kubestatus.Pieces json or protobuf
function M.json_of(head, text, keep)
    if head ~= "" and ("k8s\0"):sub(1, #head) == head:sub(1, 4) then return text end
    if M.streams(head) then return pieces.filtered(text, logs.filter(as_spaces, keep)) end
    local other = recognise(head, ARCHIVES) or recognise(head, OTHER_FORMATS)
    if not other then
        return from_yaml(head, pieces.filtered(text, logs.filter(as_line_breaks, keep)))
    end
    return function()
        refuse(other)
    end
end

---Converts a text whole. Gzip is refused, since nothing would bound its size.
---@param bytes string JSON, protobuf or YAML, in UTF-8 or UTF-16
---@return string readable JSON or protobuf
function M.readable(bytes)
    bytes = encoding.without_mark(bytes)
    if M.streams(bytes) then return bytes end
    if bytes:find(GZIP) then refuse(ARCHIVES[1][2]) end
    return encoding.without_mark(pieces.joined(M.json_of(M.text_of(pieces.of_text(bytes)))))
end

return M
