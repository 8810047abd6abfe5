local cli = require("spec.support.cli")
local core = require("kubestatus.core")
local files = require("spec.support.files")
local input = require("kubestatus.source.dump.input")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local manifests = require("kubestatus.target.manifests")
local public = require("kubestatus.util.failure").public
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local refusal = require("spec.support.expect").refusal
local spelling = require("spec.support.spelling")

local json, yaml = spelling.json, spelling.yaml

local function gzip(bytes)
    return process.output({ "gzip" }, { stdin = bytes })
end

local function pod(name, phase, metadata)
    local made = objects.pod("shop", name, { metadata = metadata })
    made.status = { phase = phase or "Running" }
    return made
end

local function list(kind, ...)
    return { apiVersion = "v1", kind = kind, items = { ... } }
end

local function phases(dump, query)
    local found = {}
    for index, summary in ipairs(assert(dump:pods(query))) do
        found[index] = summary.name .. "=" .. summary.phase
    end
    return table.concat(found, " ")
end

local WEB = json(pod("web"))

local SIDE_FILES = {
    ["empty.json"] = "",
    ["empty.json.gz"] = gzip(""),
    ["comments.yaml"] = "# nothing\n",
    ["null.json"] = "null",
    ["none.json"] = "[]",
    ["pods-errors.json"] = '["pods is forbidden"]',
    ["version.yaml"] = "apiVersion: tools.example/v1\nkind: Bundle\nspec: {version: 1}\n",
    ["kubeconfig.yaml"] = "apiVersion: v1\nkind: Config\nclusters: []\n",
    ["Chart.yaml"] = "apiVersion: v2\nname: web\n",
    ["install-config.yaml"] = "apiVersion: v1\nbaseDomain: example\nmetadata: {name: ci}\n",
    ["new-job.yaml"] = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: x-}\n",
    ["finished.json"] = '{"passed":false,"metadata":{"repo":"shop"}}',
    ["findings.json"] = '[{"name":"x","about":{"kind":"Pod","metadata":{"name":"web"}}}]',
    ["references.json"] = '[{"apiVersion":"v1","kind":"Pod","name":"web"}]',
    ["discovery.json"] = '[{"kind":"APIResourceList","resources":[{"kind":"Pod"}]}]',
    ["intervals.json"] = '{"items":[' .. ('{"level":"Info"},'):rep(20000) .. "{}]}",
    ["targets.json"] = '{"status":"success","data":["' .. ("x"):rep(200000) .. '"]}',
    ["audit.jsonl"] = ('{"kind":"Event","apiVersion":"audit.k8s.io/v1","verb":"get"}\n'):rep(4000),
    ["refused.json"] = '{"kind":"Status","apiVersion":"v1","metadata":{},"code":403}',
    ["forbidden.json"] = "Error from server (Forbidden): no\n",
    ["cut-metrics.json"] = '{"node":{"cpu":',
    ["log.json"] = "[12:00] started\n",
    ["words.yaml"] = "not: valid: yaml\n",
    ["windows.json"] = "\255\254{\0}\0",
    ["heap.pb.gz"] = gzip("\10\4\8\1\0\0"),
    ["nodes/a/journal.gz"] = gzip('Mar 10 kubelet: saw {"kind":"Pod"}\n'),
    ["pods/web.log.gz"] = gzip(WEB .. " and more"),
    ["metrics/prometheus.tar.gz"] = process.output({ "tar", "cz", "LICENSE" }),
    [("deep/"):rep(30) .. "current.log"] = "started\n",
}

local BROKEN_FILES = {
    ["Warning: deprecated\n" .. WEB] = "without 2>&1",
    ["```yaml\n" .. yaml(pod("db"))] = "Markdown",
    ["a: 1\n---\n" .. yaml(pod("db"))] = "expected a Kubernetes list or object",
    ["words\n---\n" .. yaml(pod("db"))] = "plain text",
    ['{"x" 1, "kind":"Pod"}'] = "expected a colon",
    ["apiVersion: v1\nkind: Pod\nmetadata:\n\tname: x\n"] = "line 4",
    ["apiVersion: apps/v1\nkind: Deployment\nmetdata: {name: x}\n"] = "no metadata.name",
    ["apiVersion: example.com/v1\nkind: Widget\nmetadata:\n"] = "no metadata.name",
    [yaml(pod("db")) .. "---\napiVersion: v1\nkind: Po"] = "no metadata.name",
    ['[{"metadata":{"name":"x"},"spec":{}}]'] = "has no kind",
    [gzip(WEB):sub(1, 12)] = "the gzip data is cut off",
    ["\40\181\47\253"] = "unzstd",
}

