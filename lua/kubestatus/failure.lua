---The shape of every error that a caller can act on: `nil, message, failure`.
local core = require("kubestatus.core")

---@class kubestatus.Failure
---@field code string
---@field http_status? integer
---@field reason? string the API server's own word for it, such as `Expired`
---@field absent? "object"|"kind" what a `not_found` did not find
---@field kinds? string[] those of the category that was given for a kind
---@field retry_after? integer seconds for which the server asked to be left alone
---@field next_page? string the token that the server offers in place of an expired one

local M = {}

---@param code string
---@param message string may hold text from a cluster or a file, which is made safe to print
---@param details? table becomes the failure
---@return nil
---@return string message
---@return kubestatus.Failure
function M.new(code, message, details)
    details = details or {}
    details.code = code
    return nil, core.printable(message), details
end

---Passes on a result, saying where its failure happened if it is one.
---@generic T
---@param place string
---@param result T?
---@param message? string
---@param failure? kubestatus.Failure
---@return T?, string?, kubestatus.Failure?
function M.within(place, result, message, failure)
    if not failure then return result end
    return M.new(failure.code, place .. ": " .. message, failure)
end

---Whether the source is known to have no such kind. A mere 404 may come from a proxy.
---@param failure? kubestatus.Failure
---@return boolean
function M.is_absent_kind(failure)
    return failure ~= nil and failure.absent == "kind" and not failure.http_status
end

---Whether a verdict may be given without what could not be read. After any other failure, what
---was not read may be the trouble.
---@param failure kubestatus.Failure
---@return boolean
function M.is_tolerable(failure)
    return failure.code == "forbidden" and failure.reason ~= "Proxy" or M.is_absent_kind(failure)
end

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
