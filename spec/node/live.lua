-- Runs scenes.lua on a real kubelet, through the command. Its name keeps it out of `make test`.
--   make test-node [TAG=smoke]
local cli = require("spec.support.cli")
local control_plane = require("spec.support.control_plane")
local deploys = require("spec.node.deploys")
local expectation = require("spec.node.expectation")
local following = require("spec.node.following")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local machine = require("spec.support.node.machine")
local moments = require("spec.node.moments")
local stage = require("spec.node.stage")
local workloads = require("spec.node.workloads")

local TAG = (os.getenv("SCENE_TAG") or ""):match(".+")
local EXIT_CODES = expectation.EXIT_CODES

describe("on a real node,", function()
    local names = stage.names(TAG and "#" .. TAG)
    local plane, node, programme

    local function spawn(run, command, flags)
        local common = { command, run.target, "-n", run.namespace, "-o", "json", "--logs", "20" }
        return cli.spawn(
            lists.joined(common, flags or {}),
            { kubeconfig = run.kubeconfig or plane.kubeconfig }
        )
    end

    local function start_wait(run, flags)
        return spawn(
            run,
            "wait",
            lists.joined({ "--timeout", machine.PATIENCE .. "s" }, flags or {})
        )
    end

    local function outcome_of(wait, exit_code)
        local result = wait:wait(2 * machine.PATIENCE)
        assert.equal(exit_code, result.code, result.stdout .. result.stderr)
        return json.decode(result.stdout).targets[1]
    end

    -- As in a pipeline, the wait begins with the workload and sees all of its life. A warning would
    -- not hold it back, so a scene that expects one has its wait afterwards.
    local function start_gate(run)
        local scene = run.scene
        if scene.fail_on then
            run.gate, run.exit_code = start_wait(run, { "--fail-on", scene.fail_on }), 1
        elseif EXIT_CODES[scene.expect.status] and not scene.expect.warnings then
            local flags = scene.workload.kind == "Pod" and { "--finished" }
            run.gate, run.exit_code = start_wait(run, flags), EXIT_CODES[scene.expect.status]
        end
    end

    lazy_setup(function()
        assert(names[1], "no scene has that tag")
        plane = control_plane.start({ real_nodes = true })
        node = machine.boot(plane)
        programme = stage.programme(plane, names, start_gate)
    end)

    lazy_teardown(function()
        if node then node:stop() end
        if plane then plane:stop() end
    end)

    for _, name in ipairs(names) do
        it(name .. " is explained, and gated", function()
            local run = programme:take(name)
            local scene = run.scene
            finally(function()
                run:stop()
            end)
            run:play()
            local explained = spawn(run, "explain"):wait()
            assert.equal(0, explained.code, explained.stderr)
            local diagnosis = json.decode(explained.stdout)[1]
            expectation.check(scene.expect, diagnosis)
            if scene.logs then assert.matches(scene.logs, diagnosis.logs) end
            if scene.expect.warnings then
                run.gate, run.exit_code = start_wait(run), 0
            end
            if not run.gate then return end
            local gated = outcome_of(run.gate, run.exit_code)
            expectation.check(scene.wait_expect or scene.expect, gated)
        end)
    end

    describe("following logs", function()
        following(function()
            return plane
        end)
    end)

    describe("a deploy", function()
        deploys(function()
            return plane
        end, TAG ~= nil)
    end)

    describe("the node's death", function()
        local LOST = {
            cause = "NodeLost",
            fault = "infrastructure",
            root = expectation.named("Node", nil, machine.NAME),
        }
        local DOOMED = {
            Job = workloads.job({ workloads.shell(workloads.FOREVER) }),
            Deployment = workloads.deployment({ workloads.shell(workloads.FOREVER) }),
            StatefulSet = workloads.statefulset({ workloads.shell(workloads.FOREVER) }),
        }
        local KINDS = lists.sorted_keys(DOOMED)
        local runs, gates, confined_gates, patient_gate, agent = {}, {}, {}, nil, nil

        -- The same run, for a user who can read its namespace and so no node.
        local function confined(run)
            local resources =
                { "jobs", "deployments", "replicasets", "statefulsets", "pods", "events" }
            plane:grant(
                "alice",
                run.namespace,
                { { verbs = { "list", "watch" }, resources = resources } }
            )
            local kubeconfig = plane:write_kubeconfig({ user = "alice" })
            return { target = run.target, namespace = run.namespace, kubeconfig = kubeconfig }
        end

        local function start_watchful_wait(run)
            local flags = { "--fail-on", "NodeLost", "--stable-for", machine.PATIENCE .. "s" }
            local wait = start_wait(run, flags)
            -- Its first line of progress shows that it has seen the workload alive.
            wait:await_output("/app", machine.PATIENCE)
            return wait
        end

        lazy_setup(function()
            for kind, workload in pairs(DOOMED) do
                runs[kind] = stage.start(plane, "dying-" .. kind:lower(), { workload = workload })
            end
            local daemons = workloads.daemonset({ workloads.shell(workloads.FOREVER) })
            agent = stage.start(plane, "agent", { workload = daemons })
            agent:await(moments.pod_ready)
            for kind, run in pairs(runs) do
                run:await(moments.pod_ready)
                gates[kind] = start_watchful_wait(run)
                confined_gates[kind] = start_watchful_wait(confined(run))
            end
            patient_gate = start_wait(runs.Job)
            node:stop()
            for _, run in pairs(runs) do
                run:await(moments.event("NodeNotReady"))
            end
        end)

        for _, kind in ipairs(KINDS) do
            it("ends a wait on a " .. kind, function()
                expectation.check(LOST, outcome_of(gates[kind], 1))
            end)

            it("ends a wait on a " .. kind .. " by a user who cannot read nodes", function()
                expectation.check(LOST, outcome_of(confined_gates[kind], 1))
            end)
        end

        it("leaves a DaemonSet with no node that wants its pod", function()
            agent:await(moments.counted("numberMisscheduled", 1))
            local expected = expectation.doubted("NoPodsWanted", "nodes that are not ready")
            expected.warnings.NodeLost = "is on node " .. machine.NAME
            expectation.check(expected, outcome_of(start_wait(agent), 0))
        end)

        it("is one incident in a report", function()
            local result = cli.run(
                { "report", "-A", "-o", "json" },
                { kubeconfig = plane.kubeconfig }
            )
            assert.equal(0, result.code, result.stderr)
            local losses = {}
            for _, incident in ipairs(json.decode(result.stdout).incidents) do
                if incident.cause == "NodeLost" then losses[#losses + 1] = incident end
            end
            assert.equal(1, #losses, result.stdout)
            assert.same(LOST.root, losses[1].root)
            -- Pods of earlier scenes may have been stranded too.
            local doomed = {}
            for _, item in ipairs(losses[1].items) do
                if (item.namespace or ""):find("^dying") then doomed[#doomed + 1] = item.kind end
            end
            table.sort(doomed)
            assert.same(KINDS, doomed)
        end)

        it("fails a Job once the node is known not to come back", function()
            local dead = plane:get("Node", nil, machine.NAME)
            local taint = { key = "node.kubernetes.io/out-of-service", effect = "NoExecute" }
            plane:patch(
                dead,
                { spec = { taints = lists.joined(dead.spec.taints or {}, { taint }) } }
            )
            expectation.check(expectation.failed("NodeLost", LOST), outcome_of(patient_gate, 1))
        end)
    end)
end)
