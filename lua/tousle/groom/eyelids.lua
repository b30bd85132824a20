-- Finding the edge of an upper eyelid. Seen from the front, the surface steps back there, whether
-- to an eyeball, a hole or the crease of a shut eye. The arch along which it steps most is taken.

local core = require "tousle.native"
local places = require "tousle.groom.places"
local task = require "tousle.graph.task"

local eyelids = {}

-- The patch that is searched, in cranium radii: from the midline outward, and from the bridge down.
local INNER, OUTER, COLUMNS = 0.12, 0.62, 26
local TOP, BOTTOM, ROWS = 0.1, -0.3, 81
local HALF = 6 -- columns from the middle of a usual eye to near its corner
local DEEPEST = 0.025 -- a step counts for no more than this, so that one hole does not decide

---@param mesh any
---@param head table
---@param sign number 1 for the character's left eye
---@param place tousle.Place
---@return fun(column: number, row: number): number[], number the skin's point there, and its depth
local function prober(mesh, head, sign, place)
  local inward = places.turned(head, { 0, 0, -1 })
  return function(column, row)
    local x = INNER + (OUTER - INNER) * (column - 1) / (COLUMNS - 1)
    local y = head.bridge + TOP + (BOTTOM - TOP) * (row - 1) / (ROWS - 1)
    local from = places.turned(head, { sign * x, y, 1.5 })
    for axis = 1, 3 do
      from[axis] = head.center[axis] + head.radius * from[axis]
    end
    local reach = 1.3 * head.radius
    local job = core.aim_at_mesh(mesh, { from = from, direction = inward, reach = reach })
    local hit = task.now(job, place)
    local distance = hit.found and hit.distance or reach
    for axis = 1, 3 do
      from[axis] = from[axis] + inward[axis] * distance
    end
    return from, distance / head.radius
  end
end

---The lash line of one upper lid, from its inner corner to its outer.
---@param mesh any
---@param head table landmarks
---@param sign number 1 for the character's left eye, and -1 for the right
---@param place tousle.Place
---@return number[][]
function eyelids.line(mesh, head, sign, place)
  local probe, steps = prober(mesh, head, sign, place), {}
  for column = 1, COLUMNS do
    local depths = {}
    for row = 1, ROWS do
      depths[row] = select(2, probe(column, row))
    end
    steps[column] = {}
    for row = 3, ROWS - 2 do
      local step = (depths[row + 2] - depths[row]) - math.max(depths[row] - depths[row - 2], 0)
      steps[column][row] = math.max(math.min(step, DEEPEST), 0)
    end
  end
  local function row_of(arch, t)
    return arch.row + arch.drop * t * t + arch.slant * t
  end
  local best = { column = 12, row = 30, drop = 4, slant = 0, score = 0.004 }
  for column = HALF + 2, COLUMNS - HALF - 3 do
    for row = 8, ROWS - 14 do
      for drop = -6, 10, 2 do
        for slant = -3, 3 do
          local arch = { column = column, row = row, drop = drop, slant = slant, score = 0 }
          for offset = -HALF, HALF do
            local at = math.floor(row_of(arch, offset / HALF) + 0.5)
            arch.score = arch.score + (steps[column + offset][at] or 0)
          end
          arch.score = arch.score * (1 - 0.25 * ((row - 30) / 30) ^ 2)
          if arch.score > best.score then best = arch end
        end
      end
    end
  end
  local line = {}
  for offset = -HALF, HALF + 1 do
    local column, row = best.column + offset, row_of(best, offset / HALF) - 0.5
    -- Where the arch dips into the eye, the lid is a little higher.
    for _ = 1, 8 do
      local drop = select(2, probe(column, row)) - select(2, probe(column, row - 4))
      row = drop > 2 * DEEPEST and row - 1 or row
    end
    line[#line + 1] = probe(column, row)
  end
  return line
end

return eyelids
