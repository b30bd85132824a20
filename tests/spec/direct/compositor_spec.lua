local core = require "tousle.native"
local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local field, keys = tousle.field, tousle.keys
local ball = support.sphere(0.1, 24)
local turning = ball:move {
  rotate = function(seconds)
    return { 0, 50 * math.sin(5 * seconds), 0 }
  end,
}
local locks = motion.locks(24, 16, 0.3)
local goal = locks:attach(turning)
local sim = goal:simulate {}

local function assert_lengths(before, after, tolerance)
  for i = 1, before:count() do
    local ratio = support.length(after:strand(i).points) / support.length(before:strand(i).points)
    assert.near(1, ratio, tolerance or 1e-5)
  end
end

local function rod(from, to, points)
  return tousle.hair { motion.line(from, to, points or 31) }
end

describe("pose", function()
  local hanging = rod({ 0, 0, 0 }, { 0, -0.3, 0 })

  it("bends hair at keyed joints, each on top of the last", function()
    local joints = {
      { pivot = { 0, -0.1, 0 }, rotate = keys { [0] = { 0, 0, 0 }, [1] = { 0, 0, 90 } } },
      { pivot = { 0, -0.2, 0 }, rotate = { 0, 0, 90 } },
    }
    local posed = hanging:pose { joints = joints, softness = 0.02 }
    support.assert_close({ 0.1, -0.2, 0 }, motion.tip(posed, 0), 0.006)
    support.assert_close({ 0.1, 0, 0 }, motion.tip(posed, 1), 0.008)
    support.assert_close({ 0, -0.05, 0 }, motion.points(posed, 1)[6], 1e-6)
    assert_lengths(hanging, posed:at(0.6))
  end)

  it("rides on the body, whether it comes before attach or after", function()
    local joints =
      { { pivot = { 0, 0, -0.12 }, rotate = keys { [0] = { 0, 0, 0 }, [1] = { 40, 0, 0 } } } }
    local first, last =
      locks:pose({ joints = joints }):attach(turning), goal:pose { joints = joints }
    motion.assert_below(motion.gap(first:at(0.8), last:at(0.8)), 1e-5, "the difference")
    motion.assert_above(motion.gap(goal:at(0.8), last:at(0.8)), 0.05, "the bend")
  end)

  it("goes with the joints of a character", function()
    local body = tousle.mannequin():play "nod"
    local head, neck = body:joint "head", body:joint "neck"
    local upright = rod(neck.pivot, motion.add(head.pivot, { 0, 0.15, 0 }))
    local rigid = upright:attach(
      ball:move { translate = head.translate, rotate = head.rotate, pivot = head.pivot }
    )
    local posed = upright:pose { joints = { body:joint "chest", neck, head }, softness = 0.02 }
    motion.assert_above(
      support.distance(motion.tip(rigid, 0.8), motion.tip(upright, 0)),
      0.02,
      "the nod"
    )
    support.assert_close(motion.tip(rigid, 0.8), motion.tip(posed, 0.8), 0.002)
    local named =
      upright:attach(body):pose { joints = { "chest", "neck", "head" }, softness = 0.02 }
    assert_lengths(upright, named:at(0.4))
    support.assert_fails(function()
      upright:attach(body):pose { joints = { "haed" } }
    end, "did you mean 'head'")
  end)
end)

