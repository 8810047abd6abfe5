-- Compares what a source answers with what its capture does.
--   captures.round_trip({ path = "dump.json" })      -- the options of ks.snapshot
--   local path = captures.path()                     -- where no file is yet
local assert = require("luassert")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")

local M = {}

local folder, count = nil, 0

function M.path()
    folder, count = folder or files.temp_dir({}), count + 1
    return ("%s/capture-%d.json"):format(folder, count)
end

function M.open(path, options)
    return assert(ks.snapshot(objects.merge({ path = path }, options)))
end

---A report or a wait's result, without what says where it came from or how long it took.
function M.undated(result)
    local copy = objects.merge(result, {})
    copy.dump_time, copy.elapsed = nil, nil
    return copy
end

---The text of a dump that has these objects.
function M.dump_of(items)
    return json.encode({ apiVersion = "v1", kind = "List", items = items })
end

local function target_of(object)
    local metadata = object.metadata or {}
    local target = { kind = object.kind, api_version = object.apiVersion, name = metadata.name }
    target.namespace = metadata.namespace
    return target.kind and target.kind ~= "Event" and target.name and target
end

---Checks the report, the pods, and the diagnosis of each object. Returns how many it has explained.
function M.round_trip(options)
    local dump, path, targets = assert(ks.snapshot(options)), M.path(), {}
    for _, object in ipairs(json.decode(options.text or files.read(options.path)).items) do
        targets[#targets + 1] = target_of(object) or nil
    end
    assert(dump:explain({ kind = "Endpoints", selector = "" }, { capture = path }))
    local capture = M.open(path)
    for _, target in ipairs(targets) do
        assert.same({ dump:explain(target) }, { capture:explain(target) })
    end
    assert.same({ dump:pods() }, { capture:pods() })
    for _, report_options in ipairs({ {}, { kinds = { "all" }, strict = true } }) do
        local report, problem = dump:report(nil, report_options)
        local again, same_problem = capture:report(nil, report_options)
        assert.equal(problem, same_problem)
        assert.same(report and M.undated(report), again and M.undated(again))
    end
    return #targets
end

return M
