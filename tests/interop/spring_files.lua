-- Fits spring bones to one motion, and writes what another should look like, for spring_check.mjs.

local core = require "tousle.native"
local takes = require "tousle.game.takes"
local graph = require "tousle.graph"
local json = require "tousle.io.json"
local task = require "tousle.graph.task"
local tousle = require "tousle"
local util = require "tousle.util"

local out, name = tousle.arg("out", "."), tousle.arg("style", "bob")
local head = tousle.mannequin()
local style = tousle.styles[name](head:scalp { hairline = "round" }, { count = 8000 })
local guides = style.guides:guides({ count = tousle.arg("guides", 40) }):resample { points = 12 }

local function simulated(body)
  return guides:attach(body):simulate { preset = tousle.arg("preset", "Medium") }
end

-- A take shakes the bust one way, from slowly to quickly.
local function sweep(axis, amounts)
  return head:move {
    pivot = { 0, 0.08, 0 },
    [axis] = function(t)
      return util.map(amounts, function(amount, index)
        return amount
          * math.min(t / 0.4, 1)
          * math.sin(2 * math.pi * t * (0.4 + 0.1 * index + 0.22 * t))
      end)
    end,
  }
end
local sweeps = {
  sweep("rotate", { 0, 28, 0 }),
  sweep("rotate", { 14, 0, 4 }),
  sweep("translate", { 0.025, 0.02, 0.02 }),
}

local cards = style.hair:cards { triangles = 2000, atlas = tousle.atlas { size = 256 } }
local sprung = cards:bones({ count = 48 }):springs { fit = util.map(sweeps, simulated) }
sprung:save(("%s/%s.glb"):format(out, name))

local clips = {}
for clip in tousle.arg("clips", "nod shake walk"):gmatch("%a+") do
  local body, times = head:play { clip, loop = true }, {}
  for frame = 0, 2 * takes.RATE do
    times[frame + 1] = frame / takes.RATE
  end
  clips[clip] = task.finish(function()
    local take = takes.take(
      { takes.shoot(sprung:follow(simulated(body)), times) },
      { label = clip }
    )
    return util.map(times, function(seconds, index)
      local frame =
        { hair = core.sample_joints(take.samples[index], graph.data(sprung._node)), body = {} }
      for _, joint in ipairs(body:joints()) do
        local own = body:joint(joint)
        table.insert(
          frame.body,
          { name = joint, position = own.position(seconds), rotate = own.rotate(seconds) }
        )
      end
      return frame
    end)
  end)
end

local rig = sprung:rig()
print(
  ("%s: fitted to %.1f mm, from %.1f mm"):format(name, rig.error * 1000, rig.default_error * 1000)
)
assert(io.open(("%s/%s.json"):format(out, name), "wb")):write(json.encode(clips)):close()
