-- Objects from the conformance cases, for specs that need variety and not the recorded answers.
--   samples.pods(20)        samples.cases("explain")        samples.family(case)
local json = require("spec.support.json")
local project = require("spec.support.project")

local M = { NOW = "2026-01-01T00:00:00Z" }

---At most `most` cases of a file, evenly spread.
function M.cases(name, most)
    local lines, cases = {}, {}
    for line in io.lines(project.path("spec/conformance/" .. name .. ".jsonl")) do
        lines[#lines + 1] = line
    end
    for index = 1, #lines, math.ceil(#lines / (most or #lines)) do
        cases[#cases + 1] = json.decode(lines[index])
    end
    return cases
end

---Every object of a case, its subject first.
function M.family(case)
    local family = { case.object or case.job }
    for _, object in ipairs(case.related or case.pods or case.deployments or {}) do
        family[#family + 1] = object
    end
    return family
end

---Pods in many states, named pod-1 and so on.
function M.pods(count)
    local pods = {}
    for index, case in ipairs(M.cases("pod_columns", count)) do
        case.object.metadata.name, case.object.metadata.uid = "pod-" .. index, "uid-" .. index
        case.object.metadata.labels = { app = "app-" .. index % 3 }
        pods[index] = case.object
    end
    return pods
end

return M
