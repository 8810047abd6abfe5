---The targets that a command line names, in its arguments and with -f.
local failure = require("kubestatus.util.failure")
local form = require("kubestatus.target.form")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

local NO_URL = "-f takes no URL; run: curl -fsSL URL | kubestatus ... -f -"

---@param path string
---@param with_hooks? boolean
---@return kubestatus.Target[]
local function from_manifests(path, with_hooks)
    if path:find("^https?://") then failure.raise("input", NO_URL) end
    local input = require("kubestatus.source.dump.input")
    local parts = input.parts(path, output.passed_over(path))
    return require("kubestatus.target.manifests").read(parts, with_hooks)
end

---@param flags table<string, any>
---@param is_for_wait? boolean
---@return string? message
local function find_misuse(flags, is_for_wait)
    local words, first = flags.targets, flags.targets[1]
    local releases = flags.release or {}
    local selects = flags.selector or flags.field_selector or flags.all
    local starts_with_kind = first and not first:find("/")
    local is_bare_kind = starts_with_kind and #words == 1
    if (flags.selector or flags.field_selector) and not is_bare_kind then
        return "-l and --field-selector go with a kind alone, as in: deployments -l app=web"
    elseif is_bare_kind and is_for_wait and not selects then
        return ("name one, as in %s/NAME, or add -l SELECTOR or --all"):format(first)
    elseif first and not is_bare_kind and flags.all_namespaces and not flags.from then
        return "a name cannot be looked up in all namespaces; give -n"
    elseif starts_with_kind and table.concat(words):find("/") then
        return "write either KIND NAME... or KIND/NAME..., not both"
    elseif releases[1] and flags.all_namespaces then
        return "a release cannot be looked up in all namespaces; give -n"
    elseif not (first or flags.filename[1] or releases[1]) then
        return "name a target, such as job/migrate, or give manifests with -f"
    end
    return nil
end

---@param flags table<string, any>
---@param query kubestatus.Query
---@param is_for_wait? boolean a bare kind then needs --all, and several kinds stay one target
---@return (string|table)[]
return function(flags, query, is_for_wait)
    local misuse, targets = find_misuse(flags, is_for_wait), {}
    if misuse then failure.raise("input", misuse) end
    for _, path in ipairs(flags.filename) do
        tables.extend(targets, from_manifests(path, flags.hooks))
    end
    for _, name in ipairs(flags.release or {}) do
        targets[#targets + 1] = { release = name }
    end
    local words, first = flags.targets, flags.targets[1]
    if not first or first:find("/") then return tables.extend(targets, words) end
    if not words[2] then
        local selection = tables.merged({ kind = first, selector = "" }, query)
        return tables.extend(targets, is_for_wait and { selection } or form.by_kind(selection))
    end
    for kind in first:gmatch("[^,]+") do
        for index = 2, #words do
            targets[#targets + 1] = { kind = kind, name = words[index] }
        end
    end
    return targets
end
