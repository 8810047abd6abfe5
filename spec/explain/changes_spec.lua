local core = require("kubestatus.core")
local json = require("spec.support.json")
local objects = require("spec.support.objects")

local function model_of(object)
    return assert(core.reader({ yields = "records" }):read(json.encode(object)))[1].model
end

describe("a graph that is kept up to date", function()
    local NOW = os.time()
    local REASONS = { "ImagePullBackOff", "CreateContainerConfigError", "InvalidImageName" }

    local job = objects.job("n", "batch", { metadata = { uid = "job" } })
    job.status = { active = 8, startTime = objects.ago(60) }

    local function waiting_pod(number, reason)
        local metadata = { uid = "u" .. number, creationTimestamp = objects.ago(50 - number) }
        metadata = objects.merge(metadata, objects.owned_by(job))
        local pod = objects.pod("n", "p" .. number, { metadata = metadata })
        local container = { name = "main", state = { waiting = { reason = reason } } }
        pod.status = { phase = "Pending", containerStatuses = { container } }
        return model_of(pod)
    end

    local function blame_in(graph)
        local diagnosis = assert(graph:explain(model_of(job), NOW))
        return { cause = diagnosis.cause, pod = diagnosis.pod }
    end

    it("blames the pod that a new one would, as pods come, change and go", function()
        local kept, pods, blamed, chance = core.graph(), {}, {}, 1
        for _ = 1, 300 do
            chance = chance * 75 % 65537
            local number, reason = chance % 7 + 1, REASONS[chance % 4]
            pods[number] = reason and waiting_pod(number, reason)
            if reason then
                kept:put(pods[number])
            else
                kept:remove("u" .. number)
            end
            local new = core.graph()
            for _, pod in pairs(pods) do
                new:put(pod)
            end
            local expected = blame_in(new)
            assert.same(expected, blame_in(kept))
            blamed[expected.pod or ""] = true
        end
        assert.is_true(blamed.p5 and blamed.p6 and blamed.p7)
    end)
end)
