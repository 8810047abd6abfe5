-- A scripted API server with the Job "work", each of whose running pods succeeds once its log has
-- been asked for.
-- Every namespace has the same pods and its own history, so each run takes a new one.
--   local server = log_source.start({ pods = 10, lines = 1000, width = 80 })
--   server.url, server.ca_file, server.child:stop()
local certificates = require("spec.support.certificates")
local http = require("spec.support.servers.http")
local process = require("spec.support.process")

local M = {}

local function serve(shape, tls)
    local POD = '{"kind":"Pod","apiVersion":"v1","metadata":{"name":"p%d","namespace":"%s",'
        .. '"uid":"u%d","resourceVersion":"%d","creationTimestamp":"%s","labels":{"job":"work"},'
        .. '"ownerReferences":[{"apiVersion":"batch/v1","kind":"Job","name":"work","uid":"j",'
        .. '"controller":true}]},'
        .. '"spec":{"restartPolicy":"Never","containers":[{"name":"main"}]},'
        .. '"status":{"phase":"%s","containerStatuses":[{"name":"main","state":%s}]}}'
    local JOB = '{"kind":"Job","apiVersion":"batch/v1","metadata":{"name":"work","namespace":"%s",'
        .. '"uid":"j","resourceVersion":"%d"},"spec":{"selector":{"matchLabels":{"job":"work"}}},'
        .. '"status":{"conditions":[{"type":"Complete","status":"%s"}]}}'
    local LIST = '{"kind":"%s","apiVersion":"v1","metadata":{"resourceVersion":"%d"},"items":[%s]}'
    local LINES_A_SECOND, CHUNK = 1000, 32 * 1024
    local began, lines = os.time(), {}

    local function stamp(second)
        return os.date("!%Y-%m-%dT%H:%M:%S", began + second)
    end
    local line_at = {}
    for index = 0, shape.lines - 1 do
        local time = stamp(math.floor(index / LINES_A_SECOND))
        local text = ("%d\tGET /item ")
            :format(index)
            :rep(math.ceil(shape.width / 10))
            :sub(1, shape.width)
        lines[index + 1] = ("%s.%09dZ %s\n"):format(time, index % LINES_A_SECOND * 1000, text)
        line_at[time .. "Z"] = line_at[time .. "Z"] or index
    end
    local log, line_size = table.concat(lines), #lines[1]

    local function pod(namespace, number, version)
        local phase = version and "Succeeded" or "Running"
        local state = version and '{"terminated":{"exitCode":0}}' or '{"running":{}}'
        return POD:format(number, namespace, number, version or 1, stamp(0) .. "Z", phase, state)
    end

    local function log_from(offset)
        return function(_, sent)
            local chunk = log:sub(offset + sent + 1, offset + sent + CHUNK)
            return chunk ~= "" and sent + CHUNK or nil, chunk
        end
    end

    local function job(namespace, ended)
        return JOB:format(namespace, #ended + 1, #ended == shape.pods and "True" or "False")
    end

    local function events_since(version, kind, namespace, ended)
        return function()
            local is_due = ended[version] and (kind == "pods" or #ended == shape.pods)
            if not is_due then return 1, 0.002 end
            version = kind == "pods" and version + 1 or #ended + 1
            local object = kind == "pods" and pod(namespace, ended[version - 1], version)
            return 1, ('{"type":"MODIFIED","object":%s}\n'):format(object or job(namespace, ended))
        end
    end

    local histories = {}
    require("spec.support.servers.http").run(function(request)
        local namespace, rest = request.path:match("/namespaces/([^/]+)/(.*)")
        local query, history = request.query, histories[namespace] or { ended = {}, versions = {} }
        histories[namespace or ""] = history
        local logged = tonumber((rest or ""):match("^pods/p(%d+)/log$"))
        if logged then
            if not history.versions[logged] then
                table.insert(history.ended, logged)
                history.versions[logged] = #history.ended + 1
            end
            return { chunks = log_from((line_at[query.sinceTime] or 0) * line_size) }
        elseif rest == "jobs/work" then
            return { body = job(namespace, history.ended) }
        elseif rest ~= "pods" and rest ~= "jobs" then
            local nothing = query.watch and { chunks = {}, hang = true }
            return nothing or { body = LIST:format("List", 1, "") }
        elseif query.watch then
            local version = tonumber(query.resourceVersion)
            return { chunks = events_since(version, rest, namespace, history.ended) }
        elseif rest == "jobs" then
            return {
                body = LIST:format("JobList", #history.ended + 1, job(namespace, history.ended)),
            }
        end
        local pods = {}
        for number = 1, shape.pods do
            pods[number] = pod(namespace, number, history.versions[number])
        end
        return { body = LIST:format("PodList", #history.ended + 1, table.concat(pods, ",")) }
    end, tls)
end

---@param shape {pods: integer, lines: integer, width: integer} the lines of each pod
function M.start(shape)
    local authority = certificates.authority()
    local child = process.spawn_function(serve, shape, authority:server())
    local url = "https://127.0.0.1:" .. http.port(child)
    return { child = child, url = url, ca_file = authority.cert_file }
end

return M
