local files = require("spec.support.files")
local ks = require("kubestatus")
local refusal = require("spec.support.expect").refusal

local function object(name)
    return ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: %s\n"):format(name)
end

local function indented(text)
    return (text:gsub("[^\n]+", "  %0"))
end

local function list(items)
    return "apiVersion: v1\nitems:\n-" .. indented(items):sub(2) .. "kind: List\n"
end

describe("YAML with repeated keys", function()
    for mistake, case in pairs({
        ["two objects"] = { object("a") .. object("b"), "line 5, column 1: a second object" },
        ["two kinds of one name"] = { object("a") .. object("a"):gsub("Pod", "Service"), "line 5" },
        ["two namespaces"] = {
            object("a") .. "  namespace: x\n" .. object("a") .. "  namespace: z\n",
            "line 6",
        },
        ["one namespace and the default"] = {
            object("a") .. "  namespace: x\nspec: {}\n" .. object("a"),
            "line 7",
        },
        ["two groups"] = { object("a"):gsub("v1", "example.com/v1") .. object("a"), "line 5" },
        ["an unnamed object and another"] = {
            object("a"):gsub("name", "generateName") .. object("b"),
            "line 5",
        },
        ["two bodies under one kind"] = {
            object("a") .. "spec: {}\nmetadata: {name: b}\nspec: {}\n",
            "line 6",
        },
        ["two clusters"] = { object("a") .. "  uid: x\n" .. object("a") .. "  uid: z\n", "line 6" },
        ["two lists"] = { list(object("a")) .. list(object("b")), "line 8, column 1" },
        ["a list and an object"] = { list(object("a")) .. object("b"), "line 8, column 1" },
        ["an object and a list"] = { object("a") .. list(object("b")), "line 5, column 1" },
        ["a later document"] = { object("a") .. "---\n" .. object("b") .. object("c"), "line 10" },
        ["two items"] = { list(object("a") .. object("b")), "line 7, column 3: a second item" },
        ["two items of the API's"] = {
            "kind: PodList\nitems:\n- metadata: {name: a}\n  metadata: {name: b}\n",
            "line 4, column 3",
        },
    }) do
        it("is refused where " .. mistake .. " run together", function()
            local text, place = case[1], case[2]
            refusal(place, ks.manifests(text))
            refusal(place, ks.snapshot({ text = text }))
            refusal(
                place,
                ks.snapshot({
                    path = files.temp_dir({ ["a.yaml"] = text, ["b.yaml"] = object("z") }),
                })
            )
        end)
    end

    for habit, text in pairs({
        ["a label"] = object("a") .. "  labels: {app: x, app: y}\n",
        ["a header"] = "apiVersion: v1\nkind: Pod\n" .. object("a"),
        ["a header with no name"] = "kind: Pod\nmetadata: {labels: {a: b}}\n" .. object("a"),
        ["a header with a namespace"] = object("a") .. "  namespace: x\n" .. object("a"),
        ["a header of another version"] = object("a"):gsub("v1", "v2") .. object("a"),
        ["a name, to override it"] = object("shared") .. "metadata: {name: a}\n",
        ["all of it"] = (object("a") .. "  generateName: a-\nspec: {}\n"):rep(2),
        ["its metadata"] = "metadata: {labels: {a: b}}\n" .. object("a") .. "metadata: {name: a}\n",
        ["a spec"] = object("a") .. "spec: {}\nspec: {}\n",
        ["a kind deeper down"] = object("a") .. "spec:\n" .. indented(object("b") .. object("c")),
        ["merged keys"] = "base: &base\n" .. indented(object("b")) .. "<<: *base\n" .. object("a"),
    }) do
        it("opens, as in kubectl, if it repeats " .. habit, function()
            assert.same({ { api_version = "v1", kind = "Pod", name = "a" } }, ks.manifests(text))
        end)
    end

    it("is judged by the last, as kubectl would apply it", function()
        local job = "kind: Job\nmetadata: {name: a}\n"
            .. "status: {conditions: [{type: Complete, status: 'True'}]}\nstatus: {active: 1}\n"
        assert.equal("InProgress", ks.status(job).status)
    end)
end)
