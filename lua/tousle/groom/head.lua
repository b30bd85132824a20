-- Measuring a head: a value whose data is a table of its frame, landmarks and outer triangles.

local characters = require "tousle.characters"
local core = require "tousle.native"
local op = require "tousle.graph.op"
local search = require "tousle.groom.head_search"
local util = require "tousle.util"

local head = {}

---@type tousle.Option[]
head.landmarks = {}
for _, landmark in ipairs {
  { "brow", "Height of the eyebrows' inner ends; it follows `bridge` if only that is given." },
  { "bridge", "Height of the root of the nose." },
  { "nose", "Height of the tip of the nose." },
  { "mouth", "Height of the line of the lips." },
  { "chin", "Height of the underside of the chin." },
  { "ear_top", "Height of the top of the ear." },
  { "ear_bottom", "Height of the ear's lobe." },
  { "ear_front", "How far forward the ear starts." },
  { "ear_back", "How far forward the ear ends." },
} do
  table.insert(head.landmarks, op.number(landmark[1], { min = -2, max = 1, doc = landmark[2] }))
end

head.faces = op.list(
  "faces",
  op.text("name", {}),
  { doc = "Grows only on these objects, groups or materials." }
)
head.tilt = op.vector("tilt", {
  unit = "degrees",
  min = -180,
  max = 180,
  doc = "How the head is turned from upright, about X, Y and Z; found if absent.",
})
head.overrides = op.group("landmarks", {
  op.vector("center", { unit = "m", doc = "Of the cranium. It also says which head is meant." }),
  op.length("radius", { min = 1e-3, doc = "Half the skull's length." }),
  op.number("width", { min = 0.1, max = 3, doc = "Half the skull's width." }),
  util.unpack(head.landmarks),
}, {
  doc = "Replaces what is measured, for a stylised head: metres, then radii from the centre.",
})

local measure = op.define {
  name = "head",
  doc = "The head's landmarks, and its outer triangles.",
  input = "mesh",
  output = "head",
  hidden = true,
  options = { head.faces, head.tilt, head.overrides },
  evaluate = function(mesh, options, node)
    local given = options.landmarks or {}
    local motion = characters.own_motion(characters.trace(node.inputs[1]).source)
    local hints =
      { faces = options.faces, tilt = options.tilt, center = given.center, radius = given.radius }
    local found = search.find(mesh, motion, hints, node)
    found.has_face, found.has_size = found.has_face or options.landmarks ~= nil, given.radius ~= nil
    if given.bridge then found.brow = given.bridge + search.BROW end
    -- Whoever describes the head has looked at it, but a centre alone says little of a face.
    for name in pairs(given) do
      if name ~= "center" or found.doubt == "rival" then found.doubt = nil end
    end
    return util.merge(found, options.landmarks)
  end,
}

local bare = op.define {
  name = "uncovered",
  doc = "The mesh without what covers its head.",
  input = "mesh",
  keeps = { "vertices", "pose" },
  hidden = true,
  options = { op.value("head", "head", {}) },
  evaluate = function(mesh, options)
    return core.mesh_keep(mesh, options.head.bare)
  end,
}

---@param mesh tousle.Value the one that was measured, in any pose
---@param found tousle.Value its head
---@return tousle.Value
function head.bare(mesh, found)
  return bare.call(mesh, { head = found })
end

---@param mesh tousle.Value a still mesh
---@param options table with `faces`, `tilt` and `landmarks`, if given
---@return tousle.Value
function head.measure(mesh, options)
  return measure.call(
    mesh,
    { faces = options.faces, tilt = options.tilt, landmarks = options.landmarks }
  )
end

return head
