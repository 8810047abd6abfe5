---kubestatus pods
local Grid = require("kubestatus.cli.grid")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.util.json")
local listing = require("kubestatus.cli.pod_listing")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")

---@type kubestatus.Command
local M = {
    description = "List pods with kubectl's columns, plus the cause of any trouble.",
    examples = {
        "kubestatus pods -n prod",
        "kubestatus pods -A --troubled",
        "kubestatus pods -l app=web -o wide --watch",
        "kubestatus pods --from dump.json --count",
    },
    formats = { "table", "wide", "name", "json" },
    flags = {
        { "--failed", "Only pods whose status is Failed." },
        { "--troubled", "Only pods that have a cause, failed or not." },
        { "--count", "Count them by status, phase and cause." },
        { "-w --watch", "After the list, print each pod again when it changes." },
    },
}

local PROGRESS_EVERY = 5000
local GROUPS = { "status", "phase", "cause" }

---Nothing is printed until the list is whole, so a failure leaves no partial result.
---@param session kubestatus.Session
---@param source kubestatus.Source
---@param keep fun(pod: kubestatus.Summary)
---@return integer seen
local function each_chosen(session, source, keep)
    local is_chosen = listing.filter(session)
    local shows_progress, seen = output.terminal(output.STDERR), 0
    local function visit(pod)
        seen = seen + 1
        if shows_progress and seen % PROGRESS_EVERY == 0 then
            output.show_progress({ seen .. " pods" })
        end
        if not is_chosen or is_chosen(pod) then keep(pod) end
    end
    local brief = listing.brief_mode(session)
    return failure.unwrap(source:_each_pod(session:query(), visit, brief))
end

---@param session kubestatus.Session
---@param source kubestatus.Source
---@return kubestatus.Tally
local function tally_of(session, source)
    if not listing.filter(session) then return failure.unwrap(source:tally(session:query())) end
    local tally = require("kubestatus.source").counter().tally --[[@as table]]
    each_chosen(session, source, function(pod)
        tally.total = tally.total + 1
        for _, group in ipairs(GROUPS) do
            local counts, value = tally["by_" .. group], pod[group]
            if value then counts[value] = (counts[value] or 0) + 1 end
        end
    end)
    return tally
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_count(session, source)
    local tally = tally_of(session, source)
    if session.flags.output == "json" then return output.json(tally) end
    local counts = { { "total", nil, tally.total } }
    for _, group in ipairs(GROUPS) do
        for _, value in ipairs(tables.sorted_keys(tally["by_" .. group])) do
            counts[#counts + 1] = { group, value, tally["by_" .. group][value] }
        end
    end
    Grid.print_rows(counts, { "BY", "VALUE", "PODS" }, function(count)
        return { count[1], count[2], tostring(count[3]) }
    end)
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_json_or_names(session, source)
    local is_json, texts = session.flags.output == "json", {}
    each_chosen(session, source, function(pod)
        texts[#texts + 1] = is_json and json.encode(pod, "  ") or listing.name_line(pod)
    end)
    if not is_json then return output.write(table.concat(texts)) end
    for index, text in ipairs(texts) do
        output.write(index == 1 and "[\n  " or ",\n  ", text)
    end
    output.write(#texts == 0 and "[]\n" or "\n]\n")
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_table(session, source)
    local grid = listing.grid(session)
    local seen = each_chosen(session, source, listing.row_adder(session, grid))
    if not grid:is_empty() then return grid:print() end
    output.complain(listing.none_among(session, source, seen))
end

---@param given table<string, any>
---@return string?
local function conflict_in(given)
    if given.watch and given.from then return "--watch needs a cluster; a dump does not change" end
    if given.watch and given.count then return "--watch lists pods, and cannot go with --count" end
    if given.count and given.output == "name" then return "--count has no names for -o name" end
end

function M.run(session)
    local conflict = conflict_in(session.flags)
    if conflict then failure.raise("input", conflict) end
    local source, format = session:source(), session.flags.output
    if session.flags.watch then
        failure.unwrap(require("kubestatus.cli.pod_watch")(session, source))
    elseif session.flags.count then
        print_count(session, source)
    elseif format == "json" or format == "name" then
        print_json_or_names(session, source)
    else
        print_table(session, source)
    end
end

return M
