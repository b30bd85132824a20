# Puts the scenes of files.lua on their characters, as a user would, and measures what Godot does.
extends SceneTree

var failures := 0
var facts: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://facts.json"))


func expect(holds: bool, what: String) -> void:
	print("ok: " if holds else "FAILED: ", what)
	failures += 0 if holds else 1


func first(node: Node, type: String) -> Node:
	return node.find_children("*", type, true, false)[0]


class Worn:
	var character: Node3D
	var hair: Node3D
	var body: Skeleton3D
	var head: BoneAttachment3D
	var own: Skeleton3D
	var poses := [] # of the hair's bones in the world, as they were drawn

	func remember() -> void:
		poses = range(own.get_bone_count()).map(func(bone): return own.global_transform * own.get_bone_global_pose(bone))

	func on_head(bone: String) -> Vector3:
		return head.global_transform.affine_inverse() * poses[own.find_bone(bone)].origin


func wear(file: String, folder: String, joint: String, size := 1.0, parent: Node = root) -> Worn:
	var worn := Worn.new()
	worn.character = load("res://" + file).instantiate()
	worn.character.scale *= size
	worn.body = first(worn.character, "Skeleton3D")
	worn.head = BoneAttachment3D.new()
	worn.head.bone_name = joint
	worn.body.add_child(worn.head)
	worn.hair = load("res://%s/hair.tscn" % folder).instantiate()
	worn.character.add_child(worn.hair)
	parent.add_child(worn.character)
	var mesh: MeshInstance3D = worn.hair.find_child("hair")
	if mesh.skin:
		worn.own = mesh.get_node(mesh.skeleton)
		worn.own.skeleton_updated.connect(worn.remember)
	return worn


func frames(count: int) -> void:
	for frame in count:
		await process_frame


# Where the vertices are in the world, by the skin's own definition.
func skinned(mesh: MeshInstance3D, poses: Array) -> PackedVector3Array:
	var skeleton: Skeleton3D = mesh.get_node(mesh.skeleton) if mesh.skin else null
	var palette := []
	for bind in mesh.skin.get_bind_count() if skeleton else 0:
		var bone := skeleton.find_bone(mesh.skin.get_bind_name(bind))
		palette.append((poses[bone] if poses else skeleton.global_transform * skeleton.get_bone_global_pose(bone)) * mesh.skin.get_bind_pose(bind))
	var found := PackedVector3Array()
	for surface in mesh.mesh.get_surface_count():
		var arrays := mesh.mesh.surface_get_arrays(surface)
		var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var shapes := mesh.mesh.surface_get_blend_shape_arrays(surface)
		for vertex in points.size():
			var point := points[vertex]
			for shape in shapes.size():
				point += mesh.get_blend_shape_value(shape) * (shapes[shape][Mesh.ARRAY_VERTEX][vertex] - points[vertex])
			var sum := Vector3.ZERO if skeleton else mesh.global_transform * point
			for at in range(4 * vertex, 4 * vertex + 4) if skeleton else []:
				sum += palette[arrays[Mesh.ARRAY_BONES][at]] * point * arrays[Mesh.ARRAY_WEIGHTS][at]
			found.append(sum)
	return found


func highest(points: PackedVector3Array) -> int:
	var best := 0
	for index in points.size():
		best = index if points[index].y > points[best].y else best
	return best


# The highest vertex that has only one bone, and so does not swing.
func crown(mesh: MeshInstance3D, points: PackedVector3Array) -> int:
	var weights = mesh.mesh.surface_get_arrays(0)[Mesh.ARRAY_WEIGHTS]
	return highest(range(points.size()).map(func(at): return -Vector3.INF if weights and weights[4 * at] < 0.9999 else points[at]))


# Turns the head with a modifier while a clip plays. The top of each level must go with it.
func check_attached(worn: Worn, label: String, clip := "") -> void:
	await frames(2)
	for springs in worn.hair.find_children("Springs"):
		var wanted: Array = worn.hair.ABOUT.chains
		var kept := range(wanted.size()).all(func(at): return is_equal_approx(springs.get_joint_radius(at, 1) * worn.own.global_basis.get_scale().x, wanted[at].joints[1].radius))
		expect(kept, label + ": the simulator has the joints' own settings")
	var meshes := worn.hair.find_children("hair", "MeshInstance3D", true, false)
	var tops := meshes.map(func(mesh):
		var points := skinned(mesh, worn.poses)
		var top := crown(mesh, points)
		return [top, points[top], worn.head.to_local(points[top])])
	var was := worn.head.global_basis.get_rotation_quaternion()
	var look := LookAtModifier3D.new()
	var target := Marker3D.new()
	worn.character.add_child(target)
	target.global_position = worn.head.global_transform * Vector3(3, 1, 1)
	worn.body.add_child(look)
	look.bone_name = worn.head.bone_name
	look.target_node = target.get_path()
	await frames(2)
	var turned := rad_to_deg(was.angle_to(worn.head.global_basis.get_rotation_quaternion()))
	if clip:
		first(worn.character, "AnimationPlayer").play(clip)
	var worst := 0.0
	for step in 3:
		await frames(7)
		for level in meshes.size():
			var point := skinned(meshes[level], worn.poses)[tops[level][0]]
			worst = max(worst, point.distance_to(worn.head.to_global(tops[level][2])))
	var gap: float = tops[0][1].distance_to(worn.character.to_global(meshes[0].get_aabb().get_center()))
	expect(gap < meshes[0].get_aabb().size.length(), label + ": the hair is where it was made")
	expect(turned > 45 and worst < 0.0002, "%s: under a look-at of %.0f degrees, the crown is within %.2f mm" % [label, turned, 1000 * worst])
	var ranges := meshes.map(func(mesh): return [mesh.visibility_range_begin, mesh.visibility_range_end])
	expect(ranges.size() == 2 and ranges[0][0] == 0 and ranges[0][1] > 0 and ranges[0][1] == ranges[1][0], label + ": its levels take turns")
	expect(meshes[0].material_override.get_shader_parameter("color_map") == meshes[1].material_override.get_shader_parameter("color_map"), label + ": they share their maps")
	worn.character.free()


