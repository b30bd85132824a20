-- The atlas that cards are drawn with, and its maps.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local pictures = require "tousle.game.pictures"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local tiles = require "tousle.game.tiles"
local util = require "tousle.util"

local size = tiles.size

local bake = op.define {
  name = "bake",
  doc = "Draw each tile's strands.",
  output = "atlas",
  hidden = true,
  options = { op.list("tiles", op.value("tile", "hair", {}), {}), op.integer("size", {}) },
  evaluate = core.atlas,
}

local OWN_TILES = util.map(tiles.NAMES, function(name)
  return op.value(
    name,
    "hair",
    { doc = "Hair for this tile. It should grow along +Y, and is seen from +Z." }
  )
end)

local atlas = op.define {
  name = "atlas",
  doc = "Textures with named tiles for cards: the stock ones, baked from strands, or your own pictures.",
  output = "atlas",
  options = {
    size("size", {
      doc = "Width and height of the atlas in texels: a power of two from 128 to 4096. If absent, "
        .. "2048, or enough to hold your pictures.",
    }),
    op.group(
      "tiles",
      OWN_TILES,
      { default = true, doc = "Your own hair, to bake in place of any of the tiles." }
    ),
    op.seed,
    util.unpack(pictures.OPTIONS),
  },
  example = function()
    return { size = 128 }
  end,
  expand = function(options)
    if options.color or options.alpha then
      if next(options.tiles) then
        errors.raise(
          op.place(),
          "'tiles' takes hair to bake; give the places of your picture's tiles as 'layout'"
        )
      end
      return pictures.atlas(options)
    end
    for _, option in ipairs(pictures.OPTIONS) do
      if options[option.name] ~= nil then
        errors.raise(
          op.place(),
          "'%s' is for your own pictures; give 'color' or 'alpha' too",
          option.name
        )
      end
    end
    local hair = util.map(tiles.NAMES, function(name, index)
      return options.tiles[name] or tiles.groom(name, (options.seed + index) % 2 ^ 32)
    end)
    return bake.call { tiles = hair, size = options.size or 2048 }
  end,
}

op.define {
  name = "shrink",
  doc = "A smaller copy of an atlas.",
  input = "atlas",
  options = {
    size("size", { default = 512, doc = "The largest width and height of the copy, in texels." }),
  },
  evaluate = core.atlas_shrink,
}

---The sheet, first channel and number of channels of each map.
local MAPS = {
  color = { 0, 0, 4 },
  alpha = { 0, 3, 1 },
  normal = { 1, 0, 3 },
  flow = { 2, 0, 3 },
  data = { 3, 0, 4 },
  depth = { 3, 0, 1 },
  root = { 3, 1, 1 },
  id = { 3, 2, 1 },
  occlusion = { 3, 3, 1 },
}

op.define {
  name = "map",
  doc = 'One map of an atlas as an image, as in `atlas:map "normal"`.',
  input = "atlas",
  output = "image",
  options = {
    op.choice("map", util.sorted_keys(MAPS), {
      default = "color",
      doc = "Which map. `root` is a gradient from root to tip, and `data` packs depth, root, "
        .. "id and occlusion.",
    }),
    op.integer(
      "mip",
      { default = 0, min = 0, max = 5, doc = "The mip level. Each level halves the size." }
    ),
  },
  adapt = function(given)
    if given.map == nil then
      given.map, given[1] = given[1], nil
    end
    return given
  end,
  evaluate = function(data, options)
    local sheet, first, channels = util.unpack(MAPS[options.map])
    return core.atlas_map(
      data,
      { sheet = sheet, first = first, channels = channels, level = options.mip }
    )
  end,
}

readings.define(
  "atlas",
  "stats()",
  "`{ size, depth, tiles }`: `depth` is the metres that the depth map spans, and each named tile "
    .. "has its UVs as `{ left, top, right, bottom }`, from the top left.",
  function(data)
    local side, rects, depth = core.atlas_info(data)
    local stats = { size = side, depth = depth, tiles = {} }
    for index, name in ipairs(tiles.NAMES) do
      stats.tiles[name] = rects[index]
    end
    return stats
  end
)

readings.define("atlas", "hash()", "A hash of the atlas's texels.", function(data, place)
  return task.now(core.atlas_digest(data), place).digest
end)

return atlas
