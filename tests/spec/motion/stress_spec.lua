-- Stress scenarios for the solver. Every run must stay finite and stretch under 1%.
-- "Still" means that no point moves at 1 mm a second.

local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local below, above, keys, mm = motion.assert_below, motion.assert_above, tousle.keys, tousle.mm
local head = support.sphere(0.1, 32)
local locks = motion.locks(48, 20, 0.3)

local function options(given)
  given = given or {}
  given.damping = given.damping or 4
  return given
end

local function assert_sound(sim, seconds, penetration)
  tousle.expect(
    sim,
    { frames = { 0, math.floor(seconds * 24) }, stretch = 0.01, penetration = penetration }
  )
end

local function assert_still(sim, seconds)
  below(motion.speed(sim, seconds), 1e-3, "the speed")
end

-- Degrees about Y of a shake with this peak speed, which ends after `seconds`.
local function shaking(speed, hertz, seconds)
  return function(t)
    local rate = 2 * math.pi * hertz
    return { 0, t < seconds and speed / rate * (1 - math.cos(rate * t)) or 0, 0 }
  end
end

-- Positive where a strand winds as a right-handed screw does.
local function handedness(points)
  local sum = 0
  for k = 4, #points do
    local a, b, c =
      motion.add(points[k - 2], points[k - 3], -1),
      motion.add(points[k - 1], points[k - 2], -1),
      motion.add(points[k], points[k - 1], -1)
    sum = sum + support.dot(motion.cross(a, b), c)
  end
  return sum
end

