---@meta _
---The graph of objects.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@class kubestatus.GraphNeed
---@field kind string
---@field api_version? string
---@field namespace? string
---@field selector? string
---@field field_selector? string
---@field name? string
---@field is_minor? boolean not worth a mention if it cannot be read

---What goes with a diagnosis.
---@class kubestatus.Outlook
---@field objects kubestatus.GraphNeed[] what it consulted
---@field events kubestatus.GraphNeed[] the same, which may change once the objects are in
---@field references kubestatus.GraphNeed[] as `events`: what a pod in trouble refers to
---@field recheck? integer when time alone could next change it
---@field may_be_stale? boolean its controller may be about to take the failure back
---@field is_crash? boolean its cause is a stage of a crash loop

---@class kubestatus.Uptime
---@field runs string changes when a pod restarts, turns unready or is replaced
---@field pod? string with `container`: the last to start of those that no probe vouches for
---@field container? string
---@field started? integer absent if that container has exited

---Objects joined by uid. It keeps their models alive.
---@class kubestatus.Graph
local Graph = {}

---@return kubestatus.Graph
function core.graph() end

---Takes the place of any object with the same uid.
---@param model kubestatus.Model
---@return boolean names_new_owner whether an owner of it is new, absent, and no workload
function Graph:put(model) end

---@param uid string
function Graph:remove(uid) end

---@param model kubestatus.Model which need not be in the graph
---@return string[] keys of all that it helps to explain, at any height
function Graph:above(model) end

---@param model kubestatus.Model which need not be in the graph
---@return string[] uids of its owners, at any height
function Graph:owners(model) end

---Says that an object of this kind which is needed, and is not in the graph, does not exist.
---@param kind string
---@param api_version string
function Graph:note_read(kind, api_version) end

---@param model kubestatus.Model which need not be in the graph
---@param now? integer
---@param terms? kubestatus.Terms
---@return kubestatus.Diagnosis, kubestatus.Outlook
function Graph:explain(model, now, terms) end

---@param model kubestatus.Model
---@return kubestatus.Uptime
function Graph:uptime(model) end

---A container that has run, or is running.
---@class kubestatus.StartedContainer
---@field uid string its pod's
---@field namespace string
---@field pod string
---@field container string
---@field restarts integer
---@field created? integer when its pod was
---@field is_first boolean of its pod's regular containers
---@field is_running boolean
---@field keeps_running boolean it is started again even after it has succeeded

---@param model kubestatus.Model a pod, or what owns pods at any depth
---@return kubestatus.StartedContainer[] containers the newest pod's first
---@return {objects: kubestatus.GraphNeed[]} needs
function Graph:containers(model) end
