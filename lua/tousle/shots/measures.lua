-- How a cell's guides behave, frame by frame, and which of its limits they break.

local expect = require "tousle.graph.expect"
local util = require "tousle.util"

local measures = {}

---Measured in every cell, for the review's plots.
measures.PLOTTED = { "stretch", "penetration", "speed" }

local USUAL_LIMITS = { stretch = 0.02, penetration = 0.003 }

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
  return util.merge(util.merge(limits, cell.rig.expect), cell.shot.expect)
end

---A number in the unit that suits a measure, and that unit.
---@param name string
---@param amount number
---@return number
---@return string
function measures.scaled(name, amount)
  for _, option in ipairs(expect.options) do
    if option.name == name then
      if option.unit == "m" then return amount * 1000, " mm" end
      if option.unit == "share" then return amount * 100, "%" end
      return amount, option.unit and " " .. option.unit or ""
    end
  end
  return amount, ""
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

---Measures every frame. The handles are plotted, and only the shot's own frames are judged.
---@param cell tousle.Cell
---@return table<string, number[]> series
---@return tousle.Peak[] peaks
function measures.take(cell)
  local node, limits = cell:values().guides._node, measures.limits(cell)
  local wanted, series, worst = util.merge(limits, { fps = cell.sequence.fps }), {}, {}
  for _, name in ipairs(measures.PLOTTED) do
    wanted[name], series[name] = 0, {}
  end
  if not node.body then
    wanted.penetration, series.penetration = nil, nil
  end
  for frame = cell.frames[1], cell.frames[2] do
    wanted.frames = { frame, frame }
    local judged = frame >= cell.shot.frames[1] and frame <= cell.shot.frames[2]
    for name, found in pairs(expect.measure(node, wanted, { label = "expect" })) do
      local amount, limit = tonumber(("%.5g"):format(found.amount)) or 1e30, limits[name] or nil
      if series[name] then table.insert(series[name], amount) end
      local peak = worst[name] or { name = name, amount = -1, limit = limit }
      if judged and amount > peak.amount then
        peak.amount, peak.frame = amount, frame
        peak.strand = (found.strand or 0) > 0 and found.strand or nil
      end
      if judged and limit and amount > limit then peak.over = (peak.over or 0) + 1 end
      worst[name] = peak
    end
  end
  return series, util.map(util.sorted_keys(worst), function(name)
    return worst[name]
  end)
end

return measures
