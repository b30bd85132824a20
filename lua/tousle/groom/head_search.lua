-- Weighs the evidence for where a head is and how it is turned. The core finds the figure's domes
-- and measures whichever it is given; which to believe is decided here.

local clues = require "tousle.groom.head_clues"
local core = require "tousle.native"
local math = require "tousle.math"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local search = {}

---The average head, in cranium radii from its centre. `face` is how far forward the bridge is, and
---`lean` the degrees by which a level face leans forward.
search.AVERAGE =
  { bridge = -0.14, nose = -0.56, mouth = -0.88, chin = -1.33, face = 0.98, lean = 2 }

---How far the eyebrows' inner ends are above the bridge.
search.BROW = 0.085

local AVERAGE = search.AVERAGE
local HEIGHTS = { "bridge", "nose", "mouth", "chin" }

-- Sums of squared differences from the average face: the most that a face may have and still be
-- searched for a pitch, and the most that a plainly human one has.
local STRANGEST, HUMAN = 0.15, 0.06

-- Degrees of pitch that need no strong evidence, and the most tilt at which domes are looked for.
local SLIGHT, STEEPEST = 6, 40

-- Evidence is counted in points. These settle a question, and are the least that is not a guess.
local PLAIN, ENOUGH = 1.5, 0.7

-- The most misfit of a dome that is round enough for a skull. A person's is 0.05, and a box's 0.11.
local ROUND = 0.14

-- The most misfit of a dome that may bear a much smaller one, as a head in a hat bears a bobble.
local LUMPY = 0.17

-- A head with no features is doubted if it is turned by more degrees than this, or if the figure
-- is more of its radii high. A person is 16 to 20.
local MOST_YAW, TALLEST = 25, 28

-- The asymmetry, in radii, past which a head may have been measured across its face.
local LOPSIDED = 0.012

-- The ways a head may face, as degrees about Y, and as X and Z.
local WAYS = { { 0, 0, 1 }, { 180, 0, -1 }, { 90, 1, 0 }, { -90, -1, 0 } }

local DOME = { "x", "y", "z", "radius", "misfit", "chosen", "named", "cover", "held" }

---@class tousle.Dome
---@field centre number[]
---@field radius number
---@field cost number lower is more like a head
---@field [string] any the rest of a tsl_dome

---@type fun(value: number, low: number, high: number): number
local function clamp(value, low, high)
  return math.max(low, math.min(value, high))
end

---@type fun(a: number[], b: number[]): number
local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

