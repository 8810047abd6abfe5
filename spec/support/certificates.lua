-- Throwaway certificate authorities, made with the openssl command.
--   local authority = certificates.authority()                        -- authority.cert_file
--   local client = authority:client("alice", { groups = { "ops" }, key = "rsa" })
--   local server = authority:server()                                 -- cert_file, key_file
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local process = require("spec.support.process")

local M = {}

local KEY_ARGUMENTS = {
    ec = { "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1" },
    rsa = { "-newkey", "rsa:2048" },
}

local function create(subject, key_type, extensions, issuer)
    -- A configuration of our own keeps the system's default extensions out.
    local folder = files.temp_dir({
        config = "[req]\ndistinguished_name=name\nx509_extensions=extensions\n[name]\n"
            .. "[extensions]\n"
            .. table.concat(extensions, "\n"),
    })
    local pair = { cert_file = folder .. "/cert.pem", key_file = folder .. "/key.pem" }
    process.output(
        lists.joined(
            { "openssl", "req", "-x509", "-nodes", "-days", "30", "-subj", subject },
            assert(KEY_ARGUMENTS[key_type], 'the key must be "ec" or "rsa"'),
            { "-config", folder .. "/config", "-out", pair.cert_file, "-keyout", pair.key_file },
            issuer and { "-CA", issuer.cert_file, "-CAkey", issuer.key_file } or {}
        )
    )
    return pair
end

local Authority = {}
Authority.__index = Authority

---Kubernetes reads the user from the common name, and groups from the organisations.
function Authority:client(user, options)
    options = options or {}
    local subject = "/CN=" .. user
    for _, group in ipairs(options.groups or {}) do
        subject = subject .. "/O=" .. group
    end
    return create(subject, options.key or "ec", { "extendedKeyUsage=clientAuth" }, self)
end

---`names` is in openssl's form; the default suits a server on loopback.
function Authority:server(names)
    names = names or "IP:127.0.0.1,DNS:localhost,DNS:kubernetes.default.svc"
    local extensions = { "extendedKeyUsage=serverAuth", "subjectAltName=" .. names }
    return create("/CN=server", "ec", extensions, self)
end

---For a certificate and key that another process has made.
function M.as_authority(pair)
    return setmetatable(pair, Authority)
end

function M.authority()
    -- A TLS library tries only the first root of a name, so one would hide another.
    local subject = "/CN=kubestatus spec CA "
        .. files.temp_dir():match("(%w+/[^/]*)$"):gsub("/", " ")
    local extensions = { "basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign" }
    return M.as_authority(create(subject, "ec", extensions))
end

return M
