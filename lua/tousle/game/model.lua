-- Cards as an engine has them: meshes, materials, a skeleton and a clip, in plain tables. The glTF
-- and FBX writers both start from this, so their files agree.

local buffers = require "tousle.field.buffers"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local maths = require "tousle.game.maths"
local op = require "tousle.graph.op"
local render = require "tousle.render"
local skeleton = require "tousle.game.skeleton"
local skin = require "tousle.game.skin"
local takes = require "tousle.game.takes"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local weights = require "tousle.game.weights"

local model = {}

local MOST_VARIETY = 0.03 -- of colour, before one tint no longer does for a whole mesh
local MOST_FRAMES = 20000

---The options that a recipe has too.
---@type tousle.Option[]
model.SHARED = {
  op.choice("alpha", { "mask", "blend" }, {
    default = "blend",
    doc = "Whether the file's own material is alpha-tested, or blended.",
  }),
  op.choice("vertex_color", { "auto", "none", "hair", "sway" }, {
    default = "auto",
    doc = "What COLOR_0 holds. 'auto' is the hair's colour if it has several; 'sway' is strength in "
      .. "red and timing in blue, which tints a stock material.",
  }),
  op.list("separate", op.text("layer", {}), {
    doc = 'Layers that each get a mesh and a material of their own; "*" for all of them.',
  }),
}

---@type tousle.Option[]
model.OPTIONS = {
  op.text("clip", { default = "hair", doc = "The name of the animation that `frames` writes." }),
  op.boolean(
    "loop",
    { default = false, doc = "Make the animation's last frame the same as its first." }
  ),
  util.unpack(model.SHARED),
}

---@class tousle.GameMaterial
---@field name string
---@field tint number[] linear
---@field colors "none"|"hair"|"sway" what the vertices' colours hold
---@field plain? boolean it has no maps

---Every list is flat, and indices count from 0.
---@class tousle.GameMesh
---@field name string
---@field material tousle.GameMaterial
---@field position number[]
---@field normal number[]
---@field tangent? number[] four each
---@field uv? number[]
---@field sway? number[]
---@field color? number[]
---@field solid? boolean it is of closed forms, which a stock material must not blend
---@field indices integer[] from inner to outer
---@field skin? tousle.VertexSkin[]
---@field morphs { name: string, weight: number, vertices: integer[], shifts: number[] }[]

---@class tousle.Model
---@field meshes tousle.GameMesh[]
---@field cards any
---@field rig table
---@field wearer tousle.Wearer
---@field skeleton? tousle.Skeleton
---@field clip? { name: string, times: number[], fps: number, turns: table<integer, number[][]>, error: number }

---One sheet of the atlas of some cards, as the bytes of a PNG.
---@param cards any
---@param sheet "color"|"normal"|"flow"|"data"|"anisotropy"
---@param place tousle.Place
---@return string
function model.picture(cards, sheet, place)
  local atlas = core.cards_atlas(cards)
  local key = task.await(core.atlas_digest(atlas), place).digest
  return core.bytes_text(graph.shared({ "atlas png", key, sheet }, function()
    local across = sheet == "anisotropy"
    return task.await(
      core.atlas_png(atlas, { sheet = across and "flow" or sheet, across = across }),
      place
    )
  end))
end

---@param list number[]
---@param vertex integer from 1
---@return number[]
local function vector(list, vertex)
  return { list[3 * vertex - 2], list[3 * vertex - 1], list[3 * vertex] }
end

---@param list number[]
---@param numbers number[]
local function append(list, numbers)
  local count = #list
  for index = 1, #numbers do
    list[count + index] = numbers[index]
  end
end

---@param way number[]
---@param otherwise number[]
---@return number[]
local function unit(way, otherwise)
  local length = math.sqrt(maths.dot(way, way))
  return length > 1e-6 and { way[1] / length, way[2] / length, way[3] / length } or otherwise
end

---@param name string
---@param colors number[][]
---@param wanted string
---@return tousle.GameMaterial
local function material_of(name, colors, wanted)
  local mean, most, squares = { 0, 0, 0 }, { 0, 0, 0 }, 0
  for _, color in ipairs(colors) do
    for part = 1, 3 do
      mean[part], most[part] = mean[part] + color[part] / #colors, math.max(most[part], color[part])
    end
  end
  for _, color in ipairs(colors) do
    local gap = maths.distance(color, mean)
    squares = squares + gap * gap / #colors
  end
  if wanted == "auto" then
    wanted = math.sqrt(squares) > MOST_VARIETY * math.sqrt(maths.dot(mean, mean)) and "hair"
      or "none"
  end
  local tint = util.map(wanted == "hair" and most or mean, function(part)
    return math.min(part, 1)
  end)
  return { name = name, tint = tint, colors = wanted }
end

