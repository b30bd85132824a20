-- Clean, dry hair: it swings freely, keeps its style near the roots, and settles in about a second.
local field = require("tousle").field

return {
  hold_shape = true,
  stiffness = 2, -- hairs in a lock rub on each other, so it is stiffer than they are alone
  bend_radius = 0.03,
  cohesion = 0.5,
  damping = 2.5,
  viscosity = 0.005,
  rubbing = 0.015,
  goal = { frequency = field.along { { 0, 3 }, { 0.4, 0.8 }, { 1, 0.3 } }, damping = 0.4 },
  air = { density = 1.2, drag = 0.3 }, -- and they shelter each other
  wind_shadow = true,
  collision = { margin = 0.002, friction = 0.2 },
  contact = { stiction = 0.05, break_distance = 0.003 },
}
