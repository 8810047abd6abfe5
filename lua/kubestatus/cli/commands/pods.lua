---kubestatus pods
local Grid = require("kubestatus.cli.grid")
local Source = require("kubestatus.source")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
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
-- Seconds between checks for a closed stdout, which sends no event.
local TICK = 0.5
-- A brief summary has these for filters and counts, and no column shows them.
local UNSHOWN = { status = false, phase = false }

---What the flags choose and show, for a list and for a watch alike.
---@class kubestatus.PodListing
---@field session kubestatus.Session
---@field flags table<string, any>
---@field source kubestatus.AnySource
---@field brief kubestatus.BriefMode how much of a summary the output needs
---@field is_filtered? boolean
---@field spans_namespaces any
---@field grid kubestatus.Grid
---@field now? integer that ages run to
local Listing = {}
Listing.__index = Listing

---@param session kubestatus.Session
---@return kubestatus.PodListing
function Listing.new(session)
    local flags = session.flags
    local self = { session = session, flags = flags, source = session:source() }
    local format = not flags.count and flags.output
    self.brief = format == "wide" and "wide" or format ~= "json"
    self.is_filtered = flags.failed or flags.troubled
    self.spans_namespaces = flags.all_namespaces or (flags.from and not flags.namespace)
    local headings = self.spans_namespaces and { "NAMESPACE" } or {}
    tables.extend(headings, { "NAME", "READY", "STATUS", "RESTARTS", "AGE" })
    if format == "wide" then
        tables.extend(headings, { "IP", "NODE", "NOMINATED NODE", "READINESS GATES" })
    end
    -- CAUSE comes last, so that the other columns are where scripts for kubectl expect them.
    self.grid = Grid.new(tables.extend(headings, { "CAUSE" }))
    return setmetatable(self, Listing)
end

---@param pod kubestatus.Summary
---@return any is_chosen
function Listing:chooses(pod)
    local flags = self.flags
    return (not flags.failed or pod.status == "Failed") and (not flags.troubled or pod.cause)
end

---@param pod kubestatus.Summary
function Listing:add_row(pod)
    if not self.now then self.now = self.session:now() end
    self.grid:add(core.pod_row(pod, self.now, self.spans_namespaces, self.brief == "wide"))
end

---@param pod kubestatus.Summary
---@return string
local function name_line(pod)
    return "pod/" .. core.printable(pod.name or "") .. "\n"
end

---What to say when no pod is shown.
---@param seen integer how many there were before --failed and --troubled
---@return string
function Listing:none_among(seen)
    local namespace = not self.spans_namespaces and self.source.namespace
    local place = namespace and " in namespace " .. namespace or ""
    if seen == 0 then return "no pods were found" .. place end
    local wanted = { self.flags.failed and "failed" or nil }
    wanted[#wanted + 1] = self.flags.troubled and "troubled" or nil
    return ("no %s pods among the %d found%s"):format(table.concat(wanted, " and "), seen, place)
end

---Nothing is printed until the list is whole, so a failure leaves no partial result.
---@param keep fun(self: kubestatus.PodListing, pod: kubestatus.Summary)
---@param forget fun() undoes all that was kept, when the list starts again
---@return integer seen
function Listing:each_chosen(keep, forget)
    local shows_progress, is_filtered = output.terminal(output.STDERR), self.is_filtered
    local sink = { yields = "summaries", brief = self.brief }
    function sink.restart()
        sink.count = 0
        forget()
    end
    Source.visitor(sink, function(pod)
        if shows_progress and sink.count % PROGRESS_EVERY == 0 then
            output.show_progress({ sink.count .. " pods" })
        end
        if not is_filtered or self:chooses(pod) then keep(self, pod) end
    end)
    return self.source:read("pods", self.session:query(), sink).count
end

---@return table tally
function Listing:tally()
    local counter = Source.counter()
    if not self.is_filtered then
        return self.source:read("pods", self.session:query(), counter).tally
    end
    self:each_chosen(function(_, pod)
        counter.tally.total = counter.tally.total + 1
        for _, group in ipairs(GROUPS) do
            local counts, value = counter.tally["by_" .. group], pod[group]
            if value then counts[value] = (counts[value] or 0) + 1 end
        end
    end, counter.restart)
    return counter.tally
end

function Listing:print_count()
    local tally = self:tally()
    if self.flags.output == "json" then return output.json(tally) end
    local grid = Grid.new({ "BY", "VALUE", "PODS" })
    grid:add_cells({ "total", nil, tostring(tally.total) })
    for _, group in ipairs(GROUPS) do
        for _, value in ipairs(tables.sorted_keys(tally["by_" .. group])) do
            grid:add_cells({ group, value, tostring(tally["by_" .. group][value]) })
        end
    end
    grid:print()
    self.session:tell_time(output.complain)
end

function Listing:print_json_or_names()
    local is_json, texts = self.flags.output == "json", {}
    self:each_chosen(function(_, pod)
        texts[#texts + 1] = is_json and json.encode(pod, "  ") or name_line(pod)
    end, function()
        texts = {}
    end)
    if not is_json then return output.write(table.concat(texts)) end
    for index, text in ipairs(texts) do
        output.write(index == 1 and "[\n  " or ",\n  ", text)
    end
    output.write(#texts == 0 and "[]\n" or "\n]\n")
end

---With -o name a pod is printed only once, since a script may act on every line.
---@param change "ADDED"|"MODIFIED"|"DELETED"
---@param pod kubestatus.Summary
function Listing:print_change(change, pod)
    self.now = nil
    if self.flags.output == "json" then
        output.line(json.encode(tables.merged(pod, { change = change })))
    elseif self.flags.output ~= "name" then
        self:add_row(change == "DELETED" and tables.merged(pod, { display = "Gone" }) or pod)
    elseif change == "ADDED" then
        output.write(name_line(pod))
    end
end

---Goes on until stdout cannot be written, or the cluster refuses.
function Listing:watch()
    local api, format = self.source, self.flags.output ---@cast api kubestatus.Api
    local shown, seen, had_problem = {}, 0, false
    local may_say_none = format == "table" or format == "wide"
    local pods = { kind = "Pod", scope = self.session:query(), purpose = "verdicts" }

    -- A pod is printed when its row changes, and once more when it stops matching the filter.
    function pods.visit(change)
        if change.scope and may_say_none and not next(shown) then
            output.complain(self:none_among(seen) .. "; watching")
        end
        may_say_none, seen = may_say_none and not change.scope, seen + 1
        if change.scope then return end
        local pod, before = core.pod(change.record, api:now(), false, self.brief), shown[change.id]
        local row = json.encode(format == "json" and pod or tables.merged(pod, UNSHOWN))
        local stays = not change.is_deleted and self:chooses(pod)
        if before and change.is_deleted then
            self:print_change("DELETED", pod)
        elseif (before or stays) and (row ~= before or not stays) then
            self:print_change(before and "MODIFIED" or "ADDED", pod)
        end
        shown[change.id] = stays and row or nil
    end
    function pods.next_due(problem)
        self.grid:flush()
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
end

function M.run(session)
    local given, conflict = session.flags, conflict_in(session.flags)
    if conflict then failure.raise("input", conflict) end
    local listing, format = Listing.new(session), given.output
    if given.watch then return listing:watch() end
    if given.count then return listing:print_count() end
    if format == "json" or format == "name" then return listing:print_json_or_names() end
    local seen = listing:each_chosen(listing.add_row, function()
        listing.grid:clear()
    end)
    if listing.grid:is_empty() then return output.complain(listing:none_among(seen)) end
    listing.grid:print()
    session:tell_time(output.complain)
end

return M
