local clients = require("spec.support.clients")
local files = require("spec.support.files")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local proxy = require("spec.support.proxy")

local assert_failure, page = clients.assert_failure, clients.pod_page

describe("pages that only a mock can stage", function()
    local keep = keeper()

    local function staged(responses)
        local mock = keep(mock_server.start(responses))
        return keep(clients.of_mock(mock)), mock
    end

    it("are asked for in protobuf for pods, and 500 at a time", function()
        local client, mock = staged({ { body = page({}) } })
        assert(client:pods() and client:list("pods"))
        local for_summaries, for_objects = mock:requests()[1], mock:requests()[2]
        assert.matches("^application/vnd.kubernetes.protobuf, ", for_summaries.headers.accept)
        assert.equal("application/json", for_objects.headers.accept)
        assert.same({ limit = "500" }, for_summaries.query)
        assert.is_nil(for_summaries.headers["accept-encoding"])
    end)

    it("may be empty or null and still lead on", function()
        local client = staged({
            { body = page({}, "1") },
            { body = page({}, "2"):gsub("%[%]", "null") },
            { body = page({ "a" }, "") },
        })
        assert.same({ "a" }, clients.names(assert(client:pods())))
    end)

    it("may have their kind after their items", function()
        local body =
            '{"apiVersion":"batch/v1","items":[{"metadata":{"name":"a"}}],"kind":"JobList"}'
        local job = { apiVersion = "batch/v1", kind = "Job", metadata = { name = "a" } }
        assert.same({ job }, staged({ { body = body } }):list("jobs"))
    end)

    it("may not go round in a circle", function()
        assert_failure("api", "repeats a page", staged({ { body = page({ "a" }, "same") } }):pods())
    end)

    it("give no partial list when a later one fails", function()
        local client = staged({ { body = page({ "a" }, "1") }, { status = 500 } })
        assert_failure("api", "HTTP 500", client:pods())
    end)

    it("fail each_pod when a token expires with no replacement", function()
        local client = staged({ { body = page({ "a" }, "1") }, { status = 410 } })
        assert_failure("api", "HTTP 410", client:each_pod(nil, function() end))
    end)

    it("are asked for again when a slow callback has left one unread", function()
        local client, mock = staged({
            { match = "continue", body = page({ "b" }), cut = 10 },
            { match = "continue", body = page({ "b" }) },
            { match = "pods%?limit", body = page({ "a" }, "1") },
        })
        local count, message = client:each_pod(nil, function(pod)
            if pod.name == "b" then return end
            process.eventually(function()
                client:request({ path = "/other" }) -- any call sends what is waiting to go
                return mock.child:stdout():find("continue")
            end)
            keep(clients.skip_time(61))
        end)
        assert.equal(2, count, message)
    end)
end)

describe("a compressed answer", function()
    local keep = keeper()

    ---A proxy makes the client ask for gzip, as it would from any distant server.
    local function staged(responses)
        local mock = keep(mock_server.start(responses, { tls = true }))
        return keep(clients.of_mock(mock, { proxy = keep(proxy.start(mock.url)).url })), mock
    end

    it("loses nothing while it waits for a slow callback", function()
        local names = {}
        for index = 1, 3000 do
            names[index] = "pod-" .. index
        end
        local padding = { container = { args = { ("x"):rep(4000) } } }
        local client, mock = staged({
            { match = "/pods", file = files.temp_file(page(names, nil, padding)), gzip = true },
            { body = "{}" },
        })
        local seen = {}
        local count, message = client:each_pod(nil, function(pod)
            seen[#seen + 1] = pod.name
            -- Other calls drive the list's transfer too, until its buffer is full.
            if #seen % 100 == 0 then assert(client:request({ path = "/other" })) end
        end)
        assert.equal(3000, count, message)
        assert.same(names, seen)
        assert.equal("gzip", mock:requests()[1].headers["accept-encoding"])
    end)

    it("is held to the size limit after inflation", function()
        local before, after = json.encode(objects.pod("n", "@")):match("^(.-)@(.*)$")
        local function bomb(match, opening, closing)
            local script = 'printf %s "$0"; head -c 40000000 /dev/zero | tr "\\0" x; printf %s "$1"'
            local argv = { "sh", "-c", "{ " .. script .. "; } | gzip -1", opening, closing }
            local file = files.temp_file(process.output(argv))
            return { match = match, file = file, headers = { ["Content-Encoding"] = "gzip" } }
        end
        local client = staged({
            bomb("/pods%?", '{"kind":"PodList","items":[' .. before, after .. "]}"),
            bomb("/pods/", before, after),
        })
        assert_failure("input", "limit of 32 MiB", client:pods())
        assert_failure("input", "limit of 32 MiB", client:get("pod/big"))
    end)

    it("is an error when it is corrupt or stops short", function()
        local packed = process.output({ "gzip" }, { stdin = page({ "a", "b" }) })
        local function serving(bytes)
            return { file = files.temp_file(bytes), headers = { ["Content-Encoding"] = "gzip" } }
        end
        local client =
            staged({ serving(packed:sub(1, -30)), serving(packed:sub(1, -9) .. "checksum") })
        assert_failure("transport", "cut off", client:pods())
        assert_failure("transport", "corrupt", client:pods())
    end)
end)
