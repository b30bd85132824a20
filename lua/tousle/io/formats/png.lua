-- PNG pictures and maps.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local task = require "tousle.graph.task"

---@type tousle.Format
return {
  read = {
    image = function(file)
      return task.await(core.read_png(formats.bytes(file)), file)
    end,
  },
  write = {
    image = function(file, image)
      task.await(core.write_png(image, { path = file.path }), file)
    end,
  },
}
