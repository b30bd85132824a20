-- Expected values come from continuous rod theory (tests/reference/kirchhoff.py).

local json = require "dkjson"
local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local function options_of(case)
  local wind = case.wind
  return {
    preset = false,
    material = case.material,
    gravity = case.gravity,
    damping = 10,
    air = wind and { density = wind.air_density, drag = wind.drag_coefficient },
    wind = wind and { velocity = wind.velocity },
  }
end

local function frequency_of(case)
  local options, release = options_of(case), 6
  options.step = case.max_step
  options.damping = function(seconds)
    return seconds < release and 10 or 0
  end
  options.gravity = function(seconds)
    return motion.add(case.gravity, case.preload_gravity, seconds < release and 1 or 0)
  end
  local rod, crossings = tousle.hair({ case.rest_points }):simulate(options), {}
  local seconds, gap = release, 0.05 / case.expected.frequency
  local before = motion.tip(rod, seconds)[1]
  while #crossings < 21 do
    local x = motion.tip(rod, seconds + gap)[1]
    if x * before < 0 then table.insert(crossings, seconds + gap * before / (before - x)) end
    seconds, before = seconds + gap, x
    assert(seconds < release + 20 / case.expected.frequency, "the rod does not swing")
  end
  return 20 / (2 * (crossings[21] - crossings[1]))
end

describe("a rod of 64 segments", function()
  for _, case in ipairs(json.decode(support.read("tests/reference/rods.json")).cases) do
    it(("matches theory: %s (%s)"):format(case.name, case.about), function()
      local tolerance = case.tolerance["64"]
      if case.kind == "frequency" then
        return assert.near(case.expected.frequency, frequency_of(case), tolerance)
      end
      local points = motion.points(tousle.hair({ case.rest_points }):simulate(options_of(case)), 10)
      support.assert_close(case.expected.tip, points[65], tolerance)
      support.assert_close(case.expected.middle, points[33], tolerance)
    end)
  end
end)
