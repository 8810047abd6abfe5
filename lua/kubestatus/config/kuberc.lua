---Which credential plugins may run, by the policy in kubectl's file of preferences.
local core = require("kubestatus.core")
local files = require("kubestatus.util.files")
local json = require("kubestatus.json")
local kubeconfig_file = require("kubestatus.config.kubeconfig_file")
local programs = require("kubestatus.config.programs")

---@class kubestatus.PluginPolicy
---@field path? string of the file
---@field allowed? string[] commands; nil when any may run
---@field problem? string with the file, which lets none run

local M = {}

local POLICY, ALLOWLIST = "credentialPluginPolicy", "credentialPluginAllowlist"
local API_VERSION = "kubectl.config.k8s.io/v1beta1"

---@return string? path
---@return boolean? is_named by the user, so that it has to be usable
local function locate()
    local named, home = os.getenv("KUBERC") or "", os.getenv("HOME") or ""
    if named == "off" or (os.getenv("KUBECTL_KUBERC") or ""):lower() == "false" then return nil end
    if named ~= "" then return named, true end
    local usual = home .. "/.kube/kuberc"
    return home ~= "" and core.file_type(usual) and usual or nil, false
end

---A file may hold a document for each version of kubectl.
---@param text string
---@param is_named? boolean
---@return table? preference the first that has a policy or an allowlist
---@return string? problem
local function find_preference(text, is_named)
    for part in (text .. "\n---"):gmatch("(.-)\n%-%-%-") do
        local document, problem = kubeconfig_file.decode(part)
        if type(document) ~= "table" then document = {} end
        if document[POLICY] ~= nil or document[ALLOWLIST] ~= nil then
            if document.kind == "Preference" and document.apiVersion == API_VERSION then
                return document
            end
            return nil, "a policy needs the kind Preference and the apiVersion " .. API_VERSION
        end
        -- kubectl would warn and run any plugin. A library cannot warn.
        if problem and (is_named or part:find("credentialPlugin", 1, true)) then
            return nil, problem
        end
    end
    return {}
end

---@param entries any
---@return string[]? commands
---@return string? problem
local function read_allowlist(entries)
    if type(entries) ~= "table" or not json.is_array(entries) or entries[1] == nil then
        return nil, "the policy Allowlist needs a list of commands in " .. ALLOWLIST
    end
    local commands = {}
    for index, entry in ipairs(entries) do
        local fields = type(entry) == "table" and entry or {}
        -- kubectl 1.35 calls it `name`.
        local name = fields.name ~= "" and fields.name or nil
        local command = fields.command ~= "" and fields.command or name
        local place = ("%s[%d]"):format(ALLOWLIST, index - 1)
        if type(command) ~= "string" or (name or command) ~= command then
            return nil, place .. " needs one command"
        elseif programs.normalize(command) ~= command then
            return nil, place .. " must be a path in its shortest form"
        end
        commands[index] = command
    end
    return commands
end

---@param path string
---@param is_named? boolean
---@return string[]? allowed nil with no problem when any may run
---@return string? problem
local function read_policy(path, is_named)
    local text = files.read(path)
    if not text then return nil, "it cannot be read" end
    local preference, problem = find_preference(text, is_named)
    if not preference then return nil, problem end
    local policy = preference[POLICY]
    if policy == "Allowlist" then return read_allowlist(preference[ALLOWLIST]) end
    if preference[ALLOWLIST] ~= nil then return nil, ALLOWLIST .. " needs the policy Allowlist" end
    if policy == "DenyAll" then return {} end
    if policy == nil or policy == "" or policy == "AllowAll" then return nil end
    return nil, POLICY .. " must be AllowAll, DenyAll or Allowlist"
end

---@return kubestatus.PluginPolicy
function M.load()
    local path, is_named = locate()
    if not path then return {} end
    local allowed, problem = read_policy(path, is_named)
    return { path = path, allowed = allowed, problem = problem }
end

---Under an allowlist, what runs is the very path that was checked.
---@param policy kubestatus.PluginPolicy
---@param command string
---@return string? program
---@return string? problem
function M.permit(policy, command)
    local path, allowed, problem = policy.path, policy.allowed, policy.problem
    if problem then return nil, ("may not run until %s is fixed: %s"):format(path, problem) end
    if not allowed then return command end
    local program = programs.find(command)
    for _, entry in ipairs(allowed) do
        if entry == command or (program and programs.find(entry) == program) then
            return program or command
        end
    end
    local reason = allowed[1] and "it is not in " .. ALLOWLIST or POLICY .. " is DenyAll"
    return nil, ("is not allowed by %s: %s"):format(path, reason)
end

return M
