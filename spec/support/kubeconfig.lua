-- Writes a kubeconfig with one context, in block YAML as kubectl does.
--   local path = kubeconfig.write({ cluster = { server = url }, user = { token = "t" } })
-- `cluster` and `user` take kubeconfig's own keys; `namespace` is optional.
local files = require("spec.support.files")
local json = require("spec.support.json")
local lists = require("spec.support.lists")

local M = {}

local function yaml(value, indent)
    if type(value) ~= "table" or next(value) == nil then
        return " " .. json.encode(value):gsub("\\/", "/")
    end
    local lines = {}
    for _, key in ipairs(lists.sorted_keys(value)) do
        local label = type(key) == "number" and "-" or key .. ":"
        lines[#lines + 1] = "\n" .. indent .. label .. yaml(value[key], indent .. "  ")
    end
    return table.concat(lines)
end

function M.write(parts)
    local context = { cluster = "spec", user = "spec", namespace = parts.namespace }
    local config = {
        apiVersion = "v1",
        kind = "Config",
        ["current-context"] = "spec",
        clusters = { { name = "spec", cluster = parts.cluster } },
        users = { { name = "spec", user = parts.user or {} } },
        contexts = { { name = "spec", context = context } },
    }
    return files.temp_file(yaml(config, ""):sub(2) .. "\n", "kubeconfig")
end

return M
