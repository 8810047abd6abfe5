local live = require("spec.support.live")
local scene_of = require("spec.explain.scene")

live.describe("a selector with a min_count of 0", function(cluster)
    local scene = scene_of(cluster)

    local function code_of(kind, timeout, must_exist)
        local options = { min_count = 0, timeout = timeout, must_exist = must_exist }
        local result, _, failure = scene.client:wait({ kind = kind, selector = "app=x" }, options)
        return (result or failure).code
    end

    it("is met by nothing", function()
        assert.equal("ok", code_of("job", 20))
        assert.equal("ok", code_of("job", 20, true))
    end)

    it("still waits for what it matches, and for its kind", function()
        scene.create("job", "x")
        assert.equal("timeout", code_of("job", 0.2))
        assert.equal("not_found", code_of("jbo", 20, true))
    end)
end)
