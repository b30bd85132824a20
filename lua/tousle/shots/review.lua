-- The review page: shots worst first, with their pictures, plots and broken limits. It is made from
-- a bake's records alone, and has no script and nothing from elsewhere.

local grid = require "tousle.shots.grid"
local measures = require "tousle.shots.measures"
local plot = require "tousle.shots.plot"
local products = require "tousle.shots.products"
local util = require "tousle.util"

local review = {}

local TONES = 6

local HEAD = [[
<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<style>
body{margin:0 auto;padding:24px;max-width:1180px;background:#17191c;color:#dfe2e6;
font:14px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
h1{font-size:22px;margin:0}h2{font-size:17px;margin:0 0 8px}a{color:inherit}
small,p.note,th{color:#98a0aa;font-weight:400;font-size:13px}small{margin-left:10px}
section{background:#212429;border-radius:8px;padding:16px;margin:16px 0}
table{border-collapse:collapse}td,th{padding:3px 28px 3px 0;text-align:left}
tr+tr td{border-top:1px solid #30343b}ul{margin:0 0 10px;padding:0;list-style:none}
b{font-size:12px;border-radius:4px;padding:2px 8px;margin-right:10px;vertical-align:2px;color:#17191c}
b.failed{background:#ff8178}b.look{background:#f2bd55}b.fine{background:#7dcb94}b.waiting{background:#98a0aa}
span.failed{color:#ff8178}span.look{color:#f2bd55}span.waiting{color:#98a0aa}
img,video{max-width:100%;border-radius:4px;display:block}
.row{display:grid;grid-template-columns:repeat(auto-fill,minmax(300px,1fr));gap:12px;margin-top:12px}
.row img,.row video{width:100%}
text{fill:#98a0aa;font-size:11px}text.title{fill:#dfe2e6;font-size:12px}
.handles{fill:#1c1f23}.cut{fill:#2a2e34}circle{fill:#f2bd55}
.limit{stroke:#f2bd55;stroke-dasharray:4 4;opacity:.6}
polyline{fill:none;stroke:currentColor;stroke-width:1.6;stroke-linejoin:round}
i{display:inline-block;width:14px;height:3px;margin:0 6px 4px 0;background:currentColor}
.t1{color:#6cb6ff}.t2{color:#e48fd0}.t3{color:#63d3c0}.t4{color:#b5a1ff}.t5{color:#c4d66b}.t6{color:#ffa572}
</style>
]]

local WORDS = { failed = "failed", look = "needs a look", waiting = "not baked", fine = "fine" }
local RANKS = { failed = 4, look = 3, waiting = 2, fine = 1 }
local ENTITIES =
  { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---Fills a template's `%s` with text that cannot become markup.
---@param template string
---@param ... any
---@return string
local function html(template, ...)
  return template:format(util.unpack(util.map({ ... }, function(text)
    return (tostring(text):gsub("%c", " "):gsub("[&<>\"']", ENTITIES))
  end)))
end

---@class tousle.Verdict
---@field shot tousle.Shot
---@field state "failed"|"look"|"waiting"|"fine"
---@field score number its worst peak, over that peak's limit
---@field order integer
---@field row? string of the table

---@param store tousle.Store
---@param shot tousle.Shot
---@param rig tousle.Rig
---@return string state
---@return table record its measurements, or its error
local function state_of(store, shot, rig)
  local failure = store:get(products.record(shot, rig, "error"))
  if failure then return "failed", failure end
  local record = store:get(products.record(shot, rig, "check"))
  if not record then return "waiting", {} end
  return #measures.broken(record.peaks) > 0 and "look" or "fine", record
end

---@param sequence tousle.Sequence
---@param store tousle.Store
---@param shot tousle.Shot
---@return { rig: tousle.Rig, state: string, record: table }[]
local function cells_of(sequence, store, shot)
  local cells = {}
  for _, rig in ipairs(sequence.rigs) do
    if grid.is_on(rig, shot) then
      local state, record = state_of(store, shot, rig)
      cells[#cells + 1] = { rig = rig, state = state, record = record, tone = #cells % TONES + 1 }
    end
  end
  return cells
end

---@param shot tousle.Shot
---@param cells table[]
---@return tousle.Verdict
local function judge(shot, cells)
  local verdict = { shot = shot, state = "fine", score = 0 }
  for _, one in ipairs(cells) do
    if RANKS[one.state] > RANKS[verdict.state] then verdict.state = one.state end
    for _, peak in ipairs(one.record.peaks or {}) do
      local score = peak.limit and peak.amount / math.max(peak.limit, 1e-12) or 0
      verdict.score = math.max(verdict.score, score)
    end
  end
  return verdict
end

---@param shot tousle.Shot
---@param cells table[]
---@return string
local function findings(shot, cells)
  local items = util.map(cells, function(one)
    local texts = util.map(measures.broken(one.record.peaks), function(peak)
      local frames = peak.over == 1 and "frame" or "frames"
      return ("%s (%d %s over)"):format(measures.complaint(peak), peak.over, frames)
    end)
    local text = one.record.error
      or one.state == "waiting" and WORDS.waiting
      or table.concat(texts, "; ")
    local item = '<li><i class="t%s"></i>%s<small>%s</small> &ensp;<span class="%s">%s</span></li>'
    local label, hairs = grid.label(one.rig, shot), one.record.hairs
    if hairs then
      local all = util.thousands(hairs.all)
      local some = hairs.checked < hairs.all and util.thousands(hairs.checked) .. " of " or "all "
      label = ("%s; %s%s hairs measured"):format(label, some, all)
    end
    return html(item, one.tone, one.rig.name, label, one.state, text)
  end)
  return "<ul>" .. table.concat(items) .. "</ul>"
end

---@param shot tousle.Shot
---@param cells table[]
---@return string
local function plots(shot, cells)
  return table.concat(util.map(measures.PLOTTED, function(name)
    local lines = {}
    for _, one in ipairs(cells) do
      local record = one.record
      for _, peak in ipairs(record.series and record.series[name] and record.peaks or {}) do
        if peak.name == name then
          lines[#lines + 1] =
            { values = record.series[name], first = record.frames[1], tone = one.tone, peak = peak }
        end
      end
    end
    return #lines > 0 and plot.svg(name, lines, shot.frames) or ""
  end))
end

local PICTURE = '<a href="%s"><img loading="lazy" src="%s" alt="%s"></a>'
local MOVIE = '<video controls loop muted preload="none" src="%s" poster="%s"></video>'

---A movie, or without one a link to its frames.
---@param record table
---@param skip integer characters of each path that the page's own folder accounts for
---@return string
local function film(record, skip)
  local frames, movie = {}, nil
  for _, file in ipairs(util.sorted_keys(record.files)) do
    if file:find("%.mp4$") then movie = file:sub(skip + 1) end
    if file:find("%.png$") then frames[#frames + 1] = file:sub(skip + 1) end
  end
  local poster = frames[math.ceil(#frames / 2)]
  if movie then return html(MOVIE, movie, poster) end
  return html(PICTURE, poster:match("^.*/"), poster, "frames")
end

---@param store tousle.Store
---@param shot tousle.Shot
---@return string wide
---@return string small
local function pictures(store, shot)
  local failure = store:get(products.record(shot, nil, "error"))
  if failure then return html('<span class="failed">%s</span>', failure.error), "" end
  local sheet, wide, small = store:get(products.record(shot, nil, "sheet")), "", {}
  for _, file in ipairs(util.sorted_keys(sheet and sheet.files or {})) do
    local frame = file:match("/flagged/(%-?%d+)%.png$")
    local picture = html(PICTURE, file, file, frame and "frame " .. frame or "contact sheet")
    if frame then small[#small + 1] = picture end
    wide = frame and wide or picture
  end
  local playblast = store:get(products.record(shot, nil, "playblast"))
  if playblast and sheet and (playblast.look or playblast.key) == sheet.look then
    small[#small + 1] = film(playblast, 0)
  end
  return wide, table.concat(small)
end

---@param store tousle.Store
---@param verdict tousle.Verdict
---@param cells table[]
---@param number? integer of a take in a wedge
---@return string
local function section(store, verdict, cells, number)
  local shot, state, wide, small = verdict.shot, verdict.state, "", ""
  local facts = ("frames %d to %d"):format(shot.frames[1], shot.frames[2])
  if shot.continues then facts = facts .. ", continues from " .. shot.continues.name end
  if not number and state ~= "failed" then
    wide, small = pictures(store, shot)
  end
  local title = number and ("%d: %s"):format(number, shot.setting) or shot.name
  local heading = '<section id="s%s"><h2><b class="%s">%s</b>%s<small>%s</small></h2>'
  local parts =
    { html(heading, verdict.order, state, WORDS[state], title, facts), findings(shot, cells), wide }
  for _, row in ipairs { plots(shot, cells), small } do
    if row ~= "" then parts[#parts + 1] = '<div class="row">' .. row .. "</div>" end
  end
  return table.concat(parts) .. "</section>\n"
end

---@param verdict tousle.Verdict
---@param cells table[]
---@param rigs tousle.Rig[]
---@return string
local function table_row(verdict, cells, rigs)
  local states, shot = {}, verdict.shot
  for _, one in ipairs(cells) do
    states[one.rig] = one.state
  end
  local row = '<tr><td><b class="%s">%s</b></td><td><a href="#s%s">%s</a></td>'
  return html(row, verdict.state, WORDS[verdict.state], verdict.order, shot.name)
    .. table.concat(util.map(rigs, function(rig)
      return html(
        '<td><span class="%s">%s</span></td>',
        states[rig] or "waiting",
        grid.label(rig, shot) or "off"
      )
    end))
    .. "</tr>\n"
end

---Writes review.html, and returns its path.
---@param sequence tousle.Sequence
---@param store tousle.Store
---@param title string
---@return string
function review.write(sequence, store, title)
  local verdicts, counts = {}, {}
  for order, shot in ipairs(sequence.shots) do
    local cells = cells_of(sequence, store, shot)
    local verdict = util.merge(judge(shot, cells), { order = order })
    verdict.row = table_row(verdict, cells, sequence.rigs)
    verdicts[order], counts[verdict.state] = verdict, (counts[verdict.state] or 0) + 1
  end
  table.sort(verdicts, function(a, b)
    if a.state ~= b.state then return RANKS[a.state] > RANKS[b.state] end
    return a.score > b.score or (a.score == b.score and a.order < b.order)
  end)
  local totals = {}
  for _, state in ipairs { "failed", "look", "waiting", "fine" } do
    local word = state == "look" and "to look at" or WORDS[state]
    totals[#totals + 1] = counts[state] and ("%d %s"):format(counts[state], word)
  end
  local headings = util.map(sequence.rigs, function(rig)
    return html("<th>%s</th>", rig.name)
  end)
  store:stream("review.html", function(add)
    add(HEAD .. html("<title>%s</title><h1>%s</h1>", title, title))
    add(
      html(
        '<p class="note">Shots as last baked, worst first: %s.</p>\n',
        table.concat(totals, ", ")
      )
    )
    add("<section><table><tr><th></th><th>Shot</th>" .. table.concat(headings) .. "</tr>\n")
    for _, verdict in ipairs(verdicts) do
      add(verdict.row)
    end
    add("</table></section>\n")
    for _, verdict in ipairs(verdicts) do
      add(section(store, verdict, cells_of(sequence, store, verdict.shot)))
    end
    add("</html>\n")
  end)
  return store:path("review.html")
end

---Writes the page of a wedge, whose takes stay in order, and returns its path.
---@param sequence tousle.Sequence
---@param store tousle.Store
---@param shot tousle.Shot
---@param takes tousle.Shot[]
---@return string
function review.write_wedge(sequence, store, shot, takes)
  local folder = "wedges/" .. shot.stem
  local record, failed = store:get(("records/%s/wedge"):format(folder)), false
  local sections = util.map(takes, function(take, order)
    local cells = cells_of(sequence, store, take)
    local verdict = util.merge(judge(take, cells), { order = order })
    failed = failed or verdict.state == "failed"
    return section(store, verdict, cells, order)
  end)
  store:write(
    folder .. "/review.html",
    table.concat {
      HEAD,
      html("<title>%s</title><h1>%s</h1>", shot.name, shot.name),
      record and not failed and "<section>" .. film(record, #folder + 1) .. "</section>\n" or "",
      table.concat(sections) .. "</html>\n",
    }
  )
  return store:path(folder .. "/review.html")
end

return review
