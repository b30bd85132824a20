-- Game hair from the long style, by any version of Tousle: `job=export out=FOLDER`, or `job=preview`
-- for the cards that the viewer makes after each of five edits.

local tousle = require "tousle"

local head = tousle.mannequin()
local hair = tousle.styles.long(head:scalp { hairline = "round" }).hair

if tousle.arg("job", "export") == "export" then
  tousle.export({ body = head, hair = hair }, { recipe = "godot", out = tousle.arg("out", "hair") })
  return
end

local bakes = pcall(require, "tousle.game.pictures") -- 1.0 has no such option
for triangles = 6000, 6004 do
  hair:cards({ triangles = triangles, resolution = bakes and 1024 or nil }):evaluate()
end
