---`status` and `explain` of a Helm release.
local Query = require("kubestatus.sync.query")
local Source = require("kubestatus.source")
local blame = require("kubestatus.helm.blame")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local failure = require("kubestatus.util.failure")
local policy = require("kubestatus.policy")
local revisions = require("kubestatus.helm.revision")
local sync = require("kubestatus.sync")
local tables = require("kubestatus.util.tables")

local M = {}

---@param query kubestatus.SyncedQuery
---@param target kubestatus.Target
---@return kubestatus.Record?
local function newest_secret(query, target)
    local secrets = {}
    revisions.add_secrets(query, target)
    sync.once(query)
    query:poll(function(_, change)
        if change.scope and change.scope.failure then error(change.scope.failure) end
        secrets[#secrets + 1] = change.record
    end)
    return revisions.newest(secrets)
end

---An object that is absent is no failure, and neither is a refusal that could only cost a cause.
---@param revision kubestatus.Revision
---@param ask fun(targets: kubestatus.Target[]): kubestatus.Answers[]
---@return table[]
local function answers_for_parts(revision, ask)
    local parts, answers = revisions.parts(revision), {}
    for index, found in ipairs(ask(parts)) do
        local err = found.failure
        if
            err
            and revision.is_deployed
            and not (err.absent == "object" or failure.is_absent_kind(err))
        then
            error(err)
        end
        answers[index] = found[1] or describe.absent(parts[index])
    end
    return answers
end

---@param source kubestatus.AnySource
---@param call kubestatus.Call
---@param target kubestatus.Target
---@param options {now: integer?, strict: boolean?, explains: boolean?}
---@param ask fun(targets: kubestatus.Target[]): kubestatus.Answers[]
---@return kubestatus.Answers answers for its objects if it is deployed, and else for the release
function M.inspect(source, call, target, options, ask)
    local secret =
        failure.within(revisions.purpose(target), newest_secret, Query.new(source, call), target)
    local revision = secret and revisions.of(secret)
    if not revision then
        local namespace = target.namespace or source.namespace
        return { failure = Source.not_found(revisions.RESOURCE.kind, namespace, target.release) }
    end
    local answers = (revision.is_deployed or options.explains) and answers_for_parts(revision, ask)
        or {}
    if revisions.is_reported_as_objects(revision) then return answers end

    local record, now = revision.record, options.now or source:now()
    local terms = tables.merged(revision.terms, { strict = options.strict })
    local own = options.explains and core.explain(record, {}, now, terms)
        or core.status(record, nil, now, terms)
    if revision.is_deployed then return tables.extend({ own }, answers) end
    for _, answer in ipairs(answers) do
        answer.done = policy._accepts_by_default(answer)
    end
    if options.explains then
        blame.apply(own --[[@as kubestatus.Diagnosis]], revision, answers)
    end
    return { own }
end

return M
