-- Runs the suites that its arguments name, many spec files at a time, on one control plane.
local Totals = require("spec.runner.totals")
local control_plane = require("spec.support.control_plane")
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")
local shell = require("spec.support.shell")
local suites = require("spec.runner.suites")

local CORES = tonumber(shell.output({ "nproc" }))
-- How many run at once. Live specs mostly wait for controllers, and the others never rest.
local MOST = { live = tonumber(os.getenv("JOBS") or "") or 4 * CORES, other = CORES }
local LONGEST_JOB = 1200

local jobs, totals, started = suites.jobs(arg), Totals.new(), process.now()
local plane_file = not control_plane.unavailable() and control_plane.start():save()
local finished = 0

local function start(job)
    job.results, job.started = files.temp_file(""), process.now()
    job.child = process.spawn(lists.joined({ project.path("scripts/spec") }, job.arguments), {
        env = { KUBESTATUS_SPEC_PLANE = plane_file, KUBESTATUS_SPEC_RESULTS = job.results },
    })
end

local function finish(job)
    local result, lines = job.child:stop(), files.read(job.results)
    local title = job.suite .. " " .. job.title
    if result.code ~= 0 and Totals.new():add(lines):count("failed") == 0 then
        lines = ("%sfailed %s\n"):format(lines, title)
    end
    totals:add(lines)
    finished = finished + 1
    local summary, seconds = Totals.new():add(lines):summary(), process.now() - job.started
    print(("[%3d/%d] %s: %s (%.0f s)"):format(finished, #jobs, title, summary, seconds))
    if result.code ~= 0 then
        print(
            ("%s%s%s ended with code %d"):format(result.stdout, result.stderr, title, result.code)
        )
    end
end

io.stdout:setvbuf("line")
local running = { live = 0, other = 0 }
while finished < #jobs do
    for _, job in ipairs(jobs) do
        local lane = job.is_live and "live" or "other"
        if not job.child and running[lane] < MOST[lane] then
            start(job)
            running[lane] = running[lane] + 1
        elseif job.child and not job.is_over then
            job.is_over = job.child:code() or process.now() > job.started + LONGEST_JOB
            if job.is_over then
                finish(job)
                running[lane] = running[lane] - 1
            end
        end
    end
    process.sleep(0.05)
end

print(
    ("%s in %.0f s. Each spec counts once:"):format(
        table.concat(arg, ", "),
        process.now() - started
    )
)
print(totals:summary())
os.exit(totals:count("failed") == 0 and totals:count("passed") > 0, true)
