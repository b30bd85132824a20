# Carries the hair on a character. It is the script of the hair's scene, which goes anywhere below
# the character. The hair has its own copy of the skeleton, which takes the character's final pose,
# after any look-at, IK or ragdoll; so nothing of the character is changed.
extends Node3D

enum Motion { SPRINGS, SWAY, NONE }

const ABOUT = {{description}}
const JOINT = {{joint}}

## The character's skeleton. If it is empty, the nearest one that has the joint is used.
@export var skeleton: Skeleton3D
## Hair that has no spring bones sways. Choose None to play a baked clip.
@export var motion := Motion.SPRINGS
## Game state for the sway, such as { "airborne": 1.0 }. Speeds that it leaves out are measured.
@export var state := {}

var _own: Skeleton3D
var _springs: SpringBoneSimulator3D
var _links := [] # each has the character's bone, ours, the offset between them, and the last pose
var _head := {}
var _center := {}
var _colliders := []
var _morphs := []
var _materials := []
var _sway: RefCounted
var _was: Transform3D
var _settled := false


class Follower:
	extends SkeletonModifier3D
	var follow: Callable

	func _process_modification_with_delta(_delta: float) -> void:
		follow.call()


func _ready() -> void:
	process_priority = 100 # so that the character's skeleton is updated before ours
	var meshes := find_children("*", "MeshInstance3D", true, false)
	for mesh in meshes:
		if mesh.material_override is ShaderMaterial and mesh.material_override not in _materials:
			_materials.append(mesh.material_override)
		if not _own and mesh.skin:
			_own = mesh.get_node(mesh.skeleton)
	var driver: String = get_script().resource_path.get_base_dir().path_join("hair_sway.gd")
	_sway = load(driver).new() if ResourceLoader.exists(driver) else null
	_was = global_transform
	if _own:
		_prepare_skeleton()
	skeleton = skeleton if skeleton else _find_skeleton()
	if skeleton:
		_link(meshes)
	elif ABOUT.own_skeleton:
		push_warning("The hair is not below a character that has a bone named " + JOINT)


## Puts the spring bones at rest. Call it after moving the character a long way at once.
func reset() -> void:
	_was = global_transform
	_settled = false


func _prepare_skeleton() -> void:
	_own.process_priority = process_priority
	var follower := Follower.new()
	follower.follow = _follow
	_own.add_child(follower)
	_own.move_child(follower, 0)
	_springs = _own.get_node_or_null("Springs")
	for child in _springs.get_children() if _springs else []:
		var bone := _find_bone(_own, child.get_meta("joint", ""))
		if bone >= 0:
			var rest: Transform3D = _own.get_bone_global_rest(bone).affine_inverse() * child.transform
			_colliders.append({"node": child, "bone": bone, "rest": rest})


# Godot replaces some letters in a name, and a bone map gives a bone its humanoid name.
func _find_bone(within: Skeleton3D, joint: String) -> int:
	var names := [joint, joint.validate_node_name(), joint.replace(":", "_").replace("/", "_")]
	for own in ABOUT.joints:
		if own.name == joint and own.role:
			names.append(own.role[0].to_upper() + own.role.substr(1))
	for candidate in names:
		if candidate and within.find_bone(candidate) >= 0:
			return within.find_bone(candidate)
	return -1


func _is_hair(node: Node) -> bool:
	var script: Script = node.get_script()
	return script and "ABOUT" in script.get_script_constant_map() or node.get_parent() and _is_hair(node.get_parent())


func _find_skeleton() -> Skeleton3D:
	var above := get_parent()
	while above:
		for found in [above] + above.find_children("*", "Skeleton3D", true, false):
			if found is Skeleton3D and not _is_hair(found) and _find_bone(found, JOINT) >= 0:
				return found
		above = above.get_parent() if ABOUT.own_skeleton else null
	return null


# Our joints are the character's own, so they differ only in scale, unless a bone map has turned
# them. That gives the skeleton a unique name.
func _link_of(bone: int, ours: int) -> Dictionary:
	var theirs := skeleton.global_transform * skeleton.get_bone_global_rest(bone)
	var offset := theirs.affine_inverse() * global_transform
	if ours >= 0:
		offset = theirs.affine_inverse() * _own.global_transform * _own.get_bone_global_rest(ours)
		if ABOUT.own_skeleton and not skeleton.unique_name_in_owner:
			offset = Transform3D(Basis.from_scale(offset.basis.get_scale()), Vector3.ZERO)
	return {"bone": bone, "ours": ours, "offset": offset, "pose": skeleton.get_bone_global_pose(bone)}


