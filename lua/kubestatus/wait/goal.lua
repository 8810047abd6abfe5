---One target of a wait, and the objects that are its members: one for a name, any for a selector.
---A selector over several kinds is a goal for each, and they make up `min_count` together.
local Member = require("kubestatus.wait.member")
local Relatives = require("kubestatus.wait.relatives")
local absence = require("kubestatus.wait.absence")
local delays = require("kubestatus.wait.delays")
local form = require("kubestatus.target.form")
local kinds = require("kubestatus.source.kinds")
local read = require("kubestatus.backend.read")
local selector = require("kubestatus.selector")
local tables = require("kubestatus.util.tables")

---@class kubestatus.GoalOptions: kubestatus.WaitOptions
---@field stable_for? number
---@field criteria? kubestatus.Criteria
---@field is_guard? boolean it need not be done, but ends the wait if it fails or goes
---@field is_explanatory? boolean it need not be done, and only helps to explain another goal
---@field cannot_be_accepted? boolean no policy can accept it while it is not done

---The goals of one target.
---@class kubestatus.Peers
---@field [integer] kubestatus.Goal
---@field namespace_view? kubestatus.View while they have never had a member

---@class kubestatus.Goal: kubestatus.AnyGoal
---@field subscription kubestatus.Subscription
---@field target kubestatus.Target
---@field options kubestatus.GoalOptions
---@field peers kubestatus.Peers this one included
---@field lookup kubestatus.Lookup
---@field resource? kubestatus.Resource once its kind is known
---@field view? kubestatus.View
---@field members table<string, kubestatus.Member> by uid
---@field size integer
---@field since integer when it was first judged, by the server's clock
---@field has_appeared? boolean it or a peer has had a member
---@field is_hidden? boolean it is left out of the results, where other goals stand for it
---@field is_fatally_absent? boolean its absence ends the wait; nil until it is known
---@field after_change? fun(judge: kubestatus.Judge, change: kubestatus.Change)
---@field after_review? fun(judge: kubestatus.Judge)
---@field amend? fun(self, diagnosis: kubestatus.Diagnosis, outlook: kubestatus.Outlook)
---@field package done integer how many members are done or concluded
---@field package first_uid? string of the object that a name first meant
---@field package successor? kubestatus.Member a new object of the same name, not yet a member
---@field package stability_delay? number what a member that has just left adds to `stable_at`
local Goal = {}
Goal.__index = Goal

---An object outlives the API version in its manifest, so a deletion is checked in any version.
---@param subscription kubestatus.Subscription
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.Lookup
local function look_up(subscription, target, options)
    local kind, api_version = target.kind, target.api_version
    if not (options.deleted and api_version) then
        return subscription:look_up(kind, api_version, options.is_explanatory)
    end
    return subscription:look_up(
        kinds.key_of({ kind = kind:match("^[^.]*"), api_version = api_version })
    )
end

