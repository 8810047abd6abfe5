-- kubestatus pods -o custom-columns
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local world = require("spec.report.world")

local keep = keeper()

describe("custom columns of a dump", function()
    local function run(...)
        local annotations = { note = "a\tb\n\27[2J" }
        local items = {
            world.pod("good", "ready"),
            world.pod("bad", "oom", nil, { metadata = { annotations = annotations } }),
        }
        return cli.run({ "pods", "--from", files.temp_file(world.text(items)), ... })
    end

    it("take the filters, and keep a value as text", function()
        local columns = "custom-columns=NAME:.metadata.name,NOTE:.metadata.annotations.note"
        local result = run("--troubled", "-o", columns)
        assert.same(
            { 0, "NAME   NOTE\nbad    a\\tb\\n\\u001b[2J\n", "" },
            { result.code, result.stdout, result.stderr }
        )
        assert.equal("NAME   NOTE\ngood   <none>\n", run("-l", "app=good", "-o", columns).stdout)
        assert.matches("no pods were found", run("-l", "app=x", "-o", columns).stderr)
    end)

    it("are taken however the flag is spelt", function()
        local columns = "custom-columns=N:metadata.name"
        for _, flag in ipairs({ "-o", "-o=", "-Ao", "--output=" }) do
            assert.equal("N\ngood\nbad\n", run(flag .. columns).stdout)
        end
    end)

    it("can be many", function()
        local output = run("-o", "custom-columns=" .. ("K:.kind,"):rep(39) .. "K:.kind").stdout
        assert.equal(80, select(2, output:gsub("Pod", "")))
    end)

    for format, message in pairs({
        ["custom-columns"] = "must be one of",
        ["custom-columns="] = 'cannot use the column "": write HEADING:PATH',
        ["custom-columns=A:.a,.b"] = 'cannot use the column ".b"',
        ["custom-columns=A:.a,B:.b[x]"] = "column B: cannot use the JSONPath .b[x]: at position 4",
        ["custom-columns-file=nowhere"] = "cannot read the columns: nowhere: No such file",
        ["custom-columns-file=/dev/null"] = "needs a line of headings and a line of as many paths",
    }) do
        it("refuse " .. format, function()
            local result = run("-o", format)
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(message, result.stderr, 1, true)
        end)
    end

    it("do not go with --count", function()
        assert.equal(2, run("--count", "-o", "custom-columns=A:.a").code)
    end)
end)

live.describe("custom columns of a cluster", function(cluster)
    local function start(...)
        local arguments = { "pods", "-n", cluster.namespace, ... }
        return keep(cli.spawn(arguments, { kubeconfig = cluster.plane.kubeconfig }))
    end

    local function kubectl(...)
        local arguments = { "get", "pods", "-n", cluster.namespace, "-o", ... }
        return cluster.plane:kubectl(arguments).stdout
    end

    it("are kubectl's to the byte, live and from a dump", function()
        local sidecar = { name = "side", image = "b:2", args = { "x", "y z" }, stdin = true }
        sidecar.ports = { { containerPort = 80 }, { containerPort = 443 } }
        sidecar.resources = { requests = { cpu = "100m", memory = "1Gi" } }
        local rich = objects.pod(cluster.namespace, "rich", {
            metadata = { annotations = { ["example.com/owner"] = "Zoë née Ü", blank = "" } },
            spec = { activeDeadlineSeconds = 2147483647 },
        })
        table.insert(rich.spec.containers, sidecar)
        cluster.kubelet:ready(cluster.plane:create(rich))
        cluster.plane:create(objects.pod(cluster.namespace, "a-plain-one"))
        local dump = files.temp_file(kubectl("json"))

        for _, format in ipairs({
            "custom-columns=NAME:.metadata.name,IP:.status.podIP,IMAGES:.spec.containers[*].image",
            "custom-columns=A:kind,B:{apiVersion},C:{.spec.containers[].name},:.metadata.name",
            "custom-columns=OWNER:.metadata.annotations.example\\.com/owner,"
                .. "BLANK:.metadata.annotations.blank,DEADLINE:.spec.activeDeadlineSeconds",
            "custom-columns=ARGS:.spec.containers[*].args,STDIN:.spec.containers[-1].stdin,"
                .. "RESOURCES:.spec.containers[*].resources,PORTS:.spec.containers[*].ports",
            'custom-columns=READY:.status.conditions[?(@.type=="Ready")].status,'
                .. "PORTS:..containerPort,FIRST:.spec.containers[0:1].name,ALL:.status.conditions",
            "custom-columns-file="
                .. files.temp_file("NAME  \tNODE\r\nmetadata.name spec.nodeName\n"),
        }) do
            local expected = kubectl(format)
            assert.equal(3, #lists.words((expected:gsub("[^\n]+", "line"))))
            assert.equal(expected, start("-o", format):wait().stdout)
            assert.equal(expected, start("-o", format, "--from", dump):wait().stdout)
            local bare = start("-o", format, "--no-headers"):wait().stdout
            -- With a file of columns, kubectl ignores the flag.
            assert.equal(kubectl(format, "--no-headers"):gsub("^NAME +NODE\n", ""), bare)
        end
    end)

    it("are watched: a row when one of them changes, and when the pod goes", function()
        local pod = cluster.plane:create(objects.pod(cluster.namespace, "a"))
        local child = start("--watch", "-o", "custom-columns=NAME:.metadata.name,IP:.status.podIP")
        child:await_output("<none>\n")
        cluster.plane:patch(pod, { metadata = { annotations = { unseen = "yes" } } })
        cluster.plane:patch_status(pod, { podIP = "10.0.0.7" })
        cluster.plane:delete(pod)
        child:await_output("%.7\n.*%.7\n")
        assert.equal("NAME   IP\na      <none>\na      10.0.0.7\na      10.0.0.7\n", child:stdout())
    end)
end)
