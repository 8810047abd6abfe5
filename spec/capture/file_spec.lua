-- How a capture is written and opened, and what it refuses to answer.
local Capture = require("kubestatus.capture")
local Dump = require("kubestatus.source.dump")
local captures = require("spec.support.captures")
local cli = require("spec.support.cli")
local core = require("kubestatus.core")
local expect = require("spec.support.expect")
local files = require("spec.support.files")
local health = require("spec.support.health")
local helm = require("spec.support.helm")
local inspect = require("kubestatus.inspect")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local process = require("spec.support.process")

local function dump_of(items, options)
    local text = captures.dump_of(items)
    return assert(ks.snapshot(objects.merge({ text = text, now = 1768471200 }, options)))
end

local function capture_of(dump, target)
    local path = captures.path()
    return path, assert(dump:explain(target, { capture = path }))
end

local POD = objects.pod("shop", "web")

describe("the file of a capture", function()
    it("takes the place of an older one, for its owner alone, and leaves no other", function()
        local folder = files.temp_dir({ ["saved.json"] = "older" })
        local path = folder .. "/saved.json"
        assert(dump_of({ POD }):explain("pod/web", { capture = path }))
        assert.equal("600\n", process.run({ "stat", "-c", "%a", path }).stdout)
        assert.same({ "saved.json" }, core.list_folder(folder))
        assert.equal("web", captures.open(path):pods()[1].name)
    end)

    it("is refused before any request if it cannot be written", function()
        local folder, closed = files.temp_dir({}), "https://127.0.0.1:1"
        local client = assert(ks.connect({ server = closed, token = "x" }))
        assert.equal(0, process.run({ "ln", "-s", "elsewhere", folder .. "/link" }).code)
        for path, reason in pairs({
            [folder .. "/absent/saved.json"] = "No such file or directory",
            [folder] = "it is a folder",
            [folder .. "/link"] = "it is a link, a pipe or a device",
            [folder .. "/a\0b"] = "a path cannot hold a NUL",
            [("a"):rep(5000)] = "too long",
            ["-"] = "give the name of a file",
        }) do
            expect.refusal(reason, client:explain("pod/web", { capture = path }))
            expect.refusal(reason, client:report(nil, { capture = path }))
            expect.refusal(reason, client:wait("pod/web", { capture = path }))
        end
        assert.same({ "link" }, core.list_folder(folder))
    end)

    for words, head in pairs({
        ["format version 2, and this kubestatus reads up to 1"] = {
            format_version = 2,
            now = "new",
        },
        ["the capture lacks its format_version"] = { now = 1 },
        ["the capture lacks its time"] = { format_version = 1 },
        ["in the capture, lists must be a list"] = { format_version = 1, now = 1, lists = "all" },
        ["lacks the kind of one of its lists"] = {
            format_version = 1,
            now = 1,
            lists = { { listed = true } },
        },
        ["lacks an item's name"] = { kind = "Log", text = "line" },
    }) do
        it("is refused with: " .. words, function()
            local item = objects.merge({ apiVersion = "kubestatus/v1", kind = "Capture" }, head)
            local text = captures.dump_of({ item, POD })
            expect.refusal(words, ks.snapshot({ text = text }))
            expect.refusal(words, assert(ks.snapshot({ text = text, stream = true })):pods())
        end)
    end
end)

