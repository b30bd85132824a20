-- Draws a mesh in its own colours and textures, one run of triangles at a time.

local core = require "tousle.native"
local gl = require("viewer.native").gl
local gpu = require "viewer.draw.gpu"

---Makes a texture for each image that is new, and frees those that are no longer used.
---@param copy viewer.Copy
local function refresh(copy)
  local before = copy.pictures
  copy.pictures = {}
  for _, finish in ipairs(copy.item.finishes) do
    local image = finish.image
    if image and not copy.pictures[image] then
      local own = core.arrays(image)
      copy.pictures[image] = before[image]
        or gl.texture("rgba8", own.width, own.height, own.pixels.address, own.channels)
      before[image] = nil
    end
  end
  for _, texture in pairs(before) do
    gl.free(texture)
  end
end

---@param copy viewer.Copy
---@param shot viewer.Shot
---@param call table with the target and the stencil
return function(copy, shot, call)
  local item, first = copy.item, 0
  local uniforms = setmetatable(
    { shift = shot.shift(item), turn = item.turn },
    { __index = shot.view }
  )
  for name, buffer in pairs(copy.buffers) do
    uniforms[name] = buffer
  end
  refresh(copy)
  call.box, call.depth = shot.box, true
  for _, run in ipairs(core.material_runs(item.data)) do
    local finish = item.finishes[run.material]
    uniforms.color, uniforms.cutoff = finish.color, finish.cutoff
    uniforms.picture = copy.pictures[finish.image]
    call.program = gpu.program("finish", finish.image and "PICTURE")
    call.first, call.count, first = 3 * first, 3 * (run.ends - first), run.ends
    gl.draw(call, uniforms)
  end
end
