-- Colliders: what hair stays out of. Each kind is one row here and one in the core's collider.c.
-- A checked collider is a plain table, whose kind is told by the row's `key`.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local colliders = {}

---Draws lines in the world. The viewer supplies one.
---@class tousle.Pen
---@field ball fun(center: number[], radius: number)
---@field sides fun(from: number[], to: number[], radius: number) the outline of a cylinder
---@field grid fun(point: number[], normal: number[])

---@class tousle.ColliderKind
---@field key string the member that only this kind has
---@field form string how a script writes it, for errors
---@field options? tousle.Option[] its members; those that are places are the viewer's handles
---@field describe fun(shape: table): table what the core takes, from the members at one time
---@field draw? fun(shape: table, pen: tousle.Pen) a mesh is drawn as any other mesh is

---@param name string
---@param doc string
---@return tousle.Option
local function place(name, doc)
  return op.vector(name, { required = true, animated = true, unit = "m", doc = doc })
end

local RADIUS =
  op.length("radius", { required = true, min = 0, max = 1e4, animated = true, doc = "Its radius." })

---@type tousle.ColliderKind[]
colliders.KINDS = {
  {
    key = "mesh",
    form = "a mesh",
    describe = function(shape)
      return { kind = "mesh", mesh = shape.mesh, rest = shape.rest, shells = shape.shells }
    end,
  },
  {
    key = "center",
    form = "{ center, radius }",
    options = { place("center", "The middle of a ball."), RADIUS },
    describe = function(shape)
      return { kind = "capsule", from = shape.center, to = shape.center, radius = shape.radius }
    end,
    draw = function(shape, pen)
      pen.ball(shape.center, shape.radius)
    end,
  },
  {
    key = "from",
    form = "{ from, to, radius }",
    options = { place("from", "One end of a capsule."), place("to", "Its other end."), RADIUS },
    describe = function(shape)
      return { kind = "capsule", from = shape.from, to = shape.to, radius = shape.radius }
    end,
    draw = function(shape, pen)
      pen.sides(shape.from, shape.to, shape.radius)
      pen.ball(shape.from, shape.radius)
      pen.ball(shape.to, shape.radius)
    end,
  },
  {
    key = "point",
    form = "{ point, normal }",
    options = {
      place("point", "A point of a plane."),
      op.vector(
        "normal",
        { default = { 0, 1, 0 }, unit_length = true, animated = true, doc = "Its free side." }
      ),
    },
    describe = function(shape)
      return { kind = "plane", from = shape.point, to = shape.normal }
    end,
    draw = function(shape, pen)
      pen.grid(shape.point, shape.normal)
    end,
  },
}

---The row for a table of members, or nil if it is no collider.
---@param shape table
---@return tousle.ColliderKind?
function colliders.kind(shape)
  for _, kind in ipairs(colliders.KINDS) do
    if shape[kind.key] then return kind end
  end
end

---A mesh as a checked collider. Its rest pose is part of every key.
---@param mesh tousle.Value
---@return table
function colliders.of_mesh(mesh)
  return { mesh = mesh, rest = mesh:rest() }
end

