local files = require("spec.support.files")
local helm = require("spec.support.helm")
local lists = require("spec.support.lists")
local metered = require("spec.hardening.metered")
local mock_server = require("spec.support.mock_server")
local process = require("spec.support.process")
local project = require("spec.support.project")
local protobuf = require("spec.support.protobuf")
local samples = require("spec.support.samples")
local scenery = require("spec.agreement.scenery")
local spelling = require("spec.support.spelling")
local world = require("spec.report.world")

-- Each outcome must be the right answer or an error, and leave no block or descriptor behind.
local function fail_each_in_turn(allocator, usage, which, code, input_path)
    local ks, json = require("kubestatus"), require("kubestatus.json")
    local input = assert(require("kubestatus.util.files").read(input_path))
    local chunk = assert(load("local ks, core, input, path = ...\n" .. code))
    local function work()
        return chunk(ks, require("kubestatus.core"), input, input_path)
    end
    local expected = assert(json.encode(assert(work())))
    local before, errors = usage(), 0
    local function attempt(nth)
        local has_failed, returned, result, message, failure = allocator.fail(which, nth, work)
        if returned and result ~= nil then
            assert(json.encode(result) == expected, "a wrong answer at allocation " .. nth)
        else
            local said = returned and message or result
            local is_from_libcurl = failure and failure.code == "transport"
            local is_apt = said:lower():find("memory") or said:find("stack overflow")
            assert(is_from_libcurl or is_apt, nth .. ": " .. said)
            errors = errors + 1
        end
        local after = usage()
        local has_grown = after.blocks > before.blocks or after.descriptors > before.descriptors
        before = after
        return has_failed, has_grown
    end
    for nth = 1, math.huge do
        local has_failed, has_grown = attempt(nth)
        -- libc fills caches on some of its error paths. A leak grows the second time too.
        assert(not (has_grown and select(2, attempt(nth))), "a leak at allocation " .. nth)
        if not has_failed then break end
    end
    print(errors)
end

local IN_PIECES = [[
    local scanner, count = ks.scanner({ labels = true }), 0
    for start = 1, #input, 100 do
        count = count + #assert(scanner:feed(input:sub(start, start + 99)))
    end
    return assert(scanner:finish()) and count
]]

local WATCH = [[
    local reader = core.reader({ yields = "records", watch = true, text = true })
    assert(reader:read(input:sub(1, 50)))
    return core.status(assert(reader:read(input:sub(51)))[1].record, nil, 0)
]]

local SNAPSHOT = [[
    local dump = assert(ks.snapshot({ path = path, now = 0 }))
    return { assert(dump:explain(assert(dump:pods())[1])), assert(dump:tally()) }
]]

local FIELDS = [[
    local query = { fields = { all = "..status", names = ".spec.containers[?(@.name)].name" } }
    local dump = assert(ks.snapshot({ path = path, now = 0 }))
    return { assert(ks.scan(input, query))[1].fields, assert(dump:list("pods", query)) }
]]

-- One cache's snapshot and changes reach another, which is then read by its index.
local JOURNAL = [[
    local pod, stores, caches, head = { kind = "Pod", api_version = "v1" }, {}, {}, nil
    for index = 1, 2 do
        stores[index] = core.store({ closed_world = true })
        caches[index] = core.cache(stores[index], true)
    end
    caches[1]:begin_writing("note")
    local scope, found = stores[1]:scope(pod), {}
    for now, record in ipairs(core.reader({ yields = "records", text = true }):read(input)) do
        stores[1]:compact(scope, { record })
        stores[1]:apply(scope, record)
        caches[1]:alert(record, { status = "Failed" })
        local pieces = {}
        caches[1]:publish(head, { last = now }, true, now)
        for key, piece in caches[1].next_piece, caches[1] do pieces[key] = piece end
        head = pieces[""]
        for _, key in ipairs(caches[2]:keys_to_replay(head)) do
            caches[2]:add_piece(pieces[key])
        end
        if not caches[2]:replay(head) then error("zlib had no memory") end
        local copy = stores[2]:select(stores[2]:scope(pod), { name = record.name })[1]
        found[now] = { copy.text, (caches[2]:next_event()), (caches[2]:alert(copy, {})) }
    end
    return found
]]

local REPORT = [[
    return assert(ks.snapshot({ path = path, now = 0, stream = true })):report()
]]