describe("a capture has no whole objects, so it", function()
    local SCRIPT = "return { status = 'Degraded', message = 'size ' .. obj.spec.size }"
    local widget = health.widget({ spec = { size = 3 }, status = { phase = "Ready" } })

    it("refuses what would read them", function()
        local path = capture_of(dump_of({ POD }), "pod/web")
        local capture = captures.open(path)
        expect.refusal("no whole objects", capture:get("pod/web"))
        expect.refusal("no whole objects", capture:list("pods"))
        local query = { field_selector = "spec.serviceAccountName=" }
        expect.refusal("nor can a capture", capture:pods(query))
        expect.refusal("nor can a capture", captures.open(path, { stream = true }):pods(query))
        local result = cli.run({ "wait", "pod/web", "--for", "jsonpath={.spec.x}", "--from", path })
        assert.equal(2, result.code)
        assert.matches("no whole objects", result.stderr)
    end)

    it("keeps what a health script said, whether or not it is given again", function()
        local scripts, path = { health = health.checker(SCRIPT) }, captures.path()
        local dump = dump_of({ widget }, scripts)
        local report = assert(dump:report(nil, { capture = path }))
        assert.same({ "script", "size 3" }, { report.items[1].basis, report.items[1].message })
        for _, options in ipairs({ scripts, {} }) do
            assert.same(report, captures.undated(captures.open(path, options):report()))
            assert.same(dump:explain("widget/w"), captures.open(path, options):explain("widget/w"))
        end
    end)

    it("does not let a new script pass for having been run", function()
        local path, diagnosis = capture_of(dump_of({ widget }), "widget/w")
        assert.equal("Current", diagnosis.status)
        diagnosis = captures.open(path, { health = health.checker(SCRIPT) }):explain("widget/w")
        assert.not_equal("Current", diagnosis.status)
        assert.matches("no whole objects", diagnosis.message)
    end)

    it("keeps what a manifest's images showed", function()
        local target = { kind = "Pod", name = "web", images = { ["spec.containers.main"] = "b:2" } }
        local done = objects.merge(POD, { status = { phase = "Succeeded" } })
        local path, diagnosis = capture_of(dump_of({ done }), target)
        assert.matches("The manifest has the image b:2", diagnosis.message)
        assert.same(diagnosis, captures.open(path):explain(target))
    end)

    it("keeps a malformed object malformed", function()
        local job = objects.merge(objects.job("shop", "x"), { status = { failed = "1" } })
        local capture = captures.open((capture_of(dump_of({ POD, job }), "pod/web")))
        expect.refusal("status.failed must be a whole number", capture:explain("job/x"))
    end)
end)

describe("a capture of one of Helm's records", function()
    local SHOP = { release = "shop" }

    local function capture_of_release()
        local info = { status = "failed", description = "hunter2: context canceled" }
        return (capture_of(dump_of({ helm.record("a", 2, info) }), SHOP))
    end

    it("has only what is safe of it, and gives the same answer", function()
        local path = capture_of_release()
        assert.not_matches("hunter2", files.read(path))
        assert.not_matches('"data"', files.read(path))
        local said = captures.open(path):explain(SHOP)[1].message
        assert.equal("Revision 2 is failed: context canceled", said)
    end)

    it("is refused if it has been damaged", function()
        local text = files.read(capture_of_release())
        for good, bad in pairs({ ['"hooks":{}'] = '"hooks":[7]', ['"objects":{},'] = "" }) do
            local damaged = captures.open(files.temp_file((text:gsub(good, bad))))
            expect.refusal("is damaged", damaged:explain(SHOP))
        end
    end)
end)

describe("writing a capture", function()
    it("leaves the older file alone if it is cut short", function()
        local folder = files.temp_dir({ ["saved.json"] = "older" })
        local secret = { apiVersion = "v1", kind = "Secret", metadata = { name = "record" } }
        assert.error_matches(function()
            Dump.new({ text = captures.dump_of({ secret, POD }) }):run(function(call, source)
                local capture = assert(Capture.new(call, folder .. "/saved.json"))
                table.insert(capture.histories, "an error once the file has been begun")
                inspect.find({ source = source, call = call }, { kind = "Secret", name = "record" })
                capture:write({})
            end, { targets = { { kind = "Secret" } }, text = true })
        end, "History expected")
        assert.same({ "saved.json" }, core.list_folder(folder))
        assert.equal("older", files.read(folder .. "/saved.json"))
    end)
end)
