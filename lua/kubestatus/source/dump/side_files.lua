---Which files of a folder hold no objects, and the quirks of Troubleshoot's support bundles.
local core = require("kubestatus.core")
local encoding = require("kubestatus.util.encoding")
local format = require("kubestatus.source.dump.format")
local kinds = require("kubestatus.source.kinds")
local pieces = require("kubestatus.source.dump.pieces")

local M = {}

---@param part kubestatus.DumpPart
---@return string? name of its file or folder in a bundle's `cluster-resources`, such as `pvcs`
local function resource_of(part)
    return part.is_in_folder and ("/" .. part.path):match(".*/cluster%-resources/([%w-]+)") or nil
end

---Some collectors save objects without their kind, which then only the path gives.
---@param part kubestatus.DumpPart
---@return string? kind a built-in one
function M.kind_of(part)
    local name = (resource_of(part) or ""):gsub("%-", "")
    if name == "" then return nil end
    local resource = kinds.find(kinds.BUILT_IN, name)
        or kinds.find(kinds.BUILT_IN, (name:gsub("s$", "")))
    return resource and resource.kind
end

---Custom resources are saved in both formats. Redaction leaves the JSON valid, but in YAML a value
---that starts with its asterisks is a broken alias.
---@param part kubestatus.DumpPart
---@return boolean
function M.is_redacted_copy(part)
    local stem = resource_of(part) == "custom-resources" and part.path:match("^(.*)%.yaml$")
    if not stem or core.file_type(stem .. ".json") ~= "file" then return false end
    local file, is_redacted = io.open(part.path, "rb"), false
    if not file then return false end
    for line in file:lines() do
        is_redacted = line:find(" ***HIDDEN***", 1, true) ~= nil
        if is_redacted then break end
    end
    file:close()
    return is_redacted
end

---For text that cannot be parsed.
---@param head string
---@param anywhere? boolean also within a line, where a log may well quote an object
---@return boolean
local function has_object_keys(head, anywhere)
    local text = "\n" .. encoding.without_mark(head)
    for _, key in ipairs({ "apiVersion", "kind", "metadata", "items" }) do
        if text:find("\n[ \t{[-]*[\"']?" .. key .. "[\"']?:") then return true end
    end
    return anywhere == true and (text:find('"apiVersion":') or text:find('"kind":')) ~= nil
end

---A file that may be broken objects is read, and fails.
---@param part kubestatus.DumpPart
---@param head string the start of its text
---@param json kubestatus.Pieces
---@param are_manifests? boolean
---@return kubestatus.Pieces? json nil for a side file
function M.unless_side_file(part, head, json, are_manifests)
    if format.is_protobuf(head) then return json end
    local is_log = part.may_be_log and not (format.streams(head) or has_object_keys(head))
    if is_log then return nil end
    if format.is_packed(head) then return json end
    local start, all, err = pieces.peek(json)
    local contents = core.probe(encoding.without_mark(start))
    local is_side_file
    if are_manifests then
        -- Manifests say what a gate waits for, so skip only a sound file that is plainly something
        -- else. An empty one may be what a failed command left.
        is_side_file = err and err.only_comments
            or not err and contents == "other" and #start < pieces.SIZE
    elseif contents == "untyped" then
        is_side_file = resource_of(part) and not M.kind_of(part)
    elseif contents == "malformed" or (err and contents ~= "objects") then
        is_side_file = not has_object_keys(head, true)
    else
        is_side_file = contents ~= "objects"
    end
    return not is_side_file and all or nil
end

return M
