-- Runs scenes.lua on a real node, each in a namespace of its own and a few at a time.
--   local programme = stage.programme(plane, { "job-oom", "healthy" }, on_start)
--   local run = programme:take("job-oom")         -- run.namespace, run.target, run.workload
--   run:play()                                    -- the objects that it holds at its moment
--   run:stop()
local lists = require("spec.support.lists")
local machine = require("spec.support.node.machine")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local scenes = require("spec.node.scenes")

local M = {}

local AT_ONCE = 3
local KINDS = lists.words([[
    Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision CronJob Job Pod Event
    PersistentVolumeClaim Service EndpointSlice HorizontalPodAutoscaler
]])
-- The specs' client does not look for kinds in these groups.
local PATHS = {
    ControllerRevision = "/apis/apps/v1/namespaces/%s/controllerrevisions",
    EndpointSlice = "/apis/discovery.k8s.io/v1/namespaces/%s/endpointslices",
    HorizontalPodAutoscaler = "/apis/autoscaling/v2/namespaces/%s/horizontalpodautoscalers",
}

local Run = {}
Run.__index = Run

function Run:list(kind)
    local path = PATHS[kind]
    if not path then return (self.plane:list(kind, self.namespace)) end
    local list = self.plane:call("GET", path:format(self.namespace))
    for _, item in ipairs(list.items) do
        item.kind, item.apiVersion = kind, list.apiVersion
    end
    return list.items
end

local function lean_node(plane)
    local node = plane:get("Node", nil, machine.NAME)
    node.status = { conditions = node.status.conditions, allocatable = node.status.allocatable }
    return node
end

function Run:objects()
    local all = { self.plane:get("Namespace", nil, self.namespace), lean_node(self.plane) }
    for _, kind in ipairs(KINDS) do
        all = lists.joined(all, self:list(kind))
    end
    for _, object in ipairs(all) do
        object.metadata.managedFields = nil
    end
    return all
end

local function by_kind(self, found)
    local seen = { Namespace = {}, Node = {} }
    for _, kind in ipairs(KINDS) do
        seen[kind] = {}
    end
    for _, object in ipairs(found) do
        table.insert(seen[object.kind], object)
        if object.metadata.uid == self.workload.metadata.uid then seen.workload = object end
    end
    return seen
end

---Waits until a test from moments.lua holds, and returns the objects of which it did.
function Run:await(moment)
    return process.eventually(function()
        local found = self:objects()
        if moment(by_kind(self, found)) then return found end
        -- The node needs the processor more than this loop does.
        process.sleep(0.5)
    end, machine.PATIENCE, "a moment in " .. self.namespace)
end

function Run:play()
    local scene = self.scene
    if scene.after then self:await(scene.after) end
    if scene.act then scene.act(self) end
    return self:await(scene.moment)
end

---Frees the node for the next scene.
function Run:stop()
    self.plane:delete({ kind = "Namespace", metadata = { name = self.namespace } })
end

function M.start(plane, name, scene)
    local run = setmetatable({ plane = plane, namespace = name, scene = scene }, Run)
    plane:create({ kind = "Namespace", metadata = { name = name } })
    local here = { metadata = { namespace = name } }
    for _, object in ipairs(scene.beside or {}) do
        plane:create(objects.merge(object, here))
    end
    run.workload = plane:create(objects.merge(scene.workload, here))
    run.target = M.target_of(scene)
    return run
end

function M.target_of(scene)
    return scene.target or scene.workload.kind:lower() .. "/app"
end

local function is_slow(name)
    return scenes[name].tags == "#slow"
end

---Of all scenes, or of those with the tag, in the order in which to take them.
function M.names(tag)
    local names = {}
    for name, scene in pairs(scenes) do
        if not tag or scene.tags == tag then names[#names + 1] = name end
    end
    table.sort(names, function(a, b)
        if is_slow(a) ~= is_slow(b) then return is_slow(b) end
        return a < b
    end)
    return names
end

local Programme = {}
Programme.__index = Programme

function Programme:start(name)
    if not name or self.runs[name] then return end
    self.runs[name] = M.start(self.plane, name, assert(scenes[name], "there is no scene " .. name))
    if self.on_start then self.on_start(self.runs[name]) end
end

---Also starts the next few, so that the node is never idle.
function Programme:take(name)
    for index, candidate in ipairs(self.names) do
        for ahead = 0, candidate == name and AT_ONCE - 1 or -1 do
            self:start(self.names[index + ahead])
        end
    end
    return self.runs[name]
end

---Slow scenes start at once, and are taken last.
function M.programme(plane, names, on_start)
    local programme = { plane = plane, names = names, on_start = on_start, runs = {} }
    setmetatable(programme, Programme)
    for _, name in ipairs(names) do
        if is_slow(name) then programme:start(name) end
    end
    return programme
end

return M
