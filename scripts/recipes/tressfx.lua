-- The format itself allows only 4, 8, 16, 32 or 64 points a strand, and hair is resampled to fit.
return {
  doc = "TressFX 4 strands, in metres with Y up.",
  still = { format = "tfx" },
  rest = true,
  advice = "TressFX simulates every strand in a file and adds its own followers, so load the guides.",
}
