-- A random call of client:wait, and an oracle for it. property_spec.lua says what a case has.
local lists = require("spec.support.lists")
local past = require("spec.wait.random.past")

-- Each policy's rules, and what they make of a state.
local POLICIES = {
    { rules = {} },
    { rules = {} },
    {
        rules = {
            { kind = { "Job", "Deployment", "Widget" }, status = "Failed", action = "retry" },
        },
        jobs_Failed = "retry",
        OOM = "retry",
        stuck = "retry",
    },
    {
        rules = {
            { cause = "OOM", action = "fail" },
            { kind = "Job", status = "Failed", action = "accept" },
        },
        jobs_Failed = "ok",
    },
    {
        rules = {
            { cause = "Unschedulable", action = "accept" },
            { cause = "ImagePull", after = 1, action = "fail" },
        },
        unschedulable = "ok",
        pods_ErrImagePull = "failed",
    },
}
local CODES = {
    Complete = "ok",
    Succeeded = "ok",
    ready = "ok",
    Failed = "failed",
    OOM = "failed",
    stuck = "failed",
}

local function is_superseded(step)
    return step.is_replaced and step.state == "Failed"
end

local Case = {}
Case.__index = Case

-- Each is done at some time and never both, which chance alone would seldom bring about.
local function tell_of_a_seesaw(story)
    local time = story:after(1.5)
    local deployment =
        story:begin(0, { plural = "deployments", name = "d", set = "b", state = "ready" })
    local job = story:begin(0, { plural = "jobs", name = "j", set = "b", state = "running" })
    story:step(deployment, time, { state = "rolling" })
    story:step(job, story:after(time), { state = "Complete" })
    return { { "deployments", name = "d" }, { "jobs", name = "j" } }
end

function Case.new(story)
    local random, mode = story.random, story:pick("deleted", "finished", nil, nil, nil)
    local self =
        setmetatable({ story = story, targets = {}, policy = POLICIES[random(#POLICIES)] }, Case)
    self.options = { policy = self.policy.rules, min_count = story:pick(1, 1, 2) }
    if mode then self.options[mode] = true end
    if random(5) == 1 then
        self.targets = tell_of_a_seesaw(story)
        return self
    end
    local selected = {}
    for index = 1, story:pick(1, 2, 2, 2, 3, 4) do
        local plural, name = story:pick("jobs", "deployments", "pods", "widgets"), "t" .. index
        local set = random(3) == 1 and "a" or "b"
        local fields = { plural = plural, name = name, set = set }
        fields.namespace = set == "b" and story:pick("n", "n", "m") or nil
        fields.is_replaced = plural == "pods" and set == "a" and random(2) == 1
        story:tell(story:pick(0, 0, random(40) / 10), fields, mode == "deleted" and 1 or 5)
        if set == "b" then
            table.insert(self.targets, { plural, name = name, namespace = fields.namespace })
        end
        if set == "a" and not selected[plural] then
            selected[plural], selected[#selected + 1] = true, plural
        end
    end
    -- Enough names for their kind to be watched as a whole.
    for index = 1, random(5) == 1 and not self.options.deleted and 7 or 0 do
        local name = "filler" .. index
        story:begin(0, { plural = "jobs", name = name, set = "b", state = "Complete" })
        table.insert(self.targets, { "jobs", name = name })
    end
    if #selected > 0 then table.insert(self.targets, selected) end
    return self
end

function Case:run(client, options)
    local targets = {}
    for index, target in ipairs(self.targets) do
        local selector = not target.name and "set=a" or nil
        targets[index] =
            { kind = table.concat(target, ","), name = target.name, selector = selector }
        targets[index].namespace = target.namespace
    end
    return client:wait(targets, options)
end

---How a step alone would end the wait.
function Case:code_of(step)
    if step.is_deleted and not past.has_ended(step) then return "gone" end
    if self.options.finished and step.plural == "pods" and step.state == "ready" then return nil end
    return self.policy[step.plural .. "_" .. step.state]
        or self.policy[step.state]
        or CODES[step.state]
end

function Case:lives_of(target, plural)
    return past.lives(
        self.story,
        { plural = plural, name = target.name, set = target.name and "b" or "a" }
    )
end

---How many members of a kind a target had, or nil if one of them stood in the way.
function Case:members(target, plural, time, is_lenient)
    local story, count = self.story, 0
    if target.name and not self.options.deleted then
        local function ended_well(step)
            return past.has_ended(step) and self:code_of(step) == "ok"
        end
        local step, life = past.meant(story, plural, target.name, time, ended_well)
        -- A run that was seen to end well needs no second reading, so a namesake may go unseen.
        local first = self:lives_of(target, plural)[1]
        local is_unseen_namesake = step and life ~= first and not past.was_shown(story, life)
        if
            is_unseen_namesake
            and is_lenient
            and past.was_shown(story, first, first[#first].state)
        then
            step = first[#first]
        end
        return step and self:code_of(step) == "ok" and 1 or nil
    end
    for _, life in ipairs(self:lives_of(target, plural)) do
        local step = past.step_at(life, time)
        if self.options.deleted then
            if step and not step.is_deleted then return nil end
            if step and target.name and past.was_shown(story, life) then break end
        elseif step and step.is_replaced and step.state:find("^stop") then
            if not step.is_deleted then return nil end
        elseif step and not step.state:find("^stop") and not is_superseded(step) then
            local is_remembered = past.has_ended(step) and past.was_shown(story, life, step.state)
            if is_remembered or not step.is_deleted then
                if self:code_of(step) ~= "ok" then return nil end
                count = count + 1
            end
        end
    end
    return count
end

function Case:is_done(time, is_lenient)
    for _, target in ipairs(self.targets) do
        local total = 0
        for _, plural in ipairs(target) do
            total = total + (self:members(target, plural, time, is_lenient) or -math.huge)
        end
        local least = target.name and 1 or self.options.min_count
        if total < (self.options.deleted and 0 or least) then return false end
    end
    return true
end

function Case:has_reason(code)
    local story = self.story
    local function gives_it(target, life)
        local last = past.step_at(life, math.huge)
        if code == "gone" then
            local was_seen_ended = last
                and past.has_ended(last)
                and past.was_shown(story, life, last.state)
            -- Nothing replaces a Job, or a pod that has no owner.
            local must_end = last
                and (
                    last.plural == "jobs"
                    or last.plural == "pods" and self.options.finished and not last.is_replaced
                )
            return (target.name or must_end) and last and last.is_deleted and not was_seen_ended
        end
        return lists.any(life, function(step)
            return step.version and self:code_of(step) == code
        end)
    end
    return not self.options.deleted
        and lists.any(self.targets, function(target)
            local lives = {}
            for _, plural in ipairs(target) do
                for _, life in ipairs(self:lives_of(target, plural)) do
                    lives[#lives + 1] = life
                end
            end
            if code == "not_found" then
                return not lists.any(lives, function(life)
                    local last = life[#life]
                    return not (last.is_deleted or last.state:find("^stop") or is_superseded(last))
                end)
            end
            return lists.any(lives, function(life)
                return gives_it(target, life)
            end)
        end)
end

return Case
