---Merges kubeconfigs as kubectl does, and picks a context.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local kubeconfig_file = require("kubestatus.config.kubeconfig_file")
local tables = require("kubestatus.util.tables")

---@class kubestatus.MergedKubeconfig
---@field cluster table<string, table>
---@field user table<string, table>
---@field context table<string, table>
---@field current? string

local M = {}

local PATH_KEYS = { "certificate-authority", "client-certificate", "client-key", "tokenFile" }

---@param entry table a cluster or a user
---@param origin string the file that defines it
local function resolve_paths(entry, origin)
    for _, key in ipairs(PATH_KEYS) do
        if type(entry[key]) == "string" then entry[key] = files.beside(entry[key], origin) end
    end
    local command = tables.dig(entry, "exec", "command")
    if type(command) == "string" and command:find("/") then
        entry.exec.command = files.beside(command, origin)
    end
end

---The first file to define a name supplies that entry whole.
---@param merged kubestatus.MergedKubeconfig
---@param path string
---@return true?, string?, kubestatus.Failure?
local function merge_file(merged, path)
    local text, problem = files.read(path)
    if not text then return failure.new("config", "cannot read the kubeconfig " .. problem) end
    local config, message, err = kubeconfig_file.parse(path, text)
    if not config then return nil, message, err end
    merged.current = merged.current or config["current-context"]
    for _, section in ipairs({ "cluster", "user", "context" }) do
        local seen = {}
        for _, named in ipairs(config[section .. "s"] or {}) do
            local name, entry = named.name or "", named[section] or {}
            if seen[name] then
                message = 'cannot use the kubeconfig %s: it defines the %s "%s" twice'
                return failure.new("config", message:format(path, section, name))
            end
            seen[name] = true
            resolve_paths(entry, path)
            merged[section][name] = merged[section][name] or entry
        end
    end
    return true
end

---@param merged kubestatus.MergedKubeconfig
---@param section "cluster"|"context"|"user"
---@param name string
---@return table?, string?, kubestatus.Failure?
local function entry_named(merged, section, name)
    if merged[section][name] then return merged[section][name] end
    local advice =
        require("kubestatus.util.suggest").nearest(name, tables.sorted_keys(merged[section]))
    if advice == "" then advice = ("; kubectl config get-%ss lists them"):format(section) end
    return failure.new("config", ('the kubeconfig has no %s "%s"%s'):format(section, name, advice))
end

---@param paths string[]
---@param chosen {context: string?, cluster: string?, user: string?} names of entries
---@param must_exist boolean
---@return kubestatus.Profile? profile with no cluster when none is chosen
---@return string? message
---@return kubestatus.Failure? failure
function M.profile(paths, chosen, must_exist)
    local merged = { cluster = {}, user = {}, context = {} }
    for _, path in ipairs(paths) do
        if must_exist or core.file_type(path) then
            local was_merged, message, err = merge_file(merged, path)
            if not was_merged then return nil, message, err end
        end
    end
    local function entry(section, name)
        if not name then return nil end
        return entry_named(merged, section, name)
    end
    local context, message, err = entry("context", chosen.context or merged.current)
    local cluster, user
    context = context or {}
    if not err then
        cluster, message, err = entry("cluster", chosen.cluster or context.cluster)
    end
    if not err then
        user, message, err = entry("user", chosen.user)
    end
    if err then return nil, message, err end
    user = user or merged.user[context.user] or {}
    return { cluster = cluster, user = user, namespace = context.namespace }
end

return M
