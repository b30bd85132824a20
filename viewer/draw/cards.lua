-- Draws an item of cards into the surfaces that light.glsl lights.

local cards = require "viewer.session.cards"
local core = require "tousle.native"
local gl = require("viewer.native").gl
local gpu = require "viewer.draw.gpu"

---The passes of a picture average the texels that a mipmap would.
---@param copy table
---@param atlas table its arrays
---@return table<string, any>
local function textures_of(copy, atlas)
  if copy.maps == copy.item.maps then return copy.textures end
  for _, texture in pairs(copy.textures or {}) do
    gl.free(texture)
  end
  copy.maps, copy.textures = copy.item.maps, {}
  for _, name in ipairs(cards.SHEETS) do
    copy.textures[name] = gl.texture("rgba8", atlas.size, atlas.size, atlas[name].address, 4, true)
  end
  return copy.textures
end

---@param copy viewer.Copy
---@param shot viewer.Shot
---@param call table with the target and the stencil
---@param pass integer from 0, or -1 for a picture of one pass
return function(copy, shot, call, pass)
  local item = copy.item
  local uniforms = { cards = copy.buffers.cards, stride = item.stride, shift = shot.shift(item) }
  local atlas = core.arrays(core.cards_atlas(item.cards))
  uniforms.pass, uniforms.relief = pass, atlas.depth
  for name, texture in pairs(textures_of(copy, atlas)) do
    uniforms[name] = texture
  end
  call.program, call.box, call.depth = gpu.program("cards"), shot.box, true
  call.indices, call.count = copy.buffers.triangles, 3 * item.triangles
  gl.draw(call, setmetatable(uniforms, { __index = shot.view }))
end
