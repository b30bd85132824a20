-- Lists side-file edits that no longer match the script, each with a way to attach it again. They are
-- kept until they are discarded.

local option_path = require "tousle.edits.option_path"
local replay = require "tousle.edits.replay"
local theme = require "viewer.theme"
local tuning = require "tousle.edits.apply"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

---@class viewer.Trouble edits of one node that are not applied, for one reason
---@field node string
---@field fault string
---@field edits tousle.Edit[]

---@param run tousle.Replay
---@return table<string, viewer.Trouble> by their line of text
local function troubles_of(run)
  local found, orphans = {}, {}
  for _, edit in ipairs(run.edits) do
    local fault = run.faults[edit]
    local gone = fault == replay.GONE
    -- What was added after a node that is gone comes back with that node.
    local node = gone and orphans[edit.node] or edit.add and not gone and edit.as or edit.node
    if gone and edit.add then orphans[edit.as] = node end
    if fault then
      local text = ("%s: %s"):format(node, fault)
      found[text] = found[text] or { node = node, fault = fault, edits = {} }
      table.insert(found[text].edits, edit)
    end
  end
  return found
end

---The addresses of the calls that could take the edits of a node that is gone, its like first.
---@param run tousle.Replay
---@param trouble viewer.Trouble
---@return string[]
local function takers(run, trouble)
  local found, alike, word = {}, 0, trouble.node:gsub(" %(gone%)", ""):match "([%a_]*)[#%d]*$"
  for _, list in ipairs { run.styles, run.calls } do
    for _, call in ipairs(list) do
      local fits = true
      for _, edit in ipairs(trouble.edits) do
        local path = edit.set or edit.scale or edit.shift or edit.append or edit.paint or edit.ball
        if edit.node == trouble.node then
          fits = fits
            and (not edit.add or replay.addable(edit.add, call.value._node.type) ~= nil)
            and (not path or option_path.declaration(call.operator.options, path) ~= nil)
        end
      end
      local is_alike = fits and (call.operator.name == word or call.step == word)
      alike = alike + (is_alike and 1 or 0)
      if fits then table.insert(found, is_alike and alike or #found + 1, call.address) end
    end
  end
  return found
end

---@param run tousle.Replay
---@param edits viewer.Edits
---@param trouble viewer.Trouble
local function draw_remedy(run, edits, trouble)
  local first = trouble.edits[1]
  local verb = first.set and "set" or first.scale and "scale" or first.shift and "shift"
  if trouble.fault == replay.GONE then
    ui.width(ui.room() - 76)
    local choices = takers(run, trouble)
    local chosen = widgets.menu("attach", choices[1] and "Attach to…" or "No node fits", choices)
    if chosen then edits:attach(trouble.node, run.by_address[chosen]) end
    ui.same_line()
  elseif run.lost[first] then
    if widgets.toggle("Use the nearest", false, "Give these edits to the nearest strands") then
      edits:replace(run.lost)
    end
  elseif verb and trouble.fault == tuning.OUTDATED:format(first[verb]) then
    if widgets.toggle("Use mine", false, "Tune it again, over the script's new value") then
      edits:tune(run.by_address[first.node], first[verb], verb, first.value)
    end
  end
end

---@type viewer.Panel
return {
  side = "right",
  order = 5,
  shown = function(app)
    return next(app.session.replay.faults)
  end,
  draw = function(app)
    local run, edits = app.session.replay, app.session.edits
    local troubles = troubles_of(run)
    widgets.heading("Edits not applied")
    for _, text in ipairs(util.sorted_keys(troubles)) do
      local own = troubles[text].edits
      ui.text(text .. (own[2] and (" (%d edits)"):format(#own) or ""), theme.warning, true)
      ui.push_id(text)
      if edits then draw_remedy(run, edits, troubles[text]) end
      if edits and ui.button("Discard") then
        local unwanted = {}
        for _, edit in ipairs(own) do
          unwanted[edit] = true
        end
        edits:discard(unwanted)
      end
      ui.pop_id()
    end
    local several = next(troubles, (next(troubles)))
    if edits and several and ui.button("Discard them all") then edits:discard(run.faults) end
  end,
}
