local motion = require "motion"
local support = require "support"
local tousle = require "tousle"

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
    motion.assert_below(motion.gap(hair, riding:at(1), moved), 1e-6, "the error")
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
      motion.assert_below(motion.gap(hair, dense:at(0)), 1e-6, "the error at rest")
      motion.assert_below(motion.gap(hair, dense:at(1), moved), 2e-6, "the error")
    end
  end)

  it("refuses to follow no guides, and passes empty hair", function()
    support.assert_fails(function()
      hair:follow(tousle.hair {}):evaluate()
    end, "follow", "no guides")
    assert.equal(0, tousle.hair({}):follow(guides:attach(body)):count())
  end)
end)
