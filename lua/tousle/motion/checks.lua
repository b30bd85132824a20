-- Measures of moving hair at one time, which `tousle.expect`, `where` and the review share. Each
-- returns every strand's amount, and the worst of them.

local core = require "tousle.native"
local curls = require "tousle.motion.curls"
local face = require "tousle.motion.face"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---@class tousle.Check
---@field reads? fun(fps: number): number[] the other times that it reads, in frames from now
---@field per_second? boolean its amounts are for one frame
---@field measure fun(at: tousle.Inspection, others: any[]): any, tousle.Finding

---@type table<string, tousle.Check>
local KINDS = {}

local checks = {}

-- A lock is stuck once it has stayed up for this many seconds.
local STUCK_SECONDS, STUCK_SAMPLES = 0.5, 4

---@param at tousle.Inspection
---@param against table
---@return any
---@return tousle.Finding
local function compare(at, against)
  return task.await(core.check_motion(at.hair, against), at)
end

KINDS.stretch = {
  measure = function(at)
    -- Guides that stand for curls open and close, and the hair in those keeps its length.
    local rest = graph.data(at.node)
    local curled = core.hair_info(rest).attributes.curl_radius
    local reader = util.merge(at.node)
    reader.inputs = { at.node } -- a field is read on a node's input
    local measure = curled and graph.realise(reader, (graph.sample(reader, { give = curls.GIVE })))
    return compare(at, { rest = rest, give = measure and measure.give })
  end,
}

KINDS.penetration = {
  measure = function(at)
    return compare(at, { colliders = at.colliders() })
  end,
}

KINDS.pop = {
  reads = function()
    return { -1, 1 }
  end,
  measure = function(at, others)
    return compare(at, { before = others[1], after = others[2] })
  end,
}

KINDS.speed = {
  per_second = true,
  reads = function()
    return { -1 }
  end,
  measure = function(at, others)
    return compare(at, { before = others[1], after = others[1] })
  end,
}

KINDS.stuck = {
  reads = function(fps)
    local frames = {}
    for index = 1, STUCK_SAMPLES do
      frames[index] = -math.ceil(STUCK_SECONDS * fps * index / STUCK_SAMPLES)
    end
    return frames
  end,
  measure = function(at, others)
    -- Before it starts, hair holds its first pose, which would look like being stuck.
    local early = at.node.animated and at.seconds - STUCK_SECONDS < at.node.start - 1e-9
    return compare(at, { earlier = not early and others or nil })
  end,
}

for _, part in ipairs { "eyes", "face" } do
  KINDS[part] = {
    measure = function(at)
      return face.cover(at, part)
    end,
  }
end

---The times besides `seconds` that a measure reads.
---@param name string
---@param seconds number
---@param fps number
---@return number[]
function checks.times(name, seconds, fps)
  local frame = seconds * fps
  local nearest = math.floor(frame + 0.5)
  frame = math.abs(frame - nearest) < 1e-6 and nearest or frame -- so that caches are met
  return util.map(KINDS[name].reads and KINDS[name].reads(fps) or {}, function(offset)
    return (frame + offset) / fps
  end)
end

---@param name string
---@param at tousle.Inspection
---@return any amounts one for each strand, to be multiplied by `scale`
---@return tousle.Finding
---@return number scale
function checks.measure(name, at)
  local others = util.map(checks.times(name, at.seconds, at.options.fps), function(seconds)
    return graph.data(at.node, seconds)
  end)
  local amounts, found = KINDS[name].measure(at, others)
  local scale = KINDS[name].per_second and at.options.fps or 1
  found.amount = found.amount * scale
  return amounts, found, scale
end

return checks
