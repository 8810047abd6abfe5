-- What every format for people says of a diagnosis, and in which order.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local results = require("kubestatus.wait.results")
local tables = require("kubestatus.util.tables")

local FORMATS = { "tree", "table", "markdown", "html", "github", "junit" }
local POINT = "stat /app/server, no such file or directory"
local ERROR = "failed to create containerd task: unable to start container process: " .. POINT
local MEMORY = { path = "limits.memory", from = "64Mi", to = "10Mi" }

local function deployment(name, fields)
    local named = { kind = "Deployment", namespace = "shop", name = name }
    return tables.merged(named, { status = "InProgress", message = "Updated: 0/1" }, fields)
end

local function broken(fields, name)
    local cause = { cause = "OOM", fault = "workload", container = "app", done = false }
    return deployment(name or "web", tables.merged(cause, fields))
end

local function fine(name)
    return deployment(name, { status = "Current", done = true })
end

local function run(code, value)
    local script = 'local value = require("kubestatus.util.json").decode(io.read("*a")) ' .. code
    local result = cli.run({}, { script = files.temp_file(script), stdin = json.encode(value) })
    assert.equal(0, result.code, result.stderr)
    return result
end

local function tree(diagnoses)
    return run('require("kubestatus.cli.tree")(value, 0)', diagnoses).stdout
end

local function of_wait(format, targets)
    if format == "tree" then return tree(targets) end
    return outputs.render(json.encode({ code = "failed", targets = targets }), format)
end

local function of_report(format, items, incidents)
    if format == "tree" then return tree(items) end
    local report = { format_version = 1, items = items, incidents = incidents }
    return outputs.render(json.encode(report), format)
end

local function assert_in_order(text, parts)
    local at = 0
    for _, part in ipairs(parts) do
        at = assert(select(2, text:find(part, at + 1, true)), part .. " is not next in:\n" .. text)
    end
end

for _, format in ipairs(FORMATS) do
    describe("the " .. format .. " format", function()
        local upgraded = {
            revision = 7,
            previous_revision = 6,
            serving = 2,
            field = { path = "nodeSelector.disk", value = "nvme", message = "Nodes have ssd" },
            changes = { MEMORY },
            detail = ERROR,
            hint = "Raise it.",
            logs = "last words\n",
            evidence = {
                { kind = "Container", name = "app", message = "exit code 128: " .. ERROR },
                { kind = "Event", reason = "Failed", message = "Error: " .. ERROR },
            },
        }

        it("leads with what serves, the field and the changes, and has the error once", function()
            for _, show in ipairs({ of_wait, of_report }) do
                local text = show(format, { broken(upgraded) })
                assert_in_order(text, {
                    "OOM in container app (revision 7; 2 pods of revision 6 still serve)",
                    "Check:",
                    "nodeSelector.disk = nvme (Nodes have ssd)",
                    "Changed:",
                    "limits.memory 64Mi → 10Mi",
                    POINT,
                })
                assert.equal(1, outputs.count(text, POINT))
                assert.matches("Raise it.", text, 1, true)
            end
        end)

        it("has the changes and logs of an incident's items", function()
            local items = { broken(upgraded, "a"), broken(upgraded, "b") }
            local incident = { cause = "OOM", detail = ERROR, items = items }
            local text = of_report(format, items, { incident })
            assert_in_order(text, { "still serve", "64Mi → 10Mi", "last words" })
            -- A test case is read by itself.
            assert.equal(format == "junit" and 2 or 1, outputs.count(text, POINT))
        end)

        it("has the logs of what has no cause, and the field of what is Current", function()
            local waiting = deployment("web", { logs = "waiting for db\n", serving = 0 })
            local warned = tables.merged(fine("api"), { field = { path = "targetPort" } })
            warned.warnings = { { reason = "PortMismatch", message = "No pod has it" } }
            for _, show in ipairs({ of_wait, of_report }) do
                local text = show(format, { waiting, warned })
                assert_in_order(text, { "0/1 (no older pod serves)", "waiting for db" })
                assert_in_order(text, { "Check:", "targetPort", "No pod has it" })
            end
        end)

        it("keeps paths and values as text", function()
            local evil = "\27[2J\n::error::<b x>##[y]"
            local text = of_wait(format, {
                broken({
                    field = { path = evil, value = evil, message = evil },
                    changes = { { path = "a" .. evil, from = evil, to = evil } },
                }),
            })
            assert.not_matches("\27", text)
            assert.not_matches("\n%s*::error::", text)
            assert.not_matches("##[", text, 1, true)
            local has_markup = format == "markdown" or format == "html" or format == "junit"
            assert.matches(has_markup and "&lt;b x&gt;" or "<b x>", text, 1, true)
            if has_markup then assert.not_matches("<b x>", text, 1, true) end
        end)
    end)
end

