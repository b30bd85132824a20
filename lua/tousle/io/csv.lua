-- The cells of a CSV file as spreadsheets save them: any usual separator, line ending and encoding.

local errors = require "tousle.errors"

local csv = {}

csv.SEPARATORS = { ",", ";", "\t", "|" }

-- Windows-1252 differs from Latin-1 from byte 128 to 159.
local WINDOWS = "20AC 81 201A 192 201E 2026 2020 2021 2C6 2030 160 2039 152 8D 17D 8F "
  .. "90 2018 2019 201C 201D 2022 2013 2014 2DC 2122 161 203A 153 9D 17E 178"

---@param code integer
---@return string
local function utf8_of(code)
  if code < 0x80 then return string.char(code) end
  local tail, room = "", 0x40
  while code >= room do
    tail, code, room = string.char(0x80 + code % 0x40) .. tail, math.floor(code / 0x40), room / 2
  end
  return string.char(math.floor(0x100 - 2 * room) + code) .. tail
end

---@param text string
---@param big boolean the high byte comes first
---@return string
local function from_utf16(text, big)
  local high
  return (
    text:gsub("(.)(.)", function(a, b)
      local unit = big and a:byte() * 256 + b:byte() or b:byte() * 256 + a:byte()
      local lead = high
      high = unit >= 0xD800 and unit < 0xDC00 and unit or nil
      if high then return "" end
      return utf8_of(lead and 0x10000 + (lead - 0xD800) * 0x400 + unit % 0x400 or unit)
    end)
  )
end

---@param text string
---@return boolean
local function is_utf8(text)
  local rest = text
    :gsub("[\194-\223][\128-\191]", "")
    :gsub("[\224-\239][\128-\191][\128-\191]", "")
    :gsub("[\240-\244][\128-\191][\128-\191][\128-\191]", "")
  return not rest:find("[\128-\255]")
end

---A file's bytes as UTF-8 with plain line ends.
---@param bytes string
---@param file tousle.Place
---@return string
function csv.decode(bytes, file)
  local text, mark = bytes, bytes:sub(1, 2)
  if bytes:find("^PK\3\4") or bytes:find("^\208\207\17\224") then
    errors.raise(file, "is a workbook; save its sheet as CSV")
  elseif mark == "\255\254" or mark == "\254\255" or mark:find("%z") then
    text = from_utf16(bytes, mark == "\254\255" or mark:byte() == 0)
  elseif not is_utf8(bytes) then
    local codes = {}
    for code in WINDOWS:gmatch("%x+") do
      codes[#codes + 1] = tonumber(code, 16)
    end
    text = bytes:gsub("[\128-\255]", function(byte)
      return utf8_of(codes[byte:byte() - 127] or byte:byte())
    end)
  end
  if text:find("%z") then errors.raise(file, "is not text; save the sheet as CSV") end
  text = text:gsub("\239\187\191", ""):gsub("\226\128\139", "") -- byte order marks, zero widths
  text = text:gsub("\194\160", " "):gsub("\226\128\175", " ") -- spaces that do not break
  return (text:gsub("\26$", ""):gsub("\r\n?", "\n"))
end

---@param text string
---@return string
local function trimmed(text)
  local first = text:find("%S")
  return first and text:match(".*%S", first) or ""
end

---Iterates over the rows: each one's number as a spreadsheet shows it, and its trimmed cells. A
---quote that never closes gives `false` for the cells, and ends the rows.
---@param text string
---@param separator string
---@return fun(): integer?, string[]|false
function csv.rows(text, separator)
  local at, number, stop = 1, 0, "[" .. separator .. "\n]"
  return function()
    if at > #text then return nil, false end
    local cells = {}
    number = number + 1
    repeat
      local opening, quoted = select(2, text:find('^ *"', at)), ""
      if opening then
        local closing = text:find('"', opening + 1, true)
        while closing and text:byte(closing + 1) == 34 do
          closing = text:find('"', closing + 2, true)
        end
        at = (closing or #text) + 1
        if not closing then return number, false end
        quoted = text:sub(opening + 1, closing - 1):gsub('""', '"')
      end
      local ending = text:find(stop, at) or #text + 1
      cells[#cells + 1], at = trimmed(quoted .. text:sub(at, ending - 1)), ending + 1
    until text:sub(ending, ending) ~= separator
    return number, cells
  end
end

return csv
