-- A shot list on an animated character, to fixed and delivered caches.
-- docs/guides/simulation-artist.md goes through it.
--
--   tousle bake examples/simulation_artist.lua --out baked
--
-- Yours: character=FILE [unit=cm] [parts=Head,Body] list=FILE.csv [hair=FILE] [calm=SHOTS]

local tousle = require "tousle"
local field = tousle.field

local file, groom_file = tousle.arg "character", tousle.arg "hair"
local space = { unit = tousle.arg "unit" }
local character = file and tousle.mesh(file, space) or tousle.mannequin()

-- Modelled hair, hats and props would be collided with.
local parts = {}
for name in tousle.arg("parts", ""):gmatch("[^,]+") do
  parts[#parts + 1] = name
end
if parts[1] then
  character = character:part(parts)
elseif file then
  character = character:bare {}
end

local hair = groom_file
    and tousle.hair(groom_file, space):repair { body = character }:bind(character:scalp {})
  or tousle.styles.bob(character, { count = tousle.arg("count", 5000) }).hair

-- A light groom needs wider strands to cover the head.
local sparse = 100000 / hair:count()
if sparse > 2 then
  hair = hair:width { root = tousle.mm(0.08 * sparse ^ 0.6), tip = tousle.mm(0.1) }
end

-- The solver moves a few hundred typical strands, which must start clear of the skin.
local guides =
  hair:guides { count = tousle.arg("guides", 250) }:resample { points = 16 }:push_out {}

local sequence = tousle.sequence {
  rigs = {
    Hair = {
      guides = guides,
      hair = hair,
    },
  },
  shots = tousle.arg("list", "simulation_artist.csv"),
  preroll = 0.5,
  winds = { breeze = { velocity = { -2, 0, -1 }, gust = 0.5 } },
  cameras = { close = { view = "front", zoom = 1.2 } },
  deliver = { { recipe = "alembic" }, { as = "both" } },
}

-- The supervisor's note: "the ends fly too much". It sits on the cache, so it simulates nothing.
local function calm(sim, shot)
  return sim:blend { shot.goal, weight = field.along { 0.2, 0.6 } }:confine {}
end

local calmed = tousle.arg "calm"
return calmed and sequence:set(calmed, { fixes = { Hair = calm } }) or sequence
