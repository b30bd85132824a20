-- `mesh:cards`: an artist's modelled hair, read as cards.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local materials = require "tousle.render.materials"
local modelled = require "tousle.game.modelled"
local op = require "tousle.graph.op"
local pictures = require "tousle.game.pictures"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local MOST_TRIANGLES = 200000

---The one material of a mesh's faces, as its file states it.
---@param node tousle.Node
---@return tousle.Material?
---@return tousle.File?
local function material_of(node)
  local mesh, stated, file = graph.data(node.inputs[1]), materials.stated(node.inputs[1])
  local names, found = core.mesh_info(mesh).materials, nil
  for _, run in ipairs(core.material_runs(mesh)) do
    local own = stated[names[run.material]]
    if own and found and (own.picture ~= found.picture or own.at ~= found.at) then
      errors.raise(
        node,
        "'%s' and '%s' have different textures; make cards of each, with `part`, and merge them",
        found.name,
        own.name
      )
    end
    found = found or own
  end
  return found, file
end

---@param node tousle.Node
---@return any? image that the mesh's own file gives it
---@return tousle.Material?
local function own_texture(node)
  if node.options.atlas or node.options.texture then return nil, nil end
  local material, file = material_of(node)
  if not (material and file and material.picture) then return nil, material end
  return materials.image(file, material) or nil, material
end

local read = op.define {
  name = "cards",
  doc = "A mesh's pieces, as cards.",
  input = "mesh",
  output = "cards",
  hidden = true,
  options = {
    op.value("texture", "image", {}),
    op.value("atlas", "atlas", {}),
    op.vector("color", {}),
    op.value("scalp", "scalp", {}),
    op.value("body", "mesh", {}),
    op.text("layer", {}),
    op.integer("tier", {}),
  },
  prepare = function(node)
    local scalp = node.options.scalp
    node.scalp, node.body = scalp and scalp._node.scalp, scalp and scalp._node.body
  end,
  extra_key = function(node)
    local image, material = own_texture(node)
    return (image and task.await(core.image_digest(image), node).digest or "")
      .. table.concat(material and material.color or {}, " ")
  end,
  evaluate = function(mesh, options, node)
    local info = core.mesh_info(mesh)
    if info.triangles == 0 or info.triangles > MOST_TRIANGLES then
      errors.raise(
        node,
        "the mesh has %d triangles; give the hair alone, with 1 to %d",
        info.triangles,
        MOST_TRIANGLES
      )
    end
    local image, material = own_texture(node)
    image = options.texture or image
    if (image or options.atlas) and not info.uvs then
      errors.raise(node, "the mesh has no UVs for its texture; export it again with them")
    elseif material and material.picture and not image then
      local text = "the texture '%s' is missing; give its path as 'texture'"
      errors.warn(node, text:format(material.picture))
    end
    local color = options.color
      or (image or options.atlas) and { 1, 1, 1 }
      or require("tousle.render").BROWN
    if material and not options.color and (image or not material.picture) then
      color = material.color
    end
    local corners = core.mesh_corners(mesh)
    local skull = options.scalp and node.options.scalp:landmarks() or modelled.guess_skull(corners)
    local made = util.merge(options, modelled.read(corners, skull, color, options.atlas ~= nil))
    made.centre, made.radius = skull.center, skull.radius
    made.atlas = options.atlas or task.await(pictures.plain(image, node), node)
    return core.cards_modelled(made)
  end,
}

return op.define {
  name = "cards",
  doc = "Read modelled hair as cards, with its own UVs and texture, to rig, decimate and export it.",
  input = "mesh",
  output = "cards",
  options = {
    op.value("body", "mesh", {
      doc = "The character that wears the hair. `transfer` needs it, and bones hang from it.",
    }),
    op.value(
      "scalp",
      "scalp",
      { doc = "Its scalp, in place of `body`, if its head needs pointing out." }
    ),
    util.merge(pictures.OPTIONS[1], {
      name = "texture",
      doc = "The hair's picture, with its alpha; that of the mesh's material if absent.",
    }),
    op.value(
      "atlas",
      "atlas",
      { doc = "All of its maps, from `tousle.atlas`, in place of `texture`." }
    ),
    op.vector("color", {
      min = 0,
      max = 1,
      doc = "Linear RGB that multiplies the picture; the material's if absent.",
    }),
    op.text("layer", { default = "base", doc = "The name of the layer that these cards form." }),
    op.integer(
      "tier",
      { default = 1, min = 1, max = 3, doc = "The lowest tier that includes these cards." }
    ),
  },
  example = function(fixtures)
    return { fixtures.cards:mesh(), atlas = fixtures.atlas }
  end,
  expand = function(mesh, options)
    if #options.layer > 63 or options.layer:find("[^%w_]") then
      errors.raise(
        op.place(),
        "a layer cannot be named %s; use up to 50 letters, digits and underscores",
        errors.describe(options.layer)
      )
    end
    local body = options.body or options.scalp and options.scalp._node.body.value
    options.body = body and (body._node.posed and body:rest() or body)
    options.scalp = options.scalp or body and options.body:scalp { hairline = "round" }
    return read.call(mesh._node.posed and mesh:rest() or mesh, options)
  end,
}
