local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

-- A strand of 30 cm that leaves the origin upwards and bends evenly by `degrees` towards +X.
local function arc(degrees, sideways)
  local points = { { 0, 0, 0 } }
  for k = 1, 30 do
    local angle = math.rad(degrees) * (k - 1) / 29
    local step = { math.sin(angle), math.cos(angle), 0 }
    points[k + 1] = motion.add(points[k], motion.turn(step, sideways or 0), 0.01)
  end
  return tousle.hair { points }
end

local function ray(degrees)
  local tip = { 0.3 * math.sin(math.rad(degrees)), 0.3 * math.cos(math.rad(degrees)), 0 }
  return tousle.hair { motion.line({ 0, 0, 0 }, tip, 12) }
end

local function tip(hair, seconds)
  return motion.tip(hair, seconds or 0)
end

local ball = support.sphere(0.1, 24)
local turning = ball:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 90, 0 } } }
local locks = motion.locks(21, 24, 0.3, 0.008, 0.09)
local still = locks:attach(turning)
local tossed = locks:scraggle({ amount = 0.03, size = 0.1 }):attach(turning)

describe("blend", function()
  for _, mode in ipairs { "linear", "rotational" } do
    it("returns its inputs exactly at weights 0 and 1: " .. mode, function()
      local keyed = still:blend { tossed, weight = tousle.keys { [1] = 0, [2] = 1 }, mode = mode }
      assert.equal(still:at(0.5):hash(), keyed:at(0.5):hash())
      assert.equal(tossed:at(2):hash(), keyed:at(2):hash())
      assert.equal(locks:hash(), keyed:rest():hash())
    end)

    it("gives each strand of a subset one input's points and frames: " .. mode, function()
      local mask = field.plane({ normal = { 1, 0, 0 } }):above(0)
      local mixed = still:blend({ tossed, weight = 1, mask = mask, mode = mode }):at(0.7)
      for i = 1, 21 do
        local source = locks:strand(i).points[1][1] > 0 and tossed or still
        local expected, got = source:at(0.7):strand(i), mixed:strand(i)
        assert.same(expected.points, got.points)
        for k, normal in ipairs(expected.normals) do
          support.assert_close(normal, got.normals[k], 2e-3)
        end
      end
    end)
  end

  it("keeps length between poses 170 degrees apart, where a linear blend shortens", function()
    for _, weight in ipairs { 0.1, 0.25, 0.5, 0.8 } do
      local turned = ray(0):blend { ray(170), weight = weight, mode = "rotational" }
      assert.near(0.3, turned:stats().length.total, 1e-6)
      support.assert_close(tip(ray(170 * weight)), tip(turned), 1e-5)
    end
    local straight = ray(0):blend { ray(170), weight = 0.5, mode = "linear" }
    assert.near(0.3 * math.cos(math.rad(85)), straight:stats().length.total, 1e-6)
  end)

  it("bends half as far as a pose whose tip has gone past 180 degrees", function()
    for degrees = 150, 260, 10 do
      local half = arc(0):blend { arc(degrees, 25), weight = 0.5 }
      motion.assert_below(motion.gap(half, arc(degrees / 2, 25)), 1e-4, "the error")
    end
  end)

  it("never flips as a pose swings through the opposite of the other", function()
    for _, tilt in ipairs { 0, 2, 20 } do
      local swing = tousle.keys { [0] = { tilt, 0, -120 }, [1] = { tilt, 0, -240 } }
      local half = ray(0):blend { ray(0):attach(ball:move { rotate = swing }), weight = 0.5 }
      for frame = 1, 240 do
        local step = support.distance(tip(half, (frame - 1) / 240), tip(half, frame / 240))
        motion.assert_below(step, 0.012, "the tip's step") -- a flip would be 0.6
      end
    end
  end)

  it("never flips as a curled tip is swept past the opposite of the other", function()
    local curled = arc(230):attach(
      ball:move { rotate = tousle.keys { [0] = { -30, 0, 0 }, [1] = { 30, 0, 0 } } }
    )
    local half = arc(0):blend { curled, weight = 0.5 }
    for frame = 1, 120 do
      local step = support.distance(tip(half, (frame - 1) / 120), tip(half, frame / 120))
      motion.assert_below(step, 0.012, "the tip's step")
    end
  end)

  it("rolls frames halfway between two that differ only in roll", function()
    local rolled = ray(0):attach(turning):at(1)
    local half = ray(0):blend({ rolled, weight = 0.5 }):strand(1)
    for k, normal in ipairs(ray(0):strand(1).normals) do
      support.assert_close(motion.turn(normal, 45), half.normals[k], 1e-4)
    end
  end)

  it("turns nearby segments at an even rate", function()
    local turned = ray(0):rotate { axis = { 0, 0, -1 }, angle = 45 }
    local lean = motion.scale(tip(turned), 1 / 0.3)
    for _, weight in ipairs { 0.1, 0.3, 0.8 } do
      local mixed = tip(ray(0):blend { turned, weight = weight })
      assert.near(45 * weight, math.deg(math.acos(mixed[2] / 0.3)), 0.02)
      assert.near(45 * (1 - weight), math.deg(math.acos(support.dot(mixed, lean) / 0.3)), 0.02)
    end
  end)

  it("weights along the strand", function()
    local points =
      ray(0):blend({ ray(90), weight = field.along { 0, 1 }, mode = "linear" }):strand(1).points
    for k, point in ipairs(points) do
      local t = (k - 1) / 11
      support.assert_close({ 0.3 * t * t, 0.3 * t * (1 - t), 0 }, point, 1e-6)
    end
  end)

  it("gives several inputs their shares", function()
    local mixed = ray(0):blend { ray(90), ray(-90), weight = { 0.5, 0.2 }, mode = "linear" }
    support.assert_close({ 0.3 * (0.5 - 0.2), 0.3 * 0.3, 0 }, tip(mixed), 1e-6)
    support.assert_close(
      { 0, 0.1, 0 },
      tip(ray(0):blend { ray(90), ray(-90), mode = "linear" }),
      1e-6
    )
  end)

  it("meets blend balls where the hair is, and not where it was at rest", function()
    local away = ball:move { translate = { 5, 0, 0 } }
    local function blended(x, per)
      local weight = field.ball({ center = { x, 0, 0 }, radius = 0.1, per = per }):above(0)
      return tip(
        ray(0):attach(away):blend { ray(90):attach(away), weight = weight, mode = "linear" }
      )
    end
    support.assert_close({ 5.3, 0, 0 }, blended(5, "strand"), 1e-6)
    support.assert_close({ 5, 0.3, 0 }, blended(5, "point"), 1e-6)
    support.assert_close({ 5, 0.3, 0 }, blended(0, "strand"), 1e-6)
  end)

  it("carries another animation onto its own roots", function()
    local carried = still:blend { tossed:at(0.2), weight = 1, space = "roots" }
    motion.assert_below(motion.gap(carried:at(1), tossed:at(1)), 1e-5, "the error")
  end)

  it("matches a part of the hair by id, and leaves the rest", function()
    local part = tossed:guides({ count = 5 }):at(1)
    local mixed, taken = still:blend({ part, weight = 1 }):at(1), {}
    for i = 1, 5 do
      taken[part:strand(i).id] = true
    end
    for i = 1, 21 do
      assert.same((taken[i] and tossed or still):at(1):strand(i).points, mixed:strand(i).points)
    end
  end)

  it("refuses other hair by name", function()
    support.assert_fails(function()
      locks:blend({ motion.spikes(8, 24, 0.3):length { name = "wig" } }):evaluate()
    end, "blend", "'wig'", "other hair", "id 1")
    support.assert_fails(function()
      locks:blend({ locks:resample { points = 9 } }):evaluate()
    end, "'resample'", "24 points, but 9")
    support.assert_fails(function()
      locks:blend({ tousle.hair {} }):evaluate()
    end, "shares no strand id")
  end)
end)
