-- A wait beside a command. The cases that take a real kubelet are in spec/node/deploys.lua.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

live.describe("a wait beside a command", function(cluster)
    local keep = keeper()

    local function gate(flags, command, options)
        local wait = lists.words(("wait -o json -n %s %s --"):format(cluster.namespace, flags))
        options = objects.merge({ kubeconfig = cluster.plane.kubeconfig }, options)
        return keep(cli.spawn(lists.joined(wait, command), options))
    end

    -- A command that runs until the spec has done its work for it.
    local function paused_gate(flags, exit_code)
        local flag = files.temp_dir() .. "/go"
        local script = 'echo begun; until [ -e "$0" ]; do sleep 0.02; done; exit "$1"'
        local running = gate(flags, { "sh", "-c", script, flag, tostring(exit_code or 0) })
        running:await_output("begun")
        return running, function()
            files.write(flag, "")
        end
    end

    local function job(name)
        local made =
            objects.job(cluster.namespace, name or "migrate", { spec = { backoffLimit = 0 } })
        return cluster.plane:create(made)
    end

    local function finish(made, how)
        cluster.kubelet[how](cluster.kubelet, cluster.kubelet:await_pod(made))
        process.eventually(function()
            local last = cluster.plane:get(made).status.conditions
            return last[#last].type == "Complete" or last[#last].type == "Failed"
        end)
    end

    local function settings()
        return cluster.plane:create({
            kind = "ConfigMap",
            metadata = { namespace = cluster.namespace, name = "settings" },
        })
    end

    it("gives it stdin and its own arguments, and has its output on stderr #smoke", function()
        settings()
        local script = 'cat; printf "<%s>" "$@"'
        local command = { "sh", "-c", script, "sh", "--help", "--", "-o=x y" }
        local result, stderr = helm.outcome(gate("cm/settings", command, { stdin = "piped" }), 0)
        assert.matches("piped<--help><--><-o=x y>", stderr, 1, true)
        assert.same({ name = "sh", exit_code = 0 }, result.command)
    end)

    it("lets it read a file that the shell has substituted", function()
        settings()
        local line =
            '"$0" bin/kubestatus wait cm/settings -n "$1" --kubeconfig "$2" -- cat <(echo values)'
        local argv =
            { "bash", "-c", line, project.interpreter, cluster.namespace, cluster.plane.kubeconfig }
        local result =
            process.run(argv, { cwd = project.root, env = { KUBESTATUS_BUILD = project.build } })
        assert.same({ 0, "values\n" }, { result.code, result.stderr })
    end)

    it("fails if it fails, though the targets are done, and shows none of its arguments", function()
        settings()
        local result, stderr =
            helm.outcome(gate("cm/settings", { "sh", "-c", "exit 4", "hunter2" }), 1)
        assert.same({ "failed", "sh exited with code 4" }, { result.code, result.message })
        assert.is_true(result.targets[1].done)
        assert.not_matches("hunter2", stderr .. json.encode(result))
    end)

    it("fails if it cannot be run", function()
        local result = helm.outcome(gate("--release shop", { "no-such-helm" }), 1)
        assert.equal("cannot run no-such-helm: No such file or directory", result.message)
    end)

    it("shows nothing of what was meant for a shell", function()
        for _, word in ipairs({ "PASSWORD=hunter2", "helm upgrade --set pw=a/hunter2" }) do
            local result, stderr = helm.outcome(gate("cm/x", { word, "true" }), 1)
            assert.matches("no shell runs it", result.message)
            assert.not_matches("hunter2", stderr .. json.encode(result))
        end
    end)

    it("does not put its capture in place of its manifests", function()
        local path = files.temp_file(json.encode(settings()))
        local refused = gate(("-f %s --capture %s"):format(path, path), { "true" }):wait()
        assert.equal(2, refused.code)
        assert.matches("this command reads that file", refused.stderr)
    end)

    it("does not run it if the targets cannot be watched", function()
        local mark = files.temp_dir() .. "/ran"
        local kubeconfig = cluster.plane:write_kubeconfig({ user = "alice" })
        local result =
            helm.outcome(gate("deploy/web", { "touch", mark }, { kubeconfig = kubeconfig }), 5)
        assert.matches("^touch was not run: ", result.message)
        assert.is_false(files.exists(mark))
    end)

    it("is refused with no command, or on a dump", function()
        assert.matches("give a command", helm.outcome(gate("job/x", {}), 2).message)
        local from = "job/x --from examples/sample/cluster.json"
        assert.matches("a dump cannot", helm.outcome(gate(from, { "true" }), 2).message)
    end)

    it("does not take the state before it for its work", function()
        local web = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
        cluster.kubelet:ready(cluster.kubelet:await_pod(web))
        local line = "set image deploy/web *=registry.example/web:2 -n " .. cluster.namespace
        local command = cluster.plane:kubectl_argv(lists.words(line))
        -- It polls too seldom to see the change by itself.
        local result = helm.outcome(gate("deploy/web --timeout 0 --interval 1h", command), 3)
        assert.equal("InProgress", result.culprit.status)
    end)

    it("shows a cause at once, and lets the command run on", function()
        local running, go = paused_gate("job/migrate")
        finish(job(), "oom_killed")
        running:await_output("job/migrate Failed: OOM")
        process.sleep(0.3)
        assert.is_true(running:running())
        go()
        local result = helm.outcome(running, 1)
        assert.same({ "OOM", 0 }, { result.culprit.cause, result.command.exit_code })
    end)

    it("counts its timeout, and demands that a target exists, from the command's end", function()
        local running, go = paused_gate("cm/settings --must-exist --timeout 0.2")
        process.sleep(0.5)
        settings()
        go()
        helm.outcome(running, 0)
        helm.outcome(gate("cm/other --must-exist", { "true" }), 4)
    end)

    it("judges the Job that it puts in place of one that had failed", function()
        local old = job()
        finish(old, "failed")
        local running, go = paused_gate("job/migrate")
        cluster.plane:delete(old)
        cluster.plane:await_absence(old)
        local new = job()
        go()
        finish(new, "succeeded")
        assert.equal(new.metadata.uid, helm.outcome(running, 0).targets[1].uid)
    end)

    it("does not pass for a Job that had succeeded, and that it has deleted", function()
        local old = job()
        finish(old, "succeeded")
        local running, go = paused_gate("job/migrate --must-exist")
        cluster.plane:delete(old)
        cluster.plane:await_absence(old)
        go()
        helm.outcome(running, 4)
    end)

    it("keeps the outcome of a Job that comes and goes while it runs", function()
        local capture = files.temp_dir() .. "/capture.json"
        local running, go = paused_gate("job/migrate --capture " .. capture)
        local made = job()
        finish(made, "oom_killed")
        running:await_output("job/migrate Failed")
        cluster.plane:delete(made)
        cluster.plane:await_absence(made)
        go()
        assert.equal("OOM", helm.outcome(running, 1).culprit.cause)
        local replay = cli.spawn({ "wait", "job/migrate", "-o", "json", "--from", capture })
        assert.equal("OOM", helm.outcome(replay, 1).culprit.cause)
    end)

    it("outlasts what a script has started, if the script dies of a signal", function()
        local folder = files.temp_dir()
        local inner =
            'trap "sleep 0.5; touch $0/ended; exit" TERM; echo begun; while :; do sleep 0.02; done'
        local running = gate("cm/x", { "sh", "-c", 'sh -c "$0" "$1"; true', inner, folder })
        running:await_output("begun")
        running:signal("TERM")
        helm.outcome(running, 143)
        assert.is_true(files.exists(folder .. "/ended"))
    end)

    for signal, exit_code in pairs({ TERM = 143, INT = 130, HUP = 129 }) do
        it(
            "passes SIG" .. signal .. " on, and gives its result once the command has ended",
            function()
                local flag = files.temp_dir() .. "/go"
                local script = 'trap "$1" "$2"; echo begun; while :; do sleep 0.02; done'
                local trap = 'echo caught; until [ -e "$0" ]; do sleep 0.02; done; exit 9'
                local running = gate("job/migrate", { "sh", "-c", script, flag, trap, signal })
                running:await_output("begun")
                running:signal(signal)
                running:await_output("caught")
                finish(job(), "oom_killed")
                files.write(flag, "")
                local result = helm.outcome(running, exit_code)
                assert.same(
                    { "aborted", 9, "OOM" },
                    { result.code, result.command.exit_code, result.culprit.cause }
                )
            end
        )
    end
end)
