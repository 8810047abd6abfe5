-- Runs a blocking call on a client in a coroutine, so that a spec can act between its steps.
--   local waiting = background.wait(cluster, "job/x", { finished = true })
--   waiting:await_change({ status = "InProgress" })
--   cluster.kubelet:succeeded(pod)
--   local result, message, failure = waiting:finish()
-- The call makes progress only inside await, await_change, goes_on and finish. Its seconds are
-- those of call_clock.lua, which a slow machine does not use up.
local call_clock = require("spec.support.call_clock")
local clients = require("spec.support.clients")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local M = {}

local Background = {}
Background.__index = Background

local TICK = 0.002

local function step(self)
    local function note(survived, ...)
        assert(survived, (...))
        if coroutine.status(self.thread) == "dead" then self.results = { ... } end
    end
    note(coroutine.resume(self.thread))
    process.sleep(TICK)
    if not self.is_clock_held then self.clock:tick(TICK) end
end

function Background:await(predicate, what)
    local deadline = process.now() + process.PATIENCE
    self.clock:during(function()
        while not predicate() do
            if self.results then error(("it ended before %s: %s"):format(what, self.results[2])) end
            assert(process.now() < deadline, "gave up on " .. what)
            step(self)
        end
    end)
end

---No time passes for the call during `body`, however long a controller or a watch takes.
function Background:without_time(body)
    self.is_clock_held = true
    body()
    self.is_clock_held = false
end

local function matches(change, wanted)
    for key, value in pairs(type(wanted) == "table" and wanted or {}) do
        if change[key] ~= value then return false end
    end
    return type(wanted) == "table" or change == wanted
end

---Whether any change so far has these fields, or equals this value.
function Background:has_seen(wanted)
    for _, change in ipairs(self.changes) do
        if matches(change, wanted) then return true end
    end
    return false
end

---Returns the first change not yet returned that has these fields, or equals this value.
---By then every watch that the call has asked for is open.
function Background:await_change(wanted)
    self:await(function()
        while self.seen < #self.changes do
            self.seen = self.seen + 1
            if matches(self.changes[self.seen], wanted) then return true end
        end
    end, "the expected change")
    self:await(function()
        return self.results or not self.clock:is_owed_an_answer()
    end, "the server's answers")
    return self.changes[self.seen]
end

---Lets it run for a while, and says whether it is still going.
function Background:goes_on(seconds)
    local deadline = self.clock.elapsed + (seconds or 0.3)
    self:await(function()
        return self.results or self.clock.elapsed >= deadline
    end, "its time to pass")
    return not self.results
end

function Background:finish()
    self:await(function()
        return self.results
    end, "its end")
    return self.results[1], self.results[2], self.results[3]
end

---Calls body(client, record); what is passed to record becomes a change.
function M.start(cluster, body, connect_options)
    local self = setmetatable({ changes = {}, seen = 0 }, Background)
    local options = objects.merge({
        runtime = function()
            coroutine.yield()
        end,
    }, connect_options)
    self.client = assert(clients.of_cluster(cluster, options))
    self.clock = call_clock.new(self.client)
    self.thread = coroutine.create(function()
        return body(self.client, function(change)
            table.insert(self.changes, change)
        end)
    end)
    return self
end

---Returns a cache that has listed, and the call that runs it.
function M.cache(cluster, options, connect_options)
    local cache
    local running = M.start(cluster, function()
        return cache:run()
    end, connect_options)
    cache = running.client:cache({}, options)
    running:await(function()
        return cache:version()
    end, "the first list")
    return cache, running
end

function M.wait(cluster, targets, options, connect_options)
    return M.start(cluster, function(client, record)
        return client:wait(targets, objects.merge({ on_change = record }, options))
    end, connect_options)
end

function M.wait_pods(cluster, options, connect_options)
    return M.start(cluster, function(client, record)
        return client:wait_pods(objects.merge({ on_change = record }, options))
    end, connect_options)
end

return M
