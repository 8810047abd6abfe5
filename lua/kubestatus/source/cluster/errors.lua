---Turns what libcurl and the API server report into failures that say what to do.
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")

local M = {}

local LONGEST_QUOTE, SHORTEST_SECRET = 300, 8

local AGAIN = "try again"
local CHECK_PROXY = "check the proxy's address, user and password"

-- By libcurl's code: what failed, what to do, and the failure's code if it is not `transport`.
local TRANSPORT = {
    [1] = { "%s does not answer in HTTP", "check its address" },
    [5] = { "cannot find the proxy for %s", CHECK_PROXY },
    [6] = { "cannot find the host of %s", "check the server's address and this machine's DNS" },
    [7] = { "cannot connect to %s", "check that it is up and its address is right" },
    [18] = { "the answer from %s was cut off", AGAIN },
    [28] = { "cannot connect to %s in time", "check the network and any firewall" },
    [35] = { "the TLS handshake with %s failed", "check that it serves HTTPS on that port" },
    [52] = { "%s closed the connection without an answer", AGAIN },
    [55] = { "the connection to %s broke", AGAIN },
    [56] = { "the connection to %s broke and the answer was cut off", AGAIN },
    [58] = {
        "cannot use the client certificate for %s",
        "check that its key matches it and has no pass phrase",
        "config",
    },
    [60] = {
        "cannot verify the TLS certificate of %s",
        "check the certificate authority (CA) and the server name in the configuration",
    },
    [61] = { "the compressed answer from %s is corrupt", AGAIN },
    [77] = { "cannot use the certificate authority (CA) for %s", "check that it is PEM", "config" },
    [97] = { "cannot reach %s", CHECK_PROXY },
}
local NO_DESCRIPTOR =
    { "cannot connect to %s", "raise the limit (ulimit -n), or lower max_connections" }
local UNKNOWN = { "the request to %s failed", "check the network" }

---libcurl gives a proxy's refusal the code of a broken connection, or from 8.20 of a refused one.
---@param outcome kubestatus.TransferOutcome
---@return table
local function description_of(outcome)
    if outcome.lacked_descriptor then return NO_DESCRIPTOR end
    -- Later versions call a key that they cannot use a bad argument.
    if outcome.code == 43 and outcome.message:find("private key") then return TRANSPORT[58] end
    local is_refusal = (outcome.proxy_status or 0) >= 300
    local has_hung_up = outcome.code == 56 and outcome.message:find("CONNECT", 1, true)
    return TRANSPORT[(is_refusal or has_hung_up) and 97 or outcome.code] or UNKNOWN
end

---@param endpoint kubestatus.Endpoint
---@return string
function M.place(endpoint)
    if not endpoint.proxy_name then return endpoint.name end
    return ("%s through the proxy %s"):format(endpoint.name, endpoint.proxy_name)
end

---@param endpoint kubestatus.Endpoint
---@param outcome kubestatus.TransferOutcome
---@param received? integer bytes of the body
---@return kubestatus.Failure
function M.transport(endpoint, outcome, received)
    local known = description_of(outcome)
    local detail = known == TRANSPORT[7] and outcome.os_error or outcome.message
    if outcome.lacked_descriptor then detail = "out of file descriptors" end
    local offset = received and (" at byte %d"):format(received) or ""
    local what = known[1]:format(M.place(endpoint)) .. offset
    return failure.of(known[3] or "transport", ("%s: %s; %s"):format(what, detail, known[2]))
end

---Whether the connection went away, as opposed to never being made.
---@param outcome kubestatus.TransferOutcome
---@return boolean
function M.is_reset(outcome)
    local known = description_of(outcome)
    return known == TRANSPORT[52] or known == TRANSPORT[55] or known == TRANSPORT[56]
end

