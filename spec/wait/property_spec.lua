-- For a longer hunt, set KUBESTATUS_SEEDS to a range, such as 1-20000.
-- A case has `options`, and:
--   run(client, options)       makes the call
--   is_done(time, is_lenient)  whether every goal truly held at that instant. If lenient, what was
--                              seen to end well still counts, though a namesake has taken its place
--   has_reason(code)           whether anything has happened that could end the wait so
local Judge = require("kubestatus.wait.judge")
local Story = require("spec.wait.random.story")
local lists = require("spec.support.lists")
local network = require("spec.wait.random.network")
local objects = require("spec.support.objects")
local past = require("spec.wait.random.past")
local simulation = require("spec.support.simulation")
local spelling = require("spec.support.spelling")
local states = require("spec.wait.states")

local FIRST, LAST = (os.getenv("KUBESTATUS_SEEDS") or "1-400"):match("^(%d+)-(%d+)$")
local FAULTS_END, CALM = 12, 8
local POLL = 0.05 -- how late a client may notice an answer
local REQUESTS_PER_SECOND = 40

local function fault_of(case, story, conditions, code)
    local world, options, start = story.world, case.options, conditions.start
    local deadline, slowest_read = start + options.timeout, conditions.slowest_list
    if world.page_size then slowest_read = slowest_read * #story.lives end
    local function was_done_at(time)
        return case:is_done(time)
    end
    -- The final lists have little time, and slow pages may not fit.
    local had_time = conditions.ends_calm and slowest_read < 1
    local overrun = options.timeout == 0 and 10 + 20 * slowest_read
        or 2.1 + 4 * (slowest_read + POLL)
    if world.time > deadline + overrun then return "it outlasted its deadline" end
    if #world.requests > REQUESTS_PER_SECOND * (world.time + 2) then return "it was a busy loop" end
    if code == "ok" then
        -- The promise: there was one instant, during the wait, at which every goal held.
        local has_held = lists.any(past.moments(story, start), function(time)
            return case:is_done(time, true)
        end)
        if not has_held then return "it was never done" end
    elseif code == "timeout" or code == "not_found" then
        if world.time < deadline then return "it gave up early" end
        if had_time and was_done_at(world.time) then return "it missed a success" end
    end
    local needs_reason = code ~= "ok" and code ~= "timeout" and (code ~= "not_found" or had_time)
    if needs_reason and not case:has_reason(code) then return "nothing gave it a reason" end

    local delay = 2 * (options.interval or 1) + 8 * slowest_read + 3 * conditions.longest_lag + 2
    local was_ever_undone = lists.any(past.moments(story, world.time - delay), function(time)
        return time < start or not was_done_at(time)
    end)
    if conditions.is_healthy and not was_ever_undone then return "it had long been done" end
end

---Another call with the same targets begins first, and then times out or is dropped by its host.
local function share_feeds(case, story)
    local world = story.world
    local options = objects.merge(case.options, { timeout = story.random(8) })
    local other = world:meanwhile(0, function(client)
        return case:run(client, options)
    end)
    world:at(story:pick(math.huge, story.random(40) / 10), function()
        other.is_dropped = true
    end)
end

---What came and went between two lists was never a member, so the oracle has to know what was seen.
local function run_noting_what_it_saw(case, world, run_options)
    local observe, shown = Judge.observe, {}
    function Judge.observe(judge, change)
        if coroutine.running() == world.main.thread and change.record then
            shown[change.record.resource_version] = true
        end
        return observe(judge, change)
    end
    local result, message, failure = world:run(function(client)
        return case:run(client, case.options)
    end, run_options)
    Judge.observe = observe
    world.shown = shown
    return result, message, failure
end

local function play(Case, seed)
    local world = simulation.new()
    local story = Story.new(world, spelling.random(seed))
    local case = Case.new(story)
    local conditions, options = network.disturb(story), case.options
    options.interval = story:pick(nil, nil, nil, nil, 1, 4)
    conditions.polls = conditions.polls or options.interval ~= nil
    conditions.ends_calm = story.random(4) > 1
    options.timeout = conditions.ends_calm and math.max(story.last_change, FAULTS_END) + CALM
        or story.random(10) - 1
    world.discovery, conditions.start = states.discovery(true), world.time
    if story.random(3) == 1 then
        share_feeds(case, story)
        conditions.start = 0.8 + story.random(30) / 10
    end
    local result, message, failure = run_noting_what_it_saw(case, world, {
        start = conditions.start,
        max_connections = story:pick(nil, nil, nil, 2),
    })
    local code = (result or failure).code
    -- A wait that begins during an outage has never had an answer, and says so at once.
    if code == "transport" and conditions.start > 0.8 then return code end
    local fault = fault_of(case, story, conditions, code)
    return code,
        fault and ("seed %d: %s at %.2f s, but %s: %s"):format(
            seed,
            code,
            world.time,
            fault,
            message or ""
        )
end

for name, module in pairs({ wait = "targets", wait_pods = "counts" }) do
    describe(name .. ", over random histories, delays and faults,", function()
        it(
            "is ok only if every goal held at one instant, and otherwise has a true reason",
            function()
                local Case, endings, faults = require("spec.wait.random." .. module), {}, {}
                for seed = tonumber(FIRST), tonumber(LAST) do
                    local code, fault = play(Case, seed)
                    endings[code], faults[#faults + 1] = true, fault
                end
                assert(#faults == 0, table.concat(faults, "\n"))
                assert(endings.ok and endings.failed and endings.gone and endings.timeout)
            end
        )
    end)
end
