-- Lacquered or tied hair: it follows the head closely and settles within a few frames.
local field = require("tousle").field

return {
  preset = "Medium",
  hold_shape = true,
  stiffness = 8,
  damping = 6,
  viscosity = 0.01,
  goal = { frequency = field.along { 6, 2.5 }, damping = 0.5 },
  contact = { stiction = 0.2 },
}
