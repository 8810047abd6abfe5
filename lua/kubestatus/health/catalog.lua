---Which script judges which kind, in Argo CD's order of precedence.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Script
---@field name string its key or its file, for messages
---@field source string

---One step of the lookup.
---@class kubestatus.ScriptTier
---@field exact table<string, kubestatus.Script>
---@field wildcards {pattern: string, script: kubestatus.Script}[]

---@alias kubestatus.Catalog kubestatus.ScriptTier[]

local M = {}

---The files of one name in a folder's `Kind` and `group/Kind` folders.
---@param root string
---@param file_name string
---@return table<string, string>? paths by key
---@return string? message
---@return kubestatus.Failure? failure
function M.find_files(root, file_name)
    local found = {}
    local function search(folder, prefix)
        local names, problem = core.list_folder(folder)
        for _, name in ipairs(names or {}) do
            local path = folder:gsub("/*$", "/", 1) .. name
            if name:sub(1, 1) ~= "." and core.file_type(path) == "folder" then
                local file = path .. "/" .. file_name
                if core.file_type(file) == "file" then found[prefix .. name] = file end
                problem = problem or (prefix == "" and search(path, name .. "/")) or nil
            end
        end
        return problem
    end
    local problem = search(root, "")
    if problem then return failure.new("config", "cannot read the health scripts: " .. problem) end
    if next(found) then return found end
    -- A mistaken folder must not leave every verdict to the generic rules.
    return failure.new("config", ("%s holds no GROUP/KIND/%s"):format(root, file_name))
end

---@param glob string with `*`, `?` and `[...]`
---@return string
local function glob_pattern(glob)
    local pattern, position = "^", 1
    while position <= #glob do
        local negation, set, after = glob:match("^%[(!?)([%w.-]+)%]()", position)
        local character = glob:sub(position, position)
        if set then
            pattern = pattern .. (negation == "" and "[" or "[^") .. set .. "]"
        else
            local wildcard = character == "*" and ".*" or character == "?" and "."
            pattern = pattern .. (wildcard or character:gsub("%p", "%%%0"))
        end
        position = after or position + 1
    end
    return pattern .. "$"
end

---@param tier kubestatus.ScriptTier
---@param glob string may also hold `{a,b}`
---@param script kubestatus.Script
local function add_glob(tier, glob, script)
    local before, choices, after = glob:match("^(.-){([^{}]*)}(.*)$")
    if not choices then
        return table.insert(tier.wildcards, { pattern = glob_pattern(glob), script = script })
    end
    for choice in (choices .. ","):gmatch("(.-),") do
        add_glob(tier, before .. choice .. after, script)
    end
end

---@param sources table<string, string>
---@return kubestatus.ScriptTier
local function given_tier(sources)
    local tier, keys = { exact = {}, wildcards = {} }, tables.sorted_keys(sources)
    -- Argo CD picks any glob that matches. The longest is likely to be the most specific.
    table.sort(keys, function(a, b)
        return #a > #b or (#a == #b and a < b)
    end)
    for _, key in ipairs(keys) do
        tier.exact[key] = { name = key, source = sources[key] }
        if key:find("[*?[{]") then add_glob(tier, key, tier.exact[key]) end
    end
    return tier
end

---@param tier kubestatus.ScriptTier
---@param root string
---@return true?, string?, kubestatus.Failure?
local function add_folder(tier, root)
    local paths, message, err = M.find_files(root, "health.lua")
    if not paths then return nil, message, err end
    for _, key in ipairs(tables.sorted_keys(paths)) do
        local source, problem = files.read(paths[key])
        if not source then return failure.new("config", "cannot read " .. problem) end
        local script = { name = paths[key], source = source }
        tier.exact[key] = tier.exact[key] or script
        if key:find("_") then
            local pattern = "^" .. key:gsub("[^%w_]", "%%%0"):gsub("_+", "[^/]*") .. "$"
            table.insert(tier.wildcards, { pattern = pattern, script = script })
        end
    end
    return true
end

---Reads every script now, so that a check needs no file.
---@param sources table<string, string> by key or glob
---@param roots string[]
---@return kubestatus.Catalog?, string?, kubestatus.Failure?
function M.new(sources, roots)
    local from_folders = { exact = {}, wildcards = {} }
    for _, root in ipairs(roots) do
        local added, message, err = add_folder(from_folders, root)
        if not added then return nil, message, err end
    end
    return { given_tier(sources), from_folders }
end

---@param catalog kubestatus.Catalog
---@param key string `group/Kind`, or `Kind` in the core group
---@return kubestatus.Script?
function M.find(catalog, key)
    for _, tier in ipairs(catalog) do
        if tier.exact[key] then return tier.exact[key] end
        for _, wildcard in ipairs(tier.wildcards) do
            if key:find(wildcard.pattern) then return wildcard.script end
        end
    end
end

return M
