-- `cards`: game hair from strands, as one layer or as three tiers.

local atlas = require "tousle.ops.cards.atlas"
local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local forms = require "tousle.game.forms"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local policy = require "tousle.game.policy"
local tiles = require "tousle.game.tiles"
local util = require "tousle.util"

local USUAL_BUDGET, USUAL_FLYAWAYS, MOST_TRIANGLES = 6000, 40, 500000

local TILE_NAMES = { util.unpack(tiles.NAMES, 1, #tiles.NAMES - 1) }
local TILE_NUMBER = op.integer("tile", { min = 1, max = #TILE_NAMES })

local tile = op.type("choice or number", function(_, value, path, place)
  if type(value) == "number" then return op.check_one(TILE_NUMBER, value, path, place) end
  local name = op.check_one(op.choice(path, TILE_NAMES, {}), value, path, place)
  for index, own in ipairs(TILE_NAMES) do
    if own == name then return index end
  end
end)

local orient = op.type("choice or vector", function(_, value, path, place)
  local as = util.is_plain(value) and op.vector(path, { unit_length = true })
    or op.choice(path, { "volume", "strand" }, {})
  return op.check_one(as, value, path, place)
end)

---@param name string
---@param doc string
---@param details table
---@return tousle.Option
local function control(name, doc, details)
  return op.number(name, util.merge({ field = true, doc = doc }, details))
end

local BUDGET = { min = 2, max = MOST_TRIANGLES }

local OPTIONS = {
  op.integer(
    "triangles",
    util.merge(BUDGET, { doc = "The most triangles to make; 6,000 if there is no `count`." })
  ),
  op.integer(
    "count",
    { min = 1, max = 20000, doc = "The number of cards, at most one for each strand." }
  ),
  op.choice("kind", { "base", "over", "flyaways" }, {
    default = "base",
    doc = '"base" covers all the hair, "over" adds finer, open cards where hair shows, and '
      .. '"flyaways" makes single stray locks.',
  }),
  op.text(
    "layer",
    { doc = "The name of the layer that these cards form; their `kind` if absent." }
  ),
  op.integer("tier", {
    min = 1,
    max = 3,
    doc = "The lowest tier that includes these cards; if absent, 1, 2 or 3 according to `kind`.",
  }),
  op.integer("divisions", {
    min = 1,
    max = 256,
    field = "strand",
    doc = "The number of equal segments in each card. If absent, rows go where the hair bends.",
  }),
  control(
    "width",
    "The width of a card; if absent, that of the lock of hair that it replaces.",
    { min = 0, max = 100, unit = "m" }
  ),
  control("spread", "Multiplies the width.", { min = 0, max = 100 }),
  control("taper", "The share of the width that is lost by the tip.", { min = -10, max = 1 }),
  control(
    "revolve",
    "Turns a whole card about its length.",
    { min = -3600, max = 3600, unit = "degrees" }
  ),
  control(
    "twist",
    "Twists a card about its length, from nothing at the root to this at the tip.",
    { min = -3600, max = 3600, unit = "degrees" }
  ),
  control("bulge", "The share of the width that is gained at `bulge_at`.", { min = -1, max = 10 }),
  control(
    "bulge_at",
    "Where the bulge is, from 0 at the root to 1 at the tip; 0.5 if absent.",
    { min = 0, max = 1 }
  ),
  control(
    "fold",
    "Creases a card down its middle: 0 is flat. Fitted if absent.",
    { min = -170, max = 170, unit = "degrees" }
  ),
  control("lift", "Raises the cards off the hair.", { min = -1, max = 1, unit = "m" }),
  orient("orient", {
    default = "volume",
    doc = 'Which way cards face: out of the hair\'s "volume"; or, at the root, as each '
      .. '"strand" does or along a vector.',
  }),
  tile("tile", {
    field = "strand",
    min = 1,
    max = #TILE_NAMES,
    doc = table.concat(TILE_NAMES, ", ") .. ", or their number; chosen to suit the hair if absent.",
  }),
  tiles.rectangle(
    "uv",
    { doc = "A rectangle of the atlas as { left, top, right, bottom }, in place of a tile." }
  ),
  op.vector(
    "color",
    { min = 0, max = 1, doc = "The cards' colour in linear RGB; that of the strands if absent." }
  ),
  control(
    "strength",
    "How strongly the cards sway. If absent, it grows with the length of hair that "
      .. "hangs free.",
    { min = 0, max = 1 }
  ),
  control(
    "timing",
    "The phase of the sway, as a share of a cycle. If absent, it varies over the head.",
    { min = 0, max = 1 }
  ),
  op.boolean(
    "cap",
    { doc = "Whether to add a scalp cap. If absent, a base layer on top of a head gets one." }
  ),
  op.value(
    "body",
    "mesh",
    { doc = "The mesh that cards must stay outside; the hair's own body if absent." }
  ),
  op.value("atlas", "atlas", {
    doc = "Tiles to draw the cards with. If absent, textures are baked from the hair; guides, "
      .. "and cards with a `tile` or `uv`, take `tousle.atlas {}`.",
  }),
  tiles.size("resolution", {
    doc = "The most texels across the atlas that is baked: a power of two from 128 to 4096. If "
      .. "absent, 2048, and 1024 in the viewer.",
  }),
  op.number(
    "mask",
    { default = 1, min = 0, max = 1, field = "strand", doc = "The share of the strands to use." }
  ),
  op.seed,
  util.unpack(forms.OPTIONS),
}

local TIERS = op.list("tiers", op.integer("triangles", BUDGET), {
  doc = "Three rising triangle budgets, in place of `triangles`: for base cards, for "
    .. "those with an over-layer, and for both with flyaways.",
})

local layer = op.define {
  name = "cards",
  doc = "One layer of cards.",
  input = "hair",
  output = "cards",
  hidden = true,
  options = { op.number("down", { field = "strand" }), forms.PLAN, util.unpack(OPTIONS) },
  evaluate = function(hair, options, node)
    if options.atlas and select(4, core.atlas_info(options.atlas)) then
      options.color = options.color or { 1, 1, 1 }
    end
    options.has_color = options.color ~= nil
    options.color = options.color or require("tousle.render").BROWN
    options.cap = options.cap == nil and "auto" or options.cap and "yes" or "no"
    if type(options.orient) == "table" then
      options.orient, options.facing = "facing", options.orient
    end
    if options.atlas or options.tile or options.uv then options.resolution = 0 end
    if options.resolution == 0 or core.hair_info(hair).strands < policy.GUIDES.most_guides then
      options.atlas = options.atlas or graph.data(atlas.call({})._node)
    end
    options = util.merge(util.merge(policy.GUIDES, policy.LAYERS[options.kind]), options)
    options.elevations = policy.ELEVATIONS
    return forms.make(hair, options, core.cards, node)
  end,
}

---@param hair tousle.Value at rest
---@param options table
---@param changes? table
---@return tousle.Value
local function make_layer(hair, options, changes)
  options = util.merge(options, changes)
  options.layer, options.tier =
    options.layer or options.kind, options.tier or policy.LAYERS[options.kind].tier
  if #options.layer > 63 or options.layer:find("[^%w_]") then
    errors.raise(
      op.place(),
      "a layer cannot be named %s; use up to 50 letters, digits and underscores",
      errors.describe(options.layer)
    )
  end
  if not (options.triangles or options.count) then
    local flyaways = options.kind == "flyaways"
    options[flyaways and "count" or "triangles"] = flyaways and USUAL_FLYAWAYS or USUAL_BUDGET
  end
  return layer.call(hair, options)
end

---The top tier spends most of its gain on a second, finer over-layer, and the rest on flyaways.
---@param hair tousle.Value
---@param options table
---@param tiers integer[]
---@return tousle.Value
local function make_tiers(hair, options, tiers)
  if #tiers ~= 3 or tiers[2] < tiers[1] + 20 or tiers[3] < tiers[2] + 20 then
    errors.raise(op.place(), "'tiers' takes three rising budgets, like { 1700, 4000, 8000 }")
  elseif options.triangles or options.count or options.tier or options.kind ~= "base" then
    errors.raise(
      op.place(),
      "'tiers' chooses triangles, count, kind and tier itself; leave them out"
    )
  end
  local gain = tiers[3] - tiers[2]
  local stray = math.max(math.min(math.floor(gain / 5), 1000), 10)
  local function add(name, kind, tier, triangles)
    return make_layer(hair, options, {
      layer = options.layer and options.layer .. "_" .. name or name,
      kind = kind,
      tier = tier,
      triangles = triangles,
      resolution = math.max(options.resolution / 2, 128),
      cap = tier == 1 and options.cap == true or nil,
      seed = (options.seed + tier - 1) % 2 ^ 32,
    })
  end
  local base = add("base", "base", 1, tiers[1])
  options = util.merge(options, { cap = false })
  return base:merge {
    add("over", "over", 2, tiers[2] - tiers[1]),
    add("detail", "over", 3, gain - stray),
    add("flyaways", "flyaways", 3, stray),
  }
end

return op.define {
  name = "cards",
  doc = "Make textured cards for a game, from guides or by clustering dense hair.",
  input = "hair",
  output = "cards",
  role = "layer",
  options = { TIERS, util.unpack(OPTIONS) },
  example = function(fixtures)
    return { fixtures.hair, triangles = 400, atlas = fixtures.atlas }
  end,
  expand = function(hair, options)
    local node, tiers = hair._node, options.tiers
    local body = options.body or node.body and node.body.value
    options.resolution = options.resolution or policy.RESOLUTION
    -- Baby hairs are too fine for cards of their own, which would stand alone on the skin.
    options.tiers, options.down = nil, field.attribute("layer_baby_hairs", { default = 0 })
    options.body = body and (body._node.posed and body:rest() or body)
    local rest = node.posed and hair:rest() or hair
    options.plan = forms.plan(rest, options, tiers)
    local cards = tiers and make_tiers(rest, options, tiers) or make_layer(rest, options)
    cards._node.body = options.body and options.body._node
    return node.posed and cards:follow(hair) or cards
  end,
}
