local cli = require("spec.support.cli")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local process = require("spec.support.process")
local project = require("spec.support.project")
local scene_of = require("spec.explain.scene")

live.describe("a wait that gets a signal", function(cluster)
    local scene = scene_of(cluster)

    local function stop(line, signal, sign_of_life)
        cluster.kubelet:waiting(scene.create("pod", "p"), "ImagePullBackOff")
        local arguments = lists.joined(lists.words(line), { "-n", cluster.namespace })
        local child = cli.spawn(arguments, { kubeconfig = cluster.plane.kubeconfig })
        child:await_output(sign_of_life or "ImagePull")
        child:signal(signal)
        return child:wait()
    end

    for signal, code in pairs({ INT = 130, TERM = 143, HUP = 129 }) do
        it(
            ("writes its result so far, and ends with %d on SIG%s #smoke"):format(code, signal),
            function()
                local result = stop("wait pod/p -o json", signal)
                local written = json.decode(result.stdout)
                assert.same(
                    { code, "aborted", "ImagePull" },
                    { result.code, written.code, written.targets[1].cause }
                )
            end
        )
    end

    it("writes the format that was chosen", function()
        assert.matches(
            '<failure type="ImagePull"',
            stop("wait pod/p -o junit --follow", "TERM").stdout
        )
    end)

    it("writes its count of pods", function()
        local result = stop("wait-pods -l app=p --count 1 -o json", "TERM", "0 of 1")
        assert.same({ 143, "aborted" }, { result.code, json.decode(result.stdout).code })
    end)
end)

describe("a wait that fails and cannot write its result #once", function()
    it("says both", function()
        local line = '"$0" wait job/migrate --from "$1" -o junit >/dev/full'
        local result = process.run({
            "bash",
            "-c",
            line,
            project.program,
            project.path("examples/sample/cluster.json"),
        }, { env = { KUBESTATUS_BUILD = "build/lua5.4" } })
        assert.equal(1, result.code)
        assert.matches("job/migrate failed.*\nkubestatus: cannot write the output", result.stderr)
    end)
end)
