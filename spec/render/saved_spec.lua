local cjson = require("cjson")
local files = require("spec.support.files")
local ks = require("kubestatus")
local outputs = require("spec.render.outputs")
local project = require("spec.support.project")
local render = require("kubestatus.render")

-- Written by the first release. It must never be changed: a new version gets a new file.
local SAVED = files.read(project.path("spec/release/saved/report_of_pods.json"))

describe("a saved report", function()
    it("of format version 1 opens, and shows a CronJob's failed Job as trouble", function()
        local text = assert(ks.render(SAVED))
        assert.matches("\nprod +cronjob/nightly +✗ Failed +OOM +1 +5m +fail\n", text)
        assert.matches("last job nightly%-2: OOM in container main", text)
        assert.matches("\nprod +2 pods +! InProgress +ImagePull +2 +5m +wait\n", text)
        assert.matches("4 workloads: 1 failed, 2 stuck, 1 healthy", text)
        assert.equal(SAVED, ks.render(SAVED, "json"))
    end)

    it("is the same once cjson has decoded it, with floats and nulls, and is left alone", function()
        local decoded = cjson.decode(SAVED)
        decoded.extra, decoded.items[4].cause, decoded.items[4].last_job =
            cjson.null, cjson.null, cjson.null
        for _, format in ipairs(render.FORMATS) do
            assert.equal(ks.render(SAVED, format), assert(render.render(decoded, format)))
        end
        assert.equal(cjson.null, decoded.items[4].cause)
    end)

    it("keeps fields that this release does not know", function()
        local text = ks.render('{"items":[],"later":{"list":[],"on":[1,{}]}}', "json")
        assert.equal('{"items":[],"later":{"list":[],"on":[1,{}]}}', (text:gsub("%s", "")))
    end)

    it("is refused when it is not sound, with the place", function()
        local circular = { items = {} }
        circular.self = circular
        for value, problem in pairs({
            [SAVED:sub(1, 900)] = "cannot read the JSON",
            ["null"] = "expected a report",
            ['{"kind":"List","items":[]}'] = "expected a report",
            ['{"format_version":2,"items":[]}'] = "format version 2",
            ['{"items":{"a":1}}'] = "report.items must be a list",
            ['{"items":[{"kind":"Job"}]}'] = "report.items[1] has no status",
            ['{"code":"ok","targets":[{"kind":"Job","status":"x","done":1}]}'] = "[1].done must be",
            [SAVED:gsub('"exit_code": 137', '"exit_code": 1.5')] = "last_job.exit_code must be",
            [{ items = { cjson.null } }] = "report.items must be a list",
            [{ items = {}, later = { { ["a\n"] = print } } }] = "[1].a\\n must be a JSON value",
            [{ code = "ok", elapsed = 0 / 0 }] = "result.elapsed must be a number",
            [circular] = "nests too deeply",
        }) do
            local text, message, failure = ks.render(value, "html")
            assert.same({ nil, "input" }, { text, failure.code })
            assert.matches(problem, message, 1, true)
        end
    end)

    it("names the Helm revisions of a wait in its metrics, once each", function()
        local in_release = { name = "shop", revision = 2 }
        local targets = {
            { kind = "Job", name = "a", status = "Current", done = true, in_release = in_release },
            { kind = "Job", name = "b", status = "Current", done = true, in_release = in_release },
            { kind = "Release", name = "mail", status = "Failed", revision = 7 },
            { kind = "Release", name = "absent", status = "NotFound" },
            { kind = "Deployment", name = "web", status = "InProgress", revision = 9 },
        }
        local text = outputs.metrics(cjson.encode({ code = "failed", targets = targets }))
        assert.equal(
            'kubestatus_wait_release{name="mail",revision="7"} 1\n'
                .. 'kubestatus_wait_release{name="shop",revision="2"} 1\n',
            text:match("wait_release gauge\n([^#]*)")
        )
    end)

    it("raises for an unknown format or option", function()
        assert.error_matches(function()
            ks.render(SAVED, "view")
        end, "the format must be one of table, json")
        assert.error_matches(function()
            ks.render(SAVED, "table", { colour = true })
        end, "unknown option colour")
    end)
end)
