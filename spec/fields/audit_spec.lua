local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local live = require("spec.support.live")
local objects = require("spec.support.objects")

local PINNED = "registry.example/app:latest@sha256:" .. ("0f"):rep(32)

local function audit(arguments, kubeconfig)
    return cli.run(arguments, { script = "examples/audit_images.lua", kubeconfig = kubeconfig })
end

local function pod(namespace, name, image, options)
    return objects.pod(namespace, name, objects.merge({ container = { image = image } }, options))
end

describe("the example audit_images, on a dump,", function()
    local function dump_of(items)
        return files.temp_file(json.encode({ kind = "List", items = items }))
    end

    it("says which images run where, and flags those that are in doubt", function()
        local web = { apiVersion = "apps/v1", kind = "ReplicaSet" }
        web.metadata = { name = "web-1", uid = "u" }
        local owned = { metadata = objects.owned_by(web) }
        local helpers = {
            initContainers = { { name = "init", image = "localhost:5000/tools" } },
            ephemeralContainers = { { name = "debug", image = "team/busybox:latest" } },
        }
        local dump = dump_of({
            pod("prod", "web-1-a", PINNED, owned),
            pod("prod", "web-1-b", PINNED, owned),
            pod("test", "lone", "registry.example/app:1", { pod_spec = helpers }),
            objects.merge(pod("test", "over", "old"), { status = { phase = "Succeeded" } }),
            objects.deployment("prod", "web"),
        })
        local result = audit({ "--from", dump, "registry.example", "localhost:5000" })
        assert.same({ 1, "" }, { result.code, result.stderr })
        assert.equal(
            ([[
localhost:5000/tools  [untagged]
    test pod/lone, init: 1
registry.example/app:1  [unpinned]
    test pod/lone, main: 1
%s
    prod replicaset/web-1, main: 2
team/busybox:latest  [latest; registry docker.io is not allowed]
    test pod/lone, ephemeral: 1
pods: 3, images: 4, flagged: 3
]]):format(PINNED),
            result.stdout
        )
    end)

    it("exits 0 if it flags nothing, and 2 if the dump is cut off", function()
        local dump = dump_of({ pod("prod", "a", PINNED) })
        assert.equal(0, audit({ "--from", dump }).code)
        local result = audit({ "--from", files.temp_file(files.read(dump):sub(1, -2)) })
        assert.same({ 2, "" }, { result.code, result.stdout })
        assert.matches("cut off", result.stderr)
    end)
end)

live.describe("the example audit_images", function(cluster)
    it("reads a cluster", function()
        local image = cluster.namespace .. ".example/app"
        cluster.plane:create(pod(cluster.namespace, "a", image))
        local result = audit({}, cluster.plane.kubeconfig)
        assert.equal(1, result.code)
        local expected = ("%s  [untagged]\n    %s pod/a, main: 1\n"):format(
            image,
            cluster.namespace
        )
        assert.matches(expected, result.stdout, 1, true)
    end)
end)
