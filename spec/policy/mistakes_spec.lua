-- A rule that can never match would let a gate pass in silence.
local files = require("spec.support.files")
local ks = require("kubestatus")
local refusal = require("spec.support.expect").refusal
local world = require("spec.report.world")

local function decide(conditions, diagnosis)
    return (assert(ks.policy(("- {%s, action: fail}"):format(conditions))):decide(diagnosis))
end

describe("a policy is refused, with what was meant,", function()
    for conditions, advice in pairs({
        ["kind: Deploymnet"] = "did you mean Deployment?",
        ["kind: [Job, statefullsets]"] = "did you mean StatefulSet?",
        ["kind: Deploymnet.apps"] = "did you mean Deployment?",
        ["kind: Deplyomnet"] = "did you mean Deployment?",
        ["name: web.+"] = "there are no patterns",
        ["name: web_1, kind: deploy"] = "only lower-case letters",
        ["name: web-"] = "there are no patterns",
        ["name: Web"] = "only lower-case letters",
        ["kind: Jbo"] = "did you mean Job?",
        ['kind: "deploy,sts"'] = "write a list, as in [deploy, sts]",
        ["kind: deployment/web"] = "write the kind alone",
        ["kind: Deployment.batch"] = "did you mean Deployment?",
        ["kind: deplyo"] = "did you mean Deployment?",
        ['name: "web "'] = "remove the space",
        ["kind: all"] = "leave the key out",
        ['kind: "*"'] = "there are no patterns",
        ['namespace: "ns-*"'] = "there are no patterns",
        ['namespace: ""'] = "leave the key out",
        ["namespace: Prod"] = "did you mean prod?",
        ["namespace: {a: b}"] = "must be a string",
        ["name: deployment/web"] = "write kind: deployment and name: web",
        ['name: "web-%d+"'] = "there are no patterns",
        ['name: "web, api"'] = "write a list, as in [web, api]",
        ["name: Web, kind: deploy"] = "only lower-case letters",
        ["container: main_app"] = "only lower-case letters",
        ['message: "disk (%d+ is full"'] = "a valid Lua pattern",
    }) do
        it("for " .. conditions, function()
            refusal(advice, ks.policy(("- {%s, action: fail}"):format(conditions)))
        end)
    end

    for text, advice in pairs({
        ["rules:\n"] = "leave out the line rules:",
        ["rules:\n- action: fail\n"] = "leave out the line rules:",
        ["{ks.policy.fail_fast}"] = "if it is Lua, name it .lua",
        ["return { ks.policy.failfast }"] = "did you mean ks.policy.fail_fast?",
        ["return { ks.fail_fast }"] = "did you mean ks.policy.fail_fast?",
        ["return { fail_fast }"] = "did you mean ks.policy.fail_fast?",
        ["return { { cause = OOM, action = 'accept' } }"] = "OOM is not defined; if it is text",
        ["- cause: OOM\n  action: fail\n  cause: Evicted\n  action: retry\n"] = "line 3, column 3",
        ['[{"action": "fail",\n"action": "wait"}]'] = "line 2, column 1: this key is repeated",
        ["- action: wait\n- - {cause: , action: accept}"] = "rule 2: cause has no value",
    }) do
        it("for the file " .. text, function()
            refusal(advice, ks.policy.load(files.temp_file(text)))
        end)
    end

    it("for an empty map", function()
        refusal("write [] for no rules", ks.policy.load(files.temp_file("{}", "gate.json")))
    end)
end)

describe("a policy still takes", function()
    it("real kinds that are close to built-in ones", function()
        local real = "CronTab KService XDeployment Endpoint Pool Note Egress TFJob"
        for kind in real:gmatch("%S+") do
            assert.equal("fail", decide("kind: " .. kind, { kind = kind }))
        end
    end)

    it("a custom kind with its group", function()
        local kind = "kind: Services.example.com"
        assert.equal("fail", decide(kind, { kind = "Services", group = "example.com" }))
        assert.equal("wait", decide(kind, { kind = "Services", group = "example.org" }))
    end)

    it("a custom kind as kubectl spells it", function()
        local widget = { kind = "Widget", group = "example.com" }
        for _, kind in ipairs({ "widget", "widgets", "widgets.example.com" }) do
            assert.equal("fail", decide("kind: " .. kind, widget))
        end
    end)

    it("odd names that objects do have", function()
        local role = { kind = "ClusterRole", name = "system:View" }
        assert.equal("fail", decide("name: 'system:View'", role))
        assert.equal("fail", decide("kind: Role, name: View", { kind = "Role", name = "View" }))
        assert.equal("fail", decide("name: 010", { name = "010" }))
    end)

    it("JSON that YAML does not read", function()
        local policy = assert(ks.policy('[\n\t{"message": "\\ud83d\\ude00", "action": "fail"}\n]'))
        assert.equal("fail", (policy:decide({ message = "\240\159\152\128" })))
    end)

    it("a message that was copied from the output", function()
        local pod = world.pod("p", "pulling")
        local waiting = { reason = "ImagePullBackOff", message = 'Back-off pulling image "a:1"' }
        pod.status.containerStatuses = { { name = "main", state = { waiting = waiting } } }
        local event = world.event(pod, "Failed", "Failed to pull image (quota at 95%): denied")
        local found = world.report({ pod, event }).items[1]
        for _, text in ipairs({
            "Back-off pulling",
            "image (quota",
            "at 95%",
            "^Back%-off %a+",
            "^Back-off .* image",
            "^Bax-ck%-off",
            "ImagePullBackOff",
            "ImagePullBackOff: Back-off pulling",
            "ImagePull in container main",
        }) do
            assert.equal("fail", decide(("message: '%s'"):format(text), found), text)
        end
        for _, text in ipairs({ "Back-off start", "^Back.off [^a-z]", "^B%u-k", "PullBack" }) do
            assert.equal("wait", decide(("message: '%s'"):format(text), found), text)
        end
    end)
end)
