-- The art direction rows of the benchmark, on 100,000 strands of 32 points.

local graph = require "tousle.graph"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local field = tousle.field
local COUNT, POINTS = 100000, 32

local head = support.sphere(0.1, 64, true)
local body = head:move { rotate = { 0, 20, 0 } }
local guides = head:scalp({}):guides({ count = 500, length = 0.25 }):comb({}):drape {}

local function dense(from)
  return from:grow({ count = COUNT, points = POINTS }):curl({ radius = 0.004, pitch = 0.14 })
end

-- Times one frame of a keyed fix as a save computes it: after another frame, and kept by no cache.
local function row(name, fix, inputs)
  local function prepare()
    local hair, other = inputs()
    local fixed = fix(hair, other, tousle.keys { [0] = 0.2, [1] = 1 })
    local function frame(seconds)
      task.finish(function()
        graph.data(fixed._node, seconds, false)
      end)
    end
    frame(0.25)
    local function check()
      local before, after = hair:strand(COUNT).points, fixed:at(0.5):strand(COUNT).points
      local moved = support.distance(before[POINTS], after[POINTS])
      assert(moved > 1e-4, "the hair did not move")
      return ("a tip moved %.1f mm"):format(1000 * moved)
    end
    return function()
      frame(0.5)
    end, check
  end
  return { name = name, prepare = prepare }
end

local function blend(mode)
  return function(hair, other, amount)
    return hair:blend { other, weight = field.along() * amount, mode = mode }
  end
end

local function sculpt(level)
  return function(hair, _, amount)
    return hair:sculpt {
      level = level,
      tip = function(seconds)
        return { 0.1 * amount(seconds), 0.05, 0 }
      end,
    }
  end
end

-- One groom on two sets of guides.
local function followers()
  local hair, riding = dense(guides), guides:attach(body)
  return hair:follow(riding), hair:follow(riding:sculpt { tip = { 0.1, 0.05, 0 } })
end

-- Two grooms, whose frames must each be read, blended and solved for again.
local function strangers()
  return dense(guides):attach(body),
    dense(guides:scraggle { amount = 0.03, size = 0.1 }):attach(body)
end

local function tree()
  return dense(guides):hierarchy({ levels = 7, count = 4, children = 2 }):attach(body)
end

return {
  row("blend-linear", blend "linear", followers),
  row("blend-rotational", blend "rotational", followers),
  row("blend-twisted", blend "rotational", strangers),
  row("sculpt-level1", sculpt(1), tree),
  row("sculpt-level7", sculpt(7), tree),
}
