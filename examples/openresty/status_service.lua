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

local function send_failure(message, failure)
    local body = { error = message, code = failure.code }
    body.diagnosis = failure.targets and failure.targets[1]
    send(HTTP_STATUS[failure.code] or 502, json.encode(body))
end

local function refuse(message)
    send_failure(message, { code = "input" })
end

-- Builds the target itself: given as text, it could also be a manifest for another namespace.
local function parse_target(text)
    local kind, name = (type(text) == "string" and text or ""):match("^(%l+)/([%l%d][%l%d.-]*)$")
    if KINDS[kind] and #name <= 253 then return { kind = kind, name = name } end
    return nil, "the target must be KIND/NAME, of a pod or a workload, as in deployment/web"
end

local function judge_namespace()
    local problems = {}
    for _, kind in ipairs(SERVICE_KINDS) do
        local diagnoses, message, failure = cache:explain({ kind = kind, selector = "" })
        if not diagnoses then return nil, message, failure end
        for _, found in ipairs(diagnoses) do
            problems[found.kind:lower() .. "/" .. found.name] = alerts.problem_of(found)
        end
    end
    local is_healthy = next(problems) == nil
    local body = json.encode({ healthy = is_healthy, problems = problems })
    return { status = is_healthy and 200 or 503, body = body }
end

local function measure_namespace()
    local report, message, failure = cache:report()
    if not report then return nil, message, failure end
    return ks.render(report, "prometheus")
end

-- Judged again when the cache changes, and now and then, since some causes come with time alone.
local function memoized(judge)
    local answer, answer_version, expires
    return function()
        local version, message, failure = cache:version()
        if not version then return nil, message, failure end
        if not answer or version ~= answer_version or ngx.now() > expires then
            answer, message, failure = judge()
            answer_version, expires = version, ngx.now() + JUDGE_AGAIN_SECONDS
        end
        return answer, message, failure
    end
end

local current_health, current_gauges = memoized(judge_namespace), memoized(measure_namespace)

function M.healthz()
    local health, message, failure = current_health()
    if not health then return send_failure(message, failure) end
    send(health.status, health.body)
end

-- A stale cache fails the scrape, so Prometheus sees `up` fall and not old numbers.
function M.metrics()
    local gauges, message, failure = current_gauges()
    if not gauges then return send_failure(message, failure) end
    ngx.header.content_type = "text/plain; version=0.0.4; charset=utf-8"
    send(200, gauges .. alerts.metrics())
end

function M.alerts()
    local version, message, failure = cache:version()
    if not version then return send_failure(message, failure) end
    send(200, json.encode({ alerts = alerts.list() }))
end

function M.explain()
    local target, problem = parse_target(ngx.var.uri:match("^/explain/(.*)"))
    if not target then return refuse(problem) end
    local diagnosis, message, failure = client:explain(target)
    if not diagnosis then return send_failure(message, failure) end
    send(200, json.encode(diagnosis))
end

function M.wait()
    local arguments = ngx.req.get_uri_args()
    local target, problem = parse_target(arguments.target)
    if not target then return refuse(problem) end
    local timeout = tonumber(tostring(arguments.timeout or DEFAULT_TIMEOUT):match("^%d+$") or "")
    if not timeout or timeout > LONGEST_TIMEOUT then
        return refuse(("the timeout must be whole seconds, %d at most"):format(LONGEST_TIMEOUT))
    end
    local result, message, failure = client:wait(target, { timeout = timeout })
    if not result then return send_failure(message, failure) end
    send(200, json.encode({ code = result.code, diagnosis = result.targets[1] }))
end

return M
