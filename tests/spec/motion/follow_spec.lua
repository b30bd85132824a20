local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local below, above = motion.assert_below, motion.assert_above
local head = support.sphere(0.1, 32)
local body = head:move {
  rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 200, 0 } },
  translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 3, 0, 1 } },
}

local function moved(point)
  return motion.add(motion.turn(point, 200), { 3, 0, 1 })
end

describe("attach", function()
  it("carries points and frames with a rigid body, and keeps the rest pose", function()
    local hair = motion.locks(20, 16, 0.3, 0.01, 0.08)
    local riding = hair:attach(body)
    below(motion.gap(hair, riding:at(1), moved), 1e-6, "the error")
    for k, normal in ipairs(riding:at(1):strand(7).normals) do
      support.assert_close(motion.turn(hair:strand(7).normals[k], 200), normal, 1e-4)
    end
    assert.equal(hair:hash(), riding:rest():hash())
  end)

  it("turns attributes that are vectors", function()
    local hair =
      motion.spikes(3, 4, 0.1):paint { attribute = "flow", value = { 1, 0, 0 }, meaning = "vector" }
    local flow = hair:attach(body):at(1):strand(2).attributes.flow
    support.assert_close(motion.turn({ 1, 0, 0 }, 200), flow, 1e-6)
  end)
end)

describe("follow", function()
  local guides, hair = motion.locks(40, 12, 0.3), motion.locks(150, 21, 0.27, 0.004, 0.07)

  it("moves hair rigidly when its guides move rigidly", function()
    for neighbours = 1, 8 do
      local dense = hair:follow { guides:attach(body), neighbours = neighbours }
      below(motion.gap(hair, dense:at(0)), 1e-6, "the error at rest")
      below(motion.gap(hair, dense:at(1), moved), 2e-6, "the error")
    end
  end)

  it("refuses to follow no guides, and passes empty hair", function()
    support.assert_fails(function()
      hair:follow(tousle.hair {}):evaluate()
    end, "follow", "no guides")
    assert.equal(0, tousle.hair({}):follow(guides:attach(body)):count())
  end)
end)

describe("on a deforming body", function()
  local skin, rest = motion.deforming(32, false, function(point, t)
    local stretch = 1 + 0.2 * math.sin(math.pi * t)
    return motion.turn(
      { point[1] * stretch, point[2], point[3] },
      600 * point[2] * math.sin(math.pi * t)
    )
  end)
  local guides = rest:scalp({}):guides { count = 60, points = 8, length = 0.05 }
  local hair = guides:grow { count = 700, points = 11 }

  it("attached strands keep their shape, and stand as they stood on the skin", function()
    local swollen = motion.deforming(32, false, function(point, t)
      return motion.turn(motion.scale(point, 1 + t), 130 * t)
    end)
    local riding = guides:attach(swollen):at(1)
    for i = 1, 60 do
      local points = guides:strand(i).points
      support.assert_close(
        motion.turn(motion.scale(points[8], 2), 130),
        riding:strand(i).points[8],
        2e-6
      )
    end
  end)

  it("dense roots stay on the skin, and the hair returns as it was", function()
    local dense = hair:follow(guides:attach(skin))
    tousle.expect(dense, { frames = { 0, 4 }, fps = 4, root_gap = 1e-6 })
    above(motion.gap(hair, dense:at(0.5)), 0.05, "the move")
    below(motion.gap(hair, dense:at(1)), 1e-6, "the gap at the end")
    assert.equal(hair:strand(333).id, dense:at(0.5):strand(333).id)
    motion.assert_repeatable(function()
      return hair:follow({ guides:attach(skin), split = 0.002 }):at(0.5):hash()
    end)
  end)

  it("attach refuses a body with another topology, and names the difference", function()
    local parts = support.sphere_parts(0.1, 32)
    parts.points[1], parts.faces[40], parts.faces[41] =
      { 0, 0.11, 0 }, parts.faces[41], parts.faces[40]
    support.assert_fails(function()
      guides:attach(tousle.mesh(parts)):evaluate()
    end, "attach", "topology", "face 40")
    support.assert_fails(function()
      guides:attach(support.sphere(0.1, 16)):evaluate()
    end, "attach", "561 vertices", "153")
  end)
end)

describe("between two guides that part", function()
  local function strand(x, points)
    return motion.line({ x, 0, 0 }, { x, -0.3, 0 }, points)
  end
  local guides = motion.carried(
    tousle.hair { strand(-0.01, 40), strand(0.01, 7) },
    function(point, t)
      return motion.add(point, { (point[1] > 0 and -1 or 1) * point[2] * t, 0, 0 })
    end
  )
  local hair = tousle.hair { strand(-0.001, 5), strand(0.001, 50) }

  it("hair goes with the nearer, or stays between if it may not split", function()
    local parted, smooth = hair:follow { guides }, hair:follow { guides, split = false }
    below(motion.tip(parted, 0.5, 1)[1], -0.13, "the left tip")
    above(motion.tip(parted, 0.5, 2)[1], 0.13, "the right tip")
    assert.near(0, motion.tip(smooth, 0.5, 1)[1], 0.04)
    assert.near(-motion.tip(smooth, 0.5, 1)[1], motion.tip(smooth, 0.5, 2)[1], 0.002)
  end)

  it("hair follows no guide of another region", function()
    local side = 1 + tousle.field.plane({ normal = { 1, 0, 0 } }):above(0)
    local function sided(value)
      return value:paint { attribute = "region", value = side, meaning = "index" }
    end
    local alone = hair:follow { guides, neighbours = 1 }
    below(
      motion.gap(alone:at(0.5), sided(hair):follow({ sided(guides), split = false }):at(0.5)),
      1e-6,
      "the gap"
    )
  end)
end)

describe("overlay", function()
  it(
    "takes dense hair out of the body, keeping its length, in a small part of a frame's size",
    function()
      local ball = support.sphere(0.03, 16):move { translate = { 0.11, -0.08, 0 } }
      local dense = motion.locks(400, 32, 0.3):follow(motion.locks(40, 12, 0.3):attach(head))
      above(tousle.expect(dense, { body = ball, inside = 1 }).inside, 0.005, "the share inside")
      local cleared = dense:overlay { body = ball }
      tousle.expect(cleared, { body = ball, inside = 1e-4 })
      local report = cleared:report()
      below(report.bytes / report.frame_bytes, 0.1, "the overlay's size")
      tousle.expect(cleared, { stretch = 1e-4 })
    end
  )
end)

describe("wind on dense hair", function()
  local hair = motion.locks(30, 16, 0.3)

  it("leans it downwind and keeps roots and lengths", function()
    local blown = hair:wind { velocity = { 4, 0, 0 }, gust = 0.5, turbulence = 1 }
    tousle.expect(blown, { frames = { 1, 24 }, stretch = 1e-5, pop = 0.01 })
    for i = 1, 30 do
      assert.same(hair:strand(i).points[1], motion.points(blown, 0.4, i)[1])
      above(motion.tip(blown, 0.4, i)[1] - hair:strand(i).points[16][1], 0.02, "the lean")
    end
    above(motion.gap(blown:at(0), blown:at(0.5)), 0.01, "the sway")
  end)

  it("does nothing in still air", function()
    below(motion.gap(hair, hair:wind({}):at(1)), 1e-7, "the move")
  end)
end)
