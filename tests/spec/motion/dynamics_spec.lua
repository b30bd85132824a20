-- Faults that other hair tools are known for, and what the solver's options promise.

local cache = require "tousle.graph.cache"
local errors = require "tousle.errors"
local motion = require "support.motion"
local profile = require "tousle.graph.profile"
local support = require "support"
local tousle = require "tousle"

local below, above, keys, mm = motion.assert_below, motion.assert_above, tousle.keys, tousle.mm
local field = tousle.field
local head = support.sphere(0.1, 32)
local locks = motion.locks(40, 16, 0.3)
local sidestep =
  head:move { translate = keys { [0] = { 0, 0, 0 }, [0.25] = { 0.2, 0, 0 }, ease = true } }

local function hanging(points, x)
  return motion.line({ x or 0, 0, 0 }, { x or 0, -0.3, 0 }, points)
end

describe("a simulation", function()
  it("is the same at any frame rate, in any order, and under any cache budget", function()
    local function hash(rate, backwards)
      cache.clear()
      local sim = locks:attach(sidestep):simulate {}
      for frame = 0, rate * 2 / 3 do
        sim:at(backwards and 1 - frame / rate or frame / rate):evaluate()
      end
      return sim:at(1 / 3):hash() .. sim:at(0.6543):hash()
    end
    local played = hash(15)
    assert.equal(played, hash(144))
    assert.equal(played, hash(30, true))
    local budget = tousle.configure().cache
    tousle.configure { cache = 1 }
    local ok, starved = pcall(hash, 3)
    tousle.configure { cache = budget }
    assert(ok, starved)
    assert.equal(played, starved)
  end)

  it("keeps the frames before a change, and only those", function()
    local function with(later)
      return locks:attach(sidestep):simulate { damping = keys { [0.5] = 2, [0.51] = later } }
    end
    local first, second = with(2), with(9)
    assert.equal(first:at(0.5):hash(), second:at(0.5):hash())
    assert.equal(0, profile.of(second._node).runs)
    assert.are_not.equal(first:at(0.6):hash(), second:at(0.6):hash())
  end)

  it("holds a fringe and a curl, which Tight then lets tilt least and Loose most", function()
    local hair = tousle.hair {
      motion.line({ 0, 0.05, 0.1 }, { 0, 0.05, 0.18 }, 12),
      motion.coil({ 0, 0, -0.102 }, 0.008, 0.15, 5, 72),
    }
    local body =
      head:move { rotate = keys { [5] = { 0, 0, 0 }, [5.5] = { 0, 0, 90 }, ease = true } }
    local goal, before = hair:attach(body), 0
    for _, preset in ipairs { "Tight", "Medium", "Loose" } do
      local sim = goal:simulate { preset = preset, collision = false }
      below(motion.gap(hair, sim:at(5)), mm(1), preset .. "'s drift")
      local moved = motion.gap(goal:at(7), sim:at(7))
      above(moved, 1.05 * before, preset .. "'s move")
      before = moved
    end
  end)

  it("stiffens an upright strand just enough to stand, and supports one far too long", function()
    -- Greenhill: a column buckles under its own weight beyond 7.84 bend lengths cubed.
    local bend_length = (4e9 * 4e-5 ^ 2 / 4 / (1300 * 9.81)) ^ (1 / 3)
    local strands = {}
    for i, times_critical in ipairs { 0.4, 1.5, 20 } do
      local height = bend_length * (7.84 * times_critical) ^ (1 / 3)
      strands[i] = motion.line({ i, 0, 0 }, { i, height, 0 }, 33)
    end
    local hair = tousle.hair(strands)
    local nudge = keys { [0] = { 0, -9.81, 0 }, [0.1] = { 2, -9.81, 0 }, [0.2] = { 0, -9.81, 0 } }
    local sim = hair:simulate { preset = false, hold_shape = true, damping = 10, gravity = nudge }
    local report = sim:report()
    assert.same({ { 2 }, { 3 } }, { report.stiffened, report.supported })
    -- It must stand under twice its weight.
    assert.near(2 * 1.5, 1 + report.hair:strand(2).attributes.stiffened, 0.2)
    support.assert_close(strands[2][33], motion.tip(sim, 3, 2), mm(0.1))
  end)

  it("droops alike with more steps and more points", function()
    local function droop(points, step)
      local rod = tousle.hair { motion.line({ 0, 0, 0 }, { 0.11, 0, 0 }, points) }
      return motion.tip(rod:simulate { hold_shape = false, damping = 10, step = step }, 1.5)[2]
    end
    local usual = droop(16, 1 / 240)
    below(usual, -0.02, "the tip's height")
    for _, way in ipairs { { 16, 1 / 480 }, { 16, 1 / 960 }, { 8, 1 / 240 }, { 32, 1 / 240 } } do
      assert.near(1, droop(way[1], way[2]) / usual, 0.05)
    end
  end)

  it("keeps roots on a fast head between its steps", function()
    local body = head:move {
      translate = function(t)
        return { 10 * t, math.sin(9 * t), 0 }
      end,
    }
    local goal = locks:attach(body)
    local sim = goal:simulate {}
    for _, seconds in ipairs { 0.0013, 0.1021, 0.2999 } do
      support.assert_close(
        motion.points(goal, seconds, 9)[1],
        motion.points(sim, seconds, 9)[1],
        mm(0.01)
      )
      tousle.expect(sim:at(seconds), { stretch = 1e-4 })
    end
  end)

  it(
    "reads a steady 2 m/s between samples a quarter of a frame apart, also at frame 3000",
    function()
      local body = head:move {
        translate = function(t)
          return { 2 * t, 0, 0 }
        end,
      }
      local frame = 1001 / 24000
      local sim = locks:attach(body):simulate { air = false, start = 2999 * frame }
      local function x(offset)
        return motion.tip(sim, (3000 + offset) * frame, 5)[1]
      end
      assert.near(2, (x(0) - x(-0.25)) * 4 / frame, 1e-3)
      assert.near(2, (x(0.25) - x(0)) * 4 / frame, 1e-3)
    end
  )

  it("carries the strands' frames, twist and all", function()
    local curls = motion.locks(3, 40, 0.2, 0.008, 0.06):curl { radius = mm(1), pitch = 0.1 }
    local turned = curls:attach(head:move { rotate = { 0, 70, 0 } }):simulate { collision = false }
    for k, normal in ipairs(turned:at(0.2):strand(2).normals) do
      support.assert_close(motion.turn(curls:strand(2).normals[k], 70), normal, 2e-3)
    end
  end)

  it("names the strand and the time when it diverges", function()
    local flung = motion.carried(tousle.hair { hanging(4), hanging(4, 1) }, function(point, t)
      return motion.add(point, { point[1] > 0.5 and t > 0.1 and 1e11 or 0, 0, 0 })
    end)
    support.assert_fails(function()
      flung:simulate({}):at(0.2):evaluate()
    end, "simulate", "strand 2 diverged at 0.104167 s")
  end)

  it("stays finite, keeps its lengths and stays out of the head with any options", function()
    local state = 7
    local function random(low, high)
      state = state * 48271 % 2147483647
      return low * (high / low) ^ (state / 2147483647)
    end
    for _ = 1, 12 do
      local hair = motion.locks(8, math.floor(random(3, 50)), random(0.02, 0.6))
      local speed = random(1, 25)
      local body = head:move {
        rotate = function(t)
          return { 30 * math.sin(speed * t), 80 * math.sin(0.7 * speed * t), 0 }
        end,
      }
      local sim = hair:attach(body):simulate {
        material = {
          radius = random(1e-5, 1e-3),
          young = random(1e9, 1e11),
          shear = random(1e7, 1e11),
        },
        stiffness = random(0.01, 100),
        damping = random(0.01, 100),
        viscosity = random(1e-5, 0.1),
        air = { density = random(0.1, 1000) },
        wind = { velocity = { random(0.1, 5), 0, 0 }, turbulence = random(0.01, 2) },
        contact = { radius = random(1e-3, 0.05), stiction = random(0.01, 10) },
        step = random(1 / 500, 1 / 60),
      }
      tousle.expect(sim, { frames = { 1, 8 }, stretch = 0.01, penetration = mm(1) })
    end
  end)

  it("passes empty hair", function()
    assert.equal(
      0,
      tousle
        .hair({})
        :attach(sidestep)
        :simulate({ wind = { velocity = { 1, 0, 0 } } })
        :at(0.1)
        :count()
    )
  end)
end)

