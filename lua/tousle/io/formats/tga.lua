-- Truevision TGA maps.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return { read = { image = formats.reader(core.read_tga) } }
