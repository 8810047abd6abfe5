---Errors that a caller can act on. They are raised inside the library, and `public` turns them into
---`nil, message, failure` at its edge.
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Failure
---@field code string
---@field message string only inside the library
---@field http_status? integer
---@field reason? string the API server's own word for it, such as `Expired`
---@field absent? "object"|"kind" what a `not_found` did not find
---@field kinds? string[] those of the category that was given for a kind
---@field applied? kubestatus.Target[] what `apply` had applied before it failed
---@field retry_after? integer seconds for which the server asked to be left alone
---@field next_page? string the token that the server offers in place of an expired one

local M = {}

local Failure = core.Failure

function Failure:__tostring()
    return self.message
end

---@param code string
---@param message string may hold text from a cluster or a file, which is made safe to print
---@param details? table becomes the failure
---@return kubestatus.Failure
function M.of(code, message, details)
    details = details or {}
    details.code, details.message = code, core.printable(message)
    return setmetatable(details, Failure)
end

---Raises a new failure. One that was caught is raised again with `error`.
---@param code string
---@param message string
---@param details? table
---@return any never so that `value or raise(...)` keeps the type of the value
function M.raise(code, message, details)
    error(M.of(code, message, details))
end

local function caught(succeeded, ...)
    if succeeded then return ... end
    if getmetatable((...)) ~= Failure then error((...), 0) end
    return nil, ...
end

---Calls a function, and returns its one result, or nil and its failure. Other errors pass.
---@generic T
---@param work fun(...): T
---@return T? result
---@return kubestatus.Failure? failure
function M.try(work, ...)
    return caught(pcall(work, ...))
end

---Calls a function, and says in its failure where that happened.
---@generic T
---@param place string
---@param work fun(...): T
---@return T
function M.within(place, work, ...)
    local result, err = M.try(work, ...)
    if err then M.raise(err.code, place .. ": " .. err.message, err) end
    return result
end

---@param err kubestatus.Failure
---@return table details the plain table that a caller gets, which has no message
function M.details(err)
    local details = tables.merged(err)
    details.message = nil
    return details
end

local function as_returned(result, ...)
    local err = ...
    if result ~= nil or getmetatable(err) ~= Failure then return result, ... end
    return nil, err.message, M.details(err)
end

---Makes a function return `nil, message, failure` in place of raising a failure.
---@param work function
---@return function
function M.public(work)
    return function(...)
        return as_returned(M.try(work, ...))
    end
end

M.is_absent_kind, M.is_tolerable = core.is_absent_kind, core.is_tolerable

---Whether an error is the one that the interpreter raises on Ctrl-C.
---@param problem any
---@return boolean
function M.is_interrupt(problem)
    return tostring(problem):find("interrupted!", 1, true) ~= nil
end

---Calls a function whose errors are the input's fault. Ctrl-C is not one of them, and passes.
---@param work function
---@return any result
---@return string? problem
function M.attempt(work, ...)
    local succeeded, result = pcall(work, ...)
    if succeeded then return result end
    if M.is_interrupt(result) then error(result, 0) end
    return nil, tostring(result)
end

return M
