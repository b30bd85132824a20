-- `tousle.render`: a scene as a PNG, or as a numbered series of them.

local blur = require "tousle.render.blur"
local camera = require "tousle.render.camera"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local materials = require "tousle.render.materials"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local save = require "tousle.io.save"
local script = require "tousle.script"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local render = {}

local SIDE = op.integer("size", { min = 1, max = 8192 })
local SURVEYED_FRAMES = 5
local LISTS = { hair = "hair", mesh = "meshes", cards = "cards" } -- the renderer's, by type

local size = op.type("size", function(_, value, path, place)
  local pair = util.is_plain(value) and value or { value, value }
  return { op.check_one(SIDE, pair[1], path, place), op.check_one(SIDE, pair[2], path, place) }
end)

---@type tousle.Option[]
render.options = {
  size("size", {
    default = { 800, 1000 },
    doc = "The picture's { width, height } in pixels, or one number for a square.",
  }),
  op.choice(
    "quality",
    { "draft", "final" },
    { default = "final", doc = "A draft draws fewer, wider strands, with coarser shadows." }
  ),
  save.TIMING[1],
  save.TIMING[2],
  blur.OPTION,
  op.vector("skin", {
    min = 0,
    max = 1,
    doc = "The meshes' colour in linear RGB, in place of their own textures or a plain skin tone.",
  }),
  op.vector("background", {
    min = 0,
    max = 1,
    optional = true,
    doc = "A background colour in sRGB, in place of the grey gradient; false leaves it "
      .. "transparent.",
  }),
  op.boolean(
    "holdout",
    { default = false, doc = "Meshes hide hair but are not drawn, for compositing." }
  ),
  util.unpack(camera.options),
}

render.STUDIO = { { 0.4, 0.42, 0.45 }, { 0.27, 0.29, 0.32 } } -- from the top down
render.BROWN = { 0.137, 0.044, 0.006 } -- for hair with no colour of its own

---@param scene any
---@param place tousle.Place
---@return tousle.Node[]
local function drawable(scene, place)
  local nodes = {}
  for _, member in ipairs(script.members(scene, place)) do
    local node = member.value._node
    if node.type == "scalp" then
      node = member.value:guides({ count = 60000, length = 0.002, points = 2 })._node
    end
    if LISTS[node.type] then nodes[#nodes + 1] = node end
  end
  if #nodes == 0 then
    errors.raise(place, "the scene has no hair or mesh; return some from the script")
  end
  return nodes
end

---@param nodes tousle.Node[]
---@param seconds number|false
---@param options table
---@param framing tousle.Box[]
---@param place tousle.Place
---@return any image
local function draw(nodes, seconds, options, framing, place)
  local clock = { start = 0, memo = {}, where = place.where, label = place.label }
  local job = camera.aim(framing[1], framing[2], (graph.sample(clock, options, seconds or nil)))
  job.hair, job.meshes, job.cards, job.finishes, job.pictures = {}, {}, {}, {}, {}
  for _, node in ipairs(nodes) do
    local data = graph.data(node, seconds or node.start)
    if node.type == "hair" and core.hair_info(data).strands == 0 then
      errors.warn(node, "leaves no strands to draw")
    end
    table.insert(job[LISTS[node.type]], data)
    for _, finish in ipairs(node.type == "mesh" and materials.of(node, data, options.skin) or {}) do
      job.pictures[#job.pictures + 1] = finish.image
      local red, green, blue = util.unpack(finish.color)
      for _, part in ipairs { red, green, blue, finish.image and #job.pictures or 0, finish.cutoff } do
        job.finishes[#job.finishes + 1] = part
      end
    end
  end
  job.top, job.bottom =
    util.unpack(options.background and { options.background, options.background } or render.STUDIO)
  job.width, job.height, job.transparent =
    options.size[1], options.size[2], options.background == false
  job.hair_color = render.BROWN
  job.holdout, job.draft = options.holdout, options.quality == "draft"
  return task.await(core.render(job), place)
end

render.drawable, render.draw, render.color_of = drawable, draw, materials.tint

---Draws a scene, and returns the paths of the pictures.
---@param scene any a value, or a table of them
---@param path string with #### for the frame number if there are `frames`
---@param given? table
---@return string[]
function render.write(scene, path, given)
  if script.diverts(scene) then return {} end
  local place = errors.here("render")
  op.check_one(op.text("path", {}), path, "path", place)
  local options = op.check(place, render.options, given)
  local first, last = util.unpack(options.frames or { 0, 0 })
  if paths.extension(path) ~= "png" then
    errors.raise(place, "cannot write %s; pictures are .png", path)
  elseif options.blur and not options.frames then
    errors.raise(place, "'blur' needs 'frames', like frames = { 12, 12 }")
  elseif last > first and not save.numbered(path, 0) then
    errors.raise(place, "%s names one picture; put #### in it for the frame number", path)
  end
  local nodes, written = drawable(scene, place), {}
  task.finish(function()
    local times = { options.frames and first / options.fps or false }
    local more = math.min(last - first, SURVEYED_FRAMES - 1)
    for index = 1, more do
      times[index + 1] = math.floor(first + (last - first) * index / more) / options.fps
    end
    local framing = { camera.survey(nodes, times, options, place) }
    task.loop(path, last - first + 1, function(index)
      local frame = first + index - 1
      written[index] = options.frames and save.numbered(path, frame) or path
      local image = graph.timed({ address = "render", label = "render", op = {} }, function()
        if not options.frames then return draw(nodes, false, options, framing, place) end
        return blur.draw(frame, options, place, function(seconds)
          return draw(nodes, seconds, options, framing, place)
        end)
      end)
      local file = { path = written[index], where = place.where, label = written[index] }
      script.spare(file)
      task.await(core.write_png(image, { path = file.path }), file)
      script.wrote(file.path)
    end)
  end)
  return written
end

return render
