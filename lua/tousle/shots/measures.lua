-- How a cell's guides and dense hair behave, frame by frame, and which of its limits they break.

local colliders = require "tousle.motion.colliders"
local dense_checks = require "tousle.shots.dense_checks"
local expect = require "tousle.graph.expect"
local util = require "tousle.util"

local measures = {}

local OF_GUIDES = { "stretch", "penetration", "speed", "stuck" }

---Measured in every cell that has what they need, for the review's plots.
measures.PLOTTED = { util.unpack(OF_GUIDES) }
for _, option in ipairs(dense_checks.LIMITS) do
  table.insert(measures.PLOTTED, option.name)
end
table.insert(measures.PLOTTED, "eyes")

local USUAL_LIMITS = { stretch = 0.02, penetration = 0.003 }
local USUAL_STUCK, USUAL_EYES = 0.1, 0.5

---The worst frame of one measure.
---@class tousle.Peak
---@field name string
---@field amount number
---@field frame integer
---@field strand? integer
---@field limit? number
---@field over? integer how many frames break the limit

---@param cell tousle.Cell
---@return table<string, number|false>
function measures.limits(cell)
  local limits = util.merge(USUAL_LIMITS, cell.sequence.options.expect)
  limits = util.merge(util.merge(limits, cell.rig.expect), cell.shot.expect)
  local solver, usual = cell.sim._node.options, cell.rig.hair and dense_checks.usual(limits) or {}
  -- Wind and grabs hold hair up on purpose.
  local held = solver.wind and next(solver.wind) or solver.grabs and next(solver.grabs)
  usual.stuck = not held and USUAL_STUCK or nil
  usual.eyes = cell.rig.hair and cell.shot.camera and USUAL_EYES or nil
  return util.merge(usual, limits)
end

---A number in the unit that suits a measure, and that unit.
---@param name string
---@param amount number
---@return number
---@return string
function measures.scaled(name, amount)
  local unit
  for _, list in ipairs { expect.options, dense_checks.LIMITS } do
    for _, option in ipairs(list) do
      unit = option.name == name and option.unit or unit
    end
  end
  if unit == "m" then return amount * 1000, " mm" end
  if unit == "share" then return amount * 100, "%" end
  return amount, unit and " " .. unit or ""
end

---@param name string
---@param amount number
---@return string
function measures.describe(name, amount)
  local number, unit = measures.scaled(name, amount)
  return (number >= 1000 and "%.0f%s" or number < 0.01 and "%.2f%s" or "%.3g%s"):format(
    number,
    unit
  )
end

---@param peak tousle.Peak
---@return string
function measures.complaint(peak)
  return ("%s is %s at frame %d%s, over the limit of %s"):format(
    peak.name,
    measures.describe(peak.name, peak.amount),
    peak.frame,
    peak.strand and (" on strand %d"):format(peak.strand) or "",
    measures.describe(peak.name, peak.limit)
  )
end

---The peaks that break their limits.
---@param peaks? tousle.Peak[]
---@return tousle.Peak[]
function measures.broken(peaks)
  local broken = {}
  for _, peak in ipairs(peaks or {}) do
    if peak.over then broken[#broken + 1] = peak end
  end
  return broken
end

---The body, and all else that the solver kept the guides out of.
---@param cell tousle.Cell
---@return fun(seconds: number): tousle.Met[]
local function barriers(cell)
  local node = cell.played._node
  return function(seconds)
    local list = colliders.met(node, seconds)
    local body = cell:values().guides._node.body
    list[#list + 1] = body and { shape = colliders.of_mesh(body.value), seconds = seconds }
    return list
  end
end

---Measures every frame. The handles are plotted, and only the shot's own frames are judged.
---@param cell tousle.Cell
---@return { series: table<string, number[]>, peaks: tousle.Peak[], hairs?: table }
function measures.take(cell)
  local node, limits, fps = cell:values().guides._node, measures.limits(cell), cell.sequence.fps
  local wanted, series, worst, met = util.merge(limits, { fps = fps }), {}, {}, barriers(cell)
  for _, name in ipairs(OF_GUIDES) do
    wanted[name] = 0
  end
  wanted.penetration, wanted.eyes = met(cell.times[1])[1] and 0, nil
  local dense = cell.rig.hair and dense_checks.new(cell, limits, met)
  for frame = cell.frames[1], cell.frames[2] do
    wanted.frames = { frame, frame }
    local judged = frame >= cell.shot.frames[1] and frame <= cell.shot.frames[2]
    local findings = expect.measure(node, wanted, { label = "expect" }, met)
    for name, found in pairs(util.merge(findings, dense and dense:measure(frame))) do
      local amount, limit = tonumber(("%.5g"):format(found.amount)) or 1e30, limits[name] or nil
      series[name] = series[name] or {}
      table.insert(series[name], amount)
      local peak = worst[name] or { name = name, amount = -1, limit = limit }
      if judged and amount > peak.amount then
        peak.amount, peak.frame = amount, frame
        peak.strand = (found.strand or 0) > 0 and found.strand or nil
      end
      if judged and limit and amount > limit then peak.over = (peak.over or 0) + 1 end
      worst[name] = peak
    end
  end
  local peaks = util.map(util.sorted_keys(worst), function(name)
    return worst[name]
  end)
  return { series = series, peaks = peaks, hairs = dense and dense.hairs }
end

return measures
