# Drives the hair's sway. Each frame: sway.step(delta, { "linear_speed": 4.0 }); sway.apply(material)
# State that is left out is 0. Speeds are in the character's own space, and turn_speed in degrees.

const STRENGTH = {{strength}}
const DAMPING = {{damping}}

var value = [0.0, 0.0, 0.0, 0.0, 0.0] # speed, forward, side, rise, turn
var rate = [0.0, 0.0, 0.0, 0.0, 0.0]
var cycles = 0.0
var push = Vector3()
var turn = 0.0
var wave = Vector3()
var noise = 0.0


func targets(state):
	return [
		{{channel speed}},
		{{channel forward}},
		{{channel side}},
		{{channel rise}},
		{{channel turn}},
	]


# The spring is solved exactly, so the frame rate does not change it.
func step(delta, state):
	var half = DAMPING / 2.0
	var squared = STRENGTH - half * half
	var w = max(sqrt(abs(squared)), 0.00001)
	var even = exp(-half * delta) * (cos(w * delta) if squared > 0.0 else cosh(w * delta))
	var odd = exp(-half * delta) * (sin(w * delta) if squared > 0.0 else sinh(w * delta)) / w
	var target = targets(state)
	for i in range(5):
		var x = value[i] - target[i]
		value[i] = target[i] + x * even + (rate[i] + half * x) * odd
		rate[i] = rate[i] * even - (STRENGTH * x + half * rate[i]) * odd
	push = Vector3({{trail}} * value[2], {{lift}} * value[3], {{trail}} * value[1])
	push += {{swing}} * Vector3(rate[2], rate[3], rate[1])
	turn = {{trail}} * value[4] + {{whirl}} * rate[4]
	var held = -1.0 / sqrt(1.0 + (push.length_squared() + 0.01 * turn * turn) / pow({{limit}}, 2.0))
	push *= held
	turn *= held
	cycles = fmod(cycles + {{frequency}} * delta, 10.0)
	wave = Vector3({{wave}} * abs(value[0]), cycles, {{bend}})
	noise = {{noise}} * (abs(value[0]) + {{idle}})


func apply(material):
	for uniform in ["push", "turn", "wave", "noise"]:
		material.set_shader_parameter(uniform, get(uniform))
