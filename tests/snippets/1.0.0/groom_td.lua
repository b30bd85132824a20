-- A head and imported guides to dense hair; then a director's note; then a changed head.
-- docs/guides/groom-td.md goes through it.
--
--   tousle export examples/groom_td.lua --recipe alembic --out v1
--
-- Yours: head=FILE guides=FILE [unit=cm] [up=z] [note=true] [new_head=FILE [new_unit=cm]]

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local head_file, guides_file = tousle.arg "head", tousle.arg "guides"
local space = { unit = tousle.arg "unit", up = tousle.arg "up" }
local head = head_file and tousle.mesh(head_file, space) or tousle.mannequin()
local scalp = head:scalp { hairline = "round" }

local imported = guides_file and tousle.hair(guides_file, space) or tousle.styles.bob(scalp).guides
local guides = imported:repair { body = head }:bind { scalp, snap = true }

local count = tousle.arg("count", 100000)
local function dress(shaped)
  return shaped
    :grow { count = count, split = cm(3) }
    :clump { size = mm(4), amount = field.along { 0.25, 0.85 } * field.random(0.5, 1) }
    :clump { size = mm(16), amount = field.along { 0.1, 0.45 } }
    :scraggle { amount = mm(field.along { 1, 3 }), size = cm(6), per = "clump" }
    :length { scale = 1 - 0.3 * field.random() ^ 3 }
    :strays {}
    :flyaways {}
    :width { root = mm(0.08), tip = mm(0.03), taper = 0.25 }
    :polish {}
    :color { melanin = 0.65 }
    :push_out {}
end
local hair = dress(guides)

-- The note: "I can't see her eyes, and the back is too tidy." It is placed by the head's
-- landmarks, so it holds on any head.
if tousle.arg("note", false) then
  local marks = scalp:landmarks()
  local function distance(normal, per)
    return field.plane { point = marks.center, normal = normal, per = per } / marks.radius
  end
  local below_brow = marks.bridge + 0.25 - distance({ 0, 1, 0 }, "point")
  local before_face = distance({ 0, 0, 1 }, "point") - 0.7
  local nape = distance({ 0, -0.6, -0.8 }):ramp { { 0.3, 0 }, { 0.6, 1 } }
  local noted = dress(
    guides
      :cut { where = below_brow:min(before_face) }
      :roll { angle = field.noise { size = cm(2), min = -130, max = -30 }, mask = nape }
  )
  local report = hair:diff(noted, { tolerance = mm(0.1) })
  print(("The note moves %d hairs, and leaves %d alone."):format(#report.changed, report.same))
  hair = noted
end

-- The changed head. Every hair keeps its id, and its place against the skull.
local new_head, new_unit = tousle.arg "new_head", tousle.arg("new_unit", space.unit)
if new_head then
  head = tousle.mesh(new_head, { unit = new_unit, up = space.up })
  hair = hair:transfer(head)
end

tousle.expect(hair, { root_gap = mm(0.01), inside = 0.001 })
return { head = head, hair = hair }
