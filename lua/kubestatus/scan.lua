---The fast path: a pod list in JSON or protobuf becomes summaries, whole or in pieces.
local check = require("kubestatus.util.check")
local classify = require("kubestatus.classify")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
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
---@field package _failure? kubestatus.Failure
local Scanner = {}
Scanner.__index = Scanner

---A reader cannot be used after a failure, so every later call raises the same one.
---@param scanner kubestatus.Scanner
---@param method function of the reader
---@param chunk? string
---@return any
local function call_reader(scanner, method, chunk)
    if scanner._failure then error(scanner._failure) end
    local result, err = failure.try(method, scanner._reader, chunk)
    scanner._failure = err
    return result or error(err)
end

---@param chunk string the next bytes, cut anywhere
---@return kubestatus.Summary[] summaries of the pods that this chunk completed
function Scanner:feed(chunk)
    check.argument("scanner:feed", "the chunk", chunk, check.string)
    return call_reader(self, self._reader.read, chunk)
end

---Fails unless the list was whole.
---@return kubestatus.ScannedList
function Scanner:finish()
    local head = call_reader(self, self._reader.finish)
    return {
        kind = head.kind,
        resource_version = head.resource_version,
        next_page = head.next_page,
        remaining = head.remaining,
    }
end

check.guard_methods(Scanner, "scanner")

---@param caller string
---@param options any
---@return kubestatus.Reader
local function new_reader(caller, options)
    local given = check.options(caller, options, classify.OPTIONS.pod)
    given.yields = "summaries"
    return core.reader(given)
end

---Scans a pod list in JSON or protobuf that arrives in pieces.
---@param options? kubestatus.SummaryOptions
---@return kubestatus.Scanner
function M.scanner(options)
    return setmetatable({ _reader = new_reader("scanner", options) }, Scanner)
end

---Summarises a whole pod list.
---@param bytes string
---@param options? kubestatus.SummaryOptions
---@return kubestatus.Summary[]
function M.scan(bytes, options)
    local reader, summaries = new_reader("scan", options), {}
    check.argument("scan", "the list", bytes, check.string)
    if core.streams(bytes) then
        summaries = reader:read(bytes)
    else
        local input = assert(core.input({ text = bytes }, {}))
        while input:next() do
            tables.extend(summaries, reader:read(input))
        end
    end
    reader:finish()
    return summaries
end

return M
