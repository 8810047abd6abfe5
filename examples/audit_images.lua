#!/usr/bin/env lua5.4
-- Usage: audit_images.lua [--from DUMP] [REGISTRY...]
-- Says which images run where, in every namespace of the cluster or of a dump. It flags an image
-- that has no digest, above all with no tag or with `latest`, and one that is from none of the
-- registries given. It exits 1 if it has flagged any, and 2 if it could not read every pod.
local ks = require("kubestatus")

local FIELDS = {
    init = ".spec.initContainers[*].image",
    main = ".spec.containers[*].image",
    ephemeral = ".spec.ephemeralContainers[*].image",
}

local dump = arg[1] == "--from" and table.remove(arg, 1) and assert(table.remove(arg, 1), "no dump")
local allowed = {}
for _, registry in ipairs(arg) do
    allowed[registry] = true
end

local function or_exit(result, message)
    if result then return result end
    io.stderr:write(message, "\n")
    os.exit(2)
end

local function sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

local function findings_of(image)
    local findings = {}
    if not image:find("@%w+:%x+$") then
        local tag = image:match(":([^/:]+)$")
        findings[1] = not tag and "untagged" or tag == "latest" and "latest" or "unpinned"
    end
    -- As for a container runtime, the first part names a registry only if it looks like a host.
    local first = image:match("^([^/]*)/") or ""
    local registry = (first:find("[.:]") or first == "localhost") and first or "docker.io"
    if next(allowed) and not allowed[registry] then
        findings[#findings + 1] = "registry " .. registry .. " is not allowed"
    end
    return findings
end

-- By image and then by place, how many containers run it. The pods themselves are not kept.
local uses = {}
local function note(pod)
    local owner = ("%s/%s"):format((pod.owner_kind or "pod"):lower(), pod.owner_name or pod.name)
    for role, images in pairs(pod.fields) do
        local place = ("%s %s, %s"):format(pod.namespace or "-", owner, role)
        for _, image in ipairs(images) do
            uses[image] = uses[image] or {}
            uses[image][place] = (uses[image][place] or 0) + 1
        end
    end
end

local source = dump and or_exit(ks.snapshot({ path = dump, stream = true }))
    or or_exit(ks.connect())
local unfinished = "status.phase!=Succeeded,status.phase!=Failed"
local query = { all_namespaces = true, field_selector = unfinished, fields = FIELDS }
local count, flagged = or_exit(source:each_pod(query, note)), 0

local images = sorted_keys(uses)
for _, image in ipairs(images) do
    local findings = table.concat(findings_of(image), "; ")
    if findings ~= "" then flagged = flagged + 1 end
    print(ks.printable(findings == "" and image or ("%s  [%s]"):format(image, findings)))
    for _, place in ipairs(sorted_keys(uses[image])) do
        print(ks.printable(("    %s: %d"):format(place, uses[image][place])))
    end
end
print(("pods: %d, images: %d, flagged: %d"):format(count, #images, flagged))
os.exit(flagged == 0 and 0 or 1)
