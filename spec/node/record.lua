-- Runs scenes on a real node, and saves each one's objects in recordings/ as a dump.
--   make record-node [ONLY="job-oom healthy"]
local control_plane = require("spec.support.control_plane")
local files = require("spec.support.files")
local machine = require("spec.support.node.machine")
local objects = require("spec.support.objects")
local project = require("spec.support.project")
local spelling = require("spec.support.spelling")
local stage = require("spec.node.stage")

local names = arg[1] and { table.unpack(arg) } or stage.names()
local plane = control_plane.start({ real_nodes = true })
machine.boot(plane)
local programme = stage.programme(plane, names)

for _, name in ipairs(names) do
    local run, lines = programme:take(name), {}
    for index, object in ipairs(run:play()) do
        lines[index] = spelling.json(object)
    end
    local list = '{"apiVersion":"v1","kind":"List","recordedAt":"%s","items":[\n%s\n]}\n'
    local path = project.path("spec/node/recordings/" .. name .. ".json")
    files.write(path, list:format(objects.ago(0), table.concat(lines, ",\n")))
    run:stop()
    print("recorded " .. name)
end
