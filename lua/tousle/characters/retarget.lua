-- Playing the clips of one file on the skeleton of another. This pairs the joints and chooses the
-- size and place of the motion; core/geometry/rig/retarget.h poses them. "Ours" is the character's
-- skeleton, and "theirs" is the clip's.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local humanoid = require "tousle.characters.humanoid"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local retarget = {}

---@class tousle.Figure
---@field motion tousle.Motion
---@field space number[] into metres, with Y up
---@field joints tousle.RigJoint[] in the bind pose
---@field roles tousle.Roles

-- A body needs these on both sides, and a head.
local LEG = { "UpperLeg", "LowerLeg", "Foot" }
local LIMBS = {
  { "Shoulder", "UpperArm", "LowerArm", "Hand" },
  { "UpperLeg", "LowerLeg", "Foot", "Toes" },
}
-- These point at the next joint just as the clip's do, whether the character rests in a T or an A.
-- Where the others point depends more on who placed the joints than on the pose.
local AIMED = { UpperArm = true, LowerArm = true, UpperLeg = true, LowerLeg = true }
local UP_AXES = { [1] = "x", [3] = "z", [-1] = "-x", [-3] = "-z" }

local function between(from, to)
  return { to[1] - from[1], to[2] - from[2], to[3] - from[3] }
end

local function dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

local function length(vector)
  return math.sqrt(dot(vector, vector))
end

local function scaled(numbers, factor)
  return util.map(numbers, function(number)
    return number * factor
  end)
end

local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---A vector as it is seen from a frame that a quaternion has turned.
local function unturn(rotation, vector)
  local twice = scaled(cross(vector, rotation), 2)
  local last = cross(twice, rotation)
  return util.map(vector, function(part, axis)
    return part + rotation[4] * twice[axis] + last[axis]
  end)
end

