-- Fails unless the command's modules and the viewer's fonts all come from the download's own folder.

local core = require "tousle.native"
local paths = require "tousle.paths"

local top = paths.folder(paths.folder(core.program())) .. "/"
local files = require("tousle.cli.viewing")("theme").fonts()
for _, name in ipairs { "tousle.paths", "argparse", "dkjson" } do
  files[#files + 1] = package.searchpath(name, package.path) or false
end
files[#files + 1] = package.searchpath("tousle.viewer", package.cpath) or false
for index, path in ipairs(files) do
  assert(path and core.real_path(path):sub(1, #top) == top, ("%d is %s"):format(index, path))
end
