-- `where`: a mask of the strands that do something over some frames. It is kept as an attribute of
-- the hair at rest, which any other hair reads from its nearest root.

local checks = require "tousle.motion.checks"
local colliders = require "tousle.motion.colliders"
local core = require "tousle.native"
local errors = require "tousle.errors"
local face = require "tousle.motion.face"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local save = require "tousle.io.save"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local ATTRIBUTE, MOST_FRAMES = "chosen", 100000

local CONDITIONS = {
  colliders.option(
    "inside",
    { doc = "Enters this mesh, ball or capsule, or goes behind this plane." }
  ),
  op.boolean("face", { doc = "Hides some of the face from the `camera`." }),
  op.boolean("eyes", { doc = "Hides some of an eye from the `camera`." }),
  op.number(
    "speed",
    { min = 0, unit = "m/s", doc = "Has a point that moves faster than this about its root." }
  ),
  op.length(
    "penetration",
    { min = 0, doc = "Is deeper than this in its body, or in a collider that it has met." }
  ),
  op.number("stretch", { min = 0, unit = "share", doc = "Is further than this off its length." }),
  op.length("pop", { min = 0, doc = "Jumps further than this, as `tousle.expect` measures it." }),
  op.length(
    "stuck",
    { min = 0, doc = "Is stuck higher than this, as `tousle.expect` measures it." }
  ),
}

local OPTIONS = {
  util.merge(save.TIMING[1], { doc = "The first and last frame to look at." }),
  save.TIMING[2],
  op.seconds("ease", {
    min = 1e-3,
    max = 10,
    doc = "Makes the mask vary in time: it rises over so long before a strand meets the "
      .. "conditions, and falls over so long after.",
  }),
  op.length(
    "feather",
    { default = 0, min = 0, doc = "The distance across the scalp over which the mask fades out." }
  ),
  face.CAMERA,
  util.unpack(CONDITIONS),
}

---@class tousle.WhereNode: tousle.Node
---@field conditions string[] the names of those that are given

