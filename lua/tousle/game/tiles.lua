-- The hair in the atlas's tiles, groomed with the ordinary operators on a narrow strip of skin.

local field = require "tousle.field"
local literal = require "tousle.literal"
local util = require "tousle.util"

local tiles = {}

---In the order of the atlas, from left to right. The cap's strip is below the rest.
tiles.NAMES = {
  "dense",
  "sparse",
  "wisp",
  "dense_wavy",
  "sparse_wavy",
  "wisp_wavy",
  "dense_curly",
  "sparse_curly",
  "cap",
}

local WIDTH, DEPTH, LENGTH = 0.03, 0.004, 0.25

-- A tile's strands are a few times too thick, or none would pass an alpha test.
local DENSITIES = {
  dense = { count = 520, size = 0.0035, pull = 0.6, shortest = 0.72, frizz = 0.0005 },
  sparse = { count = 190, size = 0.005, pull = 0.8, shortest = 0.6, frizz = 0.0008 },
  wisp = { count = 60, size = 0.007, pull = 1, shortest = 0.55, frizz = 0.0012 },
}
local CURLS = {
  wavy = { radius = 0.0018, pitch = 0.06 },
  curly = { radius = 0.0075, pitch = 0.04, size = 0.02, pull = 0.75 },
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

---@param name string
---@param seed integer
---@return tousle.Value
function tiles.groom(name, seed)
  if name == "cap" then return cap(seed) end
  local density, curl = DENSITIES[name:match("^%a+")], CURLS[name:match("_(%a+)")]
  density = util.merge(density, curl) -- a curl is one or two whole ringlets
  -- Hair thins and shortens towards the edges, so that no card shows a straight side.
  local across = field.plane { point = { WIDTH / 2, 0, 0 }, normal = { 1, 0, 0 } } * (2 / WIDTH)
  local edge = across * across
  local spare = 1 - density.shortest
  local hair = strip(WIDTH)
    :guides({
      count = density.count,
      points = curl and 96 or 32,
      length = LENGTH,
      density = 1 - 0.75 * edge * edge,
      seed = seed,
    })
    :clump({
      size = density.size,
      amount = field.along { density.pull - 0.4, density.pull - 0.15, density.pull },
      seed = seed,
    })
    :scraggle({ amount = 0.0012, size = 0.07, per = "clump", seed = seed })
    :length {
      scale = (1 - spare * field.random() ^ 2)
        * field.random(0.9, 1, { per = "clump" })
        * (1 - 0.1 * edge),
    }
  if curl then
    local phase = field.random(0, 200, { per = "clump" })
    hair = hair:curl { radius = curl.radius, pitch = curl.pitch, phase = phase }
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
