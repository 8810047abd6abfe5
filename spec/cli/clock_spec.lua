-- The server's clock is months behind this machine's.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local kubeconfig = require("spec.support.kubeconfig")
local lists = require("spec.support.lists")
local mock_server = require("spec.support.mock_server")
local world = require("spec.report.world")

local DATE = { Date = os.date("!%a, %d %b %Y %H:%M:%S GMT", world.NOW) }

describe("ages go by the server's clock", function()
    local keep = keeper()

    local function spawn(line, pod)
        local function list(items)
            local text = '{"kind":"List","metadata":{"resourceVersion":"1"},"items":[%s]}'
            return text:format(items or "")
        end
        local mock = keep(mock_server.start({
            { match = "watch=", chunks = { 600 } },
            { match = "/pods/p$", headers = DATE, body = pod },
            { match = "/pods%?l", headers = DATE, body = list(json.encode(pod)) },
            { match = "/pods%?f[^w]*$", headers = DATE, body = list(json.encode(pod)) },
            { match = "/events%?[^w]*$", headers = DATE, body = list() },
        }))
        local path = kubeconfig.write({ cluster = { server = mock.url }, user = {} })
        return keep(cli.spawn(lists.words(line .. " -n prod"), { kubeconfig = path }))
    end

    for line, expected in pairs({
        pods = " 15m ",
        ["explain pod/p"] = "Fault: configuration, for 1?5m",
        ["wait pod/p --fail-on ImagePull"] = "Fault: configuration, for 1?5m",
        ["report --kinds pods -o json"] = '"now": ' .. tostring(world.NOW):sub(1, -3),
    }) do
        it("in " .. line, function()
            assert.matches(expected, spawn(line, world.pod("p", "pulling")):wait().stdout)
        end)
    end

    it("in a watch, where a pod fails by time alone", function()
        local unschedulable = { type = "PodScheduled", status = "False", reason = "Unschedulable" }
        local pod =
            world.pod("p", "creating", nil, { metadata = { creationTimestamp = world.ago(13) } })
        pod.status = { phase = "Pending", conditions = { unschedulable } }
        assert.equal("", spawn("pods --failed -o name", pod):wait().stdout)
        spawn("pods -w --failed -o name", pod):await_output("^pod/p\n$")
    end)
end)

describe("a health script", function()
    it("sees the time that a dump is judged at", function()
        local script = 'return { status = "Healthy", message = os.time() .. os.date(" %Y") }'
        local folder = files.temp_dir({ ["example.com/Widget/health.lua"] = script })
        for _, line in ipairs({ "status", "status widget/w" }) do
            local flags = { "--from", "-", "--now", world.ago(0), "--scripts", folder }
            local dump = { stdin = world.text({ world.widget("w", {}) }) }
            local result = cli.run(lists.joined(lists.words(line), flags), dump)
            assert.matches(world.NOW .. " 2026", result.stdout)
        end
    end)
end)
