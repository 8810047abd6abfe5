local background = require("spec.support.background")
local clients = require("spec.support.clients")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local relay = require("spec.support.relay")

local keep = keeper()

local function in_words(diagnosis)
    local cause = diagnosis.cause and " " .. diagnosis.cause or ""
    return ("%s/%s %s%s"):format(diagnosis.kind:lower(), diagnosis.name, diagnosis.status, cause)
end

live.describe("a cache's on_change", { controllers = false }, function(cluster)
    local cache, running, told, markers

    ---Runs a cache, and runs it again whenever it is stopped.
    local function start(options, connect_options)
        told, markers = {}, 0
        running = background.start(cluster, function(client, record)
            local function on_change(diagnosis, previous)
                coroutine.yield()
                local words = in_words(diagnosis)
                told[words] = { diagnosis = diagnosis, previous = previous }
                told[words].read = cache:explain({ kind = diagnosis.kind, name = diagnosis.name })
                record(words)
            end
            cache = client:cache({}, objects.merge({ on_change = on_change }, options))
            while assert(cache:run()) do
                coroutine.yield()
            end
        end, connect_options)
        running:await(function()
            return cache and cache:version()
        end, "the first list")
    end

    local function create(builder, name, owner, options)
        options = objects.merge({ metadata = owner and objects.owned_by(owner) }, options)
        return cluster.plane:create(builder(cluster.namespace, name, options))
    end

    ---What on_change has had since this last ran. A new pod shows that earlier changes are in.
    local function new_calls()
        markers = markers + 1
        running:goes_on(0.2)
        create(objects.pod, "marker" .. markers)
        running:await_change(("pod/marker%d InProgress"):format(markers))
        local all = running.changes
        running.changes, running.seen = {}, 0
        table.remove(all)
        table.sort(all)
        return all
    end

    local function await(words)
        running:await_change(words)
        assert.same({ words }, new_calls())
    end

    local function running_job(name, owner)
        local job = create(objects.job, name, owner)
        cluster.plane:patch_status(job, { startTime = objects.ago(5), active = 1 })
        return job, create(objects.pod, name .. "-1", job)
    end

    local function fail(job)
        local conditions = {}
        for index, type in ipairs({ "FailureTarget", "Failed" }) do
            conditions[index] = { type = type, status = "True", reason = "BackoffLimitExceeded" }
        end
        cluster.plane:patch_status(job, { conditions = conditions, active = 0, failed = 1 })
    end

    it("tells of a report's items once, and then of a new status or cause alone", function()
        local job, pod = running_job("x")
        cluster.kubelet:ready(create(objects.pod, "bare"))
        start()
        assert.equal(2, cache:report().total)
        assert.same({ "job/x InProgress", "pod/bare Current" }, new_calls())
        assert.is_nil(told["job/x InProgress"].previous)

        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        await("job/x InProgress ImagePull")
        local call = told["job/x InProgress ImagePull"]
        assert.same(call.read, call.diagnosis)
        assert.same({ status = "InProgress" }, call.previous)

        cluster.kubelet:waiting(pod, "ImagePullBackOff", "backing off")
        cluster.plane:patch(job, { metadata = { labels = { more = "yes" } } })
        assert.same({}, new_calls())
    end)

    it("tells of what an event or a node shows", function()
        local _, mounting = running_job("mounts")
        cluster.kubelet:waiting(mounting, "ContainerCreating")
        local _, placed = running_job("placed")
        cluster.kubelet:ready(
            cluster.kubelet:bind(placed, cluster.kubelet:create_node(cluster.namespace))
        )
        start()
        new_calls()

        cluster.plane:create(objects.event(mounting, "FailedMount", "timed out"))
        await("job/mounts InProgress VolumeMount")
        cluster.plane:patch_status(cluster.plane:get("Node", nil, cluster.namespace), {
            conditions = { { type = "Ready", status = "Unknown", reason = "NodeStatusUnknown" } },
        })
        await("job/placed InProgress NodeLost")
    end)

    it("tells of what time alone changes", function()
        cluster.kubelet:unschedulable(create(objects.pod, "big"), "0/1 nodes are available")
        start()
        await("pod/big InProgress Unschedulable")
        running.clock:tick(20)
        await("pod/big Failed Unschedulable")
    end)

    it("tells of a deletion once, and not of what the collector has yet to remove", function()
        local job, pod = running_job("x")
        local left_behind = create(objects.pod, "x-2", job)
        start()
        new_calls()
        cluster.plane:delete(job)
        await("job/x NotFound")
        local gone = told["job/x NotFound"].diagnosis
        assert.same({ job.metadata.uid, true }, { gone.uid, gone.left })
        cluster.plane:delete(pod)
        assert.same({}, new_calls())
        running.clock:tick(31)
        await(("pod/%s InProgress"):format(left_behind.metadata.name))
    end)

    it("keeps a failure's cause when its pod is cleaned up", function()
        local job, pod = running_job("x")
        cluster.kubelet:oom_killed(pod)
        fail(job)
        start()
        await("job/x Failed OOM")
        cluster.plane:delete(pod)
        assert.same({}, new_calls())
    end)

    it("tells of a Job that failed, though it was deleted at once", function()
        local job, pod = running_job("x")
        cluster.kubelet:oom_killed(pod)
        start()
        new_calls()
        fail(job)
        cluster.plane:delete(job)
        running:await_change("job/x NotFound")
        assert.same({ "job/x Failed OOM", "job/x NotFound" }, running.changes)
    end)

    it("tells of a CronJob as its last Job stands", function()
        local job, pod = running_job("nightly-1", create(objects.cronjob, "nightly"))
        cluster.kubelet:oom_killed(pod)
        fail(job)
        start()
        await("cronjob/nightly Failed OOM")
        running_job("nightly-2", cluster.plane:get("CronJob", cluster.namespace, "nightly"))
        await("cronjob/nightly Current")
    end)

    it("tells of named kinds, and of trouble below a custom resource that is Current", function()
        local crd = objects.crd("Shed")
        cluster.plane:install_crd(crd)
        local shed = cluster.plane:create(objects.custom(crd, cluster.namespace, "s"))
        cluster.plane:patch_status(shed, { conditions = { { type = "Ready", status = "True" } } })
        local pod = cluster.kubelet:ready(create(objects.pod, "p", shed))
        start({ kinds = { "sheds", "pods", "events" } })
        await("shed/s Current")
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        await("pod/p InProgress ImagePull")
        cluster.kubelet:ready(pod)
        await("pod/p Current")
    end)

    it("tells only the difference after a new run", function()
        local _, pod = running_job("changed")
        running_job("same")
        local replaced = create(objects.pod, "replaced")
        start()
        new_calls()
        cache:stop()
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        cluster.plane:delete(replaced)
        create(objects.pod, "replaced")
        running:await_change("pod/replaced NotFound")
        running:await_change("pod/replaced InProgress")
        assert.same({
            "job/changed InProgress ImagePull",
            "pod/replaced InProgress",
            "pod/replaced NotFound",
        }, new_calls())
    end)

    it("tells only the difference after an outage #once", function()
        local link = keep(relay.start(cluster.plane.server))
        create(objects.pod, "same")
        -- A pod's deletion is two writes, and the resumed watch may bring the first by itself.
        local job = create(objects.job, "deleted")
        start({ kinds = { "pods", "jobs" }, max_age = 2 }, { server = link.url })
        new_calls()
        link:cut_after(0)
        running:await(function()
            return not cache:version()
        end, "staleness")
        cluster.plane:delete(job)
        link:cut_after(nil)
        await("job/deleted NotFound")
    end)

    it("ends the run when it raises or stops the cache, and leaves the rest to the next", function()
        local names = {}
        for _, name in ipairs({ "a", "b", "c" }) do
            create(objects.pod, name)
        end
        cache = keep(clients.of_cluster(cluster)):cache({}, {
            on_change = function(diagnosis)
                names[#names + 1] = diagnosis.name
                if #names == 1 then error("no pager") end
                cache:stop()
            end,
        })
        assert.error_matches(function()
            cache:run()
        end, "no pager")
        assert.is_true(cache:run())
        assert.same({ "a", "b" }, names)
        assert.is_true(cache:run())
        assert.same({ "a", "b", "c" }, names)
    end)

    it("diagnoses only what a change touches", function()
        local _, pod = running_job("x")
        for index = 1, 20 do
            running_job("other" .. index)
        end
        start()
        new_calls()
        local methods, diagnoses = getmetatable(cache._synced.core).__index, 0
        local poll = methods.poll
        function methods.poll(...)
            local changes, due = poll(...)
            diagnoses = diagnoses + #(changes or {})
            return changes, due
        end
        finally(function()
            methods.poll = poll
        end)
        cluster.kubelet:waiting(pod, "ErrImagePull", "no route")
        running:await_change("job/x InProgress ImagePull")
        assert.is_true(diagnoses >= 1 and diagnoses <= 5)
    end)
end)

live.describe("a cache's on_change, with controllers,", function(cluster)
    it("tells of a Deployment's life, and of none of its parts", function()
        local cache
        local running = background.start(cluster, function(client, record)
            cache = client:cache({}, {
                on_change = function(diagnosis)
                    record(in_words(diagnosis))
                end,
            })
            return cache:run()
        end)
        running:await(function()
            return cache and cache:version()
        end, "the first list")
        running:without_time(function()
            local web = cluster.plane:create(objects.deployment(cluster.namespace, "web"))
            local pod = cluster.kubelet:await_pod(web)
            running:await_change("deployment/web InProgress")
            cluster.kubelet:ready(pod)
            running:await_change("deployment/web Current")
            cluster.plane:delete(web)
            running:await(function()
                return cache:report().total == 0
            end, "the collector")
        end)
        running:goes_on(0.1)
        assert.same(
            { "deployment/web InProgress", "deployment/web Current", "deployment/web NotFound" },
            running.changes
        )
    end)
end)
