local files = require("spec.support.files")
local ks = require("kubestatus")
local live = require("spec.support.live")
local log_server = require("spec.support.log_server")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local refusal = require("spec.support.expect").refusal

local NOW = os.time() + 3600

-- What YAML readers are known to mistake.
local AWKWARD = {
    "12e45678",
    "1e3",
    "0123",
    "0x1f",
    "1_000",
    "12:99",
    "yes",
    "n",
    "~",
    "null",
    "",
    " ",
    ".inf",
    "2026-01-01",
    "<<",
    "=",
    "a: b",
    "- a",
    "#x",
    "%TAG",
    "one\ntwo\n",
    "\ttab",
    "né 😀",
    "\27[0m",
    "---",
    ("long words "):rep(30),
    "x\n==== START logs for y ====\n",
}

live.describe("kubectl's dumps", { controllers = false }, function(cluster)
    local namespace, logs

    local function kubectl(...)
        local result = cluster.plane:kubectl({ "--namespace", namespace, ... })
        assert.equal(0, result.code, result.stderr)
        return result.stdout
    end

    local function open(options)
        return assert(ks.snapshot(objects.merge(options, { now = NOW })))
    end

    local function api_list(accept)
        local path = "/api/v1/namespaces/" .. namespace .. "/pods"
        return cluster.plane:request("GET", path, nil, { Accept = accept }).body
    end

    lazy_setup(function()
        local plane, kubelet, annotations = cluster.plane, cluster.kubelet, {}
        namespace = plane:namespace()
        for index, text in ipairs(AWKWARD) do
            annotations["a" .. index] = text
        end
        local function pod(name, labels, spec)
            local metadata = { labels = labels, annotations = annotations }
            return plane:create(objects.pod(namespace, name, { metadata = metadata, spec = spec }))
        end
        logs = log_server.start(plane)
        local web = pod("12e45678", { tier = "web", rank = "10" })
        logs:set(web, '{"kind":"Pod"}\nkind: Pod\n---\nno line break')
        kubelet:ready(web)
        plane:patch_status(web, { podIP = "10.1.0.1", podIPs = { { ip = "10.1.0.1" } } })
        kubelet:oom_killed(pod("db", { tier = "db", rank = "9", ["example.com/x"] = "" }))
        kubelet:crash_looping(pod("loop", { rank = "high" }, { restartPolicy = "Always" }))
        pod("new", nil, { hostNetwork = true })
        plane:create(
            objects.event(web, "Unhealthy", "a,b=c", { source = { component = "kubelet" } })
        )
        plane:create(objects.event(web, "a,b=c", "odd", { reportingComponent = "other" }))
        plane:create(objects.job(namespace, "migrate"))
        plane:create(objects.deployment(namespace, "web"))
    end)

    lazy_teardown(function()
        if logs then logs.child:stop() end
    end)

    it("give what the API's own list gives", function()
        local options = { now = NOW, labels = true }
        local expected, folder =
            assert(ks.scan(api_list("application/json"), options)), files.temp_dir()
        assert.equal(4, #expected)
        local json = kubectl("get", "pods", "-o", "json")
        local texts = {
            json,
            kubectl("get", "pods", "-o", "yaml", "--show-managed-fields"),
            kubectl("get", "all,events", "-o", "yaml"),
            api_list("application/vnd.kubernetes.protobuf"),
            api_list("application/yaml"),
            process.output({ "jq", "-S", "." }, { stdin = api_list("application/json") }),
            process.output({ "jq", "-c", ".items[]" }, { stdin = api_list("application/json") }),
        }
        local dumps = {}
        for _, format in ipairs({ "json", "yaml" }) do
            local printed = kubectl("cluster-info", "dump", "-o", format)
            assert.matches("no line break==== END logs", printed, 1, true)
            texts[#texts + 1] = printed
            dumps[#dumps + 1] = { path = folder .. "/" .. format }
            kubectl("cluster-info", "dump", "-o", format, "--output-directory", dumps[#dumps].path)
        end
        for _, text in ipairs(texts) do
            dumps[#dumps + 1] = { path = files.temp_file(text) }
        end
        for index, dump in ipairs(dumps) do
            assert.same(expected, open(dump):pods({ labels = true }), "dump " .. index)
            dump.stream = true
            assert.same(expected, open(dump):pods({ labels = true }), "dump " .. index)
        end
    end)

    it("hold the same objects in YAML as in JSON", function()
        local from_json = open({ text = kubectl("get", "all,events", "-o", "json") })
        local from_yaml = open({ text = kubectl("get", "all,events", "-o", "yaml") })
        for _, kind in ipairs({ "pods", "jobs", "deployments", "events" }) do
            assert.same(assert(from_json:list(kind)), from_yaml:list(kind))
        end
        assert.equal(AWKWARD[1], from_yaml:get("pod/12e45678").metadata.annotations.a1)
    end)

    it("are told from its other output", function()
        refusal("table output", ks.snapshot({ text = kubectl("get", "pods", "-A", "-o", "wide") }))
        refusal("table output", ks.snapshot({ text = kubectl("get", "events") }))
        refusal("kubectl describe", ks.snapshot({ text = kubectl("describe", "pods") }))
        refusal("plain text", ks.snapshot({ text = kubectl("get", "pods", "-o", "name") }))
    end)

    describe("select as the server does", function()
        local dump
        lazy_setup(function()
            dump = open({ text = kubectl("get", "all,events", "-o", "json") })
        end)

        local function names(items)
            local found = {}
            for index, item in ipairs(items or {}) do
                found[index] = item.metadata.name
            end
            return items and table.concat(found, " ") or "refused"
        end

        local function compare(kind, parameter, option, selectors)
            for _, selector in ipairs(selectors) do
                local plane = cluster.plane
                local listed, items =
                    pcall(plane.list, plane, kind, namespace, { [parameter] = selector })
                if not listed then assert.matches("HTTP 400", items) end
                local selected = dump:list(kind, { [option] = selector })
                assert.equal(names(listed and items), names(selected), selector)
            end
        end

        it("by label", function()
            compare("Pod", "labelSelector", "selector", {
                "",
                " ",
                "tier",
                "!tier",
                "! tier",
                "tier=web",
                "tier==web",
                " tier = web ",
                "tier!=web",
                "tier=",
                "tier!=",
                "example.com/x=",
                "example.com/x",
                "tier in (web,db)",
                "tier in(db)",
                "tier notin (web)",
                "tier in ()",
                "example.com/x in ()",
                "example.com/x in (a,)",
                "tier in ( web , db ),rank>9",
                "rank<10",
                "rank>-1",
                "rank>x",
                "rank>=1",
                "rank>",
                "tier,rank",
                "tier,",
                ",tier",
                "tier,,rank",
                "tier=a b",
                "tier=-a",
                "tier=a-",
                "tier-",
                "tier=" .. ("a"):rep(64),
                "a/b/c",
                "A.com/x",
                "/x",
                "tier in web",
                "tier in (web",
                "tier IN (web)",
                "!tier=web",
                "tier=web=db",
                "=web",
                "tier!web",
                "tier=(web)",
                "in",
                "in=a",
                "tier=in",
                "tier in (in)",
            })
        end)

        it("by field", function()
            compare("Pod", "fieldSelector", "field_selector", {
                "metadata.name=db",
                "metadata.name==db",
                "metadata.name!=db",
                "metadata.namespace=other",
                "status.phase=Failed",
                "status.phase!=Running,spec.nodeName=",
                "spec.nodeName=" .. logs.node,
                "spec.restartPolicy=Always",
                "spec.hostNetwork=true",
                "spec.hostNetwork=false",
                "spec.schedulerName=default-scheduler",
                "status.podIP=",
                "status.podIPs=",
                "status.podIPs=10.1.0.1",
                "status.podIP=10.1.0.1",
                "spec.host=" .. logs.node,
                "status.phase=Failed,",
                "status.phase",
                "status.phase = Failed",
                "status.phase= Failed",
                "spec.image=x",
                "metadata.name=a=b",
                "metadata.name=a\\b",
                "status.phase in (Failed)",
            })
            compare("Event", "fieldSelector", "field_selector", {
                "involvedObject.name=12e45678",
                "involvedObject.apiVersion=v1",
                "reason=a\\,b\\=c",
                "type!=Warning",
                "source=kubelet",
                "source=other",
                "reportingComponent=other",
                "message=odd",
            })
            compare(
                "Job",
                "fieldSelector",
                "field_selector",
                { "status.successful=0", "status.failed=0" }
            )
        end)
    end)
end)
