-- An admission webhook on loopback, for one kind of the core group or of apps in one namespace.
--   local hook = webhook.start(cluster, "deployments", function(object)
--       return { allowed = false, status = { message = "no" } }     -- or a JSON patch, as `patch`
--   end)
-- The function runs in another process, so it can have no upvalues. The server takes a moment to
-- start calling it.
local certificates = require("spec.support.certificates")
local files = require("spec.support.files")
local mime = require("mime")
local process = require("spec.support.process")
local server = require("spec.support.servers.http")

local M = {}

local function serve(dumped, tls)
    local json, base64 = require("spec.support.json"), require("mime")
    local admit = assert(load((base64.unb64(dumped))))
    require("spec.support.servers.http").run(function(request)
        local review = json.decode(request.body)
        local response = admit(review.request.object)
        response.uid, response.patchType = review.request.uid, response.patch and "JSONPatch"
        response.patch = response.patch and base64.b64(json.encode(response.patch))
        review.request, review.response = nil, response
        return { body = review }
    end, tls)
end

function M.start(cluster, plural, admit)
    local authority = certificates.authority()
    local child = process.spawn_function(serve, (mime.b64(string.dump(admit))), authority:server())
    local rule = { apiGroups = { "", "apps" }, apiVersions = { "v1" }, resources = { plural } }
    rule.operations = { "CREATE", "UPDATE" }
    local labels = { ["kubernetes.io/metadata.name"] = cluster.namespace }
    local configuration = cluster.plane:create({
        apiVersion = "admissionregistration.k8s.io/v1",
        kind = "MutatingWebhookConfiguration",
        metadata = { name = cluster.namespace },
        webhooks = {
            {
                name = "spec.example.com",
                admissionReviewVersions = { "v1" },
                sideEffects = "None",
                namespaceSelector = { matchLabels = labels },
                rules = { rule },
                clientConfig = {
                    url = "https://127.0.0.1:" .. server.port(child),
                    caBundle = mime.b64(files.read(authority.cert_file)),
                },
            },
        },
    })
    return {
        stop = function()
            cluster.plane:delete(configuration)
            child:stop()
        end,
    }
end

return M