describe("under stress, hair", function()
  it("1: stays out of a whipping head and comes to rest", function()
    local sim = locks:attach(head:move { rotate = shaking(720, 2, 1) }):simulate(options())
    assert_sound(sim, 2, mm(1))
    assert_still(sim, 8)
  end)

  it("2: keeps the handedness of tight curls through a violent whip", function()
    local curls = motion.locks(16, 120, 0.16, 0.005, 0.02)
    local sim = curls:attach(head:move { rotate = shaking(2000, 2, 1) }):simulate(options())
    assert_sound(sim, 2, mm(1))
    assert_still(sim, 10)
    for i = 1, 16 do
      above(
        handedness(motion.points(sim, 10, i)) / handedness(curls:strand(i).points),
        0.8,
        "the winding"
      )
    end
  end)

  local shake = head:move { rotate = shaking(180, 1, 2) }
  local plain = locks:attach(shake):simulate(options())

  it("3: takes no notice of a declared teleport", function()
    local cut = shake:move {
      rotate = function(t)
        return { 0, t >= 0.51 and 180 or 0, 0 }
      end,
      translate = function(t)
        return { t >= 0.51 and 100 or 0, 0, 0 }
      end,
    }
    local sim = locks:attach(cut):simulate(options { teleports = { 0.51 } })
    local function carried(point)
      return motion.add(motion.turn(point, 180), { 100, 0, 0 })
    end
    below(motion.gap(plain:at(0.509), sim:at(0.509)), mm(0.1), "the gap just before")
    for _, seconds in ipairs { 0.51, 0.6, 1.5 } do
      below(motion.gap(plain:at(seconds), sim:at(seconds), carried), mm(0.1), "the gap")
    end
  end)

  it("4: moves the same 10 km from the origin", function()
    local far = locks:attach(shake:move { translate = { 1e4, 0, -1e4 } }):simulate(options())
    local gap = motion.gap(plain:at(1.5), far:at(1.5), function(point)
      return motion.add(point, { 1e4, 0, -1e4 })
    end)
    below(gap, mm(0.1), "the gap")
  end)

  it("5: moves the same when it was stored in centimetres, with Z up", function()
    local path = support.folder() .. "/locks.usda"
    locks:save(path, { unit = "cm", up = "z" })
    local quiet = { collision = false, contact = false }
    local read = tousle.hair(path):attach(shake):simulate(options(quiet))
    below(motion.gap(locks:attach(shake):simulate(quiet):at(1), read:at(1)), 0.3e-4, "the gap")
  end)

  it("6: moves the same when stepped for 24 and for 60 frames a second", function()
    local film, video = plain, locks:attach(shake):simulate(options { step = 1 / 300 })
    local sum = 0
    for i = 1, 48 do
      for sixth = 1, 12 do
        sum = sum
          + support.distance(motion.tip(film, sixth / 6, i), motion.tip(video, sixth / 6, i)) ^ 2
      end
    end
    below(math.sqrt(sum / 48 / 12), 0.003, "the tips' difference")
  end)

  it("7: rests on the shoulders for a minute without creeping", function()
    local shoulders = { from = { -0.2, -0.17, 0 }, to = { 0.2, -0.17, 0 }, radius = 0.06 }
    local sim = motion.spikes(16, 20, 0.35):attach(head):simulate(options {
      hold_shape = false,
      goal = false,
      colliders = { head, shoulders },
    })
    assert_still(sim, 10)
    below(motion.gap(sim:at(10), sim:at(60)), mm(0.5), "the creep")
  end)

  it("8: never gains energy when left alone", function()
    local strands = {
      motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 24),
      motion.line({ 0, 0, 0 }, { 0.05, 0.3, 0 }, 24),
      motion.coil({ 0, 0, 0 }, 0.01, -0.1, 4, 64),
    }
    for _, strand in ipairs(strands) do
      local sim, least = tousle.hair({ strand }):simulate { preset = false }, math.huge
      for frame = 0, 180 do
        local energy = sim:at(frame / 60):report().energy
        least = math.min(least, energy)
        below(energy - least, 0.01 * support.length(strand), "the energy gained")
      end
      assert_sound(sim, 3)
    end
  end)

  it("9: keeps swinging when nothing damps it", function()
    local sim = tousle.hair({ motion.line({ 0, 0, 0 }, { 0, -0.37, 0 }, 24) }):simulate {
      preset = false,
      damping = keys { [3] = 10, [3.001] = 0 },
      gravity = keys { [3] = { 0.3, -9.81, 0 }, [3.001] = { 0, -9.81, 0 } },
    }
    -- The mean over the strand leaves out most of the higher modes' ripple.
    local function amplitude(from)
      local most = 0
      for sample = 0, 60 do
        local sum = 0
        for _, point in ipairs(motion.points(sim, from + sample / 60)) do
          sum = sum + point[1]
        end
        most = math.max(most, math.abs(sum))
      end
      return most
    end
    above(amplitude(3), 24 * 0.004, "the first swing")
    above(amplitude(8) / amplitude(3), 0.9, "the amplitude left")
  end)

  it("10: hangs the same at a steady 30 m/s with no air", function()
    local given = options { air = false }
    local travelling = head:move {
      translate = function(t)
        return { 30 * t, 0, 0 }
      end,
    }
    local gap = motion.gap(
      locks:attach(head):simulate(given):at(2),
      locks:attach(travelling):simulate(given):at(2),
      function(point)
        return motion.add(point, { 60, 0, 0 })
      end
    )
    below(gap, mm(0.1), "the gap")
  end)

  it("11: ignores repeated points", function()
    local clean, repeated = motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 16), {}
    for k, point in ipairs(clean) do
      for _ = 1, (k == 1 or k == 7 or k == 16) and 3 or 1 do
        table.insert(repeated, point)
      end
    end
    local sim =
      tousle.hair({ clean, repeated }):simulate(options { hold_shape = false, contact = false })
    below(motion.tip(sim, 1, 1)[2], -0.1, "the tip's height")
    support.assert_close(motion.tip(sim, 1, 1), motion.tip(sim, 1, 2), 0.3e-3)
    assert.equal(22, #motion.points(sim, 1, 2))
  end)

  it("12: follows its root with one point, and swings and settles with two", function()
    local hair = tousle.hair { { { 0, 0.1, 0 } }, { { 0.1, 0, 0 }, { 0.4, 0, 0 } } }
    local body =
      head:move { translate = keys { [0] = { 0, 0, 0 }, [1] = { 0, 0, 1 }, ease = true } }
    local sim = hair:attach(body):simulate(options { hold_shape = false, goal = false })
    support.assert_close({ 0, 0.1, 0.5 }, motion.tip(sim, 0.5, 1), 1e-6)
    below(motion.tip(sim, 6, 2)[2], -0.25, "the tip's height")
    assert_still(sim, 6)
    assert_sound(sim, 2)
  end)

  it("13: names a strand that doubles back, and settles", function()
    local kinked = motion.line({ 0, 0, 0 }, { 0.15, 0, 0 }, 9)
    for k = 8, 1, -1 do
      table.insert(kinked, kinked[k])
    end
    local hair = tousle.hair { motion.line({ 0, 0, 1 }, { 0, -0.3, 1 }, 9), kinked }
    local sim = hair:simulate(options { hold_shape = false })
    local heard = support.warnings(function()
      assert_still(sim, 5)
    end)
    assert.truthy(heard:find("strand 2 doubles back on itself at point 9", 1, true))
    assert_sound(sim, 2)
  end)

  it("14: leaves calmly a body that its roots are 5 mm inside", function()
    local sim = locks:simulate(options { colliders = { support.sphere(0.105, 48) } })
    for frame = 0, 60 do
      below(motion.speed(sim, frame / 120), 0.5, "the speed")
    end
    for i = 1, 48 do
      local points = motion.points(sim, 2, i)
      support.assert_close(locks:strand(i).points[1], points[1], 1e-7)
      for k = 3, #points do
        above(support.distance(points[k], { 0, 0, 0 }), 0.1045, "the distance from the centre")
      end
    end
  end)

  for _, kind in ipairs { "capsule", "mesh" } do
    it(("15: lets no thin %s pass through it at 5 m/s"):format(kind), function()
      local strands = {}
      for i = 1, 16 do
        -- Staggered, so that the rod meets points and the middles of edges alike.
        strands[i] = motion.line(
          { 0.001 * i, 0.0013 * i, 0.01 * i },
          { 0.001 * i, -0.3, 0.01 * i },
          16
        )
      end
      local function at(z)
        return function(t)
          return { -0.1 + 5 * t, -0.12, z }
        end
      end
      local rod = kind == "capsule" and { from = at(-0.1), to = at(0.3), radius = 0.005 }
        or motion.tube(0.005, 0.4):move { translate = at(-0.1) }
      local sim = tousle.hair(strands):simulate(options { colliders = { rod }, contact = false })
      -- Seen along the rod, a strand that it has not passed through never goes round behind it.
      for step = 1, 13 do
        local centre = at(0)(step / 240)
        for i = 1, 16 do
          local points, wound = motion.points(sim, step / 240, i), 0
          for k = 2, #points do
            local a, b = motion.add(points[k - 1], centre, -1), motion.add(points[k], centre, -1)
            wound = wound + motion.angle(motion.cross(a, b)[3], a[1] * b[1] + a[2] * b[2])
          end
          below(wound, 1, ("the winding of strand %d at step %d"):format(i, step))
        end
      end
      above(motion.tip(sim, 0.1, 8)[1], 0.1, "the tip's travel")
      assert_sound(sim, 1)
    end)
  end

  it("16: survives a pinch between two colliders, and falls free after it", function()
    local hand = {
      center = keys {
        [0] = { 0.25, 0, 0 },
        [0.5] = { 0.135, 0, 0 },
        [1] = { 0.135, 0, 0 },
        [1.3] = { 0.3, 0, 0 },
      },
      radius = 0.04,
    }
    local sim = locks:attach(head):simulate(options { colliders = { head, hand } })
    for frame = 0, 200 do
      below(motion.speed(sim, frame / 120), 5, "the speed")
    end
    above(motion.gap(locks, sim:at(0.9)), 0.005, "the hair's move under the hand")
    tousle.expect(sim:at(3.3), { penetration = 0 })
    below(motion.speed(sim, 3.3), 0.01, "the speed after")
    assert_sound(sim, 2)
  end)

  it(
    "17: holds on a slope of 14 degrees and slides on one of 20, with a friction of 0.3",
    function()
      local function slide(degrees)
        local tilt = math.rad(degrees)
        local sim = tousle.hair({ motion.line({ 0, 0, 0 }, { 0.3, 0, 0 }, 24) }):simulate {
          preset = false,
          stiffness = 1e-3,
          damping = 4,
          gravity = keys {
            [0.2] = { 0, -9.81, 0 },
            [0.7] = { 0, -9.81 * math.cos(tilt), 9.81 * math.sin(tilt) },
          },
          colliders = { { point = { 0, 0, 0 } } },
          collision = { friction = 0.3 },
        }
        return motion.tip(sim, 3)[3]
      end
      below(slide(14), mm(0.5), "the slide at 14 degrees")
      above(slide(20), 0.1, "the slide at 20 degrees")
    end
  )

  it("18: breaks a link at the set distance, once", function()
    local hair =
      tousle.hair { { { 0, 0, 0 }, { 0, -0.05, 0 } }, { { 0.003, 0, 0 }, { 0.003, -0.05, 0 } } }
    local parting = motion.carried(hair, function(point, t)
      return motion.add(point, { point[1] > 0 and 0.01 * t or 0, 0, 0 })
    end)
    local sim = parting:simulate(options {
      stiffness = 100,
      contact = { radius = 0.002, stiction = 1, break_distance = 0.01 },
    })
    local broke, pulled = nil, 0
    for frame = 1, 120 do
      local t = frame / 60
      local linked = sim:at(t):report().links == 1
      assert(not (linked and broke), "the link came back")
      broke = broke or not linked and 0.003 + 0.01 * t - 0.004
      pulled = math.max(pulled, motion.tip(sim, t, 1)[1])
    end
    assert.near(0.01, broke, 0.001)
    above(pulled, 1e-5, "the link's pull on the other strand")
  end)

  it("19: rides out 40 m/s gusts, and is sheltered behind the head", function()
    local wind = { velocity = { 0, 0, -40 }, gust = 0.5, turbulence = 8, period = 0.7 }
    local sim = locks:attach(head):simulate(options { wind = wind })
    for frame = 0, 48 do
      below(sim:at(frame / 24):report().speed, 80, "the speed")
    end
    assert_sound(sim, 2, mm(1))
    local behind = tousle.hair { motion.line({ 0, 0.04, -0.11 }, { 0, -0.04, -0.11 }, 8) }
    below(
      behind:attach(head):simulate({ wind = wind }):at(0.5):report().exposure,
      0.3,
      "the wind felt"
    )
  end)

  it("20: limits the force of a grab dragged to twice its length, and settles after", function()
    local material = { young = 1e7, shear = 3e6 }
    local hand = keys { [0.2] = { 0, -0.3, 0 }, [1.2] = { 0.6, 0, 0 } }
    local sim = tousle.hair({ motion.line({ 0, 0, 0 }, { 0, -0.3, 0 }, 21) }):simulate(options {
      material = material,
      stiffness = 400,
      goal = false,
      grabs = { center = hand, radius = 0.02, during = { 0.1, 2 }, limit = 200 },
    })
    -- The grab holds the last point and a half: 22.5 mm of hair, so 4.5 m of hair in weight.
    local strain = 200 * 0.0225 * 1300 * 9.81 / material.young
    assert.near(0.875, (support.length(motion.points(sim, 1.8)) / 0.3 - 1) / strain, 0.125)
    above(motion.tip(sim, 1.8)[1], 0.28, "the tip's reach")
    assert_still(sim, 10)
    support.assert_close({ 0, -0.3, 0 }, motion.tip(sim, 10), mm(1))
  end)

  it("21: holds its groom, also after a nudge", function()
    local hair = tousle.hair {
      motion.line({ 0, 0, 0 }, { 0.08, 0, 0 }, 12),
      motion.line({ 0, 0, 1 }, { 0.3, 0, 1 }, 24),
      motion.line({ 0, 0, 2 }, { 0.02, 0.25, 2 }, 24),
      motion.coil({ 0, 0, 3 }, 0.01, 0.15, 4, 64),
      locks:strand(40).points,
    }
    local nudge = keys { [1] = { 0, -9.81, 0 }, [1.1] = { 1, -9.81, 2 }, [1.2] = { 0, -9.81, 0 } }
    local sim = hair:simulate(options { goal = false, gravity = nudge })
    below(motion.gap(hair, sim:at(1)), mm(0.1), "the drift")
    above(motion.gap(hair, sim:at(1.25)), mm(3), "the nudge")
    below(motion.gap(hair, sim:at(9)), mm(1), "the drift after")
    local supported = sim:report().supported
    assert.same({ 2, 3 }, { supported[1], supported[2] })
  end)

  it("22: has the same bits on any threads and vector path, and from a saved state", function()
    local goal = motion.locks(150, 12, 0.3):attach(head:move { rotate = shaking(720, 2, 1) })
    local given = { wind = { velocity = { 3, 0, 0 }, gust = 0.5, turbulence = 1 } }
    local hash = motion.assert_repeatable(function()
      return goal:simulate(given):at(0.5):hash()
    end)
    local path = support.folder() .. "/shot.state"
    goal:simulate(given):at(0.3):state():save(path)
    assert.equal(hash, goal:simulate({ wind = given.wind, from = path }):at(0.5):hash())
  end)

  it(
    "23: refuses a NaN, a negative radius and a zero step by name, and is none the worse",
    function()
      local goal = locks:attach(shake)
      local before = plain:at(0.25):hash()
      for text, given in pairs {
        ["'gravity[2]' must be a finite number"] = { gravity = { 0, 0 / 0, 0 } },
        ["'material.radius' must be at least"] = { material = { radius = -1 } },
        ["'step' must be at least"] = { step = 0 },
        ["'damping at 0.1 s' must be a finite number"] = {
          damping = function(t)
            return t < 0.1 and 1 or 0 / 0
          end,
        },
      } do
        support.assert_fails(function()
          goal:simulate(given):at(0.25):evaluate()
        end, "simulate", text)
      end
      assert.equal(before, goal:simulate(options()):at(0.25):hash())
    end
  )
end)
