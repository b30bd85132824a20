-- A shot list from a spreadsheet: a row for each shot, and a column for each setting and each rig.

local core = require "tousle.native"
local csv = require "tousle.io.csv"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local names = require "tousle.shots.names"
local paths = require "tousle.paths"
local script = require "tousle.script"
local util = require "tousle.util"

local shot_list = {}

local LARGEST_FILE, MOST_TITLE_ROWS = 32 * 2 ^ 20, 50

-- The headings of each column, as `squeezed` leaves them.
local HEADINGS = {
  name = "shot name shotname shotcode",
  frames = "frames range framerange",
  first = "first start in cutin firstframe startframe",
  last = "last end out cutout lastframe endframe",
  handles = "handles handle",
  body = "body animation clip",
  clip_start = "clipstart",
  loop = "loop",
  camera = "camera",
  wind = "wind",
  preroll = "preroll",
  continues = "continues continuesfrom",
  teleports = "teleports teleport",
  notes = "notes note comments comment remarks description status artist",
}

local COLUMNS = {}
for column, headings in pairs(HEADINGS) do
  for heading in headings:gmatch("%S+") do
    COLUMNS[heading] = column
  end
end

local SUMS = { total = true, totals = true, grandtotal = true }
local ANSWERS = { yes = true, ["true"] = true, previous = true, no = false, ["false"] = false }

---@param heading string
---@return string
local function squeezed(heading)
  return (heading:lower():gsub("[%s_-]", ""))
end

---@param text string
---@param column string
---@param place tousle.Place
---@return integer
local function whole(text, column, place)
  local digits = text:gsub("^'", ""):gsub("\226\136\146", "-"):gsub("[.,]00?$", "")
  if digits:find("^%-?[1-9]%d?%d?[,.' ]%d%d%d$") then digits = digits:gsub("[,.' ]", "") end
  local scientific = digits:find("^[%d.-]+[Ee]%+%d%d?$") and tonumber(digits)
  if scientific and scientific % 1 == 0 then return scientific end
  if not digits:find("^[+-]?%d+$") then
    errors.raise(
      place,
      "'%s' must be a whole number of frames, not %s",
      column,
      errors.describe(text)
    )
  end
  return tonumber(digits) --[[@as integer]]
end

