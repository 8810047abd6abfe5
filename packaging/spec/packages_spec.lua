-- Installs each package as a user would, into a folder, and runs it on a real API server.
local builds = require("spec.support.builds")
local dist = require("packaging.spec.dist")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function sha256(path)
    return process.output({ "sha256sum", path }):match("%x+")
end

local function name_of(path)
    return path:match("[^/]*$")
end

local function assert_has_licences(folder)
    local libraries = process.output({ project.executable, "--version" }):match("\n(.*)")
    assert.equal(libraries, files.read(folder .. "/licenses/VERSIONS"))
    for name in libraries:gmatch("(%S+) %S+\n") do
        assert.matches("[Cc]opyright", files.read(folder .. "/licenses/" .. name))
    end
end

live.describe("the packages", function(cluster)
    local keep = keeper()

    before_each(function()
        cluster.plane:create(objects.job(cluster.namespace, "migrate"))
    end)

    ---`start` is the words that start it.
    local function assert_works(start, env)
        local line = "status job/migrate -o json -n %s --kubeconfig %s"
        line = line:format(cluster.namespace, cluster.plane.kubeconfig)
        local options = { env = env, cwd = files.temp_dir() }
        local answers = json.decode(process.output(lists.joined(start, lists.words(line)), options))
        assert.same({ cluster.namespace, "migrate" }, { answers[1].namespace, answers[1].name })
    end

    it("have checksums, each of them", function()
        local checked = process.output(
            { "sha256sum", "--check", "SHA256SUMS" },
            { cwd = dist.path("") }
        )
        local unchecked = lists.filter(
            lists.words(process.output({ "ls", dist.path("") })),
            function(name)
                return not ("\n" .. checked):find("\n" .. name .. ": OK", 1, true)
            end
        )
        table.sort(unchecked)
        assert.same({ "SHA256SUMS", "kubectl-kubestatus", "kubestatus" }, unchecked)
    end)

    it("include a tarball with the same file, its licences and completions", function()
        local folder = dist.unpack(dist.tarball())
        assert.equal(sha256(project.executable), sha256(folder .. "/kubestatus"))
        assert_works({ folder .. "/kubestatus" })
        assert_has_licences(folder)
        local options = { cwd = folder .. "/completions" }
        local complete = ". ./kubestatus.bash; COMP_WORDS=(kubestatus expl) COMP_CWORD=1; "
            .. '_kubestatus; echo "${COMPREPLY[@]}"'
        assert.equal("explain\n", process.output({ "bash", "-c", complete }, options))
        process.output({ "zsh", "-n", "_kubestatus" }, options)
    end)

    it("include a .deb, which dpkg installs and removes", function()
        local root = files.temp_dir({ ["var/lib/dpkg/status"] = "" })
        local dpkg = { "dpkg", "--root", root, "--log", root .. "/var/log" }
        process.output(
            lists.joined(dpkg, { "--install", dist.path("kubestatus_VERSION_ARCH.deb") })
        )
        assert_works({ root .. "/usr/bin/kubestatus" })
        assert_works({ root .. "/usr/bin/kubectl-kubestatus" })
        assert_has_licences(root .. "/usr/share/doc/kubestatus")
        process.output(lists.joined(dpkg, { "--purge", "kubestatus" }))
        assert.is_false(files.exists(root .. "/usr/bin/kubestatus"))
    end)

    it("include an image, which runs as another user than root", function()
        local folder, archive = files.temp_dir(), dist.path("kubestatus-VERSION-linux-ARCH.oci.tar")
        local image, bundle = folder .. "/layout:copied", folder .. "/bundle"
        process.output({
            "skopeo",
            "--insecure-policy",
            "copy",
            "oci-archive:" .. archive,
            "oci:" .. image,
        })
        process.output({ "umoci", "unpack", "--image", image, bundle })
        assert_has_licences(bundle .. "/rootfs/usr/share/doc/kubestatus")
        assert.matches(
            "BEGIN CERTIFICATE",
            files.read(bundle .. "/rootfs/etc/ssl/certs/ca-certificates.crt")
        )

        local config = json.decode(files.read(bundle .. "/config.json"))
        config.process.terminal, config.linux.resources = false, nil
        config.process.args = lists.joined(config.process.args, { "lua", "-" })
        -- The API server is on this machine's loopback.
        config.linux.namespaces = lists.filter(config.linux.namespaces, function(namespace)
            return namespace.type ~= "network"
        end)
        files.write(bundle .. "/config.json", json.encode(config))
        local plane = cluster.plane
        local script = ([[
            local client = assert(kubestatus.connect({ server = %q, token = %q, ca = %q,
                namespace = %q }))
            print(io.open("/proc/self/status"):read("a"):match("Uid:%%s*(%%d+)"))
            print(assert(client:status("job/migrate")).name)
        ]]):format(plane.server, plane.token, files.read(plane.ca_file), cluster.namespace)
        local runc = {
            builds.server_program("runc"),
            "--root",
            folder .. "/state",
            "run",
            "--bundle",
            bundle,
        }
        table.insert(runc, "kubestatus-spec-" .. cluster.namespace)
        assert.equal("65532\nmigrate\n", process.output(runc, { stdin = script }))
    end)

    it("include a kubectl plugin, and a krew manifest that leads to the same file", function()
        local kubectl = require("spec.support.control_plane").program("kubectl")
        assert_works(
            { kubectl, "kubestatus" },
            { PATH = dist.path("") .. ":" .. os.getenv("PATH") }
        )

        local as_json =
            require("kubestatus.core").yaml_to_json(files.read(dist.path("kubestatus.yaml")))
        local spec = json.decode(as_json).spec
        assert.same(
            { "v" .. dist.VERSION, 1 + #dist.foreign_arches() },
            { spec.version, #spec.platforms }
        )
        for _, platform in ipairs(spec.platforms) do
            local tarball = dist.tarball(platform.selector.matchLabels.arch)
            assert.same(
                { name_of(tarball), sha256(tarball) },
                { name_of(platform.uri), platform.sha256 }
            )
            local folder = dist.unpack(tarball)
            assert.same({ { from = name_of(folder) .. "/*", to = "." } }, platform.files)
            assert.is_true(files.exists(folder .. "/" .. platform.bin))
        end
    end)

    for _, version in ipairs(helm.VERSIONS) do
        it("include a plugin that " .. version.name .. " installs", function()
            local env = { HOME = files.temp_dir(), HELM_PLUGINS = false, XDG_DATA_HOME = false }
            local folder = dist.unpack(dist.path("kubestatus-VERSION-helm-linux-ARCH.tgz"))
            process.output({ version.program, "plugin", "install", folder }, { env = env })
            assert_works({ version.program, "kubestatus" }, env)
            assert_has_licences(folder)
        end)
    end

    it("include a source rock", function()
        local tree = files.temp_dir()
        local config = files.temp_file('rocks_servers = {}\nvariables = { CFLAGS = "-O0" }\n')
        local env =
            objects.merge(builds.OUTER_MAKE, { LUAROCKS_CONFIG = config, MAKEFLAGS = "-j2" })
        local install =
            lists.words("luarocks --lua-version 5.4 install --deps-mode none --tree " .. tree)
        table.insert(install, dist.path("kubestatus-VERSION-1.src.rock"))
        process.output(install, { env = env, cwd = files.temp_dir(), timeout = 900 })
        local line = 'eval "$(luarocks --lua-version 5.4 --tree "$0" path)" && kubestatus "$@"'
        assert_works({ "sh", "-c", line, tree }, { KUBESTATUS_BUILD = false })
    end)

    describe("serve the GitHub Action, which", function()
        local function set_up(tarball, version)
            local release = "^/releases/download/v" .. dist.VERSION:gsub("%.", "%%.")
            local server = keep(mock_server.start({
                { match = release .. "/SHA256SUMS$", file = dist.path("SHA256SUMS") },
                {
                    match = release .. "/" .. name_of(dist.tarball()):gsub("%p", "%%%0"),
                    file = tarball,
                },
            }))
            local env =
                { PROJECT_URL = server.url, VERSION = version, RUNNER_TEMP = files.temp_dir() }
            env.GITHUB_ACTION_PATH, env.GITHUB_PATH =
                project.path("packaging/action"), files.temp_file("")
            local result = process.run({ env.GITHUB_ACTION_PATH .. "/install.sh" }, { env = env })
            return result, files.read(env.GITHUB_PATH)
        end

        it("puts its own version on the PATH", function()
            local result, added = set_up(dist.tarball(), "")
            assert.equal(0, result.code, result.stdout .. result.stderr)
            assert_works({ "kubestatus" }, { PATH = added:match("[^\n]*") })
        end)

        it("installs nothing that is altered or missing", function()
            local altered = files.temp_file(files.read(dist.tarball()) .. "\0")
            for version, pattern in pairs({
                [""] = "does not have its checksum",
                ["v9.9.9"] = "cannot download",
            }) do
                local result, added = set_up(altered, version)
                assert.same({ 1, "" }, { result.code, added })
                assert.matches("^::error::.*" .. pattern, result.stdout)
            end
        end)
    end)
end)
