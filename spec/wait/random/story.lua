-- Random lives of objects, played on a simulated server and kept as steps for an oracle to read.
-- A step is { time, plural, namespace, name, uid, set, owner, state, is_deleted, version }. An
-- object has the label set=SET, and `owner` is the first step of its controller. A pod that
-- `is_replaced` belongs to a StatefulSet.
local objects = require("spec.support.objects")
local simulation = require("spec.support.simulation")
local states = require("spec.wait.states")

local BUILDERS = {}

function BUILDERS.deployments(step)
    return states.deployment(step.name, step.state)
end

function BUILDERS.jobs(step)
    local outcomes = { Complete = "Complete", Failed = "Failed", OOM = "Failed" }
    return states.job(step.name, outcomes[step.state])
end

function BUILDERS.widgets(step)
    local created = { creationTimestamp = simulation.stamp(math.floor(step.born)) }
    return states.widget(step.name, step.state, created)
end

function BUILDERS.cronjobs(step)
    return objects.cronjob("n", step.name)
end

-- "stopping" and "stopped" are being deleted, and the second has exited 0 because of it.
local PHASES = { Succeeded = "Succeeded", Failed = "Failed", stopped = "Succeeded" }

function BUILDERS.pods(step)
    local is_running = step.state == "ready" or step.state == "stopping"
    local pod = states.pod(step.name, is_running and "running" or step.state)
    if is_running then pod.status.conditions = { { type = "Ready", status = "True" } } end
    if PHASES[step.state] then pod.status = { phase = PHASES[step.state] } end
    if step.state:find("^stop") then pod.metadata.deletionTimestamp = simulation.stamp(0) end
    return pod
end

local STATEFUL_SET = objects.statefulset("n", "db", { metadata = { uid = "uid-db" } })

local function build(step)
    local object = BUILDERS[step.plural](step)
    object.metadata.uid, object.metadata.labels.set = step.uid, step.set
    object.metadata.namespace = step.namespace or "n"
    local owner = step.owner and build(step.owner) or step.is_replaced and STATEFUL_SET
    object.metadata.ownerReferences = owner and objects.owned_by(owner).ownerReferences or nil
    return object
end

local Story = {}
Story.__index = Story

function Story.new(world, random)
    local story = { world = world, random = random, lives = {}, last_change = 0 }
    story.is_hasty = random(3) == 1
    return setmetatable(story, Story)
end

function Story:pick(...)
    return (select(self.random(select("#", ...)), ...))
end

---Often the same time, so that changes come in one batch.
function Story:after(time)
    if self.is_hasty and time < 1.5 then return 1.5 end
    if self.is_hasty and self.random(8) > 1 then return time end
    return time + (self.random(4) == 1 and 0 or self.random(25) / 10)
end

---Adds a step to a life, which is an array of them.
function Story:step(life, time, fields)
    local step = objects.merge(life[#life] or {}, fields)
    step.time, life[#life + 1], self.last_change = time, step, math.max(self.last_change, time)
    local function play()
        local object = build(step)
        self.world[step.is_deleted and "delete" or "put"](self.world, object)
        step.time, step.version = self.world.time, object.metadata.resourceVersion
    end
    if time == 0 then return play() end
    self.world:at(time, play)
end

function Story:begin(time, fields)
    local life = {}
    self.lives[#self.lives + 1] = life
    self:step(life, time, objects.merge(fields, { uid = "uid-" .. #self.lives, born = time }))
    return life
end

local PLOTS = {}

function PLOTS.deployments(story)
    local plot = { story:pick("rolling", "ready") }
    for index = 2, story.random(6) do
        plot[index] = story:pick("ready", "ready", "ready", "rolling", "rolling", "stuck")
    end
    return plot
end

function PLOTS.widgets(story)
    local plot = PLOTS.deployments(story)
    if story.random(2) == 1 then table.insert(plot, 1, "blank") end
    return plot
end

function PLOTS.jobs(story)
    return { "running", story:pick("Complete", "Complete", "Complete", "Failed", "OOM", nil) }
end

function PLOTS.pods(story)
    return story:pick(
        { "unschedulable", "ready" },
        { "ErrImagePull", "ready", "Succeeded" },
        { "ready", "Succeeded" },
        { "ready", "Succeeded" },
        { "ready", "Failed" },
        { "ready", "stopping", "stopped" }
    )
end

function PLOTS.cronjobs()
    return { "idle", "idle", "idle" }
end

---Tells of an object and its namesakes. Calls on_birth(first step, time) for each.
function Story:tell(time, fields, deletion_odds, on_birth)
    for _ = 1, 2 do
        local plot = PLOTS[fields.plural](self)
        local life = self:begin(time, objects.merge(fields, { state = plot[1] }))
        if on_birth then on_birth(life[1], time) end
        for index = 2, #plot do
            time = self:after(time)
            if plot[index] == "OOM" then
                local pod = { plural = "pods", state = "OOMKilled", owner = life[1] }
                pod.name = "oom-" .. life[1].uid
                self:begin(time, objects.merge(pod, { namespace = fields.namespace }))
            end
            self:step(life, time, { state = plot[index] })
        end
        if self.random(deletion_odds) > 1 then return end
        time = self:after(time)
        self:step(life, time, { is_deleted = true })
        if self.random(3) == 1 then return end
        time = self:after(time)
    end
end

return Story
