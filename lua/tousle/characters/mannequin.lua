-- The mannequin's skeleton and clips. Every clip starts and ends in the rest pose, so it loops.

local characters = require "tousle.characters"
local core = require "tousle.native"
local math = require "tousle.math"
local task = require "tousle.graph.task"
local time = require "tousle.graph.time"

local mannequin = {}

local FPS, GRAVITY = 120, 9.81

-- Where each joint is, then a point where it starts to hold the skin, and the way across to where
-- it holds all of it. The head's band leans, to pass under the jaw and over the nape.
local JOINTS = {
  { name = "chest", position = { 0, -0.2, 0 }, from = { 0, 0, 0 }, across = { 0, 1, 0 } },
  {
    name = "neck",
    position = { 0, 0.01, -0.02 },
    from = { 0, -0.005, 0 },
    across = { 0, 0.05, 0.0125 },
  },
  {
    name = "head",
    position = { 0, 0.13, -0.01 },
    from = { 0, 0.045, 0 },
    across = { 0, 0.036, 0.009 },
  },
}

---@param seconds number
---@param period number
---@return number
local function wave(seconds, period)
  return math.sin(2 * math.pi * seconds / period)
end

---@param keys table
---@return tousle.Keys
local function eased(keys)
  keys.ease = true
  return time.keys(keys)
end

---Shares a turn of the head between the two joints above the chest.
---@param pitch number degrees, downwards
---@param yaw number degrees, to its own left
---@param roll number
---@return table
local function look(pitch, yaw, roll)
  return {
    neck = { rotate = { 0.4 * pitch, 0.4 * yaw, 0.4 * roll } },
    head = { rotate = { 0.6 * pitch, 0.6 * yaw, 0.6 * roll } },
  }
end

local glance = eased { [0] = 0, [0.5] = 60, [1] = 60, [1.75] = -60, [2.4] = -60, [3] = 0 }
local swell = eased { [0] = 0, [0.3] = 1, [1.5] = 1, [2] = 0 }

-- The jump leaves the ground and lands at rest height, and is in free fall between.
local TAKE_OFF, FLIGHT, CROUCH = 0.5, 0.5, 0.12
local LAUNCH = GRAVITY * FLIGHT / 2

---@param away number seconds before take-off, or after landing
---@return number
local function crouch(away)
  local push = math.pi * CROUCH / (2 * LAUNCH)
  if away < push then return -CROUCH * wave(away, 4 * push) end
  return -CROUCH * math.cos(math.pi / 2 * (away - push) / (TAKE_OFF - push)) ^ 2
end

---@type { name: string, duration: number, pose: fun(seconds: number): table }[]
local CLIPS = {
  {
    name = "turn",
    duration = 3,
    pose = function(t)
      local pose = look(0, 0.85 * glance(t), 0)
      pose.chest = { rotate = { 0, 0.15 * glance(t), 0 } }
      return pose
    end,
  },
  {
    name = "shake",
    duration = 2,
    pose = function(t)
      return look(0, 35 * swell(t) * wave(t, 2 / 3), -3 * swell(t) * wave(t, 2 / 3))
    end,
  },
  {
    name = "nod",
    duration = 2,
    pose = function(t)
      return look(swell(t) * (6 + 16 * wave(t, 2 / 3)), 0, 0)
    end,
  },
  {
    name = "walk", -- two steps, on the spot
    duration = 1.1,
    pose = function(t)
      local side, step = wave(t, 1.1), wave(t, 1.1) ^ 2
      local pose = look(-1.5 * step, -4 * side, 1.5 * side)
      pose.chest = {
        translate = { 0.02 * side, 0.04 * step, 0.008 * wave(t, 0.55) },
        rotate = { 2 * step, 6 * side, -2 * side },
      }
      return pose
    end,
  },
  {
    name = "jump",
    duration = 2 * TAKE_OFF + FLIGHT,
    pose = function(t)
      local flown = t - TAKE_OFF
      local away = math.max(-flown, flown - FLIGHT)
      local height = away > 0 and crouch(away) or flown * (LAUNCH - GRAVITY * flown / 2)
      local lean = away > 0 and 10 * wave(away, 2 * TAKE_OFF) ^ 2 or 0
      local pose = look(-0.6 * lean, 0, 0)
      pose.chest = { translate = { 0, height, 0 }, rotate = { lean, 0, 0 } }
      return pose
    end,
  },
}

local NONE = {}

---@param list number[]
---@param vector? number[] zero if absent
local function append(list, vector)
  local last, own = #list, vector or NONE
  list[last + 1], list[last + 2], list[last + 3] = own[1] or 0, own[2] or 0, own[3] or 0
end

---@param mesh any the mannequin's data
---@param place tousle.Place
---@return tousle.Motion
function mannequin.motion(mesh, place)
  local rig = { joint_names = {}, clip_names = {}, joints = {}, frames = {}, keys = {}, fps = FPS }
  for index, joint in ipairs(JOINTS) do
    rig.joint_names[index] = joint.name
    append(rig.joints, joint.position)
    append(rig.joints, joint.from)
    append(rig.joints, joint.across)
  end
  for index, clip in ipairs(CLIPS) do
    local poses = {}
    for frame = 0, math.floor(clip.duration * FPS + 0.5) do
      poses[frame + 1] = clip.pose(frame / FPS)
    end
    rig.clip_names[index], rig.frames[index] = clip.name, #poses
    for _, joint in ipairs(JOINTS) do
      for _, pose in ipairs(poses) do
        append(rig.keys, (pose[joint.name] or NONE).translate)
        append(rig.keys, (pose[joint.name] or NONE).rotate)
      end
    end
  end
  return characters.of_rig((task.await(core.rig_chain(mesh, rig), place)))
end

return mannequin
