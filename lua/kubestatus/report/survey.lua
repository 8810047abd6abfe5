---Takes in objects, then pods, then events, and keeps only what a diagnosis will need.
local Family = require("kubestatus.family")
local core = require("kubestatus.core")
local describe = require("kubestatus.describe")
local explain = require("kubestatus.backend.explain")
local failure = require("kubestatus.failure")
local json = require("kubestatus.json")
local pace = require("kubestatus.pace")
local read = require("kubestatus.backend.read")

---A record without its text, and with its place in the report.
---@class kubestatus.Entry: kubestatus.Record
---@field matches? boolean the query's selectors; nil for a kind that the report is not about
---@field health? kubestatus.Health
---@field is_settled? boolean nothing that it owns could add to its verdict
---@field is_item? boolean
---@field is_event? boolean
---@field copies? integer how many healthy pods it stands in for
---@field created? integer for such a pod

---@class kubestatus.Survey
---@field now integer
---@field scripts? kubestatus.HealthScripts
---@field step fun()
---@field family kubestatus.Family
---@field entries kubestatus.Entry[] all that is kept, but events
---@field wanted table<string, true> the uids whose events can explain something
---@field items kubestatus.Diagnosis[]
---@field pods kubestatus.Tally
---@field lacks_events? boolean so a pod need not be kept until they are read
---@field no_conditions table one for all, since most items have none
local Survey = {}
Survey.__index = Survey

---What one list gave. It is dropped whole when the list has to start again.
---@class kubestatus.Haul
---@field entries kubestatus.Entry[]
---@field items kubestatus.Diagnosis[] those that were settled on sight
---@field stand_ins table<string, kubestatus.Entry>
---@field tally kubestatus.Tally

local NO_RELATIVES = {}
local FEWEST_PODS_TO_FREE = 4096

---@param now integer
---@param scripts? kubestatus.HealthScripts
---@param step fun()
---@return kubestatus.Survey
function Survey.new(now, scripts, step)
    local survey = { now = now, scripts = scripts, step = step, family = Family.new() }
    survey.entries, survey.wanted, survey.items = {}, {}, {}
    survey.pods, survey.no_conditions = read.counter().tally, json.array()
    return setmetatable(survey, Survey)
end

---@return kubestatus.Haul
function Survey.new_haul()
    return { entries = {}, items = {}, stand_ins = {}, tally = read.counter().tally }
end

---@param record kubestatus.Record
---@return kubestatus.Entry
local function entry_for(record)
    return { kind = record.kind, name = record.name, uid = record.uid, model = record.model }
end

---@param entry kubestatus.Entry|kubestatus.Record
---@param relatives kubestatus.Model[]
---@return kubestatus.Diagnosis?, string?, kubestatus.Failure?
function Survey:explain(entry, relatives)
    local diagnosis, message, why = core.explain(entry.model, relatives, self.now, entry.health)
    if not diagnosis then return failure.within(describe.label(entry), nil, message, why) end
    local job = diagnosis.last_job
    if not diagnosis.conditions[1] then diagnosis.conditions = self.no_conditions end
    if job and not job.conditions[1] then job.conditions = self.no_conditions end
    return diagnosis
end

---@param item kubestatus.Diagnosis
---@param pod kubestatus.Record
---@return kubestatus.Diagnosis item
function Survey:with_owner(item, pod)
    local summary = core.pod(pod.model, self.now) or {}
    item.owner_kind, item.owner_name = summary.owner_kind, summary.owner_name
    return item
end

