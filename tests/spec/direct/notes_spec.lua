-- Taking notes: choosing strands by what they do, clearing the face, and posing a whole groom.

local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

local function values_of(hair, mask, seconds)
  local painted, all = hair:paint({ attribute = "m", value = mask }):at(seconds or 0), {}
  for i = 1, painted:count() do
    all[i] = painted:strand(i).attributes.m
  end
  return all
end

describe("where", function()
  -- Five strands hang 2 cm apart. Strand i swings its tip along Z at i / 10 metres a second.
  local lines = {}
  for i = 1, 5 do
    lines[i] = motion.line({ 0.02 * i, 0, 0 }, { 0.02 * i, -0.2, 0 }, 5)
  end
  local still = tousle.hair(lines)
  local moving = motion.carried(still, function(point, t)
    return { point[1], point[2], point[3] - point[2] / 0.2 * t * point[1] * 5 }
  end)

  it("chooses by speed, stretch, depth and region, within its frames", function()
    local wall = { point = { 0, 0, 0.25 }, normal = { 0, 0, -1 } }
    local function chosen(options)
      options.frames = options.frames or { 1, 24 }
      return table.concat(values_of(still, moving:where(options)), " "):gsub("%.0", "")
    end
    assert.equal("0 0 0 1 1", (chosen { speed = 0.35 }))
    assert.equal("0 0 1 1 1", (chosen { inside = wall }))
    assert.equal("0 0 0 0 1", (chosen { inside = wall, frames = { 1, 13 } }))
    assert.equal("0 1 1 1 1", (chosen { stretch = 0.3 })) -- the second is a square's diagonal
    assert.equal("0 0 0 1 1", (chosen { stretch = 0.3, speed = 0.35 }))
    assert.equal("0 0 0 0 0", (chosen { pop = 0.001 }))
  end)

  it("is a mask for other hair, for fixes and for the solver", function()
    local fast = moving:where { frames = { 1, 2 }, speed = 0.35 }
    assert.equal(
      20,
      still:duplicate({ count = 10, radius = 0.005 }):select({ mask = fast }):count()
    )
    local calmed = moving:blend { still, weight = fast }
    assert.near(0.3, motion.tip(calmed, 1, 3)[3], 1e-5)
    assert.near(0, motion.tip(calmed, 1, 4)[3], 1e-5)
    local blown = still:simulate {
      preset = false,
      stiffness = 1 + 1000 * fast,
      wind = { velocity = { 0, 0, 3 } },
      colliders = false,
    }
    motion.assert_above(
      motion.tip(blown, 0.3, 1)[3],
      2 * motion.tip(blown, 0.3, 5)[3],
      "the soft strand's swing"
    )
  end)

  it("feathers across the scalp, and eases in time", function()
    support.assert_close(
      { 0, 0, 0, 0.5, 1 },
      values_of(still, moving:where { frames = { 1, 2 }, speed = 0.45, feather = 0.04 }),
      1e-5
    )
    local eased = moving:where { frames = { 24, 24 }, speed = 0.45, ease = 0.5 }
    for frame, expected in pairs { [11] = 0, [17.5] = 0.5, [24] = 1, [30.5] = 0.5, [37] = 0 } do
      assert.near(expected, values_of(still, eased, frame / 24)[5], 1e-5)
    end
  end)

  it("finds a lock that stays up, and not one that passes through that height", function()
    local riding = still:attach(support.sphere(0.01, 8))
    local function stuck(height)
      local function tip(seconds)
        return { 0, height(seconds), 0 }
      end
      return tousle.expect(riding:offset { tip = tip }, { frames = { 0, 24 }, stuck = 1 }).stuck
    end
    assert.near(0.15, stuck(tousle.keys { [0] = 0, [0.2] = 0.15 }), 1e-4)
    assert.equal(0, stuck(tousle.keys { [0] = 0, [0.3] = 0.15, [0.6] = 0 }))
  end)

  it("says what is missing", function()
    support.assert_fails(function()
      moving:where { frames = { 1, 2 } }
    end, "where", "needs a condition")
    support.assert_fails(function()
      moving:where { speed = 1 }
    end, "where", "needs 'frames'")
    support.assert_fails(function()
      still:select({ mask = moving:where { face = true, frames = { 1, 1 } } }):evaluate()
    end, "found no head")
  end)
end)

