-- A measure over a shot's frames, as inline SVG with a line for each rig.

local measures = require "tousle.shots.measures"

local plot = {}

local WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT = 360, 130, 6, 22, 18, 6

-- A longer series keeps the largest value of each run of frames, so no peak is lost.
local MOST_POINTS = 180

---@class tousle.Line
---@field values number[]
---@field first integer the frame of the first value
---@field tone integer
---@field peak? tousle.Peak

---@param name string of the measure
---@param lines tousle.Line[]
---@param cut integer[] the shot's frames, without its handles
---@return string
function plot.svg(name, lines, cut)
  local first, last, most = cut[1], cut[2], 0
  for _, line in ipairs(lines) do
    first, last = math.min(first, line.first), math.max(last, line.first + #line.values - 1)
    for _, value in ipairs(line.values) do
      most = math.max(most, value)
    end
  end
  local top, parts = most, {}
  for _, line in ipairs(lines) do
    top = math.max(top, line.peak and line.peak.limit or 0, 1e-6)
  end
  local function x(frame)
    return LEFT + (WIDTH - LEFT - RIGHT) * (frame - first) / math.max(last - first, 1)
  end
  local function y(value)
    return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * value / (1.08 * top)
  end
  local function add(format, ...)
    parts[#parts + 1] = format:format(...)
  end
  add('<svg viewBox="0 0 %d %d" role="img" aria-label="%s by frame">', WIDTH, HEIGHT, name)
  local box = '<rect class="%s" x="%.1f" y="%d" width="%.1f" height="%d"/>'
  add(box, "handles", LEFT, TOP, WIDTH - LEFT - RIGHT, HEIGHT - TOP - BOTTOM)
  add(box, "cut", x(cut[1]), TOP, x(cut[2]) - x(cut[1]), HEIGHT - TOP - BOTTOM)
  add('<text class="title" x="%d" y="14">%s</text>', LEFT, name)
  local ending = '<text x="%d" y="%d" text-anchor="end">%s</text>'
  add(ending, WIDTH - RIGHT, 14, "up to " .. measures.describe(name, most))
  add('<text x="%d" y="%d">%d</text>', LEFT, HEIGHT - 4, first)
  add(ending, WIDTH - RIGHT, HEIGHT - 4, ("%d"):format(last))
  for _, line in ipairs(lines) do
    local points, stride, peak = {}, math.ceil(#line.values / MOST_POINTS), line.peak or {}
    for start = 1, #line.values, stride do
      local best = start
      for index = start + 1, math.min(start + stride - 1, #line.values) do
        if line.values[index] > line.values[best] then best = index end
      end
      points[#points + 1] = ("%.1f,%.1f"):format(x(line.first + best - 1), y(line.values[best]))
    end
    if peak.limit then
      add('<path class="limit" d="M%d %.1fH%d"/>', LEFT, y(peak.limit), WIDTH - RIGHT)
    end
    add('<polyline class="t%d" points="%s"/>', line.tone, table.concat(points, " "))
    if peak.over then
      add('<circle cx="%.1f" cy="%.1f" r="3.5"/>', x(peak.frame), y(peak.amount))
    end
  end
  return table.concat(parts) .. "</svg>"
end

return plot
