-- Measuring a head: a value whose data is a table of its frame, landmarks and outer triangles.

local core = require "tousle.native"
local op = require "tousle.op"
local task = require "tousle.task"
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

head.tilt = op.vector("tilt", {
  unit = "degrees",
  min = -180,
  max = 180,
  doc = "How the head is turned from upright, about X, Y and Z; found if absent.",
})
head.overrides = op.group("landmarks", head.landmarks, {
  doc = "Replaces what is measured, for a stylised head: in cranium radii from its centre.",
})

local measure = op.define {
  name = "head",
  doc = "The head's landmarks, and its outer triangles.",
  input = "mesh",
  output = "head",
  hidden = true,
  options = { head.tilt, head.overrides },
  evaluate = function(mesh, options, node)
    local skin, found = task.await(
      core.head_measure(mesh, { tilt = options.tilt, finds_tilt = not options.tilt }),
      node
    )
    found.skin, found.has_face = skin, found.has_face or options.landmarks ~= nil
    return util.merge(found, options.landmarks)
  end,
}

---@param mesh tousle.Value a still mesh
---@param options table with `tilt` and `landmarks`, if given
---@return tousle.Value
function head.measure(mesh, options)
  return measure.call(mesh, { tilt = options.tilt, landmarks = options.landmarks })
end

return head
