-- Prints the overlaps that docs/cards.md gives: `tousle tests/checks/card_figures.lua`.
-- With `hair=FILE head=FILE width=METRES`, it measures an imported groom.

local tousle = require "tousle"

local function report(name, cards, other, views)
  local found = cards:overlap(other, { views = views })
  local line = "%-36s %5d triangles, worst %.3f, mean %.3f, bare %.1f%%"
  print(line:format(name, cards:stats().triangles, found.min, found.mean, 100 * found.bare))
end

if tousle.arg("hair", "") ~= "" then
  local hair = tousle.hair(tousle.arg("hair", "")):width { root = tousle.arg("width", 7e-4) }
  return report("imported", hair:cards { body = tousle.mesh(tousle.arg("head", "")) }, hair)
end

local scalp = tousle.mannequin():scalp { hairline = "round" }
local CURVATURES = { long = 5, bob = 11 }

for name in tousle.arg("styles", "long bob ponytail ringlets"):gmatch("%a+") do
  local hair = tousle.styles[name](scalp).hair
  report(name, hair:cards { triangles = 6000 }, hair)
  if CURVATURES[name] then
    local start = hair:cards { triangles = 1300 }
    report(
      "  by thresholds, from 1,300",
      start:decimate { fold = 0.3, curvature = CURVATURES[name] },
      start
    )
    local first = hair:cards { triangles = 12000 }
    report("  against the strands, from 16 sides", first, hair, 16)
    for _, budget in ipairs { 5000, 1500 } do
      report("  to a budget, from 12,000", first:decimate { triangles = budget }, first)
      report(
        "  against the strands, from 16 sides",
        first:decimate { triangles = budget },
        hair,
        16
      )
    end
  end
end
