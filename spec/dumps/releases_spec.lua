-- Helm's records in a dump: what is shown of one, which objects it means, and what a capture keeps.
local captures = require("spec.support.captures")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local ks = require("kubestatus")
local objects = require("spec.support.objects")
local refusal = require("spec.support.expect").refusal
local tables = require("kubestatus.util.tables")

local SHOP = { release = "shop" }
local MANIFESTS = {
    objects.deployment(nil, "web"),
    { kind = "Secret", metadata = { name = "s" }, stringData = { hunter2 = "x" } },
    { kind = "NetworkPolicy", metadata = { name = "np" }, spec = { hunter2 = ks.null } },
}

local function dump_of(...)
    return assert(ks.snapshot({ text = json.encode({ ... }) }))
end

local function failed(description, number)
    return helm.record(
        "a",
        number or 2,
        { status = "failed", description = description },
        MANIFESTS
    )
end

describe("Helm's description of a revision", function()
    local CONTAINERS = "spec.template.spec.containers"
    for _, case in ipairs({
        { 'deployments.apps "web" is forbidden: hunter2', "deployment/web; is forbidden" },
        { 'networkpolicies.networking.k8s.io "np" has hunter2', "networkpolicy/np" },
        { 'cannot patch "web" with kind Deployment: hunter2', "deployment/web" },
        { "failed (a/s; /v1, Kind=Secret): hunter2", "secret/s" },
        { "name: web, kind: Deployment, status: hunter2", "deployment/web" },
        { "resource Deployment/a/web not ready. hunter2", "deployment/web; not ready" },
        { 'Secret "hunter2" not found; Service "web" not found', "not found" },
        {
            CONTAINERS .. '[0].image: Invalid value: "hunter2"',
            CONTAINERS .. "[0].image: Invalid value",
        },
        {
            "." .. CONTAINERS .. '[name="hunter2"].image: expected string',
            CONTAINERS .. ".image: expected string",
        },
        { CONTAINERS .. "[2222]: Too many", CONTAINERS .. ": Too many" },
        { "stringData.hunter2: Too long", "stringData: Too long" },
        { "[spec.hunter2: Required value", "spec: Required value" },
        { ".spec.template: field not declared in schema", "spec: field not declared in schema" },
        { "Rollback to 1 hunter2: failed post-install", "post-install hook failed" },
        { ("hunter2"):rep(50) .. "Unauthorized connection refused", "connection refused" },
    }) do
        local description, shown = case[1], case[2]
        it("is shown as: " .. shown, function()
            local release = assert(dump_of(failed(description)):explain(SHOP))[1]
            assert.equal("Revision 2 is failed: " .. shown, release.message)
            assert.not_matches("hunter2", json.encode(release))
        end)
    end
end)

describe("a release's manifests", function()
    local function status_with(...)
        return dump_of(helm.record("a", 1, { status = "deployed" }, { ... })):status(SHOP)
    end

    it("may be lists, whose items take their kind", function()
        local jobs = { kind = "JobList", items = { { metadata = { name = "seed" } } } }
        local found = tables.map(assert(status_with(jobs, MANIFESTS[2])), function(verdict)
            return verdict.kind .. "/" .. verdict.name .. " " .. verdict.status
        end)
        assert.same({ "Job/seed NotFound", "Secret/s NotFound" }, found)
    end)

    it("are refused if one names no object", function()
        local words = "which helm get manifest prints: the manifests: a manifest of Job has no"
        refusal(words, status_with(MANIFESTS[1], { kind = "Job", metadata = {} }))
    end)
end)

describe("a capture of a release's history", function()
    local records = {
        failed("context canceled", 1),
        helm.record("a", 2, { status = "superseded" }, MANIFESTS),
        failed("Unauthorized", 3),
        helm.record("a", 4, { status = "deployed", description = "Rollback to 2" }, MANIFESTS),
    }

    local function capture_of(target)
        local path, dump = captures.path(), dump_of(records[1], records[2], records[3], records[4])
        local answer = assert(dump:explain(target, { capture = path }))
        assert.same(answer, captures.open(path):explain(target))
        return files.read(path)
    end

    local function records_in(text)
        local found = {}
        for _, item in ipairs(json.decode(text).items) do
            local version = item.metadata and item.metadata.labels.version
            found[#found + 1] = version and version .. (item.revision and " read" or "")
        end
        return found
    end

    it("has each record once, and reads only those that can be judged", function()
        assert.same({ "1", "2", "3 read", "4 read" }, records_in(capture_of(SHOP)))
        local first = { release = "shop", revision = 1 }
        assert.same({ "1 read", "2", "3", "4 read" }, records_in(capture_of(first)))
    end)

    it("is refused if a field is lost, unknown or of the wrong type", function()
        local text = capture_of(SHOP)
        for good, bad in pairs({
            ['"back_to":2'] = '"back_to":-2',
            ['"back_to"'] = '"back"',
            ['"status":"deployed","summary"'] = '"summary"',
            ['"summary":"Rollback to 2"'] = '"summary":null',
            ['"key":"[^"]*",'] = "",
            ['"hooks":{}'] = '"hooks":{"a":1}',
        }) do
            local damaged = captures.open(files.temp_file((text:gsub(good, bad))))
            refusal("is damaged", damaged:explain(SHOP))
        end
    end)
end)

describe("a release's Job that its TTL has removed", function()
    local job = objects.job(nil, "x", { spec = { ttlSecondsAfterFinished = 0 } })
    local record = helm.record("a", 1, { status = "deployed" }, { job })

    for name, test in pairs({ jsonpath = "{.status.succeeded}=1", done = next }) do
        it("is gone for a wait whose " .. name .. " would have to read it", function()
            local dump = dump_of(record, objects.job("a", "other"))
            assert.equal("ok", assert(dump:wait(SHOP)).code)
            local _, message, failure = dump:wait(SHOP, { [name] = test })
            assert.equal("gone", failure.code)
            assert.equal("job/x: Its TTL removed it before it could be read", message)
        end)
    end
end)
