-- Runs a blocking call on a client in a coroutine, so that a spec can act between its steps.
--   local waiting = background.wait(cluster, "job/x", { timeout = 30 })
--   waiting:await_change({ status = "InProgress" })
--   cluster.kubelet:succeeded(pod)
--   local result, message, failure = waiting:finish()
-- The call makes progress only inside await, await_change, goes_on and finish.
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local M = {}

local Background = {}
Background.__index = Background

local PATIENCE = 90

function Background:step()
    if self.results then return end
    local function note(survived, ...)
        assert(survived, (...))
        if coroutine.status(self.thread) == "dead" then self.results = { ... } end
    end
    note(coroutine.resume(self.thread))
    process.sleep(0.002)
end

function Background:await(predicate, what)
    local deadline = process.now() + PATIENCE
    while not predicate() do
        assert(not self.results, ("it ended before %s: %s"):format(what, (self.results or {})[2]))
        assert(process.now() < deadline, "gave up on " .. what)
        self:step()
    end
end

---Returns the first change not yet returned that has these fields, or equals this value.
function Background:await_change(wanted)
    local function matches(change)
        for key, value in pairs(type(wanted) == "table" and wanted or {}) do
            if change[key] ~= value then return false end
        end
        return type(wanted) == "table" or change == wanted
    end
    self:await(function()
        while self.seen < #self.changes do
            self.seen = self.seen + 1
            if matches(self.changes[self.seen]) then return true end
        end
    end, "the expected change")
    return self.changes[self.seen]
end

---Lets it run for a while, and says whether it is still going.
function Background:goes_on(seconds)
    local deadline = process.now() + (seconds or 0.3)
    while not self.results and process.now() < deadline do
        self:step()
    end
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
    self.client = assert(ks.connect(objects.merge({
        server = cluster.plane.server,
        ca_file = cluster.plane.ca_file,
        token = cluster.plane.token,
        namespace = cluster.namespace,
        runtime = function()
            coroutine.yield()
        end,
    }, connect_options)))
    self.thread = coroutine.create(function()
        return body(self.client, function(change)
            table.insert(self.changes, change)
        end)
    end)
    return self
end

function M.wait(cluster, targets, options, connect_options)
    return M.start(cluster, function(client, record)
        return client:wait(targets, objects.merge({ timeout = 60, on_change = record }, options))
    end, connect_options)
end

function M.wait_pods(cluster, options, connect_options)
    return M.start(cluster, function(client, record)
        return client:wait_pods(objects.merge({ timeout = 60, on_change = record }, options))
    end, connect_options)
end

return M
