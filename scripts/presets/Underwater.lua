-- Hair in water: nearly weightless, it trails behind every move and drifts slowly back.
return {
  preset = "Loose",
  hold_shape = true,
  material = { radius = 4.56e-5, density = 1150, young = 2e9, shear = 2.5e8 },
  damping = 1,
  rubbing = 0,
  cohesion = 0,
  air = { density = 1000, drag = 0.02 }, -- a lock drags its water along, so each hair meets little
  collision = { friction = 0.05 },
  contact = { friction = 0.05, stiction = 0 },
}
