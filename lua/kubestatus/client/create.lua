---client:create: one object, from a table, JSON or YAML.
local encoding = require("kubestatus.util.encoding")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")
local url = require("kubestatus.source.cluster.url")
local write = require("kubestatus.source.cluster.write")

---The server reads only the first YAML document, even if that is empty.
---@param text string
---@return string
local function from_first_content(text)
    local start = 1
    while true do
        local after = text:match("^%-?%-?%-?[ \t]*#[^\n]*\n()", start)
            or text:match("^%-?%-?%-?%s*\n()", start)
        if not after then return text:sub(start) end
        start = after
    end
end

---@param text string JSON or YAML
---@return any manifest
local function decode(text)
    local lines, err = failure.try(format.readable, text)
    if err then failure.raise(err.code, format.with_advice(err.message, "give a manifest"), err) end
    ---@cast lines string
    if not format.streams(text) and lines:find("\n%S") then
        failure.raise("input", "expected one manifest, got several; create each by itself")
    end
    return json.decode(lines)
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param given table|string
---@param namespace? string for a manifest that names none
---@return table
return function(api, call, given, namespace)
    local text = type(given) == "string" and encoding.to_utf8(given)
    local manifest = text and decode(text) or given
    local kind, api_version = tables.dig(manifest, "kind"), tables.dig(manifest, "apiVersion")
    if type(kind) ~= "string" or type(api_version) ~= "string" or kind == "List" then
        failure.raise("input", "a manifest must be one object, with a kind and an apiVersion")
    end
    local resource = api:resolve(call, kind, api_version)
    local own = tables.dig(manifest, "metadata", "namespace")
    namespace = type(own) == "string" and own ~= "" and own or namespace or api.namespace
    local request = url.request("create", resource, resource.namespaced and namespace or nil)
    if text and not format.streams(text) then request.content_type = "application/yaml" end
    -- When a reused connection dies, libcurl sends the request again, which would make two.
    request.method, request.fresh = "POST", true
    -- Text goes as it was written, since the server types some scalars, such as 0644, its own way.
    return write.object(call, resource, request, text and from_first_content(text) or given)
end
