---`status` and `explain` of a Helm release.
local Scheduler = require("kubestatus.source.cluster.scheduler")
local blame = require("kubestatus.helm.blame")
local core = require("kubestatus.core")
local failure = require("kubestatus.util.failure")
local json = require("kubestatus.json")
local policy = require("kubestatus.policy")
local read = require("kubestatus.backend.read")
local revisions = require("kubestatus.helm.revision")
local tables = require("kubestatus.util.tables")

---@alias kubestatus.Question fun(call: kubestatus.Call?, target: kubestatus.Target):
---    table?, string?, kubestatus.Failure?

local M = {}

---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param target kubestatus.Target
---@return kubestatus.Revision?, string?, kubestatus.Failure?
local function newest_revision(backend, call, target)
    local need = revisions.need(backend, target)
    local secrets, message, err = failure.within_returned(
        need.purpose,
        read.records(backend, call, need.resource, need, true)
    )
    local secret, revision
    if secrets then
        secret, message, err = failure.public(revisions.newest)(secrets)
    end
    if secret then
        revision, message, err = failure.public(revisions.of)(secret)
    end
    if revision or err then return revision, message, err end
    return read.not_found(revisions.RESOURCE.kind, need.namespace, target.release)
end

---@param call? kubestatus.Call
---@param revision kubestatus.Revision
---@param ask kubestatus.Question
---@return table[]?, string?, kubestatus.Failure?
local function ask_about_parts(call, revision, ask)
    local parts, answers, problem, cause = revisions.parts(revision), {}, nil, nil
    local function ask_about(worker, index)
        local part = parts[index]
        local answer, message, err = ask(worker, part)
        local is_absent = err and err.absent == "object" or failure.is_absent_kind(err)
        if err and not is_absent and (revision.is_deployed or not failure.is_tolerable(err)) then
            problem, cause = message, err
        end
        answers[index] = answer
            or tables.merged(read.ABSENT, { conditions = json.array() }, {
                kind = part.kind,
                namespace = part.namespace,
                name = part.name,
            })
    end
    local _, message, err =
        failure.public(Scheduler.for_each)(call, tables.sorted_keys(parts), ask_about)
    if err or cause then return nil, message or problem, err or cause end
    return answers
end

---@param backend kubestatus.Backend
---@param call? kubestatus.Call
---@param target kubestatus.Target
---@param options {now: integer?, strict: boolean?, explains: boolean?}
---@param ask kubestatus.Question about one object
---@return table[]? answers for its objects if it is deployed, and else for the release
---@return string? message
---@return kubestatus.Failure? failure
function M.inspect(backend, call, target, options, ask)
    local revision, message, err = newest_revision(backend, call, target)
    if not revision then return nil, message, err end
    local answers = {} ---@type table[]?
    if revision.is_deployed or options.explains then
        answers, message, err = ask_about_parts(call, revision, ask)
    end
    if not answers or revisions.is_reported_as_objects(revision) then
        return answers, message, err
    end

    local model, now = revision.record.model, options.now or backend:time()
    local terms = tables.merged(revision.terms, { strict = options.strict })
    local graph = core.graph()
    local own = options.explains and failure.try(graph.explain, graph, model, now, terms)
        or assert(core.status(model, nil, now, terms))
    if revision.is_deployed then return tables.extend({ own }, answers) end
    for _, answer in ipairs(answers) do
        answer.done = policy._accepts_by_default(answer)
    end
    ---@cast own kubestatus.Diagnosis
    if options.explains then blame.apply(own, revision, answers) end
    return { own }
end

return M
