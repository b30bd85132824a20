-- Measuring a head: a value whose data is a table of its frame, landmarks and outer triangles.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local head = {}

---@type tousle.Option[]
head.landmarks = {}
for _, landmark in ipairs {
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
  op.vector("center", { unit = "m", doc = "Of the cranium." }),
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
    local skin, found = task.await(
      core.head_measure(mesh, {
        faces = options.faces,
        tilt = options.tilt,
        finds_tilt = not options.tilt,
        has_centre = given.center ~= nil,
        centre = given.center,
        radius = given.radius,
      }),
      node
    )
    found.skin, found.has_face = skin, found.has_face or options.landmarks ~= nil
    found.has_size = given.radius ~= nil
    return util.merge(found, options.landmarks)
  end,
}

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
