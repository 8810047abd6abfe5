local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local keeper = require("spec.support.keeper")
local live = require("spec.support.live")
local process = require("spec.support.process")
local project = require("spec.support.project")
local relay = require("spec.support.relay")

live.describe("the operator example", function(cluster)
    local keep = keeper()
    local plane

    local function start(server)
        local options = { namespace = cluster.namespace, cluster = { server = server } }
        local kubeconfig = plane:write_kubeconfig(options)
        return keep(cli.spawn({}, { script = "examples/operator.lua", kubeconfig = kubeconfig }))
    end

    local function new_task()
        local client = keep(clients.of_cluster(cluster))
        local applied = assert(client:apply(files.read(project.path("examples/operator.yaml"))))
        return assert(client:get(applied[2]))
    end

    local function job_of(task)
        return process.eventually(function()
            return plane:get("Job", cluster.namespace, "task-" .. task.metadata.uid)
        end, nil, "its Job")
    end

    local function last_condition(task, wanted)
        local conditions = plane:await_condition(task, wanted).status.conditions
        return conditions[#conditions]
    end

    before_each(function()
        plane = cluster.plane
    end)

    it("waits for a server that is down, and then runs a Task once", function()
        local task, port = new_task(), process.free_port()
        local operator = start("https://127.0.0.1:" .. port)
        process.eventually(function()
            return operator:stderr():find("cannot connect to")
        end)
        keep(relay.start(plane.server, { port = port }))
        local job = job_of(task)
        assert.equal(task.metadata.uid, job.metadata.ownerReferences[1].uid)
        assert.same({ "echo", "hello" }, job.spec.template.spec.containers[1].command)
        assert.equal("Started", last_condition(task, "Started").type)
        cluster.kubelet:succeeded(cluster.kubelet:await_pod(job))
        assert.equal("Succeeded", last_condition(task, "Succeeded").type)

        plane:delete(job)
        local metadata = { namespace = cluster.namespace, name = "next" }
        local later =
            { apiVersion = task.apiVersion, kind = "Task", metadata = metadata, spec = task.spec }
        plane:await_condition(plane:create(later), "Started")
        assert.is_nil(plane:get(job))
    end)

    it("survives a Task's deletion, and keeps its Job's end from a namesake", function()
        local first = new_task()
        local operator = start()
        local job = job_of(first)
        plane:await_condition(first, "Started")

        operator:signal("STOP")
        cluster.kubelet:failed(cluster.kubelet:await_pod(job))
        plane:await_condition(job, "Failed")
        plane:delete(first)
        local second = new_task()
        operator:signal("CONT")

        cluster.kubelet:evicted(cluster.kubelet:await_pod(job_of(second)))
        assert.equal("Evicted", last_condition(second, "Failed").reason)
        assert.equal("", operator:stderr())
    end)
end)
