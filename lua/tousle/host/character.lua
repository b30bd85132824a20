-- A host's character, guides and colliders, brought into our space. They come in metres, but many
-- characters are not modelled at life size or face another way, so the head decides the rest.

local characters = require "tousle.characters"
local core = require "tousle.native"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local proposal = require "tousle.characters.proposal"
local requests = require "tousle.host.requests"
local save = require "tousle.io.save"
local space = require "tousle.io.space"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local character = {}

---@class tousle.Figure
---@field request tousle.Request
---@field convention tousle.Convention of the host's files
---@field body? tousle.Value at rest; absent until `read` is called
local Figure = {}
Figure.__index = Figure

---@param request tousle.Request
---@return tousle.Figure
function character.new(request)
  return setmetatable({ request = request, convention = { up = request.up } }, Figure)
end

---@param request tousle.Request
---@return tousle.Proposal
local function propose(request)
  local stored = formats.mesh(request.character, space.AS_STORED)
  return task.finish(function()
    return characters.once(stored._node.file, "proposal " .. request.up, function()
      return proposal.of(stored, { up = request.up })
    end)
  end)
end

---Reads the character at rest.
---@param has_head boolean whether to look for one
---@return tousle.Value
function Figure:read(has_head)
  local request = self.request
  local found = has_head and request.fit and propose(request) or {}
  if found.sure then
    self.convention = { unit = found.unit, up = found.up, facing = found.facing }
  end
  -- Someone who has marked where the hair goes may have marked a hat.
  local cover = found.sure and not (request.painted or request.guides) and found or {}
  local mesh = formats.mesh(request.character, util.merge(self.convention, { parts = cover.parts }))
  self.body = cover.bare and mesh:bare {} or mesh
  return self.body
end

---@return tousle.Value
function Figure:moving()
  local request = self.request
  if not request.motion then return self.body end
  return self.body:play { request.motion, fps = request.fps }
end

---@return tousle.Value
function Figure:guides()
  return formats.hair(self.request.guides, self.convention):repair { body = self.body }
end

---@return tousle.Value?
function Figure:colliders()
  local request = self.request
  local mesh = request.colliders and formats.mesh(request.colliders, self.convention)
  local motion = request.collider_motion
  return mesh and motion and mesh:play { motion, fps = request.fps } or mesh
end

---Saves a value for a script to read, unless it is there already, and returns the path.
---@param value tousle.Value
---@return string
function Figure:file_of(value)
  local request, node = self.request, value._node
  local timing, name = {}, nil
  if node.animated then
    timing = { frames = util.merge(request.frames), fps = request.fps, shutter = {} }
    for sample = 1, request.samples do
      timing.shutter[sample] = (sample - 1) / request.samples
    end
  end
  task.finish(function()
    name = core.digest(graph.key(node, 0) .. select(2, graph.sample(node, timing)))
  end)
  local path = ("%s/%s.tousle"):format(request.scratch, name)
  if not core.stat(path) then save.write(value, path, timing) end
  return path
end

---The 3 x 4 matrix, row by row, from our space back into the host's.
---@return number[]
function Figure:outward()
  return space.matrix(self.convention, requests.PLACE, true) or characters.UNCHANGED
end

return character
