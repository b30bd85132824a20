-- Shots from a spreadsheet, delivered to Unreal as hair and to Houdini as guides:
--
--   tousle bake examples/shot_list.lua --out baked --playblast

local tousle = require "tousle"

local head = tousle.mannequin()
local bob =
  tousle.styles.bob(head:scalp { hairline = "round" }, { count = tousle.arg("count", 10000) })

return tousle.sequence {
  rigs = { Hair = { guides = bob.guides:guides { count = 200 }, hair = bob.hair } },
  shots = tousle.arg("list", "shot_list.csv"), -- its bodies are clips of the mannequin
  winds = { breeze = { velocity = { -2, 0, 0 }, gust = 0.5 } },
  cameras = { close = { view = "front", zoom = 1.3 } },
  deliver = { { recipe = "unreal" }, { recipe = "houdini", as = "guides" } },
}
