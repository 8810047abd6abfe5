---Objects, counts and diagnoses in a few words, for messages and displays.
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local tables = require("kubestatus.util.tables")

local M = {}

-- A hint may hold a command, which is of no use unless it is whole.
M.LONGEST_HINT = 1000

local FATES = { RolledBack = ", rolled back", Uninstalled = ", uninstalled" }
local NOT_FOUND = { status = "NotFound", reason = "NotFound", message = "Not found", final = false }

M.label, M.excerpt, M.without_middle = core.label, core.excerpt, core.without_middle

---The diagnosis of an object that does not exist.
---@param subject {kind: string?, namespace: string?, name: string?, uid: string?}
---@param fields? table in place of the usual ones
---@return kubestatus.Diagnosis
function M.absent(subject, fields)
    local absent = { kind = subject.kind, namespace = subject.namespace, name = subject.name }
    return tables.merged(absent, NOT_FOUND, { conditions = json.array() }, fields)
end

---What `on_change` gets for an object that it is to hear no more of.
---@param record kubestatus.Record
---@param message string
---@return kubestatus.Diagnosis
function M.left(record, message)
    local fields = { reason = "Deleted", message = message, final = true, left = true }
    return tables.merged(M.absent(record, fields), { uid = record.uid })
end

---@param name string
---@param is_of_dump? boolean
---@return kubestatus.Warning
function M.no_namespace(name, is_of_dump)
    local message = is_of_dump and "The dump holds nothing of the namespace %s"
        or "The namespace %s does not exist"
    return { reason = "NoNamespace", message = message:format(name) }
end

local TIME_SOURCES = {
    record = "which the dump records",
    file = "when the dump was modified",
    clock = "the present",
    capture = "when it was captured",
}

---@param time? number
---@return string? text nil unless it can be a date
function M.time(time)
    if not (time and time > 0 and time < 2 ^ 37) then return nil end
    return os.date("!%Y-%m-%dT%H:%M:%SZ", time) --[[@as string]]
end

---@param time? kubestatus.Time
---@return string? note nil unless it is a dump's that was not given
function M.dump_time(time)
    local from = time and M.time(time.now) and TIME_SOURCES[time.from]
    if not (time and from) then return nil end
    local seen = time.seen_until ~= time.now and M.time(time.seen_until)
    local limit = seen and "; nothing counts as recovered after " .. seen or ""
    return ("Judged at %s, %s%s"):format(M.time(time.now), from, limit)
end

---@param command? {name: string, exit_code: integer?} one that ran beside a wait
---@return string? note nil unless it failed
function M.failed_command(command)
    if not command or (command.exit_code or 0) == 0 then return nil end
    return ("Command %s exited with code %d"):format(command.name, command.exit_code)
end

---@param value table a report or a wait's result
---@return string? note the kubeconfig's names for its cluster, or else the address
function M.origin(value)
    local name, context = value.cluster or value.server, value.context
    return name and "Cluster " .. name .. (context and ", context " .. context or "")
end

---@param count number
---@param noun string
---@return string such as "1 pod" or "12 pods"
function M.counted(count, noun)
    return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@generic T