-- lua-cjson exits when memory runs out, so it decodes only in the first run, where none fails.
local RENDER = [[
    saved = saved or require("cjson").decode(input)
    saved.items[1].later = ks.null
    return { assert(ks.render(saved, "table", { width = 40 })), assert(ks.render(saved, "html")) }
]]

local QUERIES = [[
    local dump = assert(ks.snapshot({ path = path, now = %d, stream = %s }))
    local selected = { kind = "pods", selector = "app in (web)", field_selector = "spec.host=n2" }
    return {
        assert(dump:explain("deploy/web")),
        assert(dump:explain(selected)),
        assert(dump:report({ selector = "app" })),
    }
]]

-- This is what `wait --from` calls. The result has the time that it took, which varies.
local WAIT = [[
    local dump = assert(ks.snapshot({ path = path, now = %d, stream = true }))
    local wait = require("kubestatus.util.failure").public(require("kubestatus.wait").run)
    local targets = { "deploy/web", { kind = "pods", selector = "app=web" } }
    local rule = { reason = "LessAvailable", message = "%%d", when = type, action = "wait" }
    local options = { timeout = 0, policy = { ks.policy.fail_fast, rule } }
    local result, message, err = wait(dump._source, targets, options)
    if err and err.code == "timeout" then return { message, err.targets } end
    return result, message, err
]]

local WAIT_PODS = [[
    return assert(ks.snapshot({ path = path, now = 0 })):wait_pods({ job = "a", count = 1 })
]]

local SAVED_LOGS = [[
    local dump = assert(ks.snapshot({ path = %s, now = 0 }))
    local diagnosis = assert(dump:explain("pod/a-1", { logs = 2 }))
    return { assert(dump:tally()), (assert(diagnosis.logs, diagnosis.logs_error)) }
]]

local RELEASE = [[
    local dump = assert(ks.snapshot({ path = path, now = 0 }))
    return dump:explain({ release = "shop" }, { capture = path .. ".capture" })
]]

local CLASSIFIERS = [[
    local job = { kind = "Job", status = { startTime = "2026-01-01T00:00:00Z" } }
    local pod = input:match("^%[(.*)%]$")
    return {
        assert(ks.explain(pod, input, { now = 0 })),
        assert(ks.pod_failure(pod, { now = 0 })),
        assert(ks.task_conditions(job, input, { now = 0 })),
        assert(ks.rollup({ { metadata = { name = "web" } } })),
        assert(ks.count_pods(input)),
    }
]]

local WHOLE_OBJECTS = [[
    local object = { names = { 1.0, ks.null, core.printable(input) } }
    object.text = core.before_cjson(input)
    return core.to_json(core.after_cjson(object, {}), "")
]]

