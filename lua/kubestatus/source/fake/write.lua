---A client's writes to a fake cluster, refused where a server would for a reason that it can know.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local objects = require("kubestatus.source.fake.objects")
local tables = require("kubestatus.util.tables")

local ESTABLISHED = { conditions = { { type = "Established", status = "True" } } }
local REFUSALS = {
    AlreadyExists = { code = "conflict", http_status = 409 },
    Conflict = { code = "conflict", http_status = 409 },
    Invalid = { code = "api", http_status = 422 },
    NotFound = { code = "not_found", http_status = 404, absent = "object" },
}

---@param request kubestatus.Write
---@param reason string as the server would give it
---@param words string
local function refuse(request, reason, words)
    local details = tables.merged(REFUSALS[reason], { reason = reason })
    failure.raise(details.code, ("cannot %s: %s"):format(request.action, words), details)
end

---@param request kubestatus.Write
---@param record kubestatus.Record
---@param version? string that the writer has read
local function check_version(request, record, version)
    if (version or record.resource_version) == record.resource_version then return end
    refuse(request, "Conflict", "the object has been modified")
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@param place kubestatus.FakePlace
---@param object table
---@return table
local function store(fake, request, place, object)
    local stored, err = failure.try(objects.store, fake, place, object, true)
    if err then refuse(request, "Invalid", err.message) end
    return Source.object(stored --[[@as kubestatus.Record]])
end

---@param value any
---@param patch any a JSON merge patch
---@return any
local function patched(value, patch)
    if patch == json.null then return nil end
    if type(patch) ~= "table" or json.is_array(patch) then return patch end
    local result = tables.merged(type(value) == "table" and value or {})
    for key, part in pairs(patch) do
        result[key] = patched(result[key], part)
    end
    return result
end

---What a server has stored may have defaults, so only the given values count.
---@param given any
---@param stored any
---@return boolean
local function agrees_with(given, stored)
    if type(given) ~= "table" then return given == stored end
    for key, value in pairs(given) do
        if not agrees_with(value, tables.dig(stored, key)) then return false end
    end
    return true
end

---@param request kubestatus.Write
---@param record kubestatus.Record what has the manifest's name
---@param given table
local function check_update(request, record, given)
    if request.verb == "create" then
        refuse(request, "AlreadyExists", record.name .. " already exists")
    end
    check_version(request, record, given.metadata.resourceVersion)
    -- Otherwise a Job that had ended would pass for the one that was meant to run.
    local spec = request.resource == kinds.of.Job and Source.object(record).spec or {}
    local template = tables.dig(given, "spec", "template") or {}
    if spec.template and not spec.suspend and not agrees_with(template, spec.template) then
        refuse(request, "Invalid", "spec.template: field is immutable")
    end
end

---@param secret table
local function encode_string_data(secret)
    for key, value in pairs(secret.stringData or {}) do
        secret.data = tables.merged(secret.data or {}, { [key] = core.to_base64(value) })
    end
    secret.stringData = nil
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table
local function put_manifest(fake, request)
    local given = json.decode(request.manifest.json)
    local metadata, namespace = given.metadata or {}, request.namespace
    if (metadata.name or "") == "" then
        local prefix = metadata.generateName
        if not prefix then refuse(request, "Invalid", "name or generateName is required") end
        metadata.name = ("%s%05d"):format(prefix, #fake.writes + 1)
    end
    if namespace and not objects.place_of(fake, { kind = "Namespace" }, nil, namespace).record then
        refuse(request, "NotFound", "there is no such namespace; apply it, or give it to the fake")
    end
    local place = objects.place_of(fake, given, namespace, metadata.name)
    if request.verb == "apply" and metadata.uid and metadata.uid ~= (place.record or {}).uid then
        refuse(request, "Conflict", "the manifest has the uid of an object that is gone")
    end
    if place.record then check_update(request, place.record, given) end
    if place.resource == kinds.of.Secret then encode_string_data(given) end
    metadata.creationTimestamp = not place.record and describe.time(fake:now()) or nil
    metadata.uid, metadata.generation, given.status = nil, nil, nil
    if place.resource == kinds.of.CustomResourceDefinition then
        given.status = ESTABLISHED
        fake:define(given)
    end
    return store(fake, request, place, objects.overlaid(place, given))
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table
local function change_existing(fake, request)
    local resource, body = assert(request.resource), request.body
    local typed = { kind = resource.kind, apiVersion = resource.api_version }
    local place = objects.place_of(fake, typed, request.namespace, request.name)
    local record = place.record
    if not record or (request.uid or record.uid) ~= record.uid then
        error(Source.not_found(resource.kind, place.namespace, request.name))
    end
    check_version(request, record, tables.dig(body, "metadata", "resourceVersion"))
    local object = Source.object(record)
    if not request.subresource then
        objects.remove(fake, place)
        return object
    elseif resource.has_status == false then
        refuse(request, "Invalid", "it has no status subresource; add one to its definition")
    end
    return store(fake, request, place, patched(object, body))
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table object as it is now, or as it last was
return function(fake, _, request)
    if not request.resource then failure.raise("input", "a fake client has no server to ask") end
    local object = (request.manifest and put_manifest or change_existing)(fake, request)
    -- A copy, since the caller may alter what it gets.
    local verb = request.subresource and "patch_status" or request.verb
    table.insert(fake.writes, { verb = verb, object = json.decode(json.encode(object)) })
    return object
end
