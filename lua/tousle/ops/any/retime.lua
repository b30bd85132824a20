-- `retime`, `hold` and `loop` change the timing of a motion. The hair's body is retimed with it, so
-- that the roots of any hair that follows it stay on the skin.

local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local util = require "tousle.util"

---@param name string
---@param details table
---@return tousle.Option
local function seconds_option(name, details)
  return op.seconds(name, util.merge({ min = -1e6, max = 1e6 }, details))
end

local clocked
clocked = op.define {
  name = "retime",
  doc = "Reads its input at another time.",
  input = "any",
  hidden = true,
  options = { seconds_option("time", { animated = true }) },
  prepare = function(node)
    local input = node.inputs[1]
    node.type, node.start = input.type, input.start
    if node.body and node.body.animated then
      node.body = clocked.call(node.body.value, node.options)._node
    end
  end,
  passes = function(node, seconds)
    return node.inputs[1], seconds and node.options.time(seconds)
  end,
}

---@param value tousle.Value
---@param time fun(seconds: number): number
---@return tousle.Value
local function on_clock(value, time)
  return value._node.animated and clocked.call(value, { time = time }) or value
end

op.define {
  name = "retime",
  doc = "Speed up, slow down or shift a motion, or remap its time with keys.",
  input = "any",
  options = {
    op.number(
      "speed",
      { default = 1, min = -1e3, max = 1e3, doc = "The playback speed: 2 is twice as fast." }
    ),
    seconds_option("offset", { default = 0, doc = "The motion's time at time 0." }),
    seconds_option("time", {
      animated = true,
      doc = "Keys that map scene time to the motion's time, applied before `speed` and `offset`.",
    }),
  },
  expand = function(value, o)
    return on_clock(value, function(seconds)
      return o.offset
        + o.speed * (type(o.time) == "function" and o.time(seconds) or o.time or seconds)
    end)
  end,
}

op.define {
  name = "hold",
  doc = "Pause a motion. It then continues from where it stopped.",
  input = "any",
  options = {
    seconds_option("from", { default = 0, doc = "The time at which the motion pauses." }),
    seconds_option("to", { doc = "The time at which it continues; never if absent." }),
  },
  expand = function(value, o)
    if o.to and o.to < o.from then errors.raise(op.place(), "'to' must not be before 'from'") end
    return on_clock(value, function(seconds)
      return o.to and seconds > o.to and seconds - (o.to - o.from) or math.min(seconds, o.from)
    end)
  end,
}

return op.define {
  name = "loop",
  doc = "Repeat part of a motion without end, at earlier times as well as later ones.",
  input = "any",
  options = {
    seconds_option("from", { default = 0, doc = "The time at which the repeated part starts." }),
    seconds_option("to", { default = 1, doc = "The time at which the repeated part ends." }),
    seconds_option("fade", {
      default = 0,
      min = 0,
      doc = "For hair, the length of a cross-fade that hides the seam. Each repeat fades in "
        .. "from the motion after `to`.",
    }),
  },
  expand = function(value, o)
    local period = o.to - o.from
    if period < 1e-6 or o.fade > period then
      errors.raise(op.place(), "'to' must be after 'from', by at least 'fade'")
    elseif o.fade > 0 and value._node.type ~= "hair" then
      errors.raise(op.place(), "'fade' works on hair, and this is %s", value._node.type)
    end
    -- Rounded, so that every round reads the very same times and finds them cached.
    local function phase(seconds)
      return math.floor((seconds - o.from + 5e-10) % period * 1e9) / 1e9
    end
    local looped = on_clock(value, function(seconds)
      return o.from + phase(seconds)
    end)
    if o.fade == 0 then return looped end
    local overrun = on_clock(value, function(seconds)
      return o.to + math.min(phase(seconds), o.fade)
    end)
    local function weight(seconds)
      local left = math.max(1 - phase(seconds) / o.fade, 0)
      return left * left * (3 - 2 * left)
    end
    return looped:blend { overrun, weight = weight, space = "roots" }
  end,
}
