-- A client whose clock and server are simulated, so that minutes of a wait pass at once.
--   local world = simulation.new()
--   world:put(job)
--   world:at(30, function() world:put(finished_job) end)
--   local result = world:run(function(client) return client:wait("job/x") end)
-- For faults, set is_down, refusal (a status for new watches) or backlog_delay; or, by plural,
-- list_refusals (a status, or { status, body, content_type, retry_after }), watch_lags or
-- list_delays. A delayed list tells of the time of its
-- reply, or with lists_are_early of its request.
-- refuses(request) may give a status for any request, by its plural, name and query.
-- As a proxy might, holds_headers keeps a watch's answer until its "first byte" or its "end";
-- with "full buffer" it passes on all but the last bytes of what has come.
-- Set page_size to have lists paged, and skew to put the client's clock ahead by that much.
-- The server gets, lists and watches, by namespace, name, labels and fields. It stands in for the
-- connection pool. world:meanwhile(time, body) runs another call on the client.
-- simulation.of(objects, epoch) starts at that Unix time, with those objects and with discovery.
local assert = require("luassert")
local clock = require("kubestatus.util.clock")
local json = require("spec.support.json")
local ks = require("kubestatus")
local selectors = require("spec.support.selectors")
local served = require("spec.support.served")

local M = { EPOCH = 1800000000 }

local World = {}
World.__index = World

function M.new()
    local world = { time = 0, oldest = 0, agenda = {}, objects = {}, log = {} }
    world.transfers, world.requests, world.times = {}, {}, {}
    world.list_refusals, world.list_delays, world.watch_lags = {}, {}, {}
    world.callers, world.pages, world.skew, world.epoch = {}, {}, 0, M.EPOCH
    return setmetatable(world, World)
end

function M.of(objects, epoch)
    local world = M.new()
    world.epoch, world.discovery_at = epoch, served.discovery(objects)
    for _, object in ipairs(objects) do
        world:put(json.decode(json.encode(object)))
    end
    return world
end

---The RFC 3339 form of a simulated time.
function M.stamp(seconds)
    return os.date("!%Y-%m-%dT%H:%M:%SZ", M.EPOCH + seconds)
end

---`object` is what the action puts, if that is all it does.
function World:at(time, action, object)
    local position = #self.agenda + 1
    while position > 1 and self.agenda[position - 1].time > time do
        position = position - 1
    end
    table.insert(self.agenda, position, { time = time, action = action, object = object })
end

