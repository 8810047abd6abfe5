---client:delete: the object that a target names, or all that it selects.
local Source = require("kubestatus.source")
local check = require("kubestatus.util.check")
local failure = require("kubestatus.util.failure")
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
---@param namespace? string
---@param object {name: string, uid: string?}
---@param propagation string
local function delete_one(call, resource, namespace, object, propagation)
    local request = url.request("delete", resource, namespace, object.name)
    request.method = "DELETE"
    local body = { propagationPolicy = propagation, preconditions = { uid = object.uid } }
    local _, err = failure.try(write.send, call, request, body)
    if err and err.code == "conflict" and object.uid then
        local name = object.name .. " with uid " .. object.uid
        error(Source.not_found(resource.kind, namespace, name))
    end
    if err then error(err) end
end

---@param api kubestatus.Api
---@param call kubestatus.Call
---@param target kubestatus.Target
---@param propagation string
local function delete_target(api, call, target, propagation)
    local resource = api:resolve(call, target.kind, target.api_version)
    local scope, sink = api:scope(resource, target), Source.collector({ yields = "records" })
    if target.name then return delete_one(call, resource, scope.namespace, target, propagation) end
    api:list(call, resource, scope, sink)
    for _, record in ipairs(sink.items) do
        local _, err =
            failure.try(delete_one, call, resource, record.namespace, record, propagation)
        if err and err.absent ~= "object" then error(err) end
    end
end

---@param api kubestatus.Api
---@param given any
---@param given_options any
---@return true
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
    local target = targets.parse("delete", given, options.namespace)
    -- An unset variable leaves a selector empty, and the server skips blanks and a bare =.
    local is_narrow = target.name or (target.selector .. (target.field_selector or "")):find("%w")
    if not (is_narrow or options.all) then
        local message =
            "an empty selector would delete all of the kind %s; if that is meant, add all = true"
        failure.raise("input", message:format(target.kind))
    end
    return api:run(function(call)
        delete_target(api, call, target, options.propagation or "Background")
        return true
    end)
end
