-- Measures the dense hair that a cell delivers, on a sample of its hairs.

local checks = require "tousle.motion.checks"
local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local face = require "tousle.motion.face"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local dense_checks = {}

---@type tousle.Option[]
dense_checks.LIMITS = {
  op.length("hair_penetration", { min = 0, doc = "The depth of any hair in any collider." }),
  op.number("hair_penetration_share", {
    min = 0,
    unit = "share",
    doc = "The share of hairs that are deeper than `penetration` allows guides to be.",
  }),
  op.number("hair_stretch", { min = 0, unit = "share", doc = "The change in any hair's length." }),
  op.number("hair_pops", {
    min = 0,
    unit = "share",
    doc = "The share of hairs that jump further than the simulation explains.",
  }),
}

local USUAL = { depth = 0.01, deep = 0.003, share = 0.002, stretch = 0.05, pops = 0.01 }

-- A hair pops if it jumps this many metres more than so many times the most of its nearest guides.
local POP, LEVERAGE, NEAREST = 0.02, 1.5, 4

local PLACE = { label = "review" }

---The dense hair's limits, if none are given. It is never held to more than its guides are.
---@param limits table<string, number|false> of the guides
---@return table<string, number|false>
function dense_checks.usual(limits)
  return {
    hair_penetration = limits.penetration and math.max(USUAL.depth, limits.penetration),
    hair_penetration_share = limits.penetration and USUAL.share,
    hair_stretch = limits.stretch and math.max(USUAL.stretch, limits.stretch),
    hair_pops = USUAL.pops,
  }
end

---@class tousle.DenseChecks
---@field cell tousle.Cell
---@field node tousle.Node the sample
---@field hairs { checked: integer, all: integer }
---@field numbers integer[] of the sample's strands, in the whole hair
---@field deep number
---@field met fun(seconds: number): tousle.Met[]
---@field poses table<integer, any> the sample on the frames around the last one measured
---@field sees_eyes boolean
local Checks = {}
Checks.__index = Checks

---The eyes are measured if a script limits them, or if the shot has a camera and there is a face.
---@param cell tousle.Cell
---@param node tousle.Node
---@return boolean
local function sees_eyes(cell, node)
  local asked = (cell.shot.expect or {}).eyes
    or (cell.rig.expect or {}).eyes
    or (cell.sequence.options.expect or {}).eyes
  if not (asked or cell.shot.camera) then return false end
  local found, certain = face.find(node)
  return found ~= nil and (certain or asked ~= nil and asked ~= false)
end

---@param cell tousle.Cell
---@param limits table<string, number|false>
---@param met fun(seconds: number): tousle.Met[]
---@return tousle.DenseChecks
function dense_checks.new(cell, limits, met)
  local all, places = core.hair_column(graph.data(cell:values().hair._node)), {}
  local node = cell:sample(cell.sequence.options.checked_hairs or #all)._node
  for number, id in ipairs(all) do
    places[id] = number
  end
  local numbers = util.map(core.hair_column(graph.data(node)), function(id)
    return places[id]
  end)
  return setmetatable({
    cell = cell,
    node = node,
    hairs = { checked = #numbers, all = #all },
    numbers = numbers,
    deep = limits.penetration or USUAL.deep,
    met = met,
    poses = {},
    sees_eyes = sees_eyes(cell, node),
  }, Checks)
end

---@param frame integer
---@return any
function Checks:pose(frame)
  self.poses[frame - 3] = nil
  self.poses[frame] = self.poses[frame]
    or graph.data(self.node, frame / self.cell.sequence.fps, false)
  return self.poses[frame]
end

---@param frame integer
---@param against table
---@return any amounts
---@return tousle.Finding
function Checks:compare(frame, against)
  local amounts, found = task.await(core.check_motion(self:pose(frame), against), PLACE)
  return amounts, { amount = found.amount, strand = self.numbers[found.strand] }
end

---The share of the hairs whose amount is over `least`, plus a multiple of another.
---@param amounts any
---@param least number
---@param others? any
---@return tousle.Finding
function Checks:share_over(amounts, least, others)
  local count, most, strand, allowed = 0, least, nil, others and core.values_list(others)
  for index, own in ipairs(core.values_list(amounts)) do
    local amount = allowed and own - LEVERAGE * allowed[index] or own
    if amount > least then count = count + 1 end
    if amount > most then
      most, strand = amount, self.numbers[index]
    end
  end
  return { amount = count / math.max(self.hairs.checked, 1), strand = strand }
end

---Pops are measured against the simulation as it was baked, so those that a fix adds count too.
---@param frame integer
---@return tousle.Finding
function Checks:pops(frame)
  local cell, fps = self.cell, self.cell.sequence.fps
  if frame <= cell.frames[1] or frame >= cell.frames[2] then return { amount = 0 } end
  local own = self:compare(frame, { before = self:pose(frame - 1), after = self:pose(frame + 1) })
  local baked, seconds = cell.played._node, frame / fps
  local at =
    { node = baked, hair = graph.data(baked, seconds), seconds = seconds, options = { fps = fps } }
  local amounts = checks.measure("pop", util.merge(at, PLACE))
  local near =
    core.spread(self:pose(frame), { from = at.hair, values = amounts, nearest = NEAREST })
  return self:share_over(own, POP, (task.await(near, PLACE)))
end

---@param frame integer
---@return table<string, tousle.Finding>
function Checks:measure(frame)
  local cell, found = self.cell, { hair_pops = self:pops(frame) }
  local seconds, guides = frame / cell.sequence.fps, cell:values().guides._node
  found.hair_stretch = select(2, self:compare(frame, { rest = graph.data(self.node) }))
  local barriers = colliders.data(guides, self.met(seconds), guides)
  if barriers[1] then
    local depths, deepest = self:compare(frame, { colliders = barriers, beyond_root = true })
    found.hair_penetration, found.hair_penetration_share =
      deepest, self:share_over(depths, self.deep)
  end
  if self.sees_eyes then
    local at = { node = self.node, hair = self:pose(frame), seconds = seconds }
    at.options, at.scale =
      { camera = cell:camera() }, self.hairs.all / math.max(self.hairs.checked, 1)
    found.eyes = select(2, face.cover(util.merge(at, PLACE), "eyes"))
  end
  return found
end

return dense_checks
