-- Colours, as 0xRRGGBBAA, and fonts.

local core = require "tousle.native"
local paths = require "tousle.paths"

local theme = {
  text = 0xDDDFE3FF,
  dim = 0x8B9099FF,
  faint = 0x5A5F68FF,
  panel = 0x22252AFF,
  bar = 0x1A1C20FF,
  field = 0x30343BFF,
  hover = 0x3C414AFF,
  accent = 0xF0A143FF,
  accent_dark = 0x8F5C22FF,
  glass = 0x17191DD0, -- behind text that lies over the picture
  good = 0x62B97AFF,
  bad = 0xF0776AFF,
  warning = 0xE5C15AFF,
  collider = 0x5CC4F2FF,
  types = { hair = 0xE0A060FF, mesh = 0x7FA7DDFF, scalp = 0x6CC5B4FF, cards = 0xC591DBFF },
}

theme.widgets = {
  Text = theme.text,
  TextDisabled = theme.dim,
  WindowBg = theme.panel,
  PopupBg = 0x17191DFA,
  Border = theme.hover,
  Separator = 0x363A42FF,
  FrameBg = theme.field,
  FrameBgHovered = theme.hover,
  FrameBgActive = theme.hover,
  Button = theme.field,
  ButtonHovered = theme.hover,
  ButtonActive = theme.accent_dark,
  Header = theme.accent_dark,
  HeaderHovered = theme.hover,
  HeaderActive = theme.accent_dark,
  CheckMark = theme.accent,
  PlotHistogram = 0x4A5566FF, -- the bar of a slider
  SliderGrab = 0,
  SliderGrabActive = theme.accent,
  ScrollbarBg = 0x00000000,
  ScrollbarGrab = theme.hover,
  TextSelectedBg = theme.accent_dark,
}

-- Where the downloads, Debian, Fedora and Arch keep DejaVu.
local FOLDERS = {
  paths.root .. "/viewer/fonts",
  "/usr/share/fonts/truetype/dejavu",
  "/usr/share/fonts/dejavu-sans-fonts",
  "/usr/share/fonts/dejavu-sans-mono-fonts",
  "/usr/share/fonts/TTF",
}

---The plain, bold, fixed-width and large fonts; false for ImGui's own.
---@return (string|false)[]
function theme.fonts()
  local found = {}
  for index, name in ipairs { "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSans-Bold" } do
    found[index] = false
    for _, folder in ipairs(FOLDERS) do
      local path = ("%s/%s.ttf"):format(folder, name)
      found[index] = found[index] or core.stat(path) == "file" and path
    end
  end
  return found
end

return theme