---@param mesh tousle.GameMesh
---@param arrays table<string, number[]>
---@param vertex integer
local function add_vertex(mesh, arrays, vertex)
  local normal, tangent =
    unit(vector(arrays.normal, vertex), { 0, 1, 0 }), vector(arrays.tangent, vertex)
  local across = unit({ normal[2], -normal[1], 0 }, { 1, 0, 0 })
  tangent = unit(maths.add(tangent, normal, -maths.dot(tangent, normal)), across)
  tangent[4] = 1
  append(mesh.position, vector(arrays.position, vertex))
  append(mesh.normal, normal)
  append(mesh.tangent, tangent)
  append(mesh.uv, { arrays.uv[2 * vertex - 1], arrays.uv[2 * vertex] })
  append(mesh.sway, { arrays.strength[vertex], arrays.timing[vertex] })
  if mesh.material.colors == "sway" then
    append(mesh.color, { arrays.strength[vertex], 0, arrays.timing[vertex] })
  elseif mesh.color then
    for part, tint in ipairs(mesh.material.tint) do
      mesh.color[#mesh.color + 1] =
        math.min(arrays.color[3 * vertex - 3 + part] / math.max(tint, 1e-9), 1)
    end
  end
end

---The cards were made on the character with its morphs at their usual weights, which are taken off.
---@param mesh tousle.GameMesh
---@param wearer tousle.Wearer
local function add_morphs(mesh, wearer)
  local names, rest = weights.morphs(wearer)
  local found = {}
  for vertex, own in ipairs(mesh.skin) do
    for _, name in ipairs(next(own.shifts) and util.sorted_keys(own.shifts) or {}) do
      found[name] = found[name] or { name = name, weight = rest[name], vertices = {}, shifts = {} }
      table.insert(found[name].vertices, vertex - 1)
      append(found[name].shifts, own.shifts[name])
      for axis, part in ipairs(own.shifts[name]) do
        mesh.position[3 * vertex - 3 + axis] = mesh.position[3 * vertex - 3 + axis]
          - rest[name] * part
      end
    end
  end
  for _, name in ipairs(names) do
    mesh.morphs[#mesh.morphs + 1], found[name] = found[name], nil
  end
end

---A name for a mesh that no joint has, since engines would rename one of the two.
---@param made tousle.Model
---@param name string
---@return string
local function mesh_name(made, name)
  for _, joint in ipairs(made.skeleton and made.skeleton.joints or {}) do
    if joint.name == name then return mesh_name(made, name .. "_mesh") end
  end
  return name
end

---The cards of each mesh, by its name. Solids such as plaits have a mesh of their own.
---@param made tousle.Model
---@param separate? string[]
---@param place? tousle.Place at which to refuse an unknown layer
---@return table<string, tousle.Spine[]>
local function divide(made, separate, place)
  local layers, apart, parts = core.cards_info(made.cards).layers, {}, {}
  for _, layer in ipairs(separate or {}) do
    if place and layer ~= "*" and not layers[layer] then
      errors.raise(
        place,
        "no layer '%s'; %s",
        layer,
        errors.suggest(layer, util.sorted_keys(layers))
      )
    end
    apart[layer] = true
  end
  for _, spine in ipairs(core.cards_spines(made.cards)) do
    local name = (apart["*"] or apart[spine.layer]) and spine.layer or "hair"
    name = spine.solid and name .. "_solid" or name
    parts[name] = parts[name] or {}
    table.insert(parts[name], spine)
  end
  return parts
end

---@param made tousle.Model
---@param options table
---@param place tousle.Place
local function add_meshes(made, options, place)
  local arrays, materials = core.cards_arrays(made.cards), {}
  local skins = made.skeleton
    and weights.of(made.cards, arrays, made.wearer, made.rig, made.skeleton)
  for _, mesh in ipairs(options.like and options.like.meshes or {}) do
    materials[mesh.material.name] = mesh.material
  end
  local parts, owners, numbers =
    divide(made, options.separate, not options.like and place or nil), {}, {}
  for _, name in ipairs(util.sorted_keys(parts)) do
    local vertices = {}
    for _, spine in ipairs(parts[name]) do
      for vertex = spine.first + 1, spine.first + spine.columns * #spine.points do
        vertices[#vertices + 1], numbers[vertex] = vertex, #vertices
      end
    end
    local mesh = { name = mesh_name(made, name), position = {}, normal = {}, tangent = {}, uv = {} }
    mesh.sway, mesh.indices, mesh.morphs, mesh.skin = {}, {}, {}, skins and {}
    mesh.solid = parts[name][1].solid
    mesh.material = materials[name]
      or material_of(
        name,
        util.map(vertices, function(vertex)
          return vector(arrays.color, vertex)
        end),
        options.vertex_color
      )
    mesh.color = mesh.material.colors ~= "none" and {} or nil
    for index, vertex in ipairs(vertices) do
      add_vertex(mesh, arrays, vertex)
      owners[vertex] = mesh.indices
      if skins then mesh.skin[index] = skins[vertex] end
    end
    if skins then add_morphs(mesh, made.wearer) end
    table.insert(made.meshes, name == "hair" and 1 or #made.meshes + 1, mesh)
  end
  for _, index in ipairs(arrays.indices) do
    table.insert(owners[index + 1], numbers[index + 1])
  end
end

---Only the hair's bones are keyed, so the clip plays over the character's own, wherever that goes.
---@param made tousle.Model
---@param moving tousle.Value
---@param options { clip: string, loop: boolean, times: number[], fps: number }
---@param place tousle.Place
local function add_clip(made, moving, options, place)
  local bones, frames = made.skeleton, #options.times
  if not (bones and bones.chains[1]) then
    errors.raise(place, "a clip moves bones; call cards:bones {} before the cards move")
  elseif frames > MOST_FRAMES then
    errors.raise(place, "a clip has up to %d frames", MOST_FRAMES)
  end
  ---@cast bones tousle.Skeleton
  local job = takes.take({ takes.shoot(moving, options.times) }, place)
  job.loop = options.loop
  local data, result = task.await(core.cards_clip(made.cards, job), place)
  local numbers, turns, at = buffers.floats(data), {}, 0
  for joint = bones.first, #bones.joints do
    turns[joint] = {}
    for frame = 1, frames do
      local turn = { numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3] }
      turns[joint][frame], at = select(2, skeleton.relative(bones.joints, joint, turn)), at + 4
    end
  end
  local times = util.map(options.times, function(seconds)
    return seconds - options.times[1]
  end)
  made.clip = data
    and {
      name = options.clip,
      times = times,
      fps = options.fps,
      turns = turns,
      error = result.error,
    }
end

---Cards with a skin are taken at rest, as a skin must be; others as they are at their time.
---@param value tousle.Value
---@param options table those of OPTIONS; the `times` and `fps` of any clip; and perhaps a model
---that it is to be `like`, as a lower level of detail
---@param place tousle.Place
---@return tousle.Model
function model.of(value, options, place)
  local node, times, like = value._node, options.times or {}, options.like
  local made = { meshes = {}, rig = skeleton.rig(node), wearer = skin.wearer(node.body, place) }
  local rigged = made.rig.chains[1] or made.wearer.motion and graph.upstream(node, "bones")
  made.cards = graph.data(node, not rigged and times[1] or nil)
  if core.cards_info(made.cards).faces == 0 then
    errors.raise(place, "there is nothing to write: there are no cards")
  end
  made.skeleton = rigged and (like and like.skeleton or skeleton.of(made.wearer, made.rig, place))
    or nil
  if #times > 1 then
    made.clip = like and like.clip
    if not made.clip then add_clip(made, value, options, place) end
  end
  add_meshes(made, options, place)
  return made
end

---What a format needs in order to save cards.
---@param encode fun(made: tousle.Model, options: table, place: tousle.Place): string
---@return tousle.Format
function model.format(encode)
  local function write(file, take)
    if take.matrix then
      errors.raise(file, "this format has its own unit, and Y up; leave out the unit and axes")
    end
    local made = model.of(take.node.value, util.merge(take.options, { times = take.times }), file)
    task.await(core.write_text { path = file.path, text = encode(made, take.options, file) }, file)
  end
  return { stream = { cards = write }, options = model.OPTIONS }
end

---@param made tousle.Model
---@param point number[]
---@return tousle.VertexSkin
local function nearest_skin(made, point)
  local least, found = math.huge, made.meshes[1].skin[1]
  for _, mesh in ipairs(made.meshes) do
    local at = mesh.position
    for vertex, own in ipairs(mesh.skin) do
      local x, y, z =
        at[3 * vertex - 2] - point[1], at[3 * vertex - 1] - point[2], at[3 * vertex] - point[3]
      if x * x + y * y + z * z < least then
        least, found = x * x + y * y + z * z, own
      end
    end
  end
  return { holds = found.holds, shifts = {} }
end

---A mesh such as a tie or beads on the bones of some cards. Each piece moves as the nearest card does.
---@param made tousle.Model
---@param prop tousle.Value
---@param name string
---@return tousle.Model
function model.of_prop(made, prop, name)
  local mesh, pieces = core.mesh_triangles(graph.data(prop._node)), {}
  local tint = render.color_of(prop._node) or { 0.5, 0.5, 0.5 }
  mesh.name, mesh.morphs = mesh_name(made, name), {}
  mesh.material = { name = "prop", tint = tint, colors = "none", plain = true }
  if made.skeleton then
    mesh.skin = {}
    for vertex = 1, #mesh.position / 3 do
      mesh.skin[vertex] = { holds = { { made.skeleton.head, 1 } }, shifts = {} }
    end
    for corner, index in ipairs(mesh.indices) do
      local piece = mesh.piece[math.ceil(corner / 3)]
      pieces[piece] = pieces[piece] or nearest_skin(made, vector(mesh.position, index + 1))
      mesh.skin[index + 1] = pieces[piece]
    end
  end
  local copy = util.merge(made)
  copy.meshes = { mesh }
  return copy
end

return model
