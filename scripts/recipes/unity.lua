-- Unity is left-handed, but its Alembic importer mirrors X itself, so the file is not mirrored.
return {
  doc = "Alembic curves for Unity, in metres with Y up.",
  still = { format = "abc" },
  motion = { format = "abc" },
  rest = true,
  advice = "In Unity's Alembic importer: Scale Factor 1, with Swap Handedness and Import Curves on.",
}
