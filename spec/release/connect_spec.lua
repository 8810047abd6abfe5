local cli = require("spec.support.cli")
local contract = require("spec.release.contract")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local proxy = require("spec.support.proxy")
local scene = require("spec.release.scene")

local fails, holds = contract.fails, contract.holds
local keep = keeper()

live.describe("the released connect", function(cluster)
    local function user_of(options)
        local client = keep(ks.connect(objects.merge({ server = cluster.plane.server }, options)))
        local path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
        local review, message, failure = client:request({ method = "POST", path = path, body = {} })
        return review and review.status.userInfo.username, message, failure
    end

    local function alice(options)
        local plane = cluster.plane
        return objects.merge({ token = plane.tokens.alice, ca_file = plane.ca_file }, options)
    end

    it("takes kubeconfig, context and namespace", function()
        local path = cluster.plane:write_kubeconfig({ namespace = "lab" })
        holds(
            { server = cluster.plane.server, namespace = "lab" },
            keep(ks.connect({ kubeconfig = path, context = "spec" }))
        )
        holds({ namespace = "shop" }, keep(ks.connect({ kubeconfig = path, namespace = "shop" })))
        holds({ namespace = "default" }, keep(ks.connect({ server = cluster.plane.server })))
        fails({ code = "config" }, ks.connect({ kubeconfig = path, context = "absent" }))
    end)

    it("takes each credential", function()
        local plane = cluster.plane
        local trust = { ca_file = plane.ca_file }
        holds("alice", user_of(alice()))
        holds(
            "bob",
            user_of(objects.merge(trust, { token_file = files.temp_file(plane.tokens.bob) }))
        )
        local pair = plane.authority:client("dave")
        holds(
            "dave",
            user_of(objects.merge(trust, { cert_file = pair.cert_file, key_file = pair.key_file }))
        )
        fails({ code = "unauthorized", http_status = 401 }, user_of(alice({ token = "wrong" })))
    end)

    it("takes ca, insecure and tls_server_name", function()
        local token = cluster.plane.tokens.alice
        fails({ code = "transport" }, user_of({ token = token }))
        holds("alice", user_of({ token = token, ca = files.read(cluster.plane.ca_file) }))
        holds("alice", user_of({ token = token, insecure = true }))
        holds("alice", user_of(alice({ tls_server_name = "localhost" })))
        fails({ code = "transport" }, user_of(alice({ tls_server_name = "other.localhost" })))
    end)

    it("takes proxy", function()
        local gate = keep(proxy.start(cluster.plane.server))
        holds("alice", user_of(alice({ proxy = gate.url })))
        holds({ target = "127.0.0.1:" .. cluster.plane.port }, gate:requests()[1])
    end)

    it("takes service_account_dir", function()
        local plane = cluster.plane
        local mounted = files.temp_dir({
            token = plane.token,
            namespace = cluster.namespace,
            ["ca.crt"] = files.read(plane.ca_file),
        })
        local script = files.temp_file([[
            local client = assert(require("kubestatus").connect({ service_account_dir = arg[1] }))
            io.write(client.namespace, " ", #assert(client:pods()))
        ]])
        local env = { KUBERNETES_SERVICE_HOST = "127.0.0.1", KUBERNETES_SERVICE_PORT = plane.port }
        holds(
            { stdout = cluster.namespace .. " 0", stderr = "" },
            cli.run({ mounted }, { script = script, env = env })
        )
    end)

    it("takes each runtime", function()
        holds("alice", user_of(alice({ runtime = "blocking" })))

        local rests = {}
        holds(
            "alice",
            user_of(alice({
                runtime = function(fd, seconds)
                    rests[1] = { fd = fd or 0, seconds = seconds }
                end,
            }))
        )
        holds({ { fd = contract.INTEGER, seconds = contract.NUMBER } }, rests)

        -- luv is loaded outside the coroutine, since it keeps the thread that loaded it.
        local script = files.temp_file([[
            local luv = require("luv")
            local client = assert(require("kubestatus").connect({ runtime = "luv" }))
            coroutine.wrap(function() io.write(assert(client:request({ path = "/livez" }))) end)()
            luv.run()
        ]])
        local options = { script = script, kubeconfig = cluster.plane.kubeconfig }
        holds({ code = 0, stdout = "ok" }, cli.run({}, options))
    end)

    it("takes health", function()
        local crd = objects.crd("Release")
        cluster.plane:install_crd(crd)
        cluster.plane:create(objects.custom(crd, cluster.namespace, "x"))
        local health =
            ks.health({ scripts = { ["example.com/Release"] = 'return { status = "Degraded" }' } })
        holds(
            { status = "Failed" },
            keep(scene.connect(cluster, { health = health })):status("release/x")
        )
    end)
end)

describe("a released client's failure", function()
    local function ask(response, options)
        local mock = keep(mock_server.start({ response }))
        return keep(ks.connect(objects.merge({ server = mock.url }, options))):get("job/x")
    end

    it("is timeout after request_timeout", function()
        fails({ code = "timeout" }, ask({ raw = "", hang = true }, { request_timeout = "50ms" }))
    end)

    it("is api for another refusal, with the server's details", function()
        fails(
            { code = "api", http_status = 429, reason = "TooManyRequests", retry_after = 30 },
            ask({
                status = 429,
                headers = { ["Retry-After"] = "30", ["Content-Type"] = "application/json" },
                body = json.encode({ kind = "Status", code = 429, reason = "TooManyRequests" }),
            }, { request_timeout = 20 })
        )
    end)
end)
