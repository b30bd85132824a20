-- A simulation's complete state at one step, for `simulate { from = path }`.

local core = require "tousle.native"
local formats = require "tousle.io.formats"

return {
  read = { state = formats.reader(core.read_state) },
  write = { state = formats.writer(core.write_state) },
}
