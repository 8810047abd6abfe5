---A cluster in memory, with a clock of its own. Only its script and its client's writes change it.
local Memory = require("kubestatus.source.memory")
local Source = require("kubestatus.source")
local Subscription = require("kubestatus.source.fake.subscription")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local objects = require("kubestatus.source.fake.objects")
local tables = require("kubestatus.util.tables")
local write = require("kubestatus.source.fake.write")

---@class kubestatus.FakeStep
---@field name string for messages
---@field after number seconds since the start
---@field apply table[]
---@field delete kubestatus.Target[]

---@class kubestatus.Fake: kubestatus.Memory
---@field namespace string
---@field steps kubestatus.FakeStep[]
---@field steps_taken integer
---@field elapsed number on its clock
---@field writes {verb: string, object: table}[]
---@field subscriptions table<kubestatus.FakeSubscription, true>
---@field uids table<string, string> by place, of the objects that are there or will come
---@field reader kubestatus.Reader of what is stored, so that records share their equal parts
---@field package version integer
---@field connection {calls: table<kubestatus.Call, true>, runtime: string} as a cache asks of it
---@field package epoch integer
---@field package is_closed? boolean
local Fake = setmetatable({ description = "the fake cluster" }, { __index = Memory })
Fake.__index = Fake

Fake.MOST_LOG_LINES = 100000

---@param dump kubestatus.Memory gives it its time, its kinds and its logs
---@param namespace string the default
---@param steps kubestatus.FakeStep[] of which the first has what it starts with
---@return kubestatus.Fake
function Fake.new(dump, namespace, steps)
    local settings = { namespace = namespace, health = dump.health, saved_logs = dump.saved_logs }
    local self = setmetatable(Memory.new(settings), Fake) --[[@as kubestatus.Fake]]
    self.epoch, self.elapsed, self.steps, self.steps_taken = dump:now(), 0, steps, 0
    self.writes, self.subscriptions, self.uids, self.version = {}, {}, {}, 0
    self.clock, self.connection = {}, { calls = {}, runtime = "blocking" }
    self.reader = core.reader({ yields = "records", text = true })
    function self.clock.now()
        return self.elapsed
    end
    for _, step in ipairs(steps) do
        for _, object in ipairs(step.apply) do
            if object.kind == "CustomResourceDefinition" then self:define(object) end
        end
    end
    for _, resource in ipairs(dump.resources) do
        self:hold(resource)
    end
    for _, step in ipairs(steps) do
        for _, object in ipairs(step.apply) do
            failure.within(step.name, objects.announce, self, object)
        end
    end
    self:advance_to(0)
    return self
end

---It has all that there is, so a kind with no objects is not one that was left out.
function Fake:hold(resource)
    local held = Memory.hold(self, resource)
    if not held.is_listed then self.store:replace(held, {}) end
    -- Most custom kinds have one, and a wait then allows for their first status.
    local is_guessed = not kinds.by_key[resource.key] and held.resource.has_status == nil
    if is_guessed then held.resource.has_status = true end
    return held
end

---Takes a kind's names, scope and subresource from its definition, as discovery would give them.
---@param definition table
function Fake:define(definition)
    local spec = definition.spec
    local names, version = tables.dig(spec, "names"), tables.dig(spec, "versions", 1)
    local kind, plural = tables.dig(names, "kind"), tables.dig(names, "plural")
    if not (kind and plural and spec.group and tables.dig(version, "name")) then return end
    local others = tables.extend({ names.singular }, names.shortNames or {})
    local api_version = spec.group .. "/" .. version.name
    local resource = kinds.describe(api_version, kind, plural, spec.scope ~= "Cluster", others)
    resource.has_status = tables.dig(version, "subresources", "status") ~= nil
    if kinds.by_key[resource.key] then return end
    tables.update(self:hold(resource).resource, resource)
    -- `kinds.find` remembers the names in a list.
    self.resources = tables.extend({}, self.resources)
end

---@return integer
function Fake:next_version()
    self.version = self.version + 1
    return self.version
end

---@param resource kubestatus.Resource
---@param record kubestatus.Record
---@param is_deleted? boolean
function Fake:publish(resource, record, is_deleted)
    local _, previous = self.store:apply(self:hold(resource), record, is_deleted, self:now())
    for subscription in pairs(self.subscriptions) do
        subscription:take_event(resource, record, is_deleted, previous)
    end
end

function Fake:unix()
    return self.epoch + self.elapsed
end

function Fake:check_open()
    if self.is_closed then failure.raise("aborted", "the client was closed") end
end

function Fake:close()
    self.is_closed = true
end

function Fake:run(body)
    self:check_open()
    return Memory.run(self, function(call)
        self.connection.calls[call] = true
        call:own({
            close = function()
                self.connection.calls[call] = nil
            end,
        })
        function call.sleep(_, seconds)
            self:advance_to(self.elapsed + seconds)
        end
        return body(call, self)
    end)
end

---@param body fun(call: kubestatus.Call, source: kubestatus.Fake, ...): any
function Fake:call(body, ...)
    local arguments = { ... }
    return self:run(function(call)
        return body(call, self, tables.unpack(arguments))
    end)
end

---A follower has a store of its own, as on a cluster.
function Fake:open_store(call, follows)
    return follows and call:own(core.store({ history = true })) or self.store
end

Fake.write = write
Fake.subscribe = Subscription.new

---It need not be given every definition, so a kind that comes with its API version exists.
function Fake:resolve(call, kind, api_version)
    local resource, err = failure.try(Memory.resolve, self, call, kind, api_version)
    if not (resource or api_version) then error(err) end
    local named = { kind = kind, api_version = api_version, namespace = self.namespace }
    return resource or self:hold(kinds.guess(named)).resource
end

---A container has printed nothing, unless the dump that it began with has its log.
function Fake:logs(_, namespace, pod, options)
    local named = { namespace = namespace, name = pod }
    local record = self.store:select(self:hold(kinds.of.Pod), named)[1]
    if not record then error(Source.not_found("Pod", namespace, pod)) end
    local all = { tail = Fake.MOST_LOG_LINES, container = core.default_container(record) or "" }
    return self.saved_logs:read(namespace, pod, tables.merged(all, options)) or ""
end

---Moves its clock on, and takes each step at its time.
---@param time number
function Fake:advance_to(time)
    while self.steps[self.steps_taken + 1] and self:next_step_at() <= time do
        self.elapsed = math.max(self.elapsed, self:next_step_at())
        self.steps_taken = self.steps_taken + 1
        local step = self.steps[self.steps_taken]
        local _, err = failure.try(objects.take_step, self, step)
        step.apply = {}
        -- Its own code, such as `not_found`, would pass for the outcome of a wait.
        if err then failure.raise("input", step.name .. ": " .. err.message) end
    end
    self.elapsed = time
end

---@return number
function Fake:next_step_at()
    local step = self.steps[self.steps_taken + 1]
    return step and step.after or math.huge
end

return Fake
