-- Curves on the skin, the roots that grow along them, and a head's named zones.

local core = require "tousle.native"
local errors = require "tousle.errors"
local eyelids = require "tousle.groom.eyelids"
local field = require "tousle.field.skin"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local places = require "tousle.groom.places"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---@param node tousle.Node
local function on_scalp(node)
  local scalp = node.inputs[#node.inputs]
  node.scalp, node.body = scalp.scalp, scalp.body
end

---@param curves any
---@param scalp any
---@param centre? number[] to cast the points towards
---@param node tousle.Node
---@return any job
local function lay(curves, scalp, centre, node)
  local job = core.skin_curves(curves, { scalp = scalp, casts = centre ~= nil, centre = centre })
  return core.bind(task.await(job, node), scalp, {})
end

local drawn = op.define {
  name = "drawn",
  doc = "Curves through points round a centre, cast onto the skin.",
  input = "scalp",
  output = "hair",
  hidden = true,
  options = {
    op.list("lines", op.list("line", op.vector("point", {}), {}), {}),
    op.vector("centre", {}),
    op.integer("points", {}),
  },
  prepare = on_scalp,
  evaluate = function(scalp, options, node)
    local even = { points = options.points, smooth = true }
    local curves = task.await(core.resample(core.hair_from(options.lines), even), node)
    return lay(curves, scalp, options.centre, node)
  end,
}

local snapped = op.define {
  name = "snapped",
  doc = "Curves moved to the nearest skin.",
  input = { "hair", "scalp" },
  hidden = true,
  prepare = on_scalp,
  evaluate = function(curves, scalp, _, node)
    return lay(curves, scalp, nil, node)
  end,
}

local PLACES = op.list("curve", places.option("place", {}), {})

op.define {
  name = "curves",
  doc = "Draw curves on the skin through places on the head, for partings, rows and flow lines. They are strands, which fields such as `field.distance` read.",
  input = "scalp",
  output = "hair",
  options = {
    op.list("through", PLACES, {
      doc = 'A list of places for each curve, which may be given by position. A place is a landmark, angles from the middle of the head, or both: "crown", { around = 30, up = 45 } or { "ear", up = 10 }.',
    }),
    op.value(
      "from",
      "hair",
      { doc = "Curves from a file or a script, to lay on the skin instead." }
    ),
    op.boolean("mirror", { default = false, doc = "Repeats each curve on the other side." }),
    op.integer("points", { default = 32, min = 2, max = 1024, doc = "Points in each curve." }),
  },
  adapt = function(given)
    local listed = {}
    for _, key in ipairs(util.sorted_keys(given)) do
      if type(key) == "number" then
        listed[#listed + 1], given[key] = given[key], nil
      end
    end
    given.through = given.through or listed[1] and listed
    return given
  end,
  example = function(fixtures)
    return { fixtures.scalp, { "forehead", "top", "crown" } }
  end,
  expand = function(scalp, options)
    if (options.from == nil) == (#(options.through or {}) == 0) then
      errors.raise(op.place(), 'needs either lists of places, like { "ear", "top" }, or \'from\'')
    elseif options.from then
      local even = options.from:resample { points = options.points, smooth = true }
      return snapped.call(options.mirror and even:mirror { keep = "both" } or even, scalp)
    end
    local head, lines = scalp:landmarks(), {}
    if not scalp._node.layout.head then -- an animal, whose middle is that of its box
      local box = scalp._node.body.value:stats().bounds
      head.center = util.map(box.min, function(low, axis)
        return (low + box.max[axis]) / 2
      end)
    end
    for side = 1, options.mirror and 2 or 1 do
      for index, curve in ipairs(options.through) do
        if #curve == 0 then errors.raise(op.place(), "curve %d has no places", index) end
        lines[#lines + 1] = util.map(curve, function(place)
          return util.map(places.direction(head, place, side == 2), function(part, axis)
            return head.center[axis] + head.radius * part
          end)
        end)
      end
    end
    return drawn.call(scalp, { lines = lines, centre = head.center, points = options.points })
  end,
}

local lash_lines = op.define {
  name = "lash_lines",
  doc = "The edges of the upper eyelids, as two curves that run outward: the character's left, then right.",
  input = "scalp",
  output = "hair",
  prepare = on_scalp,
  extra_key = function(node)
    local head = node.inputs[1].layout.head
    return head and graph.key(head) or ""
  end,
  evaluate = function(scalp, _, node)
    local head, mesh = node.inputs[1].value:landmarks(), graph.data(node.body)
    local lines = { eyelids.line(mesh, head, 1, node), eyelids.line(mesh, head, -1, node) }
    return lay(core.hair_from(lines), scalp, nil, node)
  end,
}

-- The first, taken in steps, fills a curve evenly at any count. The second, by squares, scatters.
local ALONG_STEP, ACROSS_STEP = 0.6180339887498949, 0.41421356237309515

local sown = op.define {
  name = "sown",
  doc = "Roots along curves.",
  input = { "hair", "scalp" },
  hidden = true,
  role = "roots",
  options = { op.integer("count", {}), op.length("width", {}), op.seed },
  evaluate = function(curves, scalp, options, node)
    local lines, roots, stations = {}, {}, 64
    curves = task.await(core.resample(curves, { points = stations + 1, smooth = true }), node)
    curves = task.await(core.skin_curves(curves, { scalp = scalp }), node)
    for index = 1, core.hair_info(curves).strands do
      lines[index] = core.hair_strand(curves, index)
    end
    if #lines == 0 then errors.raise(node, "there are no strands to grow along") end
    for index = 0, options.count - 1 do
      local line, step = lines[index % #lines + 1], math.floor(index / #lines) + options.seed % 9973
      local at = (0.5 + step * ALONG_STEP) % 1 * stations
      local k, aside = math.floor(at) + 1, ((step * step * ACROSS_STEP) % 1 - 0.5) * options.width
      local from, to, normal = line.points[k], line.points[k + 1], line.attributes.skin_normal[k]
      local way = { to[1] - from[1], to[2] - from[2], to[3] - from[3] }
      aside = aside / math.max(math.sqrt(way[1] ^ 2 + way[2] ^ 2 + way[3] ^ 2), 1e-12)
      local root = {}
      for axis = 1, 3 do
        local a, b = axis % 3 + 1, (axis + 1) % 3 + 1
        root[axis] = from[axis]
          + way[axis] * (at % 1)
          + (normal[a] * way[b] - normal[b] * way[a]) * aside
      end
      roots[index + 1] = { root }
    end
    return core.bind(core.hair_from(roots), scalp, { snap = true })
  end,
}

local sprout = op.define {
  name = "sprout",
  doc = "Straight strands from roots.",
  input = "hair",
  hidden = true,
  options = { op.integer("points", {}), op.length("length", { field = "strand" }) },
  evaluate = core.sprout,
}

op.define {
  name = "grow_along",
  doc = "Grow straight strands out of the skin along curves, as for lashes, whiskers or a mane.",
  input = "hair",
  options = {
    op.integer("count", { default = 200, min = 0, max = 1e6, doc = "Strands on all the curves." }),
    op.integer("points", { default = 8, min = 2, max = 65536, doc = "Points in each strand." }),
    op.length(
      "length",
      { default = 0.01, min = 1e-6, max = 1000, field = "strand", doc = "Length of each strand." }
    ),
    op.length("width", { default = 0.001, min = 0, doc = "Width of the band of roots." }),
    op.seed,
  },
  example = function(fixtures)
    return { fixtures.scalp:curves { { "forehead", "top" } }, count = 50 }
  end,
  expand = function(curves, options)
    local scalp = curves._node.scalp --[[@as tousle.Node]]
    if not scalp then
      errors.raise(op.place(), "these curves have no scalp; use scalp:curves { from = ... }")
    end
    local roots = sown.call(
      curves,
      scalp.value,
      { count = options.count, width = options.width, seed = options.seed }
    )
    return sprout.call(roots, { points = options.points, length = options.length })
  end,
}

local ZONE = op.choice("zone", { "eyelids", util.unpack(places.zones) }, {})

readings.define(
  "scalp",
  "zone(name, { softness })",
  "A field that is 1 in a zone of the head and fades to 0 over `softness` metres: fringe, temples, sides, top, crown, back, nape or eyelids.",
  function(_, place, scalp, name, given)
    name = op.check_one(ZONE, name, "zone", place)
    local head = scalp:landmarks()
    local softness = op.check(place, {
      op.length("softness", { min = 1e-6, doc = "Width of its edge." }),
    }, given).softness or head.radius * (name == "eyelids" and 0.03 or 0.2)
    if name ~= "eyelids" then return places.zone(head, name, softness) end
    local reach = 0.06 * head.radius
    return field
      .distance(lash_lines.call(scalp))
      :ramp { { reach - softness / 2, 1 }, { reach + softness / 2, 0 }, ease = true }
  end
)

return lash_lines
