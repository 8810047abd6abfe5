-- Runs scenes.lua on a real kubelet, through the command. Its name keeps it out of `make test`.
--   make test-node [TAG=smoke]
local cli = require("spec.support.cli")
local control_plane = require("spec.support.control_plane")
local expectation = require("spec.node.expectation")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local machine = require("spec.support.node.machine")
local moments = require("spec.node.moments")
local scenes = require("spec.node.scenes")
local stage = require("spec.node.stage")

local TAG = (os.getenv("SCENE_TAG") or ""):match(".+")
local EXIT_CODES = expectation.EXIT_CODES

describe("on a real node,", function()
    local names = stage.names(TAG and "#" .. TAG)
    local plane, node, programme

    local function spawn(run, command, flags)
        local common = { command, run.target, "-n", run.namespace, "-o", "json", "--logs", "20" }
        return cli.spawn(lists.joined(common, flags or {}), { kubeconfig = plane.kubeconfig })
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

    it("the node's death fails a Job with NodeLost, and a Deployment is no longer done", function()
        local job = stage.start(plane, "dying-job", scenes["job-deadline"])
        local deployment = stage.start(plane, "dying-deployment", scenes.healthy)
        local gate = start_wait(job)
        job:await(moments.pod_ready)
        deployment:await(moments.counted("availableReplicas", 1))

        node:stop()
        deployment:await(moments.counted("availableReplicas", 0))
        outcome_of(start_wait(deployment, { "--timeout", "0" }), 3)

        -- What an operator does to say that the node will not come back.
        local dead = plane:get("Node", nil, machine.NAME)
        local taint = { key = "node.kubernetes.io/out-of-service", effect = "NoExecute" }
        plane:patch(dead, { spec = { taints = lists.joined(dead.spec.taints, { taint }) } })
        expectation.check({ cause = "NodeLost", fault = "infrastructure" }, outcome_of(gate, 1))
    end)
end)
