-- Cem Yuksel's hair files.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return {
  read = { hair = formats.reader(core.read_hair_file) },
  write = { hair = formats.writer(core.write_hair_file) },
}