describe("a collider", function()
  for _, kind in ipairs { "ball", "mesh" } do
    it(("that is a small %s cannot slip between two points"):format(kind), function()
      local path = keys { [0] = { -0.03, -0.15, 0 }, [0.5] = { 0.02, -0.15, 0 } }
      local ball = kind == "ball" and { center = path, radius = 0.005 }
        or support.sphere(0.005, 16):move { translate = path }
      local sim = tousle.hair({ hanging(6) }):simulate { colliders = { ball } }
      local pushed = 0
      for frame = 1, 30 do
        local points, centre = motion.points(sim, frame / 30), path(frame / 30)
        local edge, arm = motion.add(points[4], points[3], -1), motion.add(centre, points[3], -1)
        local across = motion.cross(edge, arm)
        above(math.sqrt(support.dot(across, across)) / 0.06, 0.005, "the gap")
        pushed = math.max(pushed, points[4][1])
      end
      above(pushed, 0.005, "the push")
    end)
  end

  it("pushes hair as it deforms", function()
    local body, rest = motion.deforming(24, false, function(point, t)
      local swell = 1 + 0.6 * math.min(t / 0.3, 1) * math.max(-point[2] / 0.1, 0)
      return { point[1] * swell ^ 2, point[2], point[3] * swell ^ 2 }
    end)
    local sim = locks:attach(body):simulate {}
    tousle.expect(sim, { frames = { 0, 12 }, penetration = 0 })
    above(
      tousle.expect(locks:attach(rest), { body = body:at(1), penetration = 1 }).penetration,
      0.01,
      "the swell"
    )
  end)

  it("that is open stops hair from behind as well", function()
    local sheet = support.plane(1):move { rotate = { 180, 0, 0 }, translate = { -0.5, -0.1, -0.5 } }
    local rod = tousle.hair { motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 16) }
    local sim = rod:simulate { hold_shape = false, goal = false, colliders = { sheet } }
    assert.near(-0.098, motion.tip(sim, 2)[2], mm(0.2))
  end)

  -- Balls of 5 cm at these places, as one mesh.
  local function balls(centres)
    local ball, parts = support.sphere_parts(0.05, 24), { points = {}, faces = {} }
    for i, centre in ipairs(centres) do
      for _, point in ipairs(ball.points) do
        table.insert(parts.points, motion.add(point, centre))
      end
      for _, face in ipairs(ball.faces) do
        local corners = {}
        for k, corner in ipairs(face) do
          corners[k] = corner + (i - 1) * #ball.points
        end
        table.insert(parts.faces, corners)
      end
    end
    return parts
  end

  local function assert_outside(hair, centres, depth)
    for i = 1, hair:count() do
      for _, point in ipairs(hair:strand(i).points) do
        for _, centre in ipairs(centres) do
          above(
            support.distance(point, centre),
            0.05 - (depth or mm(1)),
            "the distance from a centre"
          )
        end
      end
    end
  end

  it("of overlapping shells is measured to the open, and not to a buried face", function()
    local body = tousle.mesh(balls { { -0.03, 0, 0 }, { 0.03, 0, 0 } })
    local function depth(point)
      local hair = tousle.hair { { { 0, 1, 0 }, point } }
      return tousle.expect(hair, { body = body, penetration = 1 }).penetration
    end
    -- The balls meet in a ring of radius 4 cm. The first point is 2 mm outside the right one.
    assert.near(math.sqrt(0.022 ^ 2 + 0.04 ^ 2), depth { -0.022, 0, 0 }, mm(2.5))
    assert.near(0.04, depth { 0, 0, 0 }, mm(2.5))
    assert.equal(0, depth { 0, 0.045, 0 })
  end)

  it("that is open holds only the hair that went in through its surface", function()
    local dome = support.sphere(0.1, 32, true)
    local function depth(strand)
      return tousle.expect(tousle.hair { strand }, { body = dome, penetration = 1 }).penetration
    end
    local under = { 0.09, 0.02, 0 }
    assert.near(0.0075, depth { { 0.2, 0.1, 0 }, { 0.12, 0.02, 0 }, under }, mm(0.5))
    assert.equal(0, depth { { 0.2, 0.1, 0 }, { 0.12, -0.02, 0 }, { 0.08, -0.02, 0 }, under })
  end)

  local curtain = {}
  for i = 1, 16 do
    curtain[i] = motion.line({ 0, 0.15, 0.004 * i - 0.034 }, { 0, -0.15, 0.004 * i - 0.034 }, 24)
  end
  curtain = tousle.hair(curtain)

  -- Two balls of one mesh that close on the curtain, until they overlap by 4 cm.
  local function closing(from)
    local function centres(t)
      local x = 0.08 - 0.05 * math.min((t - from) / 0.25, 1)
      return { { -x, 0, 0 }, { x, 0, 0 } }
    end
    local parts = balls(centres(from))
    local body = motion.deformed(parts, function(point, t)
      local shift = 0.08 - centres(t)[2][1]
      return motion.add(point, { point[1] > 0 and -shift or shift, 0, 0 })
    end)
    return body, centres
  end

  it("whose shells sink into each other lets go of the hair between them", function()
    local body, centres = closing(0)
    local sim = curtain:simulate { colliders = { body } }
    for frame = 1, 24 do
      assert_outside(sim:at(frame / 24), centres(frame / 24), mm(2))
    end
    tousle.expect(sim, { frames = { 1, 24 }, stretch = 0.001 })
    below(motion.speed(sim, 6), 1e-3, "the speed after")
    motion.assert_repeatable(function()
      return curtain:simulate({ colliders = { body } }):at(0.3):hash()
    end)
  end)

  it("is cleared of the hair that its first pose buries, or that of a reset", function()
    local body, centres = closing(-1)
    local goal = curtain:attach(tousle.mesh(balls(centres(-1))))
    local sim = goal:simulate { colliders = { body }, teleports = { at = 0.1, reset = true } }
    above(tousle.expect(goal, { body = body, penetration = 1 }).penetration, 0.02, "the burial")
    assert_outside(sim:at(0), centres(0))
    assert_outside(sim:at(0.1), centres(0))
  end)

  it("is named when it is no shape", function()
    support.assert_fails(function()
      locks:simulate { colliders = { head, { radius = 1 } } }
    end, "'colliders[2]' must be a mesh")
  end)
