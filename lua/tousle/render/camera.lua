-- Placing a camera so that a scene's hair fills the picture.

local core = require "tousle.native"
local graph = require "tousle.graph"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local camera = {}

---@alias tousle.Box { min: number[], max: number[] }

---Degrees round from the front, towards the character's left, and degrees above level.
local VIEWS = {
  front = { 0, 4 },
  quarter = { 28, 6 },
  left = { 90, 4 },
  side = { 90, 4 },
  back = { 180, 6 },
  right = { -90, 4 },
  top = { 0, 80 },
}
local NAMED = op.choice("view", util.sorted_keys(VIEWS), {})

local view = op.type("choice or angles", function(_, value, path, place)
  if type(value) == "number" then value = { value, 6 } end
  if not util.is_plain(value) then return VIEWS[op.check_one(NAMED, value, path, place)] end
  return {
    op.check_one(op.angle(path, {}), value[1], path .. "[1]", place),
    op.check_one(op.angle(path, { min = -89, max = 89 }), value[2], path .. "[2]", place),
  }
end)

local FOV = 18
local FAR = 1.5 -- times the size of the hair that its path may be, in one framing
camera.FOV, camera.VIEWS = FOV, VIEWS

---@type tousle.Option[]
camera.options = {
  view("view", {
    default = "quarter",
    doc = "Where to look from: front, quarter, left (or side), back, right or top; or { "
      .. "degrees round, degrees up }.",
  }),
  op.choice(
    "framing",
    { "hair", "all" },
    { default = "hair", doc = "Whether to frame the hair and its head, or the whole scene." }
  ),
  op.number("zoom", { default = 1, min = 0.01, max = 100, doc = "Magnifies the view." }),
  op.group("camera", {
    op.vector(
      "position",
      { unit = "m", animated = true, doc = "The camera's position, in place of `view`." }
    ),
    op.vector(
      "target",
      { unit = "m", animated = true, doc = "The point that the camera looks at." }
    ),
    op.vector(
      "up",
      { animated = true, doc = "The direction towards the top of the picture; +Y if absent." }
    ),
    op.angle(
      "fov",
      { default = FOV, min = 0.1, max = 150, animated = true, doc = "The vertical field of view." }
    ),
  }, { default = true, doc = "A camera of your own." }),
}

---@param a? tousle.Box
---@param b? tousle.Box
---@param inner? boolean their overlap, and not their union
---@return tousle.Box
local function combine(a, b, inner)
  if not (a and b) then
    return a or b --[[@as tousle.Box]]
  end
  local low, high, box =
    inner and math.max or math.min, inner and math.min or math.max, { min = {}, max = {} }
  for axis = 1, 3 do
    box.min[axis] = low(a.min[axis], b.min[axis])
    box.max[axis] = math.max(high(a.max[axis], b.max[axis]), box.min[axis])
  end
  return box
end

---@param centre number[]
---@param reach number[] each way, on each axis
---@return tousle.Box
local function around(centre, reach)
  local box = { min = {}, max = {} }
  for axis = 1, 3 do
    box.min[axis], box.max[axis] = centre[axis] - reach[axis], centre[axis] + reach[axis]
  end
  return box
end

---@param box tousle.Box
---@return number[] centre
---@return number[] reach
---@return number radius
local function spread(box)
  local centre, reach = {}, {}
  for axis = 1, 3 do
    centre[axis], reach[axis] =
      (box.min[axis] + box.max[axis]) / 2, (box.max[axis] - box.min[axis]) / 2
  end
  return centre, reach, math.sqrt(reach[1] ^ 2 + reach[2] ^ 2 + reach[3] ^ 2)
end

---@param node tousle.Node
---@param seconds? number
---@param place tousle.Place
---@return tousle.Box?
local function bounds_of(node, seconds, place)
  local data = graph.data(node, seconds)
  if node.type == "hair" and core.hair_info(data).strands == 0 then return nil end
  return task.await(core[node.type .. "_measure"](data), place)
end

---The hair, with the head that it is on, so that a crop or a beard is seen with its face.
---@param node tousle.Node
---@param seconds? number
---@param place tousle.Place
---@return tousle.Box?
local function subject_of(node, seconds, place)
  local box = bounds_of(node, seconds, place)
  if not (box and node.scalp and node.scalp.layout.head) then return box end
  local head = graph.data(node.scalp.layout.head)
  local now, rest = spread(box), spread(node.posed and bounds_of(node, nil, place) or box)
  local centre = util.map(head.centre, function(part, axis)
    return part + now[axis] - rest[axis] - (axis == 2 and 0.3 * head.radius or 0)
  end)
  return combine(box, around(centre, { head.radius, 1.35 * head.radius, 1.1 * head.radius }))
