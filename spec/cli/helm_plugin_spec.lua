-- The command under the real helm, which keeps some flags for itself.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local kubeconfig = require("spec.support.kubeconfig")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function config_map(namespace, name)
    return {
        apiVersion = "v1",
        kind = "ConfigMap",
        metadata = { namespace = namespace, name = name },
    }
end

for _, version in ipairs(helm.VERSIONS) do
    live.describe("as a plugin of " .. version.name, function(cluster)
        local plugins

        lazy_setup(function()
            local plugin = { name = "kubestatus", version = "1.0.0" }
            plugin.platformCommand = { { command = "env", args = project.command } }
            local text = json.encode(plugin):gsub("\\/", "/")
            plugins = files.temp_dir({ ["kubestatus/plugin.yaml"] = text })
        end)

        before_each(function()
            cluster.plane:create(config_map(cluster.namespace, "b"))
        end)

        ---KUBECONFIG has no cluster, so any that is reached comes from a flag.
        local function run(line, ...)
            local env = { HOME = files.temp_dir(), HELM_PLUGINS = plugins }
            env.KUBECONFIG, env.KUBESTATUS_BUILD = files.temp_file("{}"), project.build
            local argv = lists.joined({ version.program, "kubestatus" }, lists.words(line), { ... })
            return process.run(argv, { env = env })
        end

        local function on_plane(line, ...)
            local flags = (" -n %s --kubeconfig %s"):format(
                cluster.namespace,
                cluster.plane.kubeconfig
            )
            return run(line .. flags, ...)
        end

        local function assert_found(result)
            assert.equal(0, result.code, result.stderr)
            assert.matches("configmap/b", result.stdout)
        end

        it("follows -n and --kubeconfig, and has our exit codes", function()
            assert_found(on_plane("status cm/b"))
            assert.equal(4, on_plane("status cm/absent").code)
            local joined = "wait cm/b -o=name -n%s --kubeconfig=%s"
            assert_found(run(joined:format(cluster.namespace, cluster.plane.kubeconfig)))
        end)

        it("follows --kube-context, with its namespace, and -A", function()
            local path = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
            files.write(path, (files.read(path):gsub("current%-context:[^\n]*\n", "")))
            assert.equal(2, run("status cm/b --kubeconfig " .. path).code)
            assert_found(run("status cm/b --kube-context spec --kubeconfig " .. path))
            local everywhere = "status cm -A --field-selector metadata.name=b --kubeconfig"
            assert_found(run(everywhere, cluster.plane.kubeconfig))
        end)

        it("follows the flags for a server", function()
            local plane = cluster.plane
            local line = ("status cm/b -n %s --kube-apiserver %s --kube-token %s"):format(
                cluster.namespace,
                plane.server,
                plane.token
            )
            assert.matches("cannot verify", run(line).stderr)
            assert_found(run(line, "--kube-insecure-skip-tls-verify=true"))
            assert_found(run(line, "--kube-ca-file", plane.ca_file))
            local renamed =
                run(line, "--kube-ca-file", plane.ca_file, "--kube-tls-server-name=x.test")
            assert.matches("cannot verify", renamed.stderr)
        end)

        it("keeps a kubeconfig's insecure-skip-tls-verify", function()
            local path = kubeconfig.write({
                cluster = { server = cluster.plane.server, ["insecure-skip-tls-verify"] = true },
                user = { token = cluster.plane.token },
                namespace = cluster.namespace,
            })
            assert_found(run("status cm/b --kubeconfig " .. path))
        end)

        it("impersonates", function()
            local refused = on_plane("status cm/b --kube-as-user nobody")
            assert.equal(5, refused.code)
            assert.matches("nobody", refused.stderr)
            local groups = " --kube-as-group guests --kube-as-group system:masters"
            assert_found(on_plane("status cm/b --kube-as-user nobody" .. groups))
        end)

        it("gates another helm, which gets the same cluster and namespace", function()
            local upgrade = helm.upgrade({ config_map(nil, "settings") })
            local rest = lists.joined({ "--", version.program }, upgrade)
            local result = on_plane("wait --release shop", (table.unpack or unpack)(rest))
            assert.equal(0, result.code, result.stderr)
            assert.matches(
                "configmap/settings",
                cli.run(
                    { "status", "cm/settings", "-n", cluster.namespace },
                    { kubeconfig = cluster.plane.kubeconfig }
                ).stdout
            )
        end)

        it("refuses what would lose the flags that Helm took", function()
            local mark = files.temp_dir() .. "/ran"
            for pattern, result in pairs({
                ["let that command be helm"] = on_plane("wait --release shop", "--", "touch", mark),
                ["wait only for %-%-release"] = on_plane("wait cm/b", "--", version.program, "env"),
                ["the n in %-o"] = on_plane("wait cm/b --deleted -ojson"),
                ["the n in %-l"] = on_plane("pods -lname=web"),
                ["%-%-kube%-context"] = on_plane("status cm/b --context spec"),
                ["without helm"] = on_plane(
                    "lua " .. files.temp_file(("io.open(%q, 'w')"):format(mark))
                ),
            }) do
                assert.equal(2, result.code, pattern)
                assert.matches(pattern, result.stderr)
            end
            assert.is_false(files.exists(mark))
        end)

        it("leaves Helm's variables alone under another plugin, or none", function()
            local path = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
            for _, name in ipairs({ "diff", false }) do
                local env = { HELM_PLUGIN_NAME = name, HELM_NAMESPACE = "default" }
                assert_found(cli.run({ "status", "cm/b" }, { kubeconfig = path, env = env }))
            end
        end)
    end)
end
