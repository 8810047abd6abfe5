---The targets in what was applied: manifests in YAML or JSON.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local input = require("kubestatus.source.dump.input")
local json = require("kubestatus.util.json")

local M = {}

local ADVICE = "check the command that was to write the manifests"

---@param parts kubestatus.DumpParts
---@param with_hooks? boolean
---@return kubestatus.Target[]
function M.read(parts, with_hooks)
    local targets, seen = {}, {}
    local sink = Source.visitor({ yields = "records", text = true }, function(record)
        if not record.text then failure.raise("input", "manifests must be YAML or JSON") end
        -- Helm deletes its hooks once they have run, so a wait would never find them.
        local target = core.target_of_manifest(Source.object(record), not with_hooks)
        if not target then return end
        -- Several files of a folder may hold the same manifest.
        local key = parts.folder and json.encode(target) or target
        if not seen[key] then table.insert(targets, target) end
        seen[key] = true
    end)
    input.read(parts, sink, { are_manifests = true, advice = ADVICE })
    return targets
end

---@param text string
---@param options? {hooks: boolean?} Helm's hooks are left out unless asked for
---@return kubestatus.Target[]
function M.targets(text, options)
    check.argument("manifests", "the text", text, check.string)
    local with_hooks = check.options("manifests", options, { hooks = check.boolean }).hooks
    local targets, err =
        failure.try(M.read, { { name = "the manifests", text = text } }, with_hooks)
    if err and not err.only_comments then error(err) end
    -- A chart may render nothing but comments. That is no targets, which a wait then refuses.
    return targets or {}
end

return M
