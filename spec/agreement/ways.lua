-- Every way to ask about a case's subject. Each function gives diagnoses by the name of the way.
--   ways.on_dump(case)        ways.on_simulation(case)        ways.by_command(case, arguments)
--   ways.assert_agree(ways.gist(diagnosis), ways.on_dump(case))
local assert = require("luassert")
local cli = require("spec.support.cli")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local served = require("spec.support.served")
local simulation = require("spec.support.simulation")

local M = {}

local EVERYWHERE = { all_namespaces = true }

local function target_of(object)
    local metadata = object.metadata
    return { kind = object.kind, namespace = metadata.namespace, name = metadata.name }
end

local function is_about(subject, diagnosis)
    return diagnosis.kind == subject.kind
        and diagnosis.namespace == subject.metadata.namespace
        and diagnosis.name == subject.metadata.name
end

local function find(subject, diagnoses)
    local found = lists.filter(diagnoses, function(diagnosis)
        return is_about(subject, diagnosis)
    end)
    return #found == 1 and found[1] or { status = #found .. " diagnoses" }
end

---What must be the same, such as "InProgress NodeLost at Node//n2 with Suspended".
function M.gist(diagnosis)
    local words, root = { diagnosis.status }, diagnosis.root
    words[#words + 1] = diagnosis.cause
    words[#words + 1] = root and ("at %s/%s/%s"):format(root.kind, root.namespace or "", root.name)
    for _, warning in ipairs(diagnosis.warnings or {}) do
        words[#words + 1] = "with " .. warning.reason
    end
    words[#words + 1] = diagnosis.last_job and "after a Job that is " .. M.gist(diagnosis.last_job)
    return table.concat(words, " ")
end

---Under a report of its owner's kind, an object is no item.
local function has_owner(case)
    return lists.any(case.subject.metadata.ownerReferences, function(owner)
        return lists.any(case.objects, function(object)
            return object.metadata.uid == owner.uid
        end)
    end)
end

local function add_reads(answers, name, source, case)
    local subject = case.subject
    local function item(query, kinds)
        return find(subject, assert(source:report(query, { kinds = kinds })).items)
    end
    local query = subject.metadata.namespace and { namespace = subject.metadata.namespace }
    answers[name .. ": explain"] = assert(source:explain(target_of(subject)))
    answers[name .. ": report of its kind"] = item(query, { subject.kind })
    if not has_owner(case) then
        answers[name .. ": report of all"] = item(case.scope or EVERYWHERE, { subject.kind, "all" })
    end
end

local function add_waits(answers, name, source, case)
    local function ask(targets)
        local result, message, err = source:wait(targets, { timeout = 0, stable_for = 0 })
        assert((result or err).targets[1], message)
        return find(case.subject, (result or err).targets)
    end
    local targets = { target_of(case.subject) }
    answers[name .. ": wait"] = ask(targets)
    for _, other in ipairs(case.others or {}) do
        table.insert(targets, 1, target_of(other))
    end
    answers[name .. ": wait with others"] = case.others and ask(targets)
end

function M.dump_of(case)
    return json.encode({ apiVersion = "v1", kind = "List", items = case.objects })
end

function M.on_dump(case)
    local answers, text = {}, M.dump_of(case)
    for name, stream in pairs({ ["kept dump"] = false, ["streamed dump"] = true }) do
        local dump = assert(ks.snapshot({ text = text, now = case.now, stream = stream }))
        add_reads(answers, name, dump, case)
        add_waits(answers, name, dump, case)
    end
    local fake = assert(ks.fake({ text = text, now = case.now }))
    add_reads(answers, "fake", fake, case)
    add_waits(answers, "fake", fake, case)
    return answers
end

---While a CronJob's last Job is in trouble, on_change gets that Job's diagnosis under its name.
local function as_cron_job(diagnosis)
    local job = diagnosis.kind == "CronJob" and diagnosis.last_job
    if not job or (job.status ~= "Failed" and not job.cause) then return diagnosis end
    assert.same(
        { job.status, job.cause, job.root },
        { diagnosis.status, diagnosis.cause, diagnosis.root }
    )
    return { status = "Current", warnings = diagnosis.warnings, last_job = job }
end

---`case.scope` narrows the cache and the widest report.
function M.on_client(client, case)
    local answers, kinds, alerts = {}, {}, {}
    add_reads(answers, "cluster", client, case)
    add_waits(answers, "cluster", client, case)

    for index, one in ipairs(served.kinds(case.objects)) do
        kinds[index] = one.plural
    end
    local cache = client:cache(case.scope or EVERYWHERE, {
        kinds = kinds,
        on_change = function(diagnosis)
            table.insert(alerts, diagnosis)
        end,
    })
    local _, message, err = cache:run({
        timeout = 60,
        abort = function()
            if has_owner(case) then return cache:version() ~= nil end
            return lists.any(alerts, function(diagnosis)
                return is_about(case.subject, diagnosis)
            end)
        end,
    })
    assert(not err or err.code == "aborted", message)
    add_reads(answers, "cache", cache, case)
    answers["cache: on_change"] = not has_owner(case) and as_cron_job(find(case.subject, alerts))
        or nil
    return answers
end

function M.on_simulation(case)
    return simulation.of(case.objects, case.now):run(function(client)
        return M.on_client(client, case)
    end)
end

---`source` are the flags that say where to read, and `options` those of cli.run.
function M.by_command(case, source, options)
    local subject = case.subject
    local function run(...)
        local common = { "-n", subject.metadata.namespace, "-o", "json" }
        local result = cli.run(lists.joined({ ... }, common, source), options)
        assert(result.stdout ~= "", result.stderr)
        return json.decode(result.stdout)
    end
    local target = subject.kind .. "/" .. subject.metadata.name
    local waited = run("wait", target, "--timeout=0", "--stable-for=0")
    return {
        ["command: explain"] = find(subject, run("explain", target)),
        ["command: wait"] = find(subject, waited.targets),
        ["command: report"] = find(subject, run("report", "--kinds", subject.kind).items),
    }
end

---Names every way that differs.
function M.assert_agree(expected, ...)
    local lines = {}
    for _, answers in ipairs({ ... }) do
        for _, way in ipairs(lists.sorted_keys(answers)) do
            local gist = M.gist(answers[way])
            lines[#lines + 1] = gist ~= expected and ("%s gives %s"):format(way, gist) or nil
        end
    end
    assert(not lines[1], ("expected %s, but\n  %s"):format(expected, table.concat(lines, "\n  ")))
end

return M
