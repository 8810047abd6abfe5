---kubestatus pods
local Grid = require("kubestatus.cli.grid")
local duration = require("kubestatus.duration")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.tables")

---@type kubestatus.Command
local M = {
    description = "List pods with kubectl's columns, plus the cause of any trouble.",
    examples = {
        "kubestatus pods -n prod",
        "kubestatus pods -A --troubled",
        "kubestatus pods --from dump.json --count",
    },
}

function M.configure(command)
    command:flag("--failed", "Only pods whose status is Failed.")
    command:flag("--troubled", "Only pods that have a cause, failed or not.")
    command:flag("--count", "Count them by status, phase and cause.")
end

local PROGRESS_EVERY = 5000

---Nothing is printed until the list is whole, so a failure leaves no partial result. Summaries are
---brief unless they are to be printed as JSON.
---@param session kubestatus.Session
---@param source kubestatus.Source
---@param keep fun(pod: kubestatus.Summary)
---@return integer?, string?, kubestatus.Failure?
local function each_chosen(session, source, keep)
    local failed, troubled = session.flags.failed, session.flags.troubled
    local shows_progress, seen = output.terminal(output.STDERR), 0
    return source:_each_pod(session:query(), function(pod)
        seen = seen + 1
        if shows_progress and seen % PROGRESS_EVERY == 0 then
            output.show_progress({ seen .. " pods" })
        end
        if (not failed or pod.status == "Failed") and (not troubled or pod.cause) then keep(pod) end
    end, session.flags.count or session.flags.output ~= "json")
end

local GROUPS = { "status", "phase", "cause" }

---@param session kubestatus.Session
---@param source kubestatus.Source
---@return kubestatus.Tally?, string?, kubestatus.Failure?
local function tally_of(session, source)
    if not (session.flags.failed or session.flags.troubled) then
        return source:tally(session:query())
    end
    local tally = require("kubestatus.backend.read").counter().tally --[[@as table]]
    local _, message, why = each_chosen(session, source, function(pod)
        tally.total = tally.total + 1
        for _, group in ipairs(GROUPS) do
            local counts, value = tally["by_" .. group], pod[group]
            if value then counts[value] = (counts[value] or 0) + 1 end
        end
    end)
    return not why and tally or nil, message, why
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_count(session, source)
    local tally, message, why = tally_of(session, source)
    if not tally then return nil, message, why end
    if session.flags.output == "json" then return output.json(tally) end
    local grid = Grid.new({ "BY", "VALUE", "PODS" })
    grid:add({ "total", nil, tostring(tally.total) })
    for _, group in ipairs(GROUPS) do
        local counts = tally["by_" .. group]
        for _, value in ipairs(tables.sorted_keys(counts)) do
            grid:add({ group, value, tostring(counts[value]) })
        end
    end
    return grid:print()
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_json(session, source)
    local encode, texts = require("kubestatus.json").encode, {}
    local _, message, why = each_chosen(session, source, function(pod)
        texts[#texts + 1] = encode(pod, "  ")
    end)
    if why then return nil, message, why end
    for index, text in ipairs(texts) do
        output.write(index == 1 and "[\n  " or ",\n  ", text)
    end
    return output.write(#texts == 0 and "[]\n" or "\n]\n")
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_table(session, source)
    local headings, first = { "NAME", "READY", "STATUS", "RESTARTS", "AGE", "CAUSE" }, 1
    if session:spans_namespaces() then
        table.insert(headings, 1, "NAMESPACE")
        first = 2
    end
    local grid, row, now = Grid.new(headings), {}, session.flags.now
    local numerals = tables.lazy(tostring)
    local _, message, why = each_chosen(session, source, function(pod)
        now = now or os.time()
        local since_restart = pod.last_restart
            and " (" .. duration.age(now - pod.last_restart) .. " ago)"
        row[1] = pod.namespace
        row[first] = pod.name
        row[first + 1] = numerals[pod.ready_count] .. "/" .. numerals[pod.container_count]
        row[first + 2] = pod.display
        row[first + 3] = numerals[pod.restarts] .. (since_restart or "")
        row[first + 4] = pod.created and duration.age(now - pod.created) or "<unknown>"
        row[first + 5] = pod.cause
        grid:add(row)
    end)
    if why then return nil, message, why end
    if not grid:is_empty() then return grid:print() end
    local namespace = source._backend.namespace
    return output.complain(
        "no pods were found" .. (first == 1 and namespace and " in namespace " .. namespace or "")
    )
end

function M.run(session)
    local source, message, why = session:source(true)
    if not source then return nil, message, why end
    if session.flags.count then return print_count(session, source) end
    return (session.flags.output == "json" and print_json or print_table)(session, source)
end

return M
