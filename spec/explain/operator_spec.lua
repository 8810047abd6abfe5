local S = require("spec.rules.samples")
local live = require("spec.support.live")
local scene_of = require("spec.explain.scene")

local function object_of(properties)
    return { type = "object", properties = properties }
end

local TEXT, COUNT = { type = "string" }, { type = "integer" }
local SERVICE =
    { name = TEXT, image = TEXT, status = TEXT, replicas = COUNT, ready_replicas = COUNT }
local CONDITION = { type = TEXT, status = TEXT, reason = TEXT, message = TEXT }
CONDITION.lastTransitionTime = { type = "string", format = "date-time" }

-- Typed, so that the server refuses an empty array that was sent as an object.
local SCHEMA = object_of({
    spec = { type = "object" },
    status = object_of({
        status = TEXT,
        service_count = COUNT,
        services = { type = "array", items = object_of(SERVICE) },
        conditions = { type = "array", items = object_of(CONDITION) },
    }),
})

live.describe("an operator", function(cluster)
    local scene = scene_of(cluster)

    local function create_suite()
        return scene.create_custom("Suite", "shop", nil, { schema = SCHEMA })
    end

    local function types_of(conditions)
        local types = {}
        for index, condition in ipairs(conditions) do
            types[index] = condition.type
        end
        return table.concat(types, " ")
    end

    it("writes a rollup to its resource, the empty one included", function()
        local client, suite = scene.client, create_suite()
        local part = { metadata = { labels = { suite = "shop" } } }
        local api, ui =
            scene.create("deployment", "api", part), scene.create("deployment", "ui", part)
        scene.create("deployment", "stranger")
        cluster.kubelet:ready(cluster.kubelet:await_pod(api))
        cluster.plane:await_condition(api, "Available")
        scene.settled(ui, { replicas = 1 })

        local rollup
        local requests = scene.requests(function()
            rollup = assert(client:rollup({ selector = "suite=shop" }))
        end)
        assert.same({ "deployments suite=shop" }, requests)
        local service = { image = "registry.example/app:1", replicas = 1 }
        assert.same({
            status = "Updating",
            service_count = 2,
            services = {
                S.with(service, { name = "api", ready_replicas = 1, status = "OK" }),
                S.with(service, { name = "ui", ready_replicas = 0, status = "Updating" }),
            },
        }, rollup)
        assert.same(rollup, assert(client:patch_status("suite/shop", rollup)).status)
        assert.same(rollup, cluster.plane:get(suite).status)

        assert(
            client:patch_status("suite/shop", assert(client:rollup({ selector = "suite=none" })))
        )
        local empty = { status = "N/A", service_count = 0, services = {} }
        assert.same(empty, cluster.plane:get(suite).status)
        assert.same(empty, assert(client:get("suite/shop")).status)
    end)

    it("gets a conflict if the resource changed since it was read", function()
        local suite = create_suite()
        local changed = cluster.plane:patch_status(suite, { status = "theirs" })
        local function write(seen)
            local options = { resource_version = seen.metadata.resourceVersion }
            return scene.client:patch_status("suite/shop", assert(scene.client:rollup()), options)
        end
        S.expect({ code = "conflict", http_status = 409 }, select(3, write(suite)))
        assert.equal("theirs", cluster.plane:get(suite).status.status)
        assert.equal("N/A", assert(write(changed)).status.status)
    end)

    for _, compat in ipairs({ false, "korifi" }) do
        local options = { container = "main", compat = compat or nil }
        local rules = compat and "Korifi's rules" or "the default rules"

        it("writes a failed task's conditions under " .. rules, function()
            local suite = create_suite()
            scene.ended_job("task-2", "failed", { exit_code = 9 })
            local job = scene.ended_job("task", "failed", { exit_code = 3 })
            local conditions
            local requests = scene.requests(function()
                conditions = assert(scene.client:task_conditions("job/task", options))
            end)
            local pods = "pods batch.kubernetes.io/controller-uid=" .. job.metadata.uid
            assert.same({ "jobs/task", pods }, requests)
            assert.equal("Initialized Started Failed", types_of(conditions))
            assert.equal(job.status.startTime, conditions[2].lastTransitionTime)
            S.expect({ reason = "Error", message = "Failed with exit code: 3" }, conditions[3])

            assert(scene.client:patch_status("suite/shop", { conditions = conditions }))
            assert.same(conditions, cluster.plane:get(suite).status.conditions)
        end)

        it(
            "reads a succeeded task's pods only to see if one was stopped, under " .. rules,
            function()
                scene.ended_job("task", "succeeded")
                local requests = scene.requests(function()
                    local conditions = assert(scene.client:task_conditions("job/task", options))
                    assert.equal("Initialized Started Succeeded", types_of(conditions))
                end)
                assert.equal(options.compat and 1 or 2, #requests)
            end
        )
    end

    it("writes conditions that a standard definition takes", function()
        local standard = object_of(CONDITION)
        standard.required = { "type", "status", "reason", "message", "lastTransitionTime" }
        standard.properties = S.with(CONDITION, {
            reason = { type = "string", pattern = "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$" },
        })
        local conditions = { type = "array", items = standard }
        local schema = object_of({
            spec = { type = "object" },
            status = object_of({ conditions = conditions }),
        })
        scene.create_custom("Errand", "x", nil, { schema = schema })
        scene.ended_job("done", "succeeded")
        scene.ended_job("odd", "failed", { reason = "exit status 3" })
        scene.create("job", "new", { spec = { suspend = true } })
        for _, job in ipairs({ "job/done", "job/new", "job/odd" }) do
            conditions = assert(scene.client:task_conditions(job))
            assert(scene.client:patch_status("errand/x", { conditions = conditions }))
        end
        S.expect(
            { reason = "job_failed", message = "exit status 3: Failed with exit code: 1" },
            conditions[3]
        )
    end)

    it("gets the Job's own reason when it may not list pods", function()
        scene.ended_job("task", "failed")
        local client = scene.client_with({ { verbs = { "get" }, resources = { "jobs" } } })
        assert.equal("BackoffLimitExceeded", assert(client:task_conditions("job/task"))[3].reason)
        local _, message, failure = client:task_conditions("job/task", { compat = "korifi" })
        assert.equal("forbidden", failure.code)
        assert.matches("pods may not be listed", message)
    end)

    it("is told when a task is not a Job", function()
        scene.create("deployment", "web")
        local _, message, failure = scene.client:task_conditions("deploy/web")
        assert.same(
            { "expected a Job, got apps/v1 Deployment", "input" },
            { message, failure.code }
        )
    end)
end)
