-- One windy simulation, looped, gives gusts wherever they are keyed. `cache=DIR` keeps it on disk.

local tousle = require "tousle"

local hide = tousle.mesh {
  points = { { -0.2, 0, 0.12 }, { 0.2, 0, 0.12 }, { 0.2, 0, -0.12 }, { -0.2, 0, -0.12 } },
  faces = { { 1, 2, 3, 4 } },
}
local count, folder = tousle.arg("count", 40000), tousle.arg("cache", "")
local fur = tousle.styles.fur(hide, { count = count, length = 0.05, direction = { -1, 0, 0 } })
local calm = fur.guides:guides({ count = 800 }):attach(hide)

local windy = calm:simulate {
  preset = "Loose",
  wind = { velocity = { 6, 1, 0 } },
  air = { drag = 1.2 },
  wind_shadow = false,
  goal = false,
  contact = false,
}
if folder ~= "" then windy = windy:cache(folder) end

local gusty = tousle.rigs.gusts(calm, windy:loop { from = 0.3, to = 0.8, fade = 0.15 }, {
  gusts = {
    { center = tousle.keys { [0] = { -0.3, 0, 0.04 }, [2] = { 0.3, 0, 0.04 } }, radius = 0.09 },
    { center = tousle.keys { [0] = { -0.1, 0, -0.06 }, [2] = { 0.4, 0, -0.06 } }, radius = 0.06 },
  },
})

return { hide = hide, fur = fur.hair:follow(tousle.arg("before", false) and calm or gusty) }