---@param subscription kubestatus.Subscription
---@param target kubestatus.Target of one kind
---@param options kubestatus.GoalOptions
---@param peers kubestatus.Peers which it joins
---@param lookup? kubestatus.Lookup if the server is not to be asked for its kind
---@return kubestatus.Goal
function Goal.new(subscription, target, options, peers, lookup)
    peers[#peers + 1] = setmetatable({
        subscription = subscription,
        target = target,
        options = options,
        peers = peers,
        lookup = lookup or look_up(subscription, target, options),
        members = {},
        size = 0,
        done = 0,
    }, Goal)
    return peers[#peers]
end

---@param subscription kubestatus.Subscription
---@param target kubestatus.Target
---@param options kubestatus.GoalOptions
---@return kubestatus.Goal[]
function Goal.all_of(subscription, target, options)
    local peers = {}
    for _, part in ipairs(form.by_kind(target)) do
        Goal.new(subscription, part, options, peers)
    end
    return peers
end

---@param judge kubestatus.Judge
function Goal:review(judge)
    for _, peer in ipairs(self.peers) do
        judge:review(peer)
    end
    if self.after_review then self.after_review(judge) end
end

---@return kubestatus.Member? member any one, which for a name is the only one
function Goal:member()
    return select(2, next(self.members))
end

---@param record kubestatus.Record
---@return kubestatus.Terms
function Goal:terms_for(record)
    local backend = self.subscription.backend
    return read.terms(backend, record, self.resource, self.options.strict, self.target)
end

---A category, such as `all`, becomes a goal for each of its kinds.
---@package
---@param judge kubestatus.Judge
---@param names string[]
function Goal:expand(judge, names)
    if self.target.name then return judge:fail(self.lookup.problem, { code = "input" }) end
    local subscription, options = self.subscription, self.options
    self.target = tables.merged(self.target, { kind = names[1] })
    self.lookup = look_up(subscription, self.target, options)
    for index = #names, 2, -1 do
        local target = tables.merged(self.target, { kind = names[index] })
        judge:add_goal(Goal.new(subscription, target, options, self.peers), self)
    end
end

---@param judge kubestatus.Judge
---@param resource kubestatus.Resource
function Goal:follow(judge, resource)
    local need = read.scope(self.subscription.backend, resource, self.target)
    ---@cast need kubestatus.Interest
    local _, message, err = selector.matcher(resource.kind, need)
    if err then return judge:fail(message, err) end
    local options = self.options
    need.resource, need.name = resource, self.target.name
    need.is_optional = options.is_guard or options.is_explanatory
    need.text = resource.takes_scripts and self.subscription.backend.health ~= nil
        or self.target.images ~= nil
        or (options.criteria or {}).needs_text
    need.is_exact = need.field_selector ~= nil
    self.resource, self.view = resource, self.subscription:follow(need, self)
end

function Goal:advance(judge, moment)
    self.since = self.since or math.floor(moment.unix)
    if self.lookup.kinds then self:expand(judge, self.lookup.kinds) end
    if self.lookup.resource and not self.view then self:follow(judge, self.lookup.resource) end
    absence.follow_namespace(self)
    if self.stability_delay then
        self.stable_at = math.max(moment.now + self.stability_delay, self.stable_at or 0)
        self.stability_delay = nil
    elseif moment.now >= (self.stable_at or math.huge) then
        self.stable_at = nil
    end
    judge.timers:set(self, self.stable_at)
    for _, peer in ipairs(self:is_known() and self.peers or {}) do
        if peer.is_fatally_absent == nil then peer.is_fatally_absent = absence.is_fatal(peer) end
        judge.has_absent_target = judge.has_absent_target or peer.is_fatally_absent
    end
    self:review(judge)
    return not self.view
end

---@return string? staleness why what it knows may be out of date
function Goal:problem()
    return self.view and self.subscription:problem_of(self.view)
end

---Whether all of the target's members have been seen, so that having none means there are none.
---@return boolean
function Goal:is_known()
    local namespace = not self.has_appeared and self.peers.namespace_view
    if namespace and not (namespace.is_listed or namespace.is_missing) then return false end
    for _, peer in ipairs(self.peers) do
        local view = peer.view or { is_missing = peer.lookup.is_absent }
        if not (view.is_listed or view.is_missing) then return false end
    end
    return true
end

---Whether a new state of an object belongs here.
---@package
---@param candidate kubestatus.Member
---@return boolean
function Goal:admits(candidate)
    local record, target = candidate.record, self.target
    if self.is_fatally_absent or (target.uid and target.uid ~= record.uid) then return false end
    if self.options.deleted then
        -- A later object of the same name is not the one whose deletion was asked for.
        self.first_uid = self.first_uid or record.uid
        return not candidate.is_deleted and (not target.name or self.first_uid == record.uid)
    end
    return target.name ~= nil or candidate:stays_selected()
end

---@param judge kubestatus.Judge
---@param member kubestatus.Member
function Goal:remove(judge, member)
    self.members[member.record.uid], self.size = nil, self.size - 1
    if member.diagnosis and member.diagnosis.done then self.done = self.done - 1 end
    judge:forget(member)
    if self.target.name or self.options.deleted then return end
    -- Another kind may have gained a member meanwhile, and watches are not ordered across kinds.
    if self.peers[2] then judge.skips = judge.skips + 1 end
    local replacement = member.record.model:facts().has_controller and delays.replacement or 0
    local seconds = math.max(replacement, self.options.stable_for or 0, self.stability_delay or 0)
    self.stability_delay = seconds > 0 and seconds or nil
    judge:requeue(self)
end

---@package
---@param judge kubestatus.Judge
---@param member kubestatus.Member
function Goal:add(judge, member)
    local current = self:member()
    if self.target.name and current then
        -- A new object of the name replaces a run that succeeded. Any other ends the wait.
        self.successor = not current:has_ended_well() and member or nil
        if self.successor then return end
        self:remove(judge, current)
    end
    self.members[member.record.uid], self.size = member, self.size + 1
    for _, peer in ipairs(self.peers) do
        peer.has_appeared = true
    end
    judge:enqueue(member)
    if self.peers.namespace_view then judge:requeue(self) end
end

function Goal:observe(judge, change)
    local record = change.record
    local known = self.members[record.uid]
    if change.view ~= self.view or (known and known.is_concluded) then return self:review(judge) end
    local member = known or Member.new(self, record)
    member.record, member.is_deleted = record, change.type == "DELETED"
    -- A gap in a watch restarts `stable_for`. Polls always have gaps, so there it does not.
    local feed = change.view.feed
    if change.may_skip and feed and feed:is_watching() then member.stable = nil end
    -- A member that stays has the goal reviewed when it is judged.
    if not self:admits(member) then
        if known then self:remove(judge, known) end
        self:review(judge)
    elseif known then
        judge:enqueue(known)
    else
        self:add(judge, member)
    end
    if self.after_change then self.after_change(judge, change) end
end

---@param judge kubestatus.Judge
---@param member kubestatus.Member
---@param was_done? boolean
function Goal:note_judged(judge, member, was_done)
    local is_done = member.diagnosis.done or member.is_concluded
    self.done = self.done + (is_done and 1 or 0) - (was_done and 1 or 0)
    self:review(judge)
end

---Adds the object that took a failed member's name, once the policy has accepted that failure.
---@param judge kubestatus.Judge
---@return boolean whether one was added
function Goal:admit_successor(judge)
    local successor = self.successor
    if not successor then return false end
    self:add(judge, successor)
    self:review(judge)
    return not self.successor
end

---@return integer members over all of the target's kinds, of which one may be named twice
function Goal:total_size()
    local total, counted = 0, {}
    for _, peer in ipairs(self.peers) do
        local key = peer.resource and peer.resource.key
        if key and not counted[key] then
            total, counted[key] = total + peer.size, true
        end
    end
    return total
end

---@return integer
function Goal:least_size()
    return self.target.name and 1 or self.options.min_count or 1
end

function Goal:is_met()
    if not self:is_known() or self.is_fatally_absent == nil then return false end
    if self.is_fatally_absent then return self.options.keep_going == true end
    if self.options.is_guard or self.options.is_explanatory then return true end
    if self.options.deleted then return self.size == 0 end
    if not self.resource or self.stable_at or self.stability_delay then return false end
    return self.done == self.size and self:total_size() >= self:least_size()
end

function Goal:add_inputs(inputs)
    if not self.view or self.options.is_guard or self.is_fatally_absent then return end
    local first = self:member()
    -- Criteria may be about what still changes after the end, such as an annotation.
    local stays = first
        and (first.is_concluded or first:has_finished() and not self.options.criteria)
    local has_ended = self.target.name and (stays or self.first_uid)
    inputs[has_ended and "ended" or "views"][self.view] = true
    inputs.has_open_set = inputs.has_open_set or not (has_ended or self.target.name and first)
    for _, member in pairs(self.members) do
        if not Relatives.add_views(member, inputs.views) then inputs.is_partial = true end
    end
end

---@return kubestatus.Member[] by namespace and name
function Goal:sorted_members()
    local by_key = {}
    for uid, member in pairs(self.members) do
        by_key[("%s/%s %s"):format(member.record.namespace or "", member.record.name, uid)] = member
    end
    return tables.sorted_values(by_key)
end

return Goal
