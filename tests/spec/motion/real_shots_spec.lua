-- What real shots do to guides: pinches, cuts to another pose, whips, other hair, curls and water.

local json = require "dkjson"
local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local below, above, keys, mm = motion.assert_below, motion.assert_above, tousle.keys, tousle.mm
local field = tousle.field
local ball = support.sphere(0.1, 32)
local mannequin = tousle.mannequin()
local scalp = mannequin:scalp { hairline = "round" }

local function guides_of(style, count)
  return tousle.styles[style](scalp).guides:guides { count = count }
end

local function each_point(hair, visit)
  for i = 1, hair:count() do
    local points = hair:strand(i).points
    for k, point in ipairs(points) do
      visit(point, k, points, i)
    end
  end
end

-- The sharpest bend between two edges, in degrees.
local function sharpest(hair)
  local least = 1
  each_point(hair, function(point, k, points)
    if k < 3 then return end
    local a, b = motion.add(points[k - 1], points[k - 2], -1), motion.add(point, points[k - 1], -1)
    least = math.min(least, support.dot(a, b) / math.sqrt(support.dot(a, a) * support.dot(b, b)))
  end)
  return math.deg(math.acos(least))
end

local function lowest(hair)
  return hair:stats().bounds.min[2]
end

-- A square bundle of hanging strands, 4 mm apart.
local function bundle(top, across, length)
  local strands = {}
  for i = 0, across * across - 1 do
    local offset = { i % across - (across - 1) / 2, 0, math.floor(i / across) - (across - 1) / 2 }
    local root = motion.add(top, offset, 0.004)
    strands[i + 1] = motion.line(root, motion.add(root, { 0, -length, 0 }), 20)
  end
  return tousle.hair(strands)
end

describe("hair that is kept awake", function()
  it("comes to rest after a shake", function()
    local sim = guides_of("ponytail", 60):attach(mannequin:play "shake"):simulate { sleep = false }
    tousle.expect(sim, { frames = { 120, 132 }, speed = 1e-3 })
  end)
end)

describe("a half turn in four frames", function()
  local body = mannequin:move {
    rotate = keys { [0.05] = { 0, 0, 0 }, [0.05 + 4 / 24] = { 0, 180, 0 }, ease = true },
  }
  local guides = guides_of("long", 48)
  for _, preset in ipairs { "Tight", "Medium", "Loose", "Wet", "Underwater" } do
    it("kinks nothing under " .. preset, function()
      local sim = guides:attach(body):simulate { preset = preset }
      for frame = 3, 16 do
        below(sharpest(sim:at(frame / 24)), 60, "the sharpest bend")
      end
    end)
  end
end)

describe("a tail", function()
  it("stays in one piece through a somersault, and hangs again", function()
    local guides, center = guides_of("ponytail", 100), scalp:landmarks().center
    local body = mannequin:move {
      pivot = center,
      rotate = keys { [0] = { 0, 0, 0 }, [0.7] = { 360, 0, 0 }, ease = true },
    }
    local sim = guides:attach(body):simulate {}
    local function spread(hair)
      local most = 0
      for frame = 2, 30, 2 do
        local first = motion.tip(hair, frame / 24, 1)
        for i = 2, 100 do
          most = math.max(most, support.distance(first, motion.tip(hair, frame / 24, i)))
        end
      end
      return most
    end
    -- Bending alone slides the tips of a bundle past each other, by its width for each radian.
    below(spread(sim), 0.12, "the spread of its tips")
    above(
      spread(guides:attach(body):simulate { bond = 0, cohesion = 0 }),
      0.15,
      "that of unbound hair"
    )
    below(motion.gap(guides, sim:at(3)), 0.02, "the distance from the groom")
  end)
end)

