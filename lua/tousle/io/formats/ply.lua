-- Stanford PLY meshes.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return { read = { mesh = formats.reader(core.read_ply) } }
