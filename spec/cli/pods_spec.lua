local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local shell = require("spec.support.shell")
local relay = require("spec.support.relay")
local world = require("spec.report.world")

local keep = keeper()

---The cells of each line, without those of some columns.
local function cells_of(text, ...)
    local rows, skipped = {}, {}
    for line in text:gmatch("[^\n]+") do
        local row, column = {}, 0
        for cell in (line .. "  "):gmatch("(%S.-)  +") do
            column = column + 1
            for _, heading in ipairs(rows[1] and {} or { ... }) do
                skipped[column] = skipped[column] or cell == heading
            end
            row[#row + 1] = not skipped[column] and cell or nil
        end
        rows[#rows + 1] = row
    end
    return rows
end

describe("kubestatus pods, on a dump,", function()
    local function run(line)
        local items = { world.pod("a", "ready"), world.pod("b", "ready") }
        local dump = files.temp_file(json.encode({ kind = "List", items = items }))
        return cli.run(lists.joined({ "pods", "--from", dump }, lists.words(line)))
    end

    for line, message in pairs({
        ["--troubled"] = "no troubled pods among the 2 found",
        ["--failed -n prod -o wide"] = "no failed pods among the 2 found in namespace prod",
        ["--failed --troubled -l app=a"] = "no failed and troubled pods among the 1 found",
        ["--troubled -n other"] = "no pods were found in namespace other",
    }) do
        it("says why it lists nothing for " .. line, function()
            local result = run(line)
            assert.same(
                { 0, "", "kubestatus: " .. message .. "\n" },
                { result.code, result.stdout, result.stderr }
            )
        end)
    end

    for line, message in pairs({
        ["-w"] = "--watch needs a cluster",
        ["--count -o name"] = "--count has no names",
    }) do
        it("refuses " .. line, function()
            local result = run(line)
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(message, result.stderr, 1, true)
        end)
    end

    it("paints a status on a terminal, and keeps the columns aligned #once", function()
        local pod = world.pod("a", "ready", nil, { status = { phase = "Failed" } })
        pod.status.containerStatuses = nil
        local command = ("%s pods -n prod --from %q"):format(
            shell.join(project.command),
            files.temp_file(json.encode(pod))
        )
        local env = { TERM = "xterm", NO_COLOR = false, KUBESTATUS_BUILD = project.build }
        local screen = process.run({ "script", "-qc", command, "/dev/null" }, { env = env }).stdout
        assert.matches("NAME   READY   STATUS   RESTARTS", screen, 1, true)
        assert.matches("a      0/1     \27[31mFailed\27[0m   0 ", screen, 1, true)
    end)

    it("keeps a name and an address as text", function()
        local pod = world.pod("a\nb", "ready", nil, { status = { podIP = "1\t\27[2J" } })
        local options = { stdin = json.encode(pod) }
        assert.equal(
            "pod/a\\nb\n",
            cli.run({ "pods", "--from", "-", "-o", "name" }, options).stdout
        )
        local wide = cli.run({ "pods", "--from", "-", "-o", "wide" }, options).stdout
        assert.matches(" 1\\t\\u001b[2J ", wide, 1, true)
    end)
end)

live.describe("kubestatus pods, on a cluster,", function(cluster)
    local function start(line, kubeconfig)
        local arguments = lists.joined({ "pods", "-n", cluster.namespace }, lists.words(line))
        return keep(cli.spawn(arguments, { kubeconfig = kubeconfig or cluster.plane.kubeconfig }))
    end

    local function kubectl(format)
        local arguments = { "get", "pods", "-n", cluster.namespace, "-o", format }
        return cluster.plane:kubectl(arguments).stdout
    end

    local function create(name, options)
        return cluster.plane:create(objects.pod(cluster.namespace, name, options))
    end

    local function await_lines(child, count)
        return child:await(function()
            local text = child:stdout()
            return select(2, text:gsub("\n", "")) >= count and text
        end, nil, count .. " lines")
    end

    it("has kubectl's wide columns and names, in a list, a dump and a watch", function()
        local gates = { { conditionType = "example.com/a" }, { conditionType = "example.com/b" } }
        local gated = create("gated", { pod_spec = { readinessGates = gates } })
        cluster.kubelet:bind(gated, cluster.kubelet:create_node(cluster.namespace))
        cluster.plane:patch_status(gated, {
            podIP = "10.1.2.3",
            podIPs = { { ip = "10.1.2.3" }, { ip = "fd00::3" } },
            conditions = {
                { type = "example.com/a", status = "True" },
                { type = "example.com/b", status = "False" },
            },
        })
        cluster.plane:patch_status(create("nominated"), { nominatedNodeName = "next" })
        create("plain")

        local expected = cells_of(kubectl("wide"), "AGE")
        assert.same(
            { "10.1.2.3", "1/2", "next" },
            { expected[2][5], expected[2][8], expected[3][7] }
        )
        local dump = files.temp_file(kubectl("json"))
        for _, text in ipairs({
            start("-o wide"):wait().stdout,
            start("-o wide --from " .. dump):wait().stdout,
            cli.run({ "pods", "-o", "wide", "--from", dump }).stdout,
            await_lines(start("-o wide -w"), 4),
        }) do
            assert.same(expected, cells_of(text, "NAMESPACE", "AGE", "CAUSE"))
        end
        assert.equal(kubectl("name"), start("-o name"):wait().stdout)
    end)

    it("watches: a row when a column changes, under one heading", function()
        local pod = create("a-pod-with-a-long-name")
        local child = start("--watch")
        await_lines(child, 2)
        cluster.plane:patch(pod, { metadata = { annotations = { unseen = "yes" } } })
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        await_lines(child, 3)
        create("b")
        await_lines(child, 4)
        cluster.plane:delete(pod)
        child:await_output("Gone[^\n]*\n")
        local rows = cells_of(child:stdout(), "READY", "RESTARTS", "AGE")
        assert.same({ "NAME", "STATUS", "CAUSE" }, rows[1])
        assert.same({ pod.metadata.name, "Pending", "-" }, rows[2])
        assert.same({ pod.metadata.name, "ErrImagePull", "ImagePull" }, rows[3])
        assert.same({ "b", "Pending", "-" }, rows[4])
        assert.same({ pod.metadata.name, "Gone" }, { rows[#rows][1], rows[#rows][2] })
        assert.equal(child:stdout():find("READY"), child:stdout():match("\n(b [^\n]*)"):find("0/1"))
        child:signal("INT")
        assert.equal(130, child:wait().code)
    end)

    it("watches trouble come and go, and names a pod only as it comes", function()
        local pod, last = create("a"), create("last")
        local rows, names = start("-w --troubled"), start("-w --troubled -o name")
        local lines = start("-w --troubled -o json")
        rows:await_output("no troubled pods among the 2 found in namespace %S+; watching\n")
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        await_lines(names, 1)
        await_lines(lines, 1)
        cluster.kubelet:ready(pod)
        cluster.plane:delete(pod)
        cluster.kubelet:oom_killed(last)

        assert.same(
            { { "NAME", "CAUSE" }, { "a", "ImagePull" }, { "a", "-" }, { "last", "OOM" } },
            cells_of(await_lines(rows, 4), "READY", "STATUS", "RESTARTS", "AGE")
        )
        assert.equal("pod/a\npod/last\n", await_lines(names, 2))
        local changes = {}
        for line in await_lines(lines, 3):gmatch("[^\n]+") do
            local summary = json.decode(line)
            changes[#changes + 1] = { summary.change, summary.name, summary.cause }
        end
        assert.same(
            { { "ADDED", "a", "ImagePull" }, { "MODIFIED", "a" }, { "ADDED", "last", "OOM" } },
            changes
        )
    end)

    it("ends a watch quietly when its reader has gone, with no change to write #once", function()
        create("a")
        local script = '{ "$@" pods -w -o name -n "$0"; echo $? >&2; } | head -n 1'
        local command = lists.joined({ cluster.namespace }, project.command)
        local result = process.run(lists.joined({ "sh", "-c", script }, command), {
            env = { KUBECONFIG = cluster.plane.kubeconfig, KUBESTATUS_BUILD = project.build },
        })
        assert.same({ "pod/a\n", "141\n" }, { result.stdout, result.stderr })
    end)

    it("says when a watch is cut off, and catches up with no repeats #once", function()
        create("a")
        local link = keep(relay.start(cluster.plane.server))
        local child =
            start("-w -o name", cluster.plane:write_kubeconfig({ cluster = { server = link.url } }))
        await_lines(child, 1)
        link:cut_after(0)
        link:drop()
        child:await_output("; trying again\n")
        create("b")
        link:cut_after(nil)
        assert.equal("pod/a\npod/b\n", await_lines(child, 2))
    end)

    it("refuses a watch with --count, a bad selector or no rights", function()
        assert.equal(2, start("-w --count"):wait().code)
        assert.equal(2, start("-w --field-selector spec.nothing=1"):wait().code)
        assert.equal(5, start("-w", cluster.plane:write_kubeconfig({ user = "carol" })):wait().code)
    end)
end)
