local builds = require("spec.support.builds")
local certificates = require("spec.support.certificates")
local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local kubeconfig = require("spec.support.kubeconfig")
local mock_server = require("spec.support.mock_server")
local process = require("spec.support.process")
local project = require("spec.support.project")
local proxy = require("spec.support.proxy")

describe("a certificate from one of the system's roots #once", function()
    local keep, libcurl_shim = keeper(), nil

    lazy_setup(function()
        local flags = { "-shared", "-fPIC", "-Wl,--no-as-needed", "-ldl" }
        libcurl_shim = builds.compile("spec/config/system_roots.c", flags, "libcurl")
    end)

    local function start_server()
        return keep(mock_server.start({ { body = clients.pod_page({ "web" }) } }, { tls = true }))
    end

    local function list_pods(cluster, system_roots)
        local folder = files.temp_dir()
        for index, root in ipairs(system_roots) do
            files.write(("%s/%d.pem"):format(folder, index), files.read(root))
        end
        process.output({ "openssl", "rehash", folder })
        -- Nothing can be preloaded into the static executable, so it finds them in their place.
        local mount = 'cat "$0"/*.pem >"$0/ca-certificates.crt"'
            .. ' && mount --bind "$0" /etc/ssl/certs && exec "$@"'
        return cli.run({ "pods" }, {
            under = project.executable and { "unshare", "-rm", "sh", "-c", mount, folder },
            kubeconfig = kubeconfig.write({ cluster = cluster, user = { token = clients.TOKEN } }),
            env = { LD_PRELOAD = libcurl_shim, SYSTEM_ROOTS = folder, SSL_CERT_DIR = false },
        })
    end

    local function assert_refused(result, server)
        assert.matches("cannot verify the TLS certificate", result.stderr)
        assert.same({}, server:requests())
    end

    it("is trusted for a server only while the kubeconfig names no CA", function()
        local server = start_server()
        local cluster = { server = server.url }
        cluster["certificate-authority"] = certificates.authority().cert_file
        assert_refused(list_pods(cluster, { server.ca_file }), server)

        assert.matches("web", list_pods({ server = server.url }, { server.ca_file }).stdout)
    end)

    it("is trusted for a proxy only while the kubeconfig names no CA", function()
        local server, public = start_server(), certificates.authority()
        local gate = keep(proxy.start(server.url, { scheme = "https", tls = public:server() }))
        local cluster = { server = server.url, ["proxy-url"] = gate.url }
        cluster["certificate-authority"] = server.ca_file
        assert_refused(list_pods(cluster, { public.cert_file }), gate)

        cluster["certificate-authority"] = nil
        assert.matches("web", list_pods(cluster, { public.cert_file, server.ca_file }).stdout)
    end)
end)
