std = "min"
max_line_length = 100

-- Code picks between these at run time, to suit whichever Lua or host it is on.
read_globals = {
    "jit",
    "ngx",
    "unpack",
    math = { fields = { "tointeger", "type" } },
    package = { fields = { "searchpath" } },
    table = { fields = { "unpack" } },
}

files["spec"] = { std = "+busted" }
files["packaging/spec"] = { std = "+busted" }
files["examples/**/*_spec.lua"] = { std = "+busted" }
files["types"] = { unused_args = false }
files["examples/openresty"] = { std = "ngx_lua" }
files["examples/haproxy"] = { read_globals = { "core" } }
