-- The hair in the atlas's tiles, groomed with the ordinary operators on a narrow strip of skin.

local errors = require "tousle.errors"
local field = require "tousle.field"
local literal = require "tousle.graph.literal"
local op = require "tousle.graph.op"

local tiles = {}

---In the order of the atlas, from left to right. The last three are below the rest.
tiles.NAMES = {
  "dense",
  "sparse",
  "wisp",
  "dense_wavy",
  "sparse_wavy",
  "wisp_wavy",
  "dense_curly",
  "sparse_curly",
  "dense_short",
  "sparse_short",
  "cap",
}

---The option type for the side of an atlas.
tiles.size = op.type("integer", function(_, value, path, place)
  for power = 7, 12 do
    if value == 2 ^ power then return math.floor(value) end
  end
  errors.raise(
    place,
    "'%s' must be 128, 256, 512, 1024, 2048 or 4096, not %s",
    path,
    errors.describe(value)
  )
end)

---The option type for a part of an atlas.
tiles.rectangle = op.type("rectangle", function(_, value, path, place)
  local sides =
    op.check_one(op.list(path, op.number(path, { min = 0, max = 1 }), {}), value, path, place)
  if #sides ~= 4 or sides[1] == sides[3] or sides[2] == sides[4] then
    errors.raise(place, "'%s' must be { left, top, right, bottom } round some area", path)
  end
  return sides
end)

local WIDTH, DEPTH, LENGTH = 0.03, 0.004, 0.25

-- A tile's strands are a few times too thick, or none would pass an alpha test.
local DENSITIES = {
  dense = { count = 640, size = 0.003, pull = 0.7, loose = 1, shortest = 0.74, frizz = 0.0005 },
  sparse = { count = 190, size = 0.005, pull = 0.85, loose = 0.5, shortest = 0.6, frizz = 0.0008 },
  wisp = { count = 60, size = 0.007, pull = 1, loose = 0.2, shortest = 0.55, frizz = 0.0012 },
}

---@param width number
---@return tousle.Value
local function strip(width)
  return literal
    .mesh({
      points = { { 0, 0, 0 }, { width, 0, 0 }, { width, 0, -DEPTH }, { 0, 0, -DEPTH } },
      faces = { { 1, 2, 3, 4 } },
    })
    :scalp {}
end

---@param seed integer
---@return tousle.Value
local function cap(seed)
  return strip(0.55)
    :guides({ count = 4500, points = 6, length = 0.03, seed = seed })
    :length({ scale = 1 - 0.6 * field.random() ^ 0.7 })
    :scraggle({ amount = 0.0012, size = 0.02, per = "strand", seed = seed })
    :width { root = 0.00042, tip = 0.00018 }
end

---One ringlet: a lock that winds as one, and tightens towards its tip.
---@param count integer
---@param pitch number negative to wind the other way
---@param seed integer
---@return tousle.Value
local function ringlet(count, pitch, seed)
  return strip(0.018)
    :guides({ count = count, points = 96, length = LENGTH, seed = seed })
    :clump({ size = 0.05, amount = field.along { 0, 0.45, 0.5, 0.55, 0.8 }, seed = seed })
    :clump({ size = 0.003, amount = field.along { 0.1, 0.6, 0.9 }, seed = seed })
    :curl({
      radius = field.along { 0.001, 0.007, 0.007, 0.007, 0.006 }
        * field.random(0.85, 1.05, { per = "clump" }),
      pitch = pitch,
      phase = field.random(0, 80, { per = "clump" }) + field.random(0, 25),
    })
    :length({ scale = 1 - 0.2 * field.random() ^ 2 })
    :scraggle({
      amount = 0.0002 + 0.002 * field.random() ^ 12,
      size = 0.04,
      per = "strand",
      seed = seed,
    })
    :width { root = 0.00024, tip = 0.00012, taper = 0.3 }
end

---Separate, pointed hairs, for beards, brows and crops.
---@param count integer
---@param seed integer
---@return tousle.Value
local function tuft(count, seed)
  local across = field.plane { point = { 0.005, 0, 0 }, normal = { 1, 0, 0 } } * 200
  return strip(0.01)
    :guides({
      count = count,
      points = 10,
      length = 0.016,
      density = 1 - 0.8 * across * across,
      seed = seed,
    })
    :length({ scale = field.random(0.55, 1) * (1 - 0.2 * across * across) })
    :scraggle({ amount = field.along { 0.0003, 0.0014 }, size = 0.02, per = "strand", seed = seed })
    :width { root = 0.00026, tip = 0.00008, taper = 0.6 }
end

---@param name string
---@param seed integer
---@return tousle.Value
function tiles.groom(name, seed)
  if name == "cap" then return cap(seed) end
  local density, shape = DENSITIES[name:match("^%a+")], name:match("_(%a+)")
  if shape == "short" then return tuft(name == "dense_short" and 90 or 28, seed) end
  if shape == "curly" then
    return ringlet(
      name == "dense_curly" and 420 or 260,
      name == "dense_curly" and 0.052 or -0.045,
      seed
    )
  end
  -- Hair thins and shortens towards the edges, so that no card shows a straight side.
  local across = field.plane { point = { WIDTH / 2, 0, 0 }, normal = { 1, 0, 0 } } * (2 / WIDTH)
  local edge = across * across
  local spare = 1 - density.shortest
  local hair = strip(WIDTH)
    :guides({
      count = density.count,
      points = shape and 64 or 32,
      length = LENGTH,
      density = 1 - 0.75 * edge * edge,
      seed = seed,
    })
    :clump({
      size = density.size,
      amount = field.along { density.pull - 0.6, density.pull - 0.2, density.pull }
        * (1 - density.loose * field.random() ^ 2),
      seed = seed,
    })
    :scraggle({ amount = 0.0012, size = 0.07, per = "clump", seed = seed })
    :length {
      scale = (1 - spare * field.random() ^ 2)
        * field.random(0.9, 1, { per = "clump" })
        * (1 - 0.1 * edge),
    }
  if shape then
    local phase = field.random(0, 120, { per = "clump" })
    hair = hair:curl { radius = 0.0018, pitch = 0.06, phase = phase }
  end
  return hair
    :scraggle({
      amount = density.frizz * (0.15 + 3 * field.random() ^ 6),
      size = 0.05,
      per = "strand",
      seed = seed,
    })
    :width { root = 0.00024, tip = 0.00012, taper = 0.3 }
end

return tiles
