local S = require("spec.rules.samples")

local holds, conditions, explain = S.holds, S.conditions, S.explain

describe("an Indexed Job that failed", function()
    local function job_with(indexes)
        return S.object(
            "Job",
            "j",
            conditions(holds("Failed", "FailedIndexes")),
            { status = indexes }
        )
    end
    local job = job_with({ failedIndexes = "0,2-4" })
    local function pod(index, seconds_ago, ...)
        local annotations = { ["batch.kubernetes.io/job-completion-index"] = tostring(index) }
        return S.failed_pod(
            "j-" .. index,
            job,
            1,
            seconds_ago,
            { metadata = { annotations = annotations } },
            ...
        )
    end
    local EVICTED = { status = { reason = "Evicted" } }

    S.each(explain, {
        {
            "blames only a failed index",
            job,
            pod(3, 90),
            pod(1, 10),
            pod(5, 10),
            { pod = "j-3", failed_indexes = "0,2-4" },
        },
        {
            "puts a bug before a later eviction",
            job,
            pod(0, 90),
            pod(4, 10, EVICTED),
            { cause = "AppError" },
        },
        {
            "but not another index's bug",
            job,
            pod(1, 10),
            pod(4, 90, EVICTED),
            { cause = "Evicted" },
        },
        {
            "passes over an index that went on to succeed",
            job_with({ completedIndexes = "1" }),
            pod(0, 90),
            pod(1, 10),
            { pod = "j-0" },
        },
    })
end)

describe("an unready pod of an abandoned revision", function()
    local set = S.object(
        "StatefulSet",
        "db",
        { status = { currentRevision = "good", updateRevision = "good" } }
    )
    local function hint_for(changes, make_pod, hash)
        local pod = make_pod("db-0", set, S.labelled({ ["controller-revision-hash"] = hash }))
        return explain(S.with(set, changes), pod).hint or ""
    end

    it("is to be deleted, with a cause or without", function()
        assert.matches("^Delete pod db%-0", hint_for(nil, S.pulling_pod, "bad"))
        assert.matches("^Delete pod db%-0", hint_for(nil, S.starting_pod, "bad"))
    end)

    it("is not if the controller will replace it, or means to keep it", function()
        local parallel = { spec = { podManagementPolicy = "Parallel" } }
        local partition = {
            spec = { updateStrategy = { rollingUpdate = { partition = 1 } } },
            status = { updateRevision = "next" },
        }
        assert.matches("^Check that", hint_for(parallel, S.pulling_pod, "bad"))
        assert.matches("^Check that", hint_for(partition, S.pulling_pod, "good"))
        assert.matches("^Check that", hint_for(nil, S.pulling_pod, "good"))
    end)
end)
