-- Text, which needs no other program; `format = "usdc"` is smaller, and needs usdcat.
return {
  doc = "USD curves, in metres with Y up.",
  still = { format = "usda" },
  motion = { format = "usda" },
}