for mode, stream in pairs({ ["in memory"] = false, ["that streams"] = true }) do
    describe("a folder " .. mode, function()
        local function open(contents, on_passed_over)
            local path = type(contents) == "table" and files.temp_dir(contents) or contents
            return ks.snapshot({ path = path, stream = stream, on_passed_over = on_passed_over })
        end

        local function pods_in(contents)
            local dump, message, failure = open(contents)
            if not dump then return nil, message, failure end
            return dump:pods()
        end

        it("passes over what holds no objects, and tells of it once", function()
            local folder = files.temp_dir(objects.merge(SIDE_FILES, { ["web.json"] = WEB }))
            local told, expected = {}, {}
            local dump = assert(open(folder, function(paths)
                table.sort(paths)
                told[#told + 1] = paths
            end))
            assert.equal("web=Running", phases(dump))
            assert.equal(1, dump:report({}, { kinds = { "all" } }).pods.total)
            for name in pairs(SIDE_FILES) do
                expected[#expected + 1] = folder .. "/" .. name
            end
            table.sort(expected)
            assert.same({ expected }, told)
        end)

        it("does the same with files that Windows saved", function()
            for _, encoding in ipairs({ "UTF-8", "UTF-16LE" }) do
                local contents = { ["web.json"] = WEB, ["db.yaml"] = yaml(pod("db")) }
                for _, name in ipairs({ "empty.json", "discovery.json", "version.yaml" }) do
                    contents[name] = SIDE_FILES[name]
                end
                for name, text in pairs(contents) do
                    local marked = "\239\187\191" .. text:gsub("\n", "\r\n")
                    contents[name] = process.output(
                        { "iconv", "-f", "UTF-8", "-t", encoding },
                        { stdin = marked }
                    )
                end
                assert.equal("db=Running web=Running", phases(open(contents)))
            end
        end)

        it("is refused if that is all", function()
            refusal("holds no Kubernetes objects", pods_in({ ["a.json"] = "{}" }))
            refusal("prometheus.tar.gz is an archive: unpack it first", pods_in(SIDE_FILES))
        end)

        it("is refused for a file of objects that is malformed", function()
            for bytes, words in pairs(BROKEN_FILES) do
                local message = refusal(words, pods_in({ ["a.json"] = WEB, ["b.json"] = bytes }))
                assert.matches("/b.json: ", message, 1, true)
            end
            refusal("unxz", pods_in({ ["a.json"] = WEB, ["b.json.xz"] = "\2537zXZ\0" }))
        end)

        it("is refused wherever a list is cut", function()
            local folder, whole = files.temp_dir({ ["a.json"] = WEB }), list("List", pod("db"))
            for text, sizes in pairs({
                [json(whole)] = { 1, #json(whole) - 1 },
                [json({ items = whole.items })] = { 1, #json({ items = whole.items }) - 1 },
                [json(whole.items)] = { 1, #json(whole.items) - 1 },
                [gzip(yaml(whole))] = { 2, #gzip(yaml(whole)) - 1 },
                [yaml(whole)] = { #"apiVersion:", (yaml(whole):find("\nkind: ")) },
            }) do
                for size = sizes[1], sizes[2] do
                    files.write(folder .. "/b.json", text:sub(1, size))
                    refusal("/b.json: ", pods_in(folder))
                end
            end
        end)

        it("reads gzip, whatever it is named for", function()
            local dump = open({
                ["a.json.gz"] = gzip(json(pod("a"))),
                ["b.YAML.GZ"] = gzip(yaml(pod("b"))),
                ["c.gz"] = gzip(yaml(pod("c"))),
                ["d-1.31.gz"] = gzip(json(pod("d"))),
            })
            assert.equal("a=Running b=Running c=Running d=Running", phases(dump))
        end)

        it("follows links, but no folder twice, and names one that leads nowhere", function()
            local folder = files.temp_dir({ ["a/web.json"] = WEB })
            process.output({ "ln", "-s", "..", folder .. "/a/loop" })
            assert.equal("web=Running", phases(open(folder)))
            process.output({ "ln", "-s", "gone", folder .. "/db.json" })
            refusal("db.json: cannot read it", pods_in(folder))
        end)

        for name, versions in pairs({
            ["its resource version"] = { { resourceVersion = "99" }, { resourceVersion = "100" } },
            ["having been on a server"] = { { generation = 9 }, { resourceVersion = "1" } },
            ["its generation"] = { { generation = 9 }, { generation = 10 } },
            ["when it was made"] = {
                { creationTimestamp = "2026-01-01T00:00:00Z" },
                { creationTimestamp = "2026-01-02T00:00:00Z" },
            },
        }) do
            it("counts once the copy that is newest by " .. name, function()
                local old, new =
                    pod("web", "Succeeded", versions[1]), pod("web", "Failed", versions[2])
                for newest = 1, 3 do
                    local order = { old, old, old }
                    order[newest] = new
                    local dump = assert(open({
                        ["core/pods.yaml"] = yaml(list("PodList", pod("db"), order[1])),
                        ["pods.json.gz"] = gzip(json(order[2])),
                        ["pods/web/web.yaml"] = "---\n" .. yaml(order[3]),
                    }))
                    assert.equal("db=Running web=Failed", phases(dump))
                    assert.same({ Running = 1, Failed = 1 }, dump:tally().by_phase)
                    assert.equal("Failed", dump:get("pod/web").status.phase)
                    assert.equal(2, dump:report().pods.total)
                end
            end)
        end

        it("keeps namesakes of other kinds and namespaces", function()
            local dump = assert(open({
                ["a.json"] = WEB,
                ["b.json"] = json(objects.pod("lab", "web")),
                ["c.json"] = json(objects.job("shop", "web")),
            }))
            assert.same({ 2, 1 }, { dump:tally().total, #dump:list("jobs") })
        end)

        it("has read a kind whose list is empty", function()
            local empty = '{"kind":"%sList","apiVersion":"%s","items":%s}'
            local contents = {
                ["a.json"] = empty:format("StatefulSet", "apps/v1", "[]"),
                ["b.yaml"] = "apiVersion: batch/v1\nitems: null\nkind: JobList\n",
                ["c.json"] = empty:format("", "v1", "[]"),
                ["d.json"] = empty:format("Gadget", "example.com/v1", "[]"),
                ["e.json"] = WEB,
            }
            local joined = contents["a.json"] .. empty:format("Job", "batch/v1", "[]") .. WEB
            for _, dump in ipairs({ open(contents), (open(files.temp_file(joined))) }) do
                local missing = table.concat(dump:report().missing, " ") .. " "
                assert.matches("DaemonSet ", missing)
                assert.not_matches("StatefulSet ", missing)
                assert.not_matches("%f[%a]Job ", missing)
            end
            assert.same({}, open(contents):list("gadgets"))
        end)

        it("lets an object, and not an empty list, say whether its kind has namespaces", function()
            local gadget =
                { apiVersion = "example.com/v1", kind = "Gadget", metadata = { name = "x" } }
            local dump = assert(open({
                ["a.json"] = '{"kind":"GadgetList","apiVersion":"example.com/v1","items":[]}',
                ["b.json"] = json(gadget),
            }))
            assert.same({ gadget }, dump:list("gadgets", { namespace = "shop" }))
        end)

        it("takes from a support bundle's paths the kinds that it left out", function()
            local nameless = '[{"metadata":{"name":"%s","namespace":"nodes"},"spec":{}}]'
            local dump = assert(open({
                ["cluster-resources/deployments/nodes.json"] = nameless:format("web"),
                ["cluster-resources/pvcs/nodes.json"] = nameless:format("data"),
                ["cluster-resources/namespaces.json"] = '{"metadata":{"name":"nodes"}}',
                ["cluster-resources/limitranges/nodes.json"] = nameless:format("small"),
            }))
            assert.equal("InProgress", dump:status("deploy/web").status)
            assert.equal("PersistentVolumeClaim", dump:get("pvc/data").kind)
            assert.same({ 1, 0 }, { #dump:list("namespaces"), #dump:list("nodes") })
        end)

        it("reads the JSON of a custom resource whose YAML was redacted", function()
            local widget = objects.custom(objects.crd("Widget"), "shop", "one")
            local stem = "cluster-resources/custom-resources/widgets/shop"
            local contents = { [stem .. ".yaml"] = yaml({ widget }) .. "  host: ***HIDDEN***\n" }
            refusal("shop.yaml: cannot read the YAML", pods_in(contents))
            contents[stem .. ".json"] = json({ widget })
            assert.same({ widget }, open(contents):list("widgets"))
        end)
    end)
end

describe("YAML that streams", function()
    local text = yaml(list("List", objects.job("shop", "migrate"), pod("web")))

    local ALL_KINDS = { kinds = { "all" } }

    local function conversions_in(path)
        local converter = spy.on(core, "input")
        local dump = assert(ks.snapshot({ path = path, stream = true, now = os.time() }))
        local report = dump:report({}, ALL_KINDS)
        converter:revert()
        assert.equal(1, report.pods.total)
        return #converter.calls
    end

    it("is converted once for a call", function()
        assert.equal(1, conversions_in(files.temp_file(text)))
        assert.equal(2, conversions_in(files.temp_dir({ ["a.yaml"] = text, ["b.yaml"] = text })))
    end)

    it("is read afresh by the next call", function()
        local path = files.temp_file(text)
        local dump = assert(ks.snapshot({ path = path, stream = true }))
        assert.equal("web=Running", phases(dump, { namespace = "shop" }))
        files.write(path, yaml(pod("web", "Failed")))
        assert.equal("web=Failed", phases(dump, { namespace = "shop" }))
    end)
end)

describe("a folder of manifests", function()
    local function read(bytes)
        local folder = files.temp_dir({ ["a.json"] = WEB, ["b.yaml"] = bytes })
        return public(manifests.read)(input.parts(folder))
    end

    it("passes over only sound files that are plainly something else", function()
        assert.equal(1, #read("replicaCount: 2\nimage: {tag: v1}\n"))
        assert.equal(2, #read(gzip(yaml(pod("db")))))
        for _, bytes in ipairs({
            "",
            "Error: the chart was not found: web\n",
            "name: {{ .Release.Name }}\n",
            '{"replicas":',
            "spec: {replicas: 2}\n",
            "Kind: Job\nMetadata: {name: x}\n",
            "apiVersion: example.com/v1\nkind: Widget\nspec: {}\n",
            "a: 1\n---\n" .. yaml(pod("db")),
        }) do
            refusal("/b.yaml: ", read(bytes))
        end
    end)

    it("names an object once", function()
        assert.equal(1, #read(yaml(pod("web"))))
    end)

    it("gives a gate nothing to pass on", function()
        local from = files.temp_file(WEB)
        for _, bytes in ipairs({ "replicaCount: 2\n", "# none\n", "kind: PodList\nitems: []\n" }) do
            local folder = files.temp_dir({ ["a.yaml"] = bytes })
            assert.equal(2, cli.run({ "wait", "-f", folder, "--from", from }).code)
        end
    end)
end)

describe("the command", function()
    it("counts on stderr the files that it passes over", function()
        local folder = files.temp_dir({
            ["a.json"] = "{}",
            ["b.log"] = "",
            ["c/d.txt"] = "",
            ["old.tgz"] = "",
            ["web.json"] = WEB,
        })
        local note = "kubestatus: passed over 4 files with no Kubernetes objects to read in %s/: "
            .. "a.json, b.log, c/d.txt and 1 more; unpack old.tgz to read it\n"
        for _, line in ipairs({
            { "pods", "--from", folder .. "/" },
            { "report", "--from", folder .. "/" },
            { "status", "--from", folder .. "/" },
            { "explain", "pod/web", "--from", folder .. "/" },
            { "status", "-f", folder .. "/", "--from", folder .. "/web.json" },
        }) do
            local result = cli.run(lists.joined(line, { "--now", "0" }))
            assert.same({ 0, note:format(folder) }, { result.code, result.stderr })
        end
    end)
end)
