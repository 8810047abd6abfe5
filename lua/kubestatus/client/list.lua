---Lists a kind page by page, reading each page as it arrives.
local Exchange = require("kubestatus.client.exchange")
local core = require("kubestatus.core")
local errors = require("kubestatus.client.errors")
local failure = require("kubestatus.failure")
local kinds = require("kubestatus.kinds")
local url = require("kubestatus.client.url")

local M = {}

local PAGE_SIZE = 500

---Protobuf halves the server's work, but only JSON can be handed on as whole objects.
---@param resource kubestatus.Resource
---@param needs_text? boolean
---@return string
function M.accept(resource, needs_text)
    if resource.key ~= kinds.of.Pod.key or needs_text then return "application/json" end
    return "application/vnd.kubernetes.protobuf, application/json"
end

---@class kubestatus.Listing
---@field call kubestatus.Call
---@field resource kubestatus.Resource
---@field query kubestatus.Query
---@field sink kubestatus.Sink
---@field action string
---@field path string
---@field limit? integer
---@field fresh? boolean
---@field ahead? kubestatus.Exchange the next page, already asked for
local Listing = {}
Listing.__index = Listing

---@param token? string
---@return kubestatus.Exchange?, string?, kubestatus.Failure?
function Listing:request_page(token)
    return Exchange.start(self.call, {
        action = self.action,
        path = self.path,
        accept = M.accept(self.resource, self.sink.text),
        fresh = self.fresh,
        query = {
            labelSelector = self.query.selector,
            fieldSelector = self.query.field_selector,
            resourceVersion = not token and self.query.resource_version or nil,
            -- With a limit, a version would mean exactly that one, and not that or a later one.
            resourceVersionMatch = not token and self.query.resource_version and "NotOlderThan"
                or nil,
            limit = self.limit,
            continue = token,
        },
    })
end

---@param exchange kubestatus.Exchange
---@param reader kubestatus.Reader
---@return kubestatus.ListHead|false|nil head false when the sink has had enough
---@return string? message
---@return kubestatus.Failure? failure
function Listing:read_page(exchange, reader)
    local place = "cannot " .. self.action
    while true do
        local piece, message, why = exchange:read()
        if why then return nil, message, why end
        if not piece then break end
        local items
        items, message, why = failure.within(place, reader:read(piece, self.sink.tally))
        if not items then return nil, message, why end
        -- The token comes first, so the server can prepare the next page while this one is read.
        local token = not self.ahead and reader:next_page()
        if token then self.ahead = self:request_page(token) end
        if not self.sink.tally then
            local goes_on
            goes_on, message, why = self.sink.take(items)
            if not goes_on then return goes_on, message, why end
        end
    end
    local head, message, why = failure.within(place, reader:finish())
    if not head or (head.lists == 1 and head.loose_objects == 0) then return head, message, why end
    return failure.new("api", place .. ": the answer is not a list")
end

---@param token? string
---@return kubestatus.ListHead|false|nil, string?, kubestatus.Failure?
function Listing:page(token)
    local exchange, message, why = self.ahead, nil, nil
    self.ahead = nil
    if not exchange then
        exchange, message, why = self:request_page(token)
    end
    if exchange then
        exchange, message, why = exchange:accepted()
    end
    if not exchange then return nil, message, why end
    local sink = self.sink
    local reader = core.reader({ yields = sink.yields, labels = sink.labels, text = sink.text })
    local head
    head, message, why = self:read_page(exchange, self.call:own(reader))
    self.call:release(reader)
    exchange:close()
    return head, message, why
end

---@return true?, string?, kubestatus.Failure?
function Listing:run()
    local token, used = nil, {}
    while true do
        local head, message, why = self:page(token)
        if head == false then return true end
        local has_expired = token and why and why.http_status == 410
        if head then
            token, self.sink.resource_version = head.next_page, head.resource_version
            if not token then return true end
        elseif has_expired and self.limit and self.sink.restart then
            -- In one piece this time, so that it cannot expire again.
            self.sink.restart()
            token, self.limit, used = nil, nil, {}
        elseif has_expired and why and why.next_page and not self.sink.restart then
            token = why.next_page
        else
            return nil, message, why
        end
        if used[token] then
            return failure.new("api", ("cannot %s: the server repeats a page"):format(self.action))
        end
        if token then used[token] = true end
    end
end

---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@param fresh? boolean on new connections
---@return true?, string?, kubestatus.Failure?
function M.scan(call, resource, query, sink, fresh)
    local path, message, why = url.path(resource, query.namespace)
    if not path then return nil, message, why end
    local listing = setmetatable({
        call = call,
        resource = resource,
        query = query,
        sink = sink,
        path = path,
        action = errors.action("list", resource, query.namespace),
        limit = PAGE_SIZE,
        fresh = fresh,
    }, Listing)
    local completed
    completed, message, why = listing:run()
    if listing.ahead then listing.ahead:close() end
    return completed, message, why
end

return M
