-- The real helm, on a spec's cluster and namespace, with a chart made of objects.
--   local chart = helm.chart({ objects.deployment(nil, "web"), helm.hook(job, "pre-upgrade") })
--   helm.spawn(cluster, { "upgrade", "--install", "shop", chart }):wait()
-- A cluster's `helm` is one of helm.VERSIONS, by default the newest, and `env` adds variables.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local luassert = require("luassert")
local mime = require("mime")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

M.PROGRAM = project.path(".tools/helm/bin/helm")
M.VERSIONS = {
    {
        name = "Helm 4",
        program = M.PROGRAM,
        atomic = "--rollback-on-failure",
        client_side = "--server-side=false",
    },
    { name = "Helm 3", program = project.path(".tools/helm3/bin/helm"), atomic = "--atomic" },
}

function M.chart(templates)
    local contents = { ["Chart.yaml"] = "apiVersion: v2\nname: shop\nversion: 1.0.0\n" }
    for index, object in ipairs(templates) do
        contents[("templates/%d.yaml"):format(index)] = json.encode(object):gsub("\\/", "/")
    end
    return files.temp_dir(contents)
end

function M.hook(object, event, delete_policy)
    local annotations = { ["helm.sh/hook"] = event, ["helm.sh/hook-delete-policy"] = delete_policy }
    return objects.merge(object, { metadata = { annotations = annotations } })
end

---The Secret of a revision of `shop`. `info` has at least its status.
function M.record(namespace, version, info, manifests)
    local manifest = {}
    for index, object in ipairs(manifests or {}) do
        manifest[index] = json.encode(object):gsub("\\/", "/")
    end
    local release =
        json.encode({ info = info, manifest = "---\n" .. table.concat(manifest, "\n---\n") })
    local gzip = process.output({ "gzip", "-c", files.temp_file(release) })
    local labels =
        { owner = "helm", name = "shop", version = tostring(version), status = info.status }
    local name = "sh.helm.release.v1.shop.v" .. version
    return {
        apiVersion = "v1",
        kind = "Secret",
        metadata = { namespace = namespace, name = name, labels = labels },
        data = { release = (mime.b64((mime.b64(gzip)))) },
    }
end

local function command(cluster, arguments)
    local program = (cluster.helm or M.VERSIONS[1]).program
    assert(files.exists(program), "needs helm: run 'scripts/setup test'")
    local common = { program, "--kubeconfig", cluster.plane.kubeconfig, "-n", cluster.namespace }
    return lists.joined(common, arguments)
end

function M.spawn(cluster, arguments)
    local env = objects.merge({ HOME = files.temp_dir() }, cluster.env)
    return process.spawn(command(cluster, arguments), { env = env })
end

function M.upgrade(templates, ...)
    return { "upgrade", "--install", "shop", M.chart(templates), ... }
end

---Starts `kubestatus wait --release shop -o json FLAGS -- helm ARGUMENTS`, which has a `capture`.
function M.gate(cluster, arguments, flags)
    local capture = files.temp_dir() .. "/capture.json"
    local wait = lists.words("wait --release shop -o json --logs 20 -n " .. cluster.namespace)
    local line = lists.joined(wait, flags or {}, { "--capture", capture, "--" })
    local options = { kubeconfig = cluster.plane.kubeconfig, env = cluster.env }
    local gate = cli.spawn(lists.joined(line, command(cluster, arguments)), options)
    gate.capture = capture
    return gate
end

local REPLAYED = lists.words([[
    kind name status reason message cause fault detail hint pod container exit_code logs revision
    root field changes evidence warnings
]])

-- Whatever has become of the cluster since, the capture blames the same.
local function assert_replays(capture, culprit)
    local line = "wait --release shop --revision next -o json --logs 20 --from " .. capture
    local replay = cli.run(lists.words(line))
    local found = assert(json.decode(replay.stdout).culprit, replay.stderr)
    for _, name in ipairs(REPLAYED) do
        luassert.same(culprit[name], found[name], name .. " differs in " .. capture)
    end
end

---The result of a gate that must end with this exit code, and what it wrote to stderr.
function M.outcome(gate, exit_code, patience)
    local ended = gate:wait(patience)
    assert(ended.code == exit_code, ("exit code %d from %s"):format(ended.code, gate:describe()))
    local result = json.decode(ended.stdout)
    if gate.capture and result.culprit and result.culprit.status == "Failed" then
        assert_replays(gate.capture, result.culprit)
    end
    return result, ended.stderr
end

---Runs a command that must succeed, and returns its stdout.
function M.output(cluster, arguments)
    local result = M.spawn(cluster, arguments):wait()
    assert(result.code == 0, result.stderr)
    return result.stdout
end

return M
