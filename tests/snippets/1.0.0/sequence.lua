-- Five rigs by five shots, as in the Dynamics Tool of Bungie's "Hair in Destiny", on mannequins:
--
--   tousle bake examples/sequence.lua --out baked
--   tousle render examples/sequence.lua shot03.####.png --frames 49-72 shot=shot03 baked=baked

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

local count = tousle.arg("count", 20000)
local head = tousle.mannequin()
local scalp = head:scalp { hairline = "round" }

---Guides on some of the mannequin, and dense strands between them.
local function rig(name, character, preset, guides, look)
  local hair = guides
    :grow { count = count, points = 16 }
    :clump { size = cm(1.5), amount = field.along { 0.1, 0.7 } }
    :length { scale = field.random(0.8, 1) }
    :width { root = mm(0.3), tip = mm(0.1) }
    :color(look)
  return { name = name, character = character, preset = preset, guides = guides, hair = hair }
end

local function cut(length, parting)
  return scalp
    :guides { count = 150, points = 12, length = length }
    :comb { parting = parting }
    :drape { front = 0 }
end

---Strands that stand on the band of the body between two heights.
local function band(low, high, length)
  local height = field.plane()
  local skin = head:scalp { mask = height:above(low) * height:below(high) }
  return skin:guides { count = 120, points = 6, length = length }:drape {}
end

local rigs = {
  rig("Crow_Hair", "Crow", "Medium", cut(cm(17), "left"), { melanin = 0.95 }),
  rig("Crow_Pelts", "Crow", "Tight", band(-0.09, -0.01, cm(7)), { melanin = 0.25 }),
  rig("Player_Head_Dy", "Player", "Loose", cut(cm(24), "right"), { melanin = 0.5, redness = 0.8 }),
  rig("Queen_Hair", "Queen", "Medium", cut(cm(30), "center"), { melanin = 0.12 }),
  rig("Queen_Collar", "Queen", "Tight", band(-0.03, 0.01, cm(5)), { melanin = 0.05 }),
}
rigs[3].enabled, rigs[5].enabled = false, false

---The three characters side by side, each playing a clip.
local function cast(crow, queen)
  local function stand(clip, x)
    return head:play { clip, loop = true }:move { translate = { x, 0, 0 } }
  end
  return { Crow = stand(crow, -0.26), Queen = stand(queen, 0.26), Player = stand("walk", 0.78) }
end

---A fix: less swing at the tips, and whatever that puts in the body steered out again.
local function calm(sim, shot)
  return sim:blend { shot.goal, weight = field.along { 0, 0.4 } }:confine {}
end

local sequence = tousle.sequence {
  fps = 24,
  preroll = 0.25,
  camera = { view = { 12, 6 } },
  rigs = rigs,
  shots = {
    { name = "shot01", frames = { 1, 24 }, body = cast("turn", "nod") },
    { name = "shot02", frames = { 25, 48 }, body = cast("turn", "nod"), continues = "shot01" },
    {
      name = "shot03",
      frames = { 49, 72 },
      body = cast("shake", "turn"),
      presets = { Crow_Pelts = "Loose" },
    },
    { name = "shot04", frames = { 73, 104 }, handles = 2, body = cast("walk", "jump") },
    {
      name = "shot05",
      frames = { 105, 128 },
      body = cast("nod", "shake"),
      fixes = { Queen_Hair = calm },
    },
  },
}

return sequence:set("shot04..shot05", { wind = { velocity = { -3, 0, -1 }, gust = 0.5 } })
