---Lists a kind page by page, reading each page as it arrives.
local Exchange = require("kubestatus.source.cluster.exchange")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local errors = require("kubestatus.source.cluster.errors")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

local M = {}

local PAGE_SIZE = 500
local ANY_LIST = { List = true, PartialObjectMetadataList = true }
-- The server gives up on an answer that goes unread for a minute, and cuts it off.
local LONGEST_UNREAD = 10

---Protobuf halves the server's work, but only JSON can be handed on as whole objects.
---@param resource kubestatus.Resource
---@param needs_text any
---@param partial "PartialObjectMetadata"|"PartialObjectMetadataList" for when metadata is enough
---@return string
function M.accept(resource, needs_text, partial)
    if needs_text then return "application/json" end
    if resource.is_judged_by_metadata then
        return ("application/json;as=%s;g=meta.k8s.io;v=v1, application/json"):format(partial)
    end
    local is_pod = resource.key == kinds.of.Pod.key
    return is_pod and "application/vnd.kubernetes.protobuf, application/json" or "application/json"
end

---@param scope kubestatus.Query
---@return table<string, any> parameters of a list or a watch
function M.selectors(scope)
    local by_name = scope.name and "metadata.name=" .. scope.name:gsub("[\\,=]", "\\%0")
    return { labelSelector = scope.selector, fieldSelector = by_name or scope.field_selector }
end

---A document that stops short is the connection's fault, even if HTTP saw nothing wrong.
---@param action string for messages
---@param reader kubestatus.Reader
---@return kubestatus.ListHead
function M.finish(action, reader)
    local head, err = failure.try(reader.finish, reader)
    if head then return head end
    ---@cast err -?
    return failure.raise("transport", ("cannot %s: %s; try again"):format(action, err.message))
end

---Any JSON array would otherwise pass for an empty list, and so would a list of something else.
---@param resource kubestatus.Resource
---@param head kubestatus.ListHead
---@return boolean
local function is_list_of(resource, head)
    if head.lists ~= 1 or head.loose_objects > 0 or head.is_bare_array then return false end
    if not head.kind then return head.resource_version ~= nil or head.has_items end
    -- A definition may give its list any name.
    if not kinds.by_key[resource.key] then return true end
    return ANY_LIST[head.kind] or head.kind == resource.kind .. "List"
end

---@class kubestatus.Listing
---@field call kubestatus.Call
---@field resource kubestatus.Resource
---@field query kubestatus.Query
---@field sink kubestatus.Sink
---@field request kubestatus.Request for any page
---@field limit? integer
---@field ahead? kubestatus.Exchange the next page, already asked for
---@field asked_ahead? number when, on the monotonic clock
---@field held {[integer]: table[], count: integer} batches not yet given, and their items
local Listing = {}
Listing.__index = Listing

---@param token? string
---@return kubestatus.Exchange
function Listing:request_page(token)
    local asked = self.query
    local query = M.selectors(asked)
    query.limit, query.continue = self.limit, token
    if not token and (asked.resource_version or "") ~= "" then
        -- With a limit, a version would mean exactly that one, and not that or a later one.
        query.resourceVersion, query.resourceVersionMatch = asked.resource_version, "NotOlderThan"
    end
    return Exchange.start(self.call, tables.merged(self.request, { query = query }))
end

---@return boolean goes_on false when the sink has had enough
function Listing:hand_over()
    local batches = self.held
    self.held = { count = 0 }
    for _, items in ipairs(batches) do
        if not self.sink.take(items) then return false end
        self.call:give_turn()
    end
    return true
end

---A sink that cannot forget gets a page only once it is whole, so a slow one holds up no answer
---either. A page of more than was asked for is not held, which keeps memory constant.
---@param items table[]
---@return boolean goes_on
function Listing:offer(items)
    local sink, held = self.sink, self.held
    if sink.tally or #items == 0 then return true end
    held[#held + 1], held.count = items, held.count + #items
    if sink.restart or held.count > PAGE_SIZE then return self:hand_over() end
    return true
end

---@param exchange kubestatus.Exchange
---@param reader kubestatus.Reader
---@return kubestatus.ListHead? head nil when the sink has had enough
function Listing:read_page(exchange, reader)
    local action, tally = self.request.action, self.sink.tally
    -- With one connection, the next page would take the one that a callback needs.
    local may_ask_ahead = self.call.connection.max_connections > 1
    errors.reject_web_page(action, exchange.head)
    for piece in exchange.read, exchange do
        local items = failure.within("cannot " .. action, reader.read, reader, piece, tally)
        -- The token comes first, so the server can prepare the next page while this one is read.
        local token = may_ask_ahead and not self.asked_ahead and reader:next_page()
        if token then
            self.ahead, self.asked_ahead = failure.try(self.request_page, self, token), clock.now()
        end
        if not self:offer(items) then return nil end
    end
    local head = M.finish(action, reader)
    if not is_list_of(self.resource, head) then
        local message = "cannot %s: the answer is not a list; check the server's address"
        failure.raise("api", message:format(action))
    end
    return self:hand_over() and head or nil
end

---@param token? string
---@return kubestatus.ListHead? head nil when the sink has had enough
function Listing:page(token)
    local exchange = self.ahead
    if exchange and clock.now() - self.asked_ahead > LONGEST_UNREAD then
        exchange:close()
        exchange = nil
    end
    self.ahead, self.asked_ahead = nil, nil
    exchange = (exchange or self:request_page(token)):accepted()
    local options = tables.merged(self.sink, { now = math.floor(self.call.connection:unix()) })
    if options.yields == "records" then
        options.kind, options.api_version = self.resource.kind, self.resource.api_version
    end
    local reader = core.reader(options)
    local head = self:read_page(exchange, self.call:own(reader))
    self.call:release(reader)
    exchange:close()
    return head
end

---@return string? version
function Listing:run()
    local token, used = nil, {}
    while true do
        local head, err = failure.try(self.page, self, token)
        if not (head or err) then return end
        local has_expired = token and err and err.http_status == 410
        if head then
            token = head.next_page
            if not token then return head.resource_version end
        elseif has_expired and self.limit and self.sink.restart then
            -- In one piece this time, so that it cannot expire again.
            self.sink.restart()
            token, self.limit, used = nil, nil, {}
        elseif has_expired and err and err.next_page and not self.sink.restart then
            token = err.next_page
        else
            error(err)
        end
        local message = "cannot %s: the server repeats a page"
        if used[token] then failure.raise("api", message:format(self.request.action)) end
        if token then used[token] = true end
    end
end

---@param call kubestatus.Call
---@param resource kubestatus.Resource
---@param query kubestatus.Query
---@param sink kubestatus.Sink
---@param fresh? boolean on new connections
---@return string? version from which a watch can go on
function M.scan(call, resource, query, sink, fresh)
    local request = core.request("list", resource, query.namespace)
    request.accept = M.accept(resource, sink.text, "PartialObjectMetadataList")
    request.fresh = fresh
    local listing = { call = call, resource = resource, query = query, sink = sink }
    listing.request, listing.limit, listing.held = request, PAGE_SIZE, { count = 0 }
    local version, err = call:try(Listing.run, setmetatable(listing, Listing))
    -- A selector that the server rejects is the caller's mistake, as it is on a dump.
    local is_rejected = err and err.http_status == 400 and err.reason == "BadRequest"
    if is_rejected and (query.selector or query.field_selector) then err.code = "input" end
    if err then error(err) end
    return version
end

return M
