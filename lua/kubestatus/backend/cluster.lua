---A cluster as a backend, whose methods return their failures where the cluster's raise them.
local failure = require("kubestatus.util.failure")

local METHODS = { "run", "kinds", "resolve", "rediscover", "scan", "fetch", "log_request", "logs" }

---@param api kubestatus.Api
---@return kubestatus.Api
return function(api)
    local backend = {}
    for _, name in ipairs(METHODS) do
        backend[name] = function(_, ...)
            return failure.public(api[name])(api, ...)
        end
    end
    return setmetatable(backend, { __index = api })
end
