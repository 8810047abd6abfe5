-- The real helm, on a spec's cluster and namespace, with a chart made of objects.
--   local chart = helm.chart({ objects.deployment(nil, "web"), helm.hook(job, "pre-upgrade") })
--   helm.spawn(cluster, { "upgrade", "--install", "shop", chart }):wait()
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local mime = require("mime")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

M.PROGRAM = project.path(".tools/helm/bin/helm")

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

---The Secret of a revision of `shop` that has no objects. `info` has at least its status.
function M.record(namespace, version, info)
    local gzip = process.output({ "gzip", "-c", files.temp_file(json.encode({ info = info })) })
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

function M.spawn(cluster, arguments)
    assert(files.exists(M.PROGRAM), "needs helm: run 'scripts/setup test'")
    local common = { M.PROGRAM, "--kubeconfig", cluster.plane.kubeconfig, "-n", cluster.namespace }
    return process.spawn(lists.joined(common, arguments), { env = { HOME = files.temp_dir() } })
end

---Runs a command that must succeed, and returns its stdout.
function M.output(cluster, arguments)
    local result = M.spawn(cluster, arguments):wait()
    assert(result.code == 0, result.stderr)
    return result.stdout
end

return M
