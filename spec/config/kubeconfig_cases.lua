-- The kubeconfigs of like_kubectl_spec.lua. A case has a name, an outcome, and a function that
-- writes the file. An outcome is the user that the server sees, or "CODE: PATTERN" of a failure.
local certificates = require("spec.support.certificates")
local files = require("spec.support.files")
local mime = require("mime")
local plugin = require("spec.support.plugin")
local process = require("spec.support.process")
local proxy = require("spec.support.proxy")

local cases = {}

-- `parts` is, or returns, a path or the options of write_kubeconfig.
local function case(name, outcome, parts, kubectl_outcome)
    local function write(plane, keep)
        local made = type(parts) == "function" and parts(plane, keep) or parts
        return type(made) == "string" and made or plane:write_kubeconfig(made)
    end
    cases[#cases + 1] =
        { name = name, outcome = outcome, write = write, kubectl_outcome = kubectl_outcome }
end

local function data_of(path)
    return (mime.b64(files.read(path)))
end

-- Syntax

local TEMPLATE = [[
current-context: c
contexts: [{name: c, context: {cluster: k, user: u}}]
clusters:
- name: k
  cluster:
    server: $SERVER
    certificate-authority: ca.crt
users:
- name: u
  user:
    token: "$ALICE"
]]

local function edited(name, outcome, old, new)
    case(name, outcome, function(plane)
        local values = { SERVER = plane.server, ALICE = plane.tokens.alice, BOB = plane.tokens.bob }
        values.CA = data_of(plane.ca_file):gsub(("."):rep(64), "%0\n      ")
        local text = assert(TEMPLATE:find(old)) and TEMPLATE:gsub(old, new, 1)
        return files.temp_dir({
            config = text:gsub("$(%u+)", values),
            ["ca.crt"] = files.read(plane.ca_file),
            ["secrets/token"] = "\n " .. plane.tokens.bob .. " \r\n",
        }) .. "/config"
    end)
end

edited("no kind, and a relative CA", "alice", "^", "")
edited("a byte order mark", "alice", "^", "\239\187\191")
edited("a wrong kind", "config: kind must be Config", "^", "kind: Pod\n")
edited("unknown keys and nulls", "alice", "$", "    exec: null\n    odd: 1\npreferences: null\n")
edited("a repeated key", "bob", "$", '    token: "$BOB"\n')
edited("a repeated name", 'config: user "u" twice', "$", "- name: u\n")
edited("a broken second document", "alice", "$", "---\nusers: [\n")
edited("broken YAML", "config: line %d+", "$", "  - : [\n")
edited("a number for a token", "config: token must be a string", '"$ALICE"', "12345")
edited("a bare yes", "alice", "certificate.-crt", "insecure-skip-tls-verify: yes")
edited(
    "a quoted boolean",
    "config: true or",
    "certificate.-crt",
    'insecure-skip-tls-verify: "true"'
)
edited("base64 in lines", "alice", ": ca.crt", "-data: |\n      $CA")
edited("bad base64", "config: must be base64", ": ca.crt", "-data: not*base64")
edited("a tilde", "config: ~/ca.crt", "ca.crt", "~/ca.crt")
edited("an unknown context", 'config: no context "other"', ": c\n", ": other\n")
edited("a flaw in an unused user", "alice", "$", "- {name: v, user: {client-key: /absent}}\n")
edited("a token file and a token", "bob", "$", "    tokenFile: secrets/token\n")
edited("a missing token file and a token", "alice", "$", "    tokenFile: absent\n")
edited("a token and a password", "config: both a token and", "$", "    username: x\n")

case("JSON", "admin", function(plane)
    return files.temp_file(
        plane:kubectl({ "config", "view", "--raw", "--flatten", "-ojson" }).stdout
    )
end)

-- Tokens and certificates

case("a wrong token", "unauthorized: log in again", { user = { token = "wrong-token" } })
case("a missing token file", "config: token file /absent", { user = { tokenFile = "/absent" } })
case("a line break in a token", "config: line break", { user = { token = "a\r\nX-Other: b" } })
case("a password", "forbidden: anonymous", { user = { username = "a", password = "b" } })
case(
    "an auth-provider",
    "config: exec credential",
    { user = { ["auth-provider"] = { name = "gcp" } } }
)

local function with_certificate(name, outcome, key_type, change)
    case(name, outcome, function(plane)
        local pair = plane.authority:client("dora", { key = key_type, groups = { "ops" } })
        local user = { ["client-certificate"] = pair.cert_file, ["client-key"] = pair.key_file }
        if change then change(user, plane) end
        return { user = user }
    end)
end

local function traditional_key(prefix)
    return function(user)
        local key = process.output({ "openssl", "pkey", "-traditional", "-in", user["client-key"] })
        user["client-key"] = files.temp_file(prefix .. key)
    end
end

local P256 = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"

with_certificate("an RSA key in PKCS#8", "dora", "rsa")
with_certificate("an RSA key in PKCS#1", "dora", "rsa", traditional_key(""))
with_certificate("an EC key in PKCS#8", "dora", "ec")
with_certificate("an EC key after its parameters", "dora", "ec", traditional_key(P256))
with_certificate("an Ed25519 key", "dora", "ec", function(user, plane)
    local command = 'openssl req -x509 -nodes -newkey ed25519 -subj /CN=dora -out "$0" -keyout "$1"'
    local authority = plane.authority
    local argv = { "sh", "-c", command .. ' -CA "$2" -CAkey "$3"', user["client-certificate"] }
    argv[5], argv[6], argv[7] = user["client-key"], authority.cert_file, authority.key_file
    process.output(argv)
end)
with_certificate("a certificate as data, its key as a file", "dora", "ec", function(user)
    user["client-certificate-data"] = data_of(user["client-certificate"])
    user["client-certificate"] = nil
end)
with_certificate("a key as data and file", "config: both client%-key and", "ec", function(user)
    user["client-key-data"] = data_of(user["client-key"])
end)
with_certificate("a certificate with no key", "config: has no key", "ec", function(user)
    user["client-key"] = nil
end)
with_certificate("another certificate's key", "config: key matches", "ec", function(user, plane)
    user["client-key"] = plane.serving.key_file
end)
with_certificate("a certificate and a token", "dora", "ec", function(user, plane)
    user.token = plane.tokens.alice
end)
with_certificate("a foreign certificate", "unauthorized: HTTP 401", "ec", function(user)
    local pair = certificates.authority():client("dora")
    user["client-certificate"], user["client-key"] = pair.cert_file, pair.key_file
end)

-- Impersonation

case("impersonation", "erin", function(plane)
    local user = { token = plane.token, as = "erin", ["as-uid"] = "42" }
    user["as-groups"] = { "ops", "dev, test" }
    user["as-user-extra"] = { ["example.com/100%"] = { "a", "b" } }
    return { user = user }
end)
case("impersonation without the right", "forbidden: cannot impersonate", function(plane)
    return { user = { token = plane.tokens.alice, as = "admin" } }
end)
case("groups to impersonate but no user", "config: need a user", function(plane)
    return { user = { token = plane.token, ["as-groups"] = { "ops" } } }
end)
case("a line break in a name to impersonate", "config: control character", function(plane)
    return { user = { token = plane.token, as = "erin\r\nImpersonate-Group: system:masters" } }
end)

-- The server and its certificate

local function with_cluster(name, outcome, key, value)
    case(name, outcome, function(plane, keep)
        local cluster = { [key] = value }
        if type(value) == "function" then cluster[key] = value(plane, keep) end
        return { cluster = cluster }
    end)
end

with_cluster("no CA", "transport: cannot verify", "certificate-authority", false)
with_cluster("a wrong CA", "transport: cannot verify", "certificate-authority", function()
    return certificates.authority().cert_file
end)
with_cluster("a bundle of CAs", "admin", "certificate-authority", function(plane)
    local other = files.read(certificates.authority().cert_file)
    return files.temp_file(other .. "# ours\n" .. files.read(plane.ca_file))
end)
with_cluster("a CA that is not PEM", "config: not PEM", "certificate-authority", function()
    return files.temp_file("text")
end)
with_cluster("a CA as data and file", "config: both", "certificate-authority-data", function(plane)
    return data_of(plane.ca_file)
end)
with_cluster("a CA and no verification", "config: both", "insecure-skip-tls-verify", true)
with_cluster("tls-server-name", "admin", "tls-server-name", "kubernetes.default.svc")
with_cluster("a wrong tls-server-name", "transport: cannot verify", "tls-server-name", "other.test")
with_cluster("a trailing slash", "admin", "server", function(plane)
    return plane.server .. "/"
end)
with_cluster(
    "no scheme, which means http",
    "api: HTTP request to an HTTPS",
    "server",
    function(plane)
        return "127.0.0.1:" .. plane.port
    end
)
with_cluster("no scheme but a path", "config: must be a URL", "server", function(plane)
    return "127.0.0.1:" .. plane.port .. "/k8s"
end)
with_cluster("a path prefix, over http", "bob", "server", function(plane, keep)
    local arguments = { "proxy", "--port=0", "--api-prefix=/k8s/c1/" }
    local as_bob = plane:write_kubeconfig({ user = "bob" })
    local gateway = keep(process.spawn(plane:kubectl_argv(arguments, as_bob)))
    return ("http://%s/k8s/c1/"):format(gateway:await_output("serve on (%S+)\n"))
end)

-- Proxies

local function with_proxy(name, outcome, options, login)
    with_cluster(name, outcome, "proxy-url", function(plane, keep)
        local given = type(options) == "function" and options(plane) or options
        return (keep(proxy.start(plane.server, given)).url:gsub("//", "//" .. (login or "")))
    end)
end

local GUARDED = { authorization = "Basic " .. mime.b64("pat:p@ss/word") }

with_proxy("an HTTP proxy with a password", "admin", GUARDED, "pat:p@ss%%2Fword@")
with_proxy("a proxy's refusal", "transport: through the proxy.*407.*password", GUARDED, "pat:no@")
with_proxy("a SOCKS proxy", "admin", { scheme = "socks5" })
with_proxy("an HTTPS proxy under the cluster's CA", "admin", function(plane)
    return { scheme = "https", tls = plane.serving }
end)
with_proxy("an HTTPS proxy under another CA", "transport: cannot verify", function()
    return { scheme = "https", tls = certificates.authority():server() }
end)
with_cluster("a proxy of another scheme", "config: proxy%-url must be", "proxy-url", function(plane)
    return "ftp://127.0.0.1:" .. plane.port
end)

-- Exec plugins

local function with_plugin(name, outcome, reply, changes)
    case(name, outcome, function(plane)
        local given = type(reply) == "function" and reply(plane) or reply
        if type(given) == "string" then given = given:gsub("$BOB", plane.tokens.bob) end
        return { user = { exec = plugin.new({ given }):exec(changes) } }
    end)
end

local function token_reply(version, more)
    local reply = '{"apiVersion":"client.authentication.k8s.io/%s","status":{"token":"$BOB"%s}}'
    return reply:format(version, more or "")
end

local BETA = { apiVersion = plugin.V1 .. "beta1", interactiveMode = "" }

with_plugin("a plugin", "bob", token_reply("v1"))
with_plugin("a v1beta1 plugin", "bob", token_reply("v1beta1"), BETA)
with_plugin(
    "a plugin that prints YAML",
    "bob",
    "apiVersion: " .. plugin.V1 .. "\nstatus:\n  token: '$BOB'"
)
with_plugin("a plugin's certificate", "dora", function(plane)
    local pair = plane.authority:client("dora")
    return {
        clientCertificateData = files.read(pair.cert_file),
        clientKeyData = files.read(pair.key_file),
    }
end)
local LONG_AGO = ',"expirationTimestamp":"2001-02-03T04:05:06.789+01:00"'
with_plugin("a plugin's expired token", "bob", token_reply("v1", LONG_AGO))
local UNDATED = ',"expirationTimestamp":"tomorrow"'
with_plugin("a plugin's bad expiry", "config: RFC 3339", token_reply("v1", UNDATED))
with_plugin("a reply of another version", "config: did not print", token_reply("v1beta1"))
with_plugin("a bare token for a reply", "config: did not print", "$BOB")
with_plugin("an empty reply", "config: neither a token", {})
with_plugin("a reply with half a pair", "config: neither a token", { clientKeyData = "key" })
local ALPHA = { apiVersion = plugin.V1 .. "alpha1" }
with_plugin("a v1alpha1 plugin", "config: needs the apiVersion", token_reply("v1alpha1"), ALPHA)
with_plugin(
    "no interactiveMode",
    "config: needs an inter",
    token_reply("v1"),
    { interactiveMode = "" }
)
with_plugin(
    "no terminal",
    "config: needs a terminal",
    token_reply("v1"),
    { interactiveMode = "Always" }
)
with_plugin("a plugin that fails", "config: exit code 1", {}, { command = "false" })
with_plugin("a missing plugin", "config: not found: Get it from us%.$", {}, {
    command = "kubestatus-absent-plugin",
    installHint = "Get it\nfrom us.\n",
})
case("a plugin beside its kubeconfig", "bob", function(plane)
    local login = plugin.new({ { token = plane.tokens.bob } })
    local path = plane:write_kubeconfig({ user = { exec = login:exec({ command = "./login" }) } })
    return files.write(login.folder .. "/config", files.read(path))
end)
case("a plugin and a token", "alice", function(plane)
    local exec = plugin.new({}):exec({ command = "false" })
    return { user = { exec = exec, token = plane.tokens.alice } }
end)

-- The differences that docs/connecting.md lists, with kubectl's outcome last.

case("a plugin whose first token is refused", "bob", function(plane)
    local login = plugin.new({ { token = "revoked-token" }, { token = plane.tokens.bob } })
    return { user = { exec = login:exec() } }
end, "refused")
case("the oidc auth-provider", "config: exec credential", function(plane)
    local token = plane:service_account_token("default", "oidc")
    local config = { ["client-id"] = "x", ["id-token"] = token, ["idp-issuer-url"] = plane.server }
    return { user = { ["auth-provider"] = { name = "oidc", config = config } } }
end, "system:serviceaccount:default:oidc")

return cases
