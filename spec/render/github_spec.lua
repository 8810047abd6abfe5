local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local world = require("spec.report.world")

local function unescaped(text, codes)
    return (text:gsub("%%(%x%x)", codes))
end

---Reads the output as a runner does, and insists that each line is an annotation with only a title.
local function parse(text)
    local all, by_level = {}, { error = {}, warning = {}, notice = {} }
    local in_messages = { ["25"] = "%", ["0A"] = "\n", ["0D"] = "\r" }
    local in_properties = objects.merge(in_messages, { ["3A"] = ":", ["2C"] = "," })
    for line in text:gmatch("([^\r\n]*)[\r\n]") do
        local level, title, message = line:match("^::(%a+) title=([^:,]+)::(.+)$")
        assert.is_table(by_level[level], line)
        all[#all + 1] = {
            level = level,
            title = unescaped(title, in_properties),
            message = unescaped(message, in_messages),
        }
        table.insert(by_level[level], all[#all])
    end
    return all, by_level
end

local function annotations(value)
    return parse(outputs.render(value, "github"))
end

local function headings(value)
    local lines = {}
    for index, annotation in ipairs((annotations(value))) do
        lines[index] = annotation.level .. " " .. annotation.title
    end
    return lines
end

local function target(name, status, fields)
    local diagnosis = { kind = "Job", name = name, status = status, done = status == "Current" }
    return objects.merge(diagnosis, fields)
end

describe("the github format", function()
    it("leads with incidents, explains each once, and ends with the totals", function()
        local path = project.path("examples/sample/outage.json")
        local report = assert(ks.snapshot({ path = path, now = world.NOW }):report())
        assert.same({
            "warning NodeLost at node/node-2: 3 workloads, for 4m, infrastructure fault",
            "warning ConfigError at secret/smtp in shop: 2 workloads, for 11m, configuration fault",
            "warning cronjob/backup in shop: Suspended",
            "notice kubestatus report",
        }, headings(report))
        assert.equal(1, outputs.count(outputs.render(report, "github"), "Kubelet stopped posting"))
        local all = annotations(report)
        assert.matches("deployment/cart in shop, .*statefulset/postgres in shop$", all[1].message)
        assert.matches("^7 workloads: 5 stuck.*\nNot read: DaemonSet, Job$", all[4].message)
    end)

    it("gives a report's item the level of its mark, and warns of what was refused", function()
        local items = {
            target("failed", "Failed"),
            target("barred", "InProgress", { cause = "ImagePull", action = "fail" }),
            target("stuck", "InProgress", { cause = "ImagePull" }),
            target("busy", "InProgress"),
            target("excused", "Failed", { cause = "OOM", action = "accept" }),
            target("fine", "Current"),
        }
        assert.same({
            "error job/failed: Failed",
            "error job/barred: ImagePull",
            "warning job/stuck: ImagePull",
            "notice job/busy: InProgress",
            "notice job/excused: OOM",
            "warning kubestatus report",
        }, headings({ items = items, missing = { "Pod" }, refused = { "Pod" } }))
    end)

    it("blames a wait's end on what failed, or else on what is unfinished", function()
        local slow, done = target("slow", "InProgress"), target("done", "Current")
        assert.same(
            { "error job/slow: InProgress", "error kubestatus wait" },
            headings({ code = "timeout", targets = { done, slow } })
        )
        assert.same(
            { "error job/bad: Failed", "warning job/slow: InProgress", "error kubestatus wait" },
            headings({ code = "failed", targets = { slow, target("bad", "Failed") } })
        )
        assert.same({ "notice kubestatus wait" }, headings({ code = "ok", targets = { done } }))
    end)

    it("gives an error for a wait that cannot even begin", function()
        local result = cli.run({ "wait", "job/x", "-o", "github" })
        assert.equal(2, result.code)
        local all = parse(result.stdout)
        assert.same({ 1, "error" }, { #all, all[1].level })
    end)

    it("has at most 10 of a level, and accounts for every item", function()
        for _, count in ipairs({ 8, 9, 10, 11, 500 }) do
            local targets = {}
            for index = 1, count do
                targets[index] = target("j" .. index, "Failed")
            end
            local errors = select(2, annotations({ code = "failed", targets = targets })).error
            assert.equal(math.min(count + 1, 10), #errors)
            assert.matches(count .. " failed", errors[#errors].message)
            local rest = errors[#errors - 1]
            if count < 10 then
                assert.equal(("job/j%d: Failed"):format(count), rest.title)
            else
                assert.equal((count - 8) .. " more errors", rest.title)
                assert.matches("\njob/j9: Failed\njob/j10: Failed", rest.message)
            end
        end
    end)

    it("keeps the cause and the end of the logs within a message's limit", function()
        local logs = ("a line of the log\n"):rep(2000) .. ("é"):rep(9000) .. "\nlast words\n"
        local failed = target(("n"):rep(300), "Failed", { cause = "OOM", logs = logs })
        local first = annotations({ code = "failed", targets = { failed } })[1]
        assert.is_true(#first.message <= 4096 and #first.title <= 255)
        assert.matches("\nWhy: OOM\nLogs:\n| a line of the log\n.*\n| last words$", first.message)
    end)

    it("gives back what it escaped", function()
        local text = "100%, a::b %0A %25"
        local failed = target(text, "Failed", { cause = "Error", detail = text })
        local first = annotations({ code = "failed", targets = { failed } })[1]
        assert.equal("job/" .. text .. ": Error", first.title)
        assert.matches("Why: Error: " .. text, first.message, 1, true)
    end)

    local COMMANDS = "x\n::add-mask::a\r::stop-commands::b\n ##[error]c #\226\128\139#[group]d"

    it("lets no field begin a command", function()
        local fields = { root = { kind = COMMANDS }, warnings = { { reason = COMMANDS } } }
        for field in ("kind namespace name message cause detail hint pod logs"):gmatch("%S+") do
            fields[field] = COMMANDS
        end
        local result = { code = COMMANDS, targets = { target("x", "Failed", fields) } }
        local all = annotations(result)
        assert.equal(2, #all)
        assert.not_matches("\n%s*::", "\n" .. all[1].message)
        assert.not_matches("#[", outputs.render(result, "github"), 1, true)
    end)

    it("has none on stderr either, which a runner reads too", function()
        local short = COMMANDS:gsub("::stop%-commands", "::stop")
        local dump = files.temp_file(json.encode(world.pod_saying("p", short)))
        local result = cli.run({ "wait", "pod/p", "--from", dump, "-o", "github" })
        assert.equal(1, result.code)
        assert.matches("::add-mask::a", result.stderr, 1, true)
        assert.not_matches("[\r\n]%s*::", "\n" .. result.stderr)
        assert.not_matches("#[", result.stderr, 1, true)
        assert.equal("pod/p in prod: AppError", parse(result.stdout)[1].title)
    end)

    it("shares with JSON a spelling of the older prefix that decodes to the same text", function()
        local result = { code = "failed", targets = { target("a[0] #[1] ##[2]", "Failed") } }
        local text = outputs.render(result, "json")
        assert.matches("a[0] #[1] ##\\u005b2]", text, 1, true)
        assert.same(result, json.decode(text))
    end)
end)
