local cli = require("spec.support.cli")
local files = require("spec.support.files")
local helm = require("spec.support.helm")
local json = require("spec.support.json")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local README = files.read(project.path("README.md"))

local function words(line)
    return lists.words((line:gsub(" #.*", "")))
end

describe("the README #once", function()
    it("shows what the gate prints for a bad upgrade on a real node", function()
        local line, shown, code =
            README:match("```console\n%$ bin/kubestatus ([^\n]*)\n(.-)%$ echo %$%?\n(%d+)\n```")
        local path = project.path("spec/node/recordings/memory-lowered.json")
        local now = json.decode(files.read(path)).recordedAt
        local result = cli.run(lists.joined(words(line), { "--from", path, "--now", now }))
        assert.equal(shown, result.stdout .. result.stderr)
        assert.equal(tonumber(code), result.code)
    end)

    it("has a demo that shows a report and an explanation", function()
        local result = process.run({ "make", "demo" }, { cwd = project.path("."), timeout = 600 })
        assert.equal(0, result.code, result.stderr)
        assert.matches(
            "bin/kubestatus report.*QuotaExceeded.*bin/kubestatus explain.*Hint: ",
            result.stdout
        )
    end)
end)

live.describe("the README's examples on a cluster #once", { private = true }, function(cluster)
    local options

    lazy_setup(function()
        local plane = cluster.plane
        plane:create({ kind = "Namespace", metadata = { name = "shop" } })
        local job = plane:create(objects.job("shop", "migrate", { spec = { backoffLimit = 0 } }))
        cluster.kubelet:oom_killed(cluster.kubelet:await_pod(job))
        local chart = helm.chart({ objects.deployment(nil, "web") })
        helm.output({ plane = plane, namespace = "shop" }, { "install", "shop", chart })
        cluster.kubelet:ready(cluster.kubelet:await_pod(plane:get("Deployment", "shop", "web")))
        plane:await_condition(job, "Failed")
        local kubeconfig = plane:write_kubeconfig({ namespace = "shop" })
        local path = process.path_with({ helm = { helm.PROGRAM, "--kubeconfig", kubeconfig } })
        local folder = files.temp_dir()
        process.output({ "cp", "-r", chart, folder .. "/chart" })
        options = { kubeconfig = kubeconfig, env = { PATH = path }, cwd = folder }
    end)

    it("stop a release that Helm and kubectl let pass", function()
        local plane, staging = cluster.plane, { plane = cluster.plane, namespace = "staging" }
        local function deploy(container)
            local web = { spec = { replicas = 2 }, container = container }
            local chart = helm.chart({ objects.deployment(nil, "web", web) })
            helm.output(staging, { "upgrade", "--install", "shop", chart })
            return plane:get("Deployment", "staging", "web")
        end
        plane:create({ kind = "Namespace", metadata = { name = "staging" } })
        local web = deploy({ name = "app" })
        for _, pod in ipairs(cluster.kubelet:await_pods(web, 2)) do
            cluster.kubelet:ready(pod)
        end
        plane:await_condition(web, "Available")
        web = deploy({ name = "app", envFrom = { { secretRef = { name = "smtp" } } } })
        local pod = cluster.kubelet:await_pod(web)
        cluster.kubelet:waiting(pod, "CreateContainerConfigError", 'secret "smtp" not found')
        plane:await(web, function(current)
            return current.status.replicas == 3 and current.status.updatedReplicas == 1
        end)
        local kubectl_wait = words("wait deploy/web -n staging --for=condition=Available")
        assert.equal(0, plane:kubectl(kubectl_wait).code)

        local gate = words("wait --release shop -n staging --fail-on ConfigError")
        local result = cli.run(gate, options)
        assert.equal(1, result.code)
        assert.matches(
            "^deployment/web [^\n]*2 pods of revision 1 still serve%)\n  Changed: [^\n]*smtp",
            result.stdout
        )
    end)

    it("run as commands", function()
        local codes = {}
        for line in README:gmatch("\nbin/kubestatus ([^\n]*)") do
            local result = cli.run(words(line), options)
            codes[#codes + 1] = result.code
            assert.matches(line:find("^wait [^j]") and "web%S* Current" or "OOM", result.stdout)
        end
        assert.same({ 0, 1, 0, 0, 0 }, codes)
    end)

    it("run as Lua", function()
        local script = files.temp_file(README:match("```lua\n(.-)```"))
        local result = cli.run({}, objects.merge(options, { script = script }))
        assert.matches(
            "^failed\tOOM\tjob/migrate failed: .*\nweb%S+\tCurrent\tnil\tregistry.example/app:1\n$",
            result.stdout
        )
    end)
end)
