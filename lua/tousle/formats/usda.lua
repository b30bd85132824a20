-- USD text: BasisCurves as hair, and Mesh as a mesh.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.formats"
local task = require "tousle.task"

---@param file tousle.File
---@param take tousle.Take
local function stream(file, take)
  local options = take.options
  if options.up ~= "y" and options.up ~= "z" then
    errors.raise(file, "USD is Y up or Z up, so 'up' cannot be \"%s\"", options.up)
  end
  formats.output(file, function(output)
    local header = { unit = options.unit, z_up = options.up == "z" }
    if take.moving then
      header.fps, header.first, header.last = take.fps, options.frames[1], options.frames[2]
    end
    local writer = task.now(core.usd_begin(output, header), file)
    take:each(function(data, index)
      local add = core["usd_add_" .. take.node.type]
      task.await(add(writer, data, { frame = take.frames[index] }), file)
    end)
    task.await(core.usd_end(writer), file)
  end)
end

---@type tousle.Format
return {
  stream = { hair = stream, mesh = stream },
  velocities = true,
}
