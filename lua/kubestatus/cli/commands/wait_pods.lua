---kubestatus wait-pods
local Display = require("kubestatus.cli.display")
local failure = require("kubestatus.util.failure")
local flags = require("kubestatus.cli.flags")
local output = require("kubestatus.cli.output")
local wait_pods = require("kubestatus.wait.pods")

---@type kubestatus.Command
local M = {
    description = "Wait until at least N pods of a Job, a CronJob or a selector are in a phase.",
    examples = {
        "kubestatus wait-pods --job load-test --count 50",
        "kubestatus wait-pods --cronjob backup --count 3 --timeout 1h",
        "kubestatus wait-pods -l app=web --phase Running --count 10",
    },
    flags = {
        { "--job NAME", "The Job whose pods count." },
        { "--cronjob NAME", "The CronJob whose Jobs' pods count.", excludes = "--job" },
        { "--count N", "How many are enough.", is_required = true },
        { "--phase NAME", "The phase", choices = wait_pods.PHASES, default = "Succeeded" },
        { "--timeout D", "Give up after this long (default: 5m)." },
        flags.INTERVAL,
        { "--compat NAME", "Tell whose a pod is by the rule of", choices = { "aws-k8s-tester" } },
    },
}

function M.run(session)
    local given = session.flags
    if not (given.job or given.cronjob or given.selector or given.field_selector) then
        failure.raise("input", "say whose pods count, with --job, --cronjob or -l")
    end
    local source, display = session:source(), Display.new()
    local function progress(count)
        return ("%d of %d pods are %s"):format(count, given.count, given.phase)
    end
    local options = session:options(wait_pods.OPTIONS)
    options.abort = display.tick
    function options.on_change(count)
        local status = count >= given.count and "Current" or "InProgress"
        display:show("pods", { label = "pods", status = status, text = progress(count) })
    end
    local pods, err = failure.try(wait_pods.run, source, options)
    if err and given.output == "json" then output.json(failure.details(err)) end
    if not pods then error(err) end
    if given.output == "json" then return output.json(pods) end
    output.line(progress(#pods))
end

return M
