-- The two steps of a subdivision surface: its stencils, found once from the cage at rest, and the
-- mesh that they make of the cage at any time.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local util = require "tousle.util"

local limit = {}

local VERTEX = op.integer("vertex", { min = 1, max = 2 ^ 31 - 1 })
local SHARPNESS = op.number("sharpness", { min = 0, max = 10 })

local crease = op.type("list of vertices", function(_, value, path, place)
  if not util.is_plain(value) or #value == 0 then
    errors.raise(place, "'%s' must be like { 1, 2, 3, sharpness = 2 }, in a list", path)
  end
  local checked = { sharpness = SHARPNESS.max }
  for _, key in ipairs(util.sorted_keys(value)) do
    if key ~= "sharpness" and type(key) ~= "number" then
      errors.raise(place, "'%s' has no option '%s'; it takes 'sharpness'", path, tostring(key))
    end
    checked[key] = op.check_one(key == "sharpness" and SHARPNESS or VERTEX, value[key], path, place)
  end
  return checked
end)

---@type tousle.Option[]
limit.options = {
  op.choice(
    "scheme",
    { "catmull-clark", "loop" },
    { default = "catmull-clark", doc = "The subdivision scheme. Loop's takes only triangles." }
  ),
  op.length(
    "tolerance",
    { default = 5e-5, min = 1e-7, doc = "How far a face may stray from the limit surface." }
  ),
  op.length("spacing", {
    min = 1e-6,
    doc = "The longest edge, which keeps flat parts true as they bend; chosen if absent.",
  }),
  op.choice(
    "boundary",
    { "sharp", "round" },
    { default = "sharp", doc = "How the corners of an open cage are treated." }
  ),
  op.choice("uvs", { "smooth", "pinned", "linear" }, {
    default = "smooth",
    doc = "Smooth UVs everywhere but at corners, only inside their islands, or not at all.",
  }),
  op.list("creases", crease("crease", {}), {
    doc = "Chains of vertices, like { 1, 2, 3, sharpness = 2 }. The default sharpness of 10 "
      .. "is fully sharp. A single vertex makes a corner.",
  }),
}

local stencils = op.define {
  name = "stencils",
  doc = "The limit surface as blends of the cage's vertices.",
  input = "mesh",
  output = "limit",
  hidden = true,
  options = limit.options,
  prepare = function(node)
    node.animated, node.posed = false, false
  end,
  evaluate = function(cage, options)
    local triples = {}
    for _, chain in ipairs(options.creases or {}) do
      for index = math.min(#chain, 2), #chain do
        for _, number in ipairs { chain[math.max(index - 1, 1)], chain[index], chain.sharpness } do
          triples[#triples + 1] = number
        end
      end
    end
    options = util.merge(options)
    options.creases = triples[1] and triples
    return core.limit(cage, options)
  end,
}

local surface = op.define {
  name = "limit",
  doc = "The limit surface of a cage as it stands.",
  input = { "mesh", "limit" },
  hidden = true,
  evaluate = core.limit_pose,
}

---@param cage tousle.Value
---@param options table
---@return tousle.Value
function limit.subdivide(cage, options)
  return surface.call(cage, stencils.call(cage, options))
end

---A mesh; or its cage, if it has just been subdivided.
---@param node tousle.Node
---@return tousle.Node
function limit.cage(node)
  return node.op == surface and node.inputs[1] or node
end

---Deforms a mesh; or its cage, if it has just been subdivided, since clips and caches fit that.
---@param mesh tousle.Value
---@param deform fun(mesh: tousle.Value, options: table): tousle.Value
---@param options table
---@return tousle.Value
function limit.deform(mesh, deform, options)
  local node = mesh._node
  if node.op ~= surface then return deform(mesh, options) end
  return surface.call(deform(node.inputs[1].value, options), node.inputs[2].value)
end

---The step that subdivided a mesh, if any did.
---@param node? tousle.Node
---@return tousle.Node?
local function find(node)
  return graph.upstream(node, function(other)
    return other.op == surface
  end)
end

---A body for hair to ride: the cage's surface, if the hair grew on one and this is only the cage.
---@param hair tousle.Node
---@param body tousle.Node
---@return tousle.Node
function limit.body_for(hair, body)
  local grown_on = find(hair.body)
  if not grown_on or find(body) then return body end
  return surface.call(body.value, grown_on.inputs[2].value)._node
end

return limit
