local clients = require("spec.support.clients")
local core = require("kubestatus.core")
local keeper = require("spec.support.keeper")
local mock_server = require("spec.support.mock_server")
local objects = require("spec.support.objects")
local proxy = require("spec.support.proxy")

local JOB = objects.merge(objects.job("default", "x"), { metadata = { uid = "u", generation = 1 } })
local ANSWER = { body = JOB }
local UNCERTAIN = "; the request may have taken effect; try again if it has not"

-- An older libcurl gives each write a connection of its own.
local major, minor = core.libcurl().version:match("^(%d+)%.(%d+)")
local CAN_REUSE = tonumber(major) > 7 or tonumber(minor) >= 80

local function own(method, fields)
    return function(client)
        return client:request(objects.merge({ method = method, path = "/x" }, fields))
    end
end

local WRITES = {
    create = function(client)
        return client:create(objects.job("default", "x"))
    end,
    apply = function(client)
        return client:apply(objects.job("default", "x"))
    end,
    delete = function(client)
        return client:delete("job/x")
    end,
    patch_status = function(client)
        return client:patch_status("job/x", { active = 1 })
    end,
    ["a POST with no body"] = own("POST"),
    ["a large POST"] = own("POST", { body = ("x"):rep(300000) }),
    ["a JSON patch"] = own("PATCH", { body = "[]", content_type = "application/json-patch+json" }),
    ["a PUT"] = own("put", { body = {} }),
    ["a DELETE with no body"] = own("DELETE"),
}
local read = own("GET")

for transport, tls in pairs({ HTTP = false, HTTPS = true }) do
    describe("a write over " .. transport, function()
        local keep, mock, before = keeper(), nil, nil

        lazy_setup(function()
            mock = mock_server.start({}, { tls = tls })
        end)
        lazy_teardown(function()
            mock:stop()
        end)

        ---Returns a client with an idle connection, whose first request was answered as `first`.
        local function connected(first, responses, options)
            table.insert(responses, 1, objects.merge(ANSWER, first))
            mock:script(responses)
            local client = keep(clients.of_mock(mock, options))
            assert(read(client))
            before = mock:requests()
            return client
        end

        ---For each request since then, how many connections later it came.
        local function sent()
            local requests, steps = mock:requests(), {}
            for index = #before + 1, #requests do
                steps[#steps + 1] = requests[index].connection - before[#before].connection
            end
            return steps
        end

        for name, write in pairs(WRITES) do
            it("reuses a connection: " .. name, function()
                local client = connected({}, { ANSWER })
                assert(write(client))
                assert(write(client))
                assert.same(CAN_REUSE and { 0, 0 } or { 1, 2 }, sent())
            end)

            it("replaces a connection that was closed while idle: " .. name, function()
                local client = connected({ close = "idle" }, { ANSWER })
                mock:await_close(before[#before].connection)
                assert(write(client))
                assert.same({ 1 }, sent())
            end)

            it("is not sent again when the server reads it and closes: " .. name, function()
                local client = connected({}, { { raw = "" }, ANSWER })
                clients.assert_failure("transport", UNCERTAIN, write(client))
                assert.equal(1, #sent())
                assert(write(client))
                assert.equal(2, #sent())
            end)
        end

        it("is not sent again when the server closes as it comes", function()
            local client = connected({ close = "unread" }, { ANSWER })
            if not CAN_REUSE then return assert(WRITES.create(client)) end
            clients.assert_failure("transport", UNCERTAIN, WRITES.create(client))
            assert.same({}, sent())
        end)

        it("is not sent again when the answer is cut off", function()
            for _, cut in ipairs({ { raw = "HTTP/1.1 201 Cr" }, { body = JOB, cut = 10 } }) do
                local client = connected({}, { cut, ANSWER })
                assert.is_nil((WRITES.create(client)))
                assert.equal(1, #sent())
            end
        end)

        it("is not sent again on another idle connection", function()
            local empty = { body = { kind = "List", items = {} }, delay = 0.05 }
            local client = connected({}, { objects.merge(empty, { match = "^/api" }) })
            client:report() -- its lists go side by side
            mock:script({ { raw = "" }, ANSWER })
            local reads = sent()
            assert.is_true(math.max(table.unpack(reads)) > 0)
            clients.assert_failure("transport", UNCERTAIN, own("POST")(client))
            assert.equal(#reads + 1, #sent())
        end)

        it("does the same through a proxy", function()
            local gate = keep(proxy.start(mock.url, { scheme = tls and "http" or "socks5" }))
            local responses = { ANSWER, { raw = "" }, ANSWER }
            local client = connected({}, responses, { proxy = gate.url })
            assert(WRITES.create(client))
            clients.assert_failure("transport", UNCERTAIN, WRITES.create(client))
            assert.same(CAN_REUSE and { 0, 0 } or { 1, 2 }, sent())
        end)

        it("is sent again only after a status that says it was turned away", function()
            for status, count in pairs({ [429] = 2, [503] = 2, [500] = 1, [504] = 1 }) do
                local busy = { status = status, headers = { ["Retry-After"] = "0" } }
                local created = WRITES.create(connected({}, { busy, ANSWER }))
                assert.same({ count, count == 2 }, { #sent(), created ~= nil })
            end
        end)

        it("is unlike a read, which is sent again", function()
            assert(read(connected({}, { { raw = "" }, ANSWER })))
            assert.same({ 0, 1 }, sent())
        end)
    end)
end