# How far the tail's tip goes, as the head sees it, while the character runs at some speed.
func swing(size: float, speed: float) -> Array:
	await process_frame
	var worn := wear("mesh2motion_human.glb", "runner", "DEF-head", size)
	var player: AnimationPlayer = first(worn.character, "AnimationPlayer")
	player.get_animation("Jog_Fwd_Loop").loop_mode = Animation.LOOP_LINEAR
	player.play("Jog_Fwd_Loop")
	var tips := []
	var deepest := -INF
	for frame in 150:
		worn.character.position.z += speed * size / 60
		await process_frame
		if frame < 60:
			continue
		tips.append(worn.on_head("hair_tail_tip"))
		for shape in worn.hair.find_children("*", "SpringBoneCollisionCapsule3D", true, false):
			var point: Vector3 = shape.to_local(worn.poses[worn.own.find_bone("hair_tail_tip")].origin)
			point.y -= clampf(point.y, -shape.mid_height / 2, shape.mid_height / 2)
			deepest = max(deepest, 1 - point.length() / shape.radius)
	# A bone keeps its length after it is pushed out, which may take it a little way back in.
	expect(deepest < 0.25 and deepest > -3, "at size %s, the tail's tip comes to %.2f radii of a collider's middle" % [size, 1 - deepest])
	worn.character.free()
	return tips


func furthest(a: Array, b: Array) -> float:
	return range(a.size()).map(func(index): return a[index].distance_to(b[index % b.size()])).max()


func check_springs() -> void:
	var tips := await swing(1, 0)
	var reach := furthest(tips, [tips[0]])
	expect(reach > 0.05 and reach < 0.6, "the ponytail's tip swings through %.0f mm in a run" % (1000 * reach))
	var gap := furthest(tips, await swing(3, 4))
	expect(gap < 0.005, "at three times the size, with its center moving, the swing is the same within %.1f mm" % (1000 * gap))


func check_face() -> void:
	var worn := wear("face.glb", "face", "rig_Head")
	var beard: MeshInstance3D = worn.hair.find_child("beard")
	await frames(2)
	var rest := skinned(beard, worn.poses)
	var bob: MeshInstance3D = worn.hair.find_child("hair")
	await frames(20)
	var sag := furthest(Array(skinned(bob, worn.poses)), Array(skinned(bob, [])))
	expect(sag < 0.001, "springs with no gravity leave a still bob within %.2f mm of rest" % (1000 * sag))
	var jaw := worn.body.find_bone("rig_Jaw")
	var dropped := worn.body.get_bone_global_pose(jaw)
	dropped.origin += worn.body.global_basis.inverse() * Vector3(0, -0.03, 0)
	worn.body.set_bone_global_pose(jaw, dropped)
	worn.character.find_child("Body").set("blend_shapes/pout", 1.0)
	await frames(2)
	var now := skinned(beard, worn.poses)
	var moved := range(rest.size()).filter(func(at): return now[at].distance_to(rest[at] + Vector3(0, -0.03, facts.pout)) < 1e-4)
	var lowest := highest(Array(rest).map(func(point): return Vector3(0, point.z - point.y, 0)))
	expect(moved.size() > 0.4 * rest.size() and lowest in moved, "%d of the beard's %d vertices follow the jaw and a morph target" % [moved.size(), rest.size()])
	worn.character.free()


func check_sway() -> void:
	var driver: RefCounted = load("res://face/hair_sway.gd").new()
	for frame in 15:
		driver.step(0.5 / 15, facts.state)
	var push: Array = facts.sway.push
	var gap: float = driver.push.distance_to(Vector3(push[0], push[1], push[2])) + abs(driver.turn - push[3])
	expect(gap + abs(driver.noise - facts.sway.wave[3]) < 1e-5, "hair_sway.gd gives the sway that Tousle does")
	var worn := wear("kaykit_Barbarian.glb", "barbarian", "head")
	for frame in 60:
		worn.character.position.z += 4.0 / 60
		await process_frame
	var trailing: Vector3 = worn.hair.find_child("hair").material_override.get_shader_parameter("push")
	expect(trailing.z < -0.04 and abs(trailing.x) < 1e-3, "hair with no bones trails %.0f mm behind a run" % (-1000 * trailing.z))
	worn.character.free()