describe("a head that sinks into the floor", function()
  it("keeps the hair under it on the skin, calmly, and lets it go", function()
    local body = ball:move {
      rotate = { 0, 0, 90 },
      translate = keys {
        [0] = { 0, 0.2, 0 },
        [0.4] = { 0, -0.03, 0 },
        [0.8] = { 0, -0.03, 0 },
        [1.3] = { 0, 0.4, 0 },
        ease = true,
      },
    }
    local goal = motion.locks(48, 24, 0.3):attach(body)
    local sim = goal:simulate { colliders = { { point = { 0, -0.1, 0 } }, body } }
    for frame = 1, 30 do
      local hair, center = sim:at(frame / 24), body:at(frame / 24):stats().bounds
      center = motion.scale(motion.add(center.min, center.max), 0.5)
      each_point(hair, function(point)
        above(support.distance(point, center), 0.0985, "the distance from the centre")
      end)
      below(sharpest(hair), 90, "the sharpest bend")
    end
    below(lowest(sim:at(0.7)), -0.11, "the height of the pinched hair")
    below(motion.speed(sim, 0.75), 0.15, "the speed in the pinch")
    local free = goal:simulate { start = 1.3, preroll = 1 }
    below(select(2, motion.gap(free:at(3), sim:at(3))), 0.02, "the distance from unpinched hair")
  end)
end)

describe("a ponytail whose tie is pressed into the floor", function()
  local groom, skull = tousle.styles.ponytail(scalp, { count = 400 }), scalp:landmarks()
  local body = mannequin:move {
    pivot = skull.center,
    rotate = { -120, 0, 0 },
    translate = keys {
      [0] = { 0, 0.15, 0 },
      [0.3] = { 0, 0, 0 },
      [0.5] = { 0, 0, 0 },
      [0.6] = { 0, 0.1, 0 },
    },
  }
  local level = skull.center[2] - 0.6 * skull.radius
  local sim = groom.guides
    :guides({ count = 60 })
    :attach(body)
    :simulate { preroll = 0.5, colliders = { body, { point = { 0, level, 0 } } } }

  it("lies flat on the head there, with few kinks", function()
    local hair, kinked = groom.hair:follow(sim):at(0.45), 0
    below(lowest(hair), level - 0.02, "the lowest hair")
    above(lowest(hair), body:at(0.45):stats().bounds.min[2] - 0.008, "the lowest hair")
    for i = 1, hair:count() do
      kinked = kinked + (sharpest(tousle.hair { hair:strand(i).points }) > 90 and 1 or 0)
    end
    below(kinked, 0.1 * hair:count(), "the number of kinked hairs")
  end)

  it("is the same on every path and thread count, with hairs of mixed sizes", function()
    local strands = {}
    for i = 1, 100 do
      strands[i] = groom.hair:strand(i).points
      for _ = 1, i % 7 do
        table.remove(strands[i])
      end
    end
    local mixed, still = tousle.hair(strands), sim:at(0.45):evaluate()
    motion.assert_repeatable(function()
      return mixed:follow(still):hash()
    end)
    tousle.expect(mixed:follow(still), { stretch = 0.001 })
  end)

  it("comes out with the head", function()
    above(lowest(sim:at(0.62)), level - 0.002, "the lowest guide")
  end)
end)

describe("a cut to another pose", function()
  local guides = guides_of("long", 60)
  local still, turned =
    mannequin:play { "turn", speed = 1e-3 }, { "turn", offset = 0.8, speed = 1e-3 }
  local posed = guides:attach(mannequin:play(turned))
  local function state()
    return guides:attach(still):simulate({}):at(0.1):state()
  end

  it("eases a continued shot in, with a pre-roll or without, also from a file", function()
    above(tousle.expect(posed, { penetration = 1 }).penetration, 0.01, "the burial")
    local path = support.folder() .. "/cut.state"
    state():save(path)
    for _, way in ipairs { { from = state() }, { from = path, preroll = 0.5 } } do
      way.start = 0
      local sim = posed:simulate(way)
      tousle.expect(sim, { frames = { 0, 4 }, penetration = mm(1), speed = 1 })
      below(sharpest(sim:at(0)), 60, "the sharpest bend")
    end
  end)

  it("does the same at a teleport", function()
    local body = mannequin:play("turn"):retime {
      time = function(t)
        return t < 0.1 and 0 or 0.8
      end,
    }
    local sim = guides:attach(body):simulate { teleports = 0.1 }
    tousle.expect(sim, { frames = { 3, 6 }, penetration = mm(1) })
  end)

  it("does not throw hair whose body was travelling and now stands", function()
    local locks = motion.locks(16, 12, 0.3)
    local running = ball:move { translate = keys { [0] = { 0, 0, 0 }, [1] = { 8, 0, 0 } } }
    local from = locks:attach(running):simulate({ air = false }):at(0.3):state()
    below(motion.gap(locks, locks:attach(ball):simulate({ from = from }):at(0.5)), mm(1), "the gap")
  end)
end)