end)

describe("contact", function()
  it("keeps a fifth more of a curly groom's volume", function()
    local ringlets = tousle.styles.ringlets(tousle.mannequin():scalp { hairline = "round" })
    local curls = ringlets.guides:resample({ points = 64 }):curl { radius = 0.009, pitch = 0.045 }
    local function cells(contact)
      local given = { preset = "Loose", hold_shape = false, goal = false, contact = contact }
      given.cohesion, given.springiness = 0, 0
      local fallen, seen, count = curls:simulate(given):at(1), {}, 0
      for i = 1, curls:count() do
        for _, p in ipairs(fallen:strand(i).points) do
          local cell = math.floor(p[1] / 0.005)
            + 1e3 * math.floor(p[2] / 0.005)
            + 1e6 * math.floor(p[3] / 0.005)
          count, seen[cell] = count + (seen[cell] and 0 or 1), true
        end
      end
      return count
    end
    above(cells(true) / cells(false), 1.2, "the gain in occupied cells")
  end)

  it("leaves half as many groups when links break at three times the distance", function()
    local strands = {}
    for i = 1, 100 do
      local root = { 0.0025 * (i % 10), 0, 0.0025 * math.floor(i / 10) }
      strands[i] = motion.line(root, motion.add(root, { 0, -0.2, 0 }), 12)
    end
    local spread = motion.carried(tousle.hair(strands), function(point, t)
      local scale = 1 + 4 * math.min(t, 1)
      return { point[1] * scale, point[2], point[3] * scale }
    end)
    local function groups(distance)
      local contact = { radius = 0.0015, break_distance = distance }
      return spread
        :simulate({ preset = "Wet", wetness = 0, cohesion = 0, contact = contact })
        :at(1.2)
        :report().groups
    end
    below(groups(mm(1.5)) / groups(mm(0.5)), 0.5, "the share of groups")
  end)

  it("lets go when a link's time is up", function()
    local pair = tousle.hair { hanging(4), hanging(4, 0.003) }
    local apart = motion.carried(pair, function(point, t)
      return { point[1] * (1 + 2 * math.min(math.max(t - 0.2, 0) / 0.3, 1)), point[2], point[3] }
    end)
    local function links(lifetime)
      local contact =
        { radius = 0.002, stiction = 0.001, break_distance = 0.02, lifetime = lifetime }
      return apart:simulate({ cohesion = 0, contact = contact }):at(1):report().links
    end
    assert.same({ 3, 0 }, { links(false), links(0.7) })
  end)
end)

