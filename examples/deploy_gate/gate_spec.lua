-- Usage: busted . (in this folder)
-- It needs no cluster, and its minutes take milliseconds.
local gate = require("gate")
local ks = require("kubestatus")

local MANIFESTS = [[
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
---
apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: registry.example/migrate:2 }]
]]

local COMPLETE = {
    kind = "Job",
    metadata = { name = "migrate" },
    status = { conditions = { { type = "Complete", status = "True" } } },
}

local function pod_with(status)
    local owner = { kind = "Job", name = "migrate", controller = true }
    local metadata = { name = "migrate-x7k2p", ownerReferences = { owner } }
    return { kind = "Pod", metadata = metadata, status = status }
end

local UNSCHEDULABLE = pod_with({
    phase = "Pending",
    conditions = { { type = "PodScheduled", status = "False", reason = "Unschedulable" } },
})

local function deploy(script, manifests)
    local client, lines = assert(ks.fake({ script = script })), {}
    local is_ready, why_not = gate(client, manifests or MANIFESTS, function(line)
        table.insert(lines, line)
    end)
    return { is_ready = is_ready, why_not = why_not, lines = lines, writes = client.writes }
end

describe("the deploy gate", function()
    it("applies everything, and passes once the migration has run", function()
        local outcome = deploy({ { after = "8m", apply = COMPLETE } })
        assert.is_true(outcome.is_ready)
        assert.equal("Job/migrate: Current", outcome.lines[#outcome.lines])
        assert.equal(2, #outcome.writes)
        assert.equal("apply", outcome.writes[2].verb)
        assert.equal("migrate", outcome.writes[2].object.metadata.name)
    end)

    it("gives up after ten minutes", function()
        local outcome = deploy({ { after = "11m", apply = COMPLETE } })
        assert.matches("timed out after 10m", outcome.why_not)
    end)

    it("gives the autoscaler five minutes to find a node, and no more", function()
        local pending = { after = "10s", apply = UNSCHEDULABLE }
        assert.is_true(deploy({ pending, { after = "5m", apply = COMPLETE } }).is_ready)
        local outcome = deploy({ pending, { after = "6m", apply = COMPLETE } })
        assert.matches("job/migrate failed: Unschedulable", outcome.why_not)
    end)

    it("applies nothing if a manifest is broken", function()
        local outcome = deploy({}, MANIFESTS .. "---\nkind: Service\n")
        assert.is_nil(outcome.is_ready)
        assert.same({}, outcome.writes)
    end)
end)