local function record(self, change, object)
    self.time = self.time + 1e-7 -- so that each state has an instant of its own
    object.metadata.resourceVersion = tostring(#self.log + 1)
    local entry = { type = change, object = json.decode(json.encode(object)) }
    self.log[#self.log + 1] = entry
    self.times[#self.log] = self.time
    self.objects[object.metadata.uid] = change ~= "DELETED" and entry.object or nil
end

function World:put(object)
    record(self, self.objects[object.metadata.uid] and "MODIFIED" or "ADDED", object)
end

---The same history on ks.fake, unless it has a fault, which only a server can have.
local function as_fake(world)
    local script, sound = {}, M.new()
    for key, value in pairs(world) do
        local is_fault = key:find("^list_") or key == "watch_lags"
        if sound[key] == nil or is_fault and next(value) then return nil end
    end
    for _, entry in ipairs(world.log) do
        script[#script + 1] = { [entry.type == "DELETED" and "delete" or "apply"] = entry.object }
    end
    for _, entry in ipairs(world.agenda) do
        if not entry.object then return nil end
        script[#script + 1] = { after = entry.time, apply = entry.object }
    end
    return assert(ks.fake({ now = world.epoch, namespace = "n", script = script }))
end

---Runs a wait that must end with a code at about a time, here and on ks.fake. Gives its first
---target and its message.
function World:assert_wait(code, time, target, options)
    local fake = as_fake(self)
    local result, message, failure = self:run(function(client)
        return client:wait(target, options)
    end)
    assert.equal(code, (result or failure).code, message)
    assert.near(time, self.time, 1.1)
    if fake then
        local faked, said, err = fake:wait(target, options)
        assert.equal(code, (faked or err).code, said)
        assert.near(time, (faked or err).elapsed, 1.1)
        assert.equal((result or failure).targets[1].reason, (faked or err).targets[1].reason)
    end
    return (result or failure).targets[1], message
end

function World:put_at(time, object)
    self:at(time, function()
        self:put(object)
    end, object)
end

function World:delete(object)
    record(self, "DELETED", object)
end

---Every open watch ends with a reset, or stays open and says nothing more.
function World:break_watches(how, only_plural)
    for transfer in pairs(self.transfers) do
        if transfer.plural == (only_plural or transfer.plural) then
            transfer.is_silent = true
            if how == "reset" then transfer.result = { code = 56, message = "reset" } end
        end
    end
end

---The open watches of a kind say nothing until a time, and then all at once.
function World:hold_watches(plural, time)
    for transfer in pairs(self.transfers) do
        if transfer.plural == plural then transfer.speaks_from = time end
    end
end

---How many requests such as "list pods" or "watch jobs" have been made.
function World:count(request)
    local count = 0
    for _, made in ipairs(self.requests) do
        if made == request then count = count + 1 end
    end
    return count
end

---Watches from earlier versions get 410.
function World:compact()
    self.oldest = #self.log
end

local Transfer = {}
Transfer.__index = Transfer

function Transfer:wants(object)
    return served.plural(object.kind) == self.plural
        and object.metadata.namespace == (self.namespace or object.metadata.namespace)
        and selectors.match_fields(self.query.fieldSelector, object)
        and selectors.match_labels(self.query.labelSelector, object)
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

function Transfer:is_held()
    local until_when = self.position and not self.result and self.world.holds_headers
    self.has_begun = self.has_begun or not until_when or (until_when ~= "end" and self.bytes ~= "")
    return not self.has_begun
end

---How many of its bytes can be read.
function Transfer:passed()
    local keeps_tail = self.position
        and not self.result
        and self.world.holds_headers == "full buffer"
    return math.max(#self.bytes - (keeps_tail and 10 or 0), 0)
end

function Transfer:has_news()
    if self:is_held() then return false end
    return self.is_new or self:passed() > 0 or self.result ~= nil
end

function Transfer:head()
    if self:is_held() then return nil end
    local head = { status = self.status, date = self.world.epoch + math.floor(self.world.time) }
    head.content_type, head.retry_after = self.content_type, self.retry_after
    return self.status and head
end

function Transfer:read()
    local bytes = self.bytes:sub(1, self:passed())
    self.bytes, self.is_new = self.bytes:sub(#bytes + 1), false
    return bytes ~= "" and bytes or nil
end

function Transfer:outcome()
    return self.bytes == "" and self.result or nil
end

function Transfer:close()
    self.world.transfers[self] = nil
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

---A later page is of the same instant as the first.
local function answer_list(world, transfer)
    local rest = world.pages[tonumber(transfer.query.continue)]
    if not rest then
        rest = { version = #world.log }
        for _, object in pairs(world.objects) do
            rest[#rest + 1] = transfer:wants(object) and json.encode(object) or nil
        end
    end
    local size, later = math.min(world.page_size or #rest, #rest), { version = rest.version }
    for index = size + 1, #rest do
        later[#later + 1] = rest[index]
    end
    world.pages[#world.pages + 1] = later[1] and later
    local list = '{"kind":"List","metadata":{"resourceVersion":"%d","continue":"%s"},"items":[%s]}'
    local token = later[1] and #world.pages or ""
    transfer.bytes = list:format(rest.version, token, table.concat(rest, ",", 1, size))
    transfer.result = { code = 0 }
end

local function refuse(transfer, refusal)
    if type(refusal) == "number" then refusal = { status = refusal } end
    transfer.status, transfer.bytes, transfer.result =
        refusal.status, refusal.body or "", { code = 0 }
    transfer.content_type, transfer.retry_after = refusal.content_type, refusal.retry_after
end

local function answer(world, transfer, path)
    local version = tonumber(transfer.query.resourceVersion)
    local discovery = world.discovery or world.discovery_at and world.discovery_at[transfer.plural]
    if world.is_down then
        transfer.status, transfer.result = nil, { code = 7, message = "refused" }
    elseif world.refuses and world.refuses(transfer) then
        refuse(transfer, world.refuses(transfer))
    elseif world.refusal and transfer.query.watch then
        transfer.status, transfer.result = world.refusal, { code = 0 }
    elseif discovery and path:find("/apis?$") then
        transfer.bytes, transfer.result = json.encode(discovery), { code = 0 }
    elseif transfer.name then
        answer_get(world, transfer)
    elseif world.list_refusals[transfer.plural] and not transfer.query.watch then
        refuse(transfer, world.list_refusals[transfer.plural])
    elseif not transfer.query.watch then
        answer_list(world, transfer)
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
    reply.namespace = transfer.namespace
    reply.status, reply.bytes, transfer.status = 200, "", nil
    setmetatable(reply, Transfer)
    if world.lists_are_early then answer(world, reply, path) end
    transfer.is_new = false
    world:at(world.time + delay, function()
        if not reply.result then answer(world, reply, path) end
        transfer.status, transfer.bytes, transfer.result = reply.status, reply.bytes, reply.result
    end)
end

---The plural, the name and the namespace in a request's path.
local function parse_path(path)
    local rest = path:match("/api/[^/]+/(.+)$") or path:match("/apis/[^/]+/[^/]+/(.+)$")
    if not rest then return path:match("[^/]*$") end
    local namespace, within = rest:match("^namespaces/([^/]+)/(.+)$")
    local plural, name = (within or rest):match("^([^/]+)/([^/]+)$")
    return plural or (within or rest):match("[^/]*$"), name, namespace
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
        local plural, name, namespace = parse_path(path)
        local transfer = {
            world = world,
            plural = plural,
            namespace = namespace,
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

---Starts body(client) at a time, beside the main call. Setting `is_dropped` on what this returns
---abandons it, as a host may; `results` are what it returned.
function World:meanwhile(time, body)
    local caller = { due = time, thread = coroutine.create(body) }
    table.insert(self.callers, caller)
    return caller
end

local function run_callers(world, main, client)
    while not main.results do
        local caller = main
        for _, other in ipairs(world.callers) do
            if other.is_dropped then other.thread = nil end
            if other.thread and not other.results and other.due < caller.due then caller = other end
        end
        world.time = math.max(world.time, caller.due)
        while world.agenda[1] and world.agenda[1].time <= world.time do
            table.remove(world.agenda, 1).action()
        end
        local outcome = { coroutine.resume(caller.thread, client) }
        if not outcome[1] then error(outcome[2], 0) end
        if coroutine.status(caller.thread) == "dead" then
            caller.results = { outcome[2], outcome[3], outcome[4] }
        else
            caller.due = world.time + math.max(outcome[2], 1e-4)
        end
    end
    return main.results
end

---Calls body(client) under the simulated clock, from options.start or the present on.
function World:run(body, options)
    local function pass(_, seconds)
        coroutine.yield(seconds)
    end
    local real_now, real_unix = clock.now, clock.unix
    function clock.now()
        self.time = self.time + 1e-6 -- as on a real clock, even a loop that never rests gets on
        return self.time
    end
    function clock.unix()
        return self.epoch + self.time + self.skew
    end
    local access = { server = "http://simulation.invalid", namespace = "n", runtime = pass }
    access.max_connections = options and options.max_connections
    local client = assert(ks.connect(access))
    client._source.connection.pool = pool_of(self)
    self.main = self:meanwhile(options and options.start or self.time, body)
    local survived, results = pcall(run_callers, self, self.main, client)
    clock.now, clock.unix = real_now, real_unix
    if not survived then error(results, 0) end
    return results[1], results[2], results[3]
end

return M