describe("other hair", function()
  -- A level bundle along Z, whose roots carry it through a hanging one.
  local level = bundle({ 0, 0, 0 }, 6, 0.2)
  local function bar(point, x)
    return { point[1] + x, point[3] - 0.15, point[2] + 0.1 }
  end
  local strands = {}
  each_point(level, function(point, k, _, i)
    strands[i] = strands[i] or {}
    strands[i][k] = bar(point, -0.06)
  end)
  local sweeping = motion.carried(tousle.hair(strands), function(point, t)
    return motion.add(point, { math.min(0.4 * t, 0.11), 0, 0 })
  end)
  local hanging = bundle({ 0, 0, 0 }, 4, 0.25)

  it("is not passed through", function()
    local hair = hanging:simulate({ against = sweeping }):at(1)
    each_point(hair, function(point)
      if math.abs(point[2] + 0.15) < 0.01 then above(point[1], 0.06, "the place beside it") end
    end)
    motion.assert_repeatable(function()
      return hanging:simulate({ against = sweeping }):at(0.3):hash()
    end)
  end)

  it("leaves alone hair that was groomed through it", function()
    local twin = bundle({ 0.006, 0, 0 }, 6, 0.25)
    below(motion.gap(hanging, hanging:simulate({ against = twin }):at(0.5)), mm(0.1), "the gap")
  end)

  it("is another rig in a sequence, which is baked first and makes this one stale", function()
    local folder = support.folder()
    local script = [[
      local tousle = require "tousle"
      local function rod(from, to)
        local strands = {}
        for i = 0, 8 do
          local dx, dz = 0.003 * (i % 3), 0.003 * math.floor(i / 3)
          strands[i + 1] = { { from[1] + dx, from[2], from[3] + dz }, { to[1] + dx, to[2], to[3] + dz } }
        end
        return tousle.hair(strands):resample { points = 12 }
      end
      return tousle.sequence {
        rigs = {
          Bangs = {
            guides = rod({ 0, 0, 0 }, { 0.2, 0, 0 }),
            options = { hold_shape = false, goal = false },
            against = tousle.arg("against", "") ~= "" and tousle.arg("against", "") or nil,
          },
          Braid = { guides = rod({ 0.07, -0.025, -0.11 }, { 0.07, -0.025, 0.11 }), options = { pin = tousle.arg("pin", 1) } },
        },
        shots = { { name = "a", frames = { 1, 12 } } },
      }]]
    support.write(folder .. "/rigs.lua", script)
    local function bake(...)
      return support.tousle(
        "bake",
        folder .. "/rigs.lua",
        "--out",
        folder .. "/baked",
        "--no-pictures",
        "--json",
        ...
      )
    end
    assert.equal(2, json.decode((select(2, bake("--rigs", "Bangs")))).simulated)
    local scene = require("tousle.script.runner")
      .run(folder .. "/rigs.lua")
      :scene("a", { out = folder .. "/baked" })
    above(
      scene.Bangs.guides:at(0.5):stats().bounds.max[1],
      0.08,
      "the reach of the hair on the braid"
    )
    local cells = json.decode((select(2, bake("pin=0")))).cells
    local why = cells[1].rig == "Bangs" and cells[1].why or cells[2].why
    assert.equal("other rigs changed", why)
    assert.truthy(select(3, bake("against=Bangs")):find("rig Bangs is 'against' itself", 1, true))
  end)
end)

