local core = require "tousle.native"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local shape = require "tousle.characters.mannequin_shape"

---Lattice coordinates in metres, from stretches of `{ up to, spacing }` in millimetres.
---@param from number
---@param stretches number[][]
---@return number[]
local function lattice(from, stretches)
  local coordinates = { from / 1000 }
  for _, stretch in ipairs(stretches) do
    local steps = math.ceil((stretch[1] - from) / stretch[2])
    for step = 1, steps do
      coordinates[#coordinates + 1] = (from + (stretch[1] - from) * step / steps) / 1000
    end
    from = stretch[1]
  end
  return coordinates
end

---@return number[]
local function blobs()
  local numbers = {}
  local function add(vector, scale)
    for _, part in ipairs(vector) do
      numbers[#numbers + 1] = part * scale
    end
  end
  for _, blob in ipairs(shape) do
    for _, vector in ipairs { blob.at, blob.to or blob.at, blob.size, blob.to_size or blob.size } do
      add(vector, 0.001)
    end
    add(blob.rotate or { 0, 0, 0 }, 1)
    add({ blob.blend }, 0.001)
  end
  return numbers
end

return op.define {
  name = "mannequin",
  doc = "A bust to groom on, with UVs. Its origin is the base of the neck, and its crown 0.29 m up.",
  output = "mesh",
  motion = function(node)
    return require("tousle.characters.mannequin").motion(graph.data(node), node)
  end,
  evaluate = function()
    return core.blobs {
      blobs = blobs(),
      x = lattice(-240, { { -90, 7 }, { 90, 2.5 }, { 240, 7 } }),
      y = lattice(-215, { { 66, 6 }, { 205, 2 }, { 300, 5 } }),
      z = lattice(-120, { { -32, 5 }, { 14, 2.5 }, { 66, 5 }, { 118, 2.5 } }),
      pole = { 0, 0.16, 0 },
    }
  end,
}
