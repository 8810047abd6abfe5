local ks = require("kubestatus")
local lists = require("spec.support.lists")
local live = require("spec.support.live")
local json = require("spec.support.json")

local WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n"

describe("a number in YAML", function()
    it("counts in a verdict, however it is written", function()
        local text = WIDGET .. "  replicas: %s\nstatus: {replicas: 3, readyReplicas: 1}\n"
        assert.same(ks.status(text:format("3")), ks.status(text:format("0x3")))
        assert.equal("InProgress", ks.status(text:format("0x3")).status)
    end)
end)

live.describe("scalars in YAML", function(cluster)
    it("have the values that kubectl gives them", function()
        local scalars = lists.words([[
            0 -0 00 0400 010 089 0_7 0x3 0X1F -0x10 +0x10 0o17 0O17 0b101 -0b11 0B1 1_000 1__0 1_ _1
            +1 +.5 .5 -.5 1. 1.e3 1e3 1E-2 01.50 0e1 1_0.5 .5_0 . -. + +-1 0x 0xg 0b2 0o8 1e 1e+ e3
            12e45678 1:30 1.2.3 2026-01-01 0x1p3 0x1.8 0xFFFFFFFFFFFF 0x10000000000000000
            -0xFFFFFFFFFFFFFFFF 0777777777777777777777777 yes No ~]])
        local text = WIDGET
        for _, scalar in ipairs(scalars) do
            text = ("%s  '%s': %s\n"):format(text, scalar, scalar)
        end
        local arguments = lists.words("label --local -f - -o json a=b")
        local theirs = json.decode(cluster.plane:kubectl(arguments, { stdin = text }).stdout).spec
        theirs["~"] = nil
        assert.same(theirs, assert(ks.snapshot({ text = text }):get("widget/w")).spec)
    end)
end)
