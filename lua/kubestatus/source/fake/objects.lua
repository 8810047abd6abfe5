---How a fake cluster keeps objects, in place of an API server. It has no controllers, no defaults
---and no schemas.
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

---Where an object of some name is, or would be.
---@class kubestatus.FakePlace: kubestatus.Query
---@field resource kubestatus.Resource
---@field key string
---@field record? kubestatus.Record what is there now

local M = {}

---@param fake kubestatus.Fake
---@param typed {kind: string, apiVersion: string?}
---@param namespace? string
---@param name string
---@return kubestatus.FakePlace
function M.place_of(fake, typed, namespace, name)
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
    return M.place_of(fake, object, object.metadata.namespace, name)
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
    local place = own_place(fake, object)
    fake.uids[place.key] = fake.uids[place.key] or object.metadata.uid or uid_at(fake, place)
end

---@param fake kubestatus.Fake
---@param place kubestatus.FakePlace
function M.remove(fake, place)
    fake.uids[place.key] = nil
    fake:publish(place.resource, place.record, true)
end

---@param fake kubestatus.Fake
---@param place kubestatus.FakePlace
---@param object table its whole new state
---@param is_checked? boolean it is refused if it is malformed
---@return kubestatus.Record
function M.store(fake, place, object, is_checked)
    local metadata, namespace = object.metadata, place.namespace
    metadata.namespace, metadata.uid = namespace, metadata.uid or uid_at(fake, place)
    object.apiVersion = object.apiVersion or place.resource.api_version
    local owners = type(metadata.ownerReferences) == "table" and metadata.ownerReferences or {}
    for _, reference in ipairs(tables.extend({ object.involvedObject }, owners)) do
        if tables.dig(reference, "kind") and reference.name and not reference.uid then
            reference.uid = uid_at(fake, M.place_of(fake, reference, namespace, reference.name))
        end
    end
    -- A write that changes nothing is no event, or a watch that writes would never rest.
    metadata.resourceVersion = place.record and place.record.resource_version
    if place.record and json.encode(object) == place.record.text then return place.record end
    metadata.resourceVersion = ("%d"):format(fake:next_version())
    local text = json.encode(object)
    fake.reader:start()
    local record = fake.reader:read(text)[1]
    if is_checked then core.status(record) end
    fake:publish(place.resource, record)
    return record
end

---Each part that is given, such as `status` or `metadata.labels`, replaces the one that was there.
---A new spec is a new generation, which the status that stays has yet to observe.
---@param place kubestatus.FakePlace
---@param given table
---@return table
function M.overlaid(place, given)
    local old = place.record and Source.object(place.record) or { metadata = {} }
    local generation = old.metadata.generation
    if place.record and given.spec and json.encode(old.spec or {}) ~= json.encode(given.spec) then
        -- Their controllers always write it. Without it, the old status would pass for the new.
        if place.resource.group == "apps" and type(old.status) == "table" then
            old.status.observedGeneration = old.status.observedGeneration or generation or 1
        end
        generation = (tonumber(generation) or 1) + 1
    elseif given.spec then
        generation = generation or tables.dig(given, "status", "observedGeneration") or 1
    end
    local metadata = tables.merged(old.metadata, { generation = generation }, given.metadata)
    return tables.merged(old, given, { metadata = metadata })
end

---@param fake kubestatus.Fake
---@param step kubestatus.FakeStep
function M.take_step(fake, step)
    for _, object in ipairs(step.apply) do
        local place = own_place(fake, object)
        if place.record and (object.metadata.uid or place.record.uid) ~= place.record.uid then
            M.remove(fake, place)
            place.record = nil
        end
        M.store(fake, place, M.overlaid(place, object))
    end
    for _, target in ipairs(step.delete) do
        local typed = { kind = target.kind, apiVersion = target.api_version }
        local place = M.place_of(fake, typed, target.namespace, target.name or "")
        if not place.record then
            error(Source.not_found(target.kind, place.namespace, target.name))
        end
        M.remove(fake, place)
    end
end

return M