---The domes that pass a test, or all of them if none does.
---@param domes tousle.Dome[]
---@param test fun(dome: tousle.Dome): boolean
---@return tousle.Dome[]
---@return boolean any
local function narrow(domes, test)
  local passed = {}
  for _, dome in ipairs(domes) do
    if test(dome) then passed[#passed + 1] = dome end
  end
  return #passed > 0 and passed or domes, #passed > 0
end

---Whether one dome is a bun, horn or eye of a larger one.
---@param dome tousle.Dome
---@param other tousle.Dome
---@param gap number between their centres
---@return boolean
local function sits_on(dome, other, gap)
  return other.radius > 1.35 * dome.radius and gap < other.radius + 1.3 * dome.radius
    or other.radius > 3 * dome.radius and gap < 1.7 * other.radius
end

---Whether one dome is the hat or hair of another: by its name, or by standing on it with no neck
---between them, high on the figure.
---@param dome tousle.Dome
---@param other tousle.Dome
---@param gap number between their centres
---@param figure table
---@return boolean
local function covers(dome, other, gap, figure)
  if gap > 1.25 * (other.radius + dome.radius) then return false end
  if dome.cover > other.cover + 0.5 then return other.radius > 0.5 * dome.radius end
  return dome.y - other.y > 0.8 * other.radius
    and other.radius > 0.85 * dome.radius
    and other.misfit < 0.09
    and figure.max[2] - other.y < 0.47 * (figure.max[2] - figure.min[2])
end

---A head is round, high up, over the body and not tiny. It is no hat, bun or chest.
---@param dome tousle.Dome
---@param domes tousle.Dome[]
---@param figure table
---@return number
local function cost_of(dome, domes, figure)
  local height = figure.max[2] - figure.min[2]
  local cost = (dome.misfit / 0.1) ^ 2
    + 6 * (figure.max[2] - dome.y) / height
    + 4 * math.max(0, math.log(0.04 * height / dome.radius))
  local aside = math.sqrt((dome.x - figure.middle[1]) ^ 2 + (dome.z - figure.middle[3]) ^ 2)
  cost = cost + clamp(aside / dome.radius - 2, 0, 4)
  local beneath = 0
  for _, other in ipairs(domes) do
    local gap = distance(dome.centre, other.centre)
    local round = other.misfit < (other.radius > 1.7 * dome.radius and LUMPY or 0.11)
    if round and (sits_on(dome, other, gap) or covers(dome, other, gap, figure)) then
      beneath = 3
    elseif round and other.y - dome.y > math.max(0.8 * gap, dome.radius) then
      -- A chest has a round thing of some size over it, at the length of a neck.
      local is_head = other.radius > 0.4 * dome.radius and gap < 2 * (dome.radius + other.radius)
      if is_head and not sits_on(other, dome, gap) and not covers(other, dome, gap, figure) then
        beneath = math.max(beneath, 1.5)
      end
    end
  end
  return cost + beneath
end

---The domes that could be the head, best first.
---@param figure table
---@param centre? number[] the user's
---@return tousle.Dome[]
---@return boolean told whether anything but their shape chose them
local function candidates(figure, centre)
  local domes, told = {}, false
  for index = 1, figure.count do
    local dome = {}
    for at, name in ipairs(DOME) do
      dome[name] = figure.domes[(index - 1) * #DOME + at]
    end
    dome.centre, dome.order = { dome.x, dome.y, dome.z }, index
    domes[index] = dome
  end
  if centre then
    domes, told = narrow(domes, function(dome)
      return distance(dome.centre, centre) < dome.radius
    end)
    if not told then return {}, true end
  end
  for _, share in ipairs { "chosen", "held", "named" } do
    local any
    domes, any = narrow(domes, function(dome)
      -- A head may be only partly named so, while a small thing that is wholly so may be its eye.
      return dome[share] > 0.5 and (share ~= "named" or dome.misfit < 0.12)
    end)
    told = told or any
  end
  for _, dome in ipairs(domes) do
    dome.cost = cost_of(dome, domes, figure)
  end
  table.sort(domes, function(a, b)
    return a.cost < b.cost or a.cost == b.cost and a.order < b.order
  end)
  return domes, told
end

---As strangeness, but against an average face that is stretched to this one's length.
---@param found table
---@return number
local function oddness(found)
  if not found.has_face then return 100 end
  local along, size = 0, 0
  for _, name in ipairs(HEIGHTS) do
    along, size = along + (1 - found[name]) * (1 - AVERAGE[name]), size + (1 - AVERAGE[name]) ^ 2
  end
  local stretch = clamp(along / size, 0.8, 1.35)
  local sum = (found.face - AVERAGE.face) ^ 2 + math.rad(found.lean - AVERAGE.lean) ^ 2
  for _, name in ipairs(HEIGHTS) do
    sum = sum + (1 - found[name] - stretch * (1 - AVERAGE[name])) ^ 2
  end
  return sum
end

---Whether the profile's nose is narrow, and over a chin. A blank's tilted chin passes for a nose too.
---@param found table
---@return boolean
local function has_nose(found)
  return found.has_face
    and found.relief > 0.11
    and found.nose - found.underside > 0.4
    and oddness(found) < 0.6
end

---Whether it is so like a person's face that nothing else need be asked.
---@param found table
---@return boolean
local function is_human(found)
  return has_nose(found) and oddness(found) < HUMAN and found.asymmetry < 0.06
end

---Points for what only a face has: a narrow nose, and a pair of eyes.
---@param found table
---@return number
local function feature_points(found)
  return (has_nose(found) and clamp((found.relief - 0.08) / 0.08, 0, 1.5) or 0)
    + (found.eye[1] > 0 and 1 or 0)
end

---Points for a face on this side of a skull: its features, a jaw, and symmetry.
---@param found table
---@return number
local function face_points(found)
  if found.face < 0.55 or found.face > 1.35 then return -1 end
  return feature_points(found)
    + clamp(found.jaw / 0.2, -1, 1)
    - clamp((found.asymmetry - 0.03) / 0.03, 0, 1)
end

---Points for the figure's facing a way: its left joints are on its left, and its feet point forward.
---@param figure table
---@param way number[]
---@param radius number
---@return number
local function body_points(figure, way, radius)
  local left, toes = figure.left, figure.toes
  local across = (left[1] * way[3] - left[3] * way[2])
    / math.max(distance(left, { 0, 0, 0 }), radius)
  local height = figure.max[2] - figure.min[2]
  local forward = toes[1] * way[2] + toes[3] * way[3]
  -- Feet in a stride point nowhere.
  local astray = math.abs(toes[1] * way[3] - toes[3] * way[2]) / math.max(math.abs(forward), 1e-30)
  local trust = height > 4.5 * radius and clamp((0.5 - astray) / 0.4, 0, 1) or 0
  return 1.5 * across + trust * clamp(forward / (0.02 * height), -1, 1)
end

---Whether a head is where a standing or sitting figure has one: near the top, and over the rest.
---@param figure table
---@param found table
---@return boolean
local function is_on_top(figure, found)
  local offset = {}
  for axis = 1, 3 do
    offset[axis] = (found.centre[axis] - figure.middle[axis]) / found.radius
  end
  return offset[2] > -0.7 and math.sqrt(offset[1] ^ 2 + offset[3] ^ 2) < offset[2] + 1.2
end

---@class tousle.HeadSearch
---@field place tousle.Place
---@field figure table the results of tsl_figure_new
---@field marked any the tsl_figure itself
---@field given { tilt?: number[], center?: number[], radius?: number }

---@param job tousle.HeadSearch
---@param skull any
---@param options table for tsl_head_measure
---@return table
local function measure(job, skull, options)
  local a = AVERAGE
  local skin, found = task.await(
    core.head_measure(
      skull,
      util.merge({
        average = { a.bridge, a.nose, a.mouth, a.chin, a.face, a.lean },
        strangest = STRANGEST,
        stretch = 1,
        has_centre = job.given.center ~= nil,
        centre = job.given.center,
        radius = job.given.radius,
      }, options)
    ),
    job.place
  )
  found.skin = skin
  return found
end

---A head is level unless its profile is much more like a face's at some pitch.
---@param job tousle.HeadSearch
---@param skull any
---@param found table as measured at the pitch that suits an average face
---@param turn number
---@return table
local function settle_pitch(job, skull, found, turn)
  local pitch, settled = found.tilt[1], math.abs(found.lean - AVERAGE.lean) < SLIGHT
  if not found.has_face and pitch == 0 then return found end
  local human = has_nose(found) and found.strangeness < HUMAN
  if settled and (math.abs(pitch) < SLIGHT or human) then return found end
  local tilt = { 0, found.tilt[2], found.tilt[3] }
  local best, least =
    tilt, 0.4 * oddness(measure(job, skull, { turn = turn, tilt = tilt, glance = true }))
  for _, stretch in ipairs { 1, 1.2, 0.85 } do
    local other = measure(
      job,
      skull,
      { turn = turn, tilt = tilt, finds_pitch = true, stretch = stretch, glance = true }
    )
    local own = oddness(other)
    if
      own < math.min(least, STRANGEST)
      and has_nose(other)
      and math.abs(other.lean - AVERAGE.lean) < SLIGHT
    then
      best, least = other.tilt, own
    end
  end
  if best[1] == pitch then return found end
  return measure(job, skull, { turn = turn, tilt = best, glance = found.glance })
end

---Looks all round a lopsided head for a person's face, as on one that looks over its shoulder.
---@param job tousle.HeadSearch
---@param skull any
---@param straight table as measured towards an axis
---@return table? found
---@return number[]? way the axis that the figure faces along
local function look_round(job, skull, straight)
  local best, turn
  for degrees = -135, 180, 45 do
    local own = measure(
      job,
      skull,
      { turn = degrees, finds_symmetry = true, finds_pitch = true, glance = true }
    )
    local is_plain = is_human(own) and own.asymmetry < 0.7 * straight.asymmetry
    if is_plain and (not best or oddness(own) < oddness(best)) then
      best, turn = own, degrees
    end
  end
  if not best then return nil end
  local way, most = nil, -math.huge
  for _, other in ipairs(WAYS) do
    local along = math.cos(math.rad(turn + best.tilt[2] - other[1]))
    local own = along
      + body_points(job.figure, other, best.radius)
      + (other == WAYS[1] and 0.5 or 0)
    if along > 0 and own > most then
      way, most = other, own
    end
  end
  return measure(job, skull, { turn = turn, tilt = best.tilt }), way
end

---Measures a dome as a head, facing the way that the evidence favours.
---@param job tousle.HeadSearch
---@param dome? { centre: number[], radius: number }
---@return table
local function examine(job, dome)
  local skull = task.await(core.head_skull(job.marked, dome or {}), job.place)
  local function points(found, way)
    return face_points(found) + body_points(job.figure, way, found.radius)
  end
  local free = not job.given.tilt
  local first = { tilt = job.given.tilt, finds_symmetry = free, finds_pitch = free }
  local found, way = measure(job, skull, first), WAYS[1]
  if free then found = settle_pitch(job, skull, found, 0) end
  local most = points(found, way)
  if free and most < PLAIN then
    most = math.max(most, points(measure(job, skull, { glance = true }), way))
    local scores, best = { most }, 1
    for index = 2, #WAYS do
      local turned = measure(job, skull, { turn = WAYS[index][1], glance = true })
      scores[index] = points(turned, WAYS[index])
      -- A jaw alone does not turn a figure right round: a round skull overhangs a nape as much.
      local least = index == 2 and feature_points(turned) == 0 and 1.1 or ENOUGH
      if scores[index] > math.max(scores[best], scores[1] + ENOUGH, least) then best = index end
    end
    -- What speaks as well for the opposite way is no evidence.
    way, most = WAYS[best], scores[best] - math.max(scores[best + (best % 2 == 1 and 1 or -1)], 0)
  end
  if way ~= WAYS[1] then
    found = measure(job, skull, util.merge(first, { turn = way[1], glance = true }))
    found.glance = true
    found =
      measure(job, skull, { turn = way[1], tilt = settle_pitch(job, skull, found, way[1]).tilt })
  end
  if free and not is_human(found) and found.asymmetry > LOPSIDED then
    local turned, its_way = look_round(job, skull, found)
    if turned and its_way then
      found, way, most = turned, its_way, face_points(turned)
    end
  end
  found.way, found.points, found.bare = { way[2], 0, way[3] }, most, core.skull_bare(skull)
  return found
end

---Places the eyebrows, and spreads a face that has no profile between them and the chin.
---@param found table
local function finish_face(found)
  -- A straight nose has no bridge, and what is found for one lies at an end of the search.
  local bridge = math.min(found.bridge, found.nose + 0.5)
  if bridge - found.nose < 0.3 and bridge < -0.25 then bridge = found.nose + 0.44 end
  found.brow = bridge + search.BROW
  local brow, nosed = found.brow, has_nose(found)
  if found.eye[1] > 0 then
    local height, size = found.eye[2], found.eye_size
    local is_brow = size[1] > 1.6 * size[2] and size[1] > 0.45
    brow = is_brow and height - 0.06 or height + size[2] / 2 + 0.02
  elseif not nosed then
    brow = 1 - (1 - AVERAGE.bridge - search.BROW) * (1 - found.underside) / (1 - AVERAGE.chin)
  end
  local human = nosed and found.strangeness < 2 * HUMAN
  local is_ridge = found.has_face and not nosed
  if is_ridge or not human and math.abs(brow - found.brow) > 0.12 then found.brow = brow end
  if not found.has_face and math.abs(found.underside - found.chin) > 0.2 then
    local length = found.brow - found.underside
    found.nose, found.mouth, found.chin =
      found.brow - 0.5 * length, found.brow - 0.7 * length, found.underside
  end
end

---Whether a second person stands beside the one whose head this is.
---@param job tousle.HeadSearch
---@param dome tousle.Dome
---@param domes tousle.Dome[]
---@return boolean
local function has_twin(job, dome, domes)
  for _, other in ipairs(domes) do
    if
      distance(other.centre, dome.centre) > 3 * dome.radius
      and math.abs(other.y - dome.y) < 1.8 * dome.radius
      and math.abs(math.log(other.radius / dome.radius)) < 0.25
      and other.misfit < dome.misfit + 0.03
    then
      return is_human(examine(job, other))
    end
  end
  return false
end

---Whether a head with no person's face is too small or too far turned to be believed.
---@param figure table
---@param found table
---@return boolean
local function is_unlikely(figure, found)
  local yaw = found.way[3] == 1 and math.abs(found.tilt[2]) or 0
  local is_tiny = figure.max[2] - figure.min[2] > TALLEST * found.radius
  return yaw > 2 * MOST_YAW or feature_points(found) == 0 and (is_tiny or yaw > MOST_YAW)
end

---Finds the head of a still mesh. Beside its landmarks and outer triangles, the result has `way`,
---the axis that it faces along; `points`, the evidence for that; `bare`, the faces that do not cover
---it; `height` and `depth`, the figure's; `headroom`, the radii from its centre to the figure's top; and
---`doubt`, if there is one: "shape", "place", "rival", "joint" or "face".
---@param mesh any
---@param motion? tousle.Motion the one that came with the mesh
---@param given { faces?: string[], tilt?: number[], center?: number[], radius?: number }
---@param place tousle.Place
---@return table
function search.find(mesh, motion, given, place)
  local rig, joints, has_joint = motion and motion.rig, nil, false
  if motion and rig then
    joints, has_joint = clues.of_joints(motion)
  end
  local marked, figure = task.await(
    core.head_figure(mesh, {
      faces = given.faces,
      labels = clues.of_parts(core.mesh_info(mesh)),
      rig = rig,
      joints = joints,
      has_seed = given.center ~= nil,
      seed = given.center,
    }),
    place
  )
  local job = { place = place, marked = marked, figure = figure, given = given }
  local domes, told = candidates(figure, given.center)
  local tilt = given.tilt or { 0, 0, 0 }
  if math.max(math.abs(tilt[1]), math.abs(tilt[3])) > STEEPEST then domes = {} end
  local pointed = given.center and given.radius and { centre = given.center, radius = given.radius }
  local dome = domes[1]
  local found, rivalled = examine(job, dome or pointed or nil), false
  -- Where shape alone chose it and it has no plain face, a rival may have one.
  local tried = { dome }
  for _, other in ipairs(not told and face_points(found) < PLAIN and domes or {}) do
    local apart = other.misfit < ROUND and #tried < 5 and not is_human(found)
    for _, known in ipairs(tried) do
      local gap = distance(other.centre, known.centre)
      -- A head on a broad chest sits as a bun does, so only its face can tell.
      local is_small = other.radius < 0.4 * known.radius or other.y < known.y
      apart = apart and gap > 0.8 * known.radius and not (is_small and sits_on(other, known, gap))
    end
    if apart then
      tried[#tried + 1] = other
      local rival = examine(job, other)
      local lead = feature_points(rival)
        - feature_points(found)
        + 0.3 * (rival.points - found.points)
        + (is_unlikely(figure, found) and 1 or 0)
        - (is_unlikely(figure, rival) and 1 or 0)
      lead = is_human(rival) and math.huge or 1.5 * lead - (other.cost - dome.cost)
      rivalled = math.abs(lead) < 0.5 or rivalled and lead < 0
      if lead > 0 then
        found, dome = rival, other
      end
    end
  end
  finish_face(found)
  found.height = figure.max[2] - figure.min[2]
  found.is_human = is_human(found)
  found.headroom = (figure.max[2] - found.centre[2]) / found.radius
  local ahead = found.way[1] ~= 0 and 1 or 3
  found.depth = figure.max[ahead] - figure.min[ahead]
  local meant = given.center or given.faces
  if found.is_human then
    -- Some small lump on a body may pass for a face.
    local is_buried = found.height > TALLEST * found.radius and found.headroom > 6
    found.doubt = not meant
        and (is_buried and "place" or dome and has_twin(job, dome, domes) and "rival")
      or nil
    return found
  end
  -- Limbs show that the skin was read.
  local skinned = has_joint and distance(figure.left, { 0, 0, 0 }) > 0
  local round = dome and dome.misfit < ROUND
  found.doubt = not round and not pointed and "shape"
    or not (given.center or given.tilt or is_on_top(figure, found)) and "place"
    or rivalled and face_points(found) < PLAIN and "rival"
    or skinned and dome and dome.held < 0.05 and not meant and "joint"
    or (found.points < ENOUGH or not told and is_unlikely(figure, found)) and not given.tilt and "face"
    or nil
  return found
end

return search
