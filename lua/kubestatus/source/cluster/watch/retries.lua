---Which of a reflector's failures are transient, and how long to wait after each.
local backoff = require("kubestatus.source.cluster.backoff")
local clock = require("kubestatus.util.clock")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")

---@class kubestatus.Retries
---@field has_watched? boolean
---@field package hub kubestatus.Hub
---@field is_built_in boolean
---@field failures integer in a row
---@field package has_read? boolean
---@field package refused_since? number
local Retries = {}
Retries.__index = Retries

Retries.FORBIDDEN_RETRY_DELAY = 30
-- An API server that has just restarted refuses everyone until it has loaded its roles.
Retries.REFUSAL_GRACE = 20

local LONGEST_RETRY_AFTER = 32

---@param hub kubestatus.Hub
---@param resource kubestatus.Resource
---@return kubestatus.Retries
function Retries.new(hub, resource)
    local is_built_in = kinds.by_key[resource.key] == resource
    return setmetatable({ hub = hub, is_built_in = is_built_in, failures = 0 }, Retries)
end

function Retries:note_answer()
    self.hub.has_answered, self.hub.has_read = true, true
    self.has_read, self.refused_since = true, nil
end

---@package
---@param err kubestatus.Failure
---@return boolean
function Retries:is_transient(err)
    local hub = self.hub
    if hub:is_transient(err) then return true end
    local is_tolerable = failure.is_tolerable(err)
    if not (is_tolerable or err.code == "unauthorized" or err.reason == "CredentialPlugin") then
        -- Discovery may list a new definition a moment before it is served.
        if err.absent == "kind" and not self.is_built_in then return true end
        -- Once a list has come whole the address is right, so a proxy may be at fault for a moment.
        local is_bad_selector = err.http_status == 400 and err.code == "input" and self.failures > 1
        return (self.has_read or hub.has_read and not is_bad_selector) == true
    end
    self.refused_since = self.refused_since or clock.now()
    local has_worked = self.has_read or hub.has_read and not is_tolerable
    local since = has_worked and self.refused_since or hub.last_outage
    return clock.now() - since < Retries.REFUSAL_GRACE
end

---@param err kubestatus.Failure
---@return number seconds
---@return boolean is_transient
function Retries:after(err)
    self.failures = self.failures + 1
    if err.code == "transport" then self.hub.last_outage = clock.now() end
    if not self:is_transient(err) then return Retries.FORBIDDEN_RETRY_DELAY, false end
    local asked = math.min(err.retry_after or 0, LONGEST_RETRY_AFTER)
    return math.max(backoff(self.failures), asked), true
end

---@param err kubestatus.Failure of a watch
---@return boolean whether to poll instead
function Retries:may_not_watch(err)
    local status = err.http_status
    if err.code ~= "forbidden" then
        return status == 405 or (status == 400 and self.has_read) == true
    end
    local now = clock.now()
    return not self.has_watched or now - (self.refused_since or now) >= Retries.REFUSAL_GRACE / 2
end

---A list would lose what came and went meanwhile, so only a fault of the version itself ends it.
---@param err kubestatus.Failure of a watch
---@param had_opened? boolean
---@return boolean
function Retries.keeps_version(err, had_opened)
    local status = err.http_status
    if not status then
        return err.code == "transport" or err.code == "timeout" or err.reason == "CredentialPlugin"
    end
    local is_too_new = err.reason == "Timeout"
    local is_transient = status == 401 or status == 403 or status >= 500
    return status == 429 or (is_transient and not had_opened and not is_too_new)
end

return Retries
