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
    at = { 0, 2, -36 },
    size = { 40, 36, 32 },
    to = { 135, -52, -24 },
    to_size = { 34, 28, 34 },
    blend = 50,
  },
  {
    at = { 152, -76, -18 },
    size = { 44, 46, 48 },
    to = { 180, -230, -22 },
    to_size = { 37, 40, 41 },
    blend = 26,
  },
  { at = { 58, -140, 44 }, size = { 66, 62, 48 }, blend = 46 },
  {
    at = { 20, -32, 34 },
    size = { 9, 7, 8 },
    to = { 128, -36, 0 },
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
  { at = { 0, 207, 26 }, size = { 62, 64, 61 }, blend = 16 },
  {
    at = { 0, 168, 28 },
    size = { 65, 62, 57 },
    to = { 0, 118, 44 },
    to_size = { 42, 38, 41 },
    blend = 16,
  },
  {
    at = { 37, 122, 8 },
    size = { 14, 20, 18 },
    to = { 6, 90, 64 },
    to_size = { 15, 12, 15 },
    blend = 24,
  },
  { at = { 0, 91, 72 }, size = { 16, 13, 14 }, blend = 16 },
  { at = { 36, 152, 54 }, size = { 20, 20, 21 }, blend = 22 },
  { at = { 0, 121, 68 }, size = { 24, 20, 20 }, blend = 16 },
  -- Eyes, closed, under the brow
  { at = { 30, 179, 93 }, size = { 23, 11, 15 }, rotate = { 0, 16, 4 }, blend = -22 },
  { at = { 31, 176, 64.5 }, size = { 16.5, 11, 12.5 }, rotate = { 0, 14, 5 }, blend = 7 },
  { at = { 31.5, 177.5, 66.5 }, size = { 16.5, 7.5, 12.5 }, rotate = { 16, 14, 5 }, blend = 3 },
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
    at = { 4.5, 122.5, 87 },
    size = { 8, 4.2, 6 },
    to = { 21, 119, 78 },
    to_size = { 3, 1.6, 3 },
    blend = 8,
  },
  {
    at = { 2, 114, 86 },
    size = { 11, 5, 6.2 },
    to = { 19, 117.5, 78 },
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
