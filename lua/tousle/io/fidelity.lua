-- Fitting hair to the points that a format or program allows, and measuring what a copy has lost.

local core = require "tousle.native"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"

local fidelity = {}

---The most points in a strand; or the counts allowed, ascending, of which all strands share one.
---@alias tousle.PointLimit integer|integer[]

---@param info table
---@param limit tousle.PointLimit
---@return integer? points nil if the hair fits as it is
local function points_for(info, limit)
  local most = info.most_points
  if type(limit) == "number" then return most > limit and limit or nil end
  ---@cast limit integer[]
  for _, allowed in ipairs(limit) do
    if allowed == most and info.points == most * info.strands then return nil end
    if allowed >= most then return allowed end
  end
  return limit[#limit]
end

---How far a copy strays from some hair at a time.
---@param original tousle.Value
---@param copy tousle.Value
---@param seconds number
---@param place tousle.Place
---@param unpaired? boolean the copy has other points, even where it has as many
---@return { distance: number, width: number }
function fidelity.deviation(original, copy, seconds, place, unpaired)
  return task.finish(function()
    local from = task.await(core.hair_for_export(graph.data(original._node, seconds)), place)
    local to = task.await(core.hair_for_export(graph.data(copy._node, seconds)), place)
    return task.await(core.hair_deviation(from, to, { unpaired = unpaired }), place)
  end)
end

---The hair within a limit, and if that took resampling, a note of what it cost.
---@param hair tousle.Value
---@param limit tousle.PointLimit
---@param place tousle.Place
---@return tousle.Value
---@return string?
function fidelity.fit_points(hair, limit, place)
  local node = hair._node
  local info, data = task.finish(function()
    local still = graph.data(node, node.start)
    return core.hair_info(still), still
  end)
  local points = info.strands > 0 and points_for(info, limit)
  if not points then return hair end
  local fitted = hair:resample { points = points }
  local worst = task.finish(function()
    return task.await(core.hair_deviation(data, graph.data(fitted._node, node.start)), place)
  end)
  return fitted,
    ("resampled from up to %d points a strand to %d; worst error %.3g mm"):format(
      info.most_points,
      points,
      worst.distance * 1000
    )
end

return fidelity
