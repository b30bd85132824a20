-- What the names of a character's parts and joints say about where its head is.

local humanoid = require "tousle.characters.humanoid"

local clues = {}

-- The bits of tsl_figure_options.labels, and one for what is carried.
clues.HEAD, clues.COVER, clues.HIDDEN, clues.PROP = 1, 2, 4, 8

---@type table<string, integer>
local MEANINGS = {}
for meaning, words in pairs {
  [clues.HEAD] = "head face skull cranium",
  [clues.COVER] = [[hair hairs haircut hairstyle wig bun ponytail pigtail pigtails braid braids bangs
    fringe hat cap helmet helm hood beanie beret turban headwear headgear headdress headband tiara]],
  [clues.HIDDEN] = "helper helpers collider collision hitbox ucx ubx ucp usp",
  [clues.PROP] = [[weapon sword shield axe bow crossbow dagger knife spear staff wand gun rifle pistol
    mug spellbook prop floor ground backdrop pedestal]],
} do
  for word in words:gmatch "%S+" do
    MEANINGS[word] = meaning
  end
end

---The words of a name such as "KnightHelmet" or "hair_back.001", in lower case.
---@param name string
---@return table<string, true>
local function words_of(name)
  local words = {}
  for word in name:gsub("(%l)(%u)", "%1 %2"):gsub("(%u)(%u%l)", "%1 %2"):lower():gmatch "%a+" do
    words[word] = true
  end
  return words
end

---What a part is, by its name. "Head_Helmet" is a helmet.
---@param name string
---@return integer meaning one of the bits, or 0
function clues.of_part(name)
  -- MakeHuman marks each joint with a small cube.
  if name:find "^joint%-" then return clues.HIDDEN end
  local meaning = 0
  for word in pairs(words_of(name)) do
    meaning = math.max(meaning, MEANINGS[word] or 0)
  end
  return meaning
end

---The meaning of each object, then group, then material.
---@param info { objects: string[], groups: string[], materials: string[] }
---@return integer[]
function clues.of_parts(info)
  local meanings = {}
  for _, names in ipairs { info.objects, info.groups, info.materials } do
    for _, name in ipairs(names) do
      meanings[#meanings + 1] = clues.of_part(name) % clues.PROP
    end
  end
  return meanings
end

---For each joint, 1 if it is the head, and then 1 or -1 if it starts a left or a right limb.
---@param motion tousle.Motion
---@return number[]
function clues.of_joints(motion)
  local roles, numbers = humanoid.roles(motion), {}
  for index = 1, 2 * #motion.joints do
    numbers[index] = 0
  end
  if roles.head then numbers[2 * roles.head - 1] = 1 end
  for _, limb in ipairs { "UpperArm", "UpperLeg" } do
    local left, right = roles["left" .. limb], roles["right" .. limb]
    if left and right then
      numbers[2 * left], numbers[2 * right] = 1, -1
    end
  end
  return numbers
end

return clues
