---What must be known of the `cluster-resources` folder in Troubleshoot's support bundles.
local core = require("kubestatus.core")
local kinds = require("kubestatus.source.kinds")

local M = {}

---@param part kubestatus.DumpPart
---@return string? name of its file or folder in `cluster-resources`, such as `pvcs`
function M.resource_of(part)
    return part.is_in_folder and ("/" .. part.path):match(".*/cluster%-resources/([%w-]+)") or nil
end

---Some collectors save objects without their kind, which then only the path gives.
---@param part kubestatus.DumpPart
---@return string? kind a built-in one
function M.kind_of(part)
    local name = (M.resource_of(part) or ""):gsub("%-", "")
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
    local stem = M.resource_of(part) == "custom-resources" and part.path:match("^(.*)%.yaml$")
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

return M