describe("wind", function()
  local function lean(options)
    options.preset, options.damping, options.air = false, 10, true
    return motion.tip(tousle.hair({ hanging(12) }):simulate(options), 2)
  end

  it("adds up", function()
    local sum = lean { wind = { { velocity = { 1, 0, 0.5 } }, { velocity = { -0.5, 0, 0 } } } }
    support.assert_close(lean { wind = { velocity = { 0.5, 0, 0.5 } } }, sum, 1e-6)
    above(sum[1], 0.03, "the lean")
  end)

  it("is weaker behind other hair", function()
    local strands = {}
    for i = 0, 199 do
      local root = { 0.005 * math.floor(i / 10), 0, 0.005 * (i % 10) }
      strands[i + 1] = motion.line(root, motion.add(root, { 0, -0.1, 0 }), 8)
    end
    local sim = tousle.hair(strands):simulate { wind = { velocity = { 1, 0, 0 } }, contact = false }
    local felt = sim:at(0.5):report().hair
    local front, back =
      felt:strand(5).attributes.exposure[4], felt:strand(195).attributes.exposure[4]
    above(front, 0.9, "the wind in front")
    below(back, 0.3, "the wind behind")
    below(motion.tip(sim, 0.5, 195)[1] - 0.095, 0.3 * motion.tip(sim, 0.5, 5)[1], "the lean behind")
  end)

  it("gives way to water, in which hair as dense floats", function()
    local rod = tousle.hair { motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 12) }
    local sim =
      rod:simulate { preset = "Underwater", hold_shape = false, material = { density = 1000 } }
    below(motion.gap(rod, sim:at(1)), 1e-5, "the sag")
  end)
