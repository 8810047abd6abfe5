---What a fake cluster does with objects, in place of an API server. It has no controllers, no
---defaults and no schemas.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---Where an object of some name is, or would be.
---@class kubestatus.FakePlace: kubestatus.Query
---@field resource kubestatus.Resource
---@field key string
---@field record? kubestatus.Record what is there now

local M = {}

local ESTABLISHED = { conditions = { { type = "Established", status = "True" } } }

---@param fake kubestatus.Fake
---@param typed {kind: string, apiVersion: string?}
---@param namespace? string
---@param name string
---@return kubestatus.FakePlace
local function place_of(fake, typed, namespace, name)
    local resource = fake:resolve(nil, typed.kind, typed.apiVersion)
    local place = fake:scope(resource, { namespace = namespace, name = name }) --[[@as table]]
    place.resource, place.record = resource, fake.store:select(fake:hold(resource), place)[1]
    place.key = ("%s/%s/%s"):format(resource.key, place.namespace or "", name)
    return place
end

---@param fake kubestatus.Fake
---@param object table
---@return kubestatus.FakePlace
local function own_place(fake, object)
    local name = tables.dig(object, "metadata", "name")
    if type(name) ~= "string" then failure.raise("input", "an object has no metadata.name") end
    return place_of(fake, object, object.metadata.namespace, name)
end

---An object that is yet to come has its uid already, so that others can refer to it.
---@param fake kubestatus.Fake
---@param place kubestatus.FakePlace
---@return string
local function uid_at(fake, place)
    fake.uids[place.key] = fake.uids[place.key] or ("fake-uid-%d"):format(fake:next_version())
    return place.record and place.record.uid or fake.uids[place.key]
end

---Notes the kind and the uid of an object that a step will bring. If the client creates it first,
---it is then the same object.
---@param fake kubestatus.Fake
---@param object table
function M.announce(fake, object)
    local key = own_place(fake, object).key
    fake.uids[key] = fake.uids[key] or object.metadata.uid
end

---@param fake kubestatus.Fake
---@param place kubestatus.FakePlace
local function remove(fake, place)
    fake.uids[place.key] = nil
    fake:publish(place.resource, place.record, true)
end

---@param fake kubestatus.Fake
---@param place kubestatus.FakePlace
---@param object table its whole new state
---@return table object as it is stored
local function store(fake, place, object)
    local metadata, namespace = object.metadata, place.namespace
    metadata.namespace, metadata.uid = namespace, metadata.uid or uid_at(fake, place)
    local references = tables.extend({ object.involvedObject }, metadata.ownerReferences or {})
    for _, reference in ipairs(references) do
        if not reference.uid and reference.kind and reference.name then
            reference.uid = uid_at(fake, place_of(fake, reference, namespace, reference.name))
        end
    end
    -- A write that changes nothing is no event, or a watch that writes would never rest.
    metadata.resourceVersion = place.record and place.record.resource_version
    if place.record and json.encode(object) == place.record.text then
        return Source.object(place.record)
    end
    metadata.resourceVersion = ("%d"):format(fake:next_version())
    local record = core.reader({ yields = "records", text = true }):read(json.encode(object))[1]
    fake:publish(place.resource, record)
    return Source.object(record)
end

---Each part that is given, such as `status` or `metadata.labels`, replaces the one that was there.
---@param old table
---@param given table
---@return table
local function overlaid(old, given)
    return tables.merged(old, given, { metadata = tables.merged(old.metadata, given.metadata) })
end

---@param fake kubestatus.Fake
---@param step kubestatus.FakeStep
function M.take_step(fake, step)
    for _, object in ipairs(step.apply) do
        local place = own_place(fake, object)
        if place.record and (object.metadata.uid or place.record.uid) ~= place.record.uid then
            remove(fake, place)
            place.record = nil
        end
        local old = place.record and Source.object(place.record) or { metadata = {} }
        store(fake, place, overlaid(old, object))
    end
    for _, target in ipairs(step.delete) do
        local typed = { kind = target.kind, apiVersion = target.api_version }
        local place = place_of(fake, typed, target.namespace, target.name or "")
        if not place.record then
            error(Source.not_found(target.kind, place.namespace, target.name))
        end
        remove(fake, place)
    end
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

---A new spec is a new generation, which the status that stays has yet to observe.
---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table
local function put_manifest(fake, request)
    local given = json.decode(request.manifest.json)
    local metadata, suffix = given.metadata, ("%05d"):format(#fake.writes + 1)
    metadata.name = metadata.name or metadata.generateName .. suffix
    local place = place_of(fake, given, request.namespace, metadata.name)
    if place.record and request.verb == "create" then
        local message = ("cannot %s: %s already exists"):format(request.action, metadata.name)
        failure.raise("conflict", message, { http_status = 409, reason = "AlreadyExists" })
    end
    local old = place.record and Source.object(place.record)
        or { metadata = { creationTimestamp = describe.time(fake:now()) } }
    local is_changed = json.encode(old.spec or {}) ~= json.encode(given.spec or {})
    metadata.uid, metadata.generation =
        nil, (old.metadata.generation or 1) + (place.record and is_changed and 1 or 0)
    given.status = place.resource == kinds.of.CustomResourceDefinition and ESTABLISHED or nil
    return store(fake, place, overlaid(old, given))
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table
local function change_existing(fake, request)
    local resource, body = assert(request.resource), request.body
    local typed = { kind = resource.kind, apiVersion = resource.api_version }
    local place = place_of(fake, typed, request.namespace, request.name)
    local record, version = place.record, tables.dig(body, "metadata", "resourceVersion")
    if not record or (request.uid or record.uid) ~= record.uid then
        error(Source.not_found(resource.kind, place.namespace, request.name))
    elseif (version or record.resource_version) ~= record.resource_version then
        local message = ("cannot %s: the object has been modified"):format(request.action)
        failure.raise("conflict", message, { http_status = 409, reason = "Conflict" })
    end
    local object = Source.object(record)
    if request.subresource then return store(fake, place, patched(object, body)) end
    remove(fake, place)
    return object
end

---@param fake kubestatus.Fake
---@param request kubestatus.Write
---@return table object as it is now, or as it last was
function M.write(fake, _, request)
    if not request.resource then failure.raise("input", "a fake client has no server to ask") end
    local object = (request.manifest and put_manifest or change_existing)(fake, request)
    -- A copy, since the caller may alter what it gets.
    local verb = request.subresource and "patch_status" or request.verb
    table.insert(fake.writes, { verb = verb, object = json.decode(json.encode(object)) })
    return object
end

return M
