---Which files of a folder hold no objects. One that may be broken objects is read, and fails.
local core = require("kubestatus.core")
local encoding = require("kubestatus.util.encoding")
local format = require("kubestatus.source.dump.format")
local pieces = require("kubestatus.source.dump.pieces")
local troubleshoot = require("kubestatus.source.dump.troubleshoot")

local M = {}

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

---@param part kubestatus.DumpPart
---@param head string the start of its text
---@param json kubestatus.Pieces
---@param are_manifests? boolean
---@return kubestatus.Pieces? json nil for a side file
function M.unless_side_file(part, head, json, are_manifests)
    if format.is_protobuf(head) then return json end
    if part.may_be_log and not format.streams(head) and not has_object_keys(head) then
        return nil
    end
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
        is_side_file = troubleshoot.resource_of(part) and not troubleshoot.kind_of(part)
    elseif contents == "malformed" or (err and contents ~= "objects") then
        is_side_file = not has_object_keys(head, true)
    else
        is_side_file = contents ~= "objects"
    end
    return not is_side_file and all or nil
end

return M