describe("on a head", function()
  local head = tousle.mannequin()
  local scalp = head:scalp { hairline = "round" }
  local skull = scalp:landmarks()
  local groom = tousle.styles.long(scalp, { count = 3000 })
  local goal = groom.guides:guides({ count = 100 }):attach(head)
  local sim = goal:simulate { preset = "Loose", wind = { velocity = { 5, 0, 3 }, turbulence = 1 } }
  local function measured(hair, limits)
    limits.frames = limits.frames or { 2, 20 }
    return tousle.expect(hair, limits)
  end

  it("eyes are hidden by the area of hair before them, from a camera that sees them", function()
    local x, y, z = skull.center[1], skull.center[2] + skull.radius, skull.center[3]
    local threads = {}
    for i = 1, 400 do
      local at = x + 0.0004 * (i - 200.5)
      threads[i] = { { at, y, z }, { at, y, z + 0.15 }, { at, y - 0.25, z + 0.15 } }
    end
    local veil = tousle.hair(threads):width({ root = 0.0002, tip = 0.0002 }):attach(head)
    local function eyes(position, target)
      local camera = { position = position, target = target, fov = 20 }
      return tousle.expect(veil, { eyes = 1, camera = camera }).eyes
    end
    assert.near(1 - math.exp(-0.5), eyes({ x, y - 0.1, z + 5 }, skull.center), 0.03)
    assert.equal(0, eyes({ x, y, z - 5 }, skull.center))
    assert.equal(0, eyes({ x, y, z + 5 }, { x + 5, y, z }))
  end)

  it("clear_face clears the eyes with no pop, and leaves the far hair to the wind", function()
    local clear = tousle.rigs.clear_face(sim, goal)
    local before = measured(groom.hair:follow(sim), { eyes = 1, frames = { 18, 20 } }).eyes
    motion.assert_above(before, 0.2, "the share that the wind hides")
    measured(groom.hair:follow(clear), { eyes = 0.05, frames = { 18, 20 } })
    local own = measured(sim, { pop = 1, speed = 100 })
    local limits = { pop = 1.2 * own.pop, speed = 100, stretch = 0.01, penetration = 0.001 }
    local left = measured(clear, limits)
    motion.assert_above(left.speed, 0.4 * own.speed, "the speed that is left")
  end)

  it("a whole groom lies along a sketch, outside the head, and does not jump", function()
    local root = goal:rest():controls({}):strand(1).points[1]
    local own = measured(sim, { speed = 100 }).speed
    for _, way in ipairs { { 0, 0.6, -0.8 }, { 0, 1, 0 }, { 1, 0, 0 } } do
      local posed = sim:sculpt { to = { root, motion.add(root, way, 0.4) } }
      measured(posed, { speed = 0.6 * own, penetration = 0.003, stretch = 0.01 })
      local line = posed:controls({}):at(0):strand(1).points
      local last = motion.add(line[#line], line[#line - 8], -1)
      motion.assert_above(
        support.dot(last, way) / math.sqrt(support.dot(last, last)),
        0.9,
        "the cosine"
      )
    end
  end)

  -- Single strands catch on the neck and slip off it, which docs/limits.md allows for.
  it("a whole groom is keyed into a sketch on a shaking head, popping under 10 cm", function()
    local shaken = groom.guides:guides({ count = 150 }):attach(head:play "shake")
    local root = shaken:rest():controls({}):strand(1).points[1]
    for _, way in ipairs { { 0, 0.3, 1 }, { 0, 0.3, -1 }, { 1, 0, 0 } } do
      local posed = shaken:sculpt {
        to = { root, motion.add(root, way, 0.4) },
        mask = tousle.keys { [0.25] = 0, [1.75] = 1, ease = true },
      }
      measured(posed, { frames = { 9, 44 }, pop = 0.1, penetration = 0.003, stretch = 0.01 })
    end
  end)

  it("sculpt keeps hair out of the body, unless it is told not to", function()
    local back = field.plane({ point = skull.center, normal = { 0, 0, -1 } }):above(0.05)
    local edit = { mask = back, tip = { 0, 0.03, 0.12 } }
    measured(goal:sculpt(edit), { frames = { 0, 0 }, penetration = 0.003, stretch = 0.001 })
    edit.colliders = false
    local free = measured(goal:sculpt(edit), { frames = { 0, 0 }, penetration = 1 })
    motion.assert_above(free.penetration, 0.02, "the depth without colliders")
  end)
end)