---Makes an option that takes one collider.
colliders.option = op.type("collider", function(_, value, path, where)
  local mesh = util.is_plain(value) and value.mesh or value
  if values.is_value(mesh) and mesh._node.type == "mesh" then return { mesh = mesh } end
  local kind = util.is_plain(value) and colliders.kind(value)
  if kind and kind.options then return op.check(where, kind.options, value, path .. ".") end
  local forms = util.map(colliders.KINDS, function(row)
    return row.form
  end)
  errors.raise(
    where,
    "'%s' must be %s or %s, not %s",
    path,
    table.concat(forms, ", ", 1, #forms - 1),
    forms[#forms],
    errors.describe(value)
  )
end)

---The option `colliders`.
---@param absent string what is used in its absence
---@return tousle.Option
function colliders.list(absent)
  return op.list("colliders", colliders.option("collider", {}), {
    optional = true,
    doc = ("Meshes, balls, capsules and planes; %s if absent."):format(absent),
  })
end

---The option `body`, which is short for a list of one collider.
colliders.BODY = colliders.option(
  "body",
  { includes = "mesh", doc = "One collider to use in place of the hair's body." }
)

---Checked colliders, with the rest pose of each mesh.
---@param shapes table[]
---@return table[]
function colliders.with_rest(shapes)
  return util.map(shapes, function(shape)
    return shape.mesh and colliders.of_mesh(shape.mesh) or shape
  end)
end

---The colliders that `colliders` and `body` name together, or else the hair's own body.
---@param options table checked
---@param node tousle.Node the hair
---@param where tousle.Place
---@return table[]
function colliders.chosen(options, node, where)
  if options.colliders ~= nil or options.body then
    local all = { util.unpack(options.colliders or {}) }
    all[#all + 1] = options.body
    return colliders.with_rest(all)
  end
  if not node.body then errors.raise(where, "this hair has no body; pass body = a mesh") end
  return { colliders.of_mesh(node.body.value) }
end

---A mesh sorted into solids and walls for some hair; found once for all frames.
---@param mesh tousle.Node
---@param hair tousle.Node
---@param where tousle.Place
---@return any
function colliders.shells(mesh, hair, where)
  return graph.shared({ "shells", graph.key(mesh), graph.key(hair) }, function()
    return task.await(core.shells(graph.data(mesh), graph.data(hair)), where)
  end)
end

---The core's collider for members whose meshes are data already.
---@param shape table
---@param where tousle.Place
---@param more? table other members for the core, such as a grab's
---@return any
function colliders.build(shape, where, more)
  local description = assert(colliders.kind(shape), "no such kind of collider").describe(shape)
  return task.now(core.collider(util.merge(more or {}, description)), where)
end

---A collider at one time: its members are numbers, and its mesh is to be read at `seconds`.
---@class tousle.Met
---@field shape table
---@field seconds? number

---Checked colliders at a time.
---@param node tousle.Node
---@param shapes table[]
---@param seconds? number
---@return tousle.Met[]
function colliders.at(node, shapes, seconds)
  return util.map(shapes, function(shape)
    return { shape = shape.mesh and shape or graph.sample(node, shape, seconds), seconds = seconds }
  end)
end

---@param node tousle.Node
---@param seconds number
---@param found tousle.Met[]
---@param seen table<tousle.Node, true>
local function gather(node, seconds, found, seen)
  if seen[node] or not node.posed or node.type ~= "hair" then return end
  seen[node] = true
  if node.colliders then
    for _, met in ipairs(node.colliders(seconds)) do
      found[#found + 1] = met
    end
    return
  end
  if node.op.poses then return end
  local through, at
  if node.op.passes then
    through, at = node.op.passes(node, seconds)
  end
  if through then return gather(through, at or seconds, found, seen) end
  for _, input in ipairs(node.inputs) do
    -- Another input has another body if it is on another clock, or belongs elsewhere.
    if input == node.inputs[1] or input.body == node.body then
      gather(input, seconds, found, seen)
    end
  end
end

---The colliders that moving hair has met, through any fixes and changes of clock since. The list
---has the same length and kinds at every time.
---@param node tousle.Node
---@param seconds number
---@return tousle.Met[]
function colliders.met(node, seconds)
  local found = {}
  gather(node, seconds, found, {})
  return found
end

---The members that a collider's kind declares, and no others.
---@param shape table
---@return table
function colliders.members(shape)
  local members = {}
  for _, option in ipairs(assert(colliders.kind(shape)).options or {}) do
    members[option.name] = shape[option.name]
  end
  return members
end

---@param node tousle.Node
---@param met tousle.Met
---@return string
local function key_of(node, met)
  local mesh = met.shape.mesh and met.shape.mesh._node
  if mesh then return graph.key(mesh) .. graph.key(mesh, met.seconds) end
  return (select(2, graph.sample(node, colliders.members(met.shape))))
end

---The part of a key that stands for some colliders.
---@param node tousle.Node
---@param list tousle.Met[]
---@return string
function colliders.key(node, list)
  return table.concat(util.map(list, function(met)
    return key_of(node, met)
  end))
end

---The core's colliders, each once.
---@param node tousle.Node
---@param list tousle.Met[]
---@param hair? tousle.Node for which to sort the meshes into solids and walls
---@param keep? boolean false to leave posed meshes out of the cache
---@return any[]
function colliders.data(node, list, hair, keep)
  local made, seen = {}, {}
  for _, met in ipairs(list) do
    local key, shape = key_of(node, met), met.shape
    local mesh = shape.mesh and shape.mesh._node
    if mesh and not seen[key] then
      shape = { mesh = graph.data(mesh, met.seconds, keep), rest = graph.data(mesh) }
      shape.shells = hair and colliders.shells(mesh, hair, node)
    end
    made[#made + 1], seen[key] = not seen[key] and colliders.build(shape, node) or nil, true
  end
  return made
end

return colliders
