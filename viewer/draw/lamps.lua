-- The renderer's lamps, which turn with the camera, and their deep shadow maps in one atlas.

local core = require "tousle.native"
local gl = require("viewer.native").gl
local gpu = require "viewer.draw.gpu"
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local lamps = {}

local STUDIO, MAIN = core.lamps()

---The dome is lit a part at a time, in this many passes.
lamps.BANKS = 4

-- Each map's corner and side in the atlas, and the layers of hair that one line in it stands for.
local TILES = { { 0, 0, 1024, 0.25 }, { 0, 1024, 768, 0.4 }, { 768, 1024, 384, 0.5 } }
for index = 0, #STUDIO - MAIN - 1 do
  TILES[MAIN + 1 + index] = { 1024 + 256 * (index % 4), 256 * math.floor(index / 4), 256, 0.6 }
end

local NOWHERE = { 1e9, 1e9, 1e9, 1e9 }
local LEVELS = { 1, 4 } -- layers at the second and third knots

-- A line covers a texel for each step along its longer axis, which is on average this much longer.
local SLANT = 1.11

---@class viewer.Atlas
---@field knots any
---@field layers any
---@field targets any[]

---@return viewer.Atlas
function lamps.atlas()
  local knots, layers = gl.texture("rgba32f", 2048, 1792), gl.texture("rgba16f", 2048, 1792)
  return { knots = knots, layers = layers, targets = { gl.target(knots), gl.target(layers) } }
end

---@param axis number[]
---@param scale number
---@param offset number
---@return number[]
local function plane(axis, scale, offset)
  return { axis[1] * scale, axis[2] * scale, axis[3] * scale, offset }
end

---@param index integer
---@param shot viewer.Shot
---@return table
local function aim(index, shot)
  local lamp, tile, view = STUDIO[index], TILES[index], shot.view
  local around, above = math.rad(lamp.azimuth), math.rad(lamp.elevation)
  local toward = vector.scale(view.right, math.sin(around) * math.cos(above))
  toward = vector.add(toward, view.up, math.sin(above))
  toward = vector.add(toward, view.forward, -math.cos(around) * math.cos(above))
  local x = vector.unit(vector.cross({ 0, 1, 0 }, toward))
  local axes, extents = { x, vector.cross(toward, x) }, {}
  for k, axis in ipairs(axes) do
    extents[k] = 2 * vector.dot(util.map(axis, math.abs), shot.reach)
  end
  local texel = lamp.texel * shot.pixel * shot.quality.texel
  texel = math.max(texel, math.max(extents[1], extents[2]) / (tile[3] - 4))
  local map =
    { toward = plane(toward, 1, texel), texel = texel, box = { tile[1] + 1, tile[2] + 1 } }
  map.cast, map.read = { map_z = plane(toward, -1, 0), texel = texel }, {}
  for k, name in ipairs { "map_x", "map_y" } do
    local size, middle =
      math.floor(extents[k] / texel) + 2, vector.dot(shot.centre, axes[k]) / texel
    map.box[2 + k] = size
    map.cast[name] = plane(axes[k], 2 / (size * texel), -2 * middle / size)
    map.read[name] = plane(axes[k], 1 / texel, map.box[k] + size / 2 - middle)
  end
  return map
end

---@param atlas viewer.Atlas
---@param index integer
---@param shot viewer.Shot
---@return table
local function cast(atlas, index, shot)
  local map = aim(index, shot)
  local box = map.box
  local bordered = { box[1] - 1, box[2] - 1, box[3] + 2, box[4] + 2 }
  gl.clear { target = atlas.targets[1], box = bordered, color = NOWHERE }
  gl.clear { target = atlas.targets[2], box = bordered }
  local function draw(pass, define, call, uniforms)
    call.program, call.target = gpu.program("shadow", define), atlas.targets[pass]
    call.box, call.blend = box, pass == 1 and "min" or "add"
    gl.draw(call, setmetatable(uniforms, { __index = map.cast }))
  end
  for _, copy in ipairs(shot.solids) do
    local item = copy.item
    local name = item.cell < 4 * map.texel and "coarse" or "triangles"
    draw(1, "MESH", { indices = copy.buffers[name], count = item.arrays[name].size / 4 }, {
      positions = copy.buffers.positions,
      shift = shot.shift(item),
      turn = item.turn,
      per_metre = 0,
    })
  end
  for pass, define in ipairs { "KNOTS", "LAYERS" } do
    for _, copy in ipairs(shot.fibres) do
      local item = copy.item
      local per_metre = item.total / item.count / map.texel
      local share = math.min(item.width * per_metre / TILES[index][4], shot.most(item) / 2, 1)
      share = math.max(share, math.min(300 / item.count, 1))
      local from = shot.quality.draft and 0 or (index * 0.618 % 1) * (1 - share)
      local slots, first, count = copy:slots(from, from + share)
      local weight = item.width * per_metre / share
      draw(
        pass,
        define,
        { primitive = "lines", indices = copy.buffers.lines, first = first, count = count },
        {
          slots = slots,
          knots = atlas.knots,
          shift = shot.shift(item),
          per_metre = SLANT * per_metre / share,
          samples = { first + count * weight / LEVELS[1], first + count * weight / LEVELS[2] },
        }
      )
      shot.pause()
    end
  end
  return map
end

---The uniforms that light one pass. Maps are drawn when a shot first needs them.
---@param atlas viewer.Atlas
---@param shot viewer.Shot
---@param pass integer from 0
---@return table
function lamps.bank(atlas, shot, pass)
  local lists = { toward = {}, power = {}, map_x = {}, map_y = {}, tile = {} }
  local function append(name, numbers)
    for _, number in ipairs(numbers) do
      table.insert(lists[name], number)
    end
  end
  local each = (#STUDIO - MAIN) / lamps.BANKS
  for place = 1, MAIN + each do
    -- Neighbours on the dome's spiral face different ways, so a run of them lights all round.
    local dome = (pass + 1 + math.floor(pass / 16)) % lamps.BANKS * each
    local index = math.floor(place <= MAIN and place or place + dome)
    shot.maps[index] = shot.maps[index] or cast(atlas, index, shot)
    local map, lamp = shot.maps[index], STUDIO[index]
    local x, y, width, height = util.unpack(map.box)
    append("toward", map.toward)
    append("power", plane(lamp.power, place <= MAIN and 1 or lamps.BANKS, 0))
    append("map_x", map.read.map_x)
    append("map_y", map.read.map_y)
    append("tile", { x - 0.5, y - 0.5, x + width + 0.5, y + height + 0.5 })
  end
  lists.knots, lists.layers = atlas.knots, atlas.layers
  return lists
end

return lamps
