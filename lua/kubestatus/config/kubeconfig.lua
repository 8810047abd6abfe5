---Reads and merges kubeconfigs as kubectl does, and picks a context. Messages never quote values.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local json = require("kubestatus.util.json")
local refuse = require("kubestatus.config.refuse")
local tables = require("kubestatus.util.tables")

local M = {}

-- A string names a type, `{ shape }` is a list of that shape, and `{ ["*"] = shape }` is a map.
local CLUSTER = {
    server = "string",
    ["tls-server-name"] = "string",
    ["insecure-skip-tls-verify"] = "boolean",
    ["certificate-authority"] = "string",
    ["certificate-authority-data"] = "base64",
    ["proxy-url"] = "string",
    ["disable-compression"] = "boolean",
    extensions = { { name = "string" } },
}
local USER = {
    token = "string",
    tokenFile = "string",
    username = "string",
    password = "string",
    ["client-certificate"] = "string",
    ["client-certificate-data"] = "base64",
    ["client-key"] = "string",
    ["client-key-data"] = "base64",
    as = "string",
    ["as-uid"] = "string",
    ["as-groups"] = { "string" },
    ["as-user-extra"] = { ["*"] = { "string" } },
    ["auth-provider"] = { name = "string" },
    exec = {
        apiVersion = "string",
        command = "string",
        args = { "string" },
        env = { { name = "string", value = "string" } },
        installHint = "string",
        interactiveMode = "string",
        provideClusterInfo = "boolean",
    },
}
local CONTEXT = { cluster = "string", user = "string", namespace = "string" }
local CONFIG = {
    kind = "string",
    apiVersion = "string",
    ["current-context"] = "string",
    clusters = { { name = "string", cluster = CLUSTER } },
    users = { { name = "string", user = USER } },
    contexts = { { name = "string", context = CONTEXT } },
}

local PATH_KEYS = { "certificate-authority", "client-certificate", "client-key", "tokenFile" }
local EXPECTED =
    { string = "a string; put it in quotes", boolean = "true or false, without quotes" }

---Checks a value against its shape. Base64 is decoded, and an empty string becomes absent.
---@param value any
---@param shape string|table
---@param path string
---@return any
local function conform(value, shape, path)
    if shape == "base64" then
        return type(value) == "string" and core.from_base64(value)
            or refuse("%s must be base64", path)
    elseif EXPECTED[shape] then
        if type(value) ~= shape then refuse("%s must be %s", path, EXPECTED[shape]) end
        return value
    elseif type(value) ~= "table" or json.is_array(value) ~= (shape[1] ~= nil) then
        refuse("%s must be a %s", path, shape[1] and "list" or "mapping")
    end
    for key, member in pairs(value) do
        local wanted = shape[1] or shape["*"] or shape[key]
        if wanted then
            local step = shape[1] and ("[%d]"):format(key - 1) or (path == "" and "" or ".") .. key
            value[key] = conform(member, wanted, path .. step)
            if value[key] == "" and not shape[1] then value[key] = nil end
        end
    end
    return value
end

---Decodes JSON or YAML, as kubectl does for a kubeconfig and for a plugin's reply.
---@param text string
---@return any document an empty table when there is none
function M.decode(text)
    text = core.to_utf8(text)
    local document = text:find("^%s*{") and failure.try(json.decode, text)
    if document then return document end
    -- Whatever follows the first document is not read, and so may be broken.
    local content = ("\n" .. text):find("\n *[^#%s%%-]")
    local lines = core.yaml_to_json(text:sub(1, content and text:find("\n%-%-%-%s", content)))
    return lines == "" and {} or json.decode(lines:match("^[^\n]*"))
end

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
---@param merged table each section's entries by name, and the `current` context
---@param path string
---@param text string
local function merge(merged, path, text)
    local config = M.decode(text)
    if type(config) ~= "table" or json.is_array(config) then
        refuse("it is not a mapping with clusters, users and contexts")
    end
    conform(config, CONFIG, "")
    if (config.kind or "Config") ~= "Config" or (config.apiVersion or "v1") ~= "v1" then
        refuse("its kind must be Config and its apiVersion v1")
    end
    merged.current = merged.current or config["current-context"]
    for _, section in ipairs({ "cluster", "user", "context" }) do
        local seen = {}
        for _, named in ipairs(config[section .. "s"] or {}) do
            local name, entry = named.name or "", named[section] or {}
            if seen[name] then refuse('it defines the %s "%s" twice', section, name) end
            resolve_paths(entry, path)
            seen[name], merged[section][name] = true, merged[section][name] or entry
        end
    end
end

---@param merged table
---@param section "cluster"|"context"|"user"
---@param name? string
---@return table? entry nil only without a name
local function entry_named(merged, section, name)
    local entries = merged[section]
    if not name or entries[name] then return entries[name] end
    local advice = core.suggest(name, tables.sorted_keys(entries))
    if advice == "" then advice = ("; kubectl config get-%ss lists them"):format(section) end
    return refuse('the kubeconfig has no %s "%s"%s', section, name, advice)
end

---@param paths string[] of which only the option `kubeconfig` has to exist
---@param options kubestatus.ConnectOptions
---@return kubestatus.Profile profile with no cluster when none is chosen
function M.profile(paths, options)
    local merged = { cluster = {}, user = {}, context = {} }
    for _, path in ipairs(paths) do
        if options.kubeconfig or core.file_type(path) then
            local text, read_error = files.read(path)
            if not text then refuse("cannot read the kubeconfig %s", read_error) end
            local _, err = failure.try(merge, merged, path, text)
            if err then refuse("cannot use the kubeconfig %s: %s", path, err.message) end
        end
    end
    local name = options.context or merged.current
    local context = entry_named(merged, "context", name) or {}
    return {
        cluster = entry_named(merged, "cluster", options.cluster or context.cluster),
        user = entry_named(merged, "user", options.user) or merged.user[context.user] or {},
        namespace = context.namespace,
        names = { context = name, cluster = options.cluster or context.cluster },
    }
end

return M
