-- A random call of client:wait_pods, and an oracle for it. property_spec.lua says what a case has.
local lists = require("spec.support.lists")
local past = require("spec.wait.random.past")

local Case = {}
Case.__index = Case

-- A run goes badly and a namesake does well at once, which chance alone would seldom bring about.
local function tell_of_a_rerun(story, options)
    local time, job = story:after(1.5), { plural = "jobs", name = "x", state = "running" }
    local first = story:begin(0, job)
    story:step(first, time, { state = story:pick("Failed", "running"), is_deleted = true })
    local second = story:begin(time, job)[1]
    for index = 1, options.count do
        local state = options.phase == "Running" and "ready" or "Succeeded"
        story:begin(time, { plural = "pods", name = "p" .. index, state = state, owner = second })
    end
end

function Case.new(story)
    local random, by = story.random, story:pick("job", "job", "cronjob", "selector")
    local options = { phase = story:pick("Succeeded", "Succeeded", "Running"), count = random(3) }
    options[by] = by == "selector" and "set=a" or "x"
    local function add_pods(job, time)
        for index = 1, random(3) do
            local name = ("p%d-%s"):format(index, job.uid)
            story:tell(
                story:after(time),
                { plural = "pods", name = name, set = "a", owner = job },
                6
            )
        end
    end
    local function add_jobs(cron_job, time)
        for index = 1, random(2) do
            local name = ("j%d-%s"):format(index, cron_job.uid)
            story:tell(
                story:after(time),
                { plural = "jobs", name = name, owner = cron_job },
                4,
                add_pods
            )
        end
    end
    if by == "job" and random(3) == 1 then
        local earlier = { plural = "jobs", name = "x", uid = "earlier", state = "Complete" }
        story:begin(0, { plural = "pods", name = "leftover", state = "Succeeded", owner = earlier })
    end
    if by == "job" and random(5) == 1 then story.world.list_refusals.jobs = 403 end
    local start = story:pick(0, 0, random(30) / 10)
    if by == "job" and random(6) == 1 then
        tell_of_a_rerun(story, options)
    elseif by == "cronjob" then
        story:tell(start, { plural = "cronjobs", name = "x" }, 2, add_jobs)
    else
        story:tell(start, { plural = "jobs", name = "x" }, 2, add_pods)
    end
    return setmetatable({ story = story, options = options }, Case)
end

function Case.run(_, client, options)
    local pods, message, failure = client:wait_pods(options)
    return pods and { code = "ok" }, message, failure
end

---The Job or CronJob that the name meant.
function Case:owner_at(time)
    return past.meant(
        self.story,
        self.options.job and "jobs" or "cronjobs",
        "x",
        time,
        function(last)
            return self.options.cronjob or last.state == "Complete"
        end
    )
end

function Case:belongs(pod, owner)
    if self.options.selector then return pod.set == "a" end
    if self.options.job then return owner and pod.owner.uid == owner.uid end
    local job = past.lives(self.story, { uid = pod.owner.uid })[1]
    return past.was_shown(self.story, job) and (not owner or job[1].owner.uid == owner.uid)
end

function Case:count(time, owner)
    local count = 0
    for _, life in ipairs(past.lives(self.story, { plural = "pods" })) do
        local pod = past.step_at(life, time) or {}
        local is_in_phase = (pod.state == "ready" or pod.state == "OOMKilled")
            and not pod.is_deleted
        if self.options.phase == "Succeeded" then
            is_in_phase = pod.state == "Succeeded"
                and (not pod.is_deleted or past.was_shown(self.story, life, pod.state))
        end
        if is_in_phase and self:belongs(pod, owner) then count = count + 1 end
    end
    return count
end

function Case:is_done(time, is_lenient)
    local is_orphaned = self.options.job and (self:owner_at(time) or {}).is_deleted
    if is_orphaned and self.options.phase == "Running" and not is_lenient then return false end
    -- A pod that has ended needs no second reading, so its owner may be replaced unseen.
    local is_final = is_lenient and self.options.phase == "Succeeded"
    return lists.any(is_final and past.moments(self.story, 0) or { time }, function(owner_time)
        return self:count(time, self:owner_at(owner_time)) >= self.options.count
    end)
end

function Case:has_reason(code)
    local plural = self.options.cronjob and "cronjobs" or "jobs"
    local lives = past.lives(self.story, { plural = plural, name = "x" })
    if code == "not_found" then return self:owner_at(math.huge) == nil end
    return self.options.job
        and lists.any(lives, function(life)
            local last = past.step_at(life, math.huge) or {}
            if code == "failed" then return last.state == "Failed" or last.state == "OOM" end
            return code == "gone"
                and last.is_deleted
                and not past.was_shown(self.story, life, "Complete")
        end)
end

return Case