end)

describe("control", function()
  it("pulls hair to any target, as strongly as asked along the strand and in time", function()
    local target = tousle.hair { motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 16) }
    local strength = field.along { 10, 30 } * keys { [1] = 1, [1.1] = 0 }
    local sim = tousle
      .hair({ hanging(16) })
      :simulate { goal = { target = target, frequency = strength }, damping = 6 }
    support.assert_close({ 0.3, 0, 0 }, motion.tip(sim, 1), 0.01)
    support.assert_close({ 0, -0.3, 0 }, motion.tip(sim, 4), 0.01)
  end)

  it("keeps pinned hair in place, and bonded strands together", function()
    local body =
      head:move { rotate = keys { [0] = { 0, 0, 0 }, [0.3] = { 0, 0, 90 }, ease = true } }
    local goal = locks:paint({ attribute = "pin", value = field.arc():below(0.15) }):attach(body)
    local sim = goal:simulate { preset = "Loose" }
    support.assert_close(motion.points(goal, 1, 30)[8], motion.points(sim, 1, 30)[8], mm(0.1))
    above(
      support.distance(motion.tip(goal, 1, 30), motion.tip(sim, 1, 30)),
      0.05,
      "the free end's fall"
    )

    local pair = tousle.hair { hanging(24, 0.002), hanging(24, 0.007) }
    local function parting(bond)
      local drag = field.plane({ normal = { 1, 0, 0 } }):above(0.005)
      local blown = pair:simulate {
        bond = bond,
        cohesion = 0,
        air = { drag = drag },
        wind = { velocity = { 0, 0, 1.5 } },
        contact = false,
      }
      return support.distance(motion.tip(blown, 1.5, 1), motion.tip(blown, 1.5, 2))
    end
    above(parting(0), 0.05, "the gap between free strands")
    below(parting(1), 0.015, "the gap between bonded strands")
  end)

  it("gives each group its own preset", function()
    local hair = tousle.hair { hanging(12), hanging(12, 1) }
    local grouped = hair:paint {
      attribute = "group",
      value = 1 + field.plane { normal = { 1, 0, 0 } },
      meaning = "index",
    }
    local function blown(options)
      options.wind, options.wind_shadow = { velocity = { 0, 0, 2 } }, false
      return grouped:simulate(options)
    end
    local mixed = blown { preset = "Loose", groups = { [2] = "Tight" } }
    support.assert_close(
      motion.tip(blown { preset = "Loose" }, 3, 1),
      motion.tip(mixed, 3, 1),
      mm(0.1)
    )
    support.assert_close(
      motion.tip(blown { preset = "Tight" }, 3, 2),
      motion.tip(mixed, 3, 2),
      mm(0.1)
    )
    above(motion.tip(mixed, 3, 1)[3], 3 * motion.tip(mixed, 3, 2)[3], "the loose strand's lean")
  end)

  it("lays options over a preset deeply, and presets over each other", function()
    local function hash(options)
      return locks:attach(sidestep):simulate(options):at(0.1):hash()
    end
    assert.equal(
      hash { preset = "Wet" },
      hash { preset = "wet", contact = true, air = { density = 1.2 } }
    )
    assert.equal(hash { damping = 7 }, hash { preset = { preset = "Medium", damping = 7 } })
    assert.are_not.equal(hash {}, hash { damping = 7 })
    support.assert_fails(function()
      hash { preset = "Lose" }
    end, "did you mean 'Loose'")
  end)