describe("when each allocation fails in turn, there is an error and no leak #once", function()
    local pods = samples.pods(3)
    local crowded = { kind = "Pod", status = { phase = "Failed", containerStatuses = {} } }
    for index = 1, 150 do -- enough to outgrow a call's first block
        crowded.status.containerStatuses[index] = { name = "c\n", state = { waiting = {} } }
    end
    local json = spelling.json({ items = pods })
    local yaml = "a: &a {kind: Pod}\nb: &a [*a]\nc: &c {kind: List}\n<<: *c\n"
        .. spelling.yaml({ items = pods })

    local job = world.job("a", "Failed")
    local failed = world.pod("a-1", "oom", job)
    local cluster = world.text({
        failed,
        world.pod("a-2", "succeeded", job),
        world.pod("b", "ready"),
        world.pod("c", "ready"),
        job,
        world.event(failed, "Killing", "now"),
    })

    local heading = ("logs for container %s of pod %s/a-1 ===="):format(
        failed.status.containerStatuses[1].name,
        failed.metadata.namespace
    )
    local log = ("==== START %s\none\ntwo\nthree\n==== END %s\n"):format(heading, heading)

    local make = scenery.at(world.NOW)
    local web = make.deployment("prod", "web", { { "n1", "ready" }, { "n2", "unready" } })
    local outage = world.text(lists.joined(web, {
        web[4], -- a second copy
        make.node("n2", "lost"),
        make.event(web[4], "Unhealthy", "Readiness probe failed"),
    }))

    local refused = { status = "failed", description = 'Job "a" is invalid: spec: Forbidden' }
    local release = world.text({
        helm.record("prod", 1, refused, { { kind = "Job", metadata = { name = "a" } } }),
        helm.record("prod", 2, { status = "deployed", description = "Rollback to 1" }),
    })

    -- Its pods are copied in many pieces, and outgrow what a reader has kept for the next piece.
    local siblings = {}
    for index = 1, 3 do
        siblings[index] = world.pod("a-" .. index, "oom", job, { metadata = { finalizers = {} } })
        for number = 1, 400 * index do
            siblings[index].metadata.finalizers[number] = "f" .. number % (index + 1)
        end
    end
    local late_kind = '{"items":[{"metadata":{"name":"a"}},%s,{"metadata":{"name":"b"}}],'
        .. '"kind":"JobList","apiVersion":"batch/v1"}'
    late_kind = late_kind:format(spelling.json(world.job("c", "Failed")))

    local function check(allocator, code, input)
        local errors = metered.run(fail_each_in_turn, allocator, code, files.temp_file(input))
        assert.is_true(tonumber(errors) > 0)
    end

    it("in lua, for a saved report, which takes nothing from malloc", function()
        check("lua", RENDER, files.read(project.path("spec/release/saved/report_of_pods.json")))
    end)

    for _, allocator in ipairs({ "lua", "malloc" }) do
        for name, case in pairs({
            ["JSON in pieces"] = { IN_PIECES, json },
            ["protobuf in pieces"] = { IN_PIECES, protobuf.pod_list(pods) },
            ["YAML"] = { "return ks.scan(input, { now = 0 })", yaml },
            ["a watch"] = { WATCH, protobuf.event("ADDED", pods[1]) },
            ["a snapshot"] = { SNAPSHOT, yaml },
            ["fields"] = { FIELDS, json },
            ["a shared cache"] = { JOURNAL, json },
            ["a report"] = { REPORT, cluster },
            ["items that come before their kind"] = { REPORT, late_kind },
            ["queries on a kept store"] = { QUERIES:format(world.NOW, "false"), outage },
            ["queries on a store for each call"] = { QUERIES:format(world.NOW, "true"), outage },
            ["a release and its capture"] = { RELEASE, release },
            ["a count of pods"] = { WAIT_PODS, cluster },
            ["a wait on a dump"] = { WAIT:format(world.NOW), outage },
        }) do
            it(("in %s, for %s"):format(allocator, name), function()
                check(allocator, case[1], case[2])
            end)
        end

        it(("in %s, for a paste in gzip, with logs"):format(allocator), function()
            local paste = ("$ kubectl cluster-info dump\n%s\n%s"):format(cluster, log)
            check(
                allocator,
                SAVED_LOGS:format("path"),
                process.output({ "gzip" }, { stdin = paste })
            )
        end)

        it(("in %s, for a folder, with logs"):format(allocator), function()
            local folder = files.temp_dir({
                ["a.json"] = world.text({ failed }),
                ["b.yaml"] = spelling.yaml(world.pod("b", "ready")),
                ["values.yaml"] = "replicas: 2\n",
                [failed.metadata.namespace .. "/a-1/logs.txt"] = log,
            })
            check(allocator, SAVED_LOGS:format("input"), folder)
        end)

        it(("in %s, for a report of a file for each object"):format(allocator), function()
            local texts = { ["job.json"] = spelling.json(job), ["late.json"] = late_kind }
            for index, pod in ipairs(siblings) do
                texts[index .. ".json"] = spelling.json(pod)
            end
            check(allocator, (REPORT:gsub("path = path", "path = input")), files.temp_dir(texts))
        end)

        it(("in %s, for a client's list"):format(allocator), function()
            local server = mock_server.start({ { body = json } })
            finally(function()
                server:stop()
            end)
            local code = "return assert(ks.connect({ server = input })):tally()"
            check(allocator, code, server.url)
        end)
    end

    it("in lua, for the classifiers", function()
        check("lua", CLASSIFIERS, spelling.json({ crowded }))
    end)

    it("in lua, for a policy file", function()
        local source = [[return { ks.policy.fail_fast, { action = "accept", when = function(found)
            return ks.policy({ { when = type, action = "fail" } }):decide(found) == "fail" end } }]]
        check("lua", "return assert(ks.policy(input)):decide({ kind = 'Job' }), nil", source)
    end)

    it("in lua, for whole objects", function()
        check("lua", WHOLE_OBJECTS, ("[[], 9007199254740993, \27]"):rep(200))
    end)
end)
