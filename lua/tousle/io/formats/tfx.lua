-- TressFX 4 strands.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return {
  read = { hair = formats.reader(core.read_tfx) },
  write = { hair = formats.writer(core.write_tfx) },
  points = { 4, 8, 16, 32, 64 },
}