describe("a failed wait", function()
    local targets = { fine("a"), fine("b"), broken({ detail = ERROR }), fine("c") }
    targets[5] = broken({ detail = ERROR }, "api")

    for _, format in ipairs({ "tree", "table", "markdown", "github" }) do
        it("has the failure first, its error once and one line for the rest: " .. format, function()
            local text = of_wait(format, targets)
            local rest = "3 objects are Current: deployment/a, deployment/b, deployment/c"
            assert_in_order(text, { POINT, "the same as for deployment/web", rest })
            assert.same({ 1, 1 }, { outputs.count(text, POINT), outputs.count(text, "ment/b") })
        end)
    end

    it("has a message with the first change, and an error once", function()
        local changes = { MEMORY, { path = "args" } }
        local web = broken({ revision = 7, serving = 1, changes = changes, detail = ERROR })
        assert.equal(
            "deployment/web failed: OOM in container app (revision 7; 1 older pod still serves); "
                .. ("changed limits.memory 64Mi → 10Mi, and 1 more change: %s; "):format(ERROR)
                .. "deployment/api: OOM in container app: the same as for deployment/web",
            results.sentences("failed", { web, targets[5] }, { [web] = "failed" }, true)
        )
    end)

    it("has a real runtime's error once in its log, wherever the result goes", function()
        local path = project.path("spec/node/recordings/job-no-command.json")
        for format, expected in pairs({ table = { 1, 0 }, github = { 1, 0 }, junit = { 1, 1 } }) do
            local result = cli.run({ "wait", "job/app", "--from", path, "-o", format })
            assert.same(expected, {
                outputs.count(result.stdout, "OCI runtime"),
                outputs.count(result.stderr, "OCI runtime"),
            })
            assert.matches("job/app failed: StartError", result.stderr, 1, true)
        end
    end)

    it("does not repeat an error at each stage of a crash loop, in a pipe", function()
        local code = [[local display = require("kubestatus.cli.display").new()
            for _, diagnosis in ipairs(value) do display:show_diagnosis(diagnosis) end]]
        local printed = run(code, {
            broken({ detail = ERROR }),
            broken({ detail = "Back-off: " .. ERROR }),
            broken({ detail = ERROR }),
            fine("web"),
            broken({ detail = ERROR, restarts = 1 }),
        }).stderr
        assert.same(
            { ": " .. ERROR, ": Back-off", " (1 restart)" },
            tables.split(printed, "in container app([^\n]*)")
        )
        assert.equal(3, outputs.count(printed, "\n"))
    end)
end)

describe("the changes", function()
    it("are shown without the values that they lack, and counted after four", function()
        local changes = {
            { path = "env[A]" },
            { path = "volumes[data]", removed = true },
            { path = "nodeSelector.disk", added = true, to = "nvme" },
            { path = "workingDir", from = "/app", to = "" },
            MEMORY,
            MEMORY,
        }
        assert.same({
            "env[A]",
            "volumes[data] (removed)",
            "nodeSelector.disk unset → nvme",
            'workingDir /app → "", and 2 more changes',
        }, tables.split(tree({ broken({ changes = changes }) }), "Changed: ([^\n]*)"))
    end)

    it("stand for a field that one of them shows", function()
        local field = { path = MEMORY.path, value = "10Mi", message = "It used all" }
        assert.equal(
            "deployment/web InProgress: OOM in container app\n"
                .. "  Changed: limits.memory 64Mi → 10Mi (It used all)\n  Fault: workload\n",
            tree({ broken({ field = field, changes = { MEMORY } }) })
        )
    end)

    it("pass to a release with the cause, but for the workload's revisions", function()
        local recording = project.path("spec/node/recordings/memory-lowered.json")
        local items = json.decode(files.read(recording)).items
        local web = lists.filter(items, function(object)
            return object.kind == "Deployment"
        end)[1]
        local info = { status = "failed", description = "context deadline exceeded" }
        table.insert(items, helm.record(web.metadata.namespace, 3, info, { web }))
        local dump = assert(ks.snapshot({ text = json.encode(items) }))
        local own = assert(dump:explain("deploy/" .. web.metadata.name))
        local release = assert(dump:explain({ release = "shop" }))[1]
        assert.is_truthy(own.changes and own.field and own.serving and own.previous_revision)
        assert.same(
            { own.changes, own.field, own.serving, 3 },
            { release.changes, release.field, release.serving, release.revision }
        )
        assert.is_nil(release.previous_revision)
    end)

    it("are saved as they are, and refused with a wrong type", function()
        local item = broken({ changes = { MEMORY }, field = { path = "image" }, serving = 0 })
        assert.same({ item }, json.decode(of_report("json", { item })).items)
        for problem, fields in pairs({
            ["field must be an object"] = { field = "image" },
            ["field has no path"] = { field = { value = "x" } },
            ["changes must be a list"] = { changes = MEMORY },
            ["changes[1].to must be a string"] = { changes = { { path = "a", to = 1 } } },
            ["changes[1].added must be true"] = { changes = { { path = "a", added = "yes" } } },
            ["serving must be a whole"] = { serving = 1.5 },
            ["previous_revision must be a whole"] = { previous_revision = "6" },
            ["logs must be a string"] = { logs = lists.words("a b") },
        }) do
            local _, message = ks.render({ items = { broken(fields) } })
            assert.matches("report.items[1]." .. problem, message, 1, true)
        end
    end)
end)