describe("super_hair", function()
  local bow = tousle.hair {
    support.curve(40, function(t)
      return { 1 + 0.2 * (1 - math.cos(1.5 * t)), 0.2 * math.sin(1.5 * t), 0 }
    end),
  }
  local blade = rod({ 0.9, 0, 0 }, { 0.9, 0.15, 0 }, 40)

  it("gives strands the controller's shape at their own roots and lengths", function()
    local expected = function(point)
      return motion.add({ 0.9, 0, 0 }, motion.add(point, { -1, 0, 0 }), 0.5)
    end
    motion.assert_below(motion.gap(bow, blade:super_hair { bow }, expected), 1e-4, "the error")
  end)

  it("takes the controller's motion, and can lie on it exactly", function()
    local moving = bow:sculpt { tip = keys { [0] = { 0, 0, 0 }, [1] = { 0, 0, 0.1 } } }
    local joined = blade:super_hair { moving, converge = 1, keep_length = false }
    support.assert_close(motion.tip(moving, 0.7), motion.tip(joined, 0.7), 1e-4)
    support.assert_close({ 0.9, 0, 0 }, motion.points(joined, 0.7)[1], 1e-6)
  end)

  it("acts only inside its ball", function()
    local weight = field.ball {
      center = keys { [0] = { 0, 0, 0 }, [1] = { 0.9, 0, 0 } },
      radius = 0.2,
      per = "strand",
    }
    local touched = blade:super_hair { bow, weight = weight }
    assert.same(blade:strand(1).points, motion.points(touched, 0.5))
    motion.assert_below(motion.gap(blade:super_hair { bow }, touched:at(1)), 1e-6, "the difference")
  end)
end)

describe("confine", function()
  local curtain = motion.locks(40, 40, 0.35)
  local centre = { 0.12, -0.1, 0 }

  it("steers hair round a ball or a mesh, at full length, and leaves the rest alone", function()
    for _, volume in ipairs {
      { center = centre, radius = 0.05 },
      support.sphere(0.05, 48):move { translate = centre },
    } do
      local steered, untouched = curtain:confine { outside = volume }, 0
      assert_lengths(curtain, steered)
      for i = 1, 40 do
        local points = steered:strand(i).points
        for _, point in ipairs(points) do
          motion.assert_above(support.distance(point, centre), 0.05, "the distance")
        end
        untouched = untouched
          + (support.distance(points[40], motion.tip(curtain, 0, i)) == 0 and 1 or 0)
      end
      assert.is_true(untouched > 25 and untouched < 40)
    end
  end)

  it("draws hair into a volume", function()
    for _, volume in ipairs { { center = { 0, 0, 0 }, radius = 0.15 }, support.sphere(0.15, 48) } do
      local held = curtain:confine { inside = volume }
      assert_lengths(curtain, held)
      for i = 1, 40 do
        motion.assert_below(
          support.distance(motion.tip(held, 0, i), { 0, 0, 0 }),
          0.15,
          "the distance"
        )
      end
    end
  end)

  it("cleans up after a fix that stretched hair into the body", function()
    local spoilt = sim:offset { scale = 0.3, tip = { 0, 0.05, 0 } }
    local cleaned = spoilt:restore_length({ from = sim }):confine({}):at(0.3)
    support.assert_fails(function()
      tousle.expect(spoilt:at(0.3), { inside = 0 })
    end, "inside")
    tousle.expect(cleaned, { inside = 0 })
    assert_lengths(sim:at(0.3), cleaned)
  end)
end)

describe("time", function()
  local function assert_reads(seconds, clocked, at)
    motion.assert_below(motion.gap(sim:at(seconds), clocked:at(at)), 1e-6, "the difference")
  end

  it("is retimed, held and looped", function()
    assert_reads(0.35, sim:retime { speed = 0.5, offset = 0.1 }, 0.5)
    assert_reads(0.2, sim:retime { time = keys { [0] = 0.4, [1] = 0 } }, 0.5)
    local held = sim:hold { from = 0.2, to = 1 }
    assert_reads(0.1, held, 0.1)
    assert_reads(0.2, held, 0.9)
    assert_reads(0.3, held, 1.1)
    assert_reads(0.25, sim:loop { from = 0.1, to = 0.4 }, 3.25)
    assert_reads(0.25, sim:loop { from = 0.1, to = 0.4 }, -0.05)
  end)

  it("takes the body along, so that dense hair stays rooted", function()
    local dense = motion.locks(60, 16, 0.3)
    local late = dense:follow(sim:retime { offset = 0.3 })
    motion.assert_below(motion.gap(dense:follow(sim):at(0.4), late:at(0.1)), 1e-6, "the difference")
  end)

  it("fades over the seam of a loop", function()
    local period = 2 * math.pi / 5
    local function seam(fade)
      local looped = sim:loop { from = 0, to = period, fade = fade }
      return motion.gap(looped:at(period - 1e-4), looped:at(period + 1e-4))
    end
    motion.assert_above(seam(0), 0.005, "the plain seam")
    motion.assert_below(seam(0.3), 0.0005, "the faded seam")
  end)
end)