---Its owners, at any height, of the kinds that the report is about. A circle of owners has none.
---@param record kubestatus.Record
---@return kubestatus.Entry[]
function Survey:owners(record)
    local owners = {}
    for _, uid in ipairs(self.family:ancestors(record)) do
        if uid == record.uid then return {} end
        local owner = self.family.by_uid[uid] --[[@as kubestatus.Entry?]]
        if owner and owner.matches ~= nil then owners[#owners + 1] = owner end
    end
    return owners
end

---A custom resource can be `Current` just because it says nothing, so it hides no trouble.
---@param owners kubestatus.Entry[]
---@param matches? boolean
---@param is_settled boolean
---@return boolean
local function is_item(owners, matches, is_settled)
    if matches == nil then return false end
    for _, owner in ipairs(owners) do
        if is_settled or not (owner.is_settled and owner.model:is_custom()) then return false end
        matches = matches or owner.matches
    end
    return matches == true
end

---@param owners kubestatus.Entry[]
---@return boolean has_item whether one of them is an item
---@return boolean needs_relatives whether such a one has something to explain
local function interest_of(owners)
    local has_item = false
    for _, owner in ipairs(owners) do
        if owner.is_item and not owner.is_settled then return true, true end
        has_item = has_item or owner.is_item == true
    end
    return has_item, false
end

---@param haul kubestatus.Haul
---@param record kubestatus.Record of any kind but Pod
---@param matches? boolean
---@return true?, string?, kubestatus.Failure?
function Survey:take_object(haul, record, matches)
    local entry = entry_for(record)
    if matches ~= nil then
        entry.matches, entry.health = matches, read.health(self.scripts, record)
        local verdict, message, why = self:explain(entry, NO_RELATIVES)
        if not verdict then return nil, message, why end
        entry.is_settled = not explain.needs_relatives(verdict)
    end
    haul.entries[#haul.entries + 1] = entry
    return true
end

---Once every kind but pods and events is in, finds the items among them.
function Survey:place_objects()
    for _, entry in ipairs(self.entries) do
        entry.is_item = is_item(self:owners(entry), entry.matches, entry.is_settled)
        self.step()
    end
    for _, entry in ipairs(self.entries) do
        local is_wanted = entry.is_item and not entry.is_settled
            or select(2, interest_of(self:owners(entry)))
        if is_wanted and entry.uid then self.wanted[entry.uid] = true end
        self.step()
    end
end

---Of an owner's healthy pods, the rules ask only how many there are and which is the newest.
---@param haul kubestatus.Haul
---@param record kubestatus.Record
---@param summary kubestatus.Summary
local function count_healthy(haul, record, summary)
    local key = summary.phase or ""
    for _, parent in ipairs(record.model:parents()) do
        key = key .. " " .. parent.uid
    end
    local stand_in, created = haul.stand_ins[key], summary.created or 0
    if not stand_in then
        stand_in = entry_for(record)
        stand_in.uid, stand_in.copies, stand_in.created = nil, 0, -math.huge
        haul.stand_ins[key], haul.entries[#haul.entries + 1] = stand_in, stand_in
    end
    stand_in.copies = stand_in.copies + 1
    local name = record.name or ""
    if created > stand_in.created or (created == stand_in.created and name > stand_in.name) then
        stand_in.created, stand_in.name, stand_in.model = created, name, record.model
    end
end

---@param haul kubestatus.Haul
---@param record kubestatus.Record
---@param matches? boolean
---@return true?, string?, kubestatus.Failure?
function Survey:take_pod(haul, record, matches)
    local verdict, message, why = self:explain(record, NO_RELATIVES)
    if not verdict then return nil, message, why end
    local owners, is_settled = self:owners(record), verdict.status == "Current"
    local stands = is_item(owners, matches, is_settled)
    local has_item, is_needed = interest_of(owners)
    if stands or has_item then core.tally(record.model, self.now, haul.tally) end

    local summary = is_needed and is_settled and core.pod(record.model, self.now)
    if stands and is_settled then
        haul.items[#haul.items + 1] = verdict
    elseif stands and self.lacks_events then
        haul.items[#haul.items + 1] = self:with_owner(verdict, record)
    elseif summary and not summary.cause then
        count_healthy(haul, record, summary)
    elseif stands or is_needed then
        local entry = entry_for(record)
        entry.is_item = stands or nil
        haul.entries[#haul.entries + 1] = entry
    end
    return true
end

---@param haul kubestatus.Haul
---@param record kubestatus.Record
---@return true
function Survey:take_event(haul, record)
    local subject = record.model:parents()[1]
    if subject and self.wanted[subject.uid] then
        local entry = entry_for(record)
        entry.is_event, haul.entries[#haul.entries + 1] = true, entry
    end
    return true
end

---@param haul kubestatus.Haul of a list that is complete
function Survey:keep(haul)
    for _, entry in ipairs(haul.entries) do
        self.family:add(entry)
        if not entry.is_event then self.entries[#self.entries + 1] = entry end
        if entry.kind == "Pod" and entry.uid then self.wanted[entry.uid] = true end
        self.step()
    end
    if haul.tally.total > 0 then
        self.pods, self.items = haul.tally, haul.items
    end
end

---@param entry kubestatus.Record
---@return kubestatus.Model[]
function Survey:relatives(entry)
    local models = {}
    for _, relative in ipairs(self.family:descendants(entry)) do
        for _ = 1, (relative --[[@as kubestatus.Entry]]).copies or 1 do
            models[#models + 1] = relative.model
        end
    end
    return models
end

---@param owner kubestatus.Record
---@param cause string
---@return integer count of its pods that have this cause
function Survey:count_affected(owner, cause)
    local count = 0
    for _, pod in ipairs(self.family:descendants(owner)) do
        local diagnosis = pod.kind == "Pod" and self:explain(pod, self:relatives(pod))
        if diagnosis and diagnosis.cause == cause then count = count + 1 end
        self.step()
    end
    return count
end

---@param entry kubestatus.Entry
---@return kubestatus.Diagnosis?, string?, kubestatus.Failure?
function Survey:diagnose(entry)
    local item, message, why =
        self:explain(entry, entry.is_settled and NO_RELATIVES or self:relatives(entry))
    if not item then return nil, message, why end
    if entry.kind == "Pod" then return self:with_owner(item, entry) end
    local blamed = item.last_job or item
    if blamed.pod then
        local owner = self.family.by_uid[blamed.uid] or entry
        blamed.affected_pods = math.max(1, self:count_affected(owner, blamed.cause))
    end
    return item
end

---@param call? kubestatus.Call
---@return kubestatus.Diagnosis[]?, string?, kubestatus.Failure?
function Survey:finish(call)
    local batch, released = math.max(FEWEST_PODS_TO_FREE, math.floor(#self.entries / 3)), 0
    for index = 1, #self.entries do
        local entry = self.entries[index]
        self.entries[index] = nil
        if entry.is_item then
            local item, message, why = self:diagnose(entry)
            if not item then return nil, message, why end
            self.items[#self.items + 1] = item
            -- No other item needs this pod, and its diagnosis is as big as it is.
            if entry.kind == "Pod" then
                self.family:remove(entry)
                released = released + 1
                if released % batch == 0 then pace.free_old_garbage(call) end
            end
        end
        self.step()
    end
    return self.items
end

return Survey