end)

describe("a shot", function()
  local tilted = locks:attach(head:move { rotate = { 0, 0, 60 } })

  it("starts settled in its own pose after a pre-roll", function()
    local given = { preset = "Loose", start = 10, damping = 6 }
    local cold = tilted:simulate(given)
    given.preroll = 3
    local warm = tilted:simulate(given)
    local function stir(sim, seconds)
      return (select(2, motion.gap(sim:at(seconds), sim:at(seconds + 1 / 120))))
    end
    below(stir(warm, 10), 0.1 * stir(cold, 10.1), "the motion at the start")
    local _, gap = motion.gap(warm:at(10), cold:at(14))
    below(
      gap,
      0.25 * select(2, motion.gap(cold:at(10), cold:at(14))),
      "the distance from where it settles"
    )
    assert.equal(warm:at(10):hash(), warm:hash())
  end)

  it("continues from another, wherever the body is now", function()
    local first = locks:attach(sidestep):simulate {}
    local elsewhere = locks:attach(head:move { rotate = { 0, 90, 0 }, translate = { 5, 0, 0 } })
    local second = elsewhere:simulate { from = first:at(0.3):state(), start = 0 }
    local function carried(point)
      return motion.add(motion.turn(motion.add(point, { -0.2, 0, 0 }), 90), { 5, 0, 0 })
    end
    below(motion.gap(first:at(0.3), second:at(0), carried), 1e-6, "the gap at the cut")
    below(motion.gap(first:at(0.5), second:at(0.2), carried), mm(2), "the gap later")
  end)

  it("refuses the state of other hair, and a damaged one", function()
    local path = support.folder() .. "/a.state"
    locks:simulate({}):state():save(path)
    support.assert_fails(function()
      motion.spikes(3, 4, 0.1):simulate({ from = path }):evaluate()
    end, "a state of other hair")
    support.write(path, support.read(path):sub(1, -2))
    support.assert_fails(function()
      locks:simulate { from = path }
    end, "a.state", "cut short")
  end)

  local cut = locks:attach(sidestep:move {
    translate = function(t)
      return { 0, 0, t >= 0.3 and 50 or 0 }
    end,
  })

  it("starts again from the groom at a teleport that resets", function()
    local sim = cut:simulate { teleports = { at = 0.3, reset = true } }
    above(motion.gap(cut:at(0.29), sim:at(0.29)), 0.02, "the swing before")
    below(motion.gap(cut:at(0.5), sim:at(0.5)), mm(0.1), "the swing after")
  end)

  it("names the time of a teleport that was not declared, and survives it", function()
    local heard, usual = "", errors.on_warning
    errors.on_warning = function(text)
      heard = heard .. text
    end
    local gap = motion.gap(
      locks:attach(sidestep):simulate({}):at(0.5),
      cut:simulate({}):at(0.5),
      function(point)
        return motion.add(point, { 0, 0, 50 })
      end
    )
    errors.on_warning = usual
    assert.truthy(heard:find("jump 50 m and 0 degrees at 0.3 s", 1, true))
    below(gap, mm(1), "the gap")
  end)
end)

