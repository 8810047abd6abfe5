-- A capture of a dump gives the answers that the dump gave.
local captures = require("spec.support.captures")
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local process = require("spec.support.process")
local project = require("spec.support.project")
local scenes = require("spec.node.scenes")
local stage = require("spec.node.stage")

local function objects_of(case)
    local all = { case.object or case.job }
    for _, others in ipairs({ case.related or {}, case.pods or {}, case.deployments or {} }) do
        for _, object in ipairs(others) do
            all[#all + 1] = object
        end
    end
    return all
end

describe("a capture", function()
    for _, name in ipairs(stage.names()) do
        local recording = project.path("spec/node/recordings/" .. name .. ".json")

        it("answers as the recording does: " .. name, function()
            local now = json.decode(files.read(recording)).recordedAt
            assert.is_true(captures.round_trip({ path = recording, now = now }) > 0)
        end)

        it("ends a wait as the recording does: " .. name .. " #once", function()
            local path, now = captures.path(), json.decode(files.read(recording)).recordedAt
            local function wait(...)
                local target = stage.target_of(scenes[name])
                local result = cli.run({ "wait", target, "-n", name, "-o", "json", "--from", ... })
                return { result.code, captures.undated(json.decode(result.stdout)) }
            end
            assert.same(wait(recording, "--now", now, "--capture", path), wait(path))
        end)
    end

    for name in
        (
            "armada cluster defaults explain helm_job korifi kstatus kubelet pod_columns "
            .. "spinnaker wait_count"
        ):gmatch("%S+")
    do
        it("answers as the conformance cases do: " .. name .. " #once", function()
            local count = 0
            for line in io.lines(project.path("spec/conformance/" .. name .. ".jsonl")) do
                local case = json.decode(line)
                local all = objects_of(case)
                -- These are given to functions that know which kind to expect.
                for _, object in ipairs(all) do
                    object.kind = object.kind or case.deployments and "Deployment" or "Pod"
                end
                local options = { text = captures.dump_of(all), now = case.now or 1768471200 }
                count = count + (all[1] and captures.round_trip(options) or 0)
            end
            assert.is_true(count > 20)
        end)
    end

    for _, name in ipairs({ "cluster.json", "outage.json" }) do
        local sample = project.path("examples/sample/" .. name)

        it("answers as the sample does, at its file's time: " .. name, function()
            assert.is_true(captures.round_trip({ path = sample }) > 5)
        end)

        it("gives one report however it is stored, and whenever: " .. name, function()
            local path, copies = captures.path(), files.temp_dir({})
            local function report(from, options, ...)
                local result = cli.run({ "report", "-o", "json", "--from", from, ... }, options)
                assert.equal(0, result.code, result.stderr)
                return json.decode(result.stdout)
            end
            local function pods(from, options)
                local result = cli.run({ "pods", "-o", "wide", "--from", from }, options)
                assert.matches(
                    "Judged at 2026%-01%-15T10:00:00Z, when it was captured",
                    result.stderr
                )
                return result.stdout
            end
            local first = report(sample, nil, "--now", "2026-01-15T10:00:00Z", "--capture", path)
            local table_of_pods =
                cli.run({ "pods", "-o", "wide", "--from", sample, "--now", "2026-01-15T10:00:00Z" })
            first.dump_time = { now = first.now, seen_until = first.now, from = "capture" }
            local script = 'touch -d 2026-06-01 "$0" && gzip -c "$0" >"$1/capture.json.gz"'
            assert.equal(0, process.run({ "sh", "-c", script, path, copies }).code)
            for _, from in ipairs({ path, copies .. "/capture.json.gz", copies, "-" }) do
                local options = { stdin = from == "-" and files.read(path) or nil }
                assert.same(first, report(from, options))
                assert.equal(table_of_pods.stdout, pods(from, options))
            end

            local later = "2026-01-22T10:00:00Z"
            assert.same(report(sample, nil, "--now", later), report(path, nil, "--now", later))
            local second = captures.path()
            report(path, nil, "--capture", second)
            assert.same(first, report(second))
        end)
    end
end)
