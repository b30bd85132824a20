-- Soaked hair: heavy and limp, it clings to the skin and to itself in ropes.
return {
  preset = "Loose",
  hold_shape = true,
  material = { radius = 4.56e-5, density = 1300, young = 2e9, shear = 2.5e8 },
  damping = 3,
  viscosity = 0.01,
  air = { drag = 0.08 },
  collision = { margin = 0.0015, friction = 0.6 },
  contact = {
    friction = 0.6,
    stiction = 1,
    break_distance = 0.012,
    break_speed = 3,
    stick_time = 0.03,
  },
}
