-- Draws the scene in several passes, which are averaged into the picture.
--
-- A strand is far thinner than a pixel. So a pass draws one part in N of the strands, opaque and N
-- times as wide, and lights only what is nearest. N passes draw each strand once, and their mean
-- gives it its true coverage with no sorting. The first pass alone is a fair draft, which is what a
-- slow GPU shows while things move.

local aids = require "viewer.draw.aids"
local core = require "tousle.native"
local draw_cards = require "viewer.draw.cards"
local draw_finishes = require "viewer.draw.finishes"
local gl = require("viewer.native").gl
local gpu = require "viewer.draw.gpu"
local lamps = require "viewer.draw.lamps"
local render = require "tousle.render"
local util = require "tousle.util"
local vector = require "viewer.ui.vector"

---@class viewer.Quality
---@field passes integer
---@field shrink integer pixels of the view in each of the picture's, each way
---@field texel number scales those of the shadow maps
---@field slots number the most that one pass draws of one item
---@field draft? boolean

---From the best to the quickest.
---@type viewer.Quality[]
local QUALITIES = {
  { passes = 16, shrink = 1, texel = 1, slots = math.huge },
  { passes = 4, shrink = 1, texel = 1.5, slots = 1e6, draft = true },
  { passes = 1, shrink = 1, texel = 2, slots = 6e5, draft = true },
  { passes = 1, shrink = 1, texel = 3, slots = 2e5, draft = true },
  { passes = 1, shrink = 2, texel = 4, slots = 1e5, draft = true },
  { passes = 1, shrink = 3, texel = 6, slots = 4e4, draft = true },
}

local MOST_PARTS, CHUNK = 16, 150000 -- slots between chances to pause
local MOST_TRIANGLES = 1e5 -- past this, the quickest drafts draw a mesh's coarse copy
local REST = 0.2 -- seconds without a change, after which a draft is refined

-- Stencil values, and the functions of light.glsl that light them. Guides have the lowest bit, and
-- hair leaves such pixels alone, so they show through it.
local KINDS = { flat = 1, hair = 2, skin = 4, plot = 6, card = 8 }
local OWN_LOOK = { -1, 0, 0, 0 }

---One picture being made.
---@class viewer.Shot
---@field quality viewer.Quality
---@field view table the uniforms of common.glsl
---@field box number[]
---@field solids viewer.Copy[]
---@field fibres viewer.Copy[]
---@field overlays viewer.Copy[]
---@field centre number[] of the box in which shadows are cast
---@field reach number[]
---@field pixel number metres at the target, in a picture 720 high
---@field maps table[]
---@field shift fun(item: viewer.Item): number[]
---@field most fun(item: viewer.Item): number the largest share of it to draw at once
---@field pause fun()

---@class viewer.Renderer
---@field picture? any the texture; `used` is the part of it that is filled, each way
---@field used number[]
---@field progress number towards the finished picture, 0 to 1
---@field share number of the hair that the user wants drawn
---@field software boolean
---@field copies table<string, viewer.Copy>
---@field atlas viewer.Atlas of the shadow maps
---@field budget number seconds that a draft may take
---@field passes integer in a finished picture
---@field richest number the most pieces of splines in a pass
local Renderer = {}
Renderer.__index = Renderer

---@param index integer
---@param base integer
---@return number from -0.5 to 0.5
local function halton(index, base)
  local sum, digit = 0, 1
  while index > 0 do
    digit = digit / base
    sum, index = sum + digit * (index % base), math.floor(index / base)
  end
  return sum - 0.5
end