---@param numbers number[]
---@param share number 0.5 for the median
---@return number?
local function quantile(numbers, share)
  table.sort(numbers)
  return numbers[math.max(1, math.ceil(#numbers * share))]
end

---@param motion tousle.Motion
---@param space number[]
---@return tousle.Figure
local function skeleton(motion, space)
  local joints = core.rig_skeleton(task.now(core.rig_bind_pose(motion.rig, {}), {}), space)
  return { motion = motion, space = space, joints = joints, roles = humanoid.roles(motion) }
end

---The nearest ancestor of a joint that is a key of `among`.
---@param joints tousle.RigJoint[]
---@param index integer
---@param among table<integer, any>
---@return integer?
local function ancestor(joints, index, among)
  local parent = joints[index].parent
  while parent and not among[parent] do
    parent = joints[parent].parent
  end
  return parent
end

---A joint and its ancestors, as a set.
---@param joints tousle.RigJoint[]
---@param index? integer
---@return table<integer, boolean>
local function line_of(joints, index)
  local line = {}
  while index do
    line[index], index = true, joints[index].parent
  end
  return line
end

-- Pairing by name

---@param ours tousle.Figure
---@param theirs tousle.Figure
---@return table<integer, integer> sources for each of our joints that has a namesake
local function namesakes(ours, theirs)
  local function key(name)
    return (name:lower():gsub("[%s%p]", ""))
  end
  local best, most = {}, 0
  -- A prefix that most joints share in one file may be rarer in the other, so try it both ways.
  for _, names_of in ipairs {
    function(it)
      return it.motion.joints
    end,
    function(it)
      return humanoid.bare_names(it.joints)
    end,
  } do
    local waiting, sources, count = {}, {}, 0
    for index, name in ipairs(names_of(theirs)) do
      waiting[key(name)] = waiting[key(name)] or {}
      table.insert(waiting[key(name)], index)
    end
    for index, name in ipairs(names_of(ours)) do
      sources[index] = name ~= "" and table.remove(waiting[key(name)] or {}, 1) or nil
      count = count + (sources[index] and 1 or 0)
    end
    if count > most then
      best, most = sources, count
    end
  end
  return best
end

---How the bones between paired joints compare.
---@param ours tousle.Figure
---@param theirs tousle.Figure
---@param sources table<integer, integer>
---@return number? size ours over theirs
---@return boolean same whether they are otherwise equal, as seen from their parents' frames: most
---of them, since a file may be saved in a pose that slides some, and all those of a body's limbs
local function compare_bones(ours, theirs, sources)
  local bones, ratios, in_limb = {}, {}, {}
  for role, index in pairs(ours.roles) do
    in_limb[index] = role:find("Arm$")
      or role:find("Leg$")
      or role:find("Hand$")
      or role:find("Foot$")
  end
  local function offset(joints, parent, index)
    local bone = between(joints[parent].position, joints[index].position)
    return unturn(joints[parent].rotation, bone)
  end
  for index, source in pairs(sources) do
    local parent = ancestor(ours.joints, index, sources)
    local own = parent and offset(ours.joints, parent, index)
    local other = parent and offset(theirs.joints, sources[parent], source)
    if own and length(own) > 0 and length(other) > 0 then
      bones[#bones + 1], ratios[#ratios + 1] = { own, other }, length(own) / length(other)
      bones[#bones].in_limb = in_limb[index] and in_limb[parent]
    end
  end
  local size, equal = quantile(ratios, 0.5), 0
  if not size then return nil, true end
  if math.abs(size - 1) < 1e-5 then size = 1 end
  for _, bone in ipairs(bones) do
    local miss = length(between(bone[1], scaled(bone[2], size)))
    if bone.in_limb and miss > 0.05 * length(bone[1]) then return size, false end
    equal = equal + (miss <= 0.01 * length(bone[1]) and 1 or 0)
  end
  return size, equal >= 0.75 * #bones
end

---Whether the pairs cover most of the smaller skeleton.
---@param ours tousle.Figure
---@param theirs tousle.Figure
---@param sources table<integer, integer>
---@return boolean
local function covers(ours, theirs, sources)
  local paired = #util.sorted_keys(sources)
  local function named(it)
    return #characters.describe(it.motion).joints
  end
  return paired >= 2 and paired >= 0.6 * math.min(named(ours), named(theirs))
end

-- Links, as the core takes them

---@class tousle.Links
---@field [integer] { joint: integer, source: integer, parent: integer, ends: integer, anchor: integer }
---@field of table<integer, integer> the link of each of our joints

---Returns the joint's link; or the parent, if the joint or its source is missing.
---@param links tousle.Links
---@param joint? integer
---@param source? integer
---@param parent integer
---@return integer
local function link(links, joint, source, parent)
  if joint and source and not links.of[joint] then
    links[#links + 1] = { joint = joint, source = source, parent = parent, ends = 0, anchor = 0 }
    links.of[joint] = #links
  end
  return joint and links.of[joint] or parent
end

---Links paired joints, each carried by its nearest linked ancestor.
---@param links tousle.Links
---@param ours tousle.Figure
---@param sources table<integer, integer>
---@param wanted? fun(index: integer, parent?: table): boolean
local function link_pairs(links, ours, sources, wanted)
  for index in ipairs(ours.joints) do
    local parent = sources[index] and links.of[ancestor(ours.joints, index, links.of)] or 0
    if sources[index] and (not wanted or wanted(index, links[parent])) then
      link(links, index, sources[index], parent)
    end
  end
end

-- Human bodies

---@param it tousle.Figure
---@return string[] roles that a body needs and this lacks
local function lacking(it)
  local missing = { not it.roles.head and "head" or nil }
  for _, side in ipairs { "left", "right" } do
    for _, part in ipairs(LEG) do
      missing[#missing + 1] = not it.roles[side .. part] and side .. part or nil
    end
  end
  return missing
end

---The lowest joint above the head and both legs.
---@param it tousle.Figure
---@return integer?
local function trunk_root(it)
  local found = it.roles.head
  for _, role in ipairs { "leftUpperLeg", "rightUpperLeg" } do
    local line = line_of(it.joints, it.roles[role])
    found = found and (line[found] and found or ancestor(it.joints, found, line))
  end
  return found
end

---The joints between the hips and the head, upwards: those of the spine, and those of the neck.
---@param it tousle.Figure
---@return integer[][]
local function trunk(it)
  local below, in_neck = line_of(it.joints, it.roles.hips), {}
  local spine, neck, index = {}, {}, it.joints[it.roles.head].parent
  if it.roles.neck then in_neck = line_of(it.joints, it.roles.head) end
  local list = in_neck[it.roles.neck] and neck or spine
  while index and not below[index] do
    if it.joints[index].name ~= "" then table.insert(list, 1, index) end
    list, index = index == it.roles.neck and spine or list, it.joints[index].parent
  end
  return { spine, neck }
end

---@param ours tousle.Figure
---@param theirs tousle.Figure
---@return tousle.Links
local function link_body(ours, theirs)
  local links = { of = {} }
  local hips = link(links, ours.roles.hips, theirs.roles.hips, 0)
  link(links, trunk_root(ours), theirs.roles.hips, hips)
  local tops, top, other = {}, hips, trunk(theirs)
  for part, chain in ipairs(trunk(ours)) do
    for index, joint in ipairs(chain) do
      top = link(links, joint, other[part][math.ceil(index * #other[part] / #chain)], top)
    end
    tops[part] = top
  end
  link(links, ours.roles.head, theirs.roles.head, top)
  for _, side in ipairs { "left", "right" } do
    for limb, parts in ipairs(LIMBS) do
      local parent, aimed = limb == 1 and tops[1] or hips, false
      for _, part in ipairs(parts) do
        local own = link(links, ours.roles[side .. part], theirs.roles[side .. part], parent)
        if aimed and own ~= parent then links[parent].ends = own end
        if part == "UpperLeg" then links[own].anchor = 1 end
        parent, aimed = own, own ~= parent and AIMED[part]
      end
    end
  end
  return links
end

---What a pose says of a body as a whole.
---@param roles tousle.Roles
---@param joints tousle.RigJoint[]
---@return { middle: number[], ankle: number, leg: number, up: number[], axis?: integer, left: number[], straight: number }
local function stance(roles, joints)
  local function at(role)
    return joints[roles[role]].position
  end
  local function middle(part)
    return scaled(between(scaled(at("left" .. part), -1), at("right" .. part)), 0.5)
  end
  local body =
    { middle = middle("UpperLeg"), left = between(at("rightUpperLeg"), at("leftUpperLeg")) }
  body.ankle = math.min(at("leftFoot")[2], at("rightFoot")[2])
  body.leg = length(between(at("leftUpperLeg"), at("leftLowerLeg")))
    + length(between(at("leftLowerLeg"), at("leftFoot")))
  local legs, back = between(middle("Foot"), body.middle), between(body.middle, at("head"))
  body.straight = dot(legs, back) / math.max(length(legs) * length(back), 1e-30)
  body.up = between(middle("Foot"), at("head"))
  body.up = scaled(body.up, 1 / math.max(length(body.up), 1e-30))
  -- A small lean comes from where the joints were put, and is not to be taken out.
  for axis = 1, 3 do
    if math.abs(body.up[axis]) > 0.9 then
      local sign = body.up[axis] > 0 and 1 or -1
      body.axis, body.up = sign * axis, { 0, 0, 0 }
      body.up[axis] = sign
    end
  end
  return body
end

---@param theirs tousle.Figure
---@param take integer
---@param share number of the way through it
local function stance_at(theirs, take, share)
  local clip = theirs.motion.clips[take]
  local seconds = clip.start + share * clip.duration
  return stance(theirs.roles, core.rig_skeleton(theirs.motion.rig, theirs.space, take, seconds))
end

---Where a clip's body starts: its middle, as it would be if it stood straight on its floor. That is
---its rest pose if that stands on the ground, and is otherwise found from the motion.
---@return number[]
local function footing(theirs, take, rest)
  local floor, middle = rest.ankle, rest.middle
  if not (rest.axis == 2 and floor >= -0.01 * rest.leg and floor < 0.25 * rest.leg) then
    local ankles = {}
    for sample = 0, 60 do
      ankles[sample + 1] = stance_at(theirs, take, sample / 60).ankle
    end
    floor, middle = quantile(ankles, 0.1), stance_at(theirs, take, 0).middle
  end
  return { middle[1], floor, middle[3] }
end

---@param ours tousle.Figure
---@param theirs tousle.Figure
---@param take integer
---@return table? job
---@return string? why not
local function fit_body(ours, theirs, take)
  local missing, theirs_missing = lacking(ours), lacking(theirs)
  if #missing + #theirs_missing > 0 then
    return nil,
      ("their joints have other names, and %s has none known as %s"):format(
        #missing > 0 and "the mesh" or "the clip",
        table.concat(#missing > 0 and missing or theirs_missing, ", ")
      )
  end
  ours.roles.hips = ours.roles.hips or trunk_root(ours)
  theirs.roles.hips = theirs.roles.hips or trunk_root(theirs)
  local own, rest = stance(ours.roles, ours.joints), stance(theirs.roles, theirs.joints)
  local job, reference = { mode = "rotate" }, rest
  if rest.straight < 0.8 then -- some captures have a zero pose that is no pose at all
    reference = stance_at(theirs, take, 0)
    job.clip, job.seconds = take, theirs.motion.clips[take].start
  end
  if own.straight < 0.5 or not ours.roles.hips then
    return nil, "the mesh does not stand on two legs"
  elseif reference.straight < 0.5 or not theirs.roles.hips then
    return nil, "the clip's skeleton stands on two legs neither at rest nor in its first frame"
  end
  job.size = own.leg / math.max(reference.leg, 1e-30)
  job.stance = {}
  for _, vector in ipairs { own.up, own.left, reference.up, reference.left } do
    for axis = 1, 3 do
      table.insert(job.stance, vector[axis])
    end
  end
  -- The bind pose says how high an ankle is, and the mesh as it was read says where it stands.
  local stands = stance(ours.roles, core.rig_skeleton(ours.motion.rig, ours.space)).middle
  stands[2] = own.axis and dot(ours.joints[ours.roles.leftFoot].position, own.up) or 0.1 * own.leg
  job.shift = between(scaled(footing(theirs, take, rest), job.size), stands)
  job.links = link_body(ours, theirs)
  return job
end

-- Choosing among them

---Gives the pairs that a user named their roles, where either joint has one.
---@param ours tousle.Figure
---@param theirs tousle.Figure
---@param map table<string, string>
---@param place tousle.Place
---@return table<integer, integer> sources
local function apply_map(ours, theirs, map, place)
  local sources = {}
  local function role_of(it, index)
    for _, role in ipairs(util.sorted_keys(it.roles)) do
      if it.roles[role] == index then return role end
    end
  end
  for _, name in ipairs(util.sorted_keys(map)) do
    local joint = ours.roles[name]
      or characters.find(place, "joint of the mesh", name, ours.motion.joints)
    local source = theirs.roles[map[name]]
      or characters.find(place, "joint of the clip", map[name], theirs.motion.joints)
    local role = role_of(ours, joint) or role_of(theirs, source)
    if humanoid.ROLES[role] and (ours.roles[role] or joint) == joint then
      ours.roles[role], theirs.roles[role] = joint, source
    end
    sources[joint] = source
  end
  return sources
end

---@param ours tousle.Figure
---@param theirs tousle.Figure
---@param take integer
---@param mapped table<integer, integer> the user's pairs
---@return table? job
---@return string? why not
local function plan(ours, theirs, take, mapped)
  local sources = util.merge(namesakes(ours, theirs), mapped)
  local paired = next(mapped) ~= nil or covers(ours, theirs, sources)
  local size, same = compare_bones(ours, theirs, sources)
  local job, why
  if not (same and covers(ours, theirs, sources)) then
    job, why = fit_body(ours, theirs, take)
  end
  if job then
    for joint, source in pairs(mapped) do
      if job.links.of[joint] then job.links[job.links.of[joint]].source = source end
    end
    -- Fingers and the like go by their names, where they hang from the same part in both.
    link_pairs(job.links, ours, sources, function(index, parent)
      local above = parent and line_of(theirs.joints, sources[index])[parent.source]
      return parent ~= nil and (above or mapped[index] ~= nil)
    end)
    return job
  elseif not paired then
    return nil, why
  end
  job = { mode = same and not why and "copy" or "move", size = size or 1, links = { of = {} } }
  link_pairs(job.links, ours, sources)
  local scales = {}
  for joint, source in pairs(sources) do
    local scale = ours.joints[joint].scale / (theirs.joints[source].scale * job.size)
    if util.is_finite(scale) then table.insert(scales, scale) end
  end
  job.scale = quantile(scales, 0.5) or 1
  job.stance = { 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0 }
  return job
end

---A BVH file states no axes. Y is up, unless its skeleton stands nearer to another axis both at rest
---and in its first frame.
---@param source tousle.Motion
---@return tousle.Convention?
local function convention_of(source)
  if source.convention then return source.convention end
  local it = skeleton(source, characters.UNCHANGED)
  if #lacking(it) > 0 then return nil end
  local rest, first = stance(it.roles, it.joints).up, stance_at(it, 1, 0).up
  for _, axis in ipairs { 3, -3, 1, -1 } do
    local index, sign = math.abs(axis), axis > 0 and 1 or -1
    local along =
      math.min(sign * rest[index] - math.abs(rest[2]), sign * first[index] - math.abs(first[2]))
    if along > 0.1 then return { up = UP_AXES[axis] } end
  end
end

---A mesh's motion with the clips of another file in place of its own.
---@param own tousle.Motion
---@param space number[] of the mesh
---@param source tousle.Motion
---@param take integer the clip that is to be played
---@param options { map?: table<string, string> } with any axes of the file
---@param file tousle.File
---@return tousle.Motion?
---@return string? why it cannot be done
function retarget.motion(own, space, source, take, options, file)
  local stated = convention_of(source)
  local ours = skeleton(own, space)
  local theirs = skeleton(source, characters.space(file, stated, options))
  local job, why = plan(ours, theirs, take, apply_map(ours, theirs, options.map or {}, file))
  if not job then return nil, why end
  local numbers = {}
  for _, it in ipairs(job.links) do
    for _, number in ipairs { it.joint, it.source, it.parent, it.ends, it.anchor } do
      numbers[#numbers + 1] = number
    end
  end
  for _, role in ipairs(job.mode == "rotate" and { "leftUpperArm", "rightUpperArm" } or {}) do
    if not (ours.roles[role] and theirs.roles[role]) then
      local text = "%s has no joint known as %s, so that arm stays still; pair its joints in 'map'"
      errors.warn(file, text:format(ours.roles[role] and "the clip" or "the mesh", role))
    end
  end
  job.links, job.space, job.source_space = numbers, space, scaled(theirs.space, job.size)
  local rig = task.now(core.rig_retarget(own.rig, source.rig, job), file)
  return characters.of_rig(rig, own.convention)
end

return retarget
