-- Game hair from the long style, by any version of Tousle: `job=export out=FOLDER`, or `job=preview`
-- for the cards that the viewer makes after each of five edits.

local tousle = require "tousle"

local job, out = tousle.arg("job", "export"), tousle.arg("out", "hair")
local head = tousle.mannequin()
local hair = tousle.styles.long(head:scalp { hairline = "round" }).hair

if job == "export" then
  tousle.export({ body = head, hair = hair }, { recipe = "godot", out = out })
  return
end

local bakes = pcall(require, "tousle.game.pictures") -- 1.0 has no such option
for triangles = 6000, 6004 do
  hair:cards({ triangles = triangles, resolution = bakes and 1024 or nil }):evaluate()
end
