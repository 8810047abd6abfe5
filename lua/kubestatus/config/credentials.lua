---Who requests come from. Tokens and certificates in files are read again as they rotate.
local authorization = require("kubestatus.config.authorization")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local endpoint = require("kubestatus.config.endpoint")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local libcurl = require("kubestatus.config.libcurl")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Identity
---@field authorization? string the header's value
---@field certificate? string PEM
---@field key? string PEM

---@class kubestatus.Credentials
---@field impersonation string[] headers
---@field package user table<string, any>
---@field package plugin? kubestatus.ExecPlugin
---@field package current? kubestatus.Identity
---@field package expires number Unix time
local Credentials = {}
Credentials.__index = Credentials

local REREAD_FILES_AFTER = 50
local IMPERSONATION_KEYS = { "as", "as-uid", "as-groups", "as-user-extra" }

---Another identity for a user, keeping its impersonation: dropping that would widen its rights.
---@param user table<string, any>
---@param identity table<string, any>
---@return table<string, any>
function Credentials.replace_identity(user, identity)
    for _, key in ipairs(IMPERSONATION_KEYS) do
        identity[key] = user[key]
    end
    return identity
end

---@param user table<string, any>
---@return string[]?, string?, kubestatus.Failure?
local function impersonation_headers(user)
    local headers = {}
    local function add(name, values)
        for _, value in ipairs(values) do
            -- libcurl drops a header whose value is empty, unless it is written like this.
            local rest = value:find("%S") and ": " .. value or ";"
            headers[#headers + 1] = "Impersonate-" .. name .. rest
        end
    end
    add("User", { user.as })
    add("Uid", { user["as-uid"] })
    add("Group", user["as-groups"] or {})
    for _, key in ipairs(tables.sorted_keys(user["as-user-extra"] or {})) do
        add("Extra-" .. core.percent_encode(key), user["as-user-extra"][key])
    end
    if #headers > 0 and not user.as then
        return failure.new("config", "as-uid, as-groups and as-user-extra need a user in as")
    end
    if table.concat(headers):find("%c") then
        return failure.new("config", "a value to impersonate holds a control character")
    end
    return headers
end

---@param user table<string, any>
---@param previous? kubestatus.Identity
---@return string?, string?, kubestatus.Failure?
local function authorization_of(user, previous)
    if user.username or user.password then
        return authorization.basic(user.username, user.password)
    end
    local content, problem
    if user.tokenFile then
        content, problem = files.read(user.tokenFile)
    end
    local token = content and (content:match("%S.*%S") or content:match("%S"))
    -- A file that is being replaced may be empty or missing for a moment.
    if not token and previous then return previous.authorization end
    token = token or user.token
    if token then return authorization.bearer(token) end
    if not user.tokenFile then return nil end
    problem = problem or user.tokenFile .. ": it is empty"
    return failure.new("config", "cannot read the token file " .. problem)
end

---@param user table<string, any>
---@param previous? kubestatus.Identity
---@return kubestatus.Identity?, string?, kubestatus.Failure?
local function static_identity(user, previous)
    local header, message, err = authorization_of(user, previous)
    local certificate, key
    if not err then
        certificate, message, err = endpoint.pem(user, "client-certificate")
    end
    if certificate then
        key, message, err = endpoint.pem(user, "client-key")
    end
    if err then return nil, message, err end
    if certificate and not key then
        return failure.new("config", "the client certificate has no key; set client-key")
    end
    return { authorization = header, certificate = certificate, key = key }
end

---@param user table<string, any>
---@return string? problem
local function conflict_in(user)
    if user["auth-provider"] then
        local problem = 'the auth-provider "%s" is not supported; use an exec credential plugin'
        return problem:format(user["auth-provider"].name or "")
    elseif (user.token or user.tokenFile) and (user.username or user.password) then
        return "the user has both a token and a username or password; remove one"
    end
    return nil
end

---@param profile kubestatus.Profile
---@param server kubestatus.Endpoint
---@return kubestatus.Credentials?, string?, kubestatus.Failure?
function Credentials.new(profile, server)
    local user = profile.user
    local problem = conflict_in(user)
    if problem then return failure.new("config", problem) end
    local impersonation, message, err = impersonation_headers(user)
    if not impersonation then return nil, message, err end
    local self =
        setmetatable({ impersonation = impersonation, user = user, expires = 0 }, Credentials)
    self.current, message, err = static_identity(user)
    if err then return nil, message, err end
    self.expires = clock.unix() + REREAD_FILES_AFTER
    if user.exec then
        local plugin
        plugin, message, err = require("kubestatus.config.exec_plugin").new(profile, server)
        if not plugin then return nil, message, err end
        if next(self.current) == nil then
            self.plugin, self.current = plugin, nil
        end
    end
    -- As in kubectl, no credential is sent in the clear.
    if not server.is_secure then
        self.user, self.plugin, self.current = {}, nil, {}
    end
    problem = self.current and libcurl.problem_with_identity(self.current)
    if problem then return failure.new("config", problem) end
    return self
end

---@param call kubestatus.Call
---@return kubestatus.Identity?, string?, kubestatus.Failure?
function Credentials:load(call)
    if self.plugin then
        local issued, message, err = self.plugin:run(call)
        if not issued then return nil, message, err end
        local problem = libcurl.problem_with_identity(issued.identity)
        if problem then return failure.new("config", problem) end
        self.current, self.expires = issued.identity, issued.expires
    else
        self.current = static_identity(self.user, self.current) or self.current
        self.expires = clock.unix() + REREAD_FILES_AFTER
    end
    return self.current
end

---@param call kubestatus.Call
---@return kubestatus.Identity?, string?, kubestatus.Failure?
function Credentials:identity(call)
    if self.current and clock.unix() < self.expires then return self.current end
    return self:load(call)
end

---Has the next request ask the plugin, or read the files, unless another call just did.
---@param stale kubestatus.Identity
function Credentials:forget(stale)
    if self.current == stale then self.expires = 0 end
end

---Ends what it has started to get an identity.
function Credentials:stop()
    if self.plugin then self.plugin:stop() end
end

---After a 401. Says whether there is now a different identity to try.
---@param call kubestatus.Call
---@param refused kubestatus.Identity
---@return boolean?, string?, kubestatus.Failure?
function Credentials:renew(call, refused)
    self:forget(refused)
    local renewed, message, err = self:identity(call)
    if not renewed then return nil, message, err end
    return renewed.authorization ~= refused.authorization
        or renewed.certificate ~= refused.certificate
end

return Credentials
