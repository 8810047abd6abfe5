-- The handlers of nginx.conf.
-- luacheck: globals ngx
local alerts = require("alerts")
local json = require("kubestatus.json") -- cjson would write an empty list as {}
local ks = require("kubestatus")

local M = {}

local SERVICE_KINDS = { "deployments", "statefulsets", "daemonsets" }
local DEFAULT_TIMEOUT, LONGEST_TIMEOUT = 30, 300
local JUDGE_AGAIN_SECONDS = 5

-- A request may name these kinds and no others, whatever else the credentials could read.
local KINDS = {
    pod = true,
    job = true,
    cronjob = true,
    deployment = true,
    statefulset = true,
    daemonset = true,
}

local HTTP_STATUS = {
    input = 400,
    not_found = 404,
    failed = 409,
    gone = 410,
    aborted = 503,
    stale = 503,
    timeout = 504,
}

local client = assert(ks.connect({ namespace = os.getenv("NAMESPACE") }))
local cache = client:cache({}, { on_change = alerts.on_change, shared = ngx.shared.kube })

-- Workers inherit what the master has read. If the server is down, they start all the same.
cache:sync({ timeout = 5 })

local function log(message)
    ngx.log(ngx.ERR, message)
end

function M.run()
    cache:run({ on_error = log })
end

local function send(status, body)
    ngx.status = status
    ngx.header.content_length = #body + 1
    ngx.say(body)
end

-- Gives a call's result, or else ends the request with its failure.
local function need(result, message, failure)
    if result then return result end
    local body = { error = message, code = failure.code }
    body.diagnosis = failure.targets and failure.targets[1]
    send(HTTP_STATUS[failure.code] or 502, json.encode(body))
    return ngx.exit(ngx.HTTP_OK)
end

local function refuse(message)
    need(nil, message, { code = "input" })
end

-- Builds the target itself: given as text, it could also be a manifest for another namespace.
local function parse_target(text)
    local kind, name = (type(text) == "string" and text or ""):match("^(%l+)/([%l%d][%l%d.-]*)$")
    if KINDS[kind] and #name <= 253 then return { kind = kind, name = name } end
    refuse("the target must be KIND/NAME, of a pod or a workload, as in deployment/web")
end

local function judge_namespace()
    local problems = {}
    for _, kind in ipairs(SERVICE_KINDS) do
        for _, found in ipairs(need(cache:explain({ kind = kind, selector = "" }))) do
            problems[found.kind:lower() .. "/" .. found.name] = alerts.problem_of(found)
        end
    end
    local is_healthy = next(problems) == nil
    local body = json.encode({ healthy = is_healthy, problems = problems })
    return { status = is_healthy and 200 or 503, body = body }
end

local function measure_namespace()
    return need(ks.render(need(cache:report()), "prometheus"))
end

-- Judged again when the cache changes, and now and then, since some causes come with time alone.
local function memoized(judge)
    local answer, answer_version, expires
    return function()
        local version = need(cache:version())
        if version ~= answer_version or ngx.now() > expires then
            answer, answer_version, expires = judge(), version, ngx.now() + JUDGE_AGAIN_SECONDS
        end
        return answer
    end
end

local current_health, current_gauges = memoized(judge_namespace), memoized(measure_namespace)

function M.healthz()
    local health = current_health()
    send(health.status, health.body)
end

-- A stale cache fails the scrape, so Prometheus sees `up` fall and not old numbers.
function M.metrics()
    local gauges = current_gauges()
    ngx.header.content_type = "text/plain; version=0.0.4; charset=utf-8"
    send(200, gauges .. alerts.metrics())
end

function M.alerts()
    need(cache:version())
    send(200, json.encode({ alerts = alerts.list() }))
end

function M.explain()
    local target = parse_target(ngx.var.uri:match("^/explain/(.*)"))
    send(200, json.encode(need(client:explain(target))))
end

function M.wait()
    local arguments = ngx.req.get_uri_args()
    local target = parse_target(arguments.target)
    local timeout = tonumber(tostring(arguments.timeout or DEFAULT_TIMEOUT):match("^%d+$") or "")
    if not timeout or timeout > LONGEST_TIMEOUT then
        refuse(("the timeout must be whole seconds, %d at most"):format(LONGEST_TIMEOUT))
    end
    local result = need(client:wait(target, { timeout = timeout }))
    send(200, json.encode({ code = result.code, diagnosis = result.targets[1] }))
end

return M
