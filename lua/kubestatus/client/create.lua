---client:create: one object, from a table, JSON or YAML.
local encoding = require("kubestatus.util.encoding")
local failure = require("kubestatus.util.failure")
local format = require("kubestatus.source.dump.format")
local json = require("kubestatus.json")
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

---Text goes to the server as it was written, since that types some scalars, such as 0644, its way.
---@param bytes string
---@return {manifest: any, body: string, is_yaml: boolean}?, string?, kubestatus.Failure?
local function parse(bytes)
    local text, message, err = encoding.to_utf8(bytes)
    if not text then return nil, message, err end
    local is_yaml = not format.streams(text)
    local lines, manifest
    lines, message, err = failure.public(format.readable)(text)
    if not lines then
        return nil, message and format.with_advice(message, "give a manifest"), err
    end
    if is_yaml and lines:find("\n%S") then
        return failure.new("input", "expected one manifest, got several; create each by itself")
    end
    manifest, message, err = json.decode(lines)
    if not manifest then return nil, message, err end
    return { manifest = manifest, body = from_first_content(text), is_yaml = is_yaml }
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param given table|string
---@param namespace? string for a manifest that names none
---@return table?, string?, kubestatus.Failure?
return function(api, call, given, namespace)
    local manifest, body, is_yaml = given, given, false
    if type(given) == "string" then
        local parsed, message, err = parse(given)
        if not parsed then return nil, message, err end
        manifest, body, is_yaml = parsed.manifest, parsed.body, parsed.is_yaml
    end
    local kind, api_version = tables.dig(manifest, "kind"), tables.dig(manifest, "apiVersion")
    if type(kind) ~= "string" or type(api_version) ~= "string" or kind == "List" then
        return failure.new("input", "a manifest must be one object, with a kind and an apiVersion")
    end
    local resource = api:resolve(call, kind, api_version)
    local own = tables.dig(manifest, "metadata", "namespace")
    namespace = type(own) == "string" and own ~= "" and own or namespace or api.namespace
    local request = url.request("create", resource, resource.namespaced and namespace or nil)
    request.content_type = is_yaml and "application/yaml" or "application/json"
    -- When a reused connection dies, libcurl sends the request again, which would make two.
    request.method, request.fresh = "POST", true
    return write.object(call, resource, request, body)
end