# A link that carries the whole scene as one joint moves.
func _carrier(joint: String) -> Dictionary:
	var ours := _find_bone(_own, joint) if _own else -1
	var link := _link_of(_find_bone(skeleton, joint), ours)
	if ours >= 0:
		link.offset *= (_own.global_transform * _own.get_bone_global_rest(ours)).affine_inverse() * global_transform
	return link


func _link(meshes: Array) -> void:
	for joint in ABOUT.joints if _own else []:
		var bone := _find_bone(skeleton, joint.name)
		var ours := _find_bone(_own, joint.name)
		if bone >= 0 and ours >= 0:
			_links.append(_link_of(bone, ours))
	_head = _carrier(JOINT)
	if _find_bone(skeleton, ABOUT.center) >= 0:
		_center = _carrier(ABOUT.center)
	for source in skeleton.get_parent().find_children("*", "MeshInstance3D", true, false):
		for mesh in [] if _is_hair(source) or not source.mesh else meshes:
			for shape in mesh.get_blend_shape_count():
				var theirs: int = source.find_blend_shape_by_name(mesh.mesh.get_blend_shape_name(shape))
				if theirs >= 0:
					_morphs.push_front([mesh, shape, source, theirs])
	skeleton.skeleton_updated.connect(_remember)


# Modifiers show in a skeleton's pose only during this signal.
func _remember() -> void:
	for link in _links + [_head, _center]:
		if link:
			link.pose = skeleton.get_bone_global_pose(link.bone)
	if not _own:
		global_transform = _placed(_head)


func _placed(link: Dictionary) -> Transform3D:
	return skeleton.global_transform * link.pose * link.offset if link else global_transform


func _follow() -> void:
	var inward := _own.global_transform.affine_inverse()
	for link in _links:
		_own.set_bone_global_pose(link.ours, inward * _placed(link))
	for collider in _colliders:
		collider.node.transform = _own.get_bone_global_pose(collider.bone) * collider.rest
	if not _springs:
		return
	# The springs work in this space. It has the bones' scale, and is upright to keep gravity down.
	var size := Basis.from_scale((_own.global_basis * _own.get_bone_global_rest(_springs.get_root_bone(0)).basis).get_scale().abs())
	var space := Transform3D(size, Vector3.ZERO)
	if ABOUT.center:
		var center := _placed(_center)
		space = Transform3D(Basis(Vector3.UP, center.basis.orthonormalized().get_euler().y) * size, center.origin)
	_springs.get_node("Center").global_transform = space
	if not _settled:
		_settled = true
		_springs.reset()


func _process(delta: float) -> void:
	for morph in _morphs:
		morph[0].set_blend_shape_value(morph[1], morph[2].get_blend_shape_value(morph[3]))
	if _springs and _springs.active != (motion == Motion.SPRINGS):
		_springs.active = motion == Motion.SPRINGS
	if _sway and delta > 0.0 and (motion == Motion.SWAY or motion == Motion.SPRINGS and not _springs):
		_step_sway(delta)


func _step_sway(delta: float) -> void:
	var now := _placed(_head)
	var pivot := Vector3(ABOUT.pivot[0], ABOUT.pivot[1], ABOUT.pivot[2])
	var velocity := now.basis.inverse() * (now * pivot - _was * pivot) / delta
	var measured := {
		"side_speed": velocity.x,
		"vertical_speed": velocity.y,
		"forward_speed": velocity.z,
		"linear_speed": Vector2(velocity.x, velocity.z).length(),
		"turn_speed": rad_to_deg((_was.basis.inverse() * now.basis).orthonormalized().get_euler().y) / delta,
	}
	_was = now
	_sway.step(delta, state.merged(measured))
	for material in _materials:
		_sway.apply(material)
		material.set_shader_parameter("head_from_mesh", now.affine_inverse() * (_own if _own else self).global_transform)
