-- The cells of a CSV file as spreadsheets save them: any usual separator, line ending and encoding.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"

local csv = {}

csv.SEPARATORS = { ",", ";", "\t", "|" }

---A file's bytes as UTF-8 with plain line ends.
---@param bytes string
---@param file tousle.Place
---@return string
function csv.decode(bytes, file)
  if bytes:find("^PK\3\4") or bytes:find("^\208\207\17\224") then
    errors.raise(file, "is a workbook; save its sheet as CSV")
  end
  local function from(encoding)
    return core.bytes_text(task.now(core.decode_text { text = bytes, encoding = encoding }, file))
  end
  local big, little =
    bytes:find("^\254\255") or bytes:find("^%z"), bytes:find("^\255\254") or bytes:find("^.%z")
  local text = from(
    big and "UTF-16BE" or little and "UTF-16LE" or from("UTF-8") == bytes and "UTF-8" or "CP1252"
  )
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
