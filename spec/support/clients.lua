-- What the specs of the client share.
--   local client = clients.of_mock(mock, { request_timeout = 1 })
--   clients.assert_failure("forbidden", "cannot list", client:pods())
local assert = require("luassert")
local clock = require("kubestatus.util.clock")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local M = {}

M.TOKEN = "secret-token-of-the-spec"

function M.of_mock(mock, options)
    local access = { server = mock.url, ca_file = mock.ca_file, token = M.TOKEN }
    return ks.connect(objects.merge(access, options))
end

---As the admin, in the spec's namespace.
function M.of_cluster(cluster, options)
    local plane = cluster.plane
    local access = { server = plane.server, ca_file = plane.ca_file, token = plane.token }
    access.namespace = cluster.namespace
    return ks.connect(objects.merge(access, options))
end

---Checks for no result and a one-line message that matches. Returns the message and the failure.
function M.assert_failure(code, pattern, result, message, failure)
    assert.is_nil(result)
    assert.matches(pattern, message)
    assert.not_matches("%c", message)
    assert.not_matches(M.TOKEN, message, 1, true)
    assert.equal(code, failure.code, message)
    return message, failure
end

---Who the server takes the client for.
function M.user_of(client)
    local review, message, failure = client:request({
        method = "POST",
        path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
        body = {},
    })
    return review and review.status.userInfo, message, failure
end

---Moves the library's clocks on, until `stop`.
function M.skip_time(seconds)
    local real = { now = clock.now, unix = clock.unix }
    for name, read in pairs(real) do
        clock[name] = function()
            return read() + seconds
        end
    end
    return {
        stop = function()
            clock.now, clock.unix = real.now, real.unix
        end,
    }
end

function M.names(items)
    local names = {}
    for index, item in ipairs(items) do
        names[index] = item.name or item.metadata.name
    end
    return names
end

---The JSON of a page of pods, with its keys in the server's order.
function M.pod_page(names, token, pod_options)
    local items = {}
    for index, name in ipairs(names) do
        local pod = objects.pod("default", name, pod_options)
        items[index] = json.encode({ metadata = pod.metadata, spec = pod.spec })
    end
    local metadata = json.encode({ resourceVersion = "7", continue = token })
    local page = '{"kind":"PodList","apiVersion":"v1","metadata":%s,"items":[%s]}'
    return page:format(metadata, table.concat(items, ","))
end

return M
