local cli = require("spec.support.cli")
local clients = require("spec.support.clients")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local objects = require("spec.support.objects")
local scene_of = require("spec.explain.scene")
local world = require("spec.report.world")

local function on_dump(line, items)
    return cli.run(lists.words(line .. " --from -"), { stdin = world.text(items) })
end

describe("kubectl's habits #once", function()
    for line, words in pairs({
        ["wait -k overlays/prod"] = "kubectl kustomize overlays/prod | kubestatus wait -f -",
        ["status --kustomize=base"] = "kubectl kustomize base | kubestatus status -f -",
        ["rollout status deploy/web -n shop"] = "kubestatus wait deploy/web",
        ["-n shop rollout status sts db"] = "kubestatus wait sts db",
        ["rollout status -n shop ds/log"] = "kubestatus wait ds/log",
        ["wait -f https://u:hunter2@manifests.example/a.yaml"] = "curl -fsSL URL |",
        ["wait pod/a --for=ready"] = "--for takes condition=TYPE",
        ["wait pod/a --for=delete --for=condition=Ready"] = "nothing else",
        ["wait pod/a --follow --from x"] = "no logs to follow",
        ["wait --release a -A"] = "give -n",
        ["status --tokn=hunter2 pod/a"] = "did you mean '--token'",
    }) do
        it("answers " .. line, function()
            local result = cli.run(lists.words(line))
            assert.same({ 2, "" }, { result.code, result.stdout })
            assert.matches(words, result.stderr, 1, true)
            assert.not_matches("hunter2", result.stderr)
        end)
    end

    for reason, state in pairs({ CrashLoopBackOff = "looping", ErrImagePull = "pulling" }) do
        it("take " .. reason .. " for its cause", function()
            local pods = { world.pod("p", state) }
            assert.equal(3, on_dump("wait pod/p --fail-on OOMKilled,FailedMount", pods).code)
            assert.equal(1, on_dump("wait pod/p --fail-on " .. reason, pods).code)
        end)
    end

    it("say in an annotation why a wait could not begin", function()
        local result = cli.run({ "wait", "job/x", "-o", "github" })
        assert.matches("^::error [^\n]*no cluster is configured", result.stdout)
    end)

    it("say that a wait is done when its condition holds of an object that is not", function()
        local items = { world.job("j", "Failed"), world.job("k", "Complete") }
        local met = on_dump("wait job/j --for condition=Failed", items)
        assert.equal(0, met.code)
        assert.matches("Done: what was waited for holds", met.stdout)
        assert.not_matches("Done:", on_dump("wait job/j", items).stdout)
        assert.not_matches("Done:", on_dump("wait job/k --for condition=Complete", items).stdout)
    end)

    it("take the category all on a dump", function()
        local items = { world.pod("p", "ready"), world.job("j", "Failed") }
        assert.matches("job/j .*\npod/p ", on_dump("status all", items).stdout)
        assert.equal(1, on_dump("wait all --all", items).code)
        assert.matches("all is a category", on_dump("wait all/p", items).stderr)
    end)
end)

describe("a method that is called with a dot", function()
    it("says so", function()
        local client = assert(ks.connect({ server = "http://127.0.0.1:1" }))
        for _, call in ipairs({
            client.pods,
            client.close,
            client:cache().run,
            ks.policy({}).decide,
            ks.scanner().feed,
            assert(ks.health()).check,
        }) do
            for _, argument in ipairs({ { namespace = "shop" }, "job/x", false }) do
                assert.error_matches(function()
                    call(argument or nil)
                end, "call it with a colon")
            end
        end
    end)
end)

