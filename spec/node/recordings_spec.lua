-- What a real kubelet wrote in each of scenes.lua, replayed as a dump.
local cli = require("spec.support.cli")
local expectation = require("spec.node.expectation")
local files = require("spec.support.files")
local json = require("spec.support.json")
local ks = require("kubestatus")
local project = require("spec.support.project")
local scenes = require("spec.node.scenes")
local stage = require("spec.node.stage")

local EXIT_CODES = expectation.EXIT_CODES

local function recording(name)
    local path = project.path("spec/node/recordings/" .. name .. ".json")
    return path, json.decode(files.read(path)).recordedAt
end

describe("a recording from a real node", function()
    for _, name in ipairs(stage.names()) do
        local scene, target = scenes[name], stage.target_of(scenes[name])

        it("is explained: " .. name, function()
            local path, now = recording(name)
            local dump = assert(ks.snapshot({ path = path, namespace = name, now = now }))
            expectation.check(scene.expect, assert(dump:explain(target)))
        end)

        local function wait(...)
            local path, now = recording(name)
            return cli.run({ "wait", target, "-n", name, "--from", path, "--now", now, ... })
        end

        it("passes a wait only if it is well: " .. name, function()
            local result = wait()
            assert.equal(EXIT_CODES[scene.expect.status] or 3, result.code, result.stderr)
        end)

        if scene.expect.warnings then
            it("does not pass a strict wait: " .. name, function()
                local result = wait("--strict")
                assert.equal(3, result.code, result.stderr)
            end)
        end
    end
end)
