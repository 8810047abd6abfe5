---Reads one kubeconfig and checks its types. Messages name keys and never quote values.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")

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
local CONFIG = {
    kind = "string",
    apiVersion = "string",
    ["current-context"] = "string",
    clusters = { { name = "string", cluster = CLUSTER } },
    users = { { name = "string", user = USER } },
    contexts = {
        {
            name = "string",
            context = { cluster = "string", user = "string", namespace = "string" },
        },
    },
}

---Checks a value against its shape. Base64 is decoded, and an empty string becomes absent.
---@param value any
---@param shape string|table
---@param path string
---@return any value
---@return string? problem
local function conform(value, shape, path)
    if shape == "base64" then
        local bytes = type(value) == "string" and core.from_base64(value)
        return bytes, not bytes and path .. " must be base64" or nil
    elseif type(shape) == "string" then
        local advice = shape == "string" and "a string; put it in quotes"
            or "true or false, without quotes"
        return value, type(value) ~= shape and path .. " must be " .. advice or nil
    elseif type(value) ~= "table" or json.is_array(value) ~= (shape[1] ~= nil) then
        return nil, path .. (shape[1] and " must be a list" or " must be a mapping")
    end
    for key, member in pairs(value) do
        local wanted = shape[1] or shape["*"] or shape[key]
        if wanted then
            local step = shape[1] and ("[%d]"):format(key - 1) or (path == "" and "" or ".") .. key
            local conformed, problem = conform(member, wanted, path .. step)
            if problem then return nil, problem end
            if conformed == "" and not shape[1] then conformed = nil end
            value[key] = conformed
        end
    end
    return value
end

---Whatever follows the first document is not read, and so may be broken.
---@param yaml string
---@return string
local function first_document(yaml)
    local content = ("\n" .. yaml):find("\n *[^#%s%%-]")
    local marker = content and yaml:find("\n%-%-%-%s", content)
    return marker and yaml:sub(1, marker) or yaml
end

---Decodes JSON or YAML, as kubectl does for a kubeconfig and for a plugin's reply.
---@param bytes string
---@return any document an empty table when there is none
---@return string? problem
function M.decode(bytes)
    ---@type string?, string?
    local text, problem = bytes, nil
    if bytes:find("[^\t-~]") then
        text, problem = failure.public(require("kubestatus.util.encoding").to_utf8)(bytes)
    end
    if not text then return nil, problem end
    local document = text:find("^%s*{") and json.decode(text)
    if document then return document end
    local lines
    lines, problem = failure.public(core.yaml_to_json)(first_document(text))
    if not lines then return nil, problem end
    if lines == "" then return {} end
    document, problem = json.decode(lines:match("^[^\n]*"))
    return document, problem
end

---@param config any is made to conform in place
---@return string? problem
local function problem_in(config)
    if type(config) ~= "table" or json.is_array(config) then
        return "it is not a mapping with clusters, users and contexts"
    end
    local _, problem = conform(config, CONFIG, "")
    local is_config = (config.kind or "Config") == "Config" and (config.apiVersion or "v1") == "v1"
    return problem or not is_config and "its kind must be Config and its apiVersion v1" or nil
end

---@param path string for messages
---@param text string
---@return table? config
---@return string? message
---@return kubestatus.Failure? failure
function M.parse(path, text)
    local config, problem = M.decode(text)
    problem = problem or problem_in(config)
    if not problem then return config end
    return failure.new("config", ("cannot use the kubeconfig %s: %s"):format(path, problem))
end

return M
