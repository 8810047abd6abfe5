local files = require("spec.support.files")
local ks = require("kubestatus")
local project = require("spec.support.project")
local shell = require("spec.support.shell")

---An object's own names and those that it inherits.
local function public_names(object)
    local names = {}
    while type(object) == "table" do
        for name in pairs(object) do
            if name == "_VERSION" or not name:find("^_") then names[name] = true end
        end
        object = (getmetatable(object) or {}).__index
    end
    return names
end

describe("the manual #once", function()
    describe("has in docs/api.md or docs/compat.md every public name of", function()
        local page = files.read(project.path("docs/api.md"))
            .. files.read(project.path("docs/compat.md"))

        local function is_documented(owner, name)
            return page:find("`" .. owner:gsub("%.", "%%.") .. "[.:]" .. name .. "[`(]") ~= nil
        end

        ---The page lists the methods that several objects have under one `shared` owner.
        local function assert_documented(owner, object, shared)
            local names, missing = public_names(object), {}
            assert.is_not_nil(next(names))
            for name in pairs(names) do
                local is_there = is_documented(owner, name) or is_documented(shared or owner, name)
                local full_name = owner .. "." .. name
                if not is_there then table.insert(missing, full_name) end
            end
            table.sort(missing)
            assert.same({}, missing)
        end

        it("the module", function()
            assert_documented("ks", ks)
            assert_documented("ks.policy", ks.policy)
        end)

        it("a client and a cache", function()
            -- Neither sends anything until it is used.
            local client = assert(ks.connect({ server = "http://127.0.0.1:1" }))
            assert_documented("client", client, "source")
            assert_documented("cache", client:cache(), "source")
            client:close()
        end)

        it("a snapshot", function()
            local path = project.path("examples/sample/cluster.json")
            assert_documented("snapshot", assert(ks.snapshot({ path = path })), "source")
        end)

        it("a policy and a health checker", function()
            assert_documented("policy", ks.policy({}))
            assert_documented("checker", assert(ks.health()))
        end)
    end)

    it("links only to files and headings that exist", function()
        local function prose_of(path)
            return (files.read(path):gsub("```.-```", ""))
        end

        local function has_heading(path, anchor)
            for heading in ("\n" .. prose_of(path)):gmatch("\n#+ ([^\n]+)") do
                if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
                    return true
                end
            end
            return false
        end

        local readme, docs = project.path("README.md"), project.path("docs")
        local pages =
            shell.output({ "find", readme, docs, project.path("examples"), "-name", "*.md" })
        local checked, broken = 0, {}
        for path in pages:gmatch("[^\n]+") do
            for link in prose_of(path):gsub("`[^`\n]*`", ""):gmatch("%]%(([^)%s]+)") do
                if not link:find("^%a+:") then
                    checked = checked + 1
                    local file, anchor = link:match("^([^#]*)#?(.*)$")
                    file = file == "" and path or path:match("^.*/") .. file
                    if
                        not files.exists(file) or (anchor ~= "" and not has_heading(file, anchor))
                    then
                        table.insert(broken, path .. ": " .. link)
                    end
                end
            end
        end
        assert.is_true(checked > 0)
        assert.same({}, broken)
    end)
end)
