---One request and its answer, with the retries that are safe before any of the body is used.
local backoff = require("kubestatus.source.cluster.backoff")
local clock = require("kubestatus.util.clock")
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
---@field package last_refusal? string why it was last sent again
local Exchange = {}
Exchange.__index = Exchange

local MOST_RETRIES, MOST_RETRIES_AFTER_RESET = 10, 3
local LARGEST_BODY, LARGEST_ERROR = 32 * 1024 * 1024, 64 * 1024
local BULK = 64 * 1024

---@return true?, string?, kubestatus.Failure?
function Exchange:send()
    local connection = self.call.connection
    local identity, message, err = connection.credentials:identity(self.call)
    if not identity then return nil, message, err end
    local transfer
    transfer, message, err = connection:start(self.request, identity)
    if not transfer then return nil, message, err end
    self.identity, self.transfer, self.received = identity, self.call:own(transfer), 0
    self.sent = clock.unix()
    return true
end

---Sends a request, and returns without waiting for its answer.
---@param call kubestatus.Call
---@param request kubestatus.Request
---@return kubestatus.Exchange?, string?, kubestatus.Failure?
function Exchange.start(call, request)
    local timeout = request.timeout or call.connection.request_timeout
    local self = setmetatable({ call = call, request = request, time_left = timeout }, Exchange)
    local sent, message, err = self:send()
    if not sent then return nil, message, err end
    return self
end

function Exchange:close()
    self.call:release(self.transfer)
end

function Exchange:is_ready()
    return self.transfer:has_news()
end

---@return true?, string?, kubestatus.Failure?
function Exchange:await()
    local call, started = self.call, clock.now()
    local limit = math.min(started + self.time_left, call.deadline)
    local in_bulk = self.received > BULK and not (self.request.query or {}).watch
    local is_ready, message, err = call:await({ self }, limit, in_bulk)
    if err then return nil, message, err end
    local now = clock.now()
    self.time_left = self.time_left - (now - started)
    if is_ready and self.time_left > 0 and now < call.deadline then return true end
    local allowed = self.request.timeout or call.connection.request_timeout
    local span = self.time_left <= 0 and "within " .. duration.format(allowed) or "in time"
    local server = errors.place(call.connection.endpoint)
    message = "cannot %s: timed out, as %s did not answer %s; check it, or allow more time"
    message = message:format(self.request.action, server, span)
    local earlier = not self.head and self.last_refusal
    return failure.new("timeout", earlier and message .. "; before that: " .. earlier or message)
end

---Closing a client ends its transfers, which is no fault of the network.
---@param outcome kubestatus.TransferOutcome
---@param received? integer
---@return nil, string, kubestatus.Failure
function Exchange:broken(outcome, received)
    local connection = self.call.connection
    if connection.is_closed then return errors.closed() end
    return errors.transport(errors.place(connection.endpoint), outcome, received)
end

---The next piece of the body.
---@return kubestatus.Piece|false|nil piece false at the end of a body that came whole
---@return string? message
---@return kubestatus.Failure? failure
function Exchange:read()
    while true do
        local piece = self.transfer:read()
        if piece then
            self.received = self.received + #piece
            self.call:give_turn()
            return piece
        end
        local outcome = self.transfer:outcome()
        if outcome and outcome.code == 0 then return false end
        if outcome then return self:broken(outcome, self.received) end
        local goes_on, message, err = self:await()
        if not goes_on then return nil, message, err end
    end
end

---@param most integer bytes, counted after inflation
---@return string body as far as it was read
---@return string? message
---@return kubestatus.Failure? failure
function Exchange:read_up_to(most)
    local pieces = {}
    local piece, message, err
    repeat
        piece, message, err = self:read()
        pieces[#pieces + 1] = piece and tostring(piece) or ""
    until not piece or self.received > most
    return table.concat(pieces), message, err
end

---@return kubestatus.ResponseHead? head of an answer with a 2xx status
---@return string? message
---@return kubestatus.Failure? failure
---@return boolean? was_reset
function Exchange:await_head()
    local head = self.transfer:head()
    while not head do
        local outcome = self.transfer:outcome()
        if outcome then
            local _, message, err = self:broken(outcome)
            -- A certificate may have been read between the rotation of its file and of its key's.
            if err.code == "config" then self.call.connection.credentials:forget(self.identity) end
            return nil, message, err, errors.is_reset(outcome)
        end
        local goes_on, message, err = self:await()
        if not goes_on then return nil, message, err end
        head = self.transfer:head()
    end
    if head.status >= 200 and head.status < 300 then
        if head.date then self.call.connection:note_date(head.date, self.sent) end
        return head
    end
    local body, message, err = self:read_up_to(LARGEST_ERROR)
    if err and err.code == "aborted" then return nil, message, err end
    return errors.http(
        self.request.action,
        head,
        body,
        self.identity,
        self.call.connection.endpoint
    )
end

---@param attempt integer how many have failed
---@param err kubestatus.Failure
---@param was_reset? boolean
---@return number? seconds to wait before another attempt, if there should be one
function Exchange:retry_delay(attempt, err, was_reset)
    local status, delay = err.http_status or 0, nil
    local is_get = (self.request.method or "GET") == "GET"
    if (status == 429 or status >= 500) and err.retry_after and attempt <= MOST_RETRIES then
        delay = math.max(err.retry_after, 0) + backoff(1) / 2
    elseif was_reset and is_get and attempt <= MOST_RETRIES_AFTER_RESET then
        delay = backoff(attempt)
    end
    local time_left = math.min(self.time_left, self.call.deadline - clock.now())
    return not self.request.once and delay and delay < time_left and delay or nil
end

---Waits until the server has accepted the request. Otherwise the exchange is closed.
---@return kubestatus.Exchange?, string?, kubestatus.Failure?
function Exchange:accepted()
    local attempt, has_renewed = 0, false
    while true do
        attempt = attempt + 1
        local head, message, err, was_reset = self:await_head()
        self.head = head
        if not err then return self end
        self:close()
        local delay = self:retry_delay(attempt, err, was_reset)
        if err.http_status == 401 and not has_renewed then
            local credentials = self.call.connection.credentials
            local has_changed, problem, cause = credentials:renew(self.call, self.identity)
            if cause then return nil, problem, cause end
            delay, has_renewed = has_changed and 0 or nil, true
        end
        if not delay then return nil, message, err end
        self.time_left, self.last_refusal = self.time_left - delay, message
        if self.call.on_retry then
            self.call.on_retry(message --[[@as string]])
        end
        local goes_on
        goes_on, message, err = self.call:sleep(delay)
        if goes_on then
            goes_on, message, err = self:send()
        end
        if not goes_on then return nil, message, err end
    end
end

---@param call kubestatus.Call
---@param request kubestatus.Request
---@return kubestatus.Exchange?, string?, kubestatus.Failure?
function Exchange.open(call, request)
    local self, message, err = Exchange.start(call, request)
    if not self then return nil, message, err end
    return self:accepted()
end

---A whole answer, which may be as large as one object.
---@param call kubestatus.Call
---@param request kubestatus.Request
---@return {body: string, head: kubestatus.ResponseHead}?, string?, kubestatus.Failure?
function Exchange.fetch(call, request)
    local self, message, err = Exchange.open(call, request)
    if not self then return nil, message, err end
    local body
    body, message, err = self:read_up_to(LARGEST_BODY)
    self:close()
    if err then return nil, message, err end
    if #body <= LARGEST_BODY then return { body = body, head = self.head } end
    message = "cannot %s: the answer is larger than the limit of 32 MiB for one object"
    return failure.new("input", message:format(request.action))
end

return Exchange
