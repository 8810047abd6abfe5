---The targets in what was applied: manifests in YAML or JSON.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local input = require("kubestatus.source.dump.input")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

local M = {}

local ADVICE = "check the command that was to write the manifests"

---@param parts kubestatus.DumpParts
---@param with_hooks? boolean
---@param convert? fun(manifest: table): kubestatus.Target
---@return kubestatus.Target[]
function M.read(parts, with_hooks, convert)
    local targets, seen = {}, {}
    local sink = Source.visitor({ yields = "records", text = true }, function(record)
        if not record.text then failure.raise("input", "manifests must be YAML or JSON") end
        local manifest = Source.object(record)
        -- Helm deletes its hooks once they have run, so a wait would never find them.
        local is_hook = tables.dig(manifest, "metadata", "annotations", "helm.sh/hook")
        if is_hook and not with_hooks then return end
        local target = (convert or form.of_manifest)(manifest)
        -- Several files of a folder may hold the same manifest.
        local key = parts.folder and json.encode(target) or target
        if not seen[key] then table.insert(targets, target) end
        seen[key] = true
    end)
    input.read(parts, sink, { are_manifests = true, advice = ADVICE })
    return targets
end

---@param text string
---@param with_hooks? boolean
---@param convert? fun(manifest: table): kubestatus.Target
---@return kubestatus.Target[]
function M.targets_of(text, with_hooks, convert)
    local parts = { { name = "the manifests", text = text } }
    local targets, err = failure.try(M.read, parts, with_hooks, convert)
    if err and not err.only_comments then error(err) end
    -- A chart may render nothing but comments. That is no targets, which a wait then refuses.
    return targets or {}
end

---@param text string
---@param options? {hooks: boolean?} Helm's hooks are left out unless asked for
---@return kubestatus.Target[]
function M.targets(text, options)
    check.argument("manifests", "the text", text, check.string)
    return M.targets_of(text, check.options("manifests", options, { hooks = check.boolean }).hooks)
end

return M
