local cases = require("spec.config.kubeconfig_cases")
local clients = require("spec.support.clients")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local ks = require("kubestatus")
local live = require("spec.support.live")

local function user_for_kubestatus(path)
    local client, message, failure = ks.connect({ kubeconfig = path })
    if not client then return nil, message, failure end
    local user
    user, message, failure = clients.user_of(client)
    client:close()
    return user, message, failure
end

local function user_for_kubectl(plane, path)
    local result = plane:kubectl({ "auth", "whoami", "-o", "json" }, { kubeconfig = path })
    return result.code == 0 and json.decode(result.stdout).status.userInfo or nil, result.stderr
end

live.describe("kubectl and kubestatus, given a kubeconfig with #once", function(cluster)
    local keep = keeper()

    for _, case in ipairs(cases) do
        it(case.name, function()
            local plane = cluster.plane
            local path = case.write(plane, keep)
            local expected, complaint = user_for_kubectl(plane, path)
            -- A plugin remembers its runs, so kubestatus gets a new one.
            if case.kubectl_outcome then path = case.write(plane, keep) end
            local user, message, failure = user_for_kubestatus(path)

            local code, pattern = case.outcome:match("^(%a+): (.*)$")
            if code then
                clients.assert_failure(code, pattern, user, message, failure)
                for _, secret in pairs(plane.tokens) do
                    assert.not_matches(secret, message)
                end
            else
                assert.equal(case.outcome, user and user.username or message)
            end
            if case.kubectl_outcome then
                assert.equal(case.kubectl_outcome, expected and expected.username or "refused")
            else
                assert.same(expected, user, complaint)
            end
        end)
    end
end)
