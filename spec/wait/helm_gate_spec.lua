-- What a wait makes of each version of Helm at work. spec/node/deploys.lua has a real kubelet.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local mime = require("mime")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local function web(tag, spec)
    local container = { image = "registry.example/web:" .. tag }
    return objects.deployment(nil, "web", { container = container, spec = spec })
end

local function job(spec)
    return objects.job(nil, "migrate", { spec = objects.merge({ backoffLimit = 0 }, spec) })
end

local function settings(name, annotations)
    return {
        apiVersion = "v1",
        kind = "ConfigMap",
        metadata = { name = name, annotations = annotations },
    }
end

local function generated(object)
    object.metadata.generateName, object.metadata.name = object.metadata.name .. "-", nil
    return object
end

for _, version in ipairs(helm.VERSIONS) do
    live.describe("a wait on " .. version.name .. " #once", function(cluster)
        local keep = keeper()

        before_each(function()
            cluster.helm, cluster.env = version, nil
        end)

        local function gate(arguments, flags)
            return keep(helm.gate(cluster, arguments, flags))
        end

        local function run(line, exit_code)
            local arguments = lists.words(("%s -o json -n %s"):format(line, cluster.namespace))
            local options = { kubeconfig = cluster.plane.kubeconfig, env = cluster.env }
            return helm.outcome(cli.spawn(arguments, options), exit_code)
        end

        local function new_pod(kind)
            return process.eventually(function()
                for _, owner in ipairs(cluster.plane:list(kind, cluster.namespace)) do
                    for _, pod in ipairs(cluster.kubelet:pods(owner)) do
                        if not pod.status.containerStatuses then return pod end
                    end
                end
            end)
        end

        local function install(templates)
            local running = gate(helm.upgrade(lists.joined({ web(1) }, templates or {})))
            cluster.kubelet:ready(new_pod("Deployment"))
            return helm.outcome(running, 0)
        end

        -- Its log has to be asked for before Helm has the pod deleted.
        local function fail_with_log(pod, how, options)
            local logs = keep(log_server.start(cluster.plane))
            logs:write(pod, { "it went wrong" })
            logs:finish(pod)
            cluster.kubelet:not_ready(pod)
            process.eventually(function()
                return logs:requests()[1]
            end)
            cluster.kubelet[how](cluster.kubelet, pod, options)
        end

        local function let_go(pod)
            process.eventually(function()
                local live_pod = cluster.plane:get(pod)
                if live_pod and live_pod.metadata.deletionTimestamp then
                    cluster.kubelet:finish_deletion(pod)
                end
                return not live_pod
            end)
        end

        it("names the revision that it has passed", function()
            assert.equal(1, install().revision)
            local result = helm.outcome(gate(helm.upgrade({ web(1) })), 0)
            assert.same(
                { 2, { name = "shop", revision = 2 } },
                { result.revision, result.targets[1].in_release }
            )
            assert.equal(2, run("wait --release shop", 0).revision)
            assert.equal(2, run("explain --release shop", 0)[1].in_release.revision)
        end)

        it("awaits the next revision, with no command too", function()
            install()
            local line = "wait --release shop --revision next -o json -n " .. cluster.namespace
            local waiting =
                keep(cli.spawn(lists.words(line), { kubeconfig = cluster.plane.kubeconfig }))
            waiting:await_output("no new revision")
            helm.output(cluster, helm.upgrade({ web(1) }))
            assert.equal(2, helm.outcome(waiting, 0).revision)
        end)

        it("does not take the last revision for that of a command that recorded none", function()
            install()
            local result = helm.outcome(gate({ "upgrade", "shop", "/no/such/chart" }), 1)
            assert.matches(
                "^helm exited with code 1: release/shop in .*: Helm has recorded no new revision",
                result.message
            )
            assert.is_nil(result.revision)
            local dry_run = helm.upgrade({ web(2) }, "--dry-run")
            assert.matches(
                "same release, namespace",
                helm.outcome(gate(dry_run, { "--must-exist" }), 4).culprit.hint
            )
            assert.equal(1, helm.outcome(gate(dry_run, { "--revision=newest" }), 0).revision)
        end)

        for _, naming in ipairs({ "a name", "generateName" }) do
            it("keeps the cause and log of a deleted hook that has " .. naming, function()
                install()
                local hook = helm.hook(job(), "pre-upgrade", "hook-failed")
                local running = gate(
                    helm.upgrade(
                        { web(2), naming == "a name" and hook or generated(hook) },
                        version.client_side
                    )
                )
                fail_with_log(new_pod("Job"), "failed", { exit_code = 3 })
                local culprit = helm.outcome(running, 1).culprit
                assert.same({ "Release", "AppError", "workload", 3, 2 }, {
                    culprit.kind,
                    culprit.cause,
                    culprit.fault,
                    culprit.exit_code,
                    culprit.revision,
                })
                assert.matches("it went wrong\n$", culprit.logs)
            end)
        end

        it("captures a pod that is a hook as it was before Helm deleted it", function()
            local spec = {
                spec = { restartPolicy = "Never" },
                metadata = { finalizers = { "example.com/hold" } },
            }
            local hook = helm.hook(objects.pod(nil, "check", spec), "pre-install", "hook-failed")
            local running = gate(helm.upgrade({ hook }))
            running:await_output("pod check")
            local pod =
                cluster.kubelet:oom_killed(cluster.plane:get("Pod", cluster.namespace, "check"))
            cluster.plane:await(pod, function(current)
                return current.metadata.deletionTimestamp
            end)
            process.sleep(0.2)
            cluster.plane:patch(pod, { metadata = { finalizers = json.null } })
            assert.equal("PodFailed", helm.outcome(running, 1).culprit.evidence[2].reason)
        end)

        it("fails on a rollback's hook, also when it begins later", function()
            install({ helm.hook(job(), "pre-rollback") })
            helm.output(cluster, helm.upgrade({ web(1) }))
            local running = gate({ "rollback", "shop", "1" })
            cluster.kubelet:oom_killed(new_pod("Job"))
            local gated = helm.outcome(running, 1)
            for _, result in ipairs({ gated, (run("wait --release shop", 1)) }) do
                assert.same(
                    { "OOM", "LeftPending" },
                    { result.culprit.cause, result.culprit.warnings[1].reason }
                )
            end
        end)

        it("explains the revision that was rolled back, and not the rollback", function()
            install()
            local running = gate(helm.upgrade({ web(2) }, version.atomic, "--timeout=12s"))
            local pod = new_pod("Deployment")
            fail_with_log(pod, "crash_looping", { exit_code = 7 })
            let_go(pod)
            local result = helm.outcome(running, 1)
            local culprit = result.culprit
            assert.same(
                { "RolledBack", "CrashLoop", 2, "registry.example/web:2", "it went wrong\n" },
                {
                    culprit.reason,
                    culprit.cause,
                    result.revision,
                    culprit.changes[1].to,
                    culprit.logs,
                }
            )
            assert.matches(
                "Revision 2 failed and was rolled back: revision 3 is a rollback to 1",
                result.message
            )
        end)

        it("gives each cause of a revision whose rollback fails too", function()
            local hook = helm.hook(job(), "pre-rollback")
            install({ hook })
            local worker = objects.deployment(nil, "worker")
            local running =
                gate(helm.upgrade({ web(2), worker, hook }, version.atomic, "--timeout=12s"))
            for _ = 1, 2 do
                cluster.kubelet:crash_looping(new_pod("Deployment"))
            end
            fail_with_log(new_pod("Job"), "oom_killed")
            local result, causes = helm.outcome(running, 1), {}
            for index, found in ipairs(result.targets) do
                causes[index] = found.kind .. " " .. found.cause
            end
            assert.same({ "Release CrashLoop", "Deployment CrashLoop", "Job OOM" }, causes)
            assert.same(
                { 2, "LeftPending" },
                { result.revision, result.culprit.warnings[1].reason }
            )
            assert.matches("it went wrong", result.targets[3].logs)
        end)

        it("blames a refusal, though its rollback then waits in vain for the old pods", function()
            helm.output(cluster, helm.upgrade({ web(1) }))
            cluster.kubelet:crash_looping(new_pod("Deployment"))
            local refused =
                helm.upgrade({ web(1, { replicas = -1 }) }, version.atomic, "--timeout=2s")
            local culprit = helm.outcome(gate(refused, { "--interval=1m" }), 1).culprit
            assert.same({ "AdmissionDenied", 2 }, { culprit.cause, culprit.revision })
            assert.matches("^Revision 3 is a rollback that failed", culprit.warnings[1].message)
        end)

        it("gives the cause and the log if it is cancelled after Helm has ended", function()
            local running = gate(helm.upgrade({ web(1) }))
            running:await_output("STATUS: deployed")
            local pod = new_pod("Deployment")
            keep(log_server.start(cluster.plane)):set(pod, "it went wrong\n", { previous = true })
            cluster.kubelet:crash_looping(pod)
            running:await_output("deployment/web InProgress: CrashLoop")
            running:signal("TERM")
            local culprit = helm.outcome(running, 143).culprit
            assert.equal("CrashLoop", culprit.cause)
            assert.matches("it went wrong", culprit.logs)
        end)

        it("names the hook that stops an uninstall", function()
            helm.output(
                cluster,
                helm.upgrade({ settings("c"), helm.hook(job(), "pre-delete", "hook-failed") })
            )
            local running = gate({ "uninstall", "shop" }, { "--deleted" })
            fail_with_log(new_pod("Job"), "oom_killed")
            local culprit = helm.outcome(running, 1).culprit
            assert.same({ "Release", "OOM" }, { culprit.kind, culprit.cause })
            assert.matches("it went wrong", culprit.logs)
            assert.equal(
                "OOM",
                run("explain --release shop --from " .. running.capture, 0)[1].cause
            )
        end)

        it("explains a first revision that was uninstalled", function()
            local running = gate(helm.upgrade({ web(1) }, version.atomic, "--timeout=12s"))
            local pod = cluster.kubelet:waiting(new_pod("Deployment"), "ImagePullBackOff")
            let_go(pod)
            local culprit = helm.outcome(running, 1).culprit
            assert.same(
                { "Uninstalled", "ImagePull", 1 },
                { culprit.reason, culprit.cause, culprit.revision }
            )
        end)

        it("blames the server's refusal, and not the old pods that crash", function()
            helm.output(cluster, helm.upgrade({ web(1) }))
            cluster.kubelet:crash_looping(new_pod("Deployment"))
            local gated = helm.outcome(gate(helm.upgrade({ web(2, { replicas = -1 }) })), 1).culprit
            for _, found in ipairs({ gated, run("explain --release shop", 0)[1] }) do
                assert.same(
                    { "AdmissionDenied", "configuration", "web" },
                    { found.cause, found.fault, found.root.name }
                )
                assert.matches("spec.replicas: Invalid value", found.detail, 1, true)
            end
        end)

        it("has no value of the release in any format, or in its capture", function()
            local SECRET = "value-that-nothing-may-have"
            local chart = helm.chart({
                {
                    apiVersion = "v1",
                    kind = "Secret",
                    metadata = { name = "s" },
                    stringData = { key = "{{ .Values.pw }}" },
                },
                objects.merge(settings("c"), { data = { key = "{{ .Values.pw }}" } }),
                objects.deployment(nil, "web", {
                    container = {
                        args = { "{{ .Values.pw }}" },
                        env = { { name = "PW", value = "{{ .Values.pw }}" } },
                    },
                }),
            })
            local function upgrade(value, ...)
                return {
                    "upgrade",
                    "--install",
                    "shop",
                    chart,
                    "--set",
                    "pw=" .. value,
                    "--description",
                    value,
                    ...,
                }
            end
            helm.output(cluster, upgrade("old-" .. SECRET))
            cluster.kubelet:ready(new_pod("Deployment"))
            local folder, flags = files.temp_dir(), {}
            for _, format in ipairs(require("kubestatus.render").FORMATS) do
                flags[#flags + 1] = ("--write=%s=%s/%s"):format(format, folder, format)
            end
            local running = gate(upgrade("new-" .. SECRET, version.atomic, "--timeout=12s"), flags)
            local pod = cluster.kubelet:crash_looping(new_pod("Deployment"))
            let_go(pod)
            local result, stderr = helm.outcome(running, 1)
            assert.equal(2, #result.culprit.changes)
            local written =
                process.output({ "sh", "-c", 'cat "$0"/* "$1"', folder, running.capture })
            assert.matches("<html.*<testsuites.*containers%[main%].args.*stand_in", written)
            for _, form in ipairs({
                SECRET,
                (mime.b64("old-" .. SECRET)),
                (mime.b64("new-" .. SECRET)),
                "H4sI",
                "SDRzSU",
            }) do
                assert.not_matches(form, written .. stderr, 1, true)
            end
        end)

        it("says what to do about a release that was left pending", function()
            install()
            local cancelled =
                keep(helm.spawn(cluster, helm.upgrade({ web(2), helm.hook(job(), "pre-upgrade") })))
            new_pod("Job")
            cancelled:stop()
            local gated = helm.outcome(gate(helm.upgrade({ web(3) })), 1)
            assert.same({ "LeftPending", 2 }, { gated.culprit.reason, gated.revision })
            assert.matches("Revision 2 was left pending-upgrade", gated.message, 1, true)
            for _, result in ipairs({ gated, (run("wait --release shop --timeout 0", 3)) }) do
                assert.matches(
                    "run helm rollback shop 1 -n " .. cluster.namespace,
                    result.culprit.hint,
                    1,
                    true
                )
            end
            helm.output(cluster, { "rollback", "shop", "1" })
            helm.outcome(gate(helm.upgrade({ web(1) })), 0)
        end)

        it(
            "reads ConfigMaps under HELM_DRIVER, and refuses a storage that it cannot read",
            function()
                cluster.env = { HELM_DRIVER = "configmap" }
                assert.equal(1, install().revision)
                helm.outcome(gate(helm.upgrade({ web(2, { replicas = -1 }) })), 1)
                local capture = files.temp_dir() .. "/report.json"
                for _, flag in ipairs({ "--capture ", "--from " }) do
                    assert.equal(
                        "AdmissionDenied",
                        run("report --troubled " .. flag .. capture, 0).items[1].cause
                    )
                end
                local dump =
                    cluster.plane:kubectl({ "get", "all,cm", "-n", cluster.namespace, "-ojson" })
                cluster.env = { HELM_DRIVER = "sql" }
                assert.matches("^HELM_DRIVER", run("wait --release shop", 2).message)
                assert.equal(
                    2,
                    run("wait --release shop --from " .. files.temp_file(dump.stdout), 1).revision
                )
            end
        )

        describe("with a Job that its TTL has removed", function()
            local function let_expire(how)
                helm.output(cluster, helm.upgrade({ job({ ttlSecondsAfterFinished = 0 }) }))
                cluster.kubelet[how](cluster.kubelet, new_pod("Job"))
                cluster.plane:await_absence(objects.job(cluster.namespace, "migrate"))
            end

            it("passes if its events say that it completed, and warns if there are none", function()
                let_expire("succeeded")
                assert.is_nil(run("wait --release shop --strict", 0).targets[1].warnings)
                for _, event in ipairs(cluster.plane:list("Event", cluster.namespace)) do
                    cluster.plane:delete(event)
                end
                assert.equal(
                    "Unverified",
                    run("wait --release shop", 0).targets[1].warnings[1].reason
                )
                assert.equal("Current", run("status --release shop", 0)[1].status)
                run("wait --release shop --strict --timeout 0", 3)
            end)

            it("fails if they say that it failed", function()
                let_expire("failed")
                assert.equal("JobFailed", run("wait --release shop", 1).culprit.reason)
                assert.equal("Failed", run("explain --release shop", 0)[1].status)
            end)

            it("does not pass for one that was deleted unfinished", function()
                helm.output(cluster, helm.upgrade({ job({ ttlSecondsAfterFinished = 60 }) }))
                new_pod("Job")
                process.eventually(function()
                    return cluster.plane:list("Event", cluster.namespace)[1]
                end)
                cluster.plane:delete(objects.job(cluster.namespace, "migrate"))
                run("wait --release shop --timeout 0", 4)
            end)

            it("keeps the cause that it saw while Helm was still at work", function()
                local last = objects.pod(nil, "last", { spec = { restartPolicy = "Never" } })
                local templates =
                    { job({ ttlSecondsAfterFinished = 0 }), helm.hook(last, "post-install") }
                local running = gate(helm.upgrade(templates))
                fail_with_log(new_pod("Job"), "oom_killed")
                cluster.plane:await_absence(objects.job(cluster.namespace, "migrate"))
                cluster.kubelet:succeeded(cluster.plane:get("Pod", cluster.namespace, "last"))
                local culprit = helm.outcome(running, 1).culprit
                assert.same(
                    { "Job", "OOM", "it went wrong\n" },
                    { culprit.kind, culprit.cause, culprit.logs }
                )
            end)
        end)

        it("finds an object that has generateName, if Helm takes one", function()
            local stranger =
                objects.job(cluster.namespace, "migrate-other-abcde", { spec = { suspend = true } })
            cluster.plane:create(stranger)
            local running = gate(helm.upgrade({ generated(job()) }, version.client_side))
            if not version.client_side then
                return assert.matches("no new revision", helm.outcome(running, 1).message)
            end
            cluster.kubelet:oom_killed(new_pod("Job"))
            local result = helm.outcome(running, 1)
            assert.same({ 1, "OOM" }, { #result.targets, result.culprit.cause })
            assert.equal("OOM", run("explain --release shop", 0)[1].cause)
        end)

        it("awaits an uninstall, but not of what Helm is told to keep", function()
            local held = objects.merge(
                settings("held"),
                { metadata = { finalizers = { "example.com/hold" } } }
            )
            helm.output(
                cluster,
                helm.upgrade({ held, settings("kept", { ["helm.sh/resource-policy"] = "keep" }) })
            )
            local manifest = files.temp_file(helm.output(cluster, { "get", "manifest", "shop" }))
            local running = gate({ "uninstall", "shop" }, { "--deleted" })
            running:await_output("uninstalled")
            running:await_output("configmap/held Terminating")
            cluster.plane:patch(
                cluster.plane:get("ConfigMap", cluster.namespace, "held"),
                { metadata = { finalizers = json.null } }
            )
            for _, result in ipairs({
                helm.outcome(running, 0),
                (run("wait --deleted -f " .. manifest, 0)),
            }) do
                local kept = lists.filter(result.targets, function(one)
                    return one.name == "kept"
                end)[1]
                assert.equal("Kept", kept.warnings[1].reason)
            end
            run("wait --deleted --strict --timeout 0 -f " .. manifest, 3)
        end)
    end)
end
