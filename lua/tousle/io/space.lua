-- Units and axes. Inside, everything is in metres with Y up, facing +Z.

local errors = require "tousle.errors"
local schema = require "tousle.graph.schema"
local util = require "tousle.util"

local space = {}

---@type table<string, number> metres per unit
space.UNITS = { m = 1, dm = 0.1, cm = 0.01, mm = 0.001, ["in"] = 0.0254 }

local AXES = {
  x = { 1, 0, 0 },
  y = { 0, 1, 0 },
  z = { 0, 0, 1 },
  ["-x"] = { -1, 0, 0 },
  ["-y"] = { 0, -1, 0 },
  ["-z"] = { 0, 0, -1 },
}

local unit = schema.type("unit", function(_, value, path, place)
  local metres = type(value) == "string" and (space.UNITS[value:lower()] or tonumber(value))
    or value
  if not util.is_finite(metres) or metres < 1e-9 or metres > 1e6 then
    errors.raise(
      place,
      "'%s' cannot be %s; give metres per unit, or %s",
      path,
      errors.describe(value),
      errors.suggest("", util.sorted_keys(space.UNITS))
    )
  end
  return metres
end)

local axis = schema.type("axis", function(_, value, path, place)
  local name = type(value) == "string" and value:lower():gsub("^%+", "")
  if not AXES[name] then
    errors.raise(
      place,
      "'%s' cannot be %s; %s",
      path,
      errors.describe(value),
      errors.suggest("", util.sorted_keys(AXES))
    )
  end
  return name
end)

---The options with which a file's convention is stated, when reading or writing it.
space.unit = unit("unit", {
  doc = 'Of the file: "m", "dm", "cm", "mm", "in", or metres per unit. A mesh may be read with "auto".',
})
space.up = axis("up", { doc = 'The file\'s up axis, like "z".' })
space.facing =
  axis("facing", { doc = 'The way the character faces in the file; "z", or "-y" when Z is up.' })
space.handed = schema.choice("handed", { "right", "left" }, {
  doc = 'The handedness of the file\'s axes. "left" mirrors the axis that is neither up '
    .. "nor facing.",
})

---@class tousle.Convention
---@field unit? number metres per unit
---@field up? string
---@field facing? string
---@field handed? string

---The 3 x 4 matrix, row by row, from a file's space into ours; or back, with `outward`.
---Nil when the two are the same.
---@param convention tousle.Convention
---@param place tousle.Place
---@param outward? boolean
---@return number[]?
function space.matrix(convention, place, outward)
  local metres, up_name = convention.unit or 1, convention.up or "y"
  local facing_name = convention.facing or ({ z = "-y", ["-z"] = "y" })[up_name] or "z"
  if up_name:sub(-1) == facing_name:sub(-1) then
    errors.raise(place, "'up' and 'facing' must be different axes")
  end
  local mirrored = convention.handed == "left"
  if metres == 1 and up_name == "y" and facing_name == "z" and not mirrored then return nil end
  local y, z = AXES[up_name], AXES[facing_name]
  local rows =
    { { y[2] * z[3] - y[3] * z[2], y[3] * z[1] - y[1] * z[3], y[1] * z[2] - y[2] * z[1] }, y, z }
  if mirrored then rows[1] = { -rows[1][1], -rows[1][2], -rows[1][3] } end
  local matrix = {}
  for row = 1, 3 do
    for column = 1, 3 do
      matrix[#matrix + 1] = outward and rows[column][row] / metres or rows[row][column] * metres
    end
    matrix[#matrix + 1] = 0
  end
  return matrix
end

---The convention that leaves a file's numbers as they are, whatever the file says.
space.AS_STORED = { unit = 1, up = "y", facing = "z", handed = "right" }

---The name of the file's axis that a matrix takes to one of ours.
---@param matrix? number[] as `space.matrix` gives it
---@param way number[] along one of our axes
---@return string
function space.axis_in_file(matrix, way)
  matrix = matrix or { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 }
  for column, name in ipairs { "x", "y", "z" } do
    local along = way[1] * matrix[column]
      + way[2] * matrix[4 + column]
      + way[3] * matrix[8 + column]
    if along ~= 0 then return along > 0 and name or "-" .. name end
  end
  return "z"
end

return space
