-- A client whose clock and server are simulated, so that minutes of a wait pass at once.
--   local world = simulation.new()
--   world:put(job)
--   world:at(30, function() world:put(finished_job) end)
--   local result = world:run(function(client) return client:wait("job/x") end)
-- For faults, set is_down, refusal (a status for new watches) or backlog_delay; or, by plural,
-- list_refusals (a status), watch_lags or list_delays. A delayed list tells of the time of its
-- reply, or with lists_are_early of its request.
-- The server gets, and lists and watches by name and by one label. It stands in for the connection
-- pool. `shown` has the resource versions of the objects that the client has read.
local clock = require("kubestatus.clock")
local core = require("kubestatus.core")
local json = require("spec.support.json")
local ks = require("kubestatus")

local M = { EPOCH = 1800000000 }

local World = {}
World.__index = World

function M.new()
    local world = { time = 0, oldest = 0, agenda = {}, objects = {}, log = {} }
    world.transfers, world.requests, world.times, world.shown = {}, {}, {}, {}
    world.list_refusals, world.list_delays, world.watch_lags, world.silenced = {}, {}, {}, {}
    return setmetatable(world, World)
end

---The RFC 3339 form of a simulated time.
function M.stamp(seconds)
    return os.date("!%Y-%m-%dT%H:%M:%SZ", M.EPOCH + seconds)
end

function World:at(time, action)
    local position = #self.agenda + 1
    while position > 1 and self.agenda[position - 1].time > time do
        position = position - 1
    end
    table.insert(self.agenda, position, { time = time, action = action })
end

