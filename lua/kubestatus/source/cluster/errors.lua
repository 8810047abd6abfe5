---Turns what libcurl and the API server report into failures that say what to do.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")

local M = {}

---@param endpoint kubestatus.Endpoint
---@return string
function M.place(endpoint)
    if not endpoint.proxy_name then return endpoint.name end
    return ("%s through the proxy %s"):format(endpoint.name, endpoint.proxy_name)
end

---@param action string what was tried, such as "list pods in namespace prod"
---@param http_status integer
---@param status kubestatus.ApiStatus
---@return kubestatus.Failure
function M.from_status(action, http_status, status)
    return failure.of(core.status_error(action, http_status, status))
end

---Raises on a login page or a web server's front page, which come with status 200.
---@param action string
---@param head kubestatus.ResponseHead
function M.reject_web_page(action, head)
    if not (head.content_type or ""):find("^text/html") then return end
    local message = "cannot %s: the answer is a web page; check that the address is an API server's"
    failure.raise("api", message:format(action), { http_status = head.status })
end

return M
