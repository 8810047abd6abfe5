---The targets in what was applied: manifests in YAML or JSON.
local check = require("kubestatus.util.check")
local dump = require("kubestatus.source.dump")
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.json")
local tables = require("kubestatus.util.tables")

local M = {}

local ADVICE = "check the command that was to write the manifests"

---@param targets kubestatus.Target[]
---@return kubestatus.Target[] without those that repeat an earlier one in every field
local function distinct(targets)
    local kept, seen = {}, {}
    for _, target in ipairs(targets) do
        local key = assert(json.encode(target))
        kept[#kept + 1], seen[key] = not seen[key] and target or nil, true
    end
    return kept
end

---@param parts kubestatus.DumpParts
---@param with_hooks? boolean
---@return kubestatus.Target[]?, string?, kubestatus.Failure?
function M.read(parts, with_hooks)
    local targets = {}
    local function take(records)
        for _, record in ipairs(records) do
            if not record.text then
                return failure.new("input", "manifests must be YAML or JSON")
            end
            local manifest, message, err = json.decode(record.text)
            if not manifest then return nil, message, err end
            -- Helm deletes its hooks once they have run, so a wait would never find them.
            local is_hook = tables.dig(manifest, "metadata", "annotations", "helm.sh/hook")
            if with_hooks or not is_hook then
                manifest.kind, manifest.apiVersion = record.kind, record.api_version
                targets[#targets + 1], message, err = form.of_manifest(manifest)
                if err then return nil, message, err end
            end
        end
        return true
    end
    local completed, message, err = dump.read(
        parts,
        { yields = "records", text = true, take = take },
        { are_manifests = true }
    )
    if not completed then return nil, message and format.with_advice(message, ADVICE), err end
    return parts.folder and distinct(targets) or targets
end

---@param text string
---@param options? {hooks: boolean?} Helm's hooks are left out unless asked for
---@return kubestatus.Target[]?, string?, kubestatus.Failure?
function M.targets(text, options)
    check.argument("manifests", "the text", text, check.string)
    local given = check.options("manifests", options, { hooks = check.boolean })
    local targets, message, err = M.read({ { name = "the manifests", text = text } }, given.hooks)
    -- A chart may render nothing but comments. That is no targets, which a wait then refuses.
    if err and err.only_comments then return {} end
    return targets, message, err
end

return M