---@param width integer
---@param height integer
function Renderer:resize(width, height)
  if self.width == width and self.height == height then return end
  for _, object in ipairs(self.owned) do
    gl.free(object)
  end
  self.owned, self.width = {}, nil
  local function own(object)
    self.owned[#self.owned + 1] = object
    return object
  end
  local function texture(format)
    return own(gl.texture(format, width, height))
  end
  local depth = texture("depth")
  self.surfaces, self.looks, self.sums = texture("rgba32f"), texture("rgba8"), texture("rgba32f")
  self.picture = texture("rgba8")
  self.nearest = own(gl.target(self.surfaces, self.looks, depth))
  self.summing = own(gl.target(self.sums, depth))
  self.developed = own(gl.target(self.picture))
  self.width, self.height, gpu.any_target = width, height, self.developed
end

---The part of the scene that is near enough to the view for its shadows to matter.
---@param shot table
---@param orbit viewer.Orbit
function Renderer:bound(shot, orbit)
  local low, high = { math.huge, math.huge, math.huge }, { -math.huge, -math.huge, -math.huge }
  local seen = 1.2
    * orbit.distance
    * math.max(self.width, self.height)
    / 2
    / orbit:focal(self.height)
  for _, list in ipairs { shot.solids, shot.fibres } do
    for _, copy in ipairs(list) do
      local box = copy.item.box
      if list == shot.fibres then
        seen = math.max(seen, 0.35 * vector.length(vector.sub(box.max, box.min)))
      end
      for axis = 1, 3 do
        low[axis] = math.min(low[axis], box.min[axis] - orbit.target[axis])
        high[axis] = math.max(high[axis], box.max[axis] - orbit.target[axis])
      end
    end
  end
  shot.centre, shot.reach = {}, {}
  for axis = 1, 3 do
    local from = math.max(-seen, math.min(low[axis], seen))
    local to = math.max(from, math.min(high[axis], seen))
    shot.centre[axis], shot.reach[axis] = (from + to) / 2, (to - from) / 2
  end
end

---@param quality viewer.Quality
---@param pause fun()
---@return viewer.Shot
function Renderer:shot(quality, pause)
  local orbit, shot = self.orbit, { quality = quality, pause = pause, maps = {} }
  local target = orbit.target
  local width, height =
    math.ceil(self.width / quality.shrink), math.ceil(self.height / quality.shrink)
  local right, up, forward = orbit:axes()
  shot.box, shot.pixel = { 0, 0, width, height }, orbit.distance / orbit:focal(720)
  shot.view =
    { right = right, up = up, forward = forward, eye = vector.scale(forward, -orbit.distance) }
  shot.view.lens = { orbit:focal(height), width / 2, height / 2, 0.02 * orbit.distance }
  shot.view.parallel = orbit.parallel and orbit.distance or 0
  shot.solids, shot.fibres, shot.overlays = {}, {}, {}
  for _, item in ipairs(self.items) do
    local list = item.overlay and shot.overlays or item.display and shot.fibres or shot.solids
    if item.count ~= 0 then list[#list + 1] = self.copies[item.id] end
  end
  self:bound(shot, orbit)
  function shot.shift(item)
    return vector.sub(item.origin, target)
  end
  function shot.most(item)
    return math.min(quality.slots / (item.arrays.slots.size / 16), self.share)
  end
  return shot
end

---@param shot viewer.Shot
---@param copy viewer.Copy
---@param kind string
function Renderer:draw_mesh(shot, copy, kind)
  local item = copy.item
  local too_fine = shot.quality.shrink > 1 and item.arrays.triangles.size / 12 > MOST_TRIANGLES
  local name = (item.overlay or too_fine) and "coarse" or "triangles"
  gl.draw(
    {
      program = gpu.program("mesh"),
      target = self.nearest,
      box = shot.box,
      indices = copy.buffers[name],
      count = item.arrays[name].size / 4,
      depth = true,
      stencil = { KINDS[kind], 0, 1 },
      wire = item.overlay,
    },
    setmetatable({
      positions = copy.buffers.positions,
      normals = copy.buffers.normals,
      shift = shot.shift(item),
      turn = item.turn,
      tint = util.map(item.color, math.sqrt),
      lift = item.lift or 0,
    }, { __index = shot.view })
  )
end

---@param shot viewer.Shot
---@param copy viewer.Copy
---@param kind string
---@param pass integer
function Renderer:draw_strands(shot, copy, kind, pass)
  local item, quality = copy.item, shot.quality
  local per_metre = shot.view.lens[1] / self.orbit.distance
  local whole, parts = item.overlay and 1 or self.share, 1
  local widen = item.total / item.count / whole
  while not item.overlay and parts < MOST_PARTS and item.width * widen * parts * per_metre < 0.65 do
    parts = 2 * parts
  end
  local share = math.min(whole / parts, item.overlay and 1 or shot.most(item))
  local from = quality.draft and pass % parts * share or pass % parts * whole / parts
  local slots, first, count = copy:slots(from, from + share)
  local pieces =
    math.min(item.segment * per_metre / 9, math.min(quality.slots, self.richest) / count, 8)
  pieces = math.max(math.floor(pieces), 1)
  local uniforms = setmetatable({
    slots = slots,
    looks = copy.buffers.looks,
    shift = shot.shift(item),
    widen = item.overlay and 0 or widen * whole / share,
    least = item.overlay and math.max(item.thickness * self.scale / quality.shrink, 1) or 0,
    tint = item.color and util.map(item.color, math.sqrt) or OWN_LOOK,
    pieces = pieces,
  }, { __index = shot.view })
  local call = { target = self.nearest, box = shot.box, primitive = "strip", depth = true }
  call.program = gpu.program("strands", pieces > 1 and "SMOOTH" or nil)
  call.stencil = { KINDS[kind], item.overlay and 0 or 1, 1 }
  for at = first, first + count - 2, CHUNK do
    call.first = 2 * pieces * at
    call.count = 2 * pieces * math.min(CHUNK, first + count - 1 - at) + 2
    gl.draw(call, uniforms)
    shot.pause()
  end
end

---@param shot viewer.Shot
---@param pass integer from 0
function Renderer:draw_pass(shot, pass)
  local lights = setmetatable(lamps.bank(self.atlas, shot, pass), { __index = shot.view })
  local alone, present = shot.quality.passes == 1, {}
  shot.view.nudge = alone and { 0, 0 } or { halton(pass + 1, 3), halton(pass + 1, 5) }
  lights.jitter = alone and { 0, 0 } or { halton(pass + 1, 5), halton(pass + 1, 7) }
  lights.surfaces, lights.looks = self.surfaces, self.looks
  if pass == 0 then gl.clear { target = self.summing, box = shot.box } end
  gl.clear { target = self.nearest, box = shot.box }
  for _, list in ipairs { shot.solids, shot.overlays, shot.fibres } do
    for _, copy in ipairs(list) do
      local item = copy.item
      local kind = item.overlay and "flat"
        or item.cards and "card"
        or item.plot and "plot"
        or item.display and "hair"
        or "skin"
      present[kind] = true
      if item.cards then
        local call = { target = self.nearest, stencil = { KINDS.card, 1, 1 } }
        draw_cards(copy, shot, call, alone and -1 or pass)
      elseif item.discs then
        aids.skin_map(copy, shot, { target = self.nearest, stencil = { KINDS.flat, 0, 1 } })
      elseif item.display then
        self:draw_strands(shot, copy, kind, pass)
      elseif item.finishes then
        draw_finishes(copy, shot, { target = self.nearest, stencil = { KINDS.skin, 0, 1 } })
      else
        self:draw_mesh(shot, copy, kind)
      end
    end
  end
  for _, copy in ipairs(shot.fibres) do
    if copy.item.wire then
      present.flat = true
      aids.wire(copy, shot, { target = self.nearest, stencil = { KINDS.flat, 0, 1 } })
    end
  end
  for kind in pairs(present) do
    local call = { target = self.summing, box = shot.box, blend = "add" }
    call.program, call.stencil =
      gpu.program("light", "LIGHT light_" .. kind), { KINDS[kind], 255, 0 }
    gl.draw(call, lights)
    shot.pause()
  end
end

---@param shot viewer.Shot
---@param passes integer
function Renderer:develop(shot, passes)
  local uniforms =
    { sums = self.sums, passes = passes, top = render.STUDIO[1], bottom = render.STUDIO[2] }
  local call = { program = gpu.program("develop"), target = self.developed, box = shot.box }
  gl.draw(call, setmetatable(uniforms, { __index = shot.view }))
  self.used = { shot.box[3] / self.width, shot.box[4] / self.height }
end

---Draws at the best quality that keeps up, and learns from how long that took.
---@return viewer.Shot
function Renderer:draft()
  local started, shot = core.clock(), self:shot(QUALITIES[self.level], function() end)
  for pass = 0, shot.quality.passes - 1 do
    self:draw_pass(shot, pass)
  end
  self:develop(shot, shot.quality.passes)
  gl.finish()
  local took = (core.clock() - started) / self.budget
  local step = took > 1 and 1 or took < 0.25 and -1 or 0
  if #self.items > 0 then self.level = math.max(1, math.min(self.level + step, #QUALITIES)) end
  return shot
end

---@param shot viewer.Shot at the best quality
---@param done integer passes that it has had
function Renderer:finish(shot, done)
  for pass = done + 1, self.passes do
    self:draw_pass(shot, pass - 1)
    self.progress = (pass - 0.01) / self.passes
    if pass % lamps.BANKS == 0 then self:develop(shot, pass) end
  end
  self.progress = 1
end

---Starts a new picture if anything has changed.
---@param items viewer.Item[]
---@param orbit viewer.Orbit
---@param scale number pixels in a point
function Renderer:show(items, orbit, scale)
  local width = math.max(math.floor(orbit.box[3] * scale + 0.5), 1)
  local height = math.max(math.floor(orbit.box[4] * scale + 0.5), 1)
  local view = table.concat({
    width,
    height,
    self.share,
    orbit.around,
    orbit.above,
    orbit.distance,
    tostring(orbit.parallel),
    util.unpack(orbit.target),
  }, " ")
  if items == self.items and view == self.view then return end
  self.items, self.view, self.orbit, self.scale = items, view, orbit, scale
  self.work, self.stale, self.progress = nil, true, 0
  if self.width ~= width or self.height ~= height then self.first = nil end
  self:resize(width, height)
  local copies = {}
  for _, item in ipairs(items) do
    copies[item.id] = self.copies[item.id] or gpu.copy()
    copies[item.id]:update(item)
  end
  for id, copy in pairs(self.copies) do
    if not copies[id] then copy:free() end
  end
  self.copies = copies
end

---Whether `step` has anything to do now.
---@param refine boolean false while more changes are expected
---@return boolean
function Renderer:is_due(refine)
  return self.stale or refine and self.progress < 1 and core.clock() - self.changed > REST
end

---Works on the picture for about one frame.
---@param refine boolean
function Renderer:step(refine)
  if self.stale then
    self.stale, self.first = false, self:draft()
    self.changed = core.clock()
  elseif self:is_due(refine) then
    self.deadline = core.clock() + self.budget
    self.work = self.work
      or coroutine.wrap(function()
        local best = self.first.quality == QUALITIES[1]
        local shot = best and self.first or self:shot(QUALITIES[1], function() end)
        function shot.pause()
          gl.finish()
          if core.clock() > self.deadline then coroutine.yield() end
        end
        self:finish(shot, best and shot.quality.passes or 0)
      end)
    self.work()
  end
end

---Draws the finished picture at once.
function Renderer:complete()
  if self.progress == 1 then return end
  self.stale, self.work = false, nil
  self:finish(self:shot(QUALITIES[1], function() end), 0)
end

---@return viewer.Renderer
return function()
  local name = gl.info():lower()
  local software = (name:find("llvmpipe") or name:find("softpipe") or name:find("swiftshader"))
    ~= nil
  return setmetatable({
    software = software,
    budget = software and 0.12 or 0.03, -- seconds for a frame
    level = software and #QUALITIES - 1 or 2,
    passes = software and 32 or 128,
    richest = software and 6e5 or 2e7, -- pieces of splines in a pass
    share = 1,
    progress = 0,
    changed = 0,
    used = { 1, 1 },
    owned = {},
    copies = {},
    atlas = lamps.atlas(),
  }, Renderer)
end
