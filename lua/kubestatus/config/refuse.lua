---Raises the failure for a configuration that cannot be used.
local failure = require("kubestatus.util.failure")

---@param message string a format for the other arguments
---@return any never
return function(message, ...)
    return failure.raise("config", message:format(...))
end
