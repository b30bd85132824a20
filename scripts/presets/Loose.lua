-- Fine, silky hair: it flies out, goes on swinging, and falls where it will.
local field = require("tousle").field

return {
  preset = "Medium",
  hold_shape = true,
  stiffness = 1,
  cohesion = 0.25,
  damping = 1.5,
  goal = { frequency = field.along { { 0, 2.2 }, { 0.3, 0.6 }, { 0.7, 0 } } },
  air = { drag = 0.15 },
  collision = { friction = 0.15 },
  contact = { stiction = 0.02 },
}
