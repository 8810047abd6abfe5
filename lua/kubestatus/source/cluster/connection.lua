---A client's link to its server: the pool of connections, and who the requests come from.
local Call = require("kubestatus.source.cluster.call")
local Idle = require("kubestatus.source.cluster.idle")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local runtimes = require("kubestatus.source.cluster.runtime")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Request
---@field action string for messages, such as "list pods in namespace prod"
---@field path string
---@field query? table<string, string|number|boolean>
---@field method? string
---@field accept? string
---@field content_type? string JSON by default
---@field body? string
---@field timeout? number seconds to spend waiting for it, in place of `request_timeout`
---@field once? boolean leave retrying to the caller
---@field fresh? boolean on a new connection

---Work that every call moves along while it waits.
---@class kubestatus.Background
---@field step fun(self): number, boolean when it is next due, and whether it did anything

---@class kubestatus.Connection
---@field endpoint kubestatus.Endpoint
---@field credentials kubestatus.Credentials
---@field request_timeout number
---@field runtime? string|function
---@field pool kubestatus.Pool
---@field max_connections integer
---@field idle kubestatus.IdleCalls
---@field weak {background: kubestatus.Background?} which only those who use it keep alive
---@field clock_offset number what to add to this machine's clock to have the server's
---@field stepped number when any call last stepped the pool
---@field slice_began number when the host last had a turn, as far as its calls know
---@field unwatch? fun(fd: integer) from the last runtime that watched the pool
---@field calls table<kubestatus.Call, true> under way; weak, since a host may drop one
---@field is_closed? boolean
local Connection = {}
Connection.__index = Connection

local USER_AGENT = "User-Agent: kubestatus/" .. require("kubestatus.version")
local DEFAULT_REQUEST_TIMEOUT, DEFAULT_MAX_CONNECTIONS = 60, 32
local MOST_CONNECTIONS = 0x100000 -- so that any number fits the pool's counter

---@param settings kubestatus.Settings
---@param options kubestatus.ConnectOptions|{request_timeout: number?}
---@return kubestatus.Connection
function Connection.new(settings, options)
    local timeout = options.request_timeout or DEFAULT_REQUEST_TIMEOUT
    local most = math.min(options.max_connections or DEFAULT_MAX_CONNECTIONS, MOST_CONNECTIONS)
    runtimes.preload(options.runtime)
    return setmetatable({
        endpoint = settings.endpoint,
        credentials = settings.credentials,
        request_timeout = timeout > 0 and timeout or math.huge,
        runtime = options.runtime,
        max_connections = most,
        pool = core.pool(most),
        idle = Idle.new(),
        weak = setmetatable({}, { __mode = "v" }),
        clock_offset = 0,
        stepped = -math.huge,
        slice_began = -math.huge,
        calls = setmetatable({}, { __mode = "k" }),
    }, Connection)
end

---@return number the server's Unix time, as far as its answers have shown it
function Connection:unix()
    return clock.unix() + self.clock_offset
end

---An answer is dated, to the second, between its request and now. The offset moves only as far as
---that proves it wrong.
---@param date integer
---@param sent number this machine's Unix time
function Connection:note_date(date, sent)
    self.clock_offset = math.min(math.max(self.clock_offset, date - clock.unix()), date + 1 - sent)
end

---Raises `aborted` once the client has been closed.
function Connection:check_open()
    if self.is_closed then failure.raise("aborted", "the client was closed") end
end

---Runs one public operation. Whatever it opened is closed, even if a callback raises.
---@param body fun(call: kubestatus.Call, ...): any
---@return any result of the body
function Connection:run(body, ...)
    self:check_open()
    local call = Call.new(self, runtimes.current(self.runtime))
    self.unwatch, self.calls[call] = call.runtime.unwatch or self.unwatch, true
    local succeeded, result = pcall(call.scoped, call, body, call, ...)
    self:leave_host()
    self.calls[call] = nil
    if not next(self.calls) then
        self.credentials:stop()
        if call.runtime.closes_connections then self.pool:close() end
    end
    if succeeded then return result end
    if getmetatable(result) == core.Failure then
        result.message = runtimes.advise(call.runtime, result.message)
    end
    error(result, 0)
end

---@param request kubestatus.Request
---@param identity kubestatus.Identity
---@return string[]
function Connection:headers(request, identity)
    local headers = { USER_AGENT, "Accept: " .. (request.accept or "application/json"), "Expect:" }
    local content_type = request.content_type or "application/json"
    if request.body then headers[#headers + 1] = "Content-Type: " .. content_type end
    if self.endpoint.host then headers[#headers + 1] = "Host: " .. self.endpoint.host end
    if identity.authorization then
        headers[#headers + 1] = "Authorization: " .. identity.authorization
    end
    return tables.extend(headers, self.credentials.impersonation)
end

---@param request kubestatus.Request
---@param identity kubestatus.Identity
---@return kubestatus.Transfer
function Connection:start(request, identity)
    self:check_open()
    local endpoint, query = self.endpoint, core.query_string(request.query or {})
    if query ~= "" then query = (request.path:find("?", 1, true) and "&" or "?") .. query end
    local transfer, err = self.pool:start({
        url = endpoint.url .. request.path .. query,
        method = request.method,
        headers = self:headers(request, identity),
        body = request.body,
        fresh = request.fresh,
        ca = endpoint.ca,
        insecure = endpoint.insecure,
        proxy = endpoint.proxy,
        connect_to = endpoint.connect_to,
        gzip = endpoint.gzip,
        certificate = identity.certificate,
        key = identity.key,
    })
    return transfer or failure.raise("transport", ("cannot %s: %s"):format(request.action, err))
end

---An event loop must let go of the pool's descriptor before `close` or the collector closes it.
function Connection:leave_host()
    local fd = self.unwatch and self.pool:fd()
    if fd then self.unwatch(fd) end
end

function Connection:close()
    self.is_closed = true
    self:leave_host()
    self.credentials:stop()
    self.pool:close()
end

return Connection
