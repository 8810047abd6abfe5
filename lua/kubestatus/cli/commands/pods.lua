---kubestatus pods
local Grid = require("kubestatus.cli.grid")
local json = require("kubestatus.json")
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
}

function M.configure(command)
    command:flag("--failed", "Only pods whose status is Failed.")
    command:flag("--troubled", "Only pods that have a cause, failed or not.")
    command:flag("--count", "Count them by status, phase and cause.")
    command:flag("-w --watch", "After the list, print each pod again when it changes.")
end

local PROGRESS_EVERY = 5000

---Nothing is printed until the list is whole, so a failure leaves no partial result.
---@param session kubestatus.Session
---@param source kubestatus.Source
---@param keep fun(pod: kubestatus.Summary)
---@return integer?, string?, kubestatus.Failure?
local function each_chosen(session, source, keep)
    local is_chosen = listing.filter(session)
    local shows_progress, seen = output.terminal(output.STDERR), 0
    return source:_each_pod(session:query(), function(pod)
        seen = seen + 1
        if shows_progress and seen % PROGRESS_EVERY == 0 then
            output.show_progress({ seen .. " pods" })
        end
        if not is_chosen or is_chosen(pod) then keep(pod) end
    end, listing.brevity(session))
end

local GROUPS = { "status", "phase", "cause" }

---@param session kubestatus.Session
---@param source kubestatus.Source
---@return kubestatus.Tally?, string?, kubestatus.Failure?
local function tally_of(session, source)
    if not listing.filter(session) then return source:tally(session:query()) end
    local tally = require("kubestatus.backend.read").counter().tally --[[@as table]]
    local _, message, err = each_chosen(session, source, function(pod)
        tally.total = tally.total + 1
        for _, group in ipairs(GROUPS) do
            local counts, value = tally["by_" .. group], pod[group]
            if value then counts[value] = (counts[value] or 0) + 1 end
        end
    end)
    return not err and tally or nil, message, err
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_count(session, source)
    local tally, message, err = tally_of(session, source)
    if not tally then return nil, message, err end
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
local function print_json_or_names(session, source)
    local is_json, texts = session.flags.output == "json", {}
    local _, message, err = each_chosen(session, source, function(pod)
        texts[#texts + 1] = is_json and json.encode(pod, "  ") or listing.name_line(pod)
    end)
    if err then return nil, message, err end
    if not is_json then return output.write(table.concat(texts)) end
    for index, text in ipairs(texts) do
        output.write(index == 1 and "[\n  " or ",\n  ", text)
    end
    return output.write(#texts == 0 and "[]\n" or "\n]\n")
end

---@param session kubestatus.Session
---@param source kubestatus.Source
local function print_table(session, source)
    local grid = listing.grid(session)
    local seen, message, err = each_chosen(session, source, listing.row_adder(session, grid))
    if not seen then return nil, message, err end
    if not grid:is_empty() then return grid:print() end
    return output.complain(listing.none_among(session, source, seen))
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
    if conflict then return session.misuse(conflict) end
    local source, message, err = session:source(true)
    if not source then return nil, message, err end
    if session.flags.watch then return require("kubestatus.cli.pod_watch")(session, source) end
    if session.flags.count then return print_count(session, source) end
    local is_table = session.flags.output == "table" or session.flags.output == "wide"
    return (is_table and print_table or print_json_or_names)(session, source)
end

return M
