---client:delete: the object that a target names, or all that it selects.
local check = require("kubestatus.util.check")
local failure = require("kubestatus.util.failure")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")
local targets = require("kubestatus.target")
local url = require("kubestatus.source.cluster.url")
local write = require("kubestatus.source.cluster.write")

---@class kubestatus.DeleteOptions
---@field namespace? string
---@field propagation? "Background"|"Foreground"|"Orphan"
---@field all? boolean an empty selector is meant; the target may say so too

local OPTIONS = {
    namespace = check.string,
    propagation = check.one_of("Background", "Foreground", "Orphan"),
    all = check.boolean,
}

---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param object {namespace: string?, name: string, uid: string?}
---@param propagation string
---@return true?, string?, kubestatus.Failure?
local function delete_one(call, resource, object, propagation)
    local request = url.request("delete", resource, object.namespace, object.name)
    request.method, request.content_type = "DELETE", "application/json"
    local body = { propagationPolicy = propagation, preconditions = { uid = object.uid } }
    local _, message, err = failure.public(write.send)(call, request, body)
    if err and err.code == "conflict" and object.uid then
        local name = object.name .. " with uid " .. object.uid
        return read.not_found(resource.kind, object.namespace, name)
    end
    return not err or nil, message, err
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param target kubestatus.Target
---@param propagation string
---@return true?, string?, kubestatus.Failure?
local function delete_target(api, call, target, propagation)
    local resource, message, err = api:resolve(call, target.kind, target.api_version)
    if not resource then return nil, message, err end
    if target.name then
        local object = tables.merged(target)
        object.namespace = resource.namespaced and (target.namespace or api.namespace) or nil
        return delete_one(call, resource, object, propagation)
    end
    local records
    records, message, err = read.records(api, call, resource, target)
    if not records then return nil, message, err end
    for _, record in ipairs(records) do
        message, err = select(2, delete_one(call, resource, record, propagation))
        if err and err.absent ~= "object" then return nil, message, err end
    end
    return true
end

---@param api kubestatus.Api
---@param given any
---@param given_options any
---@return true?, string?, kubestatus.Failure?
return function(api, given, given_options)
    local options = check.options("delete", given_options, OPTIONS)
    if type(given) == "table" and given.all ~= nil then
        options.all = check.argument("delete", "all", given.all, check.boolean) or options.all
        given = tables.merged(given)
        given.all = nil
    end
    if options.all and type(given) == "table" and not (given.name or given.metadata) then
        given = tables.merged({ selector = "" }, given)
    end
    local target, message, err = targets.parse("delete", given, options.namespace)
    if not target then return nil, message, err end
    -- An unset variable leaves a selector empty, and the server skips blanks and a bare =.
    local is_narrow = target.name or (target.selector .. (target.field_selector or "")):find("%w")
    if not (is_narrow or options.all) then
        message =
            "an empty selector would delete all of the kind %s; if that is meant, add all = true"
        return failure.new("input", message:format(target.kind))
    end
    return api:run(function(call)
        return delete_target(api, call, target, options.propagation or "Background")
    end)
end
