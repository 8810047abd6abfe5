---A source that has all of its objects in a store: a dump that has been read, or a cache.
local Call = require("kubestatus.source.cluster.call")
local Source = require("kubestatus.source")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Memory: kubestatus.AnySource
---@field store kubestatus.Store
---@field resources kubestatus.Resource[] the built-in kinds, then the others as they came
---@field held table<string, kubestatus.Scope> by resource key
---@field places table<string, table<string, string[]>> by resource key and name, the namespaces
---@field runtime? kubestatus.Runtime to give the host turns with
---@field is_disposable? boolean its store is closed after one call
---@field saved_logs? kubestatus.SavedLogs a dump's
---@field description string for messages
local Memory = setmetatable({ description = "the dump" }, { __index = Source })
Memory.__index = Memory

---@param settings {namespace: string?, health: kubestatus.HealthScripts?, is_dump: boolean?}
---@return kubestatus.Memory
function Memory.new(settings)
    local self = tables.merged(settings, { held = {}, places = {} })
    self.resources = tables.extend({}, kinds.BUILT_IN)
    self.store =
        core.store({ closed_world = true, partial = self.is_partial, given_order = self.is_dump })
    return setmetatable(self, Memory)
end

---@param resource kubestatus.Resource
---@return kubestatus.Scope scope of all that it has of the kind
function Memory:hold(resource)
    if not self.held[resource.key] then
        self.held[resource.key] = self.store:scope(resource)
        self.held[resource.key].resource = resource
        if not kinds.by_key[resource.key] then table.insert(self.resources, resource) end
    end
    return self.held[resource.key]
end

function Memory:run(body)
    local call = Call.new(nil, self.runtime or {})
    return call:scoped(function()
        if self.is_disposable then call:settle(call:own(self.store)) end
        return body(call, self)
    end)
end

function Memory:unix()
    return self.time and self.time.now or os.time()
end

function Memory:lacks(resource)
    return not (self.held[resource.key] or {}).is_listed
end

function Memory:kinds()
    return self.resources
end

---An object is the same in every version of its API, so only the group has to match.
function Memory:resolve(_, kind, api_version)
    local name = api_version and kind .. "." .. kinds.split(api_version) or kind
    return kinds.find(self.resources, name)
        or kinds.raise_unknown(self.resources, kind, api_version, self.description)
end

---@param resource kubestatus.Resource
---@param scope? kubestatus.Query
---@return table<string, string[]>
function Memory:namespaces_by_name(resource, scope)
    local found = {}
    for _, record in ipairs(self.store:select(self.store:scope(resource), scope)) do
        local name = record.name or ""
        found[name] = found[name] or {}
        table.insert(found[name], record.namespace or "")
    end
    return found
end

---@param resource kubestatus.Resource
---@param name string
---@return string[]?
function Memory:namespaces_with(resource, name)
    self.places[resource.key] = self.places[resource.key] or self:namespaces_by_name(resource)
    return self.places[resource.key][name]
end

---With no default namespace, a name means the one that has it.
function Memory:scope(resource, query)
    local scope, namespaces = Source.scope(self, resource, query), {}
    if not scope.name or scope.namespace or not resource.namespaced then return scope end
    for _, namespace in ipairs(self:namespaces_with(resource, scope.name) or {}) do
        namespaces[namespace] = true
    end
    local names = tables.sorted_keys(namespaces)
    if names[2] then
        local message = "there is a %s named %s in each of the namespaces %s; say which"
        failure.raise("input", message:format(resource.kind, scope.name, table.concat(names, ", ")))
    end
    scope.namespace = names[1] ~= "" and names[1] or nil
    return scope
end

function Memory:list(call, resource, scope, sink)
    core.check_selector(resource, scope)
    local selection = call:own(self.store:selection(self.store:scope(resource), scope))
    local now = self.time or self:now()
    while true do
        local items, has_more = selection:take(sink, now)
        if not (sink.tally or sink.take(items)) or not has_more then return end
        call:give_turn()
    end
end

function Memory:logs(_, namespace, pod, options)
    if not self.saved_logs then failure.raise("input", "a cache has no logs; ask its client") end
    return self.saved_logs:read(namespace, pod, options)
end

function Memory:open_store()
    return self.store
end

---Nothing ever changes, so all that this subscription does is look kinds up.
function Memory:subscribe(call)
    local function look_up(_, kind, api_version)
        local resource, err = failure.try(self.resolve, self, call, kind, api_version)
        if not resource then
            ---@cast err -?
            local lookup = { problem = err.message, kinds = err.kinds }
            lookup.is_absent, lookup.is_unrecorded = not err.kinds, not err.kinds
            return lookup
        end
        local problem = self:lacks(resource) and "the dump holds no " .. resource.plural or nil
        return { resource = resource, problem = problem, is_unrecorded = problem ~= nil }
    end
    return { is_static = true, look_up = look_up, scopes = {}, lookups = {} }
end

return Memory
