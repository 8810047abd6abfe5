---kubestatus pods --watch
local failure = require("kubestatus.util.failure")
local Schedule = require("kubestatus.schedule")
local Subscription = require("kubestatus.hub.subscription")
local clock = require("kubestatus.util.clock")
local core = require("kubestatus.core")
local json = require("kubestatus.json")
local kinds = require("kubestatus.source.kinds")
local listing = require("kubestatus.cli.pod_listing")
local output = require("kubestatus.cli.output")
local read = require("kubestatus.backend.read")
local tables = require("kubestatus.util.tables")

-- Seconds between checks for what sends no event: a verdict that time changes, and a closed stdout.
local TICK = 0.5

---@class kubestatus.PodWatch
---@field session kubestatus.Session
---@field is_chosen? fun(pod: kubestatus.Summary): any
---@field grid kubestatus.Grid
---@field add_row fun(pod: kubestatus.Summary)
---@field shown table<string, string> by uid, how each chosen pod last stood
---@field rechecks kubestatus.Schedule of uids
---@field empty kubestatus.Graph
local Watch = {}
Watch.__index = Watch

---With -o name a pod is printed only once, since a script may act on every line.
---@param change "ADDED"|"MODIFIED"|"DELETED"
---@param pod kubestatus.Summary
function Watch:print(change, pod)
    local format = self.session.flags.output
    if format == "json" then
        output.write(json.encode(tables.merged(pod, { change = change })), "\n")
    elseif format ~= "name" then
        self.add_row(change == "DELETED" and tables.merged(pod, { display = "Gone" }) or pod)
    elseif change == "ADDED" then
        output.write(listing.name_line(pod))
    end
end

---Prints a pod if its row has changed. One that stops matching the filter is printed once more.
---@param record kubestatus.Record
---@param is_deleted boolean
---@param now integer
---@return true?, string?, kubestatus.Failure?
function Watch:take(record, is_deleted, now)
    local pod, message, err =
        failure.public(core.pod)(record.model, now, false, listing.brief_mode(self.session))
    if not pod then return nil, message, err end
    local before, state = self.shown[record.uid], self:state_of(pod)
    local stays = not is_deleted and (not self.is_chosen or self.is_chosen(pod))
    if before and is_deleted then
        self:print("DELETED", pod)
    elseif (before or stays) and (state ~= before or not stays) then
        self:print(before and "MODIFIED" or "ADDED", pod)
    end
    self.shown[record.uid] = stays and state or nil
    local diagnosis, outlook = self.empty:explain(record.model, now)
    ---@cast outlook kubestatus.Outlook
    self.rechecks:set(record.uid, not is_deleted and diagnosis and outlook.recheck or nil)
    return true
end

---@param pod kubestatus.Summary
---@return string
function Watch:state_of(pod)
    if self.session.flags.output == "json" then return (assert(json.encode(pod))) end
    -- A brief summary has these for filters and counts, and no column shows them.
    return (assert(json.encode(tables.merged(pod, { status = false, phase = false }))))
end

---@param changes kubestatus.Change[]
---@param view kubestatus.View
---@param now integer
---@return true?, string?, kubestatus.Failure?
function Watch:take_batch(changes, view, now)
    self.add_row = listing.row_adder(self.session, self.grid, now)
    for _, change in ipairs(changes) do
        local _, message, err = self:take(change.record, change.type == "DELETED", now)
        if err then return nil, message, err end
    end
    for _, uid in ipairs(self.rechecks:take(now)) do
        self:take(view.records[uid], false, now)
    end
    self.grid:flush()
    return true
end

---@param source kubestatus.Source
---@param call kubestatus.Call
---@return true?, string?, kubestatus.Failure?
function Watch:run(source, call)
    local api = source._backend --[[@as kubestatus.Api]]
    local subscription = Subscription.new(api, call)
    local scope = read.scope(api, kinds.of.Pod, self.session:query())
    local view =
        subscription:follow(tables.merged(scope, { resource = kinds.of.Pod, is_exact = true }))
    local format, was_listed, had_problem = self.session.flags.output, false, false
    local is_table = format == "table" or format == "wide"
    repeat
        local changes, message, err = subscription:next_changes(clock.now() + TICK)
        if changes then
            message, err = select(2, self:take_batch(changes, view, api:time()))
        end
        if err then return nil, message, err end
        if is_table and view.is_listed and not was_listed and not next(self.shown) then
            output.complain(listing.none_among(self.session, source, #changes) .. "; watching")
        end
        -- Without this, a broken watch would look like pods that do not change.
        local problem = subscription:problem_of(view)
        if problem and not had_problem then output.complain(problem .. "; trying again") end
        was_listed, had_problem = view.is_listed == true, problem ~= nil
    until not output.is_open()
    return true
end

---Goes on until stdout cannot be written, or the cluster refuses.
---@param session kubestatus.Session
---@param source kubestatus.Source a client
---@return true?, string?, kubestatus.Failure?
return function(session, source)
    local watch = setmetatable({
        session = session,
        is_chosen = listing.filter(session),
        grid = listing.grid(session),
        shown = {},
        rechecks = Schedule.new(),
        empty = core.graph(),
    }, Watch)
    return source._backend:run(function(call)
        return watch:run(source, call)
    end)
end
