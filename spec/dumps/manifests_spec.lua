local failure = require("kubestatus.util.failure")
local files = require("spec.support.files")
local input = require("kubestatus.source.dump.input")
local ks = require("kubestatus")
local manifests = require("kubestatus.target.manifests")
local protobuf = require("spec.support.protobuf")
local refusal = require("spec.support.expect").refusal

local CHART = [[
---
# Source: app/templates/disabled.yaml
---
# Source: app/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: 12e45678
  namespace: shop
spec:
  replicas: 2
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    "helm.sh/hook": pre-upgrade
]]

local DEPLOYMENT =
    { api_version = "apps/v1", kind = "Deployment", name = "12e45678", namespace = "shop" }
local HOOK = { api_version = "batch/v1", kind = "Job", name = "migrate" }

describe("manifests", function()
    it("give targets, with Helm's hooks only on request", function()
        assert.same({ DEPLOYMENT }, ks.manifests(CHART))
        assert.same({ DEPLOYMENT, HOOK }, ks.manifests(CHART, { hooks = true }))
    end)

    it("may be JSON lists, whose items take their kind", function()
        local list =
            '{"apiVersion":"batch/v1","items":[{"metadata":{"name":"migrate"}}],"kind":"JobList"}'
        assert.same({ HOOK }, ks.manifests(list))
    end)

    it("keep the uid and generation of what was applied", function()
        local target = ks.manifests("kind: Job\nmetadata: {name: x, uid: u, generation: 4}")[1]
        assert.same({ kind = "Job", name = "x", uid = "u", generation = 4 }, target)
    end)

    it("take an empty or null namespace for none", function()
        for _, namespace in ipairs({ '""', "" }) do
            local text = "kind: Job\nmetadata:\n  name: x\n  namespace: " .. namespace
            assert.same({ { kind = "Job", name = "x" } }, ks.manifests(text))
        end
    end)

    it("may be only comments, but not nothing", function()
        assert.same({}, ks.manifests("---\n# Source: app/templates/disabled.yaml\n"))
        refusal("the input is empty", ks.manifests("\n"))
    end)

    it("come from the files of a folder in order", function()
        local folder = files.temp_dir({
            ["1.yaml"] = CHART,
            ["2.yaml"] = "# nothing\n",
            ["3.json"] = '{"kind":"Pod","metadata":{"name":"p"}}',
        })
        local targets = manifests.read(input.parts(folder))
        assert.same({ DEPLOYMENT, { kind = "Pod", name = "p" } }, targets)
        local parts = input.parts(folder .. "/2.yaml")
        refusal("2.yaml: the input is empty", failure.public(manifests.read)(parts))
    end)

    for _, case in ipairs({
        { "kind: Job\nmetadata: {generateName: x-}", "a manifest of Job has no metadata.name" },
        { "kind: Job\nmetadata: 5", "a manifest of Job has no metadata.name" },
        { "kind: Job\nmetadata: {name: 123}", "name must be a string" },
        { "kind: Job\nmetadata: {name: a/b}", "not a valid name" },
        { "metadata: {name: x}", "has no kind" },
        { "kind: Job\nmetadata:\n  name: {{ .Release.Name }}\n", "line 3" },
        { "kind: Job\nmetadata:\n\tname: x\n", "line 3" },
        { protobuf.pod({ metadata = { name = "x" } }), "must be YAML or JSON" },
    }) do
        it("are refused with: " .. case[2], function()
            refusal(case[2], ks.manifests(case[1]))
        end)
    end
end)

describe("the advice on manifests", function()
    it("says how to learn a generated name", function()
        refusal("kubectl create", ks.manifests("kind: Job\nmetadata: {generateName: x-}"))
    end)

    it("points from empty ones to the command that made them", function()
        refusal("empty; check the command", ks.manifests(""))
    end)
end)
