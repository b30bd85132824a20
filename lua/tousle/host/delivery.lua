-- Sets a groom moving, if the request is for a shot, and writes it for the host.

local errors = require "tousle.errors"
local paths = require "tousle.paths"
local render = require "tousle.render"
local save = require "tousle.io.save"
local util = require "tousle.util"

local delivery = {}

-- How many strands are simulated of hair that came with no guides, or with a whole groom as guides.
local PICKED, MOST_GUIDES = 500, 5000

---@param values tousle.Value[]
---@return tousle.Value
local function merged(values)
  return values[2] and values[1]:merge { with = { util.unpack(values, 2) } } or values[1]
end

---@param piece tousle.Piece
---@return tousle.Value
local function guides_of(piece)
  local guides = piece.guides
  if guides and guides:count() <= MOST_GUIDES then return guides end
  return (guides or piece.hair):guides({ count = PICKED }):resample { points = 24 }
end

---@param request tousle.Request
---@param figure tousle.Figure
---@param hair tousle.Value
---@param pieces tousle.Piece[]
---@return tousle.Value hair
---@return tousle.Value guides
local function set_moving(request, figure, hair, pieces)
  if not figure.body then
    errors.raise(
      { label = paths.base(request.script) },
      'nothing moves its hair; choose a character, and read it with tousle.mesh(tousle.arg "head")'
    )
  end
  local body, obstacles = figure:moving(), figure:colliders()
  local guides = merged(util.map(pieces, guides_of)):attach(body)
  if not request.preset then return hair:attach(body), guides end
  guides = guides:simulate {
    preset = request.preset,
    start = request.frames[1] / request.fps,
    preroll = request.preroll,
    colliders = obstacles and { body, obstacles },
  }
  return hair:follow(guides), guides
end

---Saves ties and beads: one OBJ file, or one for each frame.
---@param props tousle.Value[]
---@param request tousle.Request
---@param timing? table
---@return table[]
local function write_props(props, request, timing)
  return util.map(props, function(mesh, index)
    local name = ("%s/props%d%s.obj"):format(request.scratch, index, timing and ".####" or "")
    return { files = save.write(mesh, name, timing), color = render.color_of(mesh._node) }
  end)
end

---@param request tousle.Request
---@param groom tousle.Groom
---@return table answer
function delivery.write(request, groom)
  local figure, props, guides = groom.figure, {}, nil
  local timing = request.frames and { frames = request.frames, fps = request.fps }
  local hair = merged(util.map(groom.pieces, function(piece)
    return piece.hair
  end))
  if timing and not hair._node.animated then
    hair, guides = set_moving(request, figure, hair, groom.pieces)
  end
  save.write(hair, request.out, timing)
  for _, piece in ipairs(groom.pieces) do
    local worn = piece.props
    if worn and guides and worn._node.op.role == "instances" then worn = guides:wear(worn) end
    props[#props + 1] = worn
  end
  return {
    matrix = figure:outward(),
    on_character = figure.body ~= nil,
    props = write_props(props, request, timing),
  }
end

return delivery
