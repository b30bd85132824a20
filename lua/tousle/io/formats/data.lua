-- USC-HairSalon strands.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return {
  read = { hair = formats.reader(core.read_data_file) },
  write = { hair = formats.writer(core.write_data_file) },
}
