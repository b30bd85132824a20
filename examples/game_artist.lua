-- A game artist's whole job: from an animated character to hair in an engine's folder.
-- docs/guides/game-artist.md walks through it.
--   tousle export examples/game_artist.lua --recipe godot --out hair character=hero.glb clips=Run,Jump

local tousle = require "tousle"

local function list(text)
  local names = {}
  for name in text:gmatch("[^,]+") do
    names[#names + 1] = name
  end
  return names[1] and names or nil
end

-- The character, without the modelled hair, hat and props that hair would have to go round.
local path, parts = tousle.arg("character", ""), list(tousle.arg("parts", ""))
local options = { unit = tousle.arg "unit", facing = tousle.arg "facing", parts = parts }
local character = path == "" and tousle.mannequin() or tousle.mesh(path, options)
if path ~= "" and not parts then character = character:bare {} end

-- The groom, and cards that look like it.
local scalp = character:scalp { hairline = "round" }
local groom = tousle.styles[tousle.arg("style", "ponytail")](scalp)
local cards = groom.hair:cards { triangles = tousle.arg("triangles", 6000) }
if tousle.arg("brows", false) then
  local brows = tousle.styles.eyebrows(character).hair
  cards = cards:merge(brows:cards { triangles = 300, layer = "brows" })
end

local chains = tousle.arg("chains", 0)
local boned = cards:bones { count = 32, chains = chains > 0 and chains or nil }

-- With no clip to learn from, the springs keep their defaults.
local clips = list(tousle.arg("clips", path == "" and "walk,shake" or ""))
if not clips and not (character:stats().clips or {})[1] then
  return { body = character, hair = boned:springs {} }
end

-- What real hair would do in those clips.
local guides = groom.guides:guides({ count = 60 }):resample { points = 16 }
local bodies, takes = {}, {}
for index, clip in ipairs(clips or { 1 }) do
  bodies[index] = character:play { clip, loop = true }
  takes[index] = guides:attach(bodies[index]):simulate { preset = tousle.arg("preset", "Medium") }
end

-- Spring bones that come as near to that as they can.
local rigged = boned:springs { fit = takes, seconds = 2 }

return { body = bodies[1], hair = rigged:follow(takes[1]) }
