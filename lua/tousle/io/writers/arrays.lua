-- The arrays of one file's samples. Points are floats, measured from an anchor. That stays where it
-- is for as long as they are accurate, since some programs read only a transform's first sample.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"

-- Beyond this many metres, and this many times its own size, floats blur a shape by 0.005 mm.
local FAR, FAR_SIZES = 128, 128

---@class tousle.Arrays
---@field take tousle.Take
---@field data any the sample in hand: hair or a mesh
---@field anchor number[] zero, unless the sample is far from the origin
---@field anchored boolean
---@field fixed boolean the anchor may not move
---@field points any
---@field low number[] the corners of their box
---@field high number[]
---@field warned? boolean
local Arrays = {}
Arrays.__index = Arrays

---@param options table those of the core's `hair_array` or `mesh_array`
---@return any values
function Arrays:get(options)
  options.anchor = self.anchor
  return task.await(core[self.take.node.type .. "_array"](self.data, options), self.take.file)
end

---Measures the points from an anchor, and returns whether that blurs them.
---@param anchor number[]
---@return boolean
function Arrays:measure_from(anchor)
  self.anchor, self.anchored = anchor, anchor[1] ~= 0 or anchor[2] ~= 0 or anchor[3] ~= 0
  self.points = self:get { part = "points" }
  self.low, self.high = core.values_range(self.points)
  local reach, size = 0, 0
  for axis, low in ipairs(self.low) do
    reach, size = math.max(reach, -low, self.high[axis]), math.max(size, self.high[axis] - low)
  end
  return reach * self.take.options.unit > FAR and reach > FAR_SIZES * size
end

---Takes up the next sample.
---@param data any
function Arrays:turn_to(data)
  self.data = data
  if not self:measure_from(self.anchor or core.far_anchor(data)) then return end
  if not self.fixed then
    self:measure_from(core.far_anchor(data))
  elseif not self.warned then
    local text = "travels over %d m, so its points are rounded; split the shot, or write .tousle"
    errors.warn(self.take.file, text:format(FAR))
    self.warned = true
  end
end

---@param take tousle.Take
---@param fixed boolean
---@return tousle.Arrays
return function(take, fixed)
  return setmetatable({ take = take, fixed = fixed }, Arrays)
end
