---The fast path: a pod list in JSON or protobuf becomes summaries, whole or in pieces.
local failure = require("kubestatus.util.failure")
local check = require("kubestatus.util.check")
local classify = require("kubestatus.classify")
local core = require("kubestatus.core")
local format = require("kubestatus.source.dump.format")
local pieces = require("kubestatus.source.dump.pieces")
local tables = require("kubestatus.util.tables")

local M = {}

---What a list says of itself.
---@class kubestatus.ScannedList
---@field kind? string
---@field resource_version? string
---@field next_page? string
---@field remaining? integer

---@class kubestatus.Scanner
---@field package _reader kubestatus.Reader
---@field package _message? string set once it has failed
---@field package _failure? kubestatus.Failure
local Scanner = {}
Scanner.__index = Scanner

---@generic T
---@param scanner kubestatus.Scanner
---@param result T?
---@return T?, string?, kubestatus.Failure?
local function noting_failure(scanner, result, message, err)
    scanner._message, scanner._failure = message, err
    return result, message, err
end

---@param chunk string the next bytes, cut anywhere
---@return kubestatus.Summary[]? summaries of the pods that this chunk completed
---@return string? message
---@return kubestatus.Failure? failure
function Scanner:feed(chunk)
    check.argument("scanner:feed", "the chunk", chunk, check.string)
    if self._failure then return nil, self._message, self._failure end
    return noting_failure(self, failure.public(self._reader.read)(self._reader, chunk))
end

---Fails unless the list was whole.
---@return kubestatus.ScannedList?, string?, kubestatus.Failure?
function Scanner:finish()
    if self._failure then return nil, self._message, self._failure end
    local head, message, err =
        noting_failure(self, failure.public(self._reader.finish)(self._reader))
    if not head then return nil, message, err end
    return {
        kind = head.kind,
        resource_version = head.resource_version,
        next_page = head.next_page,
        remaining = head.remaining,
    }
end

---@param caller string
---@param options any
---@return kubestatus.Scanner
local function new_scanner(caller, options)
    local given = check.options(caller, options, classify.OPTIONS.pod)
    given.yields = "summaries"
    return setmetatable({ _reader = core.reader(given) }, Scanner)
end

---Scans a pod list in JSON or protobuf that arrives in pieces.
---@param options? {now: number|string|nil, labels: boolean?}
---@return kubestatus.Scanner
function M.scanner(options)
    return new_scanner("scanner", options)
end

---@param scanner kubestatus.Scanner
---@param bytes string in any form but plain JSON and protobuf
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
local function feed_converted(scanner, bytes)
    local head, text, message, err = format.text_of(pieces.of_text(bytes))
    if err then return nil, message, err end
    local summaries = {}
    local completed
    completed, message, err = pieces.each(format.json_of(head, text), function(piece)
        local more, problem, cause = scanner:feed(piece)
        return more and tables.extend(summaries, more) and true, problem, cause
    end)
    return completed and summaries or nil, message, err
end

---Summarises a whole pod list.
---@param bytes string
---@param options? {now: number|string|nil, labels: boolean?}
---@return kubestatus.Summary[]?, string?, kubestatus.Failure?
function M.scan(bytes, options)
    local scanner = new_scanner("scan", options)
    check.argument("scan", "the list", bytes, check.string)
    local feed = format.streams(bytes) and scanner.feed or feed_converted
    local summaries, message, err = feed(scanner, bytes)
    if err then return nil, message, err end
    local whole
    whole, message, err = scanner:finish()
    if not whole then return nil, message, err end
    return summaries
end

check.guard_methods(Scanner, "scanner")

return M
