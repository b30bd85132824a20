-- The plane in which every tool can repeat a gesture: the middle of the head, where it is now.

local core = require "tousle.native"
local graph = require "tousle.graph"
local literal = require "tousle.graph.literal"
local places = require "tousle.groom.places"
local task = require "tousle.graph.task"
local vector = require "viewer.ui.vector"

local mirror = {}

local ACROSS = 0.01 -- metres between the two points that mark the plane
local APART = 0.004 -- metres within which a place and its reflection are one

---@param app viewer.App
---@return { on: boolean, point: number[], normal: number[] }
function mirror.settings(app)
  return app:memory("mirror", { on = false, point = { 0, 0, 0 }, normal = { 1, 0, 0 } })
end

---@param app viewer.App
---@return boolean
function mirror.is_on(app)
  return mirror.settings(app).on
end

---Finds the plane from the first scalp in the scene, or else its first mesh. This runs inside a task.
---@param app viewer.App
function mirror.find(app)
  local own, session, hair, mesh = mirror.settings(app), app.session, nil, nil
  for _, member in ipairs(session.members) do
    hair = hair or member.node.scalp and member.node
    mesh = mesh or member.node.type == "mesh" and member.node
  end
  own.point, own.normal = { 0, 0, 0 }, { 1, 0, 0 }
  if not hair then
    local box = mesh and task.await(core.mesh_measure(graph.data(mesh)), mesh)
    own.point[1] = box and (box.min[1] + box.max[1]) / 2 or 0
    return
  end
  local scalp = hair.scalp.value
  local head = scalp:landmarks()
  own.point = { places.middle(scalp), head.center[2] + head.radius, head.center[3] }
  if session.at_rest or not (hair.body and hair.body.animated) then return end
  local mark = literal.hair { { own.point, vector.add(own.point, own.normal, ACROSS) } }
  local moved = mark:bind(scalp):attach(hair.body.value)._node
  local points = core.hair_strand(graph.data(moved, session.timeline:seconds()), 1).points
  own.point, own.normal = points[1], vector.unit(vector.sub(points[2], points[1]))
end

---@param app viewer.App
---@param offset number[]
---@return number[]
function mirror.offset(app, offset)
  local normal = mirror.settings(app).normal
  return vector.add(offset, normal, -2 * vector.dot(offset, normal))
end

---@param app viewer.App
---@param point number[]
---@return number[]
function mirror.point(app, point)
  local middle = mirror.settings(app).point
  return vector.add(middle, mirror.offset(app, vector.sub(point, middle)))
end

---The reflection of a point, if the mirror is on and the point is not in its plane.
---@param app viewer.App
---@param point number[]
---@return number[]?
function mirror.other(app, point)
  local other = mirror.is_on(app) and mirror.point(app, point)
  return other and vector.length(vector.sub(other, point)) > APART and other or nil
end

local roots = setmetatable({}, { __mode = "k" })

---The strand whose root is nearest to the reflection of another's, unless that is itself.
---@param app viewer.App
---@param hair any
---@param id integer
---@return { id: integer, points: number[][] }?
function mirror.twin(app, hair, id)
  if not (mirror.is_on(app) and hair) then return nil end
  if not roots[hair] then
    local ends, list = task.now(core.resample(hair, { points = 2 }), { label = "mirror" }), {}
    for index, own in ipairs(core.hair_column(hair)) do
      list[index] = core.hair_strand(ends, index).points[1]
      list[-own - 1] = index
    end
    roots[hair] = list
  end
  local list = roots[hair]
  local own = list[-id - 1]
  if not own then return nil end
  local place, nearest, least = mirror.point(app, list[own]), own, math.huge
  for index, root in ipairs(list) do
    local squared = (root[1] - place[1]) ^ 2 + (root[2] - place[2]) ^ 2 + (root[3] - place[3]) ^ 2
    if squared < least then
      nearest, least = index, squared
    end
  end
  return nearest ~= own and core.hair_strand(hair, nearest) or nil
end

return mirror
