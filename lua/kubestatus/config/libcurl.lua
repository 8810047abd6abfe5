---Raises when the libcurl that is loaded cannot use a configuration, and says which one could.
local core = require("kubestatus.core")
local refuse = require("kubestatus.config.refuse")

local M = {}

-- With these, libcurl accepts a client certificate in memory and then does not send it.
local IGNORES_CERTIFICATE = { GnuTLS = true, NSS = true }
local CANNOT_TAKE = "libcurl %s with %s cannot take %s from memory; build kubestatus with libcurl "
    .. "7.77 or later for OpenSSL, which on Debian and Ubuntu is libcurl4-openssl-dev"

function M.check_ca()
    local loaded = core.libcurl()
    if loaded.takes_ca then return end
    refuse(CANNOT_TAKE, loaded.version, loaded.tls or "no TLS", "a certificate authority (CA)")
end

function M.check_certificate()
    local loaded = core.libcurl()
    -- A libcurl with several TLS libraries puts those that are not in use in brackets.
    if not IGNORES_CERTIFICATE[(loaded.tls or ""):gsub("%b()", ""):match("%a+")] then return end
    refuse(CANNOT_TAKE, loaded.version, loaded.tls, "a client certificate")
end

return M
