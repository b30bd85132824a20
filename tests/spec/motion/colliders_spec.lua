local core = require "tousle.native"
local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local function distance_to_segment(point, from, to)
  local along = math.max(from[1], math.min(point[1], to[1]))
  return support.distance(point, { along, from[2], from[3] })
end

-- Each is in the way of the strands, whose deepest point is `depth` inside it.
local KINDS = {
  mesh = {
    shape = support.sphere(0.03, 48):move { translate = { 0.01, -0.2, 0 } },
    depth = 0.02,
    distance = function(point)
      return support.distance(point, { 0.01, -0.2, 0 }) - 0.03
    end,
  },
  ball = {
    shape = { center = { 0.01, -0.2, 0 }, radius = 0.03 },
    depth = 0.02,
    distance = function(point)
      return support.distance(point, { 0.01, -0.2, 0 }) - 0.03
    end,
  },
  capsule = {
    shape = { from = { -1, -0.2, 0.01 }, to = { 1, -0.2, 0.01 }, radius = 0.03 },
    depth = 0.02,
    distance = function(point)
      return distance_to_segment(point, { -1, -0.2, 0.01 }, { 1, -0.2, 0.01 }) - 0.03
    end,
  },
  plane = {
    shape = { point = { 0, -0.3, 0 }, normal = { 0.6, 0.8, 0 } },
    depth = 0.016,
    distance = function(point)
      return 0.6 * point[1] + 0.8 * (point[2] + 0.3)
    end,
  },
}

local hair = tousle.hair { motion.line({ 0, 0, 0 }, { 0, -0.32, 0 }, 33) }

local function deepest(value, kind)
  local depth = 0
  for _, point in ipairs(value:strand(1).points) do
    depth = math.max(depth, -kind.distance(point))
  end
  return depth
end

describe("a collider", function()
  for name, kind in pairs(KINDS) do
    it("that is a " .. name .. " is taken alike by every operator", function()
      local shape = kind.shape
      local found = tousle.expect(hair, { colliders = { shape }, penetration = 1, inside = 1 })
      assert.near(kind.depth, found.penetration, 3e-4)
      assert.is_true(found.inside > 0)
      for way, value in pairs {
        push_out = hair:push_out { colliders = { shape } },
        overlay = hair:overlay { body = shape },
        confine = hair:confine { outside = shape },
        simulate = hair:simulate({ colliders = { shape }, preroll = 0.5 }):at(0.5),
      } do
        motion.assert_below(deepest(value, kind), 3e-4, "the depth after " .. way)
      end
    end)
  end

  it("may be one of several", function()
    local both = { KINDS.ball.shape, KINDS.plane.shape }
    assert.near(0.02, tousle.expect(hair, { colliders = both, penetration = 1 }).penetration, 1e-6)
    local pushed = hair:push_out { colliders = both }
    assert.equal(0, deepest(pushed, KINDS.ball) + deepest(pushed, KINDS.plane))
  end)

  it("of an unknown kind is an error", function()
    assert.error_matches(function()
      hair:overlay { colliders = { { box = 1 } } }
    end, "must be a mesh, { center, radius }, { from, to, radius } or { point, normal }", nil, true)
    local ok, message = core.collider({ kind = "box" }):finish()
    assert.is_false(ok)
    assert.matches("no such kind of collider", message)
  end)
end)
