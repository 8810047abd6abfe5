-- The executable on systems other than this one. Each is a chroot, with what a spec puts there.
local builds = require("spec.support.builds")
local certificates = require("spec.support.certificates")
local dist = require("packaging.spec.dist")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local proxy = require("spec.support.proxy")

-- The API server's certificate has this name.
local HOST = "kubernetes.default.svc"
-- resolv.conf cannot name a port, so the DNS server takes an address of loopback for itself.
local NAME_SERVER = ("127.53.%d.%d"):format(os.time() % 250, process.free_port() % 250 + 1)
local LOGIN = "packaging/spec/login.c"

local function copy_into(root, ...)
    process.output({ "cp", "--parents", "--dereference", "--target-directory", root, ... })
end

local function libraries_of(program)
    local paths = {}
    for path in process.output({ "ldd", program }):gmatch("%s(/%S+)") do
        paths[#paths + 1] = path
    end
    return table.unpack(paths)
end

-- Each adds its C library and an exec plugin that was built for it.
local SYSTEMS = {
    ["an empty chroot"] = function(root)
        process.output({ "cp", builds.compile(LOGIN, { "-static" }), root .. "/login" })
    end,
    ["a musl system"] = function(root)
        process.output({ "musl-gcc", project.path(LOGIN), "-o", root .. "/login" })
        copy_into(root, process.output({ "sh", "-c", "printf %s /lib/ld-musl-*.so.1" }))
    end,
    -- Its nsswitch.conf names a module that kills whatever loads it, as another glibc's may.
    ["a glibc system"] = function(root)
        local login = builds.compile(LOGIN, {})
        process.output({ "cp", login, root .. "/login" })
        copy_into(root, libraries_of(login))
        files.write(root .. "/etc/nsswitch.conf", "hosts: foreign [NOTFOUND=return] files dns\n")
        local module = builds.compile("packaging/spec/foreign_module.c", { "-shared", "-fPIC" })
        process.output({ "cp", module, root .. "/lib/libnss_foreign.so.2" })
    end,
}

live.describe("the executable", function(cluster)
    local keep, name_server = keeper(), nil

    lazy_setup(function()
        name_server = process.spawn({
            builds.server_program("dnsmasq"),
            "--no-daemon",
            "--conf-file=/dev/null",
            "--no-resolv",
            "--no-hosts",
            "--bind-interfaces",
            "--listen-address=" .. NAME_SERVER,
            "--address=/#/",
            ("--host-record=%s,127.0.0.1"):format(HOST),
        })
        name_server:await(function()
            return name_server:stderr():find("started")
        end)
    end)

    lazy_teardown(function()
        name_server:stop()
    end)

    before_each(function()
        cluster.plane:create(objects.job(cluster.namespace, "migrate"))
    end)

    ---`changes` are to the `cluster` and `user` of a kubeconfig that has a CA, a token and HOST.
    local function status(root, start, changes)
        local plane = cluster.plane
        changes = changes or {}
        files.write(root .. "/ca.pem", files.read(plane.ca_file))
        local entry = { server = ("https://%s:%d"):format(HOST, plane.port) }
        entry["certificate-authority"] = "/ca.pem"
        for key, value in pairs(changes.cluster or {}) do
            entry[key] = value
        end
        local path = plane:write_kubeconfig({ cluster = entry, user = changes.user })
        files.write(root .. "/kubeconfig", files.read(path))
        local line = "status job/migrate -o json --kubeconfig /kubeconfig -n " .. cluster.namespace
        local chroot = { builds.server_program("chroot"), root }
        return process.run(
            lists.joined({ "env", "-i" }, changes.env or {}, chroot, start, lists.words(line))
        )
    end

    local function assert_reached(result)
        assert.equal(0, result.code, result.stderr)
        assert.equal("migrate", json.decode(result.stdout)[1].name)
    end

    local function assert_refused(pattern, result)
        assert.equal(5, result.code, result.stderr)
        assert.matches(pattern, result.stderr)
    end

    ---Declares the specs for one system. `prepare` returns the words that start the file there.
    local function works_on(prepare)
        local root, start

        before_each(function()
            root = files.temp_dir({ ["etc/resolv.conf"] = "nameserver " .. NAME_SERVER .. "\n" })
            start = prepare(root)
        end)

        it("reaches an address with no file but its own", function()
            os.remove(root .. "/etc/resolv.conf")
            assert_reached(status(root, start, { cluster = { server = cluster.plane.server } }))
        end)

        it("finds a host by DNS, also through the search list", function()
            assert_reached(status(root, start))
            local short = { server = "https://kubernetes:" .. cluster.plane.port }
            short["tls-server-name"] = HOST
            assert_refused("cannot find the host", status(root, start, { cluster = short }))
            local in_pod = "nameserver %s\nsearch shop.svc default.svc\noptions ndots:5\n"
            files.write(root .. "/etc/resolv.conf", in_pod:format(NAME_SERVER))
            assert_reached(status(root, start, { cluster = short }))
        end)

        it("finds a host in /etc/hosts", function()
            files.write(root .. "/etc/hosts", "127.0.0.1 listed.test\n")
            local listed = { server = "https://listed.test:" .. cluster.plane.port }
            listed["tls-server-name"] = HOST
            assert_reached(status(root, start, { cluster = listed }))
        end)

        it("goes through a proxy that is given by name", function()
            for _, scheme in ipairs({ "http", "socks5" }) do
                local gate = keep(proxy.start(cluster.plane.server, { scheme = scheme }))
                local env = { "HTTPS_PROXY=" .. gate.url:gsub("127%.0%.0%.1", HOST) }
                assert_reached(status(root, start, { env = env }))
                assert.matches(HOST, gate:requests()[1].target, 1, true)
            end
        end)

        it("runs an exec plugin", function()
            local exec = { apiVersion = "client.authentication.k8s.io/v1", command = "/login" }
            exec.interactiveMode, exec.args = "Never", { cluster.plane.token }
            assert_reached(status(root, start, { user = { exec = exec } }))
        end)

        it("trusts the system's roots, wherever they are, unless a CA is named", function()
            local unpinned = { cluster = { ["certificate-authority"] = false } }
            local pinned = { cluster = { ["certificate-authority"] = "/other.pem" } }
            local ours = files.read(cluster.plane.ca_file)
            local other = files.read(certificates.authority().cert_file)
            files.write(root .. "/other.pem", other)
            assert_refused("cannot verify", status(root, start, unpinned))
            local hash = { "openssl", "x509", "-noout", "-hash", "-in", cluster.plane.ca_file }
            for path, text in pairs({
                ["/etc/ssl/certs/ca-certificates.crt"] = other .. ours,
                ["/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"] = other .. ours,
                ["/etc/pki/tls/certs/ca-bundle.crt"] = other .. ours,
                ["/etc/ssl/ca-bundle.pem"] = other .. ours,
                ["/etc/ssl/cert.pem"] = other .. ours,
                ["/etc/ssl/certs/" .. process.output(hash):match("%x+") .. ".0"] = ours,
            }) do
                files.write(root .. path, text)
                assert_reached(status(root, start, unpinned))
                assert_refused("cannot verify", status(root, start, pinned))
                os.remove(root .. path)
            end
        end)
    end

    for name, add_system in pairs(SYSTEMS) do
        describe("on " .. name, function()
            works_on(function(root)
                process.output({ "cp", project.executable, root .. "/kubestatus" })
                add_system(root)
                return { "/kubestatus" }
            end)
        end)
    end

    for _, arch in ipairs(dist.foreign_arches()) do
        describe("for " .. arch .. ", emulated", function()
            works_on(function(root)
                local emulator = process.which(dist.EMULATORS[arch])
                process.output({ "cp", dist.executable(arch), root .. "/kubestatus" })
                copy_into(root, emulator, libraries_of(emulator))
                SYSTEMS["an empty chroot"](root)
                return { emulator, "/kubestatus" }
            end)
        end)
    end
end)
