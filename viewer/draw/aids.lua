-- What is drawn unlit to help with the work: a map on the skin, and the edges of cards.

local gl = require("viewer.native").gl
local gpu = require "viewer.draw.gpu"

local aids = {}

---@param copy viewer.Copy
---@param shot viewer.Shot
---@param call table with the target and the stencil
function aids.skin_map(copy, shot, call)
  local item = copy.item
  local uniforms = { slots = copy.buffers.slots, looks = copy.buffers.looks, radius = item.discs }
  uniforms.shift, uniforms.opacity = shot.shift(item), shot.quality.draft and 1 or 0.75
  call.program, call.box, call.depth = gpu.program("skin_map"), shot.box, true
  call.count = 6 * item.count
  gl.draw(call, setmetatable(uniforms, { __index = shot.view }))
end

---@param copy viewer.Copy
---@param shot viewer.Shot
---@param call table with the target and the stencil
function aids.wire(copy, shot, call)
  local item = copy.item
  local uniforms = { cards = copy.buffers.cards, stride = item.stride, shift = shot.shift(item) }
  uniforms.opacity = 0.5
  call.program, call.box, call.depth, call.wire = gpu.program("wire"), shot.box, true, true
  call.indices, call.count = copy.buffers.triangles, 3 * item.triangles
  gl.draw(call, setmetatable(uniforms, { __index = shot.view }))
end

return aids
