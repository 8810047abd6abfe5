---Turns what libcurl and the API server report into failures that say what to do.
local core = require("kubestatus.core")
local failure = require("kubestatus.failure")

local M = {}

local LONGEST_QUOTE = 300

-- By libcurl's code: what failed, then what to do.
local TRANSPORT = {
    [5] = { "cannot find the proxy for %s", "check proxy-url or HTTPS_PROXY" },
    [6] = { "cannot find the host of %s", "check the server's address and this machine's DNS" },
    [7] = { "cannot connect to %s", "check that the cluster is up and its address is right" },
    [18] = { "the answer from %s was cut off", "try again" },
    [28] = { "cannot connect to %s in time", "check the network and any firewall" },
    [35] = { "the TLS handshake with %s failed", "check that it serves HTTPS on that port" },
    [52] = { "%s closed the connection without an answer", "try again" },
    [55] = { "the connection to %s broke", "try again" },
    [56] = { "the connection to %s broke and the answer was cut off", "try again" },
    [58] = {
        "cannot use the client certificate for %s",
        "check that it and its key match",
        "config",
    },
    [60] = {
        "cannot verify the TLS certificate of %s",
        "check the certificate authority (CA) and the server name in the configuration",
    },
    [61] = { "the compressed answer from %s is corrupt", "try again" },
    [77] = { "cannot use the certificate authority (CA) for %s", "check that it is PEM", "config" },
}

---@param server string
---@param outcome kubestatus.TransferOutcome
---@return nil, string, kubestatus.Failure
function M.transport(server, outcome)
    local known = TRANSPORT[outcome.code] or { "the request to %s failed", "check the network" }
    local detail = outcome.code == 7 and outcome.os_error or outcome.message
    local message = ("%s: %s; %s"):format(known[1]:format(server), detail, known[2])
    return failure.new(known[3] or "transport", message)
end

---Whether the connection went away, as opposed to never being made.
---@param outcome kubestatus.TransferOutcome
---@return boolean
function M.is_reset(outcome)
    return outcome.code == 52 or outcome.code == 55 or outcome.code == 56
end

---Proxies and flow control answer in plain text or HTML.
---@param body string
---@return string
local function quote(body)
    local text = body:sub(1, 2048)
    if text:find("^%s*<") then text = text:gsub("<[^<>]*>", " ") end
    text = text:gsub("%s+", " "):match("^ ?(.-) ?$")
    return #text > LONGEST_QUOTE and text:sub(1, LONGEST_QUOTE) .. "..." or text
end

local CODES =
    { [401] = "unauthorized", [403] = "forbidden", [404] = "not_found", [409] = "conflict" }

local ADVICE = {
    [401] = "the credentials were refused: check the token or client certificate, or log in again",
    [403] = "ask for a Role that allows it",
    [409] = "read the object again and retry",
    [429] = "the server is overloaded: try again later",
}

---@param action string what was tried, such as "list pods in namespace prod"
---@param http_status integer
---@param status kubestatus.ApiStatus
---@return nil, string, kubestatus.Failure
function M.from_status(action, http_status, status)
    local advice = ADVICE[http_status]
    if http_status < 400 then
        advice = "redirects are not followed: use the API server's own address"
    elseif http_status >= 500 then
        advice = "the server or a proxy before it is in trouble: try again later"
    end
    local words = (status.message or "") ~= "" and status.message .. " " or ""
    local message = ("cannot %s: %s(HTTP %d)"):format(action, words, http_status)
    return failure.new(
        CODES[http_status] or "api",
        advice and message .. "; " .. advice or message,
        {
            http_status = http_status,
            reason = status.reason,
            next_page = status.next_page,
            -- Of the three 404s, only one that names the object means that the object is absent.
            absent = http_status == 404 and (status.name and "object" or "kind") or nil,
        }
    )
end

---@param action string
---@param head kubestatus.ResponseHead
---@param body string
---@param redact fun(text: string): string
---@return nil, string, kubestatus.Failure
function M.http(action, head, body, redact)
    local status = core.api_status(body)
    status = status or { message = quote(redact(body)) }
    status.message = status.message and redact(status.message)
    local _, message, why = M.from_status(action, head.status, status)
    why.retry_after = head.retry_after
    return nil, message, why
end

---@param verb string
---@param resource kubestatus.Resource
---@param namespace? string
---@param name? string
---@return string
function M.action(verb, resource, namespace, name)
    local place = namespace and " in namespace " .. namespace
        or (resource.namespaced and " in all namespaces" or "")
    return ("%s %s%s%s"):format(verb, resource.plural, name and "/" .. name or "", place)
end

return M
