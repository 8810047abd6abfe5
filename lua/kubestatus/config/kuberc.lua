---Which credential plugins may run, by the policy in kubectl's file of preferences.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local kubeconfig = require("kubestatus.config.kubeconfig")
local refuse = require("kubestatus.config.refuse")

---@class kubestatus.PluginPolicy
---@field path? string of the file
---@field allowed? string[] commands; nil when any may run
---@field err? kubestatus.Failure in the file, which lets none run

local M = {}

local POLICY, ALLOWLIST = "credentialPluginPolicy", "credentialPluginAllowlist"
local API_VERSION = "kubectl.config.k8s.io/v1beta1"

---@param path string
---@return string the same with no `.`, no doubled or final slash, and no `..` that can be undone
local function normalize(path)
    local root, steps = path:match("^/?"), {}
    for step in path:gmatch("[^/]+") do
        if step == ".." and steps[1] and steps[#steps] ~= ".." then
            steps[#steps] = nil
        elseif step ~= "." and not (step == ".." and root == "/") then
            steps[#steps + 1] = step
        end
    end
    return (root ~= "" or steps[1]) and root .. table.concat(steps, "/") or "."
end

---@param path string
---@return string?
local function executable_at(path)
    local absolute = core.executable(normalize(path))
    return absolute and normalize(absolute)
end

---As kubectl does it: by the text of paths, following no link.
---@param command string a path, or a name to look for in the absolute folders of PATH
---@return string? path absolute
local function find_program(command)
    if command:find("/", 1, true) then return executable_at(command) end
    for folder in (os.getenv("PATH") or ""):gmatch("[^:]+") do
        local path = folder:find("^/") and executable_at(folder .. "/" .. command)
        if path then return path end
    end
end

---A file may hold a document for each version of kubectl.
---@param text string
---@param is_named boolean by the user, so that it has to be usable
---@return table preference the first that has a policy or an allowlist
local function find_preference(text, is_named)
    for part in (text .. "\n---"):gmatch("(.-)\n%-%-%-") do
        local document, err = failure.try(kubeconfig.decode, part)
        -- kubectl would warn and run any plugin. A library cannot warn.
        if err and (is_named or part:find("credentialPlugin", 1, true)) then error(err) end
        if type(document) ~= "table" then document = {} end
        if document[POLICY] ~= nil or document[ALLOWLIST] ~= nil then
            if document.kind ~= "Preference" or document.apiVersion ~= API_VERSION then
                refuse("a policy needs the kind Preference and the apiVersion %s", API_VERSION)
            end
            return document
        end
    end
    return {}
end

---@param entries any
---@return string[] commands
local function read_allowlist(entries)
    if type(entries) ~= "table" or entries[1] == nil then
        refuse("the policy Allowlist needs a list of commands in %s", ALLOWLIST)
    end
    local commands = {}
    for index, entry in ipairs(entries) do
        local fields = type(entry) == "table" and entry or {}
        -- kubectl 1.35 calls it `name`.
        local name = fields.name ~= "" and fields.name or nil
        local command = fields.command ~= "" and fields.command or name
        if type(command) ~= "string" or (name or command) ~= command then
            refuse("%s[%d] needs one command", ALLOWLIST, index - 1)
        elseif normalize(command) ~= command then
            refuse("%s[%d] must be a path in its shortest form", ALLOWLIST, index - 1)
        end
        commands[index] = command
    end
    return commands
end

---@param path string
---@param is_named boolean
---@return string[]? allowed nil when any may run
local function read_policy(path, is_named)
    local preference = find_preference(files.read(path) or refuse("it cannot be read"), is_named)
    local policy = preference[POLICY]
    if policy == "Allowlist" then return read_allowlist(preference[ALLOWLIST]) end
    if preference[ALLOWLIST] ~= nil then refuse("%s needs the policy Allowlist", ALLOWLIST) end
    if policy == "DenyAll" then return {} end
    if policy == nil or policy == "" or policy == "AllowAll" then return nil end
    return refuse("%s must be AllowAll, DenyAll or Allowlist", POLICY)
end

---@return kubestatus.PluginPolicy
function M.load()
    local named, home = files.variable("KUBERC"), files.variable("HOME")
    if named == "off" or (os.getenv("KUBECTL_KUBERC") or ""):lower() == "false" then return {} end
    local path = named or home and home .. "/.kube/kuberc"
    if not (path and (named or core.file_type(path))) then return {} end
    local allowed, err = failure.try(read_policy, path, named ~= nil)
    return { path = path, allowed = allowed, err = err }
end

---Under an allowlist, what runs is the very path that was checked.
---@param policy kubestatus.PluginPolicy
---@param command string
---@return string? program
---@return string? refusal
function M.permit(policy, command)
    local path, allowed, err = policy.path, policy.allowed, policy.err
    if err then return nil, ("may not run until %s is fixed: %s"):format(path, err.message) end
    if not allowed then return command end
    local program = find_program(command)
    for _, entry in ipairs(allowed) do
        if entry == command or (program and find_program(entry) == program) then
            return program or command
        end
    end
    local reason = allowed[1] and "it is not in " .. ALLOWLIST or POLICY .. " is DenyAll"
    return nil, ("is not allowed by %s: %s"):format(path, reason)
end

return M
