-- Shader programs, and the GPU's copies of the scene's arrays.

local core = require "tousle.native"
local gl = require("viewer.native").gl
local paths = require "tousle.paths"

local gpu = {}

gpu.SHADERS = paths.root .. "/viewer/shaders"

local programs = {}

---@param name string
---@return string
local function source_of(name)
  if name == "look.h" then return gl.look:gsub("\\\n", "") .. "\n" end
  local file = assert(io.open(gpu.SHADERS .. "/" .. name, "rb"))
  local text = file:read("*a")
  file:close()
  return (text:gsub('#include "([%w_./]+)"', source_of))
end

---@param name string of a file in shaders/
---@param define? string such as "SMOOTH" or "LIGHT light_hair"
---@param output? string the varying that it captures
---@return any
function gpu.program(name, define, output)
  local key = name .. " " .. (define or "")
  if not programs[key] then
    local head, text = "#version 330 core\n", source_of(name .. ".glsl")
    if define then head = head .. "#define " .. define .. "\n" end
    programs[key] = gl.program(head .. "#define VERTEX\n" .. text, head .. text, output)
  end
  return programs[key]
end

---After the window has closed, since its programs went with it.
function gpu.forget()
  programs = {}
end

local FORMATS = {
  slots = "rgba32f",
  lines = "r32ui",
  looks = "rgba8",
  tethers = "rgba32f",
  owners = "r32ui",
  influences = "rg32ui",
  seats = "r32ui",
  rest = "rgba32f",
  stations = "rgba32f",
  vertices = "r32f",
  positions = "r32f",
  normals = "r32f",
  triangles = "r32ui",
  coarse = "r32ui",
  uvs = "r32f",
  cards = "r32f",
}

---An item of the scene on the GPU.
---@class viewer.Copy
---@field item viewer.Item
---@field buffers table<string, any>
---@field arrays table<string, table> what each buffer was filled from; this keeps its address in use
---@field pictures table<any, any> the texture of each of a mesh's images
---@field placed? any the slots of followed hair in this pose
---@field ready integer how many of those have been computed
local Copy = {}
Copy.__index = Copy

---Bytes sent to the GPU so far.
gpu.uploaded = 0

---Uploads those of an item's arrays that are not the ones it had before.
---@param item viewer.Item
function Copy:update(item)
  if item == self.item then return end
  self.item, self.ready = item, 0
  for name, format in pairs(FORMATS) do
    local array, known = item.arrays[name], self.arrays[name]
    if array or item.follow then self.buffers[name] = self.buffers[name] or gl.buffer(format) end
    if array and not (known and known.address == array.address) then
      gl.upload(self.buffers[name], array.size, array.address)
      gpu.uploaded = gpu.uploaded + array.size
    end
    self.arrays[name] = array
  end
  if item.follow then
    self.placed = self.placed or gl.buffer("rgba32f")
    gl.upload(self.placed, item.arrays.slots.size)
  end
end

function Copy:free()
  for _, buffer in pairs(self.buffers) do
    gl.free(buffer)
  end
  for _, texture in pairs(self.pictures) do
    gl.free(texture)
  end
  if self.placed then gl.free(self.placed) end
end

---The slots of a part of the hair. Followed hair is placed only as far as has been asked for.
---@param from number 0 to 1, of the shuffled strands
---@param to number
---@return any buffer
---@return integer first
---@return integer count
function Copy:slots(from, to)
  local item = self.item
  local first = core.display_start(item.display, math.ceil(from * item.count))
  local last = core.display_start(item.display, math.ceil(to * item.count))
  if not item.follow then return self.buffers.slots, first, last - first end
  gl.draw({
    program = gpu.program("follow", ("NEIGHBOURS %d"):format(item.follow.neighbours), "placed"),
    target = gpu.any_target,
    primitive = "points",
    first = self.ready,
    count = last - self.ready,
    into = self.placed,
  }, setmetatable(item.follow, { __index = self.buffers }))
  self.ready = math.max(self.ready, last)
  return self.placed, first, last - first
end

---@return viewer.Copy
function gpu.copy()
  return setmetatable({ buffers = {}, arrays = {}, pictures = {}, ready = 0 }, Copy)
end

return gpu
