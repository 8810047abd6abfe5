local api_faults = require("spec.support.api_faults")
local certificates = require("spec.support.certificates")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local kubeconfig = require("spec.support.kubeconfig")
local live = require("spec.support.live")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local relay = require("spec.support.relay")

local assert_failure = clients.assert_failure

live.describe("a failure on a real server", function(cluster)
    local keep = keeper()

    local function connect(options)
        return keep(clients.of_cluster(cluster, options))
    end

    it("names a refused connection, to the server or to its proxy", function()
        local port = process.free_port()
        local direct = connect({ server = "https://127.0.0.1:" .. port })
        assert_failure("transport", "^cannot connect to https://127.*refused; check", direct:pods())
        local gated = connect({ proxy = ("http://u:%s@127.0.0.1:%d"):format(clients.TOKEN, port) })
        assert_failure("transport", "through the proxy http://127.*refused", gated:pods())
    end)

    it("names a bad token", function()
        local client = connect({ token = clients.TOKEN })
        local _, failure = assert_failure("unauthorized", "check the token", client:pods())
        assert.equal(401, failure.http_status)
    end)

    it("names a wrong CA", function()
        local client = connect({ ca_file = certificates.authority().cert_file })
        assert_failure("transport", "cannot verify the TLS certificate.*%(CA%)", client:tally())
    end)

    it("names the verb, resource and namespace of a 403, in protobuf and JSON", function()
        local client = connect({ token = cluster.plane.tokens.carol, namespace = "prod" })
        assert_failure(
            "forbidden",
            "^cannot list pods in namespace prod: .*carol.*Role",
            client:pods()
        )
        assert_failure("forbidden", "^cannot get jobs/x in namespace prod: ", client:get("job/x"))
        local everywhere = { all_namespaces = true }
        assert_failure(
            "forbidden",
            "list secrets in all namespaces",
            client:list("secret", everywhere)
        )
    end)

    it("says when no credentials were sent", function()
        local client = keep(ks.connect({ server = cluster.plane.server, insecure = true }))
        assert_failure("forbidden", "no credentials are configured", client:pods())
    end)

    it("tells a missing object from the other two 404s", function()
        local client = connect()
        local function absent(...)
            return select(2, assert_failure("not_found", "HTTP 404%); check", ...)).absent
        end
        assert.equal("object", absent(client:get("job/none")))
        assert.equal("kind", absent(client:request({ path = "/apis/batch/v1/nothings" })))
        assert.equal("kind", absent(client:request({ path = "/apis/none.example.com/v1/things" })))
    end)

    it("is no shorter list when the answer is cut off", function()
        local plane, padding = cluster.plane, { args = { ("x"):rep(20000) } }
        for index = 1, 10 do
            plane:create(objects.pod(cluster.namespace, "p" .. index, { container = padding }))
        end
        local link = keep(relay.start(plane.server))
        local client = connect({ server = link.url })
        for _, bytes in ipairs({ 30000, 110000, 190000 }) do
            link:cut_after(bytes)
            assert_failure("transport", "cut off at byte %d+", client:pods())
            assert_failure("transport", "cut off at byte %d+", client:list("pods"))
            assert_failure("transport", "cut off at byte %d+", client:tally())
            assert_failure("transport", "cut off at byte %d+", client:each_pod(nil, error))
        end
        link:cut_after(nil)
        assert.equal(10, #client:pods())
    end)

    it("is a timeout on a dead connection, which is not used again", function()
        local link = keep(relay.start(cluster.plane.server))
        local is_silent = false
        local client = connect({
            server = link.url,
            runtime = function()
                if is_silent then keep(clients.skip_time(10)) end
            end,
        })
        assert.same({}, client:pods())
        link:silence()
        is_silent = true
        assert_failure("timeout", "did not answer within 60s", client:pods())
        is_silent = false
        assert.same({}, client:pods())
    end)

    it("is ridden out when flow control asks for patience #once", function()
        if not api_faults.can_throttle(cluster.plane) then pending(api_faults.THROTTLE_NEEDS) end
        local plane, rules = cluster.plane, { { verbs = { "list" }, resources = { "pods" } } }
        plane:grant("carol", cluster.namespace, rules)
        local client = connect({ token = plane.tokens.carol })
        keep({ stop = api_faults.throttle(plane, "carol") })
        assert.same({}, client:pods())
    end)
end)

describe("a failure that only a mock can stage", function()
    local keep = keeper()
    local mock

    lazy_setup(function()
        mock = mock_server.start({}, { tls = true })
    end)
    lazy_teardown(function()
        mock:stop()
    end)

    ---Returns a client, and a function that counts its requests.
    local function staged(responses, options)
        mock:script(responses)
        local before = #mock:requests()
        local client = keep(clients.of_mock(mock, options))
        return client, function()
            return #mock:requests() - before
        end
    end

    local function busy(status, retry_after)
        local headers = { ["Retry-After"] = retry_after, ["Content-Type"] = "text/plain" }
        return { status = status, headers = headers, body = "Too many requests,\nplease wait." }
    end

    local PAGE = { body = clients.pod_page({ "a" }) }

    it("is retried no sooner than Retry-After says #once", function()
        assert.equal(1, #staged({ busy(429, "1"), PAGE }):pods())
        local requests = mock:requests()
        assert.is_true(requests[#requests].time - requests[#requests - 1].time >= 1)
    end)

    it("is retried ten times at most", function()
        local client, count = staged({ busy(503, "0") })
        assert_failure("api", "requests, please wait. %(HTTP 503%); .*try again", client:pods())
        assert.equal(11, count())
    end)

    it("is not retried without seconds to wait, or with too many", function()
        local date = "Fri, 31 Dec 1999 23:59:59 GMT"
        local responses = { busy(500), busy(429, date), busy(429, "3600"), busy(400, "0") }
        for _, response in ipairs(responses) do
            local client, count = staged({ response, PAGE })
            assert_failure("api", "HTTP " .. response.status, client:pods())
            assert.equal(1, count())
        end
    end)

    it("fails by its status when the server switches protocols", function()
        local client = staged({ { raw = "HTTP/1.1 101 Switching Protocols\r\n\r\nhello" } })
        assert_failure("api", "HTTP 101", client:pods())
    end)

    it("is aborted, not broken, when its client is closed between two pieces", function()
        local pods = {}
        for number = 1, 600 do
            pods[number] = ('{"metadata":{"name":"p%d"}},'):format(number)
        end
        local start = '{"kind":"PodList","items":[' .. table.concat(pods)
        local client = staged({ { chunks = { start }, hang = true } })
        assert_failure(
            "aborted",
            "the client was closed",
            client:each_pod({}, function()
                client:close()
            end)
        )
    end)

    it("is retried after a reset if it is a GET", function()
        local client = staged({ { raw = "" }, { raw = "" }, PAGE })
        assert.equal(1, #client:pods())
    end)

    it("is never sent twice after a reset if it is a POST", function()
        local client, count = staged({ PAGE, { raw = "" }, PAGE })
        assert(client:pods())
        local post = { method = "POST", path = "/x", body = {} }
        assert_failure("transport", "; try again", client:request(post))
        assert.equal(2, count())
    end)

    it("renews a token on a 401 that follows a retry", function()
        local path = files.temp_file("old")
        local client = staged({ busy(429, "0"), { status = 401 }, PAGE }, { token_file = path })
        files.write(path, "new")
        assert.equal(1, #client:pods())
    end)

    it("is a redirect, which is not followed", function()
        local client, count = staged({ { status = 307, headers = { Location = mock.url } }, PAGE })
        assert_failure("api", "HTTP 307%); redirects are not followed", client:pods())
        assert.equal(1, count())
    end)

    it("quotes a proxy's page as one short line, without the token or escapes", function()
        local page = "<html>\n<h1>Bad \27[31mGateway</h1>\nAuthorization: Bearer %s <p>%s"
        local body = page:format(clients.TOKEN, ("long "):rep(50000))
        local client = staged({ { status = 502, body = body } })
        local message =
            assert_failure("api", "Gateway Authorization: Bearer %[redacted%]", client:pods())
        assert.is_true(#message < 500)
    end)

    it("keeps the token out of a Status too, however short it is", function()
        local function echo(token)
            local status = { kind = "Status", message = "not this: Bearer " .. token }
            return staged({ { status = 400, body = status } }, { token = token }):pods()
        end
        assert_failure("api", "not this: Bearer %[redacted%]", echo(clients.TOKEN))
        assert_failure("api", "not this: %[redacted%]", echo("t"))
    end)

    it("is a 200 that is not what was asked for", function()
        local login = { headers = { ["Content-Type"] = "text/html" }, body = "<html>Log in</html>" }
        local client = staged({ login })
        assert_failure("api", "is a web page", client:pods())
        assert_failure("api", "is a web page", client:get("job/x"))
        assert_failure("api", "no discovery document", client:list("widgets"))
        assert_failure("api", "not a Job", staged({ PAGE }):get("job/x"))
        assert_failure("api", "not a list", staged({ { body = objects.pod("n", "a") } }):pods())
    end)

    it("is a list that stops at any byte, though HTTP sees nothing wrong", function()
        local responses = {}
        for length = 0, #PAGE.body - 1 do
            responses[length + 1] = { body = PAGE.body:sub(1, length) }
        end
        local client = staged(responses)
        for _ = 1, #responses do
            assert_failure("transport", "^cannot list pods.*byte %d+", client:pods())
        end
    end)

    it("is a whole document in a transfer that did not end", function()
        assert_failure(
            "transport",
            "cut off",
            staged({ { chunks = { PAGE.body }, cut = true } }):pods()
        )
    end)

    it("is a Status that follows half a list", function()
        local body = PAGE.body:sub(1, -3) .. '{"kind":"Status","code":500}'
        assert_failure("input", "^cannot list pods.*byte %d+", staged({ { body = body } }):pods())
    end)

    it("is not a warning", function()
        local warned = objects.merge(PAGE, { headers = { Warning = '299 - "deprecated"' } })
        assert.equal(1, #staged({ warned }):pods())
    end)

    it("says that plain http carries no credentials", function()
        local plain = keep(mock_server.start({ { status = 401 } }))
        assert_failure("unauthorized", "plain http", keep(clients.of_mock(plain)):pods())
        assert.is_nil(plain:requests()[1].headers.authorization)
    end)

    it("leaves the Host header alone under tls-server-name", function()
        mock:script({ PAGE })
        local cluster = { server = mock.url, ["certificate-authority"] = mock.ca_file }
        cluster["tls-server-name"] = "kubernetes.default.svc"
        assert(keep(ks.connect({ kubeconfig = kubeconfig.write({ cluster = cluster }) })):pods())
        local headers = table.remove(mock:requests()).headers
        assert.equal("127.0.0.1:" .. mock.port, headers.host)
        assert.equal("kubestatus/" .. ks._VERSION, headers["user-agent"])
    end)
end)

describe("the delay between attempts", function()
    it("doubles up to a bound, and varies", function()
        local core, seen, count = require("kubestatus.core"), {}, 0
        for attempt = 1, 2000 do
            local delay = core.backoff(attempt, core.monotonic_time())
            local least = math.min(0.1 * 2 ^ (attempt - 1), 4)
            assert.is_true(delay >= least and delay <= least * 1.5)
            if not seen[delay] then count = count + 1 end
            seen[delay] = true
        end
        assert.is_true(count > 20)
    end)
end)
