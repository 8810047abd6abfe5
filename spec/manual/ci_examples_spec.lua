-- Runs the script lines of examples/ci, as a runner would.
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local keeper = require("spec.support.keeper")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local function job_in(name)
    local text = files.read(project.path("examples/ci/" .. name))
    return json.decode(require("kubestatus.core").yaml_to_json(text))
end

live.describe("the example for #once", function(cluster)
    local keep = keeper()

    local function fail_in_hook(script, artifacts)
        local folder, kubeconfig = files.temp_dir(), cluster.plane.kubeconfig
        local hook = objects.job(nil, "migrate", { spec = { backoffLimit = 0 } })
        local chart = helm.chart({ helm.hook(hook, "pre-install", "hook-failed") })
        process.output({ "cp", "-r", chart, folder .. "/chart" })
        local env = { HOME = folder, KUBECONFIG = kubeconfig, KUBESTATUS_BUILD = project.build }
        env.GITHUB_STEP_SUMMARY = folder .. "/step.md"
        env.PATH = process.path_with({
            helm = { helm.PROGRAM },
            kubestatus = { project.interpreter, project.path("bin/kubestatus") },
        })
        local line = script:gsub("%-n shop", "-n " .. cluster.namespace)
        local running =
            keep(process.spawn({ "bash", "-e", "-c", line }, { cwd = folder, env = env }))
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(process.eventually(function()
            return cluster.plane:get("Job", cluster.namespace, "migrate")
        end)))
        local result = running:wait()
        assert.equal(1, result.code, result.stderr)
        assert.equal(4, #artifacts)
        for _, name in ipairs(artifacts) do
            assert.matches("OOM", files.read(folder .. "/" .. name))
        end
        process.output({ "xmllint", "--noout", folder .. "/deploy-junit.xml" })
        return result.stdout, files.read(env.GITHUB_STEP_SUMMARY)
    end

    it("GitHub Actions gives an annotation, a summary and its artifacts", function()
        local steps = job_in("github.yml").jobs.deploy.steps
        local artifacts = lists.words(steps[3].with.path)
        local stdout, summary = fail_in_hook(steps[2].run, artifacts)
        assert.matches("^::error title=release/shop [^\n]*OOM", stdout)
        assert.matches("OOM in container main", summary)
    end)

    it("GitLab gives the cause in its log, and its artifacts", function()
        local job = job_in("gitlab.yml").deploy
        assert.matches(
            "^release/shop Failed: OOM",
            (fail_in_hook(job.script[1], job.artifacts.paths))
        )
    end)
end)