live.describe("on a cluster, #once", function(cluster)
    local scene = scene_of(cluster)

    local function run(line, kubeconfig)
        local arguments = lists.joined({ "-n", cluster.namespace }, lists.words(line))
        return cli.run(arguments, { kubeconfig = kubeconfig or cluster.plane.kubeconfig })
    end

    describe("kubectl's connection flags", function()
        local plane

        local function user_refused(flags, kubeconfig)
            local result = run(flags .. " pods", kubeconfig)
            assert.equal(5, result.code, result.stderr)
            return result.stderr:match('User "(.-)"')
        end

        before_each(function()
            plane = cluster.plane
        end)

        it("need no kubeconfig", function()
            local access = ("--server %s --token %s "):format(plane.server, plane.tokens.bob)
            assert.equal(
                "bob",
                user_refused(access .. "--certificate-authority " .. plane.ca_file, "/absent")
            )
            assert.equal(
                "bob",
                user_refused(access .. "--insecure-skip-tls-verify=true", "/absent")
            )
            assert.matches("cannot verify", run(access .. "pods", "/absent").stderr)
        end)

        it("replace only their own part of one", function()
            local moved = plane:write_kubeconfig({
                user = "bob",
                cluster = { server = "https://127.0.0.1:1" },
            })
            assert.equal("bob", user_refused("-s " .. plane.server, moved))
            assert.equal("carol", user_refused("--token " .. plane.tokens.carol))
        end)

        it("choose its cluster and user", function()
            local config = files.temp_file(json.encode({
                clusters = {
                    {
                        name = "live",
                        cluster = {
                            server = plane.server,
                            ["certificate-authority"] = plane.ca_file,
                        },
                    },
                },
                users = { { name = "robert", user = { token = plane.tokens.bob } } },
            }))
            assert.equal("bob", user_refused("--cluster live --user robert", config))
            assert.matches(
                "did you mean robert",
                run("pods --cluster live --user robrt", config).stderr
            )
            assert.matches("no cluster", run("pods --user robert", config).stderr)
        end)

        it("impersonate", function()
            assert.equal("dave", user_refused("--as dave"))
            assert.equal(0, run("pods --as dave --as-group staff --as-group system:masters").code)
            assert.equal(2, run("pods --as-group system:masters").code)
        end)
    end)

    it("the category all has the custom kinds that say so", function()
        local crd = objects.crd("Tagalong")
        crd.spec.names.categories = { "extras", "all" }
        cluster.plane:install_crd(crd)
        finally(function()
            cluster.plane:delete(crd)
            cluster.plane:await_absence(crd)
        end)
        local stalled = cluster.plane:create(objects.custom(crd, cluster.namespace, "t"))
        cluster.plane:patch_status(
            stalled,
            { conditions = { { type = "Stalled", status = "True" } } }
        )
        scene.ended_job("j", "succeeded")
        local no_cache = "--cache-dir=" .. files.temp_dir()
        local listed =
            cluster.plane:kubectl({ "get", "all", "-oname", "-n", cluster.namespace, no_cache })
        local expected = lists.words((listed.stdout:gsub("%S+/", "")))
        table.sort(expected)
        local names = clients.names(json.decode(run("status all -o json").stdout))
        table.sort(names)
        assert.same(expected, names)
        assert.matches("tagalong/t failed", run("wait all --all").stderr)
        assert.matches("tagalong/t failed", run("wait extras --all").stderr)
        assert.equal(0, run("wait all -l app=j").code)
    end)

    it("a successful wait names each target once", function()
        scene.ended_job("j", "succeeded")
        local result = run("wait job/j")
        assert.same({ "", 1 }, { result.stderr, select(2, result.stdout:gsub("job/j", "")) })
        assert.equal("job/j\n", run("wait job/j -o name").stdout)
    end)

    describe("a namespace that does not exist", function()
        local WORDS = "The namespace shpo does not exist"

        for line, code in pairs({
            ["report --policy POLICY"] = 4,
            ["report -o junit"] = 0,
            ["report --policy POLICY --strict"] = 4,
            ["wait deploy --all --min-count 0"] = 0,
            ["wait deploy,sts --all --min-count 0 --strict"] = 4,
            ["wait job/old --for delete"] = 0,
            ["wait job/old --for delete --strict"] = 4,
            ["wait job/new --timeout 0"] = 4,
            ["wait --release shop --must-exist"] = 4,
        }) do
            it("is named by " .. line, function()
                local words = line:gsub("POLICY", files.temp_file("[]", "policy.yaml"))
                local result = run(words .. " -n shpo")
                assert.equal(code, result.code, result.stderr)
                assert.matches(WORDS, result.stdout .. result.stderr)
                result = run(words)
                assert.not_matches("does not exist", result.stdout .. result.stderr)
            end)
        end

        it("goes unnoticed without the right to read namespaces", function()
            local client =
                scene.client_with({ { resources = { "jobs" }, verbs = { "list", "watch" } } })
            local result = client:wait(
                { kind = "jobs", selector = "" },
                { min_count = 0, strict = true }
            )
            assert.same({}, assert(result).targets)
        end)
    end)
end)
