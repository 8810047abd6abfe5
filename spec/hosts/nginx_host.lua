-- Gives each spec of a live block a pod, a relay, and a way to start nginx with a client in `app`.
--   local host = nginx_host(cluster); host.start({}); host.server, host.link, host.pod
local busted = require("busted")
local files = require("spec.support.files")
local nginx = require("spec.support.nginx")
local objects = require("spec.support.objects")
local relay = require("spec.support.relay")

local CONNECT = "app.client = assert(ks.connect(settings.connect))\n"

local LOCATIONS = [[
    location = /pods { content_by_lua_block { answer(app.client:pods()) } }
    location = /kept { content_by_lua_block { answer(app.kept) } }
    location = /wait { content_by_lua_block {
        answer(app.client:wait("pod/" .. ngx.var.arg_name, {
            timeout = "10m",
            on_change = function()
                ngx.sleep(0.001)
                app.kept = (app.kept or 0) + 1
            end,
        }))
    } }
]]

return function(cluster)
    local host = {}

    function host.start(options)
        local connect = {
            server = host.link.url,
            token = cluster.plane.token,
            ca = files.read(cluster.plane.ca_file),
            namespace = cluster.namespace,
        }
        options.settings = { connect = options.connect or connect }
        options.init = CONNECT .. (options.init or "")
        options.server = LOCATIONS .. (options.server or "")
        host.server = nginx.start(options)
    end

    function host.await_kept(least)
        return host.server.child:await(function()
            local kept = host.server:get("/kept").json.result
            return kept and (not least or kept >= least) and kept
        end)
    end

    function host.await_result(path, wanted)
        host.server.child:await(function()
            return host.server:get(path).json.result == wanted
        end, nil, ("%s gave %s"):format(path, wanted))
    end

    busted.before_each(function()
        host.link = relay.start(cluster.plane.server)
        host.pod = cluster.plane:create(objects.pod(cluster.namespace, "web"))
    end)

    busted.after_each(function()
        host.server:stop()
        host.link:stop()
    end)

    return host
end
