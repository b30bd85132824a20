# Draws the shots of closeups.lua.
extends SceneTree


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func _initialize() -> void:
	await process_frame
	var shots: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://shots.json"))
	var view := SubViewport.new()
	var camera := Camera3D.new()
	view.size = Vector2i(shots.size, shots.size)
	view.own_world_3d = true
	root.add_child(view)
	view.add_child(camera)
	camera.far = 3
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.34, 0.36, 0.39)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.ambient_light_energy = shots.ambient
	camera.environment.tonemap_mode = Environment.TONE_MAPPER_REINHARDT
	camera.environment.tonemap_exposure = shots.exposure
	camera.environment.tonemap_white = 16
	RenderingServer.directional_shadow_atlas_set_size(2048, true)
	for lamp in shots.lamps:
		var light := DirectionalLight3D.new()
		light.basis = Basis.looking_at(-vector(lamp.toward))
		light.light_energy = lamp.power
		light.shadow_enabled = true
		light.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
		light.directional_shadow_max_distance = 1.3
		camera.add_child(light)
	for style in shots.styles:
		var character: Node = load("res://face.glb").instantiate()
		character.add_child(load("res://%s/hair.tscn" % style).instantiate())
		view.add_child(character)
		for index in shots.views.size():
			camera.fov = shots.views[index].fov
			camera.look_at_from_position(vector(shots.views[index].position), vector(shots.views[index].target))
			await process_frame
			view.render_target_update_mode = SubViewport.UPDATE_ONCE
			await RenderingServer.frame_post_draw
			view.get_texture().get_image().save_png("res://%s/godot_%d.png" % [style, index + 1])
		character.free()
	print("ok: Godot drew %d styles" % shots.styles.size())
	quit()