---What `inside` or `penetration` is measured in.
---@param node tousle.WhereNode
---@param name string
---@param seconds number
---@return tousle.Met[]
local function barriers(node, name, seconds)
  local hair = node.inputs[1]
  if name == "inside" then return colliders.at(node, { node.options.inside }, seconds) end
  local list = colliders.met(hair, seconds)
  list[#list + 1] = hair.body and { shape = { mesh = hair.body.value }, seconds = seconds }
  if not list[1] then errors.raise(node, "this hair has no body; give one as 'inside'") end
  return list
end

---All that decides which strands meet the conditions on a frame.
---@param node tousle.WhereNode
---@param frame integer
---@return string
local function frame_key(node, frame)
  if node.memo.frames and node.memo.frames[frame] then return node.memo.frames[frame] end
  local hair, options, seconds = node.inputs[1], node.options, frame / node.options.fps
  local parts =
    { graph.key(hair), graph.key(hair, seconds), ("%d %.17g"):format(frame, options.fps) }
  parts[#parts + 1] = ("%.17g"):format(hair.start)
  for _, name in ipairs(node.conditions) do
    parts[#parts + 1] = name
      .. (type(options[name]) == "number" and ("%.17g"):format(options[name]) or "")
    if name == "inside" or name == "penetration" then
      parts[#parts + 1] = colliders.key(node, barriers(node, name, seconds))
    elseif name == "face" or name == "eyes" then
      parts[#parts + 1] = face.key(hair)
        .. select(2, graph.sample(node, { options.camera }, seconds))
    end
    for _, other in ipairs(name ~= "inside" and checks.times(name, seconds, options.fps) or {}) do
      parts[#parts + 1] = graph.key(hair, other)
    end
  end
  node.memo.frames = node.memo.frames or {}
  node.memo.frames[frame] = core.digest(table.concat(parts, " "))
  return node.memo.frames[frame]
end

---The numbers of the strands that meet every condition on a frame.
---@param node tousle.WhereNode
---@param frame integer
---@return integer[]
local function meeting(node, frame)
  return graph.shared({ "where", frame_key(node, frame) }, function()
    local hair, options, seconds = node.inputs[1], node.options, frame / node.options.fps
    local at = { where = node.where, label = node.label, node = hair, options = options }
    at.seconds, at.hair = seconds, graph.data(hair, seconds)
    local failed, strands = {}, {}
    for _, name in ipairs(node.conditions) do
      function at.colliders()
        return colliders.data(node, barriers(node, name, seconds), hair)
      end
      local amounts, _, scale = checks.measure(name == "inside" and "penetration" or name, at)
      local least = type(options[name]) == "number" and options[name] or 0
      for strand, amount in ipairs(core.values_list(amounts)) do
        failed[strand] = failed[strand] or amount * scale <= least
      end
    end
    for strand, fails in ipairs(failed) do
      strands[#strands + 1] = not fails and strand or nil
    end
    return strands
  end)
end

---Calls `each` with the frames that count at a time, and how much each does.
---@param node tousle.WhereNode
---@param seconds? number
---@param each fun(frame: integer, weight: number)
local function each_frame(node, seconds, each)
  local options = node.options
  local first, last = util.unpack(options.frames or { -math.huge, math.huge })
  local now, reach =
    (seconds or node.start) * options.fps, options.ease and options.ease * options.fps
  if reach then
    first = math.max(first, math.ceil(now - reach - 0.5))
    last = math.min(last, math.floor(now + reach + 0.5))
  end
  for frame = first, last do
    -- The weight holds for half a frame each way, so it does not dip between two frames.
    local weight = reach and math.min(1 - (math.abs(frame - now) - 0.5) / reach, 1) or 1
    if weight > 0 then each(frame, weight) end
  end
end

---@param hair any
---@param weights table options of the core's field
---@param node tousle.WhereNode
---@return any
local function painted(hair, weights, node)
  weights.kind = "values"
  local field = task.now(core.field(weights), node)
  local options = { attribute = ATTRIBUTE, meaning = "scalar", values = { field }, mask = 1 }
  return task.await(core.paint(hair, options), node)
end

local chosen = op.define {
  name = "where",
  doc = "The hair at rest, with an attribute for the strands that meet some conditions.",
  input = "hair",
  hidden = true,
  options = OPTIONS,
  ---@param node tousle.WhereNode
  prepare = function(node)
    local options, names = node.options, {}
    node.conditions = {}
    for index, option in ipairs(CONDITIONS) do
      names[index] = option.name
      node.conditions[#node.conditions + 1] = options[option.name] and option.name or nil
    end
    if not node.conditions[1] then
      errors.raise(node, "needs a condition; %s", errors.suggest("", names))
    elseif not (options.frames or options.ease) then
      errors.raise(node, "needs 'frames', like { 1, 48 }, or 'ease'")
    elseif options.frames and options.frames[2] - options.frames[1] >= MOST_FRAMES then
      errors.raise(node, "looks at up to %s frames", util.thousands(MOST_FRAMES))
    end
    node.animated, node.posed, node.body = options.ease ~= nil, false, nil
  end,
  ---@param node tousle.WhereNode
  key = function(node, seconds)
    local keys = { graph.key(node.inputs[1]), ("%.17g"):format(node.options.feather) }
    each_frame(node, seconds, function(frame, weight)
      keys[#keys + 1] = ("%s%.9g"):format(frame_key(node, frame), weight)
    end)
    return table.concat(keys, " ")
  end,
  evaluate = function(node, seconds)
    local rest, weights = graph.data(node.inputs[1]), {}
    for strand = 1, core.hair_info(rest).strands do
      weights[strand] = 0
    end
    each_frame(node, seconds, function(frame, weight)
      for _, strand in ipairs(meeting(node, frame)) do
        weights[strand] = math.max(weights[strand], weight)
      end
    end)
    local hair = painted(rest, { stops = weights }, node)
    if node.options.feather == 0 then return hair end
    local spread =
      { from = hair, attribute = ATTRIBUTE, nearest = 1, feather = node.options.feather }
    return painted(rest, { data = task.await(core.spread(hair, spread), node) }, node)
  end,
}

table.insert(readings.all, {
  type = "hair",
  name = "where",
  usage = "where { ... }",
  doc = "A mask that is 1 on the strands that meet all the conditions on some frame. Other hair "
    .. "takes the value of its nearest root.",
  options = function()
    return OPTIONS
  end,
})

values.add_method("hair", "where", function(...)
  local term = terms.new { kind = "values", name = ATTRIBUTE, image = chosen.call(...) }
  return term:ramp { 0, 1, ease = true }
end)

return chosen