describe("a guide", function()
  local function painted(hair, attributes)
    for name, value in pairs(attributes) do
      hair = hair:paint { attribute = name, value = value, meaning = "length" }
    end
    return hair
  end

  it("lies on a collider at the thickness of its lock", function()
    local rod = tousle.hair { motion.line({ 0, 0.05, 0 }, { 0.3, 0.05, 0 }, 24) }
    local sim = painted(rod, { thickness = mm(9) }):simulate {
      hold_shape = false,
      goal = false,
      colliders = { { point = { 0, 0, 0 } } },
    }
    assert.near(mm(11), motion.tip(sim, 1.5)[2], mm(0.3))
  end)

  local radius, pitch, drop = 0.004, 0.02, 0.1
  local straight = painted(
    tousle.hair { motion.line({ 0, 0, 0 }, { 0, -drop, 0 }, 17) },
    { curl_radius = radius, curl_pitch = pitch }
  )

  it("that stands for a curl sags as far as the curl itself", function()
    local given = { preset = false, damping = 20, gravity = { 0, -2, 0 } }
    local coil = tousle.hair { motion.coil({ 0, 0, 0 }, radius, drop, drop / pitch, 160) }
    local function sag(hair)
      return -drop - motion.tip(hair:simulate(given), 2)[2]
    end
    above(sag(coil), mm(0.5), "the coil's sag")
    assert.near(1, sag(straight) / sag(coil), 0.15)
  end)

  it("that stands for a curl starts as far open as its input is", function()
    local pulled = motion.carried(straight, function(point)
      return motion.scale(point, 1.1)
    end)
    assert.near(-1.1 * drop, motion.tip(pulled:simulate {}, 0)[2], mm(0.01))
  end)

  it("that stands for a curl stretches no further than that could, and springs back", function()
    local heavy = keys {
      [0.1] = { 0, -9.81, 0 },
      [0.11] = { 0, -900, 0 },
      [0.4] = { 0, -900, 0 },
      [0.41] = { 0, -9.81, 0 },
    }
    local sim = straight:simulate { gravity = heavy }
    assert.near(-drop, motion.tip(sim, 0.1)[2], mm(0.05))
    local fibre = drop * math.sqrt(1 + (2 * math.pi * radius / pitch) ^ 2)
    for step = 24, 120 do
      above(motion.tip(sim, step / 240)[2], -fibre, "the tip's height")
    end
    below(motion.tip(sim, 0.4)[2], -1.2 * drop, "the stretched tip's height")
    assert.near(-drop, motion.tip(sim, 2)[2], mm(0.2))
    tousle.expect(sim, { frames = { 0, 12 }, stretch = 1e-3 })
    assert.near(
      -drop,
      motion.tip(straight:simulate { gravity = heavy, springiness = 0 }, 0.4)[2],
      mm(0.1)
    )
  end)
end)

describe("wet guides", function()
  it("fall flat where and when they are wet, and rise as they dry", function()
    local pair = tousle.hair {
      motion.line({ 0, 0, 0 }, { 0.2, 0, 0 }, 16),
      motion.line({ 0, 0, 1 }, { 0.2, 0, 1 }, 16),
    }
    local soaking = keys { [0.3] = 0, [0.5] = 1, [1.5] = 1, [1.7] = 0 }
    local sim = pair:simulate { wetness = field.plane { normal = { 0, 0, 1 } } * soaking }
    assert.near(0, motion.tip(sim, 0.3, 2)[2], mm(0.1))
    assert.near(0, motion.tip(sim, 1.5, 1)[2], mm(0.1))
    below(motion.tip(sim, 1.5, 2)[2], -0.1, "the wet tip's height")
    assert.near(0, motion.tip(sim, 6, 2)[2], mm(5))
  end)

  it("cling under an overhang", function()
    local slope = { 0.3 * math.sin(0.5), -0.3 * math.cos(0.5), 0 }
    local function tip(wetness)
      local wall = { point = { 0, 0, 0 }, normal = { -math.cos(0.5), -math.sin(0.5), 0 } }
      local given = { hold_shape = false, goal = false, colliders = { wall }, wetness = wetness }
      return motion.tip(tousle.hair({ motion.line({ 0, 0, 0 }, slope, 24) }):simulate(given), 1)
    end
    below(support.distance(tip(1), slope), mm(5), "the wet tip's fall")
    above(support.distance(tip(0), slope), 0.05, "the dry tip's fall")
  end)

  it("draw together", function()
    local hair = bundle({ 0.006, 0, 0.006 }, 3, 0.25)
    local function width(wetness)
      local sim = hair:simulate { wetness = wetness }
      local sum = 0
      for i = 1, 9 do
        local tip, middle = motion.tip(sim, 1, i), motion.tip(sim, 1, 5)
        sum = sum + support.distance(tip, middle)
      end
      return sum
    end
    below(width(1), 0.8 * width(0), "the width of the wet lock")
  end)
end)
