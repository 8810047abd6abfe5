-- Runs the commands of docs/migrating.md, as a shell would, beside those that they replace.
local control_plane = require("spec.support.control_plane")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")
local shell = require("spec.support.shell")

local PAGE = files.read(project.path("docs/migrating.md"))

---The rows of the first table under a heading, as lists of cells.
local function rows_under(heading)
    local rows = {}
    local body = PAGE:match("# " .. heading .. "\n.-\n|%-%-[^\n]*\n(.-\n)\n")
    for line in body:gsub("\\|", "\1"):gmatch("[^\n]+") do
        local cells = {}
        for cell in line:gmatch("| ([^|]*) ") do
            cells[#cells + 1] = (cell:match("^`([^`]*)`$") or cell):gsub("\1", "|")
        end
        rows[#rows + 1] = cells
    end
    return rows
end

local function sorted_lines(text, pattern)
    local found = {}
    for line in text:gmatch("[^\n]+") do
        found[#found + 1] = line:match(pattern)
    end
    table.sort(found)
    return found
end

local function pod_columns(text)
    return sorted_lines(text:gsub(" +", " "), "^%S+ %S+ %S+ %d+")
end

local function object_names(text)
    return sorted_lines(text:gsub("%.%a+/", "/"), "^%a+/%S+")
end

local function has(word)
    return function(text)
        return { text:match(word) }
    end
end

-- What the two commands of a row must both print, by the start of the first. The others print
-- nothing that a script would use.
local SAME_OUTPUT = {
    ["kubectl get pods %-o wide"] = pod_columns,
    ["kubectl get pods %-%-field"] = object_names,
    ["kubectl get all"] = object_names,
    ["kubectl logs"] = has("hello"),
    ["kubectl describe"] = has("BackoffLimitExceeded"),
}

-- More rows for the table of `kubectl wait`: kubectl's exit code, ours, and the arguments.
local MORE_WAITS = [[
0 0 deploy web --for condition=Progressing=true --timeout=-1s
0 0 --for=condition=Available deployments.v1.apps --all
0 0 --for=condition=Ready pods -l app=web --all-namespaces --field-selector=status.phase=Running
0 0 --for=condition=complete job/migrate
0 0 --for=condition=failed job/broken
0 0 --for=condition=Established crd/widgets.example.com
0 0 --for=condition=Available -R -f manifests
0 0 --for=jsonpath=.status.readyReplicas=1 deploy/web
0 0 --for=jsonpath='{.status.containerStatuses[0].ready}'=true pod -l app=web
0 0 --for='jsonpath={.status.conditions[?(@.type=="Available")].status}=True' deploy/web
0 0 --for=jsonpath='{.status.conditions[-1:].type}'=Complete job/migrate
0 0 --for=jsonpath='{.metadata.annotations.deployment\.kubernetes\.io/revision}'=1 deploy/web
0 0 --for=jsonpath='{.status.loadBalancer.ingress}' service/web
0 0 --for=delete pods -l app=absent
1 1 --for=condition=complete job/migrate job/broken --timeout=1s
1 2 --for=jsonpath='{.status.phase' pod -l app=web
1 3 --for=jsonpath='{.status.readyReplicas}'=2 deploy/web --timeout=0
1 3 --for=delete deploy/web --timeout=0
1 4 --for=condition=Ready pods -l app=absent --timeout=0
]]

local SHOP = objects.deployment(nil, "shop", { spec = { replicas = 0 } })
local SERVICE = { apiVersion = "v1", kind = "Service", metadata = { name = "shop" } }

local BAD_CHARTS = {
    ["cannot be rendered"] = { objects.merge(SHOP, { metadata = { name = "{{ fail }}" } }) },
    ["is refused"] = {
        objects.merge(SHOP, { spec = { minReadySeconds = 7 } }),
        objects.merge(SERVICE, { spec = { ports = { { port = 987654 } } } }),
    },
    ["never gets ready"] = {
        objects.deployment(
            nil,
            "shop",
            { spec = { replicas = 1, progressDeadlineSeconds = 1 }, container = { image = "new" } }
        ),
    },
}

live.describe("in the guide to migrating, #once", { private = true }, function(cluster)
    local folder, kubeconfig, logs, stuck_namespace

    local function run(line)
        local programs = {
            kubectl = { control_plane.program("kubectl"), "--kubeconfig", kubeconfig },
            helm = { helm.PROGRAM, "--kubeconfig", kubeconfig },
            kubestatus = {
                project.interpreter,
                project.path("bin/kubestatus"),
                "--kubeconfig",
                kubeconfig,
            },
        }
        local env = { HOME = folder, KUBESTATUS_BUILD = project.build }
        env.PATH = process.path_with(programs)
        return process.run({ "bash", "-o", "pipefail", "-c", line }, { cwd = folder, env = env })
    end

    local function assert_code(code, line)
        local result = run(line)
        assert.equal(tonumber(code), result.code, line .. "\n" .. result.stdout .. result.stderr)
        return result.stdout
    end

    lazy_setup(function()
        local plane, kubelet = cluster.plane, cluster.kubelet
        local namespace = plane:namespace()
        kubeconfig, logs =
            plane:write_kubeconfig({ namespace = namespace }), log_server.start(plane)
        local function start(workload, state)
            local pod = kubelet:await_pod(plane:create(workload))
            logs:write(pod, { "hello" })
            logs:finish(pod)
            kubelet[state](kubelet, pod)
        end
        local web, once = objects.deployment(namespace, "web"), { spec = { backoffLimit = 0 } }
        start(web, "ready")
        start(objects.job(namespace, "migrate", once), "succeeded")
        start(objects.job(namespace, "broken", once), "failed")
        kubelet:crash_looping(
            plane:create(objects.pod(namespace, "loop", { spec = { restartPolicy = "Always" } }))
        )
        plane:install_crd(objects.crd("Widget"))
        plane:create({ kind = "Secret", metadata = { namespace = namespace, name = "settings" } })
        local service = plane:create({
            kind = "Service",
            metadata = { namespace = namespace, name = "web" },
            spec = { type = "LoadBalancer", ports = { { port = 80 } } },
        })
        plane:patch_status(service, { loadBalancer = { ingress = { { ip = "192.0.2.1" } } } })
        plane:await_condition(web, "Available")
        plane:await_condition(objects.job(namespace, "migrate"), "Complete")
        plane:await_condition(objects.job(namespace, "broken"), "Failed")

        stuck_namespace = plane:namespace()
        local stuck =
            objects.deployment(stuck_namespace, "web", { spec = { progressDeadlineSeconds = 1 } })
        plane:create(stuck)
        start(objects.job(stuck_namespace, "migrate", once), "failed")

        local chart = helm.chart({ SHOP })
        folder = files.temp_dir({
            ["manifests/apps/web.json"] = json.encode(objects.deployment(nil, "web"))
                :gsub("\\/", "/"),
            ["manifests/Kustomization"] = "resources: [apps/web.json]\n",
        })
        shell.output({ "cp", "-r", chart, folder .. "/chart" })
    end)

    lazy_teardown(function()
        if logs then logs.child:stop() end
    end)

    local waits = rows_under("kubectl wait")
    for theirs, ours, arguments in MORE_WAITS:gmatch("(%d) (%d) ([^\n]+)") do
        table.insert(waits, { arguments, theirs, ours })
    end
    for _, row in ipairs(waits) do
        it("wait " .. row[1], function()
            assert_code(row[2], "kubectl wait " .. row[1])
            assert_code(row[3], "kubestatus wait " .. row[1])
        end)
    end

    for _, row in ipairs(rows_under("Other commands")) do
        it(row[1], function()
            local theirs, ours = assert_code(row[3], row[1]), assert_code(row[3], row[2])
            for start, gist in pairs(SAME_OUTPUT) do
                if row[1]:find(start) then
                    assert.is_not_nil(gist(theirs)[1])
                    assert.same(gist(theirs), gist(ours))
                end
            end
        end)

        if row[2]:find("kubestatus wait") then
            it(row[1] .. ", where it has failed", function()
                local healthy = kubeconfig
                kubeconfig = cluster.plane:write_kubeconfig({ namespace = stuck_namespace })
                finally(function()
                    kubeconfig = healthy
                end)
                assert_code(1, row[1] .. " --timeout 3s")
                assert_code(1, row[2])
            end)
        end
    end

    for flaw, templates in pairs(BAD_CHARTS) do
        local function assert_both_fail(lines, check)
            local chart = helm.chart(templates)
            for _, line in ipairs(lines) do
                -- Two good revisions, so that going back one too far shows.
                assert_code(0, "helm upgrade --install shop " .. helm.chart({}))
                local good = assert_code(0, "helm upgrade shop chart >&2 && helm get manifest shop")
                assert_code(1, (line:gsub("shop chart", "shop " .. chart):gsub("10m", "4s")))
                if check then check(good) end
            end
        end

        it("Helm's wait and ours fail on a chart that " .. flaw, function()
            local row = rows_under("Helm")[1]
            assert_both_fail({ row[1], row[2] })
        end)

        it("both ways to roll back undo a chart that " .. flaw, function()
            local theirs, ours = PAGE:match("In place of `([^`]*)`.-```sh\n(.-)```")
            assert_both_fail({ theirs .. " --timeout 4s", ours }, function(good)
                assert.equal(good, assert_code(0, "helm get manifest shop"))
            end)
            assert_code(0, "kubestatus wait --release shop --accept RolledBack")
        end)
    end

    for _, row in ipairs(rows_under("Helm")) do
        it(row[1], function()
            for _, line in ipairs({ row[1], row[2] }) do
                assert_code(0, "helm upgrade --install shop chart")
                assert_code(row[3], line)
            end
        end)
    end

    for _, row in ipairs(rows_under("kubedog")) do
        it(row[2], function()
            assert_code(row[3], row[2])
        end)
    end
end)
