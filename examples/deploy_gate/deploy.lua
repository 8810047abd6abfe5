#!/usr/bin/env lua5.4
-- Usage: deploy.lua [NAMESPACE] <MANIFESTS
-- Exits 0 once all that it has applied is ready. Otherwise it says why not, and exits 1.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local gate = require("gate")
local ks = require("kubestatus")

local client = assert(ks.connect({ namespace = arg[1] }))
local is_ready, why_not = gate(client, io.read("*a"), print)
if not is_ready then
    io.stderr:write(why_not, "\n")
    os.exit(1)
end