describe("every fix", function()
  local function fixes(hair, amount)
    local shift = { amount / 10, amount / 20, 0 }
    return {
      hair:blend { goal, weight = amount },
      hair:blend { goal, weight = amount, mode = "linear" },
      hair:hierarchy({ levels = 2 }):sculpt { level = 2, tip = shift },
      hair:offset { tip = shift, scale = 1 + amount },
      hair:super_hair { hair:controls {}, weight = amount },
      hair:confine { outside = { center = { 0.1, -0.1, 0 }, radius = amount / 10 } },
      hair:pose {
        joints = { pivot = { 0, -0.05, 0 }, rotate = { 30 * amount, 0, 0 } },
        mask = amount,
      },
      hair:retime { speed = 1 - amount },
    }
  end

  it("runs no solver step when it changes", function()
    local own, advance, calls = goal:simulate { preset = "Tight" }, core.state_advance, 0
    core.state_advance = function(...)
      calls = calls + 1
      return advance(...)
    end
    finally(function()
      core.state_advance = advance
    end)
    for frame = 0, 12 do
      own:at(frame / 24):evaluate()
    end
    motion.assert_above(calls, 0, "the solver's calls")
    calls = 0
    for _, amount in ipairs { 0.25, 0.5 } do
      for _, fixed in ipairs(fixes(own, amount)) do
        fixed:at(0.5):evaluate()
      end
    end
    assert.equal(0, calls)
  end)

  it("keeps a twist that the hair has", function()
    local twisted = sim:sculpt { roll = field.along { 0, 500 } }
    for index, fixed in ipairs(fixes(twisted, 1e-3)) do
      for i = 1, 24, 5 do
        local before = twisted:at(0.3):strand(i).normals
        for k, normal in ipairs(fixed:at(0.3):strand(i).normals) do
          motion.assert_below(support.distance(before[k], normal), 0.03, "fix " .. index)
        end
      end
    end
  end)

  it("shapes the solver's goal too, and leaves the rest pose alone", function()
    local lifted =
      goal:sculpt { tip = keys { [0] = { 0, 0, 0 }, [0.3] = { 0.1, 0.03, 0 } }, space = "world" }
    local function tip(source)
      return motion.tip(source:simulate({ preset = "Tight" }):controls {}, 0.6)[1]
    end
    motion.assert_above(tip(lifted) - tip(goal), 0.03, "the lead")
    for _, fixed in ipairs(fixes(sim, 0.5)) do
      assert.equal(0, (motion.gap(locks, fixed:rest())))
    end
  end)

  it("can be saved, and brought back as an input", function()
    local path = support.folder() .. "/take.tousle"
    local fixed = sim:offset { tip = { 0.03, 0, 0 } }
    fixed:save(path, { frames = { 0, 6 } })
    local again = goal:blend { tousle.hair(path), weight = 0.5 }
    local direct = goal:blend { fixed, weight = 0.5 }
    motion.assert_below(motion.gap(direct:at(0.25), again:at(0.25)), 1e-6, "the difference")
  end)
end)

describe("the examples", function()
  local run = require("tousle.script.runner").run

  for name in pairs(require("tousle.script.library").files "rigs") do
    it("show what the " .. name .. " rig changes", function()
      local function hair(before)
        local scene = run(("examples/rigs/%s.lua"):format(name), { count = "300", before = before })
        return (scene.hair or scene.fur or scene.grass):at(name == "stiffen" and 0.3 or 0.45)
      end
      local before, after = hair "true", hair "false"
      motion.assert_above(motion.gap(before, after), 0.005, "the change")
      assert_lengths(before, after, 0.25)
    end)
  end

  it("build hair from three levels of tubes", function()
    local hair = run("examples/tubes.lua", { count = "2000" }).hair
    assert.equal(3, #hair:levels())
    tousle.expect(hair, { inside = 0.001 })
  end)
end)