func check_fbx() -> void:
	var posed := []
	for format in ["glb", "fbx"]:
		var scene: Node = load("res://clip." + format).instantiate()
		root.add_child(scene)
		var mesh: MeshInstance3D = first(scene, "MeshInstance3D")
		posed.append(skinned(mesh, []))
		var player: AnimationPlayer = first(scene, "AnimationPlayer")
		player.play("hair")
		player.seek(0.3, true)
		mesh.set("blend_shapes/pout", 1.0)
		var skeleton: Skeleton3D = first(scene, "Skeleton3D")
		skeleton.set_bone_pose_rotation(skeleton.find_bone("rig_Jaw"), Quaternion(Vector3.RIGHT, 0.4))
		posed.append(skinned(mesh, []))
		scene.free()
	var worst := 0.0
	for index in range(0, posed[1].size(), 13):
		var least := INF
		for point in posed[3]:
			least = min(least, point.distance_to(posed[1][index]))
		worst = max(worst, least)
	var moved := furthest(Array(posed[0]), Array(posed[1]))
	expect(moved > 0.02 and worst < 0.0005, "posed by up to %.0f mm, the FBX is within %.3f mm of the GLB" % [1000 * moved, 1000 * worst])


func studio(eye: Vector3, target: Vector3) -> SubViewport:
	var view := SubViewport.new()
	view.size = Vector2i(256, 256)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	root.add_child(view)
	var camera := Camera3D.new()
	var sun := DirectionalLight3D.new()
	view.add_child(camera)
	view.add_child(sun)
	camera.fov = 24
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.7, 0.7, 0.7)
	camera.look_at_from_position(eye, target)
	sun.look_at_from_position(Vector3(1, 1, -0.3), Vector3.ZERO)
	return view


func shoot(view: SubViewport) -> Image:
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	var image := view.get_texture().get_image()
	image.convert(Image.FORMAT_RGB8)
	return image


# The mean colour of the hair, from behind.
func picture(renderer: String) -> Color:
	var view := studio(Vector3(0.6, 0.3, -0.6), Vector3(0, 0.19, 0))
	wear("face.glb", "face", "rig_Head", 1, view)
	await frames(2)
	var image := await shoot(view)
	image.save_png("res://%s.png" % renderer)
	view.free()
	return mean(image)


# Six moments of the run, side by side.
func film() -> void:
	var view := studio(Vector3(2.6, 1.5, -0.3), Vector3(0, 1.42, 0))
	var worn := wear("mesh2motion_human.glb", "runner", "DEF-head", 1, view)
	var player: AnimationPlayer = first(worn.character, "AnimationPlayer")
	var strip := Image.create_empty(6 * view.size.x, view.size.y, false, Image.FORMAT_RGB8)
	player.get_animation("Jog_Fwd_Loop").loop_mode = Animation.LOOP_LINEAR
	player.play("Jog_Fwd_Loop")
	for index in 6:
		await frames(4 if index else 60)
		strip.blit_rect(await shoot(view), Rect2i(Vector2i.ZERO, view.size), Vector2i(index * view.size.x, 0))
	strip.save_png("res://running.png")
	view.free()


func mean(image: Image) -> Color:
	var sum := Color(0, 0, 0, 0)
	for at in 64 * 64:
		sum += image.get_pixel(96 + at % 64, 80 + at / 64) / (64 * 64)
	return sum


func _initialize() -> void:
	await process_frame
	var renderer := RenderingServer.get_current_rendering_method()
	var color := await picture(renderer)
	expect(color.r > 0.1 and color.r > 1.15 * color.b, "%s: brown hair is brown, %s" % [renderer, color.to_html(false)])
	if renderer == "forward_plus":
		await film()
	RenderingServer.render_loop_enabled = false
	if renderer == "gl_compatibility":
		var both := ["forward_plus", renderer].map(func(name): return Image.load_from_file(ProjectSettings.globalize_path("res://%s.png" % name)))
		var gap := 0.0
		for at in 64 * 64:
			var place := Vector2i(96 + at % 64, 80 + at / 64)
			gap += abs(both[0].get_pixelv(place).get_luminance() - both[1].get_pixelv(place).get_luminance()) / (64 * 64)
		expect(gap < 0.08 * color.get_luminance(), "its pixels are within %.0f%% of those of Forward+" % (100 * gap / color.get_luminance()))
	else:
		await check_springs()
		await check_attached(wear("mesh2motion_human.glb", "runner", "DEF-head"), "runner", "Sprint_Loop")
		await check_attached(wear("face.glb", "face", "rig_Head"), "scaled skeleton")
		await check_attached(wear("quaternius_human.fbx", "suit", "Head"), "FBX character")
		await check_attached(wear("kaykit_Barbarian.glb", "barbarian", "head"), "no bones", "Running_A")
		await check_face()
		await check_sway()
		check_fbx()
	quit(1 if failures else 0)
