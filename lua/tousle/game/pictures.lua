-- An atlas of an artist's own pictures, and where its tiles are.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local op = require "tousle.graph.op"
local tiles = require "tousle.game.tiles"
local util = require "tousle.util"

local pictures = {}

local GREY = 4 -- the mean of the colour channels of an image
local LARGEST, THICKNESS = 4096, 0.004

-- For each channel of the colour, normal, flow and data sheets: the picture that holds the whole
-- sheet, the one that holds this channel alone, and its value without either.
local CHANNELS = {
  { "color", false, 0.735 },
  { "color", false, 0.735 },
  { "color", false, 0.735 },
  { "color", "alpha", 1 },
  { "normal", false, 0.5 },
  { "normal", false, 0.5 },
  { "normal", false, 1 },
  { false, false, 1 },
  { "flow", false, 0.5 },
  { "flow", false, 0 },
  { "flow", false, 1 },
  { false, false, 1 },
  { "data", "depth", 0.5 },
  { "data", "root", 0.5 },
  { "data", "id", 0.5 },
  { "data", "occlusion", 0.8 },
}

-- The tile that stands in for one that the pictures lack.
local STAND_INS = {
  sparse = "dense",
  wisp = "sparse",
  dense_wavy = "dense",
  sparse_wavy = "sparse",
  wisp_wavy = "wisp",
  dense_curly = "dense_wavy",
  sparse_curly = "sparse_wavy",
  dense_short = "dense",
  sparse_short = "sparse",
}

local picture = op.type("path or image", function(_, value, path, place)
  if type(value) == "string" then value = formats.image(value) end
  return op.check_one(op.value(path, "image", {}), value, path, place)
end)

local LAYOUT = util.map(tiles.NAMES, function(name)
  return tiles.rectangle(name, { doc = "This tile's UVs, as { left, top, right, bottom }." })
end)

---@type tousle.Option[]
pictures.OPTIONS = {
  picture("color", { doc = "Your own picture of the hair, in sRGB, with its alpha." }),
  picture("alpha", { doc = "A grey picture of its alpha, in place of that in `color`." }),
  picture("normal", { doc = "Its normal map, with green up." }),
  picture("flow", { doc = "Its flow map; the hair runs straight down if absent." }),
  picture("data", { doc = "Its depth, root-to-tip, id and occlusion, as four channels." }),
  picture("depth", { doc = "Its depth alone." }),
  picture("root", { doc = "Its gradient from root to tip alone." }),
  picture("id", { doc = "Its strands' ids alone." }),
  picture("occlusion", { doc = "Its occlusion alone." }),
  op.group("layout", LAYOUT, {
    optional = true,
    doc = "Where your pictures have each tile, from the top left. Without it, `texture` keeps the "
      .. "cards' UVs, and `cards` takes the whole picture as one tile.",
  }),
  op.boolean("tint", {
    doc = "Whether the hair's colour multiplies your picture. If absent, it does unless there is "
      .. "both a `color` and a `layout`.",
  }),
  op.length("thickness", {
    min = 0,
    max = 1,
    doc = "The distance between black and white in your depth map; 4 mm if absent.",
  }),
}

---@param layout table<string, number[]>
---@return number[] the sides of every tile, in order
local function sides_of(layout)
  local found, sides = {}, {}
  for _, name in ipairs(tiles.NAMES) do
    found.dense = found.dense or name ~= "cap" and layout[name] or nil
  end
  for _, name in ipairs(tiles.NAMES) do
    found[name] = layout[name] or found[STAND_INS[name] or name]
    for side = 1, 4 do
      sides[#sides + 1] = found[name] and found[name][side] or 0
    end
  end
  return sides
end

local read = op.define {
  name = "pictures",
  doc = "An atlas of pictures.",
  output = "atlas",
  hidden = true,
  options = { op.integer("size", {}), util.unpack(pictures.OPTIONS) },
  evaluate = function(options, node)
    local job = { images = {}, sources = {}, size = 128, depth = options.thickness or THICKNESS }
    for index, channel in ipairs(CHANNELS) do
      local alone = options[channel[2]]
      local image, source = alone or options[channel[1]], { 0, channel[3] }
      if image then
        local info = core.image_info(image)
        local has_alpha = info.channels % 2 == 0
        if index == 4 and not (alone or has_alpha or options.solid) then
          errors.warn(node, "'color' has no alpha, so the cards will be solid; give 'alpha' too")
        end
        while job.size < math.min(math.max(info.width, info.height), LARGEST) do
          job.size = 2 * job.size
        end
        table.insert(job.images, image)
        source = { #job.images, alone and GREY or (index - 1) % 4 }
      end
      job.sources[2 * index - 1], job.sources[2 * index] = source[1], source[2]
    end
    job.size, job.tiles = options.size or job.size, sides_of(options.layout or {})
    job.has_color = options.tint == false
      or options.tint == nil and options.color ~= nil and options.layout ~= nil
    return core.atlas_of_pictures(job)
  end,
}

---The job that makes an atlas of one picture, or of plain white.
---@param image? any
---@param node tousle.Node
---@return any
function pictures.plain(image, node)
  local color = image or core.image_from("\255\255\255", 1, 1)
  return read.evaluate({ color = color, solid = true, tint = false }, node)
end

---@param options table those of `tousle.atlas`
---@return tousle.Value
function pictures.atlas(options)
  local own = { size = options.size }
  for _, option in ipairs(pictures.OPTIONS) do
    own[option.name] = options[option.name]
  end
  return read.call(own)
end

return pictures
