---One request and its answer, with the retries that are safe before any of the body is used.
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local duration = require("kubestatus.util.duration")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")

---@class kubestatus.Exchange: kubestatus.Awaitable
---@field call kubestatus.Call
---@field request kubestatus.Request
---@field head? kubestatus.ResponseHead once the server has accepted the request
---@field package transfer kubestatus.Transfer
---@field package identity kubestatus.Identity
---@field package time_left number seconds; time spent in callbacks does not count
---@field package sent number when, in Unix time
---@field package received integer
---@field package was_reset? boolean the connection went away before any answer
---@field package last_error? string why it was last sent again
local Exchange = {}
Exchange.__index = Exchange

local MOST_RETRIES, MOST_RETRIES_AFTER_RESET = 10, 3
local LARGEST_BODY, LARGEST_ERROR = 32 * 1024 * 1024, 64 * 1024
local BULK = 64 * 1024

---@package
function Exchange:send()
    local call = self.call
    self.identity = call.connection.credentials:identity(call)
    self.transfer = call:own(call.connection:start(self.request, self.identity))
    self.received, self.sent, self.was_reset = 0, clock.unix(), false
end

---Sends a request, and returns without waiting for its answer.
---@param call kubestatus.Call
---@param request kubestatus.Request
---@return kubestatus.Exchange
function Exchange.start(call, request)
    local timeout = request.timeout or call.connection.request_timeout
    local self = setmetatable({ call = call, request = request, time_left = timeout }, Exchange)
    self:send()
    return self
end

function Exchange:close()
    self.call:release(self.transfer)
end

function Exchange:is_ready()
    return self.transfer:has_news()
end

---@package
function Exchange:await()
    local call, started = self.call, clock.now()
    local limit = math.min(started + self.time_left, call.deadline)
    local in_bulk = self.received > BULK and not (self.request.query or {}).watch
    local is_ready = call:await({ self }, limit, in_bulk)
    local now = clock.now()
    self.time_left = self.time_left - (now - started)
    if is_ready and self.time_left > 0 and now < call.deadline then return end
    local allowed = self.request.timeout or call.connection.request_timeout
    local span = self.time_left <= 0 and "within " .. duration.format(allowed) or "in time"
    local message = "cannot %s: timed out, as %s did not answer %s; check it, or allow more time"
    message = message:format(self.request.action, errors.place(call.connection.endpoint), span)
    local earlier = not self.head and self.last_error
    failure.raise("timeout", earlier and message .. "; before that: " .. earlier or message)
end

---@package
---@param outcome kubestatus.TransferOutcome
---@param received? integer bytes of the body, if the head has come
function Exchange:fail(outcome, received)
    local connection = self.call.connection
    local place = errors.place(connection.endpoint)
    local code, message, is_reset = core.transport_error(outcome, place, received)
    self.was_reset = not received and is_reset
    -- Closing a client ends its transfers, which is no fault of the network.
    connection:check_open()
    -- A certificate may have been read between the rotation of its file and of its key's.
    if code == "config" then connection.credentials:forget(self.identity) end
    failure.raise(code, message)
end

---The next piece of the body. After a failure, the exchange stays open until its scope ends.
---@return kubestatus.Piece? piece nil at the end of a body that came whole
function Exchange:read()
    while true do
        local piece = self.transfer:read()
        if piece then
            self.received = self.received + #piece
            self.call:give_turn()
            return piece
        end
        local outcome = self.transfer:outcome()
        if outcome and outcome.code == 0 then return nil end
        if outcome then self:fail(outcome, self.received) end
        self:await()
    end
end

---@package
---@param pieces string[] gains the body, as far as it can be read
---@param most integer bytes, counted after inflation
---@return string[] pieces
function Exchange:read_into(pieces, most)
    for piece in self.read, self do
        pieces[#pieces + 1] = tostring(piece)
        if self.received > most then break end
    end
    return pieces
end

---Raises unless the status is 2xx.
---@package
---@return kubestatus.ResponseHead
function Exchange:await_head()
    local connection, head = self.call.connection, self.transfer:head()
    while not head do
        local outcome = self.transfer:outcome()
        if outcome then self:fail(outcome) end
        self:await()
        head = self.transfer:head()
    end
    if head.status >= 200 and head.status < 300 then
        if head.date then connection:note_date(head.date, self.sent) end
        return head
    end
    local pieces = {}
    local _, err = failure.try(self.read_into, self, pieces, LARGEST_ERROR)
    if err and err.code == "aborted" then error(err) end
    local body = table.concat(pieces)
    error(failure.of(core.http_error(self.request, head, body, self.identity, connection.endpoint)))
end

---@package
---@param attempt integer how many have failed
---@param err kubestatus.Failure
---@return number? seconds to wait before another attempt, if there should be one
function Exchange:retry_delay(attempt, err)
    local status, delay = err.http_status or 0, nil
    local is_get = (self.request.method or "GET") == "GET"
    -- After any other 5xx, a write may have taken effect.
    local may_repeat = status == 429 or status == 503 or (is_get and status >= 500)
    if may_repeat and err.retry_after and attempt <= MOST_RETRIES then
        delay = math.max(err.retry_after, 0) + core.backoff(1, clock.now()) / 2
    elseif self.was_reset and is_get and attempt <= MOST_RETRIES_AFTER_RESET then
        delay = core.backoff(attempt, clock.now())
    end
    local time_left = math.min(self.time_left, self.call.deadline - clock.now())
    return not self.request.once and delay and delay < time_left and delay or nil
end

---Waits until the server has accepted the request. If it does not, the exchange is closed.
---@return kubestatus.Exchange
function Exchange:accepted()
    local call, attempt, has_renewed = self.call, 0, false
    while true do
        local head, err = failure.try(self.await_head, self)
        self.head, attempt = head, attempt + 1
        if not err then return self end
        self:close()
        local delay = self:retry_delay(attempt, err)
        if err.http_status == 401 and not has_renewed then
            local has_changed = call.connection.credentials:renew(call, self.identity)
            delay, has_renewed = has_changed and 0 or nil, true
        end
        if not delay then error(err) end
        self.time_left, self.last_error = self.time_left - delay, err.message
        if call.on_retry then call.on_retry(err.message) end
        call:sleep(delay)
        self:send()
    end
end

---@param call kubestatus.Call
---@param request kubestatus.Request
---@return kubestatus.Exchange
function Exchange.open(call, request)
    return Exchange.start(call, request):accepted()
end

---A whole answer, which may be as large as one object.
---@param call kubestatus.Call
---@param request kubestatus.Request
---@return {body: string, head: kubestatus.ResponseHead}
function Exchange.fetch(call, request)
    return call:scoped(function()
        local self = Exchange.open(call, request)
        local body = table.concat(self:read_into({}, LARGEST_BODY))
        if #body <= LARGEST_BODY then return { body = body, head = self.head } end
        local message = "cannot %s: the answer is larger than the limit of 32 MiB for one object"
        failure.raise("input", message:format(request.action))
    end)
end

return Exchange
