local core = require("kubestatus.core")
local json = require("spec.support.json")
local objects = require("spec.support.objects")

local function record_of(object)
    return assert(core.reader({ yields = "records" }):read(json.encode(object)))[1]
end

describe("a store that is kept up to date", function()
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
        return record_of(pod)
    end

    local function blame(diagnosis)
        return { cause = diagnosis.cause, pod = diagnosis.pod }
    end

    it("blames the pod that a new one would, as pods come, change and go", function()
        local store, pods, blamed, chance = core.store({ closed_world = true }), {}, {}, 1
        local query, kept = core.query(store, true), nil
        local scope = store:scope({ kind = "Pod", api_version = "v1" })
        local target = query:add({ kind = "Job", api_version = "batch/v1", purpose = "diagnoses" })
        store:replace(target.demanded, { record_of(job) })
        for _ = 1, 300 do
            chance = chance * 75 % 65537
            local number, reason = chance % 7 + 1, REASONS[chance % 4]
            local pod = reason and waiting_pod(number, reason) or pods[number]
            if pod then store:apply(scope, pod, not reason) end
            pods[number] = reason and pod
            for _, change in ipairs(query:poll(NOW) or {}) do
                kept = change.diagnosis or kept
            end
            local present = {}
            for _, one in pairs(pods) do
                present[#present + 1] = one
            end
            local expected = blame(core.explain(record_of(job), present, NOW))
            assert.same(expected, blame(kept))
            blamed[expected.pod or ""] = true
        end
        assert.is_true(blamed.p5 and blamed.p6 and blamed.p7)
    end)
end)
