---kubestatus pods --watch
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local json = require("kubestatus.util.json")
local kinds = require("kubestatus.source.kinds")
local listing = require("kubestatus.cli.pod_listing")
local output = require("kubestatus.cli.output")
local tables = require("kubestatus.util.tables")
local watch = require("kubestatus.client.watch")

-- Seconds between checks for a closed stdout, which sends no event.
local TICK = 0.5
-- A brief summary has these for filters and counts, and no column shows them.
local UNSHOWN = { status = false, phase = false }

---With -o name a pod is printed only once, since a script may act on every line.
---@param session kubestatus.Session
---@param grid kubestatus.Grid
---@param change "ADDED"|"MODIFIED"|"DELETED"
---@param pod kubestatus.Summary
local function print_pod(session, grid, change, pod)
    local format = session.flags.output
    if format == "json" then
        output.line(json.encode(tables.merged(pod, { change = change })))
    elseif format ~= "name" then
        listing.row_adder(session, grid)(
            change == "DELETED" and tables.merged(pod, { display = "Gone" }) or pod
        )
    elseif change == "ADDED" then
        output.write(listing.name_line(pod))
    end
end

---Goes on until stdout cannot be written, or the cluster refuses.
---@param session kubestatus.Session
---@param client kubestatus.Source
return function(session, client)
    local api = client._source --[[@as kubestatus.Api]]
    local format = session.flags.output
    local is_chosen, grid = listing.filter(session), listing.grid(session)
    local shown, seen, was_listed, had_problem = {}, 0, false, false
    local pods = { resource = kinds.of.Pod, scope = session:query(), purpose = "verdicts" }

    -- A pod is printed when its row changes, and once more when it stops matching the filter.
    function pods.visit(change)
        if
            change.scope
            and not (was_listed or next(shown))
            and (format == "table" or format == "wide")
        then
            output.complain(listing.none_among(session, client, seen) .. "; watching")
        end
        was_listed, seen = was_listed or change.scope, seen + 1
        if not change.record then return end
        local pod = core.pod(change.record, api:now(), false, listing.brief_mode(session))
        local before, row =
            shown[change.id], json.encode(format == "json" and pod or tables.merged(pod, UNSHOWN))
        local stays = not change.is_deleted and (not is_chosen or is_chosen(pod))
        if before and change.is_deleted then
            print_pod(session, grid, "DELETED", pod)
        elseif (before or stays) and (row ~= before or not stays) then
            print_pod(session, grid, before and "MODIFIED" or "ADDED", pod)
        end
        shown[change.id] = stays and row or nil
    end
    function pods.next_due(subscription)
        grid:flush()
        -- Without this, a broken watch would look like pods that do not change.
        local problem = subscription:any_problem()
        if problem and not had_problem then output.complain(problem .. "; trying again") end
        had_problem = problem ~= nil
        return output.is_open() and clock.now() + TICK or nil
    end
    api:run(function(call)
        watch.follow(api, call, pods)
    end)
end