describe("back in the groom", function()
  it("settle gives still hair that hangs as theory says, and holds there", function()
    local rod = tousle.hair { motion.line({ 0, 0, 0 }, { 0.11, 0, 0 }, 33) }
    local settled = rod:settle { preset = false }
    support.assert_close({ 0.07016, -0.0786, 0 }, settled:strand(1).points[33], mm(0.5))
    assert.equal(settled:hash(), settled:rest():hash())
    below(motion.gap(settled, settled:simulate({}):at(1)), mm(0.1), "the drift")
  end)

  it("collapse marks hair that falls together, and not hair that is only carried", function()
    local goal = motion.spikes(200, 12, 0.15):attach(sidestep:move { rotate = { 0, 33, 0 } })
    below(goal:collapse({ frames = { 1, 6 } }):report().most, 1e-3, "the collapse of carried hair")
    local fallen = goal:simulate({ preset = false, damping = 8 }):collapse { frames = { 12, 16 } }
    above(fallen:report().mean, 0.2, "the collapse of fallen hair")
    local values = fallen:strand(100).attributes.collapse
    above(values[10], values[1] + 0.2, "the collapse near the tip")
  end)

  it("expect names the strand and time of a stretch, a penetration and a pop", function()
    local hair = motion.carried(motion.spikes(5, 4, 0.1), function(point, t)
      local hit = math.abs(t - 0.25) < 0.01 and point[2] > 0.16
      return hit and motion.scale(point, 0.4) or point
    end)
    for name, limit in pairs { stretch = 0.01, penetration = mm(1), pop = mm(5) } do
      support.assert_fails(function()
        tousle.expect(hair, { frames = { 1, 12 }, body = head, [name] = limit })
      end, name .. " is", "strand 5", "0.25 s (frame 6)")
    end
  end)
end)
