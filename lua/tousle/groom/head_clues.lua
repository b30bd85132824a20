-- What the names of a character's parts and joints say about where its head is.

local humanoid = require "tousle.characters.humanoid"

local clues = {}

-- The bits of tsl_figure_options.labels, and one for what is carried.
clues.HEAD, clues.COVER, clues.HIDDEN, clues.PROP = 1, 2, 4, 8

---@type table<string, integer>
local MEANINGS = {}
for meaning, words in pairs {
  [clues.HEAD] = "head face skull cranium kopf gesicht tete visage cabeza rostro cabeca rosto testa",
  [clues.COVER] = [[hair hairs haircut hairstyle wig bun ponytail pigtail pigtails braid braids bangs
    fringe hat cap helmet helm hood beanie beret turban headwear headgear headdress headband tiara
    haar haare cheveux cabello cabelo pelo capelli chapeau sombrero casque casco]],
  [clues.HIDDEN] = "helper helpers collider collision hitbox ucx ubx ucp usp",
  [clues.PROP] = [[weapon sword shield axe bow crossbow dagger knife spear staff wand gun rifle pistol
    mug spellbook prop floor ground backdrop pedestal]],
} do
  for word in words:gmatch "%S+" do
    MEANINGS[word] = meaning
  end
end

-- Words outside ASCII, which are looked for anywhere in a name.
local FOREIGN = {
  [clues.HEAD] = "頭 头 顔 脸 머리 얼굴 Голова голова Tête tête Cabeça cabeça",
  [clues.COVER] = "髪 髮 头发 帽 머리카락 헤어 Волосы волосы",
}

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
  for own, words in pairs(FOREIGN) do
    for word in words:gmatch "[^ ]+" do
      if name:find(word, 1, true) then meaning = math.max(meaning, own) end
    end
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

---The joint with the shortest name that says it is a head, such as "Head_M", "head.x" or "Kopf".
---@param names string[]
---@return integer?
local function named_head(names)
  local best
  for index, name in ipairs(names) do
    local is_head = clues.of_part(name) == clues.HEAD and not words_of(name).face
    if is_head and (not best or #name < #names[best]) then best = index end
  end
  return best
end

---For each joint, 1 if it is the head, and then 1 or -1 if it starts a left or a right limb.
---@param motion tousle.Motion
---@return number[]
---@return boolean has_head
function clues.of_joints(motion)
  local roles, numbers = humanoid.roles(motion), {}
  for index = 1, 2 * #motion.joints do
    numbers[index] = 0
  end
  local head = roles.head or named_head(motion.joints)
  if head then numbers[2 * head - 1] = 1 end
  for _, limb in ipairs { "UpperArm", "UpperLeg" } do
    local left, right = roles["left" .. limb], roles["right" .. limb]
    if left and right then
      numbers[2 * left], numbers[2 * right] = 1, -1
    end
  end
  return numbers, head ~= nil
end

return clues