---How each column's text becomes a shot's option. Times in a sheet are all in frames.
---@type table<string, fun(text: string, place: tousle.Place, sequence: tousle.Sequence): any>
local READERS = {
  frames = function(text, place)
    local first, last = text:gsub("\226\128[\147\148]", "-"):match("^(%-?%d+) *[-:] *(%-?%d+)$")
    if not first then
      errors.raise(place, "'frames' must be like 1001-1048, not %s", errors.describe(text))
    end
    return { tonumber(first), tonumber(last) }
  end,
  first = function(text, place)
    return whole(text, "first", place)
  end,
  last = function(text, place)
    return whole(text, "last", place)
  end,
  handles = function(text, place)
    return whole(text, "handles", place)
  end,
  clip_start = function(text, place)
    return whole(text, "clip start", place)
  end,
  loop = function(text, place)
    if ANSWERS[text:lower()] == nil then
      errors.raise(place, "'loop' must be yes or no, not %s", errors.describe(text))
    end
    return ANSWERS[text:lower()]
  end,
  preroll = function(text, place, sequence)
    return whole(text, "preroll", place) / sequence.fps
  end,
  teleports = function(text, place, sequence)
    local times = {}
    for word in text:gmatch("[^%s;]+") do
      times[#times + 1] = whole(word:gsub(",$", ""), "teleports", place) / sequence.fps
    end
    return times
  end,
  continues = function(text, _, sequence)
    if sequence.shot_index:get(text) or ANSWERS[text:lower()] == nil then return text end
    return ANSWERS[text:lower()]
  end,
}

---@param cells string[]|false
---@return boolean
local function is_header(cells)
  local found = {}
  for _, heading in ipairs(cells or {}) do
    found[COLUMNS[squeezed(heading)] or ""] = true
  end
  return found.name and (found.frames or found.first and found.last) or false
end

---Finds the separator with which one of the first rows is a header.
---@param text string
---@param file tousle.File
---@return function rows those after it
---@return integer number
---@return string[] header
local function find_header(text, file)
  for _, separator in ipairs(csv.SEPARATORS) do
    local rows = csv.rows(text, separator)
    for number, cells in rows do
      if cells and is_header(cells) then return rows, number, cells end
      if number > MOST_TITLE_ROWS then break end
    end
  end
  error(errors.at(file, "has no header; it needs the columns 'shot', 'first' and 'last'"), 0)
end

---What each column sets: `{ option }`, `{ "presets", rig }` or `{ "body", character }`.
---@param sequence tousle.Sequence
---@param header string[]
---@param place tousle.Place
---@return table<integer, string[]>
local function read_header(sequence, header, place)
  local known, spelt, columns, taken = {}, {}, {}, {}
  for heading, column in pairs(COLUMNS) do
    known[heading] = { column }
  end
  for _, rig in ipairs(sequence.rigs) do
    local character = rig.character
    if character then known[squeezed(character .. "body")] = { "body", character } end
    spelt[#spelt + 1] = rig.name
    known[squeezed(rig.name)] = known[squeezed(rig.name)] or { "presets", rig.name }
  end
  for _, column in ipairs(util.sorted_keys(HEADINGS)) do
    spelt[#spelt + 1] = HEADINGS[column]:match("%S+")
  end
  for index, heading in ipairs(header) do
    local rig, column = sequence.rig_index:get(heading), known[squeezed(heading)]
    if rig and column[1] ~= "name" then column = { "presets", rig.name } end
    if heading:find("^#") and not rig then column = { "notes" } end
    if heading ~= "" and not column then
      local text = "no rig or setting named '%s'; %s (a heading that starts with # is ignored)"
      errors.raise(place, text, names.shown(heading), errors.suggest(heading, spelt))
    end
    local name = column and table.concat(column, " ")
    if name and taken[name] and name ~= "notes" then
      errors.raise(place, "'%s' and '%s' are the same column; remove one", taken[name], heading)
    end
    columns[index], taken[name or ""] = column, heading
  end
  return columns
end

---A row as the options of a shot; nil if it is empty.
---@param sequence tousle.Sequence
---@param columns table<integer, string[]>
---@param cells string[]
---@param place tousle.Place
---@return table?
local function read_row(sequence, columns, cells, place)
  local shot = {}
  for index, text in ipairs(cells) do
    local option, member = util.unpack(columns[index] or {})
    if text ~= "" and not option then
      errors.raise(place, "column %d holds %s but has no heading", index, errors.describe(text))
    elseif text ~= "" and member then
      shot[option] =
        util.merge(type(shot[option]) == "table" and shot[option] or {}, { [member] = text })
    elseif text ~= "" and text ~= "-" and option ~= "notes" then
      shot[option] = text
      if READERS[option] then shot[option] = READERS[option](text, place, sequence) end
    end
  end
  if not next(shot) or SUMS[squeezed(shot.name or "")] then return nil end
  if not shot.name then errors.raise(place, "has no shot name") end
  if not shot.frames and not (shot.first and shot.last) then
    errors.raise(place, "%s needs its first and last frames", errors.describe(shot.name))
  end
  shot.frames, shot.first, shot.last = shot.frames or { shot.first, shot.last }, nil, nil
  return shot
end

---A cache or a camera that is not found as other files are is looked for beside the list.
---@param body any
---@param folder string
---@return any
local function located(body, folder)
  if type(body) == "table" then
    for character, own in pairs(body) do
      body[character] = located(own, folder)
    end
  elseif body and formats.of(body) and not core.stat(script.locate(body)) then
    return core.stat(folder .. "/" .. body) and folder .. "/" .. body or body
  end
  return body
end

---Adds a file's shots to a sequence.
---@param sequence tousle.Sequence
---@param file tousle.File
function shot_list.read(sequence, file)
  local kind, _, size = core.stat(file.path)
  local handle = kind == "file" and size <= LARGEST_FILE and io.open(file.path, "rb")
  if not handle then
    local large = kind == "file" and size > LARGEST_FILE
    error(errors.at(file, large and "is over 32 MB" or "cannot be read; check the path"), 0)
  end
  local text = csv.decode(handle:read("*a"), file)
  handle:close()
  local function row(number)
    return { where = file.label, label = ("row %d"):format(number) }
  end
  local rows, top, header = find_header(text, file)
  local columns = read_header(sequence, header, row(top))
  for number, cells in rows do
    if not cells then errors.raise(row(number), "has a quote that never closes") end
    local skipped = cells[1]:find("^#") or table.concat(cells, "\n") == table.concat(header, "\n")
    local shot = not skipped and read_row(sequence, columns, cells, row(number))
    if shot then
      shot.body = located(shot.body, paths.folder(file.path))
      shot.camera = located(shot.camera, paths.folder(file.path))
      sequence:add_shot(shot, row(number))
    end
  end
end

return shot_list
