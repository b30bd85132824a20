-- The thresholds and default rules for making cards. The core takes them as options.

local policy = {}

-- The most texels across an atlas that is baked for cards, or packed from those of several layers.
policy.RESOLUTION = 2048

-- Degrees above the horizon from which outlines are fitted. Players mostly see a character from
-- about its own height.
policy.ELEVATIONS = { 3, 14, -8, 8, 45, 0, 24 }

-- Fewer strands than `most_guides` are taken for guides, unless there are `fewest_hairs` with roots
-- as `close` as an eyebrow's, as a share of the head's radius.
policy.GUIDES = { most_guides = 3000, fewest_hairs = 300, close = 0.016 }

-- Upper layers make the outline, where a corner shows, so their cards have more `detail`. They are
-- made from the share of the hair that is `showing`, by how much of the sky it sees, give or take `scatter`.
-- Baked strands are wider by their layer's `boldness`.
policy.LAYERS = {
  base = { tier = 1, boldness = 1 },
  over = { tier = 2, boldness = 0.8, detail = 1.3, showing = 0.4, scatter = 0.05 },
  flyaways = { tier = 3, boldness = 2, detail = 2, showing = 0, scatter = 0.2 },
}

return policy
