-- Houdini shares our units and axes.
return {
  doc = "Alembic curves for Houdini, in metres with Y up.",
  still = { format = "abc" },
  motion = { format = "abc" },
  advice = "In Houdini: load each file with an Alembic SOP and unpack it.",
}
