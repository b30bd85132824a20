-- Soaked hair: heavy and limp, it clings to the skin and to itself in ropes.
return {
  preset = "Loose",
  hold_shape = true,
  wetness = 1,
  viscosity = 0.01,
  collision = { margin = 0.0015, friction = 0.4 },
  contact = {
    friction = 0.6,
    stiction = 1,
    break_distance = 0.012,
    break_speed = 3,
    stick_time = 0.03,
  },
}
