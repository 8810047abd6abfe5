-- A real node: Linux, containerd and a kubelet in qemu, with no need of root or KVM.
--   local plane = control_plane.start({ real_nodes = true })
--   local node = machine.boot(plane)          -- returns once it is ready
--   node:stop()                               -- pulls its plug
-- It reaches the API server and its own registry, on loopback, and nothing else. The registry has
-- one image, machine.IMAGE, which is busybox. `scripts/setup node` builds what it boots from.
local files = require("spec.support.files")
local json = require("spec.support.json")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

-- For logs, the API server calls the node by its name, which is therefore an address.
M.NAME = "127.0.0.11"
M.IMAGE = "registry.test/box:1"

-- The deadline, in seconds, for anything that should happen under emulation.
M.PATIENCE = 900

local FOLDER = project.path(".tools/node")
local MEMORY_MB = 2048

local function start_registry(port)
    local settings = json.encode({
        version = "0.1",
        storage = { filesystem = { rootdirectory = FOLDER .. "/images" } },
        http = { addr = "127.0.0.1:" .. port },
    })
    local path = files.temp_file((settings:gsub("\\/", "/")))
    return process.spawn({ FOLDER .. "/registry", "serve", path })
end

local function start_emulator(plane, registry_port)
    local port = process.free_port()
    local network = {
        "user,id=net,restrict=on",
        ("hostfwd=tcp:%s:%d-:%d"):format(M.NAME, port, port),
        "guestfwd=tcp:10.0.2.100:6443-cmd:socat - TCP:127.0.0.1:" .. plane.port,
        "guestfwd=tcp:10.0.2.101:80-cmd:socat - TCP:127.0.0.1:" .. registry_port,
    }
    local boot = "console=ttyS0 quiet mitigations=off panic=1 node=%s port=%d token=%s"
    local argv = { "qemu-system-x86_64", "-nographic", "-no-reboot" }
    for flag, value in pairs({
        accel = "tcg",
        cpu = "max",
        m = MEMORY_MB,
        kernel = FOLDER .. "/kernel",
        initrd = FOLDER .. "/initrd",
        append = boot:format(M.NAME, port, plane.token),
        drive = ("file=%s/disk,format=raw,if=virtio,snapshot=on"):format(FOLDER),
        netdev = table.concat(network, ","),
        device = "virtio-net-pci,netdev=net,romfile=",
    }) do
        argv[#argv + 1], argv[#argv + 2] = "-" .. flag, value
    end
    return process.spawn(argv)
end

local Machine = {}
Machine.__index = Machine

function Machine:stop()
    self.emulator:stop()
    self.registry:stop()
end

function M.boot(plane)
    assert(files.exists(FOLDER .. "/disk"), "there is no node to boot: run 'scripts/setup node'")
    local registry_port = process.free_port()
    local node = setmetatable({ registry = start_registry(registry_port) }, Machine)
    node.emulator = start_emulator(plane, registry_port)
    node.emulator:await(function()
        local object = plane:get("Node", nil, M.NAME)
        -- A new node is tainted until the controller has seen it ready.
        return object and not object.spec.taints
    end, M.PATIENCE, "the node was ready")
    return node
end

return M
