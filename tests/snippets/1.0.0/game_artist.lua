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

-- The character, without the hat and props that hair would have to go round.
local path, unit = tousle.arg("character", ""), tousle.arg("unit", "")
local options = { unit = unit ~= "" and unit or nil, parts = list(tousle.arg("parts", "")) }
local character = path == "" and tousle.mannequin() or tousle.mesh(path, options)

-- The groom, and cards that look like it.
local scalp = character:scalp { hairline = "round" }
local groom = tousle.styles[tousle.arg("style", "ponytail")](scalp)
local cards = groom.hair:cards { triangles = tousle.arg("triangles", 6000) }
if tousle.arg("brows", false) then
  local brows = tousle.styles.eyebrows(character).hair
  cards = cards:merge(brows:cards { triangles = 300, layer = "brows" })
end

-- What real hair would do in some of the character's clips.
local guides = groom.guides:guides({ count = 60 }):resample { points = 16 }
local bodies, takes = {}, {}
for index, clip in ipairs(list(tousle.arg("clips", path == "" and "walk,shake" or "")) or { 1 }) do
  bodies[index] = character:play { clip, loop = true }
  takes[index] = guides:attach(bodies[index]):simulate { preset = tousle.arg("preset", "Medium") }
end

-- Spring bones that come as near to that as they can.
local rigged = cards:bones({ count = 32 }):springs { fit = takes, seconds = 2 }

return { body = bodies[1], hair = rigged:follow(takes[1]) }
