-- The mannequin's form: blobs that are blended in order and mirrored in X. In millimetres, from the
-- base of the neck. `at` and `size` are an ellipsoid's centre and radii, which may sweep `to` another
-- of `to_size`; `blend` is the width of its join, and negative carves.

---@type { at: number[], size: number[], to?: number[], to_size?: number[], rotate?: number[], blend: number }[]
return {
  -- Chest, shoulders and arms
  {
    at = { 0, -140, -8 },
    size = { 138, 135, 92 },
    to = { 0, -260, -4 },
    to_size = { 128, 135, 92 },
    blend = 0,
  },
  {
    at = { 0, 14, -32 },
    size = { 40, 36, 32 },
    to = { 130, -46, -24 },
    to_size = { 34, 28, 34 },
    blend = 60,
  },
  {
    at = { 146, -74, -18 },
    size = { 44, 46, 48 },
    to = { 168, -230, -20 },
    to_size = { 37, 40, 41 },
    blend = 44,
  },
  { at = { 52, -140, 38 }, size = { 66, 66, 50 }, blend = 60 },
  {
    at = { 20, -28, 34 },
    size = { 9, 7, 8 },
    to = { 124, -34, 0 },
    to_size = { 7, 6, 7 },
    blend = 30,
  },
  -- Neck
  {
    at = { 0, -10, -22 },
    size = { 50, 45, 49 },
    to = { 0, 130, -12 },
    to_size = { 45, 45, 50 },
    blend = 40,
  },
  {
    at = { 12, -22, 22 },
    size = { 6, 8, 7 },
    to = { 35, 120, -14 },
    to_size = { 12, 12, 14 },
    blend = 24,
  },
  -- Skull, face and jaw
  { at = { 0, 203, -5 }, size = { 73, 86, 91 }, blend = 40 },
  { at = { 0, 205, 24 }, size = { 64, 66, 63 }, blend = 16 },
  { at = { 0, 158, 26 }, size = { 66, 74, 61 }, blend = 18 },
  {
    at = { 22, 130, 22 },
    size = { 32, 32, 34 },
    to = { 2, 99, 63 },
    to_size = { 22, 20, 22 },
    blend = 22,
  },
  { at = { 0, 122, 64 }, size = { 25, 22, 23 }, blend = 16 },
  -- Eyes, closed, under the brow
  { at = { 30, 179, 92 }, size = { 21, 12, 15 }, rotate = { 0, 18, 4 }, blend = -20 },
  { at = { 30.5, 176, 66 }, size = { 16.5, 11, 12.5 }, rotate = { 0, 16, 5 }, blend = 5 },
  { at = { 31, 177.5, 68 }, size = { 16.5, 7.5, 12.5 }, rotate = { 16, 16, 5 }, blend = 2 },
  -- Nose
  {
    at = { 0, 180, 79 },
    size = { 5, 7, 6 },
    to = { 0, 149, 98 },
    to_size = { 7, 7, 7.5 },
    blend = 14,
  },
  {
    at = { 0, 160, 80 },
    size = { 8, 12, 8 },
    to = { 0, 146, 89 },
    to_size = { 10, 8, 10 },
    blend = 10,
  },
  { at = { 9, 143.5, 88.5 }, size = { 6.5, 5.5, 8 }, blend = 7 },
  -- Lips
  {
    at = { 5, 123, 86.5 },
    size = { 8, 4.4, 6 },
    to = { 22, 119.5, 73.5 },
    to_size = { 3, 2, 3 },
    blend = 7,
  },
  {
    at = { 3, 114.5, 85.5 },
    size = { 12, 5.2, 6.2 },
    to = { 20, 118, 74 },
    to_size = { 3, 2, 3 },
    blend = 4,
  },
  -- Ears
  {
    at = { 74, 171, -12 },
    size = { 5, 18, 14 },
    to = { 71, 146, -4 },
    to_size = { 4, 8, 8 },
    rotate = { -8, -24, -9 },
    blend = 3,
  },
  { at = { 65, 161, -2 }, size = { 7, 14, 8 }, blend = 5 },
  { at = { 79, 171, -10 }, size = { 4.6, 13.5, 10 }, rotate = { -10, -24, -9 }, blend = -3 },
  { at = { 74, 159, -2 }, size = { 6, 8, 6 }, rotate = { 0, -24, -9 }, blend = -3 },
  -- The cut that it stands on
  { at = { 0, -3200, 0 }, size = { 9000, 3000, 9000 }, blend = -8 },
}
