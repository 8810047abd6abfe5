-- For a longer hunt, set KUBESTATUS_SEEDS to a range, such as 1-20000.
-- A case has `options`, and:
--   run(client)                      makes the call
--   is_done(moments_of, is_lenient)  whether all was done, each kind at one of moments_of(plural);
--                                    if lenient, a namesake may go unseen where the docs allow it
--   has_reason(code)                 whether anything has happened that could end the wait so
local Story = require("spec.wait.random.story")
local network = require("spec.wait.random.network")
local past = require("spec.wait.random.past")
local simulation = require("spec.support.simulation")
local spelling = require("spec.support.spelling")

local FIRST, LAST = (os.getenv("KUBESTATUS_SEEDS") or "1-400"):match("^(%d+)-(%d+)$")
local FAULTS_END, CALM = 12, 8
local LONGEST_OVERRUN, REQUESTS_PER_SECOND = 5, 15

---How old a view of a kind can be with no sign of it.
local function blind_since(world, conditions, plural)
    local lists = world.lists_are_early and world.list_delays[plural] or 0
    if conditions.polls then return world.time - lists - conditions.slowest_list - 0.4 end
    return world:silent_since(plural) - world.watch_lags[plural] - lists - 0.1
end

local function fault_of(case, story, conditions, code)
    local world, options = story.world, case.options
    local function was_done_at(time)
        return case:is_done(function()
            return { time }
        end)
    end
    if world.time > options.timeout + LONGEST_OVERRUN then return "it outlasted its deadline" end
    if #world.requests > REQUESTS_PER_SECOND * (world.time + 2) then return "it was a busy loop" end
    if code == "ok" then
        local is_true = case:is_done(function(plural)
            return past.moments(story, blind_since(world, conditions, plural))
        end, true)
        if not is_true then return "it was not done" end
    elseif code == "timeout" or code == "not_found" then
        if world.time < options.timeout then return "it gave up early" end
        if conditions.ends_calm and was_done_at(world.time) then return "it missed a success" end
    end
    local needs_reason = code ~= "ok"
        and code ~= "timeout"
        and (code ~= "not_found" or conditions.ends_calm)
    if needs_reason and not case:has_reason(code) then return "nothing gave it a reason" end

    local delay = (options.interval or 1) + 4 * conditions.slowest_list + conditions.longest_lag + 1
    local was_ever_undone = past.any(past.moments(story, world.time - delay), function(time)
        return time < 0 or not was_done_at(time)
    end)
    if conditions.is_healthy and not was_ever_undone then return "it had long been done" end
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
    local result, message, failure = world:run(function(client)
        return case:run(client)
    end)
    local code = (result or failure).code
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
        it("ends in time, is ok when all is done and only then, or gives a true reason", function()
            local Case, endings, faults = require("spec.wait.random." .. module), {}, {}
            for seed = tonumber(FIRST), tonumber(LAST) do
                local code, fault = play(Case, seed)
                endings[code], faults[#faults + 1] = true, fault
            end
            assert(#faults == 0, table.concat(faults, "\n"))
            assert(endings.ok and endings.failed and endings.gone and endings.timeout)
        end)
    end)
end
