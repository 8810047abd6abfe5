---Who requests come from. Tokens and certificates in files are read again as they rotate.
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local endpoint = require("kubestatus.config.endpoint")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local refuse = require("kubestatus.config.refuse")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Identity
---@field authorization? string the header's value
---@field certificate? string PEM
---@field key? string PEM

---@class kubestatus.Credentials
---@field impersonation string[] headers
---@field user table<string, any>
---@field package plugin? kubestatus.ExecPlugin
---@field package current kubestatus.Identity
---@field package expires number Unix time
local Credentials = {}
Credentials.__index = Credentials

local REREAD_FILES_AFTER = 50

---@param user table<string, any>
---@return string[]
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
    if headers[1] and not user.as then
        refuse("as-uid, as-groups and as-user-extra need a user in as")
    end
    if table.concat(headers):find("%c") then
        refuse("a value to impersonate holds a control character")
    end
    return headers
end

---@param user table<string, any>
---@param previous? kubestatus.Identity
---@return string? authorization
local function authorization_of(user, previous)
    if user.username or user.password then
        return "Basic " .. core.to_base64((user.username or "") .. ":" .. (user.password or ""))
    end
    local content, err
    if user.tokenFile then
        content, err = files.read(user.tokenFile)
    end
    local token = content and (content:match("%S.*%S") or content:match("%S"))
    -- A file that is being replaced may be empty or missing for a moment.
    if not token and previous then return previous.authorization end
    token = token or user.token
    if not token and user.tokenFile then
        refuse("cannot read the token file %s", err or user.tokenFile .. ": it is empty")
    elseif token and token:find("%c") then
        refuse("the token holds a line break or another control character")
    end
    return token and "Bearer " .. token
end

---@param user table<string, any>
---@param previous? kubestatus.Identity
---@return kubestatus.Identity
local function static_identity(user, previous)
    local header = authorization_of(user, previous)
    local certificate = endpoint.pem(user, "client-certificate")
    local key = certificate and endpoint.pem(user, "client-key")
    if certificate and not key then refuse("the client certificate has no key; set client-key") end
    return { authorization = header, certificate = certificate, key = key }
end

---@param profile kubestatus.Profile
---@param server kubestatus.Endpoint
---@return kubestatus.Credentials
function Credentials.new(profile, server)
    local user = profile.user
    if user["auth-provider"] then
        local name = user["auth-provider"].name or ""
        refuse('the auth-provider "%s" is not supported; use an exec credential plugin', name)
    elseif (user.token or user.tokenFile) and (user.username or user.password) then
        refuse("the user has both a token and a username or password; remove one")
    end
    local self = { impersonation = impersonation_headers(user), user = user }
    self.current, self.expires = static_identity(user), clock.unix() + REREAD_FILES_AFTER
    local plugin = user.exec and require("kubestatus.config.exec_plugin").new(profile, server)
    if not server.is_secure then
        -- As in kubectl, no credential is sent in the clear.
        self.user, self.current = {}, {}
    elseif self.current.certificate then
        endpoint.check_certificate()
    elseif plugin and not self.current.authorization then
        self.plugin, self.expires = plugin, -math.huge
    end
    return setmetatable(self, Credentials)
end

---@param call kubestatus.Call
---@return kubestatus.Identity
function Credentials:identity(call)
    if clock.unix() < self.expires then return self.current end
    if self.plugin then
        local identity, expires = self.plugin:run(call)
        if identity.certificate then endpoint.check_certificate() end
        self.current, self.expires = identity, expires
    else
        self.current = failure.try(static_identity, self.user, self.current) or self.current
        self.expires = clock.unix() + REREAD_FILES_AFTER
    end
    return self.current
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
---@return boolean
function Credentials:renew(call, refused)
    self:forget(refused)
    local renewed = self:identity(call)
    return renewed.authorization ~= refused.authorization
        or renewed.certificate ~= refused.certificate
end

return Credentials
