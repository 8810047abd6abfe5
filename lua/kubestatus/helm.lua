---What is fetched for a Helm release. The rules about one are in csrc/helm.
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local kinds = require("kubestatus.source.kinds")

local M = {}

M.RESOURCE = kinds.describe("helm.sh/v1", "Release", "releases", true, {})

M.follow, M.explain = core.follow_release, core.explain_release
M.explain_expired = core.explain_expired

---How a query takes a release's records.
M.READING = { purpose = "records", text = true, is_exact = true }

---@param source kubestatus.AnySource
---@param release kubestatus.Target
---@return kubestatus.Target target that selects its records
---@return string purpose that goes before a failure to read them
function M.target_of(source, release)
    local unreadable = "HELM_DRIVER is set to a storage that cannot be read; only secret and "
        .. "configmap can"
    local kind = core.helm_storage(source) or failure.raise("input", unreadable)
    local selector = "owner=helm,name=" .. release.release
    return { kind = kind, namespace = release.namespace, selector = selector },
        ("Helm keeps the release %s in %ss"):format(release.release, kind)
end

---@param job kubestatus.Target
---@return kubestatus.Target
function M.events_of(job)
    local about = "involvedObject.name=" .. job.name
    return { kind = "Event", namespace = job.namespace, selector = "", field_selector = about }
end

return M
