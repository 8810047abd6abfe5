-- The file that `make dist` made against the installed command. It runs only when it is named.
local builds = require("spec.support.builds")
local cluster = require("bench.cluster")
local files = require("spec.support.files")

return function(context)
    assert(files.exists("dist/kubestatus"), "run make dist first")
    local prefix = files.temp_dir()
    builds.make({ "install", "PREFIX=" .. prefix })

    local function compare(dump, words, rounds, most)
        local single, installed = context.on_dump(dump, words), context.on_dump(dump, words)
        single.argv[1], single.name = "dist/kubestatus", single.name .. ", the one file"
        installed.argv[1] = prefix .. "/bin/kubestatus"
        context.race({ installed, single }, rounds)
        assert(files.read(single.output) == files.read(installed.output))
        context.at_most("the one file's CPU over that", single.cpu / installed.cpu, most, "x")
    end

    local sample = { path = "examples/sample/cluster.json", now = "2026-01-15T10:00:00Z" }
    compare(sample, { "status", "job/migrate" }, 101, 1)
    local dump = cluster.write({ broken = 1 / 3 })
    compare(dump, { "report" }, 9, 1.1)
    dump.remove()
end
