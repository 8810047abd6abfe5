---Proves the promise: that there was one instant, during the wait, at which every goal held.
---
---Each scope showed its goals met before a round began. If a list that began after that finds the
---scope no newer than its ordered stream has since shown, and the goals stayed met all along, then
---they were met when the round began.
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

---@class kubestatus.Proof
---@field package judge kubestatus.Judge
---@field package met_since? number the judge's, when the proof began
---@field package since number when this round began
---@field package inputs kubestatus.Inputs
---@field package skips integer the judge's, when this round began
---@field package rounds_left integer
---@field package samples integer how many rounds in a row may have skipped a state
local Proof = {}
Proof.__index = Proof

-- Without a watch, an object that changes between any two lists always may have skipped a state.
-- The wait must still end, so this many readings in a row that find it done are enough.
local MOST_SAMPLES = 3

---@param judge kubestatus.Judge
---@return kubestatus.Proof
function Proof.new(judge)
    return setmetatable({ judge = judge }, Proof)
end

---The states of one reflector are in order, so each of them is an instant.
---@param judge kubestatus.Judge
---@param inputs kubestatus.Inputs
---@return boolean
local function is_one_stream(judge, inputs)
    local reflector = assert(next(inputs.scopes)).view.reflector
    for scope in pairs(tables.merged(inputs.scopes, inputs.ended)) do
        if not scope.is_listed or scope.view.reflector ~= reflector then return false end
    end
    return not (inputs.is_indirect or judge.depends_on_time)
end

---@package
---@param now number
---@return boolean is_needed
function Proof:begin_round(now)
    local judge, inputs = self.judge, self.judge:inputs()
    self.inputs, self.since = inputs, now
    self.skips = judge.skips
    if not next(inputs.scopes) or is_one_stream(judge, inputs) then return false end
    judge.query.subscription:read_since(inputs.scopes, now)
    return true
end

---@param inputs kubestatus.Inputs
---@param time number
---@return boolean
local function is_confirmed(inputs, time)
    for scope in pairs(inputs.scopes) do
        if not sync.is_confirmed(scope, time) then return false end
    end
    return true
end

---To be called after each decision that every goal is met.
---@param now number
---@return boolean is_proven
function Proof:advance(now)
    local judge = self.judge
    if self.met_since ~= judge.met_since then
        local inputs = judge:inputs()
        self.met_since = nil
        if not is_confirmed(inputs, -math.huge) then return false end
        -- A list can miss what came and went, so it shows only its own instant. A second round
        -- shows that the other scopes held at that one.
        self.rounds_left = inputs.has_open_set and 2 or 1
        self.met_since, self.samples = judge.met_since, 0
        return not self:begin_round(now)
    end
    -- A wider scope may have taken the place of one, and a missing one may have been listed.
    local scopes = {}
    for scope in pairs(self.inputs.scopes) do
        scopes[scope.view and scope or judge.query.store:serving(scope)] = true
    end
    self.inputs.scopes = scopes
    judge.query.subscription:read_since(scopes, self.since)
    if not is_confirmed(self.inputs, self.since) then return false end
    if not is_confirmed(judge:inputs(), -math.huge) then
        self.met_since = nil
        return false
    end
    self.samples = judge.skips ~= self.skips and self.samples + 1 or 0
    if self.samples == 0 then self.rounds_left = self.rounds_left - 1 end
    return self.rounds_left == 0 or self.samples == MOST_SAMPLES or not self:begin_round(now)
end

---@return boolean whether it only waits for lists that are under way
function Proof:is_under_way()
    if not self.met_since then return not self.judge.query.subscription:is_settled() end
    return not sync.have_tried(self.inputs.scopes, self.since)
end

return Proof
