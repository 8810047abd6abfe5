---Which script judges which kind, in Argo CD's order of precedence.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Script
---@field key string `group/Kind`, or `Kind` in the core group; it may have wildcards
---@field name string its key or its file, for messages
---@field source string

---@alias kubestatus.Catalog table<string, kubestatus.Script|false> by `group/Kind` or `Kind`

local M = {}

---The files of one name in a folder's `Kind` and `group/Kind` folders.
---@param root string
---@param file_name string
---@return table<string, string> paths by key
function M.find_files(root, file_name)
    local found = {}
    local function search(folder, prefix)
        local names, reason = core.list_folder(folder)
        if reason then failure.raise("config", "cannot read the health scripts: " .. reason) end
        for _, name in ipairs(names or {}) do
            local path = folder:gsub("/*$", "/", 1) .. name
            if name:sub(1, 1) ~= "." and core.file_type(path) == "folder" then
                local file = path .. "/" .. file_name
                if core.file_type(file) == "file" then found[prefix .. name] = file end
                if prefix == "" then search(path, name .. "/") end
            end
        end
    end
    search(root, "")
    -- A mistaken folder must not leave every verdict to the generic rules.
    if not next(found) then
        failure.raise("config", root .. " holds no GROUP/KIND/" .. file_name)
    end
    return found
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

---@param glob string may also hold `{a,b}`
---@param key string
---@return boolean
local function matches_glob(glob, key)
    local before, choices, after = glob:match("^(.-){([^{}]*)}(.*)$")
    if not choices then return key:find(glob_pattern(glob)) ~= nil end
    for choice in (choices .. ","):gmatch("(.-),") do
        if matches_glob(before .. choice .. after, key) then return true end
    end
    return false
end

---@param path string in which `_` stands for any text within one folder's name
---@param key string
---@return boolean
local function matches_folder(path, key)
    return key:find("^" .. path:gsub("[^%w_]", "%%%0"):gsub("_+", "[^/]*") .. "$") ~= nil
end

---@param scripts kubestatus.Script[]
---@param key string
---@param matches fun(wildcard: string, key: string): boolean
---@return kubestatus.Script? script the first for exactly this key, or else the first that matches
local function find(scripts, key, matches)
    local found
    for _, script in ipairs(scripts) do
        if script.key == key then return script end
        found = found or matches(script.key, key) and script or nil
    end
    return found
end

---Reads every script now, so that a check needs no file.
---@param sources table<string, string> by key or glob
---@param roots string[]
---@return kubestatus.Catalog
function M.new(sources, roots)
    local given, from_folders = {}, {}
    for key, source in pairs(sources) do
        table.insert(given, { key = key, name = key, source = source })
    end
    -- Argo CD picks any glob that matches. The longest is likely to be the most specific.
    table.sort(given, function(a, b)
        return #a.key > #b.key or (#a.key == #b.key and a.key < b.key)
    end)
    for _, root in ipairs(roots) do
        local paths = M.find_files(root, "health.lua")
        for _, key in ipairs(tables.sorted_keys(paths)) do
            local source, reason = files.read(paths[key])
            if not source then failure.raise("config", "cannot read " .. reason) end
            table.insert(from_folders, { key = key, name = paths[key], source = source })
        end
    end
    return tables.lazy(function(key)
        return find(given, key, matches_glob) or find(from_folders, key, matches_folder) or false
    end)
end

return M
