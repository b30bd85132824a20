-- The methods that evaluate a value and tell something about it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local readings = {}

---Name and help of each reading, for the reference.
---@type { type: string, name: string, usage: string, doc: string, options?: function }[]
readings.all = {}

---Declares a method that is given the value's data at its start, and runs inside a task.
---@param kind string
---@param usage string such as "strand(i)"
---@param doc string
---@param read fun(data: any, place: tousle.Place, value: tousle.Value, ...: any): any
function readings.define(kind, usage, doc, read)
  local name = usage:match("^[%w_]+")
  table.insert(readings.all, { type = kind, name = name, usage = usage, doc = doc })
  values.add_method(kind, name, function(value, ...)
    local place, count, arguments = errors.here(name), select("#", ...), { ... }
    if not values.is_value(value) then
      errors.raise(place, "call it with a colon, as in value:%s", usage)
    end
    return task.finish(function()
      return read(
        graph.data(value._node, value._node.start),
        place,
        value,
        util.unpack(arguments, 1, count)
      )
    end)
  end)
end

readings.define(
  "any",
  "evaluate()",
  "Compute and cache the value at its start time, and return it.",
  function(_, _, value)
    return value
  end
)

readings.define("hair", "count()", "The number of strands.", function(hair)
  return core.hair_info(hair).strands
end)

readings.define(
  "hair",
  "strand(i)",
  "`{ id, points, normals, widths, attributes }` of one strand, in world space.",
  function(hair, place, _, index)
    local count = core.hair_info(hair).strands
    if not util.is_finite(index) or index % 1 ~= 0 or index < 1 or index > count then
      errors.raise(
        place,
        "there is no strand %s; the hair has 1 to %d",
        errors.describe(index),
        count
      )
    end
    return core.hair_strand(hair, math.floor(index))
  end
)

readings.define(
  "hair",
  "stats()",
  "`{ strands, points, length = { min, mean, max, total }, bounds = { min, max }, attributes }`.",
  function(hair, place)
    local info, size = core.hair_info(hair), task.await(core.hair_measure(hair), place)
    return {
      strands = info.strands,
      points = info.points,
      attributes = util.sorted_keys(info.attributes),
      length = {
        min = size.shortest,
        mean = size.total / math.max(info.strands, 1),
        max = size.longest,
        total = size.total,
      },
      bounds = { min = size.min, max = size.max },
    }
  end
)

readings.define(
  "mesh",
  "stats()",
  "`{ positions, faces, triangles, area, bounds, uvs, objects, groups, materials }`.",
  function(mesh, place)
    local stats, size = core.mesh_info(mesh), task.await(core.mesh_measure(mesh), place)
    stats.area, stats.bounds = size.area, { min = size.min, max = size.max }
    return stats
  end
)

readings.define(
  "scalp",
  "stats()",
  "`{ triangles, area, center, radius }`: the area that bears hair, and the ball that stands for the skull.",
  function(scalp, place)
    local stats = core.scalp_info(scalp)
    stats.area = task.await(core.scalp_area(scalp), place).area
    return stats
  end
)

readings.define("image", "stats()", "`{ width, height, channels }`.", function(image)
  return core.image_info(image)
end)

readings.define(
  "image",
  "pixel(x, y)",
  "`{ red, green, blue, alpha }`, counting from 1 at the top left.",
  function(image, place, _, x, y)
    local ok, red, green, blue, alpha = pcall(core.image_pixel, image, x, y)
    if not ok then
      errors.raise(place, "there is no pixel (%s, %s)", errors.describe(x), errors.describe(y))
    end
    return { red, green, blue, alpha }
  end
)

for _, kind in ipairs { "hair", "mesh", "image" } do
  readings.define(
    kind,
    "hash()",
    "A hash of the evaluated data. Equal data has the same hash, however it was made.",
    function(data, place)
      return task.await(core[kind .. "_digest"](data), place).digest
    end
  )
end

return readings
