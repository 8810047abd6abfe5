---kubestatus pods
local Grid = require("kubestatus.cli.grid")
local Source = require("kubestatus.source")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local files = require("kubestatus.util.files")
local json = require("kubestatus.util.json")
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
        "kubestatus pods -o custom-columns='NAME:.metadata.name,IMAGES:.spec.containers[*].image'",
    },
    formats = { "table", "wide", "name", "json", "custom-columns=", "custom-columns-file=" },
    flags = {
        { "--failed", "Only pods whose status is Failed." },
        { "--troubled", "Only pods that have a cause, failed or not." },
        { "--count", "Count them by status, phase and cause." },
        { "--no-headers", "Leave out the line of headings." },
        { "-w --watch", "After the list, print each pod again when it changes." },
    },
}

local PROGRESS_EVERY = 5000
-- Seconds between checks for a closed stdout, which sends no event.
local TICK = 0.5

---What the flags choose and show, for a list and for a watch alike.
---@class kubestatus.PodListing: kubestatus.Sink
---@field format string without its columns
---@field place string for messages
---@field grid kubestatus.Grid which JSON leaves empty

---@param session kubestatus.Session
---@param source kubestatus.AnySource
---@return kubestatus.PodListing
local function new_listing(session, source)
    local flags, headings = session.flags, nil
    local format, columns = flags.output:match("^([^=]*)=?(.*)$")
    local spans_namespaces = flags.all_namespaces or (flags.from and not flags.namespace)
    local listing = { yields = "summaries", failed = flags.failed, troubled = flags.troubled }
    local namespace = not spans_namespaces and source.namespace
    listing.format, listing.place = format, namespace and " in namespace " .. namespace or ""
    if format == "custom-columns-file" then
        local text, problem = files.read(columns)
        columns = text or failure.raise("input", "cannot read the columns: " .. problem)
    end
    if format ~= "json" then
        listing.layout, headings, listing.text = core.layout(format, columns, spans_namespaces)
    end
    listing.grid = core.grid(headings, flags.no_headers)
    return listing
end

---What to say when no pod is shown. Names and JSON are for scripts, which need nothing said.
---@param listing kubestatus.PodListing
---@param seen integer how many there were before --failed and --troubled
---@param ending string
local function tell_of_none(listing, seen, ending)
    if listing.format == "name" or listing.format == "json" then return end
    local wanted = listing.failed and (listing.troubled and "failed and troubled" or "failed")
    local none = ("no %s pods among the %d found"):format(wanted or "troubled", seen)
    output.complain((seen == 0 and "no pods were found" or none) .. listing.place .. ending)
end

---Nothing is printed until the list is whole, so a failure leaves no partial result.
---@param session kubestatus.Session
---@param source kubestatus.AnySource
---@param listing kubestatus.PodListing
local function print_list(session, source, listing)
    local shows_progress, texts = output.terminal(output.STDERR), {}
    function listing.restart()
        listing.count, texts = 0, {}
        listing.grid:clear()
    end
    Source.visitor(listing, function(pod)
        if shows_progress and listing.count % PROGRESS_EVERY == 0 then
            output.show_progress({ listing.count .. " pods" })
        end
        if pod and listing.layout then return listing.grid:add(pod) end
        texts[#texts + 1] = pod and json.encode(pod, "  ") or nil
    end)
    source:read("pods", session:query(), listing)
    if listing.format == "json" then
        for index, text in ipairs(texts) do
            output.write(index == 1 and "[\n  " or ",\n  ", text)
        end
        return output.write(#texts == 0 and "[]\n" or "\n]\n")
    end
    if not Grid.flush(listing.grid) then return tell_of_none(listing, listing.count, "") end
    if listing.format ~= "name" and not listing.text then session:tell_time(output.complain) end
end

---@param session kubestatus.Session
---@param source kubestatus.AnySource
local function print_count(session, source)
    local counter, grid =
        Source.counter(), core.grid({ "BY", "VALUE", "PODS" }, session.flags.no_headers)
    counter.failed, counter.troubled = session.flags.failed, session.flags.troubled
    local tally = source:read("pods", session:query(), counter).tally ---@cast tally table
    if session.flags.output == "json" then return output.json(tally) end
    grid:add({ "total", nil, tostring(tally.total) })
    for _, group in ipairs({ "status", "phase", "cause" }) do
        for _, value in ipairs(tables.sorted_keys(tally["by_" .. group])) do
            grid:add({ group, value, tostring(tally["by_" .. group][value]) })
        end
    end
    Grid.flush(grid)
    session:tell_time(output.complain)
end

---Goes on until stdout cannot be written, or the cluster refuses.
---@param session kubestatus.Session
---@param api kubestatus.Api
---@param listing kubestatus.PodListing
local function watch(session, api, listing)
    local shown, seen, is_listed, had_problem = {}, 0, false, false
    local pods =
        { kind = "Pod", scope = session:query(), purpose = "verdicts", needs_text = listing.text }

    -- A pod is printed when its row changes, and once more when it stops matching the filter.
    -- With -o name it is printed only once, since a script may act on every line.
    function pods.visit(change)
        if change.scope and not (is_listed or next(shown)) then
            tell_of_none(listing, seen, "; watching")
        end
        is_listed, seen = is_listed or change.scope ~= nil, seen + 1
        if change.scope then return end
        local is_gone, before = change.is_deleted, shown[change.id]
        local is_chosen, pod, state = core.listed_pod(change.record, api:now(), listing, is_gone)
        shown[change.id] = is_chosen and not is_gone and (state or json.encode(pod)) or nil
        if shown[change.id] == before or before and listing.format == "name" then return end
        if listing.layout then return listing.grid:add(pod) end
        pod.change = is_gone and "DELETED" or before and "MODIFIED" or "ADDED"
        output.line(json.encode(pod))
    end
    function pods.next_due(problem)
        Grid.flush(listing.grid)
        -- Without this, a broken watch would look like pods that do not change.
        if problem and not had_problem then output.complain(problem .. "; trying again") end
        had_problem = problem ~= nil
        return output.is_open() and clock.now() + TICK or nil
    end
    api:call(require("kubestatus.client.watch").follow, pods)
end

---@param given table<string, any>
---@return string?
local function conflict_in(given)
    if given.watch and given.from then return "--watch needs a cluster; a dump does not change" end
    if given.watch and given.count then return "--watch lists pods, and cannot go with --count" end
    if given.count and given.output == "name" then return "--count has no names for -o name" end
    if given.count and given.output:find("=") then
        return "--count has no pods for custom columns"
    end
end

function M.run(session)
    local conflict = conflict_in(session.flags)
    if conflict then failure.raise("input", conflict) end
    local source, show = session:source(), session.flags.watch and watch or print_list
    if session.flags.count then return print_count(session, source) end
    show(session, source --[[@as kubestatus.Api]], new_listing(session, source))
end

return M
