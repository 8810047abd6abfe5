-- A few of the same checks on a real API server, whose selectors and discovery are not ours.
local cli = require("spec.support.cli")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local scenery = require("spec.agreement.scenery")
local ways = require("spec.agreement.ways")

local LOST = "InProgress NodeLost at Node//n2"

live.describe("the commands agree on a cluster", { controllers = false }, function(cluster)
    local make, nodes, client, kubeconfig

    ---Owners come first, and the server gives each object a uid of its own.
    local function create(family)
        local created, uids = {}, {}
        for index, object in ipairs(family) do
            local metadata, status = object.metadata, object.status
            local uid = metadata.uid
            metadata.uid, metadata.resourceVersion, object.status = nil, nil, nil
            for _, owner in ipairs(metadata.ownerReferences or {}) do
                owner.uid = uids[owner.uid] or owner.uid
            end
            created[index] = cluster.plane:patch_status(cluster.plane:create(object), status)
            uids[uid] = created[index].metadata.uid
        end
        return created
    end

    lazy_setup(function()
        make = scenery.at(os.time())
        nodes = create({
            make.node("n1", "healthy"),
            make.node("n2", "lost"),
            make.node("n3", "healthy"),
        })
    end)

    before_each(function()
        kubeconfig = cluster.plane:write_kubeconfig({ namespace = cluster.namespace })
        client = assert(ks.connect({ kubeconfig = kubeconfig }))
    end)

    after_each(function()
        client:close()
    end)

    local function deployment(name, first, second, third)
        local placements = { { "n1", first }, { "n2", second }, { "n3", third } }
        return create(make.deployment(cluster.namespace, name, placements))
    end

    local function check(expected, family)
        local neighbour = deployment("neighbour", "pulling", "unready", "ready")
        local case = {
            objects = lists.joined(family, neighbour, nodes),
            subject = family[1],
            others = { neighbour[1], nodes[2] },
            scope = { namespace = cluster.namespace },
            now = os.time(),
        }
        local path = files.temp_file(ways.dump_of(case))
        ways.assert_agree(
            expected,
            ways.on_client(client, case),
            ways.by_command(case, {}, { kubeconfig = kubeconfig })
        )
        ways.assert_agree(expected, ways.on_dump(case), ways.by_command(case, { "--from", path }))
    end

    local function fail_on_node_lost(...)
        local arguments = { "wait", "--fail-on=NodeLost", "--timeout=20s", "-o", "json", ... }
        local result = cli.run(arguments, { kubeconfig = kubeconfig })
        return result.code, ways.gist(json.decode(result.stdout).targets[1])
    end

    for name, states in pairs({
        ["is not ready"] = { "ready", "unready", "ready" },
        ["says that it is ready"] = { "ready", "ready", "unready" },
    }) do
        it("about a Deployment whose pod on a lost Node " .. name, function()
            local family = deployment("web", states[1], states[2], states[3])
            assert.same({ 1, LOST }, { fail_on_node_lost("deploy/web") })
            assert.same({ 1, LOST }, { fail_on_node_lost("deploy", "--all") })
            check(LOST, family)
        end)
    end

    it("that no Node bears on a Deployment that is Current", function()
        local family = deployment("web", "ready", "ready", "ready")
        assert.same({ 0, "Current" }, { fail_on_node_lost("deploy/web") })
        check("Current", family)
    end)

    it("that a lost Node does not bear on a Deployment with no pod there", function()
        local placements = { { "n1", "pulling" }, { "n3", "ready" } }
        check("InProgress ImagePull", create(make.deployment(cluster.namespace, "web", placements)))
    end)
end)
