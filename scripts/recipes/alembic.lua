-- Alembic records no unit. For Maya's centimetres, copy this file and add `unit = "cm"`.
return {
  doc = "Alembic curves, in metres with Y up.",
  still = { format = "abc" },
  motion = { format = "abc" },
}
