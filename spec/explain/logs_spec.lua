local S = require("spec.rules.samples")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local scene_of = require("spec.explain.scene")

local ABSENT = S.ABSENT
local PREPARE = { container = "prepare" }
local WITH_INIT = { pod_spec = { initContainers = { { name = "prepare", image = "i" } } } }

live.describe("logs from a cluster", function(cluster)
    local scene, keep, logs = scene_of(cluster), keeper(), nil

    before_each(function()
        logs = keep(log_server.start(cluster.plane))
    end)

    local function looping(name)
        local pod = scene.create("pod", name, { pod_spec = { restartPolicy = "Always" } })
        logs:set(pod, "now\n")
        logs:set(pod, "before\n", { previous = true })
        return cluster.kubelet:crash_looping(pod)
    end

    it("show why an init container does not finish #smoke", function()
        for _, kind in ipairs({ "deployment", "job" }) do
            local pod = cluster.kubelet:await_pod(scene.create(kind, kind, WITH_INIT))
            logs:set(pod, "starting\nwaiting for db\n", PREPARE)
            cluster.kubelet:not_ready(pod, PREPARE)
            local target, wanted =
                kind .. "/" .. kind, { cause = ABSENT, logs = "waiting for db\n" }
            wanted.pod, wanted.container = pod.metadata.name, "prepare"
            S.expect(wanted, scene.client:explain(target, { logs = 1 }))
            local _, _, failure = scene.client:wait(target, { logs = 1, timeout = 0 })
            S.expect(wanted, failure.targets[1])
            S.expect(wanted, scene.client:report({}, { logs = 1, kinds = { kind } }).items[1])
        end
    end)

    it("are also in what kubectl dumps", function()
        looping("web")
        local command = { "cluster-info", "dump", "-n", cluster.namespace }
        local file, folder =
            files.temp_file(cluster.plane:kubectl(command).stdout), files.temp_dir()
        command[#command + 1] = "--output-directory=" .. folder
        cluster.plane:kubectl(command)
        for _, path in ipairs({ file, folder }) do
            local dump = assert(ks.snapshot({ path = path }))
            S.expect(
                { logs = "now\n", logs_run = "current" },
                dump:explain("pod/web", { logs = 5 })
            )
        end
    end)

    it("are fetched for a report's first 50 containers #once", function()
        for index = 1, 51 do
            looping(("web-%02d"):format(index))
        end
        local items = assert(scene.client:report({}, { logs = 1 })).items
        assert.same({ "before\n", "before\n" }, { items[1].logs, items[50].logs })
        assert.matches("first 50", items[51].logs_error)
        assert.equal(50, #logs:requests())
    end)

    it("that are refused leave a report whole", function()
        looping("web")
        local client = scene.client_with({ { resources = { "pods" }, verbs = { "list" } } })
        local item = assert(client:report({}, { logs = 1, kinds = { "pods" } })).items[1]
        assert.equal("CrashLoop", item.cause)
        assert.matches("pods/log.*HTTP 403", item.logs_error)
    end)

    describe("that the kubelet cannot retrieve", function()
        it("are read again, and then from the other run", function()
            local pod = looping("web")
            local function explain()
                return scene.client:explain("pod/web", { logs = 5 })
            end
            logs:lose(pod, { previous = true, times = 1 })
            S.expect({ logs = "before\n", logs_run = ABSENT }, explain())
            logs:lose(pod, { previous = true })
            S.expect({ logs = "now\n", logs_run = "current", logs_error = ABSENT }, explain())
            logs:lose(pod)
            assert.is_nil(explain().logs)
            assert.matches("unable to retrieve container logs", explain().logs_error)
        end)

        it("are read again by client:logs, which then fails", function()
            local pod = looping("web")
            logs:lose(pod, { times = 1 })
            assert.equal("now\n", scene.client:logs("web"))
            logs:lose(pod)
            local _, failure = clients.assert_failure("api", "unable to", scene.client:logs("web"))
            assert.equal("log", failure.absent)
        end)

        it("are read again when followed, and else said to be missing", function()
            local pod = cluster.kubelet:await_pod(scene.create("job", "j"))
            logs:write(pod, { "one" })
            cluster.kubelet:succeeded(pod)
            local function follow()
                local lines = {}
                local function note(line)
                    lines[#lines + 1] = line
                end
                return lines, assert(scene.client:wait("job/j", { on_log = note })).logs_error
            end
            logs:lose(pod, { times = 1 })
            assert.same({ { "one" } }, { follow() })
            logs:lose(pod)
            local lines, problem = follow()
            assert.same({}, lines)
            assert.matches("unable to retrieve container logs", problem)
        end)
    end)
end)