local function record(self, change, object)
    object.metadata.resourceVersion = tostring(#self.log + 1)
    local entry = { type = change, object = json.decode(json.encode(object)) }
    self.log[#self.log + 1] = entry
    self.times[#self.log] = self.time
    self.objects[object.metadata.uid] = change ~= "DELETED" and entry.object or nil
end

function World:put(object)
    record(self, self.objects[object.metadata.uid] and "MODIFIED" or "ADDED", object)
end

function World:delete(object)
    record(self, "DELETED", object)
end

---Every open watch ends with a reset, or stays open and says nothing more.
function World:break_watches(how, only_plural)
    for transfer in pairs(self.transfers) do
        if transfer.plural == (only_plural or transfer.plural) then
            transfer.is_silent = true
            self.silenced[transfer] = self.silenced[transfer] or self.time
            if how == "reset" then transfer.result = { code = 56, message = "reset" } end
        end
    end
end

---When a watch that the client trusted to the last fell silent; otherwise the present.
function World:silent_since(plural)
    for transfer, time in pairs(self.silenced) do
        local was_trusted = self.time - (transfer.closed or self.time) < 0.01
        if transfer.plural == plural and was_trusted then return time end
    end
    return self.time
end

---Watches from earlier versions get 410.
function World:compact()
    self.oldest = #self.log
end

local Transfer = {}
Transfer.__index = Transfer

function Transfer:wants(object)
    local key, value = (self.query.labelSelector or ""):match("^(.*)=(.*)$")
    local name = (self.query.fieldSelector or ""):match("^metadata.name=(.*)$")
    return object.kind:lower() .. "s" == self.plural
        and (not name or object.metadata.name == name)
        and (not key or (object.metadata.labels or {})[key] == value)
end

function Transfer:pump()
    local log, lag = self.world.log, self.world.watch_lags[self.plural] or 0
    if self.world.time < self.speaks_from then return end
    while self.position and self.position < #log and not self.is_silent do
        if self.world.times[self.position + 1] + lag > self.world.time then break end
        self.position = self.position + 1
        if self:wants(log[self.position].object) then
            self.bytes = self.bytes .. json.encode(log[self.position]) .. "\n"
        end
    end
    if self.ends and self.world.time >= self.ends and not self.is_silent then
        self.result = { code = 0 }
    end
end

function Transfer:has_news()
    return self.is_new or self.bytes ~= "" or self.result ~= nil
end

function Transfer:head()
    return self.status and { status = self.status }
end

function Transfer:read()
    local bytes = self.bytes
    self.bytes, self.is_new = "", false
    for version in bytes:gmatch('"resourceVersion":"(%d+)"') do
        self.world.shown[version] = true
    end
    return bytes ~= "" and bytes or nil
end

function Transfer:outcome()
    return self.bytes == "" and self.result or nil
end

function Transfer:close()
    self.world.transfers[self], self.closed = nil, self.closed or self.world.time
end

local function answer_get(world, transfer)
    transfer.status, transfer.result = 404, { code = 0 }
    transfer.bytes = json.encode({
        kind = "Status",
        code = 404,
        reason = "NotFound",
        details = { name = transfer.name, kind = transfer.plural },
    })
    for _, object in pairs(world.objects) do
        if transfer:wants(object) and object.metadata.name == transfer.name then
            transfer.status, transfer.bytes = 200, json.encode(object)
        end
    end
end

local function answer(world, transfer, path)
    local version = tonumber(transfer.query.resourceVersion)
    if world.is_down then
        transfer.status, transfer.result = nil, { code = 7, message = "refused" }
    elseif world.refusal and transfer.query.watch then
        transfer.status, transfer.result = world.refusal, { code = 0 }
    elseif world.discovery and not path:find("/namespaces/") then
        transfer.bytes, transfer.result = json.encode(world.discovery), { code = 0 }
    elseif transfer.name then
        answer_get(world, transfer)
    elseif world.list_refusals[transfer.plural] and not transfer.query.watch then
        transfer.status, transfer.result = world.list_refusals[transfer.plural], { code = 0 }
    elseif not transfer.query.watch then
        local items = {}
        for _, object in pairs(world.objects) do
            items[#items + 1] = transfer:wants(object) and json.encode(object) or nil
        end
        -- The space keeps the list's own version out of `shown`.
        local list = '{"kind":"List","metadata":{"resourceVersion": "%d"},"items":[%s]}'
        transfer.bytes = list:format(#world.log, table.concat(items, ","))
        transfer.result = { code = 0 }
    elseif version < world.oldest then
        transfer.bytes = json.encode({
            type = "ERROR",
            object = { kind = "Status", code = 410, reason = "Expired" },
        })
        transfer.result = { code = 0 }
    else
        transfer.position, transfer.ends =
            version, world.time + tonumber(transfer.query.timeoutSeconds)
        transfer.speaks_from = world.time + (world.backlog_delay or 0)
        world.transfers[transfer] = true
    end
end

local function answer_late(world, transfer, path, delay)
    local reply = { plural = transfer.plural, name = transfer.name, query = transfer.query }
    reply.status, reply.bytes, transfer.status = 200, "", nil
    setmetatable(reply, Transfer)
    if world.lists_are_early then answer(world, reply, path) end
    transfer.is_new = false
    world:at(world.time + delay, function()
        if not reply.result then answer(world, reply, path) end
        transfer.status, transfer.bytes, transfer.result = reply.status, reply.bytes, reply.result
    end)
end

local function pool_of(world)
    local pool = {}
    function pool.fd() end
    function pool.step()
        for transfer in pairs(world.transfers) do
            transfer:pump()
        end
    end
    function pool.start(_, request)
        local path, query = request.url:match("^([^?]*)%??(.*)$")
        local plural, name = path:match("/namespaces/[^/]+/([^/]+)/([^/]+)$")
        local transfer = {
            world = world,
            plural = plural or path:match("[^/]*$"),
            name = name,
            query = {},
            bytes = "",
            status = 200,
            is_new = true,
        }
        for key, value in query:gmatch("([^&=]+)=([^&]*)") do
            transfer.query[key] = value:gsub("%%(%x%x)", function(code)
                return string.char(tonumber(code, 16))
            end)
        end
        table.insert(
            world.requests,
            (transfer.query.watch and "watch " or "list ") .. transfer.plural
        )
        setmetatable(transfer, Transfer)
        local delay = not transfer.query.watch and world.list_delays[transfer.plural]
        if delay then
            answer_late(world, transfer, path, delay)
        else
            answer(world, transfer, path)
        end
        return transfer
    end
    function pool.close() end
    return pool
end

---Calls body(client) under the simulated clock.
function World:run(body)
    local function pass(_, seconds)
        self.time = self.time + math.max(seconds, 1e-4)
        while self.agenda[1] and self.agenda[1].time <= self.time do
            table.remove(self.agenda, 1).action()
        end
    end
    local real_now, real_unix, real_monotonic = clock.now, clock.unix, core.monotonic_time
    function clock.now()
        self.time = self.time + 1e-6 -- as on a real clock, even a loop that never rests gets on
        return self.time
    end
    core.monotonic_time = clock.now -- the jitter of retries comes from it
    function clock.unix()
        return M.EPOCH + self.time
    end
    local client = assert(
        ks.connect({ server = "http://simulation.invalid", namespace = "n", runtime = pass })
    )
    client._backend.connection.pool = pool_of(self)
    local survived, result, message, failure = pcall(body, client)
    clock.now, clock.unix, core.monotonic_time = real_now, real_unix, real_monotonic
    if not survived then error(result, 0) end
    return result, message, failure
end

return M
