local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local protobuf = require("spec.support.protobuf")
local refusal = require("spec.support.expect").refusal
local samples = require("spec.support.samples")
local spelling = require("spec.support.spelling")
local states = require("spec.wait.states")

local function names(items)
    local found = {}
    for index, item in ipairs(items) do
        found[index] = item.name or item.metadata.name
    end
    return table.concat(found, " ")
end

for mode, stream in pairs({ ["in memory"] = false, ["that streams"] = true }) do
    describe("a snapshot " .. mode, function()
        local widget = objects.custom(objects.crd("Policy"), "a", "strict")
        local text = spelling.json({
            objects.pod("a", "web"),
            objects.job("a", "migrate"),
            objects.pod("b", "web"),
            objects.pod("b", "db", { spec = { nodeName = "node-1" } }),
            widget,
            { apiVersion = "v1", kind = "Node", metadata = { name = "node-1" } },
        })
        local function open(options)
            return assert(ks.snapshot(objects.merge({ text = text, stream = stream }, options)))
        end

        it("covers every namespace unless it is given one", function()
            assert.equal("web web db", names(open():pods()))
            assert.equal("web db", names(open():pods({ namespace = "b" })))
            assert.equal("web", names(open({ namespace = "a" }):pods()))
            assert.equal(3, open({ namespace = "a" }):tally({ all_namespaces = true }).total)
            assert.equal("node-1", names(open({ namespace = "a" }):list("no")))
        end)

        it("gets whole objects, of any kind", function()
            assert.same(objects.job("a", "migrate"), open():get("jobs.batch/migrate"))
            assert.same({ widget }, open():list("policies"))
            assert.same({}, open():list("deployments"))
        end)

        it("asks which namespace is meant", function()
            refusal("in each of the namespaces a, b", open():get("pod/web"))
            assert.equal("b", open():get("pod/web", { namespace = "b" }).metadata.namespace)
        end)

        it("tells a missing object from a missing kind", function()
            assert.same({ code = "not_found", absent = "object" }, select(3, open():get("job/x")))
            assert.same({ code = "not_found", absent = "kind" }, select(3, open():get("gadget/x")))
        end)

        it("stops each_pod on false", function()
            assert.equal(
                2,
                open():each_pod(nil, function(pod)
                    return pod.namespace == "a"
                end)
            )
        end)

        it("keeps the order of items that come before their kind", function()
            local list = '{"items":[{"metadata":{"name":"a"}},'
                .. '{"kind":"Job","metadata":{"name":"b"}}],'
                .. '"kind":"JobList","apiVersion":"batch/v1"}'
            local jobs = assert(open({ text = list }):list("jobs"))
            assert.equal("a b", names(jobs))
            assert.same({ "Job", "batch/v1" }, { jobs[1].kind, jobs[1].apiVersion })
        end)

        it("says what protobuf cannot give", function()
            local dump = open({ text = protobuf.pod(objects.pod("a", "web")) })
            assert.equal("InProgress", dump:status("pod/web").status)
            refusal("no whole objects", dump:get("pod/web"))
        end)

        it("explains as ks.explain does", function()
            for _, case in ipairs(samples.cases("explain")) do
                local family = samples.family(case)
                local dump = open({ text = spelling.json(family), now = case.now })
                local expected = assert(ks.explain(case.object, family, { now = case.now }))
                local diagnosis = assert(dump:explain(case.object))
                diagnosis.missing = nil
                assert.same(expected, diagnosis, case.name)
            end
        end)
    end)
end

describe("a snapshot", function()
    it("gives the same answers in memory and streaming", function()
        local options = { path = project.path("examples/sample/cluster.json"), now = samples.NOW }
        local memory = assert(ks.snapshot(options))
        local stream = assert(ks.snapshot(objects.merge(options, { stream = true })))
        local function compare(method, ...)
            local expected = assert(memory[method](memory, ...))
            assert.same(expected, stream[method](stream, ...), method)
            return expected
        end
        for _, query in ipairs({ { labels = true }, { field_selector = "spec.nodeName!=" } }) do
            assert.is_true(#compare("pods", query) > 0)
            compare("tally", query)
        end
        compare("rollup")
        for _, kind in ipairs({ "deployments", "jobs" }) do
            for _, object in ipairs(compare("list", kind)) do
                compare("status", object)
                compare("explain", object)
                if kind == "jobs" then compare("task_conditions", object) end
            end
        end
    end)

    it("takes a path or a text, and not both", function()
        assert.error_matches(function()
            ks.snapshot({ path = "x", text = "[]" })
        end, "either the option path or the option text")
    end)

    describe("of a pipe", function()
        local text = spelling.json(samples.pods(3))

        it("can be read again only from memory", function()
            local script = files.temp_file([[
                local dump = require("kubestatus").snapshot({ path = "-", stream = arg[1] ~= nil })
                for _ = 1, 2 do
                    local tally, message = dump:tally()
                    print(tally and tally.total or message)
                end
            ]])
            assert.equal("3\n3\n", cli.run({}, { script = script, stdin = text }).stdout)
            assert.equal(
                "3\nstandard input: a pipe can be read only once; save it to a file first\n",
                cli.run({ "stream" }, { script = script, stdin = text }).stdout
            )
        end)

        it("does not wait for a second writer", function()
            local path = files.temp_dir() .. "/pipe"
            process.output({ "mkfifo", path })
            process.spawn({ "cp", files.temp_file(text), path })
            local dump = assert(ks.snapshot({ path = path, stream = true }))
            assert.equal(1, #dump:pods({ selector = "app=app-1" }))
            refusal("a pipe can be read only once", dump:pods())
        end)
    end)
end)

describe("a snapshot's waits", function()
    local text = json.encode({
        states.job("done", "Complete"),
        states.job("running"),
        states.pod("p", "running"),
    })

    for _, stream in ipairs({ false, true }) do
        it("answer at once, again and again" .. (stream and ", when it streams" or ""), function()
            local snapshot = assert(ks.snapshot({ text = text, stream = stream }))
            for _ = 1, 2 do
                assert.equal("ok", assert(snapshot:wait("job/done", { on_log = print })).code)
                local _, _, failure = snapshot:wait("job/running", { timeout = "1h" })
                assert.same({ "timeout", "running" }, { failure.code, failure.culprit.name })
                assert.equal("not_found", select(3, snapshot:wait("job/absent")).code)
                local pods = assert(snapshot:wait_pods({ selector = "app=p", phase = "Running" }))
                assert.equal("p", pods[1].name)
            end
        end)
    end
end)