---A proxy's error page may repeat the request's headers.
---@param text string
---@param header? string
---@return string
local function redact(text, header)
    if not header then return text end
    local secret, parts, from = header:match(" (.+)$"), {}, 1
    -- By itself, a very short one would be found inside ordinary words.
    if #secret < SHORTEST_SECRET then secret = header end
    while true do
        local first, last = text:find(secret, from, true)
        parts[#parts + 1] = text:sub(from, (first or 0) - 1)
        if not last then return table.concat(parts, "[redacted]") end
        from = last + 1
    end
end

---Proxies and flow control answer in plain text or HTML.
---@param body string
---@return string
local function quote(body)
    local text = body:sub(1, 2048)
    if text:find("^%s*<") then text = text:gsub("<[^<>]*>", " ") end
    text = text:gsub("%s+", " "):match("^ ?(.-) ?$")
    return describe.without_middle(text, LONGEST_QUOTE)
end

local CODES =
    { [401] = "unauthorized", [403] = "forbidden", [404] = "not_found", [409] = "conflict" }

local ADVICE = {
    [401] = "the credentials were refused: check the token or client certificate, or log in again",
    [403] = "ask for a Role that allows it",
    [404] = "check the kind, and the path in the server's address",
    [407] = CHECK_PROXY,
    [409] = "read the object again and retry",
    [410] = "start again from a current version",
    [429] = "the server is overloaded: try again later",
}

---@param http_status integer
---@param status kubestatus.ApiStatus
---@return string?
local function advice_for(http_status, status)
    if http_status < 400 then
        return "redirects are not followed: use the API server's own address"
    elseif http_status >= 500 then
        return "the server or a proxy before it is in trouble: try again later"
    elseif http_status == 404 and status.name then
        return "check the name and the namespace"
    elseif status.reason == "Proxy" then
        return "this is not the API server's answer: check the proxy before it"
    elseif status.reason == "AlreadyExists" then
        return "delete that one first, or use generateName"
    end
    return ADVICE[http_status]
end

---@param action string what was tried, such as "list pods in namespace prod"
---@param http_status integer
---@param status kubestatus.ApiStatus
---@param advice? string in place of the usual for this status
---@return kubestatus.Failure
function M.from_status(action, http_status, status, advice)
    advice = advice or advice_for(http_status, status)
    local words = describe.without_middle(status.message or "", 2 * LONGEST_QUOTE)
    if words ~= "" then words = words .. " " end
    local message = ("cannot %s: %s(HTTP %d)"):format(action, words, http_status)
    if advice then message = message .. "; " .. advice end
    return failure.of(CODES[http_status] or "api", message, {
        http_status = http_status,
        reason = status.reason,
        next_page = status.next_page,
        -- Of the three 404s, only one that names the object means that the object is absent.
        absent = http_status == 404 and (status.name and "object" or "kind") or nil,
    })
end

---An anonymous request is refused like one from a user who lacks a Role.
---@param identity kubestatus.Identity
---@param endpoint kubestatus.Endpoint
---@return string?
local function advice_if_anonymous(identity, endpoint)
    if identity.authorization or identity.certificate then return nil end
    if endpoint.is_secure then
        return "no credentials are configured: give a token or certificate"
    end
    return "no credentials are sent over plain http: use https, or ask for a Role that allows it"
end

---@param action string
---@param head kubestatus.ResponseHead
---@param body string
---@param identity kubestatus.Identity that was sent
---@param endpoint kubestatus.Endpoint
---@return kubestatus.Failure
function M.http(action, head, body, identity, endpoint)
    local status = core.api_status(body)
    if status then
        status.message = redact(status.message or "", identity.authorization)
    else
        status = { message = quote(redact(body, identity.authorization)) }
        -- The API server words each of its refusals as a Status.
        status.reason = head.status == 403 and body ~= "" and "Proxy" or nil
    end
    local is_refusal = head.status == 401 or head.status == 403
    local advice = is_refusal and advice_if_anonymous(identity, endpoint) or nil
    local err = M.from_status(action, head.status, status, advice)
    err.retry_after = head.retry_after
    return err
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
