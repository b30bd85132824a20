-- Motion blur: a frame as the mean of pictures that are taken while its shutter is open.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"

local blur = {}

blur.OPTION = op.group("blur", {
  op.number("shutter", {
    default = 0.5,
    min = 0,
    max = 2,
    doc = "For how many frames the shutter is open, centred on the frame.",
  }),
  op.integer(
    "samples",
    { default = 8, min = 2, max = 64, doc = "The number of pictures that are averaged." }
  ),
}, { optional = true, doc = "Motion blur: true, or its settings." })

---@param frame number
---@param options { fps: number, blur?: { shutter: number, samples: integer }|false }
---@param place tousle.Place
---@param draw fun(seconds: number): any
---@return any image
function blur.draw(frame, options, place, draw)
  local open, pictures = options.blur, {}
  if not open or open.shutter == 0 then return draw(frame / options.fps) end
  for index = 1, open.samples do
    local offset = open.shutter * ((index - 0.5) / open.samples - 0.5)
    pictures[index] = draw((frame + offset) / options.fps)
  end
  return task.await(core.blur { pictures = pictures }, place)
end

return blur