---@param items T[]
---@param most integer how many to name
---@param name_of? fun(item: T): string unless they are names
---@return string such as "a, b and 3 more"
function M.some_of(items, most, name_of)
    local first = { tables.unpack(items, 1, math.min(#items, most)) }
    local named = table.concat(name_of and tables.map(first, name_of) or first, ", ")
    return #items > most and ("%s and %d more"):format(named, #items - most) or named
end

---@param diagnosis kubestatus.Diagnosis
---@param facts string[]
---@return string such as " (exit code 1; revision 7; 2 pods of revision 6 still serve)"
local function aside(diagnosis, facts)
    local parts = { facts[1] and table.concat(facts, ", ") }
    local serving, previous = diagnosis.serving, diagnosis.previous_revision
    -- The words that are shown beside this often name a release's revision already.
    local said = diagnosis[diagnosis.cause and "detail" or "message"] or ""
    local is_release = diagnosis.kind == "Release"
    local fate = is_release and said ~= diagnosis.message and FATES[diagnosis.reason]
    local is_unsaid = fate or is_release and not said:find("^Revision %d")
    if diagnosis.revision and (serving or previous or is_unsaid) then
        -- Beside Helm's, a workload's own count needs its name.
        local whose = diagnosis.in_release and diagnosis.kind .. " " or ""
        parts[#parts + 1] = ("%srevision %d%s"):format(whose, diagnosis.revision, fate or "")
    end
    if serving == 0 then
        parts[#parts + 1] = "no older pod serves"
    elseif serving then
        if diagnosis.serving_mixed then previous = nil end
        local pods = previous and ("%s of revision %d"):format(M.counted(serving, "pod"), previous)
            or M.counted(serving, "older pod")
        parts[#parts + 1] = pods .. (serving == 1 and " still serves" or " still serve")
    end
    return parts[1] and " (" .. table.concat(parts, "; ") .. ")" or ""
end

---Such as "OOM in container main of pod migrate-x7k2p (exit code 137)".
---@param diagnosis kubestatus.Diagnosis one that has a cause
---@return string
local function cause(diagnosis)
    local places, facts = {}, {}
    if diagnosis.container then places[1] = "container " .. diagnosis.container end
    if diagnosis.pod and diagnosis.kind ~= "Pod" then
        places[#places + 1] = "pod " .. diagnosis.pod
    end
    if diagnosis.exit_code then facts[1] = ("exit code %d"):format(diagnosis.exit_code) end
    if (diagnosis.restarts or 0) > 0 then
        facts[#facts + 1] = M.counted(diagnosis.restarts, "restart")
    end
    if diagnosis.outdated then facts[#facts + 1] = "older revision" end
    if diagnosis.root then facts[#facts + 1] = "root: " .. M.label(diagnosis.root) end
    local place = places[1] and " in " .. table.concat(places, " of ") or ""
    return core.printable(diagnosis.cause .. place .. aside(diagnosis, facts))
end

---A `waiting_on` with how long that has been by now.
---@param what string which may say so already
---@param since number
---@param now number
---@return string
function M.lasting(what, since, now)
    return core.timeless(what) .. ", for " .. core.age(math.max(0, now - since))
end

---Such as "node/n1" or "secret/database in shop".
---@param root kubestatus.Root
---@return string
function M.root(root)
    return core.printable(M.label(root) .. (root.namespace and " in " .. root.namespace or ""))
end

---Its cause; without one, how far it has come and what it waits on.
---@param diagnosis kubestatus.Diagnosis
---@return string
function M.headline(diagnosis)
    if diagnosis.cause then return cause(diagnosis) end
    local said = (diagnosis.message or "") ~= "" and diagnosis.message
        or diagnosis.reason
        or diagnosis.status
    local unmet = diagnosis.unmet ~= diagnosis.message and diagnosis.unmet
    local text = (unmet and M.excerpt(unmet) .. "; " or "") .. M.excerpt(said)
    text = text .. aside(diagnosis, {})
    local awaited = diagnosis.waiting_on
    if not awaited then return text end
    -- With nothing deeper to name, it only repeats the message.
    if awaited:find("(" .. said .. ")", 1, true) and not diagnosis.evidence then
        return text .. awaited:sub(#core.timeless(awaited) + 1)
    end
    return text .. "; waiting on " .. M.excerpt(awaited)
end

---The headline, with the cluster's own words for a cause.
---@param diagnosis kubestatus.Diagnosis
---@return string
function M.state(diagnosis)
    local detail = diagnosis.cause and diagnosis.detail
    return M.headline(diagnosis) .. (detail and ": " .. M.excerpt(detail) or "")
end

---The same without how long and what still serves, which change all the time.
---@param diagnosis kubestatus.Diagnosis
---@return string
function M.progress(diagnosis)
    local state = M.state(tables.merged(diagnosis, { revision = false, serving = false }))
    return diagnosis.waiting_on and core.timeless(state) or state
end

return M