end

---What to frame, and all that there is, over some times.
---@param nodes tousle.Node[]
---@param times (number|false)[] false stands for each node's start
---@param options table
---@param place tousle.Place
---@return tousle.Box subject
---@return tousle.Box whole
function camera.survey(nodes, times, options, place)
  local subject, whole
  for _, seconds in ipairs(times) do
    for _, node in ipairs(nodes) do
      whole = combine(whole, bounds_of(node, seconds or node.start, place))
      if node.type ~= "mesh" then
        subject = combine(subject, subject_of(node, seconds or node.start, place))
      end
    end
  end
  whole = whole or around({ 0, 0, 0 }, { 1, 1, 1 })
  return options.framing == "hair" and subject or whole, whole
end

---As `survey`, for each time. If some anchors travel so far that one framing would leave the hair
---small, and the camera has not been placed, it goes along with them.
---@param nodes tousle.Node[]
---@param anchors tousle.Node[]
---@param times number[]
---@param options table
---@param place tousle.Place
---@return fun(seconds: number): tousle.Box[] subject and whole
function camera.track(nodes, anchors, times, options, place)
  local function shifted(box, seconds, sign)
    local centre, reach = spread(box)
    local by = spread((camera.survey(anchors, { seconds }, options, place)))
    return around(
      util.map(centre, function(part, axis)
        return part + sign * by[axis]
      end),
      reach
    )
  end
  local held, carried = {}, {}
  for _, seconds in ipairs(times) do
    for index, box in ipairs { camera.survey(nodes, { seconds }, options, place) } do
      held[index] = combine(held[index], box)
      carried[index] = combine(carried[index], shifted(box, seconds, -1))
    end
  end
  local placed = options.camera.position or options.camera.target
  local travels = select(3, spread(held[1])) > FAR * select(3, spread(carried[1]))
  return function(seconds)
    if placed or not travels then return held end
    return { shifted(carried[1], seconds, 1), shifted(carried[2], seconds, 1) }
  end
end

---The camera's part of the renderer's options.
---@param subject tousle.Box
---@param whole tousle.Box
---@param options table sampled
---@return table job with `position`, `target`, `up`, `fov`, `low` and `high`
function camera.aim(subject, whole, options)
  local centre, reach, radius = spread(subject)
  local around_by, up_by = math.rad(options.view[1]), math.rad(options.view[2])
  local sin, cos, rise, level =
    math.sin(around_by), math.cos(around_by), math.sin(up_by), math.cos(up_by)
  local function extent(axis)
    local total = 0
    for index = 1, 3 do
      total = total + math.pow(math.abs(axis[index] * reach[index]), 1.6)
    end
    return math.pow(total, 1 / 1.6)
  end
  local aspect, own = options.size[1] / options.size[2], options.camera
  local half = math.max(
    extent { -sin * rise, level, -cos * rise },
    extent { cos, 0, -sin } / aspect,
    0.05 * radius,
    1e-4
  )
  local slope = math.tan(math.rad(own.fov) / 2)
  local distance = math.max(1.2 * half / slope, 1.5 * radius)
  local target = own.target or centre
  local position = own.position
    or {
      target[1] + distance * sin * level,
      target[2] + distance * rise,
      target[3] + distance * cos * level,
    }
  distance = select(3, spread { min = position, max = target }) * 2
  slope = slope / options.zoom
  -- A file's camera gives only a direction, and shadows are cast about the target.
  local depth = 0
  for axis = 1, 3 do
    depth = depth + (centre[axis] - position[axis]) * (target[axis] - position[axis]) / distance
  end
  if depth > 0 and math.abs(depth - distance) > radius then
    target = util.map(position, function(part, axis)
      return part + (target[axis] - part) * depth / distance
    end)
    distance = depth
  end
  local seen = math.max(distance * slope * math.max(aspect, 1) * 1.2, 0.7 * radius)
  local lit = combine(whole, around(target, { seen, seen, seen }), true)
  return {
    position = position,
    target = target,
    up = own.up,
    fov = 2 * math.deg(math.atan(slope)),
    low = lit.min,
    high = lit.max,
  }
end

return camera
